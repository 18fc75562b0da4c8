"""The files that a user's code was heard to read, from one run to the next.

A job notes each with its content, the first time that it meets it. Those that have changed since
enter the digests of later jobs. So a note reruns nothing, and undoing an edit finds the old cache.
"""

import json
import os
from functools import cache
from pathlib import Path

from prior_influence.digests import digest, digest_path, whole

__all__ = ["built_inputs", "changed", "note"]

_FOLDERS = (Path("cache/read"), Path(".snakemake/prior-influence/read"))  # either may be deleted
_BUILT = "built"  # stands for the content of a rule's output, which Snakemake tracks as an input


def note(owner: str, path: str, *, built: bool) -> None:
    """`owner` is a rule, with its generator, experiment, figure or paper."""
    if path not in _noted(owner):
        _keep(owner, path, _BUILT if built else digest_path(path))


@cache
def changed(owner: str) -> dict[str, str]:
    """The present content of each path that has changed since the owner first read it."""
    first = {path: content for path, content in _noted(owner).items() if content != _BUILT}
    return {path: now for path in first if (now := digest_path(path)) != first[path]}


def built_inputs(owner: str) -> list[str]:
    noted = _noted(owner)
    return [path for path in noted if noted[path] == _BUILT and os.path.exists(path)]


@cache
def _noted(owner: str) -> dict[str, str]:
    files = (file for folder in _FOLDERS for file in (folder / owner).glob("*.json"))
    found = dict(sorted(json.loads(file.read_bytes()) for file in files))
    for path, content in found.items():
        _keep(owner, path, content)
    return found


def _keep(owner: str, path: str, content: str) -> None:
    for file in (folder / owner / f"{digest(path)}.json" for folder in _FOLDERS):
        if not file.exists():
            with whole(file) as partial:
                partial.write_text(json.dumps([path, content]))

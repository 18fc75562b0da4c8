"""How an edit reaches Snakemake, which sees neither imported code nor a file made older.

A file in cache/ has a digest of all that it depends on in its name, so it is never out of date.
Every other job has a stamp among its inputs: a small file that is named after that digest.
"""

import os
import shutil
from collections.abc import Iterable
from functools import cache
from importlib.metadata import version
from pathlib import Path

from prior_influence.digests import digest, digest_files, remember_in
from prior_influence.pipeline import HOME, PACKAGE, STARTED, watch

__all__ = ["begin", "code", "stamp"]

_FOLDER = Path(".snakemake/prior-influence")
_run = {"leads": True, "environment": False}


def begin(*, leads: bool, conda: bool) -> None:
    """Start a run. A cluster's jobs read the Snakefile again, and follow the run that `leads`."""
    _run.update(leads=leads, environment=conda)
    if leads:
        _FOLDER.mkdir(parents=True, exist_ok=True)
        (_FOLDER / "started").touch()  # by the file system's clock, as a later edit's time will be
        os.environ[STARTED] = str((_FOLDER / "started").stat().st_ctime_ns)
    memory = _FOLDER / f"memory-{code('.')}"
    remember_in(memory.resolve())
    for older in set(_FOLDER.glob("memory-*")) - {memory} if leads else ():
        shutil.rmtree(older, ignore_errors=True)


@cache
def code(*parts: str, script: str = "", packages: tuple[str, ...] = ()) -> str:
    """A digest of these files and folders of the library, a script, and packages' versions."""
    files = [HOME / "scripts" / f"{script}.py"] if script else []
    files += [HOME / "workflow/envs/jobs.yaml"] if _run["environment"] else []
    versions = list(map(_version, ("numpy", "scipy", *packages)))
    return digest(digest_files(files), list(map(_part, parts)), versions)


def stamp(name: str, *values: object, files: Iterable[str | Path] = ()) -> list[str]:
    """A file whose name and date change when these values do, or these files, or what `watch` saw.

    The name serves even if a dry run made the file earlier, and the date if records are ignored.
    After it come the outputs of other rules that the job's plug-ins were seen to read.
    """
    # In a folder of its own: Snakemake lists a folder once, and misses what is added later.
    path = _FOLDER / "stamps" / name / digest(values, digest_files(files), watch.changed(name))
    latest = path.with_name("latest.stamp")
    if _run["leads"] and not (
        path.exists() and latest.exists() and latest.read_text() == path.name
    ):
        path.parent.mkdir(parents=True, exist_ok=True)
        for file in (path, latest):
            file.write_text(path.name)
    return [str(path), *watch.built_inputs(name)]


_version = cache(version)


@cache
def _part(name: str) -> str:
    path = PACKAGE / name
    if path.is_file():
        return digest_files([path])
    inner = sorted(entry.name for entry in path.iterdir() if not entry.name.startswith("."))
    wanted = (entry for entry in inner if entry not in ("__pycache__", "_workflow"))
    return digest([_part(os.path.normpath(f"{name}/{entry}")) for entry in wanted])

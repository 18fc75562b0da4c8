"""The files that a user's code reads and writes as it runs, heard through Python's audit hook."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from inspect import currentframe
from pathlib import Path
from typing import Any

from prior_influence.digests import digest

__all__ = ["is_users", "is_written", "listening"]

_LIBRARIES = (os.path.dirname(os.__file__) + os.sep, f"{Path(__file__).parents[1]}{os.sep}")
_NOT_FILES = ("<", "/dev/", "/proc/", "/sys/")
_READING = ("open", "os.listdir", "os.scandir")
_WRITTEN = Path(".snakemake/prior-influence/written")  # a mark for each, which other jobs see too


def is_users(file: str) -> bool:
    installed = "/site-packages/" in file or "/dist-packages/" in file
    return not (installed or file.startswith((*_LIBRARIES, *_NOT_FILES)))


def is_written(path: str | Path) -> bool:
    """By the user's own code, as a log or a memo is."""
    return _mark_of(path).exists()


def _mark_of(path: str | Path) -> Path:
    return _WRITTEN / digest(os.path.relpath(path))


@contextmanager
def listening(heard: set[str]) -> Iterator[None]:
    """Add to `heard` what their code imports, opens or lists in the block, less temporary files."""
    read, temporary, is_over = set[str](), list[str](), False

    def hear(event: str, about: tuple[Any, ...]) -> None:
        if is_over:
            return
        if event == "exec":
            read.add(about[0].co_filename)
        elif event in ("tempfile.mkdtemp", "tempfile.mkstemp"):
            temporary.append(os.fsdecode(about[0]))
        elif event in (*_READING, "os.rename") and _is_on_their_behalf():
            path = about[1] if event == "os.rename" else about[0] or "."
            if isinstance(path, int) or os.fsdecode(path).startswith(tuple(temporary)):
                return
            if event == "os.rename" or (event == "open" and about[2] & (os.O_WRONLY | os.O_CREAT)):
                _mark(os.fsdecode(path))
            else:
                read.add(os.fsdecode(path))

    sys.addaudithook(hear)
    try:
        yield
    finally:
        is_over = True  # a hook cannot be removed
    paths = filter(os.path.exists, map(os.path.abspath, read))
    heard.update(map(os.path.relpath, filter(is_users, paths)))


def _mark(path: str) -> None:
    if _WRITTEN.parent.is_dir():  # in a run of the workflow
        _mark_of(path).mkdir(parents=True, exist_ok=True)


def _is_on_their_behalf() -> bool:
    """Whether a function of theirs led here, and not by importing a library. We start no thread."""
    frame = currentframe()
    while frame and not is_users(frame.f_code.co_filename):
        if str(frame.f_globals.get("__name__")).startswith("importlib"):
            return False
        frame = frame.f_back
    return not frame or frame.f_globals.get("__name__") != "__main__"

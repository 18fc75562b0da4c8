"""The files that a user's code reads as it runs, whose paths it may compute."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from inspect import currentframe
from pathlib import Path
from typing import Any

from prior_influence.digests import digest_files, remembered

__all__ = ["is_users", "listening", "remembered_of_theirs"]

_LIBRARIES = (os.path.dirname(os.__file__) + os.sep, f"{Path(__file__).parents[1]}{os.sep}")
_NOT_FILES = ("<", "/dev/", "/proc/", "/sys/")


def is_users(file: str) -> bool:
    return not (file.startswith((*_LIBRARIES, *_NOT_FILES)) or "-packages/" in file)


@contextmanager
def listening() -> Iterator[set[str]]:
    """Yields what the user's code reads or lists within the block, less what it writes there."""
    read, written, is_over = set[str](), set[str](), False

    def hear(event: str, about: tuple[Any, ...]) -> None:
        if is_over or event not in ("open", "os.listdir", "os.scandir"):
            return
        if not isinstance(about[0], int) and _is_on_their_behalf():
            writes = event == "open" and about[2] & (os.O_WRONLY | os.O_CREAT)
            (written if writes else read).add(os.path.abspath(os.fsdecode(about[0] or ".")))

    sys.addaudithook(hear)
    try:
        yield read
    finally:
        is_over = True  # a hook cannot be removed
    read -= written | {path for path in read if not (is_users(path) and os.path.exists(path))}


def _is_on_their_behalf() -> bool:
    """Whether a function of theirs led here, and not by importing a library."""
    frame = currentframe()
    while frame and not frame.f_globals.get("__name__", "").startswith(("__main__", "importlib")):
        if is_users(frame.f_code.co_filename):
            return True
        frame = frame.f_back
    return False


def remembered_of_theirs(key: object, compute: Callable[[], Any]) -> Any:
    """As `remembered`, until a file changes that the user's code read for the answer."""

    def paths() -> list[str]:
        with listening() as read:
            compute()
        return sorted(map(os.path.relpath, read))

    files = filter(os.path.isfile, remembered(["read for", key], paths))
    return remembered([key, digest_files(files)], compute)

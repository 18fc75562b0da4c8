"""A user's file runs as a script would, with the modules of its own folder and no other's."""

import runpy
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from types import ModuleType
from typing import Any

from prior_influence.errors import InputError
from prior_influence.usercode.listening import is_users
from prior_influence.usercode.sources import modules

__all__ = ["blamed", "run"]


@dataclass(eq=False)
class _Imports:
    """What the files of one folder have put on sys.path, and imported that is not installed."""

    paths: list[str]
    modules: dict[str, ModuleType] = field(default_factory=dict)


_folders: dict[str, _Imports] = {}
_running: list[_Imports] = []  # the innermost is last


def run(file: str, *, with_modules: bool = False) -> dict[str, Any]:
    """Run the file afresh, and perhaps the user's modules that it imports. Returns its names."""
    with _beside(file) as imports:
        while with_modules and imports.modules:
            sys.modules.pop(imports.modules.popitem()[0], None)
        return runpy.run_path(file)


@contextmanager
def blamed(file: str, subject: str) -> Iterator[None]:
    """For each call into the file. An exception is the user's, at its last line in their files."""
    try:
        with _beside(file):
            yield
    except (Exception, SystemExit) as error:
        theirs = {Path(module).resolve(): module for module in modules(file)}
        frames = traceback.extract_tb(error.__traceback__)
        places = [
            f" at {theirs[path]}, line {frame.lineno}"
            for frame in frames
            if (path := Path(frame.filename).resolve()) in theirs
        ]
        place = places[-1] if places else f" in {file}"
        raise InputError(f"{subject} raised {type(error).__name__}{place}: {error}") from error


@contextmanager
def _beside(file: str) -> Iterator[_Imports]:
    """Two folders may each have a `util`, and Python knows a module by its name alone."""
    folder = str(Path(file).absolute().parent)
    own, path = _folders.setdefault(folder, _Imports([folder])), list(sys.path)
    if own in _running[-1:]:
        yield own
        return
    _show(own)
    _running.append(own)
    sys.path[:0], before = own.paths, set(sys.modules)
    try:
        yield own
    finally:
        own.paths = list(dict.fromkeys([*(p for p in sys.path if p not in path), *own.paths]))
        new = {name: sys.modules[name] for name in sys.modules.keys() - before}
        own.modules |= {name: module for name, module in new.items() if _is_theirs(module)}
        sys.path[:] = path
        _running.remove(own)
        _show(_running[-1] if _running else own)


def _show(own: _Imports) -> None:
    """Leave these modules in sys.modules, and those of no other folder."""
    for name in (name for other in _folders.values() for name in other.modules):
        sys.modules.pop(name, None)
    sys.modules.update(own.modules)


def _is_theirs(module: ModuleType) -> bool:
    """Compiled code is not, since it cannot be imported twice."""
    names = getattr(module, "__dict__", {})
    if file := names.get("__file__"):
        return file.endswith(".py") and is_users(file)
    return any(map(is_users, names.get("__path__", ())))  # a folder with no __init__.py

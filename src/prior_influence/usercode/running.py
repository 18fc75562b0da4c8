"""A user's file runs as a script would, with the modules of its own folder and no other's."""

import runpy
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any

from prior_influence.errors import InputError
from prior_influence.usercode.sources import modules

__all__ = ["blamed", "run"]

_entered: list[Path] = []  # the folders whose code is running, innermost last
_loaded: list[Path] = []  # the one folder whose modules are in sys.modules
_set_aside: dict[Path, dict[str, ModuleType]] = {}  # those of the others


def run(file: str, *, with_modules: bool = False) -> dict[str, Any]:
    """Run the file afresh, and perhaps the modules beside it too. Returns its names."""
    with _beside(file) as folder:
        if with_modules:
            _take_modules(folder)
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
def _beside(file: str) -> Iterator[Path]:
    folder = Path(file).absolute().parent
    _switch_to(folder)
    _entered.append(folder)
    sys.path.insert(0, str(folder))
    try:
        yield folder
    finally:
        _entered.remove(folder)
        if str(folder) in sys.path:
            sys.path.remove(str(folder))
        if _entered:
            _switch_to(_entered[-1])


def _switch_to(folder: Path) -> None:
    """Two folders may each have a `util`, and Python knows a module by its name alone."""
    if _loaded != [folder]:
        _set_aside.update({other: _take_modules(other) for other in _loaded})
        sys.modules.update(_set_aside.pop(folder, {}))
        _loaded[:] = [folder]


def _take_modules(folder: Path) -> dict[str, ModuleType]:
    """Out of sys.modules: those that were found in the folder, and their submodules."""
    there = {entry.name.removesuffix(".py") for entry in folder.glob("*")}
    tops = {name for name in there & sys.modules.keys() if _lies_in(sys.modules[name], folder)}
    return {name: sys.modules.pop(name) for name in list(sys.modules) if name.split(".")[0] in tops}


def _lies_in(module: ModuleType, folder: Path) -> bool:
    places = [getattr(module, "__file__", None), *getattr(module, "__path__", ())]
    return any(Path(place).absolute().parent == folder for place in places if place)

"""A user's file runs in a temporary folder that holds what it declares, and nothing else.

So the run knows every file that the code can read, and no result can go stale. The folder repeats
each file's whole path, so that relative paths and `__file__` lead where they do in the study.
"""

import inspect
import json
import os
import random
import re
import shutil
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import chdir, contextmanager
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from types import CodeType, ModuleType
from typing import Any

import numpy as np

from prior_influence.errors import InputError
from prior_influence.usercode.declared import expanded, modules, named_files

__all__ = ["Call", "Code", "Raised", "Sandbox", "place_of"]

_PREFIX = "prior-influence-sandbox-"
_MODULE = "<run_path>"  # the `__name__` of a user's file
_NO_FILE = r"\bfiles?\b|not found|not exist"
_ROOT = re.compile(rf"^.*{_PREFIX}\w+")


class Raised(InputError):
    """An exception of the user's code, which is its `__cause__`, with the file and line."""


@dataclass(frozen=True)
class Code:
    """A file, and the files and folders that it may read."""

    file: str
    inputs: tuple[str, ...] = ()

    @cached_property
    def paths(self) -> list[str]:
        """All that it depends on."""
        return [*modules(self.file), *self.inputs]

    def sandbox(self) -> "Sandbox":
        """It is made once, for as long as the files stay the same."""
        with chdir(_study()):  # one plug-in's function may need another's
            found = (os.stat(path) for path in self.paths if os.path.exists(path))
            return _sandbox(self, _study(), *((stat.st_ctime_ns, stat.st_size) for stat in found))


def _study() -> str:
    return _ROOT.sub("", os.getcwd())


@cache
def _sandbox(code: Code, *state: object) -> "Sandbox":
    return Sandbox(code)


class Sandbox:
    def __init__(self, code: Code) -> None:
        self.code, self._study = code, os.getcwd()
        self._temporary = TemporaryDirectory(prefix=_PREFIX)  # deleted when Python exits
        self._root = os.path.realpath(self._temporary.name)
        self._modules: dict[str, ModuleType] = {}
        self._path = [str(self._inside(code.file).parent)]
        for folder in [".", *filter(os.path.isdir, code.inputs)]:
            self._inside(folder).mkdir(parents=True, exist_ok=True)
        for file in set(map(os.path.abspath, expanded(code.paths))):
            self._inside(file).parent.mkdir(parents=True, exist_ok=True)
            # Data may be large. Code is copied, since `__file__` would lead out through a link.
            (shutil.copyfile if file.endswith(".py") else os.symlink)(file, self._inside(file))

    def _inside(self, path: str) -> Path:
        return Path(self._root + os.path.normpath(os.path.join(self._study, path)))

    def run_file(self) -> dict[str, Any]:
        """Run the file afresh, within `entered`. Returns its names."""
        module = sys.modules[_MODULE] = ModuleType(_MODULE)  # where a dataclass looks for it
        module.__file__ = self._compiled.co_filename
        try:
            exec(self._compiled, vars(module))
        finally:
            del sys.modules[_MODULE]  # so that joblib sends its workers the functions themselves
        return vars(module)

    @cached_property
    def _compiled(self) -> CodeType:
        file = self._inside(self.code.file)
        return compile(file.read_bytes(), file, "exec", dont_inherit=True)

    @contextmanager
    def entered(self, subject: str, generators: list[Any] | None = None) -> Iterator[None]:
        """For each call into the file. What it does to Python's global state ends with the block.

        `generators` carries the state of the global random generators from one block to the next.
        """
        path, imported, outer = sys.path[:], len(sys.modules), _generator_states()
        sys.path[:] = [*self._path, *(entry for entry in path if entry != self._study)]
        sys.modules.update(self._modules)
        if generators:
            _set_generators(generators)
        try:
            with chdir(self._root + self._study):
                yield
        except (Exception, SystemExit) as error:
            raise Raised(f"{subject} {self._explained(error)}") from error
        finally:
            self._path, sys.path[:] = [entry for entry in sys.path if entry not in path], path
            new = [*self._modules, *islice(sys.modules, imported, None)]  # in the order of import
            for name in {name for name in new if self._holds(sys.modules.get(name))}:
                self._modules[name] = sys.modules.pop(name)
            if generators is not None:
                generators[:] = _generator_states()
            _set_generators(outer)

    def _holds(self, module: ModuleType | None) -> bool:
        names = getattr(module, "__dict__", {})
        places = [names["__file__"]] if names.get("__file__") else names.get("__path__", ())
        return any(str(place).startswith(self._root) for place in places)

    def _explained(self, error: BaseException) -> str:
        frames = traceback.extract_tb(error.__traceback__)
        theirs = [frame for frame in frames if frame.filename.startswith(self._root)]
        place = f"in {self.code.file}"
        if theirs:
            place = f"at {_shown(theirs[-1].filename)}, line {theirs[-1].lineno}"
        said = str(error).replace(f"{self._inside('.')}/", "").replace(self._root, "")
        if remedy := self._remedy(error, said):
            said = f"{said.rstrip('.')}. {remedy}"
        return f"raised {type(error).__name__} {place}: {said}"

    def _remedy(self, error: BaseException, said: str) -> str:
        """Each library has its own exception and words for a file that is not there."""
        if isinstance(error, ModuleNotFoundError):
            return "Install it. If it is yours, put it beside this file, or list it under `inputs`."
        if not (isinstance(error, FileNotFoundError) or re.search(_NO_FILE, said, re.I)):
            return ""
        for path in self.code.inputs:
            if path in said and not self._inside(path).exists():
                return (
                    f"{path} is under `inputs`, but is not there yet. If a rule makes it, read it "
                    "inside a function, since the file is first loaded before any rule runs."
                )
        words = re.findall(r"(?<=')[^']+(?=')|[^\s'\"]+", said)
        paths = [word for word in words if os.path.exists(word) and word.strip("./")]
        hidden = [path for path in paths if not self._inside(path).exists()]
        what = f"`inputs: [{hidden[0]}]`" if hidden else "what it reads under `inputs`"
        return f"Your code sees only the files that it declares: add {what} in the config."


def _generator_states() -> list[Any]:
    return [np.random.get_state(), random.getstate()]  # noqa: NPY002


def _set_generators(states: list[Any]) -> None:
    np.random.set_state(states[0])  # noqa: NPY002
    random.setstate(states[1])


def place_of(function: Callable[..., Any]) -> str:
    """The file and line of a function, or nothing for another kind of callable."""
    code = getattr(inspect.unwrap(function), "__code__", None)
    return f"{_shown(code.co_filename)}, line {code.co_firstlineno}" if code else ""


def _shown(file: str) -> str:
    """The path in the study of a file that may lie in a sandbox."""
    return os.path.relpath(_ROOT.sub("", file), _study())


@dataclass(frozen=True)
class Call:
    """`file.py:function`, with one value for each of its parameters."""

    family: str
    parameters: str = "{}"  # as sorted JSON, so that equal calls are equal and hashable
    inputs: tuple[str, ...] = ()
    name: str = ""  # in the config

    def __str__(self) -> str:
        given = ", ".join(f"{key} = {value}" for key, value in self.arguments.items())
        return f"{self.name} ({given})" if given else self.name

    @property
    def arguments(self) -> dict[str, Any]:
        return dict(json.loads(self.parameters))

    @cached_property
    def code(self) -> Code:
        named = named_files([*self.arguments.values()])
        return Code(self.family.rpartition(":")[0], (*named, *self.inputs))

    def load(self, sandbox: Sandbox) -> Callable[..., Any]:
        """The file runs afresh, so that its variables cannot carry state between replicates."""
        return sandbox.run_file()[self.family.rpartition(":")[2]]

    def place(self, function: Callable[..., Any]) -> str:
        """Of what `load` gave, which may be any callable."""
        return place_of(function) or self.family

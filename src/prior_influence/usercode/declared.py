"""The files that a user's code declares, found without running it: its modules and its data."""

import ast
import os
import re
import sys
from collections.abc import Iterable, Iterator
from functools import cache
from glob import escape, glob
from importlib.util import find_spec
from itertools import accumulate
from pathlib import Path

from prior_influence.errors import InputError
from prior_influence.usercode.problems import is_installed

__all__ = [
    "check_module_names",
    "expanded",
    "imported",
    "is_r",
    "module_names",
    "modules",
    "named_files",
    "parse",
    "uninstalled_files",
]

_BUILT = {"cache", "logs", "results", "figures", "paper"}  # folders that change with every run
_OUR_IMPORTS = {"prior_influence", "numpy", "scipy", "pandas", "matplotlib", "seaborn", "yaml"}
_SOURCED = re.compile(r"""^[^#\n]*\bsource\(\s*["']([^"'\n]+)["']""", re.MULTILINE)  # in R


def is_r(file: str) -> bool:
    return file.lower().endswith(".r")


def parse(file: str | Path) -> ast.Module:
    """The syntax tree of a Python file."""
    try:
        return ast.parse(Path(file).read_bytes(), str(file))
    except SyntaxError as error:
        raise InputError(f"{file} does not parse, at line {error.lineno}: {error.msg}.") from None


def modules(file: str) -> list[str]:
    """`file`, and the modules in its folder that it imports, directly or through each other."""
    if is_r(file):
        return _sourced(file)
    found = [Path(file)]
    beside = {name.removesuffix(".py") for name in os.listdir(found[0].parent)}
    for current in found:
        for level, module in _imports_of(current, current.read_bytes()):
            if not level and module.partition(".")[0] not in beside:
                continue  # an installed package, whose paths are slow to try one by one
            root = current.parents[level - 1] if level else found[0].parent
            for path in accumulate(module.split("."), Path.joinpath, initial=root):
                candidates = [path.parent / f"{path.name}.py", path / "__init__.py"]
                found += [c for c in candidates if path != root and c not in found and c.is_file()]
    return list(map(str, found))


def _sourced(file: str) -> list[str]:
    """An R file, and the files that it reads with `source`, directly or through each other."""
    found = [file]
    for current in found:
        names = _SOURCED.findall(Path(current).read_text(errors="replace"))
        found += [name for name in names if name not in found and os.path.isfile(name)]
    return found


def module_names(file: str) -> dict[str, list[str]]:
    """The files of `modules(file)`, by the top-level name under which each is imported."""
    names: dict[str, list[str]] = {}
    for module in [] if is_r(file) else modules(file):
        top = Path(os.path.relpath(module, Path(file).parent)).parts[0]
        names.setdefault(top.removesuffix(".py"), []).append(module)
    return names


def check_module_names(files: Iterable[str]) -> None:
    """Refuse files that one process could not import together, since each name is one module."""
    folders: dict[str, tuple[Path, str]] = {}
    for file in dict.fromkeys(files):
        folder = Path(file).parent.resolve()
        for name, (module, *_) in module_names(file).items():
            if name in sys.stdlib_module_names or name in _OUR_IMPORTS:
                raise InputError(f"{module} would hide the module {name}. Rename your file.")
            if (first := folders.setdefault(name, (folder, module)))[0] != folder:
                raise InputError(f"{first[1]} and {module} are both the module {name}. Rename one.")


def uninstalled_files(package: str) -> list[str]:
    """The source of a package that is importable but not installed, as one on PYTHONPATH is."""
    spec = find_spec(package)
    if not spec or not spec.origin or is_installed(spec.origin):
        return []
    folders = spec.submodule_search_locations or []
    return [
        spec.origin,
        *(str(f) for folder in folders for f in sorted(Path(folder).rglob("*.py"))),
    ]


@cache
def _imports_of(file: Path, content: bytes) -> list[tuple[int, str]]:
    return list(_imports(parse(file)))


def _imports(tree: ast.AST) -> Iterator[tuple[int, str]]:
    """Each import's count of leading dots, and the dotted names that may be modules."""
    for node in _statements(tree):
        if isinstance(node, ast.Import):
            yield from ((0, alias.name) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            for name in ["", *(alias.name for alias in node.names)]:
                yield node.level, f"{node.module or ''}.{name}"


def _statements(node: ast.AST) -> Iterator[ast.AST]:
    """A node and the statements at any depth within it. Expressions are most of a tree."""
    yield node
    for block in ("body", "handlers", "orelse", "finalbody", "cases"):
        for statement in getattr(node, block, ()):
            yield from _statements(statement)


def imported(tree: ast.AST) -> set[str]:
    """The dotted names that some code imports, some of which may be a module's attributes."""
    return {name.rstrip(".") for level, name in _imports(tree) if not level}


def named_files(value: object) -> list[str]:
    """The files that parameters name at any depth: by path, folder, pattern, or PLINK's stem."""
    if isinstance(value, dict):
        return named_files([*value.items()])
    if isinstance(value, list | tuple):
        return [file for item in value for file in named_files(item)]
    if not isinstance(value, str) or not value.strip("/") or "\0" in value or value in _BUILT:
        return []
    path = os.path.expanduser(value)
    if os.path.exists(path):
        return expanded([path])
    return _matching(path, path) + _matching(f"{escape(path)}.*", path)


def expanded(paths: Iterable[str]) -> list[str]:
    """The files among these paths, and all that lie in the folders among them."""
    files = []
    for path in paths:
        files += [path] if os.path.isfile(path) else _matching(f"{escape(path)}/**", path)
    return list(dict.fromkeys(files))


def _matching(pattern: str, written: str) -> list[str]:
    """The files that match a pattern, but not those that the run itself builds."""

    def top(path: str) -> str:
        return os.path.relpath(path).partition("/")[0]

    left_out = {*_BUILT, ".snakemake", ".git", ".venv"} - {top(written)}
    files = filter(os.path.isfile, sorted(glob(pattern, recursive=True, include_hidden=True)))
    return [file for file in files if top(file) not in left_out and "__pycache__" not in file]

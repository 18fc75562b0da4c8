"""What a user's Python file imports and names, as far as its text tells."""

import ast
import os
import re
from collections.abc import Iterable, Iterator
from glob import escape, glob
from itertools import accumulate
from pathlib import Path

from prior_influence.digests import BUILT
from prior_influence.errors import InputError
from prior_influence.usercode.listening import is_written

__all__ = ["files_of", "modules", "named_files", "parse", "quoted_files"]


def parse(file: str | Path) -> ast.Module:
    try:
        return ast.parse(Path(file).read_bytes(), str(file))
    except SyntaxError as error:
        raise InputError(f"{file} does not parse, at line {error.lineno}: {error.msg}.") from None


def modules(file: str) -> list[str]:
    """`file`, and the modules in its folder that it imports, directly or through each other."""
    found = [Path(file)]
    for current in found:
        for level, module in _imports(parse(current)):
            root = current.parents[level - 1] if level else found[0].parent
            for path in accumulate(module.split("."), Path.joinpath, initial=root):
                candidates = [path.parent / f"{path.name}.py", path / "__init__.py"]
                found += [c for c in candidates if path != root and c not in found and c.is_file()]
    return list(map(str, found))


def _imports(tree: ast.Module) -> Iterator[tuple[int, str]]:
    """Each import's count of leading dots, and the dotted names that may be modules."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from ((0, alias.name) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            for name in ["", *(alias.name for alias in node.names)]:
                yield node.level, f"{node.module or ''}.{name}"


def named_files(value: object) -> list[str]:
    """The files that a value names at any depth: by path, folder, pattern, or stem as in PLINK."""
    if isinstance(value, dict):
        return named_files([*value.items()])
    if isinstance(value, list | tuple):
        return [file for item in value for file in named_files(item)]
    if not isinstance(value, str) or not value.strip("/") or "\0" in value:
        return []
    path = os.path.expanduser(value)
    if os.path.isfile(path):
        return [path]
    patterns = [f"{escape(path)}/**"] if os.path.isdir(path) else [path, f"{escape(path)}.*"]
    found = sorted(file for pattern in patterns for file in glob(pattern, recursive=True))
    left_out = BUILT - {_top(path)}
    files = (file for file in found if os.path.isfile(file) and "__pycache__" not in file)
    return [file for file in files if _top(file) not in left_out and not is_written(file)]


def quoted_files(module: str, nodes: Iterable[ast.AST] | None = None) -> list[str]:
    """The files that the module, or these parts of it, name in quotes or match by a pattern.

    They may lie here, beside the module, or in a folder that it names too.
    """
    trees = [parse(module)] if nodes is None else nodes
    texts = {os.path.expanduser(text) for tree in trees for text in _quoted(tree)}
    folders = list({".", os.path.dirname(module) or "."})
    for folder in folders:
        named = {os.path.normpath(os.path.join(folder, text)) for text in texts}
        folders += [path for path in named if path not in folders and os.path.isdir(path)]
    paths = [os.path.join(folder, text) for folder in folders for text in texts]
    paths += [file for path in paths if re.search(r"\*.*\.\w+$", path) for file in glob(path)]
    files = {os.path.normpath(path) for path in paths if os.path.isfile(path)}
    return sorted(file for file in files if _top(file) not in BUILT and not is_written(file))


def _quoted(tree: ast.AST) -> Iterator[str]:
    """Its strings that might be paths, with * for each field of an f-string."""
    for node in ast.walk(tree):
        text = node.value if isinstance(node, ast.Constant) else None
        if isinstance(node, ast.JoinedStr):
            text = "".join(
                str(p.value) if isinstance(p, ast.Constant) else "*" for p in node.values
            )
        if isinstance(text, str) and text.strip("/.") and "\0" not in text:
            yield text


def files_of(*files: str) -> list[str]:
    """Their modules, and the files that those name in quotes."""
    own = list(dict.fromkeys(module for file in files for module in modules(file)))
    return own + [path for module in own for path in quoted_files(module)]


def _top(path: str) -> str:
    return os.path.relpath(path).partition("/")[0]

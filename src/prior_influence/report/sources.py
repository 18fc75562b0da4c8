"""What a paper's LaTeX asks for: the files beside it, and the cells that it quotes."""

import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from prior_influence.errors import InputError

__all__ = ["Quote", "quotes", "source_files", "uncommented", "unmatched_brace"]

_ENDINGS = {  # that each command tries on a name
    "input": (".tex", ""),
    "InputIfFileExists": (".tex", ""),
    "IfFileExists": (".tex", ""),
    "include": (".tex",),
    "includepdf": ("", ".pdf"),
    "includegraphics": ("", ".pdf", ".png", ".jpg", ".jpeg", ".PDF", ".PNG", ".JPG", ".JPEG"),
    "verbatiminput": ("",),
    "lstinputlisting": ("",),
    "bibliography": (".bib", ""),
    "bibliographystyle": (".bst",),
    "documentclass": (".cls",),
    "usepackage": (".sty",),
    "RequirePackage": (".sty",),
}
_READS = re.compile(rf"\\({'|'.join(_ENDINGS)})\b\*?\s*(?:\[[^]]*]\s*)?(?:{{(.*?)}}|(\S+))", re.S)
_CELL = re.compile(r"\\cell(?:mean|error)?" + r"\s*{([^{}#]*)}" * 3)
_TEX = (".tex", ".sty", ".cls", ".pgf", ".tikz", "")


class Quote(NamedTuple):
    experiment: str
    metric: str
    cell: str


def uncommented(file: Path) -> str:
    """And without its addresses and verbatim words, in which % starts no comment."""
    text = file.read_text(encoding="utf-8-sig", errors="replace")
    return re.sub(r"\\(?:url|href){.*?}|\\verb\*?(\W).*?\1|(\\.)|%.*", lambda m: m[2] or "", text)


def unmatched_brace(text: str) -> int:
    r"""The line of one that is never opened or never closed, or else 0.

    >>> unmatched_brace("{a}\n\\{"), unmatched_brace("a\n{95%}")
    (0, 2)
    """
    opened = []
    for line, words in enumerate(text.splitlines(), start=1):
        for token in re.findall(r"\\.|%.*|[{}]", words):
            if token == "{":
                opened.append(line)
            elif token == "}" and not opened:
                return line
            elif token == "}":
                opened.pop()
    return opened[0] if opened else 0


def _found(pattern: re.Pattern[str], file: Path) -> Iterator[tuple[re.Match[str], str]]:
    """Each match, with its file and line."""
    text = uncommented(file) if file.suffix in _TEX and file.exists() else ""
    for match in pattern.finditer(text):
        yield match, f"{file}:{text.count(chr(10), 0, match.start()) + 1}"


def source_files(source: Path, is_made: Callable[[Path], bool] = lambda _: False) -> list[Path]:
    """`source`, and the files in its folder that it reads, directly or through each other.

    One that `is_made` by a rule need not be there yet.
    """
    files, folders = [source], [""]
    for file in files:
        for match, _ in _found(re.compile(r"\\graphicspath\s*{((?:\s*{[^}]*})*)"), file):
            folders += re.findall(r"{(.*?)}", match[1])
        for match, place in _found(_READS, file):
            for written in (match[2] or match[3] or "").split(","):
                names = [f + written.strip() + e for f in folders for e in _ENDINGS[match[1]]]
                paths = {source.parent / name: name for name in names if len(name) < 255}
                for path in [*filter(Path.is_file, paths)] or [*filter(is_made, paths)][:1]:
                    if Path(paths[path]).is_absolute() or ".." in Path(paths[path]).parts:
                        raise InputError(
                            f"{place}: {paths[path]} lies outside the folder of {source.name}, so "
                            "the paper would not compile alone. Move it there, or link to it there."
                        )
                    if path not in files:
                        files.append(path)
    return files


def quotes(files: Iterable[Path]) -> dict[Quote, str]:
    """Each quoted cell, with its spaces as TeX reads them, and a file and line that quote it."""
    return {
        Quote(*(re.sub(r"\s+", " ", part) for part in match.groups())): place
        for file in files
        for match, place in _found(_CELL, file)
    }

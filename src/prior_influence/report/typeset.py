"""A paper's files in one folder: through pdfLaTeX and BibTeX, to the PDF or arXiv's tarball."""

import codecs
import gzip
import io
import os
import re
import shutil
import subprocess
import tarfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from prior_influence.errors import InputError
from prior_influence.report.sources import uncommented, unmatched_brace

__all__ = ["archive", "typeset"]

_LATEX = "pdflatex -interaction=nonstopmode -halt-on-error -file-line-error -no-shell-escape"
_ENVIRONMENT = {"SOURCE_DATE_EPOCH": "0", "max_print_line": "1000"}
_MOST_PASSES = 5
_PLACE = r"^([./].*?):(\d+): "

# All on the first line of a body text, so that LaTeX's line numbers stay those of the user's file.
_OPENING = (
    rb"\pdfoutput=1 \documentclass[10pt,a4paper]{article}\usepackage[layout]{prior-influence}"
    rb"\begin{document}\ifval{title}{{\centering\LARGE\val{title}\par\bigskip\medskip}}"
)
_GAP = b" " * 80  # so that an error on that line quotes their words alone

Files = Mapping[str, Path]  # by their names in the folder. The first is the paper's own


def typeset(files: Files, pdf: Path, log: Path) -> None:
    """LaTeX's own log goes to `log`, and only its first error further."""
    with _compiled(files, log) as main:
        shutil.copyfile(main.with_suffix(".pdf"), pdf)


def archive(files: Files, tarball: Path, log: Path) -> None:
    """The files that LaTeX read, with no dates or owners, so that they give the same bytes."""
    with (
        _compiled(files, log) as main,
        tarball.open("wb") as raw,
        gzip.GzipFile("", "wb", fileobj=raw, mtime=0) as packed,
        tarfile.open(fileobj=packed, mode="w") as tar,
    ):
        read = re.findall(r"^INPUT (?:\./)*(.*)", _text(main.with_suffix(".fls")), re.MULTILINE)
        made = [f"{main.stem}.bbl", f"{main.stem}.ind"]
        for name in (name for name in [*files, *made] if name in read):
            content = (main.parent / name).read_bytes() or b"%\n"  # arXiv deletes an empty file
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            tar.addfile(entry, io.BytesIO(content))


def _text(file: Path) -> str:
    return file.read_text(encoding="utf-8", errors="replace")


@contextmanager
def _compiled(files: Files, log: Path) -> Iterator[Path]:
    """The paper's own file, in a folder where its references have settled."""
    if shutil.which("pdflatex") is None:
        raise InputError(
            "pdflatex is not installed. On Debian or Ubuntu, run: "
            "sudo apt-get install --no-install-recommends texlive-latex-recommended lmodern"
        )
    with TemporaryDirectory() as folder:
        main = _stage(files, Path(folder))
        for done in range(_MOST_PASSES):
            lists = _lists(main)
            failed = _run([*_LATEX.split(), "-recorder", f"./{main.name}"], main.parent).returncode
            said = _text(Path(shutil.copyfile(main.with_suffix(".log"), log)))
            if failed:
                raise InputError(f"LaTeX stopped at {_error(said, files)}\nThe whole log is {log}.")
            if main.with_suffix(".idx").exists():
                _run(["makeindex", f"./{main.stem}.idx"], main.parent)
            is_settled = "Rerun to get" not in said and lists == _lists(main)
            if (done or not _bibtex(main)) and is_settled:
                break
        if undefined := re.search(r"Warning: ((?:Reference|Citation) .* undefined.*)", said):
            raise InputError(f"LaTeX: {undefined[1]} The whole log is {log}.")
        if "No pages of output" in said:
            raise InputError(f"{files[main.name]} holds no text.")
        yield main


def _lists(main: Path) -> list[bytes]:
    """Of contents, figures and tables, and the index. LaTeX asks for no pass when they change."""
    files = map(main.with_suffix, [".toc", ".lof", ".lot", ".ind"])
    return [file.read_bytes() for file in files if file.exists()]


def _stage(files: Files, folder: Path) -> Path:
    for name, file in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, folder / name)
    main = folder / next(iter(files))
    if r"\documentclass" not in uncommented(main):
        texts = [uncommented(file) for file in files.values() if file.suffix == ".tex"]
        styled = any(r"\bibliographystyle" in text for text in texts)
        style = b"" if styled else rb"\bibliographystyle{plainnat}"
        body = main.read_bytes().removeprefix(codecs.BOM_UTF8)
        main.write_bytes(_OPENING + style + _GAP + body + b"\n\\end{document}\n")
    return main


def _run(command: list[str], folder: Path) -> subprocess.CompletedProcess[bytes]:
    return subprocess.run(command, cwd=folder, env=os.environ | _ENVIRONMENT, capture_output=True)


def _bibtex(main: Path) -> bool:
    """Whether it ran. It does not for a paper that cites nothing yet."""
    asked = "".join(map(_text, main.parent.rglob("*.aux")))
    if r"\bibdata" not in asked or r"\citation" not in asked:
        return False
    done = _run(["bibtex", "-terse", f"./{main.stem}"], main.parent)
    if done.returncode:
        raise InputError(f"BibTeX stopped: {done.stdout.decode(errors='replace')[:600]}")
    return True


def _error(log: str, files: Files) -> str:
    """The first error, with the source file that the user would edit, and its line."""
    match = re.search(rf"(?:{_PLACE}|^!)(.*)", log, flags=re.MULTILINE)
    if match is None:
        return log[-300:]
    place = "an error:"
    if at := re.search(_PLACE, log[match.start() :], flags=re.MULTILINE):  # later, for a lost file
        file = files.get(at[1].removeprefix("./"))
        place = f"{os.path.relpath(file) if file else at[1]}:{at[2]}:"
    if "File ended while scanning" in match[3]:
        for file in (file for file in files.values() if file.suffix == ".tex"):
            if opened := unmatched_brace(_text(file)):
                return f"{os.path.relpath(file)}:{opened}: a brace here has no partner."
    line = re.search(r"^l\.\d+ .*", log[match.end() :], flags=re.MULTILINE)
    quoted = "\n  " + re.sub(r"\.\.\. {2,}", "", line[0]) if line else ""
    return f"{place} {match[3].strip()}{quoted}"

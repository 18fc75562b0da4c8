import shutil
import subprocess
import tarfile
from pathlib import Path

import pytest
from pypdf import PdfReader

from prior_influence.errors import InputError
from prior_influence.report.latex import escape, mixed
from prior_influence.report.sources import Quote, quotes, source_files
from prior_influence.report.typeset import archive, typeset
from prior_influence.style import MACROS

needs_tex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="TeX is not installed")


@pytest.fixture
def paper(tmp_path, monkeypatch):
    """Writes these files, and returns all that LaTeX is given for the first."""
    monkeypatch.chdir(tmp_path)

    def write(texts, values=""):
        for name, text in {**texts, "prior-influence-values.tex": values}.items():
            Path(name).parent.mkdir(exist_ok=True)
            Path(name).write_text(text, encoding="utf-8", newline="")
        names = [*source_files(Path(next(iter(texts)))), Path("prior-influence-values.tex")]
        return {str(name): name for name in names} | {MACROS.name: MACROS}

    return write


def text(pdf):
    return " ".join(" ".join(page.extract_text() for page in PdfReader(pdf).pages).split())


def test_a_source_is_followed_through_the_files_that_it_reads(paper):
    main = "\\input{parts/a} 5\\% \\input b\n% \\input{unused}\n\\bibliography{x, y}"
    cell = "\\includegraphics[width=2cm]{i}\n\\cellmean{e}{width}{p=10,\n   n=5}"
    others = dict.fromkeys(["b.tex", "unused.tex", "x.bib", "y.bib", "i.png"], "")
    paper({"d.tex": main, "parts/a.tex": cell, **others})
    files = source_files(Path("d.tex"))
    assert list(map(str, files)) == ["d.tex", "parts/a.tex", "b.tex", "x.bib", "y.bib", "i.png"]
    assert quotes(files) == {Quote("e", "width", "p=10, n=5"): "parts/a.tex:2"}
    with pytest.raises(InputError, match=r"parts/c.tex:1: ../b.tex lies outside the folder"):
        paper({"parts/c.tex": r"\input{../b}"})


@needs_tex
def test_the_tarball_holds_what_was_read_and_compiles_alone(paper):
    body = "\ufeff% saved on Windows\r\n\\input{empty}\\citet{a} saw \\val{x}.\r\n\\bibliography{r}"
    bib = "@book{a, author={A. Writer}, title={Title}, publisher={P}, year=2001}"
    files = paper({"my draft.tex": body, "empty.tex": "", "r.bib": bib}, r"\defval{x}{7}")
    archive(files | {"figures/unused.pdf": Path("r.bib")}, Path("t.tar.gz"), Path("log"))
    with tarfile.open("t.tar.gz") as tar:
        sizes = {entry.name: entry.size for entry in tar}
        tar.extractall("alone", filter="data")
    ours = {"prior-influence-values.tex", "prior-influence.sty"}
    assert sizes.keys() == {"my draft.tex", "my draft.bbl", "empty.tex", *ours}
    assert all(sizes.values())
    for _ in range(2):
        command = ["pdflatex", "-interaction=nonstopmode", "my draft"]
        subprocess.run(command, cwd="alone", check=True, capture_output=True)
    assert text("alone/my draft.pdf").replace(" ", "").startswith("Writer(2001)saw7.")


@needs_tex
@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (r"\resultfigure{mien}{}", r"d.tex:2: .*no figure `mien'. It has: mine"),
        (r"\val{nothing}", r"d.tex:2: .*no value `nothing'"),
        (r"\input{lost}", r"d.tex:2: .*File `lost.tex' not found"),
        ("\\textbf{open\n\nMore.", r"d.tex:2: a brace here has no partner"),
        (r"\cite{b}\bibliography{r}", r"Citation `b' .* undefined"),
    ],
)
def test_a_mistake_in_the_source_is_named(paper, mistake, message):
    files = paper({"d.tex": f"Text.\n{mistake}\n", "r.bib": ""}, r"\defval{figures}{mine}")
    with pytest.raises(InputError, match=message):
        typeset(files, Path("d.pdf"), Path("log"))


@needs_tex
def test_a_users_text_stays_text(paper):
    every = "".join(map(chr, [*range(32, 0x180), *range(0x391, 0x3CA), *range(0x2010, 0x2020)]))
    words = [escape(r"\input{x} 100% a_b"), mixed(r"5% of $\tau^2$ or \$1"), escape(every)]
    typeset(paper({"d.tex": "\n\n".join(words)}), Path("d.pdf"), Path("log"))
    assert text("d.pdf").replace(" ", "").startswith(r"\input{x}100%a_b5%ofτ2or$1")


@needs_tex
def test_an_error_on_the_first_line_quotes_the_users_words_alone(paper):
    with pytest.raises(InputError, match=r"\n  l.1 Hello \\nothing\n"):
        typeset(paper({"d.tex": r"Hello \nothing"}), Path("d.pdf"), Path("log"))


@needs_tex
def test_the_contents_the_date_and_an_optional_file_are_those_of_a_plain_run(paper):
    body = r"\today\tableofcontents\section{Alone}\InputIfFileExists{extra}{}{}"
    whole = rf"\documentclass{{article}}\begin{{document}}{body}\end{{document}}"
    typeset(paper({"d.tex": whole, "extra.tex": "Further words."}), Path("ours.pdf"), Path("log"))
    for _ in range(2):
        subprocess.run(["pdflatex", "-halt-on-error", "d"], check=True, capture_output=True)
    assert text("ours.pdf") == text("d.pdf")


def test_habits_of_latex_hide_no_file_and_invent_none(paper):
    main = (
        "\\graphicspath{\n{art/}\n}\\includegraphics{z}\n"
        r"\url{a%20b} \input{f.pgf} \verb|\input{unused}|"
    )
    files = {"f.pgf": r"\includegraphics{inner}", "inner.png": "", "art/z.PNG": ""}
    assert paper({"d.tex": main, "unused.tex": ""} | files).keys() > files.keys()
    assert Path("unused.tex") not in source_files(Path("d.tex"))


@needs_tex
def test_an_index_is_made(paper):
    start = r"\documentclass{article}\usepackage{makeidx}\makeindex\begin{document}"
    files = paper({"d.tex": start + r"Text\index{prior}\printindex\end{document}"})
    typeset(files, Path("d.pdf"), Path("log"))
    assert "Index prior, 1" in text("d.pdf")

"""A small grid through to the PDF: first as a released config, then with a user's additions.

Then a user's own paper, which is never stale.
"""

import os
import re
import shutil
import subprocess
import sys
import tarfile
import time

import numpy as np
import pandas as pd
import pytest
import yaml
from pypdf import PdfReader

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not shutil.which("latexmk"), reason="TeX is not installed"),
]

COLUMN = r"dose_%&#$\input{x}~^β"
PLUGIN = """
from matplotlib.figure import Figure
from prior_influence.plugins import figure

@figure("noise")
def further(rows):
    open("results/noise/summary.csv").close()
    return Figure()
"""


def text(pdf):
    return " ".join(" ".join(page.extract_text() for page in PdfReader(pdf).pages).split())


def add_the_users(project, config):
    config["generators"]["a_law-2"] = {"family": "normal", "row_ar1": 0.3}
    config["experiments"]["my_grid"] = {
        "n": 4,
        "p": [1e3, 1e6, 1e9, 1e12],
        "tau2": ["1/p^2", 1, "reml"],
        "generator": "a_law-2",
        "claims": {"all-is-lost": {"metric": "information", "level": 0}},
    }
    config["experiments"]["tails"]["claims"] = {"flat": {"metric": "gamma_max", "slope": 5}}
    files = {"samples": str(project / "my {samples}.csv"), "covariates": "c.csv"}
    config["datasets"] = {"my_data": {**files, "response": "y", "interest": COLUMN}}
    config["datasets"]["my_data"]["role"] = "background"
    rng, ids = np.random.default_rng(1), pd.Index([f"patient{i}" for i in range(20)], name="id")
    samples = pd.DataFrame(rng.normal(size=(20, 2)), ids, ["y", COLUMN])
    samples.loc["patient3", COLUMN] = np.nan
    samples.to_csv(files["samples"])
    covariates = pd.DataFrame(rng.normal(size=(20, 30)), ids).add_prefix("c")
    covariates.drop("patient5").to_csv(project / "c.csv")
    (project / "config.yaml").write_text(yaml.safe_dump(config))


@pytest.fixture(scope="module")
def built(new_project, home):
    config = yaml.safe_load((home / "config.yaml").read_text())
    required = yaml.safe_load((home / "paper/source/paper.yaml").read_text())["experiments"]
    config["experiments"] = {name: config["experiments"][name] for name in required}
    for grid in config["experiments"].values():
        first = np.ravel(grid["generator"])[0].item()
        p = [1e3, 1e4, 1e5] if first == "normal" else 30
        grid.update(n=4, p=p, generator=first, replicates=10)
        grid["tau2"] = grid["tau2"][-1] if isinstance(grid["tau2"], list) else grid["tau2"]
    config["experiments"]["opening"]["generator"] = ["normal", "related"]
    config["plugins"] = ["mine.py"]  # from the start, or every figure would be drawn twice
    project = new_project(config, {"mine.py": PLUGIN})
    project.run()
    plain = text(project / "paper/paper.pdf")
    add_the_users(project, config)
    return project, plain, project.run("all", "arxiv", "publish")


@pytest.fixture
def project(built):
    return built[0]


def test_the_closing_lines_keep_the_users_verdicts_apart(built):
    project, plain, output = built
    lines = output.partition("\nVerdicts on")[2].splitlines()
    _, mine, tails, *findings, untested, path = lines
    assert "Unexpected: theorem5 is inconclusive" in output
    assert "theorem5isinconclusive" in plain.partition("Against our")[2].replace(" ", "")
    assert "Unexpected: horseshoe" not in output  # which no grid of a released config tests
    assert untested.startswith("Not tested in paper/paper.pdf")
    assert "the lasso and the horseshoe" in untested
    assert findings
    abstract = plain.partition("Introduction")[0].partition("present run does not")[2]
    for line in findings:
        subject = re.fullmatch(
            r"Not confirmed in paper/paper.pdf: the finding on (.*) is \w+\.", line
        )
        assert subject[1].replace(" ", "") in abstract.replace(" ", "").replace("-", "")
    assert mine.startswith("my_grid: ")
    assert mine.endswith("Refuted: all-is-lost.")
    assert tails == "tails: 0 supported, 1 refuted, 0 inconclusive. Refuted: flat."
    assert path.endswith(str(project / "paper/paper.pdf"))


def test_what_the_user_added_changes_no_word_before_the_references(built):
    project, plain, _ = built
    before, _, after = text(project / "paper/paper.pdf").partition("Added experiments")
    end = before.index(" References ") + len(" References ")
    assert end > 20_000
    assert before[:end] == plain[:end]
    said = after.replace(" ", "")
    dataset = ["my_data", COLUMN, "answer:"]
    for words in ["my_grid", "a_law-2", "all-is-lost", "theorem2-vanishing", *dataset]:
        assert words in said
    assert "18samples" in said
    assert "AR(1)" in text(project / "figures/opening.all.pdf")


def test_the_replication_needs_only_its_own_experiments_and_the_figures_that_it_shows(
    new_project, paper_config
):
    planned = new_project(paper_config).run("paper/paper.pdf", "--dry-run")
    assert re.findall(r"ours_rivals|ours_roles|ours_odds|dataset\.", planned) == []
    assert len(set(re.findall(r"figures/\w+\.pdf", planned))) == 10


def test_ids_and_paths_are_in_the_log_alone(project):
    assert "patient3" in (project / "logs/diagnose/my_data.log").read_text()
    with tarfile.open(project / "paper/arxiv.tar.gz") as tar:
        packed = b"".join(tar.extractfile(entry).read() for entry in tar).decode("latin-1")
    said = text(project / "paper/paper.pdf")
    assert "Dropped 1" in said
    for published in (said, packed.replace(r"\allowbreak{}", "")):
        assert "patient" not in published
        assert project.root.parent.name not in published


def test_the_typesetting_is_clean(project):
    log = (project / "paper/paper.log").read_text(errors="replace")
    assert [word for word in ("Overfull", "undefined", "too large") if word in log] == []
    reader = PdfReader(project / "paper/paper.pdf")
    objects = [reader.get_object(number) for number in range(1, reader.trailer["/Size"])]
    fonts = {
        o.get("/Subtype") for o in objects if isinstance(o, dict) and o.get("/Type") == "/Font"
    }
    assert "/Type1" in fonts
    assert "/Type3" not in fonts


def test_the_tarball_compiles_alone_and_has_nothing_to_spare(project, tmp_path):
    with tarfile.open(project / "paper/arxiv.tar.gz") as tar:
        assert all(entry.size for entry in tar)
        figures = [name for name in tar.getnames() if name.endswith(".pdf")]
        tar.extractall(tmp_path, filter="data")
    for _ in range(2):
        command = ["pdflatex", "-interaction=nonstopmode", "paper"]
        subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    assert text(tmp_path / "paper.pdf") == text(project / "paper/paper.pdf")
    log = (tmp_path / "paper.log").read_text(errors="replace").replace("\n", "")
    assert [name for name in figures if f"<use {name}" not in log] == []


def test_verify_names_the_number_that_differs(project):
    assert (project / "figures/readme/opening.png").read_bytes().startswith(b"\x89PNG")
    numbers = pd.read_csv(project / "docs/reference.csv")
    numbers.loc[20, "value"] += 1e-4
    numbers.to_csv(project / "docs/reference.csv", index=False)
    output = project.run("verify", fails=True)
    assert f"{numbers.number[20]}: published" in output
    assert f"1 of the {len(numbers)} numbers" in output


def test_a_latex_error_shows_its_line_and_the_mended_pdf_has_the_same_bytes(project):
    source = (project / "paper/source/paper.tex").read_text()
    line = source[: source.index(r"\maketitle")].count("\n") + 1
    project.replace("paper/source/paper.tex", r"\maketitle", r"\mistake\maketitle")
    output = project.run(fails=True)
    assert f"paper/source/paper.tex:{line}: Undefined control sequence" in output
    assert "texmf" not in output
    project.replace("paper/source/paper.tex", r"\mistake", "")
    elsewhere = [sys.executable, "-m", "snakemake", "-s", project / "Snakefile", "-d", project.root]
    done = subprocess.run(elsewhere, cwd=project.root.parent, capture_output=True, text=True)
    assert "Running 2 jobs" in done.stderr
    assert done.stderr.endswith(f"The manuscript: {project / 'paper/paper.pdf'}\n")
    assert (project / "paper/paper.pdf").read_bytes() == (project / "docs/paper.pdf").read_bytes()


def test_the_report_holds_each_figure_with_its_caption(project):
    project.run("--report", "report.html")
    report = (project / "report.html").read_text()
    assert all(figure.name in report for figure in project.root.glob("figures/*.pdf"))
    assert "Lines show what theory predicts" in report


def test_a_data_set_is_redone_when_its_file_is_replaced_by_an_older_one(project):
    project.replace("c.csv", "c29", "c99")
    os.utime(project / "c.csv", (1e9, 1e9))
    assert project.jobs("figures", "--dry-run") == {"diagnose": 1, "plot_dataset": 1, "figures": 1}


OWN = """
seed: 1
replicates: 4
generators: {g: {family: normal}}
experiments:
  kept: {n: 4, p: 10, tau2: [1, 2], generator: g, plot: [width]}
  old: {n: 4, p: 10, tau2: 1, generator: g, plot: [width]}
papers: {d: {experiments: kept, source: d.tex}}
"""
RULE = r"""
include: "Snakefile"
rule gap:
    output: "gap.tex"
    run: Path(output[0]).write_text(r"\celldiff{kept}{tau2_value}{}{tau2=2}{tau2=1}")
"""


def test_a_users_paper_is_never_stale(new_project):
    body = r"\input{part} \input{gap} \def\x{later}\InputIfFileExists{\x}{}{}"
    files = {"d.tex": body + r"\includegraphics{figures/old}", "part.tex": "First", "my.smk": RULE}
    project = new_project(OWN, files)

    def build(**options):
        return project.run("paper/d.pdf", "--snakefile", "my.smk", **options)

    tomorrow = time.time() + 86_400
    os.utime(project / "d.tex", (tomorrow, tomorrow))
    build()
    assert text(project / "paper/d.pdf").startswith("First 1.000")

    (project / "part.tex").write_text("Second")
    (project / "later.tex").write_text("and later")
    assert "add `inputs: [later.tex]`" in build(fails=True)
    project.replace("config.yaml", "seed: 1", "seed: 1\ninputs: [later.tex]")
    build()
    assert re.match("Second .* and later", text(project / "paper/d.pdf"))

    project.replace("config.yaml", "  old:", "  # old:")
    assert "LaTeX looked for figures/old.pdf" in build(fails=True)

"""The docs' examples run, and their links lead somewhere."""

import json
import re
import shlex
import shutil
from contextlib import chdir
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from prior_influence.article import metrics as article
from prior_influence.article.checks import run_checks
from prior_influence.article.theory import ARTICLE
from prior_influence.cli import main
from prior_influence.config.files import load_config
from prior_influence.extensions import load_plugins
from prior_influence.plots.figures import draw
from prior_influence.report.run import Run
from prior_influence.study.metrics import METRICS
from prior_influence.study.simulate import simulate

HOME = Path(__file__).parents[1]
PAGES = [HOME / "README.md", *sorted(HOME.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.M | re.S)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    shutil.copy(HOME / "config.yaml", tmp_path)
    shutil.copytree(HOME / "paper/comparison", tmp_path / "paper/comparison")
    monkeypatch.chdir(tmp_path)


def run(page):
    """The names that a page's Python leaves behind."""
    names = {}
    for block in blocks(HOME / page, "python"):
        exec(block, names)
    return SimpleNamespace(**names)


def dense(y, X, G, tau2_p):
    """The posterior's mean and sd with σ² = τ_r² = 1, by the textbook's formula."""
    weighted = np.linalg.solve(np.eye(len(y)) + tau2_p * G, X)
    cov = np.linalg.inv(X.T @ weighted + np.eye(X.shape[1]))
    return np.array([cov @ weighted.T @ y, np.sqrt(np.diag(cov))])


def test_the_readmes_edit_is_one_line_of_the_config():
    (edit,) = blocks(HOME / "README.md", "diff")
    old, new = (line[1:] for line in edit.splitlines())
    Path("config.yaml").write_text(Path("config.yaml").read_text().replace(old, new))
    assert "log(p)/p" in map(str, load_config("config.yaml").experiments["theorem2"].tau2)


@pytest.mark.slow
def test_the_python_page_gives_the_textbooks_and_the_workflows_numbers():
    ran = run("docs/python.md")
    wanted = dense(ran.y, ran.X, ran.C @ ran.C.T, 1e-4)
    np.testing.assert_allclose([ran.post.mean, ran.post.sd], wanted)
    np.testing.assert_allclose(ran.path.mean[-1], dense(ran.y, ran.X, ran.C @ ran.C.T, 1)[0])
    assert np.abs(ran.shared.mean - [1, -1]).max() < 3 * ran.shared.sd.max() < 1
    assert (ran.sparse.sd > 2 * ran.post.sd).all()  # at 1/p the horseshoe loses the data

    published = pd.read_csv(HOME / "docs/reference.csv", index_col="number").value
    curve = "centred centred n=20 tau2=1 sigma2=1 tau2_r=1"
    found = ran.results.replicates().query("n == 20").posterior_mean.mean()
    assert found == pytest.approx(published[f"{curve}: posterior_mean over p"], rel=1e-6)
    np.testing.assert_allclose(ran.data.C @ ran.data.C.T, ran.data.G)


def test_the_python_of_diagnose_agrees_with_the_command(capsys):
    ran = run("docs/diagnose.md")
    capsys.readouterr()
    words = "demo/samples.csv demo/covariates.csv --response ethanol --interest sugar --json"
    assert main(["diagnose", *words.split()]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert ran.result.priors[0].verdict == "collapsed"
    wanted = printed["reference"]["effects"]["sugar"]["mean"]
    assert ran.result.reference.effects["sugar"].mean == pytest.approx(wanted)
    last = ran.table.query("p == 1047").set_index("tau2").verdict
    assert {prior["tau2"]: prior["verdict"] for prior in printed["priors"]}.items() <= set(
        last.items()
    )
    assert Path("demo/page.pdf").read_bytes().startswith(b"%PDF")


@pytest.mark.parametrize(
    "page", [HOME / "README.md", HOME / "docs/diagnose.md"], ids=lambda p: p.name
)
def test_the_diagnose_example_prints_what_the_docs_show(page, capsys):
    lines = [line for block in blocks(page, "sh") for line in block.splitlines()]
    for line in lines:
        if re.match(r"\S*prior-influence (example|diagnose)", line):
            assert main(shlex.split(line)[1:]) == 0
    assert blocks(page, "text")[0] in capsys.readouterr().out


@pytest.mark.slow
def test_the_examples_of_extending_work_together():
    Path("config.yaml").unlink()
    assert main(["new", "."]) == 0
    pages = [HOME / "docs/extending.md", HOME / "docs/papers.md"]
    code = [block for page in pages for block in blocks(page, "python")]
    Path("my_functions.py").write_text("\n".join(code[:3]))
    Path("more.py").write_text("\n".join(code[3:]))
    texts = [block for page in pages for block in blocks(page, "yaml")]
    for k, text in enumerate(texts):
        Path(f"{k}.yaml").write_text(text)
    config = load_config("config.yaml", *(f"{k}.yaml" for k in range(len(texts))))
    shown = config.experiments.keys() - load_config("config.yaml").experiments.keys()
    results = {k: simulate(grid, trial=k in shown) for k, grid in config.experiments.items()}
    found = Run(results, run_checks(1), {}, ARTICLE)
    assert set(found.claims.verdict[found.claims.source == "yours"]) == {"supported"}
    pages = draw(list, [results["more"]], ARTICLE, "more.py", "more.widths")
    assert [len(page.axes) for page in pages] == [4]
    values = load_plugins(["more.py"]).values[0].function(found)
    assert values["left"].value == pytest.approx(0.5, abs=0.001)
    assert "supported" in values["tests"][0]


@pytest.mark.slow
def test_the_walk_through_shows_the_new_studys_numbers(capsys):
    Path("config.yaml").unlink()
    assert main(["new", "study"]) == 0
    page = HOME / "docs/study.md"
    *functions, reading = blocks(page, "python")
    assert all(code in Path("study/mine.py").read_text() for code in functions)
    with chdir("study"):
        results = simulate(load_config("config.yaml").experiments["rivals"], trial=False)
    Path("study/results/rivals").mkdir(parents=True)
    results.summary().to_csv("study/results/rivals/summary.csv")
    exec(reading)
    assert blocks(page, "text")[-1] in capsys.readouterr().out


@pytest.mark.slow
def test_the_worked_study_shows_what_its_page_says():
    page = HOME / "docs/selection.md"
    Path("selection.py").write_text(*blocks(page, "python"))
    Path("config.yaml").write_text(*blocks(page, "yaml"))
    grid = load_config("config.yaml").experiments["selection"]
    summary = simulate(grid.model_copy(update={"replicates": 30})).summary()
    means = summary.query("r2_d == 0.8 and r2_y == 0.8").set_index(["metric", "method"])["mean"]
    assert means["covered", "post_lasso"] < 0.4 < 0.7 < means["covered", "double_selection"]
    assert means["rmse", "post_lasso"] > 3 * means["rmse", "oracle"]
    assert means["selected", "double_selection"] > means["selected", "post_lasso"]


def test_every_metric_is_documented():
    documented = (HOME / "docs/outputs.md").read_text()
    assert [name for name in METRICS | article.METRICS if f"`{name}`" not in documented] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda p: p.name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!https:|#)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []

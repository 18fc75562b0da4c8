"""What each kind of edit makes Snakemake run."""

import shutil
from contextlib import chdir
from unittest.mock import patch

import pandas as pd
import pytest

from prior_influence.config.files import load_config
from prior_influence.study.jobs import bundles, chunks
from prior_influence.study.simulate import simulate

CONFIG = """
seed: 1
replicates: 4
plugins: [mine.py]
generators:
  normal: {family: normal}
  signs: {family: rademacher}
  mine: {family: "laws.py:columns", folder: data}
experiments:
  a: {n: [3, 4], p: [10, 100], tau2: [1, 1/p], generator: [normal, mine]}
  b: {n: 3, p: [20], tau2: 1, generator: signs}  # a comment
"""
FILES = {
    "laws.py": """
def columns(rng, n, folder):
    width = float(open(f"{folder}/width.txt").read())
    while True:
        yield width * rng.uniform(-1, 1, (n, 50))
""",
    "data/width.txt": "1",
    "mine.py": """
from prior_influence.plugins import metric

@metric("spread")
def spread(fit):
    return fit.eigenvalues[..., -1] / fit.eigenvalues[..., 0] - 1
""",
}
TARGETS = ["results/claims.csv", "figures/a.pdf", "figures/b.pdf"]
SOURCE = "src/prior_influence/"


def after(experiments, **more):
    return {
        "evaluate": experiments,
        "summarise": experiments,
        "plot": experiments,
        "judge": 1,
    } | more


@pytest.fixture(scope="module")
def built(new_project):
    project = new_project(CONFIG, FILES)
    assert project.jobs(*TARGETS) == after(2, draw=5, check=1)
    return project


@pytest.fixture
def project(built, tmp_path):
    return built.copy(tmp_path)


EDITS = {
    "add a tau": ("config.yaml", "[1, 1/p]", "[1, 1/p, reml]", after(1)),
    "change the model": ("config.yaml", "seed: 1", "seed: 1\nmodel: {beta: [2]}", after(2)),
    "add a generator": ("config.yaml", "normal, mine]", "normal, mine, signs]", after(1, draw=2)),
    "add an n": ("config.yaml", "[3, 4]", "[3, 4, 5]", after(1, draw=2)),
    "add a p": ("config.yaml", "[20]", "[20, 30]", after(1, draw=1)),
    "remove a p": ("config.yaml", "[10, 100]", "[10]", after(1, draw=4)),
    "add an experiment": (
        "config.yaml",
        "  b:",
        "  c: {n: 3, p: 9, tau2: 1, generator: normal}\n  b:",
        {"draw": 1, "evaluate": 1, "summarise": 1, "judge": 1},
    ),
    "edit a definition": ("config.yaml", "rademacher", "genotype", after(1, draw=1)),
    "edit the user's file": ("laws.py", "-1, 1", "-2, 2", after(1, draw=2)),
    "change the seed": ("config.yaml", "seed: 1", "seed: 2", after(2, draw=5, check=1)),
    "edit the generators": (
        f"{SOURCE}laws/law.py",
        "\n__all__",
        "\n# edited\n__all__",
        after(2, draw=5, check=1),
    ),
    "edit a metric": (
        f"{SOURCE}study/metrics/__init__.py",
        "\n__all__",
        "\n# edited\n__all__",
        after(2),
    ),
    "edit the errors": (f"{SOURCE}errors.py", "\n__all__", "\n# edited\n__all__", {}),
    "edit the law's data": ("data/width.txt", "1", "2", after(1, draw=2)),
    "edit a plug-in's metric": ("mine.py", "- 1", "- 2", after(2)),
    "add a claim": (
        "config.yaml",
        "signs}",
        "signs, claims: {c: {metric: spread, level: 0}}}",
        {"summarise": 1, "plot": 1, "judge": 1},
    ),
    "edit the style": (
        f"{SOURCE}style/paper.mplstyle",
        "font.size: 9",
        "font.size: 8",
        {"plot": 2},
    ),
}


@pytest.mark.parametrize("edit", EDITS)
def test_an_edit_runs_only_what_follows_from_it(project, edit):
    *change, wanted = EDITS[edit]
    project.replace(*change)
    assert project.jobs(*TARGETS, "--dry-run") == wanted


def test_what_changes_no_meaning_runs_nothing(project):
    for old, new in [("[3, 4]", "[4, 3.0, 4]"), ("[1, 1/p]", "[p^-1, 1.0]"), ("a comment", "more")]:
        project.replace("config.yaml", old, new)
    shutil.rmtree(project / "cache")
    assert "Nothing to be done" in project.run(*TARGETS)


def test_an_edit_is_seen_even_without_snakemakes_records(project):
    shutil.rmtree(project / ".snakemake")
    project.replace("config.yaml", "[1, 1/p]", "[1]")
    assert project.jobs(*TARGETS, "--dry-run") == after(2, check=1, evaluate=1)


def test_an_edit_and_its_undoing_are_seen_by_dates_alone(project):
    for edit in [("signs}", "signs, plot: width}"), (", plot: width", "")]:
        project.replace("config.yaml", *edit)
        jobs = project.jobs("results/b/summary.csv", "--rerun-triggers", "mtime")
        assert jobs == {"summarise": 1}


def test_more_replicates_keep_the_finished_chunks(grid):
    few, more = (list(chunks(grid(n=900, p=[1e3, 1e4], replicates=r))) for r in (25, 40))
    assert len(few) > 2
    assert more[: len(few) - 1] == few[:-1]


@pytest.mark.parametrize(
    ("replicates", "sizes"),
    [(10, [10]), (14, [7, 7]), (29, [15, 14]), (34, [10, 10, 7, 7]), (41, [10, 10, 11, 10])],
)
def test_jobs_come_in_like_pairs_and_fit_each_replicate_once(grid, replicates, sizes):
    slow = grid(tau2=None, method="adjusted", replicates=replicates)
    with patch("prior_influence.study.jobs._seconds", return_value=1.0):
        parts = [piece.wanted for pieces, _ in bundles(slow, None) for piece in pieces]
    assert list(map(len, parts)) == sizes
    assert [index for part in parts for index in part] == list(range(replicates))


def test_at_large_n_the_spectra_are_kept_for_any_prior_or_model(project):
    project.replace("config.yaml", "{n: 3, p: [20]", "{n: 260, p: [20, 400]")
    target = "results/b/summary.csv"
    assert project.jobs(target) == {"draw": 1, "decompose": 1, "evaluate": 1, "summarise": 1}
    project.replace("config.yaml", "tau2: 1, gen", "tau2: [1, reml], model: {dense: [0, 2]}, gen")
    assert project.jobs(target) == {"evaluate": 1, "summarise": 1}
    with chdir(project.root):
        direct = simulate(load_config("results/b/experiment.yaml").experiments["b"]).replicates()
    stored = pd.read_parquet(project / "results/b/replicates.parquet")
    pd.testing.assert_frame_equal(stored, direct, rtol=1e-9)


def test_prune_deletes_only_our_files_that_are_not_in_use(project):
    project.replace("config.yaml", "[normal, mine]", "[normal]")
    project.run(TARGETS[0])
    released, users = f"cache/grams/{'a' * 20}/0-4.npy", ["cache/grams/mine/notes.npz", "cache/x"]
    for name in [released, *users]:
        (project / name).parent.mkdir(exist_ok=True)
        (project / name).touch()
    before = {file for file in project.root.glob("cache/**/*") if file.is_file()}
    project.run("prune")
    gone = [file.parent.name for file in before if not file.exists()]
    assert sorted(gone) == ["a", "a" * 20, "mine", "mine"]
    assert all((project / name).exists() for name in users)
    assert project.jobs(TARGETS[0], "--forcerun", "summarise", "-n") == {"summarise": 2, "judge": 1}


def test_after_many_edits_the_results_are_those_of_a_clean_build(built, project, new_project):
    (project / "more.yaml").write_text("replicates: 6\nexperiments: {a: {p: [10, 50, 100]}}")
    project.run(TARGETS[0], "--configfile", "more.yaml")
    old, new = (pd.read_parquet(p / "results/a/replicates.parquet") for p in (built, project))
    kept = new.query("p != 50 and replicate < 4").reset_index(drop=True)
    pd.testing.assert_frame_equal(kept, old, rtol=1e-10)

    project.replace("config.yaml", "[1, 1/p]", "[1]")
    project.run(*TARGETS, "--cores", "2")
    clean = new_project((project / "config.yaml").read_text(), FILES)
    clean.run(*TARGETS, "--cores", "1")
    assert project.results() == clean.results()
    assert "1/p" not in (project / "results/claims.csv").read_text()

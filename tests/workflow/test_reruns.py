"""What each kind of edit makes Snakemake run, and what it takes from the cache."""

import shutil
from collections import Counter
from contextlib import chdir

import pandas as pd
import pytest

from prior_influence.config.files import load_config
from prior_influence.study.simulate import simulate

pytestmark = pytest.mark.slow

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
    """The jobs that follow from an edit to so many experiments that have a user's metric."""
    jobs = dict.fromkeys(["summarise", "plot"], experiments)
    return jobs | {"judge": 1} | more


def cached(project):
    """Each file of the cache, with the time at which it was written."""
    return {file: file.stat().st_mtime_ns for file in project.root.glob("cache/*/*/*.pickle")}


def new_work(project, *words):
    """The kinds of work that a run adds to the cache, with the count of each."""
    before = cached(project)
    project.run(*words)
    return Counter(file.parts[-3] for file, _ in cached(project).items() - before.items())


@pytest.fixture(scope="module")
def built(new_project):
    project = new_project(CONFIG, FILES)
    assert project.jobs(*TARGETS) == after(2, check=1)
    return project


@pytest.fixture
def project(built, tmp_path):
    return built.copy(tmp_path)


LINE = "\nEDITED = 1\n__all__"
EDITS = {
    # Each method has one colour in all the figures, so a new one redraws them all.
    "add a tau": ("config.yaml", "[1, 1/p]", "[1, 1/p, reml]", after(1, plot=2)),
    "add an experiment": (
        "config.yaml",
        "  b:",
        "  c: {n: 3, p: 9, tau2: 1, generator: normal}\n  b:",
        {"summarise": 1, "judge": 1},
    ),
    "edit the user's law": ("laws.py", "-1, 1", "-2, 2", after(1)),
    "edit the law's data": ("data/width.txt", "1", "2", after(1)),
    "edit a plug-in's metric": ("mine.py", "- 1", "- 2", after(2)),
    "change the seed": ("config.yaml", "seed: 1", "seed: 2", after(2, check=1)),
    "edit the generators": (f"{SOURCE}laws/law.py", "\n__all__", LINE, after(2, check=1)),
    "edit a window": (f"{SOURCE}article/growing.py", "\n__all__", LINE, {"plot": 2, "judge": 1}),
    "edit the command": (f"{SOURCE}cli.py", "\n__all__", LINE, {}),
}


@pytest.mark.parametrize("edit", EDITS)
def test_an_edit_runs_only_what_follows_from_it(project, edit):
    *change, wanted = EDITS[edit]
    project.replace(*change)
    assert project.jobs(*TARGETS, "--dry-run") == wanted


def test_what_changes_no_meaning_runs_nothing(project):
    for old, new in [("[3, 4]", "[4, 3.0, 4]"), ("[1, 1/p]", "[p^-1, 1.0]"), ("a comment", "more")]:
        project.replace("config.yaml", old, new)
    project.replace("laws.py", "    width =", '    """Reworded."""\n    width =')
    project.replace(f"{SOURCE}laws/law.py", '"""A law of C', '# A comment.\n"""One law of C')
    shutil.rmtree(project / "cache")
    assert "Nothing to be done" in project.run(*TARGETS)


def test_an_edit_is_seen_even_without_snakemakes_records(project):
    shutil.rmtree(project / ".snakemake")
    project.replace("config.yaml", "[1, 1/p]", "[1]")
    assert project.jobs(*TARGETS, "--dry-run") == after(1, check=1, plot=2)


def test_an_edit_and_its_undoing_are_seen_by_dates_alone(project):
    for edit in [("signs}", "signs, plot: width}"), (", plot: width", "")]:
        project.replace("config.yaml", *edit)
        jobs = project.jobs("results/b/summary.csv", "--rerun-triggers", "mtime")
        assert jobs == {"summarise": 1}


def test_a_new_prior_draws_nothing_and_at_large_n_decomposes_nothing(project):
    project.replace("config.yaml", "{n: 3, p: [20]", "{n: 260, p: [20, 400]")
    target = "results/b/summary.csv"
    assert new_work(project, target) == {"grams": 1, "spectra": 1, "metrics": 1}
    project.replace("config.yaml", "tau2: 1, gen", "tau2: [1, reml], model: {dense: [0, 2]}, gen")
    assert new_work(project, target) == {"metrics": 2}
    with chdir(project.root):
        grid = load_config("results/b/experiment.yaml").experiments["b"]
        direct = simulate(grid, trial=False).replicates()
    stored = pd.read_parquet(project / "results/b/replicates.parquet")
    pd.testing.assert_frame_equal(stored, direct, rtol=1e-9)


def test_prune_deletes_only_our_files_that_are_not_in_use(project):
    project.replace("config.yaml", "[normal, mine]", "[normal]")
    released, users = f"cache/grams/{'a' * 20}/0-4.npy", ["cache/grams/mine/notes.npz", "cache/x"]
    for name in [released, *users]:
        (project / name).parent.mkdir(exist_ok=True)
        (project / name).touch()
    before = {file for file in project.root.glob("cache/**/*") if file.is_file()}
    project.run("prune")
    gone = Counter(file.parts[-3] for file in before if not file.exists())
    assert gone == {"grams": 3, "metrics": 2, "trials": 1}
    assert all((project / name).exists() for name in users)
    assert new_work(project, TARGETS[0]) == {}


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


SLOPE = """
seed: 1
replicates: 3
generators: {g: {family: normal}}
truths: {t: {family: "truths.py:exact"}}
methods: {m: {family: "methods.py:slope"}}
experiments: {e: {n: 5, p: 3, generator: g, truth: t, method: m}}
"""
SLOPE_FILES = {
    "truths.py": "def exact(rng, C):\n    return C[:, 0], 2 * C[:, 0], 1\n",
    "methods.py": "def slope(data, rng):\n    return dict(estimate=data.y[0] / data.X[0, 0])\n",
}


@pytest.fixture(scope="module")
def slope(new_project):
    project = new_project(SLOPE, SLOPE_FILES)
    project.run("results/e/summary.csv", "--set-scatter", "simulate=3", "--notemp")
    return project


def test_an_edit_to_a_truth_alone_redoes_its_methods_fits(slope, tmp_path):
    project = slope.copy(tmp_path)
    project.replace("truths.py", "2 *", "5 *")
    project.run("results/e/summary.csv", "--cores", "1")
    rows = pd.read_parquet(project / "results/e/replicates.parquet")
    assert list(rows.posterior_mean) == pytest.approx([5] * 3)


def test_finished_fits_need_no_job_to_simulate_them(slope, tmp_path):
    project = slope.copy(tmp_path)
    words = ["results/e/summary.csv", "--dry-run", "--cores", "3"]
    shutil.rmtree(project / "cache/jobs")
    project.replace("config.yaml", "method: m", "method: m, plot: bias")
    assert project.jobs(*words) == {"summarise": 1}
    assert project.jobs(*words, "--config", "replicates=4")["simulate"] == 3


def test_an_experiment_is_split_only_if_the_others_of_the_run_leave_cores_idle(new_project):
    grid = {"n": 900, "p": 2000, "tau2": 1, "generator": "g"}  # about 17 s each, by estimate
    config = {"seed": 1, "replicates": 100, "generators": {"g": {"family": "normal"}}}
    project = new_project(config | {"experiments": dict.fromkeys("abcd", grid)})
    assert "simulate" not in project.jobs("results", "--dry-run", "--cores", "2")
    assert project.jobs("results", "--dry-run", "--cores", "8")["simulate"] >= 8
    assert project.jobs("results/a/summary.csv", "--dry-run", "--cores", "2")["simulate"] == 2


def test_a_clusters_job_summarises_shares_of_a_count_that_only_the_run_knows(slope, tmp_path):
    project = slope.copy(tmp_path)
    before = project.results()
    shutil.rmtree(project / "results")
    job = ["--target-jobs", "summarise:experiment=e", "--allowed-rules", "summarise", "--force"]
    project.run(*job, "--mode", "remote", "--cores", "2", "--latency-wait", "0")
    assert project.results() == before

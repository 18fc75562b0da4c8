"""Files that a user's code finds by itself: by a computed path, a folder's list or `sys.path`."""

import shutil

import pandas as pd
import pytest

CONFIG = """
seed: 1
replicates: 4
plugins: [mine.py]
generators:
  normal: {family: normal}
  mine: {family: "laws.py:columns"}
experiments:
  a: {n: 3, p: 10, tau2: 1, generator: [normal, mine]}
  b: {n: 3, p: 10, tau2: 1, generator: normal}
"""
FILES = {
    "laws.py": """
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

def columns(rng, n):
    with ThreadPoolExecutor() as pool:
        width = sum(map(float, pool.map(Path.read_text, Path("widths").iterdir())))
    while True:
        yield width * rng.uniform(-1, 1, (n, 50))
""",
    "mine.py": """
import sys, warnings
from pathlib import Path
from matplotlib.figure import Figure
from prior_influence.plugins import figure, metric

sys.path.append("lib")
import far
from evaluate import ONE  # which is also the name of a script of the workflow

@metric("level")
def level(fit):
    warnings.warn("showing this reads mine.py")
    with open("trace.log", "a") as log:
        log.write("what it writes is no input")
    if not Path("memo.txt").exists():
        Path("memo.txt").write_text("0")
    Path("memo.txt").read_text()
    return far.SHIFT + ONE * float(Path(f"results/level{fit.n}.txt").read_text())

@figure("a")
def titled(rows):
    other = Path("results", "b", "summary.csv").read_text()
    return Figure(figsize=(float(Path("size" + ".txt").read_text()), 2))
""",
    "widths/one.txt": "1",
    "results/level3.txt": "5",
    "size.txt": "3",
    "evaluate.py": "ONE = 1",
    "lib/far.py": "SHIFT = 0",
}
TARGETS = ["results/b/summary.csv", "figures/titled.pdf"]
REDRAWN = {"draw": 1, "evaluate": 1, "summarise": 1, "plot": 1}
REMEASURED = {"evaluate": 2, "summarise": 2, "plot": 1}


@pytest.fixture(scope="module")
def built(new_project):
    project = new_project(CONFIG, FILES)
    for target in TARGETS:
        project.run(target)
    assert project.jobs(*TARGETS) == {"plot": 1}  # with the table that it read now among its inputs
    return project


@pytest.fixture
def project(built, tmp_path):
    return built.copy(tmp_path)


def level(project):
    return pd.read_parquet(project / "results/b/replicates.parquet").level.unique().tolist()


@pytest.mark.parametrize(
    ("file", "text", "wanted"),
    [
        ("notes.txt", "unread", {}),
        ("trace.log", "written", {}),
        ("widths/one.txt", "2", REDRAWN),
        ("widths/two.txt", "2", REDRAWN),
        ("lib/far.py", "SHIFT = 10", REMEASURED),
        ("memo.txt", "1", REMEASURED),
        ("size.txt", "4", {"plot": 1}),
        ("mine.py", FILES["mine.py"].replace(", 2))", ", 3))"), {"plot": 1}),
        (
            "config.yaml",
            CONFIG.replace("1, generator: normal", "2, generator: normal"),
            {"evaluate": 1, "summarise": 1, "plot": 1},
        ),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 20 else "",
)
def test_an_edit_redoes_what_read_the_file(project, file, text, wanted):
    (project / file).write_text(text)
    assert project.jobs(*TARGETS, "--dry-run") == wanted


def test_an_undone_edit_finds_the_earlier_cache(built, project):
    (project / "results/level3.txt").write_text("7")
    assert project.jobs(*TARGETS) == REMEASURED
    assert level(project) == [7]
    (project / "results/level3.txt").write_text("5")
    assert project.jobs(*TARGETS) == {"summarise": 2, "plot": 1}
    assert project.results() == built.results()


def test_an_edit_is_seen_after_either_of_our_folders_is_deleted(project):
    shutil.rmtree(project / "cache")
    assert project.jobs(TARGETS[0], "--forcerun", "summarise")["evaluate"] == 1
    shutil.rmtree(project / ".snakemake")
    (project / "results/level3.txt").write_text("7")
    project.run(TARGETS[0])
    assert level(project) == [7]


def test_a_copy_watches_its_own_data_outside_the_folder(new_project, tmp_path):
    plugin = FILES["mine.py"].partition("sys.path")[0] + (
        "@metric('level')\n"
        "def level(fit):\n"
        "    return float((Path(__file__).resolve().parents[1] / 'outside.txt').read_text())\n"
    )
    first = new_project(CONFIG, FILES | {"mine.py": plugin, "../outside.txt": "1"})
    first.run(TARGETS[0])
    copy = first.copy(tmp_path)
    (tmp_path / "outside.txt").write_text("2")
    copy.run(TARGETS[0])
    assert level(copy) == [2]

"""A user's code sees what it declares, and runs again when that changes."""

import re
import shutil

import pandas as pd
import pytest

CONFIG = """
seed: 1
replicates: 4
plugins: [mine.py]
inputs: [data/w.parquet, lib]
generators:
  mine: {family: "laws.py:columns"}
methods:
  first: {family: "first.py:fit"}
  second: {family: "second.py:fit"}
experiments:
  a: {n: 3, p: 10, tau2: 1, generator: mine, method: first}
"""
METHOD = "def fit(data, rng):\n    return 0, -1, 1\n"
FILES = {
    "laws.py": """
import numpy as np, pyarrow.parquet

def columns(rng, n):
    weight = sum(pyarrow.parquet.read_table("data/w.parquet")["w"].to_pylist())
    while True:
        yield np.full((n, 50), weight)
""",
    "mine.py": """
import sys
from prior_influence.plugins import metric

sys.path.append("lib")
import far
from evaluate import ONE  # which is also the name of a script of the workflow

@metric("level")
def level(fit):
    with open("trace.log", "a") as log:
        log.write("what it writes is no input")
    return far.SHIFT + ONE
""",
    "first.py": METHOD,
    "second.py": METHOD,
    "evaluate.py": "ONE = 1",
    "lib/far.py": "SHIFT = 0",
}
TARGET = "results/a/summary.csv"


def weigh(project, part, weight):
    (project / "data/w.parquet").mkdir(parents=True, exist_ok=True)
    pd.DataFrame({"w": [weight]}).to_parquet(project / f"data/w.parquet/{part}.parquet")


def column(project, name):
    return set(pd.read_parquet(project / "results/a/replicates.parquet")[name].dropna().round(9))


@pytest.fixture(scope="module")
def built(new_project):
    project = new_project(CONFIG, FILES)
    weigh(project, "one", 1.0)
    project.run(TARGET)
    return project


@pytest.fixture
def project(built, tmp_path):
    return built.copy(tmp_path)


def test_a_parquet_folder_is_never_stale_and_an_undone_edit_finds_its_cache(built, project):
    weigh(project, "two", 1.0)
    project.run(TARGET)
    assert (column(built, "lambda_max"), column(project, "lambda_max")) == ({30}, {120})
    (project / "data/w.parquet/two.parquet").unlink()
    assert project.jobs(TARGET) == {"summarise": 1}
    assert project.results() == built.results()


@pytest.mark.parametrize(
    ("file", "old", "new", "evaluated"),
    [
        ("second.py", "0, -1", "1, -1", 0),
        ("first.py", "0, -1", "1, -1", 1),
        ("first.py", "def fit", "def third(data, rng): pass\ndef fit", 0),
        ("config.yaml", "method: first", "method: [first, second]", 1),
        ("evaluate.py", "1", "2", 2),
    ],
)
def test_an_edit_runs_only_the_methods_that_it_touches(project, file, old, new, evaluated):
    project.replace(file, old, new)
    wanted = {"evaluate": evaluated, "summarise": 1} if evaluated else {}
    assert project.jobs(TARGET, "--dry-run") == wanted


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["inputs=lib"], "add `inputs: [data/w.parquet]` in the config"),
        (["inputs=[lib, dat]"], "inputs: 'dat' is not there, and no rule makes it"),
        (["experiments={a: {claims: {c: {metric: posterior, level: 1}}}}"], "is not a metric"),
    ],
)
def test_a_missing_declaration_says_what_to_add(project, words, message):
    assert message in project.run(TARGET, "--config", *words, fails=True)


def test_a_users_rule_makes_an_input_before_it_is_read(project):
    (project / "mine.smk").write_text(
        "include: 'Snakefile'\n"
        "rule double:\n"
        "    input: 'half.txt'\n"
        "    output: 'data/level.txt'\n"
        "    shell: 'expr 2 \\\\* $(cat {input}) > {output}'\n"
    )
    project.replace("config.yaml", "lib]", "lib, data/level.txt]")
    project.replace("mine.py", "far.SHIFT + ONE", "float(open('data/level.txt').read())")
    for half in (2, 3):
        (project / "half.txt").write_text(str(half))
        project.run(TARGET, "--snakefile", "mine.smk")
        assert column(project, "level") == {2 * half}
    assert project.jobs(TARGET, "--snakefile", "mine.smk", "--dry-run") == {}


def cached(project, replicates):
    output = project.run(TARGET, "-n", "--config", f"replicates={replicates}")
    return set(re.findall(r"output: (cache/metrics/\S+)", output))


def test_a_slow_method_is_timed_spread_over_jobs_and_held_to_the_limit(project):
    spin = "import time\ndef fit(data, rng):\n    end = time.process_time() + 0.2\n"
    (project / "first.py").write_text(
        f"{spin}    while time.process_time() < end: pass\n    return 0, 0, 0"
    )
    few, more = (cached(project, count) for count in (1000, 1200))
    assert len(few) >= 8
    assert len(few - more) <= 3  # the method's last pair of jobs, and the rule's one job
    output = project.run(
        TARGET, "--config", "replicates=1000", "limits={cpu_hours: 0.03}", fails=True
    )
    assert "CPU hours, over the limit" in output


def test_an_edit_to_an_imported_package_is_seen(project, tmp_path):
    (tmp_path / "theirs").mkdir()
    (project / "first.py").write_text("import theirs\ndef fit(data, rng): return [theirs.K] * 3")
    names = set()
    for value in (1, 2):
        (tmp_path / "theirs/__init__.py").write_text(f"K = {value}")
        output = project.run(TARGET, "-n", env={"PYTHONPATH": f"{project / 'src'}:{tmp_path}"})
        names |= set(re.findall(r"output: (cache/metrics/\S+)", output))
    assert len(names) == 2


def test_outputs_stay_ours_when_the_logs_are_deleted(project):
    shutil.rmtree(project / "logs")
    assert project.jobs(TARGET, "--dry-run") == {}

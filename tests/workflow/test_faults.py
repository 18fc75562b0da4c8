"""Bad config, kills and full disks, through Snakemake."""

import os
import resource
import signal
import subprocess
import sys
import time

import pytest

from prior_influence.errors import InputError
from prior_influence.pipeline import STARTED
from prior_influence.pipeline.job import check_unchanged

pytestmark = pytest.mark.slow

CONFIG = """
seed: 1
replicates: 40
generators:
  normal: {family: normal}
  mine: {family: "laws.py:columns"}
experiments:
  a: {n: [3, 60], p: [10, 100], tau2: 1, generator: [normal, mine]}
"""
# At n = 60, it waits for as long as a folder named `wait` is there.
LAW = """
import os, time
def columns(rng, n):
    study = os.environ["STUDY"]
    while n == 60 and os.path.isdir(f"{study}/wait"):
        os.makedirs(f"{study}/waiting", exist_ok=True)
        time.sleep(0.05)
    while True:
        yield rng.normal(size=(n, 50))
"""
TARGET = "results/a/summary.csv"


@pytest.fixture(scope="module")
def fresh(new_project):
    return lambda: new_project(CONFIG, {"laws.py": LAW})


def wait_for(process, condition):
    while not condition():
        assert process.poll() is None, process.stdout.read()
        time.sleep(0.05)


@pytest.fixture(scope="module")
def unbroken(fresh):
    project = fresh()
    project.run(TARGET)
    return project


def test_a_killed_run_resumes_to_the_same_bits(fresh, unbroken):
    project = fresh()
    (project / "wait").mkdir()
    with project.start(TARGET, "--cores", "2", start_new_session=True) as process:
        wait_for(process, (project / "waiting").exists)
        os.killpg(process.pid, signal.SIGKILL)
    (project / "wait").rmdir()
    (project / "results/a/.summary.csv.1.partial").touch()
    project.run("--unlock")
    assert project.jobs(TARGET) == {"summarise": 1}
    assert project.results() == unbroken.results()


def test_a_failed_write_leaves_no_result_and_resumes(fresh, unbroken):
    def small_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (500_000, 500_000))

    project = fresh()
    output = project.run(TARGET, "--keep-going", fails=True, preexec_fn=small_files)
    assert "File too large" in output
    assert "Traceback" not in output
    assert project.jobs(TARGET) == {"summarise": 1}
    assert project.results() == unbroken.results()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([TARGET, "--configfile", "twice.yaml"], "'seed' is written twice"),
        ([TARGET, "--configfile", "loop.yaml"], "holds itself"),
        ([TARGET, "--config", "replicates=1"], "replicates: 1 cannot be used"),
        ([TARGET, "--config", "experiments={a: {plot: widht}}"], "Did you mean 'width'"),
        ([TARGET, "--config", "generators={mine: null}"], "'mine' is not defined"),
        ([TARGET, "--config", "plugins=bad.py"], "NameError at bad.py, line 2"),
    ],
)
def test_bad_config_stops_before_any_job(fresh, words, message):
    project = fresh()
    (project / "twice.yaml").write_text("seed: 1\nseed: 2\n")
    (project / "loop.yaml").write_text("model: &a {beta: *a}")
    (project / "bad.py").write_text("x = 1\ny\n")
    output = project.run(*words, fails=True)
    assert message in output.splitlines()[-1]
    assert "Traceback" not in output
    assert not (project / "cache").exists()


def test_a_failing_law_is_named_in_the_terminal(fresh):
    project = fresh()
    project.replace("laws.py", "(n, 50)", "(50, n)")
    output = project.run(TARGET, fails=True)
    assert "The job summarise a" in output
    assert "generator 'mine' (laws.py:columns), at n = " in output
    assert len(output.splitlines()) < 15
    assert "Traceback" not in output


def test_code_that_is_edited_during_a_run_and_put_back_leaves_nothing(fresh, unbroken):
    project = fresh()
    (project / "wait").mkdir()
    with project.start(TARGET, "--cores", "1") as process:
        wait_for(process, (project / "waiting").exists)
        for edit in [("rng.chisquare", "2 * rng.chisquare"), ("2 * rng.chi", "rng.chi")]:
            project.replace("src/prior_influence/laws/normal.py", *edit)
        (project / "wait").rmdir()
        assert "normal.py changed during the run" in process.communicate()[0]
    project.run(TARGET)
    assert project.results() == unbroken.results()


def test_a_hard_link_from_another_environment_is_no_edit(tmp_path, monkeypatch):
    for folder in ("ours", "theirs"):
        (tmp_path / folder).mkdir()
    file, older = tmp_path / "ours/code.py", tmp_path / "theirs/older.py"
    for path in (file, older):
        path.touch()
    for path in (file, older, file.parent):
        os.utime(path, ns=(1, 1))
    monkeypatch.setenv(STARTED, "2")
    os.link(file, tmp_path / "theirs/code.py")
    check_unchanged([file])
    file.unlink()
    os.link(older, file)
    with pytest.raises(InputError, match=r"code\.py changed during the run"):
        check_unchanged([file])


def test_a_metrics_data_file_that_is_edited_during_a_run_leaves_nothing(unbroken, tmp_path):
    project = unbroken.copy(tmp_path)
    (project / "scale.txt").write_text("1")
    (project / "mine.py").write_text(
        "import os\n"
        "from pathlib import Path\n"
        "from prior_influence.plugins import metric\n"
        "@metric('scale')\n"
        "def scale(fit):\n"
        "    os.system('echo 1 > scale.txt')  # as if an editor had undone an edit just now\n"
        "    return float(Path('scale.txt').read_text())\n"
    )
    output = project.run(TARGET, "--config", "plugins=mine.py", "inputs=scale.txt", fails=True)
    assert "scale.txt changed during the run" in output


def test_a_file_that_the_workflow_never_wrote_is_not_overwritten(fresh):
    project = fresh()
    (project / "results/a").mkdir(parents=True)
    (project / TARGET).write_text("mine")
    assert f"{TARGET}, which the workflow never wrote" in project.run(TARGET, fails=True)
    assert (project / TARGET).read_text() == "mine"


def test_a_users_profile_is_obeyed(unbroken, tmp_path):
    project = unbroken.copy(tmp_path)
    for setting, cores in [("cores: 7", 7), ("keep-going: true", len(os.sched_getaffinity(0)))]:
        (project / "mine.yaml").write_text(setting)
        output = project.run("prune", "--profile", "mine.yaml", "--printshellcmds")
        assert f"Provided cores: {cores}" in output


def test_a_users_snakefile_includes_ours_and_adds_a_rule(unbroken, tmp_path):
    project = unbroken.copy(tmp_path)
    (project / "mine.smk").write_text(
        "from prior_influence.pipeline import SNAKEFILE\n"
        "include: SNAKEFILE\n"
        "rule count:\n"
        "    input: 'results/{experiment}/summary.csv'\n"
        "    output: '{experiment}.txt'\n"
        "    shell: 'wc -l < {input} > {output}'\n"
    )
    environment = {"PYTHONPATH": str(project / "src")}
    project.run("a.txt", "--snakefile", "mine.smk", env=environment)
    assert int((project / "a.txt").read_text()) == (project / TARGET).read_text().count("\n")


def test_lint_is_clean_and_the_rule_graph_draws(fresh):
    project = fresh()
    assert "good condition" in project.run("--lint")
    assert 'label = "summarise"' in project.run(TARGET, "--rulegraph")


def test_an_interrupted_reproduce_gives_no_traceback_and_leaves_no_lock(fresh):
    project = fresh()
    (project / "wait").mkdir()
    command = [sys.executable, "-m", "prior_influence", "reproduce", project.root, TARGET, "-c1"]
    with subprocess.Popen(
        command,
        text=True,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        start_new_session=True,
        env=os.environ | {"STUDY": str(project.root)},
    ) as process:
        wait_for(process, (project / "waiting").exists)
        os.killpg(process.pid, signal.SIGINT)
        assert "Traceback" not in process.communicate()[0]
    assert list(project.root.glob(".snakemake/locks/*")) == []

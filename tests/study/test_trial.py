"""The trial of a user's functions, and the plain way in which they run."""

import os
import subprocess
import sys
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from prior_influence.config.parse import parse_config
from prior_influence.errors import InputError
from prior_influence.study import trials
from prior_influence.study.keys import Keys
from prior_influence.study.metrics import METRICS
from prior_influence.study.runner import run_tasks
from prior_influence.study.simulate import simulate
from prior_influence.study.spectra import Series
from prior_influence.study.store import DiskStore
from prior_influence.study.tasks import tasks_of
from prior_influence.usercode import trial

HEAD = "import glob, os, subprocess, sys, warnings\nimport numpy as np\n"
TRUTH = "def truth(rng, C):\n    return C[:, 0], C[:, 1] + {}, 1\n"
METHOD = "def method(data, rng, k=0):\n    return [{}] * 3\n"
LAW = "def law(rng, n):\n    while True: yield rng.normal(size=(n, 9)) + {}\n"
METRIC = "from prior_influence.plugins import metric\n@metric('m')\ndef mine(fit):\n    return {}\n"
KINDS = {"truth": TRUTH, "method": METHOD, "generator": LAW, "metric": METRIC}


def experiment(kind="method", inputs=(), k=0, **keys):
    """One whose only code of the user's is of this kind, and lies in own.py."""
    raw = {"seed": 1, "replicates": 4, "inputs": list(inputs)}
    raw["generators"] = {"g": {"family": "own.py:law" if kind == "generator" else "normal"}}
    grid = {"n": 8, "p": 5, "generator": "g", "tau2": "reml"}
    if kind == "method":
        raw["methods"], grid["tau2"] = {"method": {"family": "own.py:method", "k": k}}, None
    if kind == "truth":
        raw["truths"] = {"truth": {"family": "own.py:truth"}}
    if kind == "metric":
        raw["plugins"] = "own.py"
    grid |= {kind: kind} if kind in ("method", "truth") else {}
    return parse_config(raw | {"experiments": {"e": grid | keys}}).experiments["e"]


def estimates(grid, **options):
    return list(simulate(grid, **options).replicates().posterior_mean)


@pytest.mark.slow
@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_of_function_is_stopped_for_an_undeclared_file(write, kind):
    reading = "sum(float(open(file).read()) for file in glob.glob('data/*.txt'))"
    write({"own.py": HEAD + KINDS[kind].format(reading), "data/shift.txt": "5"})
    with pytest.raises(InputError, match=rf"the {kind} .* `inputs: \[data/shift.txt\]`"):
        simulate(experiment(kind))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("kind", "top", "value"),
    [
        ("truth", "RNG = np.random.default_rng(1)", "RNG.normal()"),
        ("generator", "RNG = np.random.default_rng(1)", "RNG.normal()"),
        ("method", "import beside", "beside.W"),
        ("metric", "", "fit.eigenvalues[..., -1] - fit.eigenvalues[..., -1].mean()"),
    ],
)
def test_state_between_calls_is_named_as_the_cause(write, kind, top, value):
    write({"beside.py": "import numpy\nW = numpy.random.normal()"})
    write({"own.py": f"{HEAD}{top}\n{KINDS[kind].format(value)}"})
    advice = "from that replicate alone" if kind == "metric" else "from `rng`"
    with pytest.raises(InputError, match=f"the {kind} .* two results .*{advice}"):
        simulate(experiment(kind))


@pytest.mark.slow
def test_a_new_metric_is_tried_on_the_cached_spectra_of_its_first_cell(write, monkeypatch):
    write({"own.py": METRIC.format("fit.eigenvalues[..., -1]")})
    grid, store = experiment("metric", n=250, p=[300, 900], tau2=1), DiskStore("cache")
    run_tasks(tasks_of(grid), METRICS, store, Keys())
    new = trials.Trials(grid, {"mine": "own.py"}, Keys())
    (subject,) = new.subjects.values()
    expected = simulate(grid, trial=False).replicates().query("p == 300 and replicate == 1").mine

    new.run(store, print)
    monkeypatch.delattr(Series, "decompose")
    assert subject.run(range(2)).item() == pytest.approx(expected.item(), rel=1e-12)


@pytest.mark.slow
def test_a_file_that_compiled_code_reads_is_named_and_passes_once_it_is_declared(write):
    reading = "pyarrow.parquet.read_table('w.parquet')['w'][0].as_py()"
    write({"own.py": "import pyarrow.parquet\n" + METHOD.format(reading)})
    pd.DataFrame({"w": [7.0]}).to_parquet("w.parquet")
    with pytest.raises(InputError, match=r"`inputs: \[w.parquet\]`"):
        simulate(experiment())
    assert estimates(experiment(inputs=["w.parquet"])) == [7] * 4


@pytest.mark.slow
def test_a_module_that_is_neither_installed_nor_declared_is_refused(write, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", sys.path[:])
    top = f"{HEAD}sys.path.insert(0, {str(tmp_path / 'lib')!r})\nimport far_away\n"
    write({"own.py": top + METHOD.format("far_away.K"), "lib/far_away.py": "K = 3"})
    with pytest.raises(InputError, match=r"imported lib/far_away.py, which is neither installed"):
        simulate(experiment())
    assert estimates(experiment(inputs=["lib"])) == [3] * 4


@pytest.mark.slow
def test_a_crash_names_the_function_and_a_wait_says_what_for(write, monkeypatch, capsys):
    monkeypatch.setattr(trial, "_PATIENCE", 0.01)
    write({"own.py": HEAD + METHOD.format("os.abort()")})
    with pytest.raises(InputError, match=r"the method method \(k = 0\) crashed Python \(Abort"):
        simulate(experiment())
    assert "Waiting for the trial of the method method" in capsys.readouterr().err


@pytest.mark.slow
def test_a_function_may_not_write_to_a_folder_that_it_declares(write):
    write({"own.py": HEAD + METHOD.format("open(f'{k}/last', 'w').write('x')"), "out/old": ""})
    with pytest.raises(InputError, match="would always be out of date"):
        simulate(experiment(k="out"))


@pytest.mark.slow
@pytest.mark.parametrize("start", ["fork", "spawn"])
def test_pickle_and_processes_know_the_files_own_names(write, start):
    source = f"""
        import multiprocessing, pickle
        class Square:
            def __call__(self, v): return v * v
        def method(data, rng, k):
            with multiprocessing.get_context({start!r}).Pool(1) as pool:
                return pool.map(pickle.loads(pickle.dumps(Square())), [k] * 3)
    """
    write({"own.py": source})
    assert estimates(experiment(k=[2, 3], replicates=2), trial=False) == [4, 4, 9, 9]


def test_it_runs_in_the_studys_folder_once_for_each_cell_and_what_it_writes_stays(write):
    top = "print(__name__, os.getcwd(), file=open('imports', 'a'))\n"
    write({"own.py": HEAD + top + METHOD.format("k")})
    simulate(experiment(k=[1, 2], p=[5, 6], replicates=70), trial=False)
    assert Path("imports").read_text().splitlines() == [f"own {os.getcwd()}"] * 4


def test_a_truth_runs_once_for_all_methods_and_rules(write):
    write({"own.py": TRUTH.format("open('calls', 'a').write('x')") + METHOD.format("k")})
    grid = experiment(k=[1, 2], tau2=["averaged", 1])
    truths = experiment("truth").truths
    simulate(grid.model_copy(update={"truths": truths, "truth": ("truth",)}), trial=False)
    assert Path("calls").read_text() == "x" * 4


def test_what_a_call_sets_ends_with_it_and_what_the_file_sets_holds_for_its_calls(write):
    source = """
        import os, warnings
        import numpy as np
        warnings.filterwarnings("ignore", "harmless")
        def method(data, rng, k):
            if k == 1:
                warnings.simplefilter("error")
                np.seterr(all="ignore")
                os.chdir("/")
                return 1, 1, 1
            warnings.warn("harmless")
            return [min(np.float64(1) / 0, len(open("two").read()))] * 3
    """
    write({"own.py": source, "two": "ab"})
    before = warnings.filters[:], np.geterr(), os.getcwd(), np.random.get_state()[2]  # noqa: NPY002
    results = simulate(experiment(k=[1, 2]), trial=False)
    assert list(results.replicates().posterior_mean) == [1] * 4 + [2] * 4
    assert list(results.problems().message.str[:14]) == ["divide by zero"] * 4
    assert (warnings.filters, np.geterr(), os.getcwd(), np.random.get_state()[2]) == before  # noqa: NPY002


def test_an_edit_to_a_module_beside_it_is_seen_within_one_python(write):
    for value in (1, 2):
        write(
            {"own.py": "import beside\n" + METHOD.format("beside.K"), "beside.py": f"K = {value}"}
        )
        assert estimates(experiment(), trial=False) == [value] * 4


def test_a_calls_time_counts_its_child_processes_on_all_cores(monkeypatch):
    monkeypatch.setattr(trials, "perf_counter", lambda: 0)
    monkeypatch.setattr(trials, "process_time", lambda: 0)
    before = trials._clocks()
    subprocess.run([sys.executable, "-c", "while __import__('time').process_time() < 0.1: pass"])
    assert max(trials._clocks() - before) >= 0.09


def test_a_truth_cannot_write_to_c(write):
    write({"own.py": TRUTH.format("C.sort()")})
    with pytest.raises(InputError, match="A truth cannot change C"):
        simulate(experiment("truth"), trial=False)


@pytest.mark.slow
def test_a_truth_may_fix_its_coefficients_by_a_seed_but_not_its_noise(write):
    seeded = "np.random.default_rng(1).normal(size=len(C))"
    write({"own.py": HEAD + TRUTH.format(seeded)})
    with pytest.raises(InputError, match=r"the truth truth gave the same data.* from `rng`"):
        simulate(experiment("truth"))
    write({"own.py": HEAD + TRUTH.format(f"{seeded} + rng.normal(size=len(C))")})
    assert len(set(estimates(experiment("truth")))) == 4


def test_an_interval_that_is_nan_in_some_replicates_has_a_row_for_each(write):
    ends = "np.nan if data.draw.replicate % 2 else 1"
    write({"own.py": HEAD + f"def method(data, rng, k):\n    return 0, -1, {ends}\n"})
    results = simulate(experiment())
    rows = results.problems()
    assert list(rows.replicate) == [1, 3]
    assert set(rows.message) == {"the interval was NaN"}
    assert str(*results.failed).startswith("the interval of the method method (k = 0) failed in 2 ")

"""Finished replicates are never redone, however the work is shared among jobs."""

from pathlib import Path

import numpy as np
import pytest

from prior_influence.config.parse import parse_config
from prior_influence.errors import InputError
from prior_influence.study import store as stores
from prior_influence.study.cost import seconds, seconds_left
from prior_influence.study.gather import gather
from prior_influence.study.keys import Keys
from prior_influence.study.metrics import METRICS
from prior_influence.study.runner import WHOLE, Share, run_tasks
from prior_influence.study.simulate import simulate
from prior_influence.study.store import DiskStore
from prior_influence.study.tasks import tasks_of

CODE = """
import os
def method(data, rng, k):
    if os.path.exists("stop") and data.draw.replicate == 50:
        raise KeyboardInterrupt
    if k < 0 and data.draw.replicate % 10 == 0:
        raise ValueError("a tenth fail")
    print(k, data.p, data.draw.replicate, file=open("calls", "a"))
    return [data.y[0] + k] * 3
"""


@pytest.fixture
def study(write):
    write({"own.py": CODE, "calls": ""})

    def make(replicates=100, k=1, **keys):
        grid = {"n": 5, "p": [3, 9], "generator": "g", "tau2": [1, "averaged"], "method": "m"}
        raw = {
            "seed": 1,
            "replicates": replicates,
            "generators": {"g": {"family": "rademacher"}},
            "methods": {"m": {"family": "own.py:method", "k": k}},
            "experiments": {"e": grid | keys},
        }
        return parse_config(raw).experiments["e"]

    return make


def run(grid, *shares):
    """The calls that it took."""
    Path("calls").write_text("")
    for share in shares or [WHOLE]:
        run_tasks(tasks_of(grid), METRICS, DiskStore("cache"), Keys(), share)
    return Path("calls").read_text().splitlines()


def gathered(grid):
    return gather(grid, tasks_of(grid), METRICS, DiskStore("cache"), Keys())[0]


def stored(grid):
    return gathered(grid).metrics


@pytest.mark.parametrize("jobs", [2, 3, 7])
def test_the_shares_are_alike_and_fit_each_replicate_once_to_the_same_bits(study, jobs):
    calls = [run(study(), Share(job, jobs)) for job in range(jobs)]
    assert len({call for own in calls for call in own}) == sum(map(len, calls)) == 200
    assert max(map(len, calls)) < 1.25 * 200 / jobs
    whole = simulate(study(), trial=False).metrics
    np.testing.assert_equal(stored(study()), {name: whole[name] for name in stored(study())})


def test_no_new_cut_replicate_method_or_prior_redoes_a_fit(study):
    run(study(), Share(0, 2))
    assert len(run(study(), *(Share(job, 5) for job in range(5)))) == pytest.approx(100, abs=6)
    assert run(study(model={"tau2_r": [1, 2]})) == []
    assert len(run(study(130))) == 2 * 30
    assert {call[0] for call in run(study(130, k=[1, 2]))} == {"2"}
    fewer = study(40, k=[1, 2])
    assert run(fewer) == []
    np.testing.assert_equal(
        stored(fewer)["bias"][2:], simulate(fewer, trial=False).metrics["bias"][2:]
    )


def test_a_change_to_the_data_redoes_each_fit(study):
    run(study(10))
    for model in ({"sigma2": 4}, {"dense": 1}):
        assert len(run(study(10, model=model))) == 2 * 10


def test_fewer_replicates_leave_out_the_later_failures(study):
    run(study(k=-1))
    assert sorted(set(gathered(study(20, k=-1)).problems().replicate)) == [0, 10]


def test_an_interrupted_job_keeps_each_replicate_that_it_finished(study):
    Path("stop").touch()
    with pytest.raises(KeyboardInterrupt):
        run(study())
    Path("stop").unlink()
    assert len(run(study())) == 200 - 50


def test_a_job_saves_as_it_goes_so_that_its_memory_does_not_grow(study, monkeypatch):
    monkeypatch.setattr(stores, "_SAVE_BYTES", 20_000)
    run(study(tau2=None, p=3))
    assert 4 <= len(list(Path("cache").glob("answers/*/*"))) <= 10
    assert not np.isnan(stored(study(tau2=None, p=3))["bias"]).any()


def test_a_damaged_file_is_named_and_made_again(study):
    run(study())
    file = next(Path("cache").glob("metrics/*/*"))
    before, content = stored(study()), bytearray(file.read_bytes())
    content[len(content) // 2] ^= 1
    file.write_bytes(content)
    with pytest.raises(InputError, match=f"{file} was damaged"):
        stored(study())
    assert run(study()) == []
    np.testing.assert_equal(stored(study()), before)


def test_the_time_that_is_left_leaves_out_each_step_that_the_store_has(grid, tmp_path):
    def left(n, **keys):
        (task,) = tasks_of(grid("rademacher", n=n, p=20_000, **{"replicates": 2} | keys))
        return seconds_left(task, DiskStore(tmp_path), Keys()) / seconds(task)

    assert left(40) == left(260) == pytest.approx(2)
    for n in (40, 260):
        built = grid("rademacher", n=n, p=20_000, replicates=2)
        run_tasks(tasks_of(built), METRICS, DiskStore(tmp_path), Keys())
        assert left(n) == 0
        assert left(n, replicates=5) == pytest.approx(3)
    # A new τ needs no draw, and from n = 250 on no decomposition either.
    assert 0 < 10 * left(260, tau2=2) < left(40, tau2=2) < 1

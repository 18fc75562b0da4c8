"""The trial of an experiment's own laws, truths, methods and metrics, which also times them."""

import re
import resource
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import count
from pathlib import Path
from time import perf_counter, process_time
from typing import Any, NamedTuple

import numpy as np

from prior_influence.config.experiment import Experiment
from prior_influence.digests import digest_files
from prior_influence.errors import InputError
from prior_influence.extensions import load_plugins
from prior_influence.laws.own import forget_laws
from prior_influence.methods.own import OwnMethod
from prior_influence.model.arrays import Array
from prior_influence.study.answers import Answers
from prior_influence.study.batch import Batch
from prior_influence.study.cost import Timer, untimed
from prior_influence.study.keys import Keys
from prior_influence.study.runner import TaskRun
from prior_influence.study.spectra import Series
from prior_influence.study.store import Store
from prior_influence.study.tasks import Group, Task, tasks_of
from prior_influence.study.truths import Truth
from prior_influence.usercode import Call, Code, expanded
from prior_influence.usercode.r_session import loaded_packages, r_version
from prior_influence.usercode.trial import Subject, trial
from prior_influence.usercode.trial_process import comparable

__all__ = ["Trials", "timer_of"]

_ONCE = range(1)  # the replicates under which the store holds a trial
_LAW_COLUMNS = 5000
_QUICK_SECONDS = 0.1
_SEEDING = re.compile(rb"default_rng|RandomState|seed\(")
_STATE = (
    "It keeps state between calls, or has a random generator of its own. Draw every random number "
    "from `rng`, inside the function."
)
_TOGETHER = (
    "A metric is given many replicates at once. Compute each one's value from that replicate "
    "alone, and draw no random numbers."
)


class Times(NamedTuple):
    """The seconds of one call, at the smallest and the largest n·p of a grid."""

    sizes: Sequence[int]
    seconds: Sequence[float]


class Trials:
    """The functions of one experiment, by the key under which the store notes their passing."""

    def __init__(self, grid: Experiment, plugins: Mapping[str, str], keys: Keys) -> None:
        """Collect the experiment's functions. `plugins` has the file of each user's metric."""
        self.keys = keys
        self.subjects: dict[str, Subject] = {}
        self.timed: dict[Call, str] = {}
        self._spectra = Store()  # of the metrics' cell, which `run` takes from the cache
        tasks = sorted(tasks_of(grid), key=_size)
        for task in tasks:
            if task.chunk.law.is_users:
                label = f"{task.chunk.generator} ({task.chunk.law.family})"
                subject = Subject(
                    "generator", label, task.chunk.law.files, partial(_law, task), _STATE
                )
                self.subjects.setdefault(keys.trial(task.chunk.law), subject)
        if with_columns := [task for task in tasks if not task.needs_only_g]:
            self._add_calls(with_columns)
        self._smallest = task = tasks[0]
        group = task.groups[0]
        for name, file in plugins.items():
            paths = [*Code(file, grid.inputs).paths, *_paths(task, group.calls)]
            run = partial(_metric, _at_first_p(task), self._spectra, file, name)
            subject = Subject("metric", name, paths, run, _TOGETHER)
            self.subjects[keys.trial("metrics", name)] = subject

    def _add_calls(self, tasks: list[Task]) -> None:
        """Add each truth and method, in its first cell. Truths come first, as methods need them."""
        first, last = tasks[0], tasks[-1]
        ends = [first, last] if _size(last) > _size(first) else [first]
        truths = [(group.truth, group) for group in first.groups if group.truth]
        methods = [(group.methods[0], group) for group in first.groups]
        for own, group in truths + methods:
            if isinstance(own, Call):
                call, kind, run, used = own, "truth", _truth, [own]
            elif isinstance(own, OwnMethod):
                call, kind, run, used = own.call, "method", _method, group.calls
            else:
                continue
            key = self.timed[call] = self.keys.trial(own, *map(_size, ends))
            subject = Subject(
                kind, str(call), _paths(first, used), partial(run, ends, group), _STATE
            )
            self.subjects.setdefault(key, subject)

    def run(self, store: Store, say: Callable[[str], None]) -> None:
        """Try the functions that have not passed yet. Raises unless all of them do."""
        new = {key: subject for key, subject in self.subjects.items() if not store.ranges(key)}
        calls = [call for call, key in self.timed.items() if key in new]
        before = list(map(_named_by_parameters, calls))
        if any(subject.kind == "metric" for subject in new.values()):
            self._take_spectra(store)
        results = trial(list(new.values()), say)
        for call, earlier in zip(calls, before, strict=True):
            if _named_by_parameters(call) != earlier:
                raise InputError(
                    f"{call} writes to a file or folder that its parameters or `inputs` name, and "
                    "so would always be out of date. Write that path in the function instead."
                )
        for key, result in zip(new, results, strict=True):
            times = Times(*result["seconds"]) if key in self.timed.values() else None
            store.add(key, _ONCE, [times], 0)
        store.save()

    def _take_spectra(self, store: Store) -> None:
        """Copy the first two replicates' spectra, if they are cached: each costs n³ to redo."""
        key = self.keys.spectra(self._smallest)
        own_key = Keys().spectra(_at_first_p(self._smallest))
        for saved in store.ranges(key):
            if saved.start == 0:
                spectra = [along_p[:1] for along_p in store.read(key, saved)[:2]]
                self._spectra.add(own_key, saved[:2], spectra, 0)


def timer_of(trials: Sequence[Trials], store: Store) -> Timer:
    """The times that these trials have measured, interpolated in n·p."""
    keys = {call: key for own in trials for call, key in own.timed.items() if store.ranges(key)}
    times = {call: store.read(key, _ONCE)[0] for call, key in keys.items()}

    def timer(call: Call, n: int, p: int) -> float:
        return float(np.interp(n * p, *times[call])) if call in times else untimed(call, n, p)

    return timer


def _size(task: Task) -> int:
    return task.chunk.n * task.chunk.p[0]


def _at_first_p(task: Task) -> Task:
    return replace(task, chunk=replace(task.chunk, p=task.chunk.p[:1]))


def _paths(task: Task, calls: Sequence[Call]) -> list[str]:
    law = task.chunk.law
    is_in_a_package = "package" in law.arguments and not law.is_users
    return [*([] if is_in_a_package else law.files), *(p for one in calls for p in one.code.paths)]


def _named_by_parameters(call: Call) -> str:
    return digest_files(expanded(replace(call).code.inputs))


# What the fresh processes run. Each returns its result for the last of the replicates.


def _law(task: Task, replicates: range) -> Any:
    forget_laws()
    chunk = replace(task.chunk, replicates=replicates, p=(min(task.chunk.p[-1], _LAW_COLUMNS),))
    return chunk.draw()[-1]


def _metric(task: Task, spectra: Store, file: str, name: str, replicates: range) -> Any:
    metrics, group = {name: load_plugins([file]).metrics[name]}, task.groups[0]
    *_, last = TaskRun(task, metrics, spectra, Keys()).measure(replicates, [group])[group]
    return last.values[: int(name in last.names), :, -1]


def _truth(ends: Sequence[Task], group: Group, replicates: range) -> Any:
    assert group.truth is not None
    result = _timed(lambda batch: batch.sample(0, group.truth, group.model), ends, None, replicates)
    if len(replicates) > 1 and _SEEDING.search(Path(group.truth.file).read_bytes()):
        _check_fresh_noise(ends[0], group.truth)
    return result


def _check_fresh_noise(task: Task, call: Call) -> None:
    """Stop for a truth that seeds itself, so that X and y depend on C and not on the replicate."""
    batch = Batch(Series(task.chunk, task.recipe).only(0), task.chunk.p[0])
    truth, C = Truth(call), batch.columns(0)
    first, *others = (truth(replace(batch.draws[0], replicate=k), C) for k in range(3))
    if all(np.array_equal(first.X, one.X) and np.array_equal(first.y, one.y) for one in others):
        raise InputError(
            f"In its trial, the truth {call} gave the same data for the same C in every replicate, "
            "so its noise never changes. Remove its own seed, and draw the noise from `rng`."
        )


def _method(ends: Sequence[Task], group: Group, replicates: range) -> Any:
    truth, model, (method,) = group
    assert isinstance(method, OwnMethod)
    answers, call = Answers(truth, model, method, Store(), ""), method.call

    def answer(batch: Batch) -> Any:
        (found,) = answers.of(batch)
        messages = " ".join(problem.message for problem in found.problems)
        return found._asdict() | {"problems": found.failed, "messages": messages}

    result = _timed(answer, ends, group, replicates)
    if call.in_r and len(replicates) > 1:  # in one of the two processes, as it starts R again
        _check_packages(call)
    return result


def _timed(
    function: Callable[[Batch], Any], ends: Sequence[Task], data: Group | None, replicates: range
) -> Any:
    """The last result, with the time of a call at each end of the grid. `data` are made first."""
    truths: dict[Call, Truth] = {}

    def call(task: Task, index: int) -> tuple[Any, float]:
        batch = Batch(Series(task.chunk, task.recipe).only(index), task.chunk.p[0], truths=truths)
        if data:
            batch.sample(0, data.truth, data.model)
        else:
            batch.columns(0)
        began = _clocks()
        return function(batch), float(np.max(_clocks() - began))

    *_, (result, first) = (call(ends[0], index) for index in replicates)
    result, seconds, later = comparable(result), [], count(replicates.stop)
    for task in ends if len(replicates) > 1 else ():  # the first call of all paid for imports
        times = [first if task is ends[0] else call(task, next(later))[1]]
        while len(times) < 3 and sum(times) < _QUICK_SECONDS:  # or a pause might be most of it
            times.append(call(task, next(later))[1])
        seconds.append(min(times))
    return {"result": result, "seconds": ([_size(task) for task in ends], seconds)}


def _clocks() -> Array:
    """The time on the wall, and that of this process and its children on all cores."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return np.array([perf_counter(), process_time() + children.ru_utime + children.ru_stime])


def _check_packages(call: Call) -> None:
    for name in sorted(set(loaded_packages(call.file)) - r_version(call).packages.keys()):
        raise InputError(
            f"The method {call} loads the R package {name}, which {call.file} does not name, so an "
            f'upgrade of it would be missed. Add `requireNamespace("{name}")` to that file.'
        )

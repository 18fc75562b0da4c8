"""The simulation itself: each task's batches, less those that the store has already."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from prior_influence.laws.chunks import Chunk
from prior_influence.laws.own import forget_laws
from prior_influence.methods.method import NamedMethod
from prior_influence.model.arrays import Array
from prior_influence.progress import tick
from prior_influence.study.answers import Answers
from prior_influence.study.batch import Batch
from prior_influence.study.cost import batch_size
from prior_influence.study.evaluate import Measured, measure, rule_fits
from prior_influence.study.fit import AnswerFit, Fit
from prior_influence.study.keys import Keys
from prior_influence.study.metrics import Metrics
from prior_influence.study.spectra import Series, Spectra
from prior_influence.study.store import PerReplicate, Store
from prior_influence.study.tasks import Group, Task
from prior_influence.study.truths import Truth
from prior_influence.usercode import Call
from prior_influence.usercode.r_session import forget_workspaces

__all__ = ["WHOLE", "Share", "TaskRun", "run_tasks"]


class Share(NamedTuple):
    """The part of an experiment that one of several jobs does."""

    job: int  # from 0
    jobs: int

    def batches(self, task: Task, turn: int) -> Iterator[range]:
        """This job's batches of a task: two of its 2·jobs stretches, dealt out from `turn`.

        So all jobs take about as long, whatever a fit costs, and even if `replicates` was doubled.
        """
        size, replicates = batch_size(task), task.chunk.replicates
        starts = replicates[::size]
        runs = min(2 * self.jobs, len(starts))
        for k, start in enumerate(starts):
            if (k * runs // len(starts) + turn) % self.jobs == self.job:
                yield replicates[start : start + size]


WHOLE = Share(0, 1)


def run_tasks(
    tasks: Sequence[Task], metrics: Metrics, store: Store, keys: Keys, share: Share = WHOLE
) -> None:
    """Put the metrics of this share in the store. What is finished stays, even after an error."""
    try:
        for turn, task in enumerate(tasks):
            forget_laws()
            forget_workspaces()
            TaskRun(task, metrics, store, keys).run(share.batches(task, turn))
    finally:
        store.save()


class TaskRun:
    """One task in one job. Each of the user's files is imported once for each of its cells."""

    def __init__(self, task: Task, metrics: Metrics, store: Store, keys: Keys) -> None:
        self.task, self.metrics, self.store, self.keys = task, metrics, store, keys
        self._truths: dict[Call, Truth] = {}
        self._answers: dict[str, Answers] = {}  # by key, which cells may share
        self._answer_keys: dict[Group, str] = {}
        self._grams = PerReplicate[Array](store, keys.grams(task.chunk), lambda one: one.nbytes)
        self._spectra = PerReplicate[list[Spectra]](
            store, keys.spectra(task), lambda along_p: sum(one.nbytes for one in along_p)
        )

    def run(self, batches: Iterator[range]) -> None:
        keys = {group: self.keys.metrics(self.task.chunk, group) for group in self.task.groups}
        count = len(self.task.chunk.replicates)
        finished = {group: self.store.holds(key, count) for group, key in keys.items()}
        for replicates in batches:
            rows = slice(replicates.start, replicates.stop)
            groups = [group for group, done in finished.items() if not done[rows].all()]
            for group, parts in self.measure(replicates, groups).items():
                size = sum(part.values.nbytes + 500 for part in parts)
                self.store.add(keys[group], replicates, parts, size)

    def measure(self, replicates: range, groups: Sequence[Group]) -> dict[Group, list[Measured]]:
        """The metrics of some groups, at each of the task's values of p."""
        found: dict[Group, list[Measured]] = {group: [] for group in groups}
        for batch in self._batches(replicates) if groups else ():
            tick("%s: replicate %d", batch.cell(), replicates[0])
            for group, parts in found.items():
                parts += [measure(fit, self.metrics) for fit in self._fits(batch, group)]
        return found

    def _fits(self, batch: Batch, group: Group) -> Iterable[Fit]:
        truth, model, (method, *_) = group
        if not isinstance(method, NamedMethod):
            return rule_fits(batch, *group)
        if group not in self._answer_keys:
            key = self._answer_keys[group] = self.keys.answers(self.task.chunk, group)
            self._answers.setdefault(key, Answers(truth, model, method, self.store, key))
        return [AnswerFit(batch, *group, self._answers[self._answer_keys[group]].of(batch))]

    def _batches(self, replicates: range) -> Iterator[Batch]:
        """A batch for each p, with the spectra or Gram matrices if those are all that it needs."""
        task = self.task
        series = Series(replace(task.chunk, replicates=replicates), task.recipe)
        sources: Iterable[Array | Spectra | None] = [None]
        if task.keeps_spectra:
            each = [self._spectra.get(i, self._decomposed, series.only(i)) for i in replicates]
            sources = map(Spectra.joined, zip(*each, strict=True))
        elif task.needs_only_g:
            sources = self._triangles(series.chunk).swapaxes(0, 1)
        for p, source in zip(task.chunk.p, sources, strict=True):
            yield Batch(series, p, source, self._truths)

    def _triangles(self, chunk: Chunk) -> Array:
        if not self.task.keeps_grams:
            return chunk.draw()
        return np.array(
            [self._grams.get(one.replicate, chunk.triangles, one) for one in chunk.draws]
        )

    def _decomposed(self, series: Series) -> list[Spectra]:
        triangles = self._triangles(series.chunk)
        return [
            series.decompose(triangles[:, k], series.columns(p))
            for k, p in enumerate(series.chunk.p)
        ]

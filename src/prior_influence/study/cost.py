"""What an experiment's tasks cost in time on one core, in memory and on disk, to a factor of 2."""

from collections import defaultdict
from collections.abc import Callable, Iterable

import numpy as np

from prior_influence.config.entries import Limits
from prior_influence.config.experiment import Experiment
from prior_influence.errors import InputError
from prior_influence.laws.chunks import Chunk
from prior_influence.methods.method import Size
from prior_influence.methods.rules import Normal, RuleMethod
from prior_influence.model.binary import MOST_SAMPLED
from prior_influence.study.keys import Keys
from prior_influence.study.store import Store
from prior_influence.study.tasks import Group, Task, tasks_of
from prior_influence.usercode import Call

__all__ = ["ROW_BYTES", "Timer", "batch_size", "check_limits", "seconds", "seconds_left", "untimed"]

ROW_BYTES = 500  # of metrics, for one cell and replicate

_BATCH_SECONDS = 1.0
_BATCH_ENTRIES = 2**20  # of the largest array in a batch
_NODES = 128  # a quarter of the most that a mixture has, each with a covariance matrix

# The seconds of one call of a user's truth or method, at some n and p.
Timer = Callable[[Call, int, int], float]


def untimed(call: Call, n: int, p: int) -> float:
    """The `Timer` for a user's code that has not been measured: it is taken to be quick."""
    return 1e-4


def seconds(task: Task, timer: Timer = untimed) -> float:
    """The time of one replicate of a task."""
    return sum(_step_seconds(task, timer))


def seconds_left(task: Task, store: Store, keys: Keys) -> float:
    """The time of all the work on a task that the store lacks, before any trial."""
    count = len(task.chunk.replicates)
    done = [store.holds(keys.metrics(task.chunk, group), count) for group in task.groups]
    to_fit = ~np.all(done, axis=0)
    to_decompose = to_fit & ~(task.keeps_spectra & store.holds(keys.spectra(task), count))
    to_draw = to_decompose & ~(task.keeps_grams & store.holds(keys.grams(task.chunk), count))
    return float(np.sum([to_draw, to_decompose, to_fit], axis=1) @ _step_seconds(task, untimed))


def _step_seconds(task: Task, timer: Timer) -> tuple[float, float, float]:
    """The times to draw one replicate of a task, to decompose its G, and to fit it."""
    law, n, sizes = task.chunk.law, task.chunk.n, task.chunk.p
    decomposing = fitting = 0.0
    if any(isinstance(group.methods[0], RuleMethod) for group in task.groups):
        decomposing = _eigh(n) * (len(sizes) * (1 + bool(law.decay)) + law.has_hidden)
    truths = {group.truth for group in task.groups if group.truth}
    for p in sizes:
        fitting += sum(timer(truth, n, p) for truth in truths)
        fitting += sum(_fit_seconds(group, task.chunk, p, timer) for group in task.groups)
    return law.seconds(n, sizes), decomposing, fitting


def _fit_seconds(group: Group, chunk: Chunk, p: int, timer: Timer) -> float:
    (truth, model, methods), law, n = group, chunk.law, chunk.n
    columns_matter = bool(truth or model.dense or model.sparse_count)
    size = Size(n, p, len(model.beta), model.sigma2_known, columns_matter)
    total = sum(method.seconds(size) or timer(group.calls[-1], n, p) for method in methods)
    if isinstance(methods[0], Normal) and model.sigma2_known:  # the metrics of Γ, and of links
        link = 2e-4 * 2**n if n <= MOST_SAMPLED else 2e-3 + 10 * _eigh(n)
        each = _eigh(n) * (bool(law.decay) + law.mixes_rows / 2) + len(model.links) * link
        total += len(methods) * each
    return total


def _eigh(n: int) -> float:
    return 1e-7 * n**2 + 1.2e-10 * n**3


def batch_size(task: Task) -> int:
    """How many replicates are fitted at once. It follows from the config, and from no timing."""
    chunk, columns = task.chunk, task.recipe.r + 1
    entries = [chunk.n**2 * max(len(chunk.p) // 8, 1)]
    entries += [chunk.n * len(group.methods) * columns for group in task.groups]
    if not task.needs_only_g:
        entries.append(chunk.n * chunk.p[-1] // 4)
    if not all(isinstance(methods[0], Normal) and m.sigma2_known for _, m, methods in task.groups):
        entries.append(_NODES * columns**2)
    size = min(_BATCH_ENTRIES // max(entries), int(_BATCH_SECONDS / seconds(task)))
    if any(group.calls for group in task.groups):  # which may be slow, so leave many to share out
        size = min(size, 64, len(chunk.replicates) // 32)
    return max(size, 1)


def check_limits(grids: Iterable[Experiment], limits: Limits, timer: Timer = untimed) -> None:
    """Refuse a study that is too large, and name its largest part."""
    time: dict[str, float] = defaultdict(float)
    size: dict[str, float] = defaultdict(float)
    for grid in grids:
        for task in tasks_of(grid):
            part = (
                f"experiments.{grid.name}, with generator {task.chunk.generator!r}, "
                f"n = {task.chunk.n}, p up to {grid.p[-1]:g} and {grid.replicates} replicates"
            )
            time[part] += grid.replicates * seconds(task, timer)
            size[part] += grid.replicates * _stored_bytes(task)

    hours, gigabytes = sum(time.values()) / 3600, sum(size.values()) / 1e9
    if hours > limits.cpu_hours:
        years = f" ({hours / 8766:,.1f} years)" if hours > 4000 else ""
        raise InputError(
            f"{max(time, key=time.__getitem__)}: the study would take an estimated "
            f"{hours:,.3g} CPU hours{years}, over the limit of {limits.cpu_hours:g}. "
            "Lower p, n or `replicates`, use the family `normal`, whose cost is free of p, "
            "or raise `limits: {cpu_hours: ...}`."
        )
    if gigabytes > limits.disk_gb:
        raise InputError(
            f"{max(size, key=size.__getitem__)}: the study would write an estimated "
            f"{gigabytes:,.1f} GB to disk, over the limit of {limits.disk_gb:g}. "
            "Lower n, `replicates` or the number of values of p, or raise "
            "`limits: {disk_gb: ...}`."
        )


def _stored_bytes(task: Task) -> int:
    """What one replicate of a task adds to the cache and the results."""
    law, p = task.chunk.law, task.chunk.p
    matrices = task.keeps_grams + 2 * (task.keeps_spectra and bool(law.mixes_rows or law.decay))
    rows = len(p) * sum(len(group.methods) for group in task.groups)
    return ROW_BYTES * rows + matrices * law.stored_bytes(task.chunk.n, p)

"""What a grid will cost, from its size alone. The constants are one core's, to a factor of 2."""

from collections.abc import Iterable
from itertools import product

from prior_influence.config.experiment import Experiment, Model, PriorLaw
from prior_influence.config.tau import TauRule
from prior_influence.errors import InputError
from prior_influence.laws.law import Law
from prior_influence.model import sampler

__all__ = ["CPU_HOURS", "LARGE_N", "check_limits", "decompose_seconds", "evaluate_seconds"]

CPU_HOURS = 24.0  # the default limit
LARGE_N = 250  # from here on, an eigendecomposition costs more than all else, so it is kept
MAX_ROWS = 10_000_000  # of one experiment, whose table is held in memory
_ROW_BYTES = 500  # in the cache and in the results


def _eigh(n: int) -> float:
    return 1e-7 * n**2 + 1.2e-10 * n**3


def decompose_seconds(law: Law, n: int, p: tuple[int, ...]) -> float:
    """For one replicate, along all p."""
    return _eigh(n) * (len(p) * (1 + bool(law.decay)) + law.has_hidden)


def evaluate_seconds(grid: Experiment, law: Law, n: int, p: tuple[int, ...]) -> float:
    """For one replicate along all p, from its spectra."""

    def normal(model: Model, rule: TauRule) -> float:
        r = len(model.beta)
        if rule.kind == "averaged" or not model.sigma2_known:
            return 3e-4 + 2e-6 * n * r**2
        matrices = bool(law.decay) + (rule.kind == "reml") + law.mixes_rows / 2
        binary = 2e-4 * 2 ** min(n, 20) * len(model.links)
        return 1e-5 + 5e-9 * n * r**2 + _eigh(n) * matrices + binary

    def under(prior: PriorLaw) -> float:
        if prior.needs_columns:
            fits = product(grid.models, p)
            return len(grid.tau2) * sum(_sampled(prior, model, n, size) for model, size in fits)
        if prior.family != "normal":
            return len(grid.models) * len(grid.tau2) * len(p) * (3e-4 + 1e-5 * n)
        return len(p) * sum(normal(model, rule) for model in grid.models for rule in grid.tau2)

    return sum(map(under, grid.priors.values()))


def _sampled(law: PriorLaw, model: Model, n: int, p: int) -> float:
    """Where Y holds columns of C, the lasso takes 3 to 15 times as long, and others 6 to 500."""
    prior = law.at(1, 1, 1)
    usual = sampler.seconds(prior, n, p)
    if not (model.dense or model.sparse_count):
        return usual
    most = sampler.seconds(prior, n, p, rounds=sampler.budget(prior, n, p))
    return min(most, usual * (10 if prior.log_concave else 100))


def check_limits(grids: Iterable[Experiment], cpu_hours: float, disk_gb: float) -> None:
    """Refuse a study that is too large, and name its largest part."""
    seconds: dict[str, float] = {}
    size: dict[str, float] = {}
    for grid in grids:
        if grid.rows > MAX_ROWS:
            raise InputError(
                f"experiments.{grid.name}: cells × replicates is {grid.rows:,}, over the limit of "
                f"{MAX_ROWS:,}. Lower `replicates`, or split it into several experiments."
            )
        paths = list(grid.paths())
        for generator, law, n, p in paths:
            part = (
                f"experiments.{grid.name}, with generator {generator!r}, n = {n}, "
                f"p up to {max(p):g} and {grid.replicates} replicates"
            )
            each = law.seconds(n, p) + decompose_seconds(law, n, p)
            seconds[part] = grid.replicates * (each + evaluate_seconds(grid, law, n, p))
            copies = 3 if n >= LARGE_N and (law.mixes_rows or law.decay) else 1
            size[part] = grid.replicates * law.stored_bytes(n, p) * copies
            size[part] += _ROW_BYTES * grid.rows / len(paths)

    hours, gigabytes = sum(seconds.values()) / 3600, sum(size.values()) / 1e9
    if hours > cpu_hours:
        years = f" ({hours / 8766:,.1f} years)" if hours > 4000 else ""
        raise InputError(
            f"{max(seconds, key=seconds.__getitem__)}: the study would take an estimated "
            f"{hours:,.1f} CPU hours{years}, over the limit of {cpu_hours:g}. "
            "Lower p, n or `replicates`, use the family `normal`, whose cost is free of p, "
            "or raise `limits: {cpu_hours: ...}`."
        )
    if gigabytes > disk_gb:
        raise InputError(
            f"{max(size, key=size.__getitem__)}: the study would write an estimated "
            f"{gigabytes:,.1f} GB to disk, over the limit of {disk_gb:g}. "
            "Lower n, `replicates` or the number of values of p, or raise "
            "`limits: {disk_gb: ...}`."
        )

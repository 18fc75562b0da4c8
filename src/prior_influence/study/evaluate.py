"""All metrics for a chunk of replicates."""

from collections.abc import Iterator, Mapping
from copy import deepcopy
from dataclasses import replace

import numpy as np

from prior_influence import usercode
from prior_influence.config.experiment import Experiment, label
from prior_influence.errors import InputError
from prior_influence.extensions import Metric
from prior_influence.laws.chunks import Chunk
from prior_influence.laws.seeds import seed_globals
from prior_influence.model.arrays import Array
from prior_influence.progress import tick
from prior_influence.study.data import Recipe
from prior_influence.study.fit import Cells, Fit
from prior_influence.study.metrics import all_metrics
from prior_influence.study.mixed import MixedFit, NoMeaning
from prior_influence.study.results import Measured
from prior_influence.study.spectra import Series, Spectra

__all__ = ["evaluate"]

_BATCH_ENTRIES = 2**20  # of the largest array in a batch


def evaluate(
    grid: Experiment, chunk: Chunk, source: Array | Mapping[str, Array], wanted: range | None = None
) -> Measured:
    """Each metric that applies, from the chunk's triangles or its kept spectra.

    `wanted` is a part of the chunk's replicates.
    """
    wanted = wanted or chunk.replicates
    models, metrics = grid.models, all_metrics(grid.plugins)
    recipe, written = Recipe.of(models), list(map(str, grid.tau2))
    found = Measured(chunk.generator, chunk.n, list(grid.priors), written, chunk.p, wanted.start)
    shape = (len(grid.priors), len(models), len(grid.tau2), len(chunk.p), len(wanted))
    size = max(1, _BATCH_ENTRIES // (chunk.n * max(chunk.n, len(grid.tau2) * (recipe.r + 1))))
    for start in range(0, len(wanted), size):
        replicates = wanted[start : start + size]
        series = Series(replace(chunk, replicates=replicates), recipe)
        first = replicates.start - chunk.replicates.start
        rows = slice(first, first + len(replicates))
        for k, p in enumerate(chunk.p):
            tick("%s, n = %d: replicate %d, p = %d", chunk.generator, chunk.n, replicates[0], p)
            if isinstance(source, np.ndarray):
                spectra = series.decompose(p, source[rows, k])
            else:
                spectra = Spectra.kept(source, p, rows)
            for (i, j, rules), fit in _fits(grid, series, p, spectra):
                for name, values in _measure(fit, metrics):
                    if name not in found.metrics:
                        found.metrics[name] = np.full(shape, np.nan)
                    found.metrics[name][i, j, rules, k, start : start + size] = values.T
                for cause in fit.failures if isinstance(fit, MixedFit) else ():
                    found.failures.append((_cell(grid, fit, i, rules[0]), cause))
    return found


def _cell(grid: Experiment, fit: Cells, prior: int, rule: int) -> str:
    """Its name in words, which no other cell has."""
    values = {"n": fit.n, "p": fit.p, "tau2": grid.tau2[rule]}
    values |= {key: getattr(fit.model, key) for key, own in grid.model.items() if own[1:]}
    named = ", ".join(f"{key} = {label(value)}" for key, value in values.items())
    return f"{fit.series.chunk.generator}, {named}, under the {list(grid.priors)[prior]} prior"


def _fits(
    grid: Experiment, series: Series, p: int, spectra: Spectra
) -> Iterator[tuple[tuple[int, int, list[int]], Cells]]:
    """Each fit, with the places of its prior, its model and its rules."""
    rules = [rule.sized(series.chunk.n) for rule in grid.tau2]
    for i, prior in enumerate(grid.priors.values()):
        for j, model in enumerate(grid.models):
            is_normal = prior.family == "normal" and model.sigma2_known
            normal = [k for k, rule in enumerate(rules) if is_normal and rule.kind != "averaged"]
            if normal:
                together = tuple(rules[k] for k in normal)
                yield (i, j, normal), Fit(series, p, spectra, model, together)
            for k in sorted({*range(len(rules))} - {*normal}):
                yield (i, j, [k]), MixedFit(series, p, spectra, model, (rules[k],), prior)


def _measure(fit: Cells, metrics: Mapping[str, Metric]) -> Iterator[tuple[str, Array]]:
    shape = (len(fit.eigenvalues), len(fit.rules))
    with np.errstate(divide="ignore", invalid="ignore"):  # τ_p² = 0 makes some ratios undefined
        found = {name: _compute(name, metric, fit, shape) for name, metric in metrics.items()}
    # A replicate with no posterior has no metric, even one that a comparison would make 0.
    whole = (
        np.where(np.isnan(fit.posterior.mean[..., 0]), np.nan, 1)
        if isinstance(fit, MixedFit)
        else 1.0
    )
    return ((name, whole * values) for name, values in found.items() if values is not None)


def _compute(name: str, metric: Metric, fit: Cells, shape: tuple[int, int]) -> Array | None:
    def attempt(fit: Cells) -> Array | None:
        try:
            values = metric.function(fit)
        except NoMeaning:
            return None
        return None if values is None else np.asarray(values, dtype=np.float64)

    if not metric.file:
        return attempt(fit)
    seed_globals(fit.series.draws[0].rng(fit.p, "metric", name))
    # It gets its own arrays, which it may change.
    own = deepcopy(fit, {id(part): part for part in (fit.series, fit.model, fit.rules)})
    with usercode.blamed(metric.file, f"The metric {name!r}"):
        values = attempt(own)
    if values is not None and values.shape not in [(), shape, (shape[0], 1), (1, shape[1]), (1, 1)]:
        raise InputError(
            f"The metric {name!r}, at {metric.place}, gave the shape {values.shape}. Give a number "
            f"for each replicate and rule, {shape}, or for each replicate, ({shape[0]}, 1)."
        )
    return values

"""The averaged posterior, adjusted for what predicts X.

The averaged posterior models Y alone, so a covariate that drives both X and Y is shrunk like the
rest, and X takes its credit. Here the directions that the search finds have coefficients
N(0, s²) of their own. The posterior averages over how many of them enter, over a diffuse part
of X that C explains as a whole, and over h and κ as before.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from prior_influence.model.arrays import Array
from prior_influence.model.averaged import POWERS, relative, share_nodes
from prior_influence.model.confounders import Found, diffuse, search
from prior_influence.model.mixture import Mixture
from prior_influence.model.projection import Projected
from prior_influence.model.sandwich import Widening, widenings
from prior_influence.model.spectrum import Rotated

__all__ = ["Adjusted", "Confounder", "adjusted"]

_UNLIKELY = 1e-4  # a model of less probability is left out
_LIGHT = 1e-5  # and so is a node with less than this share of the heaviest one's weight
_NEAR_COPY = 0.9  # the correlation from which a covariate is a near copy of x
_ROUNDING = 1e-14  # of a sum of squares: what is left after a sweep is at least this much


@dataclass(frozen=True, eq=False)
class Confounder(Found):
    probability: float  # posterior, that it is adjusted for
    copy_of: int | None  # the column of X of which it is a near copy, once Z is taken out


@dataclass(frozen=True, eq=False)
class Adjusted:
    posterior: Mixture  # of the r effects, already widened
    confounders: tuple[Confounder, ...]  # as they were found, so with falling probabilities
    diffuse: float  # the posterior probability that a diffuse part of X is adjusted for
    widenings: tuple[Widening, ...]  # one for each effect that the sandwich widened


class _Nodes(NamedTuple):
    """Values of (h, κ). Coordinate i has the variance s²/weights[node, i]."""

    weights: Array
    log_weights: Array  # the prior's, and that of the variances' determinant
    scale2: Array | None  # s², if σ² is known

    def only(self, live: NDArray[np.bool_]) -> "_Nodes":
        scale2 = None if self.scale2 is None else self.scale2[live]
        return _Nodes(self.weights[live], self.log_weights[live], scale2)


class _Model(NamedTuple):
    """The regression with one set of directions. The arrays after `nodes` have a row for each."""

    directions: Array
    size: int  # how many of them the search found. The rest are diffuse
    nodes: _Nodes
    log_weights: Array
    centres: Array
    scales: Array
    scale2: Array

    def times(self, odds: float) -> "_Model":
        return self._replace(log_weights=self.log_weights + math.log(odds))


def adjusted(
    projected: Projected,
    columns: Array | None,
    sigma2: float | None = None,
    *,
    with_diffuse: bool = True,
) -> Adjusted:
    """The adjusted posterior. `columns` is the C that was projected, or None for a kinship matrix.

    A `sigma2` fixes s²(1 − h). `with_diffuse=False` shows what the search does alone.
    """
    rotated = projected.rotated
    m, r = len(rotated.data), rotated.data.shape[1] - 1
    found = search(projected, columns)
    models = list(_models(rotated, found, _nodes(rotated, sigma2), with_diffuse))
    masses = _masses(models)

    best = models[masses.argmax()]
    node = best.log_weights.argmax()
    wider = widenings(projected, best.directions, best.nodes.weights[node], best.scale2[node])
    factors = np.ones(r)
    factors[[one.effect for one in wider]] = [one.factor for one in wider]

    log_weights = np.concatenate([model.log_weights for model in models])
    live = _likely(log_weights)
    posterior = Mixture.of(
        log_weights[live],
        np.concatenate([model.centres for model in models])[live],
        np.concatenate([model.scales for model in models])[live] * np.outer(factors, factors),
        m - r if sigma2 is None else math.inf,
    )
    confounders = tuple(
        Confounder(
            **vars(one),
            probability=min(float(masses @ [model.size > k for model in models]), 1.0),
            copy_of=_copied(one, rotated),
        )
        for k, one in enumerate(found)
    )
    has_diffuse = [model.directions.shape[1] > model.size for model in models]
    return Adjusted(posterior, confounders, float(masses @ has_diffuse), tuple(wider))


def _nodes(rotated: Rotated, sigma2: float | None) -> _Nodes:
    logit, log_prior = share_nodes(rotated, sigma2)
    odds = np.tile(np.exp(logit), len(POWERS))
    weights = np.repeat([relative(rotated.eigenvalues, power) for power in POWERS], len(logit), 0)
    weights *= odds[:, None]  # in place, since at large n this is the size of G
    weights += 1
    np.divide(1 + odds[:, None], weights, out=weights)
    log_prior = np.add.outer(np.log(list(POWERS.values())), log_prior).ravel()
    scale2 = None if sigma2 is None else sigma2 * (1 + odds)
    return _Nodes(weights, log_prior + np.log(weights).sum(axis=1) / 2, scale2)


def _models(
    rotated: Rotated, found: list[Found], nodes: _Nodes, with_diffuse: bool
) -> Iterator[_Model]:
    """The likely models, each with and without a diffuse part, and weighted by its prior."""
    data = rotated.data
    directions = np.reshape([one.coordinates for one in found], (len(found), len(data))).T
    priors = np.exp(np.cumsum([0.0, *(one.log_odds for one in found)]))
    nested = [model.times(priors[model.size]) for model in _regress(directions[None], data, nodes)]
    if not with_diffuse:
        yield from nested
        return
    nodes = nodes.only(_likely(np.max([model.log_weights for model in nested], axis=0)))
    for model, prior, mass in zip(nested, priors, _masses(nested), strict=True):
        if mass < _UNLIKELY:
            continue
        chances, parts = diffuse(rotated, model.directions)
        yield model.times(1 - chances.sum())
        if (likely := mass * chances > _UNLIKELY).any():
            sets = np.array([np.hstack([model.directions, part]) for part in parts[likely]])
            larger = _regress(sets, data, nodes, least=sets.shape[-1])
            for one, chance in zip(larger, chances[likely], strict=True):
                yield one._replace(size=model.size).times(prior * chance)


def _regress(sets: Array, data: Array, nodes: _Nodes, least: int = 0) -> Iterator[_Model]:
    """The models with each set's first k directions, from k = `least` to all, by one elimination.

    `sets` has the axes (set, m, direction), and `form` the axes (term, term, set, node).
    """
    (count, m, most), r = sets.shape, data.shape[1] - 1
    # Y less its least-squares fit keeps the sum of squares exact when X explains nearly all of Y.
    start = np.linalg.lstsq(data[:, :-1], data[:, -1])[0]
    terms = np.empty((most + r + 1, count, m))
    terms[:most], terms[most:] = sets.transpose(2, 0, 1), data.T[:, None]
    terms[-1] -= data[:, :-1] @ start
    products = terms[:, None] * terms
    form = (products.reshape(-1, m) @ nodes.weights.T).reshape(*products.shape[:-1], -1)
    form[np.diag_indices(len(terms))] *= 1 + _ROUNDING
    log_weights = nodes.log_weights
    for k in range(most + 1):
        if k:
            pivot = form[0, 0] + 1  # the 1 is the coefficient's prior precision
            form = form[1:, 1:] - form[1:, :1] * (form[:1, 1:] / pivot)
            log_weights = log_weights - np.log(pivot) / 2
        if k >= least:
            swept, log_det = _sweep(form[-r - 1 :, -r - 1 :])
            squares = swept[-1, -1]
            scale2 = (
                squares / (m - r) if nodes.scale2 is None else np.tile(nodes.scale2, (count, 1))
            )
            own = log_weights - (log_det + (m - r) * np.log(scale2) + squares / scale2) / 2
            centres, scales = swept[-1, :-1], -swept[:-1, :-1] * scale2
            for i, directions in enumerate(sets[..., :k]):
                parts = own[i], start + centres[:, i].T, scales[:, :, i].T, scale2[i]
                yield _Model(directions, k, nodes, *parts)


def _sweep(form: Array) -> tuple[Array, Array]:
    """[[A, b], [b′, c]] → [[−A⁻¹, A⁻¹b], [b′A⁻¹, c − b′A⁻¹b]] and log det A, along later axes."""
    log_det = np.zeros(form.shape[2:])
    for j in range(len(form) - 1):
        pivot = form[j, j]
        row = form[j] / pivot
        form = form - form[j][:, None] * row
        form[j] = form[:, j] = row
        form[j, j] = -1 / pivot
        log_det += np.log(pivot)
    return form, log_det


def _masses(models: list[_Model]) -> Array:
    top = max(model.log_weights.max() for model in models)
    masses = np.array([np.exp(model.log_weights - top).sum() for model in models])
    return masses / masses.sum()


def _likely(log_weights: Array) -> NDArray[np.bool_]:
    return log_weights >= log_weights.max() + math.log(_LIGHT)


def _copied(one: Found, rotated: Rotated) -> int | None:
    design = rotated.data[:, :-1]
    cosines = np.abs(one.coordinates @ design) / np.sqrt(len(design) * np.sum(design**2, axis=0))
    return int(cosines.argmax()) if one.kind == "column" and cosines.max() > _NEAR_COPY else None

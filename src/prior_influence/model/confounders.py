"""The search for confounders: columns of C and principal components that predict X, Y or both.

Everything is in the m coordinates of a `Projected`. A candidate has mean square 1 there, and if
it enters a regression, its coefficient is N(0, s²). docs/confounding.pdf has the formulas.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from prior_influence.model.arrays import Array
from prior_influence.model.averaged import relative
from prior_influence.model.projection import Projected
from prior_influence.model.spectrum import Rotated

__all__ = ["Confounder", "Diffuse", "Direction", "diffuse", "search"]

_LOGITS = np.arange(-6.0, 13.0, 2.0)  # of h. The search needs no finer grid
_MOST = 20  # directions, and at most one for every 8 coordinates
# g is the proportion of x's variance that C explains as a whole. Each value has its prior
# probability. At the first two no direction is added: x is unrelated to C, or just another column.
_G_PRIOR = {0: 0.48, 0.999: 0.02, 0.1: 0.1, 0.3: 0.1, 0.5: 0.1, 0.7: 0.1, 0.9: 0.1}
_NEAR_COPY = 0.9  # the correlation from which a covariate is a near copy of x
_RIDGE = 1e-6  # keeps the regressions regular where x is an exact copy of a covariate
_IN_SPAN = 1e-6  # a candidate with a smaller residual lies in the span of the directions found
_IN_Z = 1e-12  # of a column's squared length: if Z leaves less, it is only rounding error
_ALL_AT_ONCE = 3e8  # the largest m²p at which all columns are rotated, and none is screened
_SHORTLIST = 32  # columns that each screen passes
_DECISIVE = 5.0  # a log score at which a candidate is taken without a new screen
_TINY = float(np.finfo(float).tiny)


@dataclass(frozen=True, eq=False)
class Direction:
    """A column or a principal component that the search found. Model k has the first k."""

    kind: Literal["column", "component"]
    index: int  # from 0: the column of C, or the rank of the principal component
    direction: Array  # (n,): orthogonal to Z, with the squared length m
    coordinates: Array  # (m,): the same, rotated
    log_odds: float  # the log prior odds of the model that ends with it, against the one before
    copy_of: int | None  # the column of X of which it is a near copy, once Z is taken out

    @staticmethod
    def stack(found: "Sequence[Direction]", projected: Projected) -> Array:
        """The coordinates of these directions, as the columns of an m×k matrix."""
        m = len(projected.rotated.data)
        return np.reshape([one.coordinates for one in found], (len(found), m)).T

    def with_probability(self, probability: Array) -> "Confounder":
        return Confounder(**vars(self), probability=min(float(probability), 1.0))


@dataclass(frozen=True, eq=False)
class Confounder(Direction):
    probability: float  # the posterior probability of the models that hold it


class Diffuse(NamedTuple):
    """The part of X that C may explain as a whole, at g = 0.1, 0.3, …, 0.9."""

    probabilities: Array  # (5,): of each g, given X
    directions: Array  # (5, m, r), or 2r if r > 1: the expected explained parts of X's columns

    @property
    def absent(self) -> float:
        """The probability that no such direction enters. It is positive, so it has a logarithm."""
        return max(1 - float(self.probabilities.sum()), _TINY)


def search(projected: Projected, columns: Array | None) -> list[Direction]:
    """Directions by forward selection, the best first. A kinship matrix has no `columns`."""
    rotated = projected.rotated
    m, r = len(rotated.data), rotated.data.shape[1] - 1
    h = 1 / (1 + np.exp(-_LOGITS))
    variances = _variances(relative(rotated.eigenvalues, 1), h)
    log_prior = np.log(h * (1 - h))
    pool = _Pool(projected, columns, 1 / variances)
    views = _views(rotated)

    chosen: list[int] = []
    odds = []
    while len(chosen) < min(m // 8, _MOST, m - r - 2):
        directions = pool.coordinates[:, chosen]
        fits = [_Regressions(variances, log_prior, directions, data) for data in views]
        scores, for_x = pool.scores(fits)
        if (total := np.logaddexp.reduce(scores)) < -1:
            break
        best = int(scores.argmax())
        # The k-th direction has q = min(1, k·π/3 · Σ scores/its score). The last factor credits it
        # with the prior mass of the candidates that would do nearly as well.
        log_q = min(math.log((len(chosen) + 1) * pool.prior[best] / 3) + total - scores[best], 0)
        # Its prior odds are q(1 + B_x)/(1 + qB_x): near 1 if it predicts X, and near q if not.
        odds.append(log_q + np.logaddexp(0, for_x[best]) - np.logaddexp(0, log_q + for_x[best]))
        chosen.append(best)

    coordinates = pool.coordinates[:, chosen]
    in_samples, found = projected.outward(coordinates), []
    for j, place in enumerate(chosen):
        kind, index = pool.name(place)
        copy_of = _copied(coordinates[:, j], rotated) if kind == "column" else None
        found.append(Direction(kind, index, in_samples[:, j], coordinates[:, j], odds[j], copy_of))
    return found


def diffuse(rotated: Rotated, directions: Array) -> Diffuse:
    """The diffuse directions for the X that `directions` leave.

    Coordinate i of a column's residual e has the variance t²V_i, where V_i = 1 − g + g·ℓ_i and
    ℓ = λ/mean(λ). The part that C explains has the expectation g·ℓ·e/V, and the prior sd t√g.
    The direction is their ratio, with t at its estimate.
    """
    shape, g = relative(rotated.eigenvalues, 1), np.array(list(_G_PRIOR))
    log_prior = np.log(list(_G_PRIOR.values()))
    chances, parts = [], []
    for data in _views(rotated):
        fits = _Regressions(_variances(shape, g), log_prior, directions, data)
        chances.append(np.exp(fits.log_weights[2:, :-1]))
        explained = np.sqrt(g[2:, None] * fits.df[0]) * shape
        parts.append(explained[:, None, :] * fits.residuals[2:, :-1])
    # Several residuals have one g between them, with the largest of their probabilities. One for
    # which that g is less likely gets a shorter direction.
    best = np.maximum(np.hstack(chances).max(axis=1), _TINY)
    scaled = np.hstack(parts) * np.sqrt(np.hstack(chances) / best[:, None])[..., None]
    if len(parts) > 1:  # so that an effect's two directions count as one where they coincide
        scaled /= math.sqrt(2)
    return Diffuse(best / max(best.sum(), 1), scaled.mT)


def _views(rotated: Rotated) -> list[Array]:
    """[X Y], and if there are several effects, [x Y] for each x alone.

    Regressed on each other, effects that have a confounder in common would hide it.
    """
    r = rotated.data.shape[1] - 1
    return [rotated.data, *(rotated.data[:, [j, -1]] for j in range(r) if r > 1)]


def _copied(coordinates: Array, rotated: Rotated) -> int | None:
    """The column of X with which a direction has a correlation above `_NEAR_COPY`, if any."""
    design = rotated.data[:, :-1]
    cosines = np.abs(coordinates @ design) / np.sqrt(len(design) * np.sum(design**2, axis=0))
    return int(cosines.argmax()) if cosines.max() > _NEAR_COPY else None


def _variances(shape: Array, proportions: Array) -> Array:
    """1 − h + h·shape, with a row for each proportion h."""
    return 1 - proportions[:, None] + proportions[:, None] * shape


class _Regressions:
    """The r + 1 regressions of each column of X on the others, and of Y on X.

    All have flat priors on `directions`, and are averaged over the rows of `variances`, which
    are the errors' variances up to a factor. One QR factorisation for each row serves them all.
    """

    def __init__(self, variances: Array, log_prior: Array, directions: Array, data: Array) -> None:
        (m, k), r = directions.shape, data.shape[1] - 1
        sizes = np.sqrt(np.vecdot(data.T, data.T) / m)
        terms = np.hstack([directions, data / np.where(sizes > 0, sizes, 1.0)])
        roots = variances[..., None] ** -0.5
        whitened = np.empty((len(roots), m + k + r + 1, k + r + 1))
        whitened[:, :m], whitened[:, m:] = roots * terms, _RIDGE * np.eye(k + r + 1)
        basis, triangle = np.linalg.qr(whitened)

        # The rows of R⁻¹ point along what the other terms leave of each response.
        dual = np.linalg.inv(triangle[:, k:, k:])
        dual[:, :-1, -1] = 0  # Y is no term in a regression of X
        lengths = np.vecdot(dual, dual) ** -0.5
        self.turn = dual * lengths[..., None]
        self.basis = (roots * basis[:, :m]).mT
        self.residuals = self.turn @ self.basis[:, k:]  # W·e/√(e′We): (nodes, r + 1, m)
        self.df = m - k - r + (np.arange(r + 1) < r)

        pivots = np.abs(np.diagonal(triangle, axis1=1, axis2=2)[:, :-1])
        shared = log_prior - np.log(variances).sum(axis=1) / 2 - np.log(pivots).sum(axis=1)
        log_weights = shared[:, None] - (m - k - r) * np.log(lengths)
        self.log_weights = log_weights - np.logaddexp.reduce(log_weights)

    def log_factors(self, candidates: Array, lengths2: Array) -> tuple[Array, Array, Array]:
        """Each candidate's log Bayes factors for X and for Y, and whether it is redundant.

        `lengths2` holds d′Wd for each candidate d, where W is the inverse of a row of variances.
        """
        nodes, terms, m = self.basis.shape
        k = terms - len(self.df)
        parts = (self.basis.reshape(-1, m) @ candidates).reshape(nodes, terms, candidates.shape[1])
        fresh = lengths2 - np.einsum("ntc,ntc->nc", parts[:, :k], parts[:, :k])
        left = fresh - np.einsum("ntc,ntc->nc", parts[:, k:-1], parts[:, k:-1])

        explained = (self.turn @ parts[:, k:]) ** 2
        # With d′Wd as the other terms leave it, `after` is 1 + d′Wd − (d′Wv)²/v′Wv.
        after = np.repeat(1 + left[:, None], len(self.df), axis=1)
        after[:, -1] -= explained[:, -1]
        df = self.df[:, None]
        logs = (df - 1) / 2 * np.log(after + explained) - df / 2 * np.log(after)
        factors = _log_sum(logs + self.log_weights[..., None])
        return _log_sum(factors[:-1]) - math.log(len(df) - 1), factors[-1], fresh[0] < _IN_SPAN


def _log_sum(logs: Array) -> Array:
    top = logs.max(axis=0)
    return top + np.log(np.exp(logs - top).sum(axis=0))


class _Pool:
    """The candidates that are scored: the first m/3 components, and columns of C.

    Rotating all of a large C would cost twice CC′, so its columns join only when a screen finds
    them near a residual.
    """

    def __init__(self, projected: Projected, columns: Array | None, weights: Array) -> None:
        eigenvalues = projected.rotated.eigenvalues
        m = len(eigenvalues)
        self.projected, self.weights = projected, weights
        self.columns = np.empty((len(projected.flat), 0)) if columns is None else columns
        self.components = min(m // 3, int(np.count_nonzero(eigenvalues)))
        self.coordinates = np.zeros((m, self.components))
        ranks = np.arange(self.components)
        self.coordinates[np.argsort(-eigenvalues, kind="stable")[ranks], ranks] = math.sqrt(m)
        self.lengths2 = weights @ self.coordinates**2
        self.prior = 1 / (ranks + 1) / (2 * np.sum(1 / (ranks + 1)))
        self.joined = np.empty(0, dtype=int)

        whole = np.einsum("ij,ij->j", self.columns, self.columns)
        squares = whole - np.sum((projected.flat.T @ self.columns) ** 2, axis=0)
        self.waiting = np.flatnonzero(squares > _IN_Z * whole)
        self.squares, self.column_prior = squares, 0.5 / max(len(self.waiting), 1)
        if m * m * len(self.waiting) <= _ALL_AT_ONCE:
            self._join(np.arange(len(self.waiting)))

    def name(self, place: int) -> tuple[Literal["column", "component"], int]:
        if place < self.components:
            return "component", place
        return "column", int(self.joined[place - self.components])

    def scores(self, fits: list[_Regressions]) -> tuple[Array, Array]:
        """Each candidate's log score and log Bayes factor for X, after a screen if one is due."""
        if self.joined.size or not self.waiting.size:
            scores, for_x = self._scores(fits)
            if not self.waiting.size or scores.max() > _DECISIVE:
                return scores, for_x
        for view in fits:
            self._screen(view)
        return self._scores(fits)

    def _scores(self, fits: list[_Regressions]) -> tuple[Array, Array]:
        factors = (view.log_factors(self.coordinates, self.lengths2) for view in fits)
        (for_x, for_y, redundant), *alone = factors
        for_x = _log_sum(np.array([for_x, *(own for own, _, _ in alone)])) - math.log(len(fits))
        # A direction may act on X, on Y or on both.
        scores = _log_sum(np.array([for_x, for_y, for_x + for_y])) + np.log(self.prior / 3)
        return np.where(redundant, -np.inf, scores), for_x

    def _screen(self, fits: _Regressions) -> None:
        """Add the columns that correlate most with the residuals of X, of Y, and of both."""
        residuals = np.einsum("nj,njm->mj", np.exp(fits.log_weights), fits.residuals)
        residuals /= np.maximum(np.linalg.norm(residuals, axis=0), _RIDGE)
        near = (self.projected.outward(residuals).T @ self.columns)[:, self.waiting] ** 2
        near /= self.squares[self.waiting]
        for_x, for_y = near[:-1].max(axis=0), near[-1]
        self._join(np.unique(np.argsort([for_x, for_y, for_x + for_y])[:, -_SHORTLIST:]))

    def _join(self, places: NDArray[np.intp]) -> None:
        new, self.waiting = self.waiting[places], np.delete(self.waiting, places)
        are_all = len(new) == self.columns.shape[1]  # a copy takes longer than their rotation
        coordinates = self.projected.inward(self.columns if are_all else self.columns[:, new])
        coordinates /= np.sqrt(np.einsum("ij,ij->j", coordinates, coordinates) / len(coordinates))
        self.coordinates = np.hstack([self.coordinates, coordinates])
        self.lengths2 = np.hstack([self.lengths2, self.weights @ coordinates**2])
        self.prior = np.append(self.prior, np.full(len(new), self.column_prior))
        self.joined = np.append(self.joined, new)

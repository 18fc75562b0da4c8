"""Normal entries. With iid columns G is a Wishart matrix, drawn at a cost free of p."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from prior_influence.laws.blocks import fitting, widths
from prior_influence.laws.law import Draw, Law
from prior_influence.model.arrays import Array

__all__ = ["NormalLaw"]


class NormalLaw(Law):
    @property
    def is_wishart(self) -> bool:
        return not (self.column_ar1 or self.decay)

    def blocks(self, rng: np.random.Generator, n: int) -> Iterator[Array]:
        return (rng.standard_normal((n, width)) for width in widths(fitting(n, 2**16)))

    def grams(self, draw: Draw, p: Sequence[int]) -> Iterator[list[Array]]:
        if not self.is_wishart:
            return super().grams(draw, p)
        rows = draw.n + self.factors
        return ([draw.mixed_gram(wishart(draw.rng(size), rows, size))] for size in p)

    def columns(self, draw: Draw, p: int, count: int, wanted: int) -> Array:
        """C = LQ′, where G = LL′ and Q is uniform among p×k matrices with orthonormal columns.

        Q is a normal matrix Z, orthonormalised. Its first `count` rows need no more of Z's other
        rows than their Gram matrix, which is Wishart again.
        """
        if not self.is_wishart:
            return super().columns(draw, p, count, wanted)
        lower = _bartlett(draw.rng(p), draw.n + self.factors, p)
        rng, k = draw.rng(p, "columns", count), lower.shape[1]
        first, others = rng.standard_normal((k, count)), _bartlett(rng, k, p - count)
        if k == p:  # Z is square and can be nearly singular, so Z′Z would lose its digits
            frame = _orthonormal(rng.standard_normal((p - count, p - count)))
            if count:
                frame = _orthonormal(np.vstack([first.T, frame @ others.T]))
            return draw.mixed(lower @ frame[:wanted].T)
        turn = lower @ np.linalg.inv(np.linalg.cholesky(first @ first.T + others @ others.T))
        if wanted == count:
            return draw.mixed(turn @ first)
        frame = _orthonormal(rng.standard_normal((p - count, others.shape[1])))
        return draw.mixed(np.hstack([turn @ first, turn @ others @ frame.T]))

    def seconds(self, n: int, p: tuple[int, ...]) -> float:
        return len(p) * self.matrix_seconds(n) if self.is_wishart else super().seconds(n, p)


def wishart(rng: np.random.Generator, n: int, p: int) -> Array:
    lower = _bartlett(rng, n, p)
    return lower.dot(lower.T)  # at small n, `@` takes longer to dispatch than to multiply


def _orthonormal(matrix: Array) -> Array:
    """Q of the QR decomposition whose R has a positive diagonal, as Gram–Schmidt gives it."""
    frame, triangle = np.linalg.qr(matrix)
    frame *= np.sign(triangle.diagonal())
    return frame


def _bartlett(rng: np.random.Generator, n: int, p: int) -> Array:
    """L, such that LL′ is Wishart: χ on its diagonal, and normals below it.

    For p < n the same holds with the first p columns of L, and G has rank p.
    """
    rank = min(n, p)
    below = _below_diagonal(n, rank)
    factor = np.zeros(n * rank)
    factor[below] = rng.standard_normal(len(below))
    factor[: rank * rank : rank + 1] = np.sqrt(rng.chisquare(_freedoms(p, rank)))
    return factor.reshape(n, rank)


@lru_cache(maxsize=256)
def _freedoms(p: int, rank: int) -> Array:
    return float(p) - np.arange(rank)


@lru_cache(maxsize=2)
def _below_diagonal(n: int, rank: int) -> NDArray[np.intp]:
    return np.flatnonzero(np.tri(n, rank, -1, dtype=bool))

"""A run of replicates, and its Gram matrices."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from prior_influence.errors import InputError
from prior_influence.laws.draw import Draw
from prior_influence.laws.law import Law
from prior_influence.model.arrays import Array
from prior_influence.progress import tick

__all__ = ["Chunk", "unpack"]


@dataclass(frozen=True)
class Chunk:
    """Replicates of one law and n, held as an array (replicate, p, G or ΔG, lower triangle)."""

    seed: int
    law: Law
    n: int
    p: tuple[int, ...]
    replicates: range
    generator: str = field(default="", compare=False)  # for names and messages alone

    @property
    def shape(self) -> tuple[int, int, int, int]:
        kept = 2 if self.law.decay else 1
        return len(self.replicates), len(self.p), kept, self.n * (self.n + 1) // 2

    @property
    def seconds(self) -> float:
        """To draw it, on one core."""
        return len(self.replicates) * self.law.seconds(self.n, self.p)

    def draw(self) -> Array:
        """The chunk in memory."""
        triangles = np.empty(self.shape)
        rows = triangles.reshape(-1, self.shape[-1])
        for row, triangle in zip(rows, self.triangles(), strict=True):
            row[:] = triangle
        return triangles

    def triangles(self) -> Iterator[Array]:
        """One matrix at a time, so that memory stays flat."""
        lower = np.flatnonzero(np.tri(self.n, dtype=bool))
        for count, replicate in enumerate(self.replicates, start=1):
            tick("replicate %d of %d", count, len(self.replicates))
            done = 0
            try:
                for found in Draw(self.seed, self.law, self.n, replicate).grams(self.p):
                    for gram in found:
                        yield gram.take(lower)
                    done += 1
            except InputError as error:
                raise InputError(
                    f"generator {self.generator!r} ({self.law.family}), at n = {self.n}, "
                    f"p = {self.p[done]}, replicate {replicate}: {error}"
                ) from error


def unpack(triangles: Array, n: int) -> Array:
    """Symmetric matrices from their lower triangles, which lie along the last axis."""
    return triangles.take(_places(n), axis=-1, mode="clip")  # which skips the check of bounds


@lru_cache(maxsize=1)
def _places(n: int) -> NDArray[np.intp]:
    lower = np.tril(np.arange(n).cumsum()[:, None] + np.arange(n))
    return np.maximum(lower, lower.T)

"""Random streams named by what they are for, never by a position in a grid."""

import random
from hashlib import shake_128
from typing import Any, Self

import numpy as np
from numpy.random.bit_generator import ISpawnableSeedSequence
from numpy.typing import DTypeLike, NDArray

__all__ = ["seed_globals", "stream"]


def stream(seed: int, *labels: str | int) -> np.random.Generator:
    """The same stream for the same seed and labels, and an independent one for any others."""
    return np.random.Generator(np.random.SFC64(_Named(repr((seed, *labels)))))  # type: ignore[arg-type]


def seed_globals(rng: np.random.Generator) -> None:
    """So that a user's code which draws from a global generator still follows the seed."""
    words = rng.spawn(1)[0].integers(2**32, size=4)
    np.random.seed(words)  # noqa: NPY002
    random.seed(words.tobytes())


class _Named(ISpawnableSeedSequence):
    """A hash of the name as the state. NumPy's own seeding is as slow as a small Wishart draw."""

    def __init__(self, name: str) -> None:
        self.name, self.children = name, 0

    def generate_state(self, n_words: int, dtype: DTypeLike = np.uint32) -> NDArray[Any]:
        size = n_words * np.dtype(dtype).itemsize
        return np.frombuffer(shake_128(self.name.encode()).digest(size), dtype)

    def spawn(self, n_children: int) -> list[Self]:
        first, self.children = self.children, self.children + n_children
        return [type(self)(f"{self.name}/{child}") for child in range(first, self.children)]

"""Two measures of a vector that many metrics use."""

import numpy as np

from prior_influence.model.arrays import Array


def norm(vectors: Array) -> Array:
    return np.sqrt(np.einsum("...i,...i->...", vectors, vectors))


def along(found: Array, predicted: Array) -> Array:
    """A vector over its predicted value, in that value's direction."""
    ratio: Array = np.einsum("...i,...i->...", found, predicted) / norm(predicted) ** 2
    return ratio

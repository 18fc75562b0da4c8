"""Metrics for the claims beyond the article: growing n, other priors and declared laws."""

from functools import lru_cache

import numpy as np

from prior_influence.extensions import metric
from prior_influence.model.arrays import Array
from prior_influence.study.fit import Cells, Fit
from prior_influence.study.metrics.gram import information
from prior_influence.study.metrics.vectors import along, norm
from prior_influence.study.mixed import MixedFit
from prior_influence.study.predicted import predicted_mean
from prior_influence.study.theory import is_declared, is_iid, share_left


@metric(r"precision gain $m$")
def precision_gain(fit: Fit) -> Array | None:
    """What the data add to the prior's precision, as a multiple of it, for an x with x′x = n."""
    return fit.n * fit.tau2_r / fit.sigma2 * information(fit) if fit.model.g is None else None


@metric(r"information / prediction", "linear")
def information_ratio(fit: Fit) -> Array | None:
    if not is_iid(fit.law):
        return None
    return information(fit) / share_left(fit.n, fit.p, fit.t_per_tau2 * fit.tau2)


@lru_cache(maxsize=1)  # two metrics ask for the same fit's
def _predicted(fit: Cells) -> Array | None:
    return predicted_mean(fit) if isinstance(fit, MixedFit) else None


@metric(r"predicted $\|\delta\|$")
def predicted_mean_norm(fit: Fit) -> Array | None:
    predicted = _predicted(fit)
    return None if predicted is None else norm(predicted)


@metric(r"$\delta$ / prediction", "linear")
def mean_ratio(fit: Fit) -> Array | None:
    """Along the prediction, so that a sampler's error averages out."""
    predicted = _predicted(fit)
    return None if predicted is None else along(fit.posterior.mean, predicted)


# A law that its user declares iid


@metric(r"$\mathrm{tr}\,G/(np)$", "linear")
def entry_variance(fit: Fit) -> Array | None:
    return fit.eigenvalues.mean(axis=-1) / fit.p if is_declared(fit.law) else None


@metric(r"$\|G/p-I\|$")
def gram_error(fit: Fit) -> Array | None:
    return np.abs(fit.eigenvalues / fit.p - 1).max(axis=-1) if is_declared(fit.law) else None


@metric(r"scatter of $\lambda_i$ / prediction", "linear")
def scatter_ratio(fit: Fit) -> Array | None:
    """Σ(λ_i − their mean)² over p(n − 1)(n + κ − 1), which is its mean for iid entries."""
    if not is_declared(fit.law) or fit.n == 1:
        return None
    return fit.eigenvalues.var(axis=-1, ddof=1) / (fit.p * (fit.n + (fit.law.kurtosis or 0) - 1))

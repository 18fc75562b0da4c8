"""Population-averaged log odds ratios, averaged over the prior variance and adjusted.

A logistic coefficient grows with the variance v of the nuisance terms, which the data hardly
fix. They do fix the population-averaged effect β/√k, where k = 1 + 0.346v. So the share
h = 1 − 1/k is uniform, and every other prior variance is a multiple of k.
"""

from dataclasses import dataclass, replace

import numpy as np

from prior_influence.model.adjusted import Confounder, adjusted
from prior_influence.model.arrays import Array
from prior_influence.model.logistic import ATTENUATION, BinaryPosterior, Sites, binary_posterior
from prior_influence.model.mixture import Mixture
from prior_influence.model.projection import Projected

__all__ = ["PRIOR_SD", "OddsRatios", "odds_ratios", "prior_unit"]

_SHARES = (np.arange(8) + 0.5) / 8
_GROWTHS = 1 / (1 - _SHARES)  # k
_VARIANCES = (_GROWTHS - 1) / ATTENUATION["logit"]  # v
PRIOR_SD = 2.5  # of a population-averaged effect, over a column's `prior_unit`
_SCALES = 4.0 ** -np.arange(6)
_PER_COLUMN, _ALWAYS = 8, 5  # samples that each column of Z needs, beyond so many columns
_FEWEST = 3  # samples with each outcome


@dataclass(frozen=True, eq=False)
class OddsRatios:
    """Posteriors of the r population-averaged log odds ratios, per unit of each column of X."""

    averaged: Mixture
    adjusted: Mixture
    confounders: tuple[Confounder, ...]  # all that the search found, with falling probabilities
    tau2_p: float  # the geometric posterior mean, without adjustment


def odds_ratios(y: Array, X: Array, projected: Projected, columns: Array | None) -> OddsRatios:
    """The effects of X on a response y of 0 and 1.

    `projected` is that of the linear model for [X y], whose columns may be in any units, and its
    flat columns must span the intercept. `columns` is its C, or None for a kinship matrix. A
    ValueError says why the data hold no estimate, and a ConvergenceError why none was found.

    >>> from prior_influence.model.projection import project_columns
    >>> rng = np.random.default_rng(0)
    >>> X, C = rng.normal(size=(100, 1)), rng.normal(size=(100, 300))
    >>> y = 1.0 * (X[:, 0] + rng.logistic(size=100) > 0)
    >>> flat = np.linalg.qr(np.ones((100, 1))).Q
    >>> found = odds_ratios(y, X, project_columns(flat, np.column_stack([X, y]), C), C)
    >>> print(*np.round(found.adjusted.interval(), 1))
    [0.6] [1.6]
    """
    (n, r), flat = X.shape, projected.flat
    others = np.linalg.svd(flat - flat.mean(axis=0), full_matrices=False).U[:, : flat.shape[1] - 1]
    design = np.column_stack([X - flat @ (flat.T @ X), np.ones(n), np.sqrt(n) * others])
    _check(y, design, others.shape[1])
    units = [prior_unit(x) for x in X.T]
    prior = PRIOR_SD**2 / np.square(np.pad(units, (0, flat.shape[1]), constant_values=1))
    prior[r + 1 :] *= _scale_of_z(y, design, prior, r + 1)

    eigenvalues = projected.rotated.eigenvalues
    size = eigenvalues.sum() / n or np.inf  # the nuisance variance at τ_p² = 1
    root = projected.outward(np.diag(np.sqrt(eigenvalues / size)))
    kinship, chosen = root @ root.T, np.zeros((n, n))
    found = adjusted(projected, columns).confounders

    # Model j has the first j directions, each with the latent response's variance k/0.346.
    fits = []
    starts: dict[float, Sites] = {}
    for direction in [np.zeros(n), *(one.direction for one in found)]:
        chosen += np.outer(direction, direction) / ATTENUATION["logit"]
        for k, v in zip(_GROWTHS, _VARIANCES, strict=True):
            nuisance = v * kinship + k * chosen
            fit = binary_posterior(y, design, k * prior, nuisance, flat=flat, start=starts.get(k))
            starts[k] = fit.sites
            fits.append(fit)

    nodes = len(_SHARES)
    log_prior = np.repeat(np.cumsum([0.0, *(one.log_odds for one in found)]), nodes)
    averaged = _mixture(fits[:nodes], log_prior[:nodes], r)
    all_models = _mixture(fits, log_prior, r)
    confounders = (
        replace(one, probability=float(all_models.weights[j * nodes :].sum()))
        for j, one in enumerate(found, start=1)
    )
    tau2_p = float(np.exp(averaged.average(np.log(_VARIANCES))) / size)
    return OddsRatios(averaged, all_models, tuple(confounders), tau2_p)


def prior_unit(x: Array) -> float:
    """A column's sd, or the gap between its values if it has only two.

    Scaled by its sd, a level with few samples would get a prior that expects a huge effect.
    """
    return float(np.ptp(x) if len(np.unique(x)) == 2 else x.std())


def _scale_of_z(y: Array, design: Array, prior: Array, first: int) -> float:
    """The likeliest factor on the variances from `first` on. Many wide ones inflate an effect.

    X has had Z taken out of it, so shrinking Z's coefficients leaves no confounding.
    """

    def evidence(scale: float) -> float:
        variances = np.append(prior[:first], scale * prior[first:])
        return binary_posterior(y, design, variances, np.zeros((len(y), len(y)))).log_evidence

    return max(_SCALES, key=evidence) if len(prior) > first + 1 else 1.0


def _mixture(fits: list[BinaryPosterior], log_prior: Array, r: int) -> Mixture:
    return Mixture.of(
        log_prior + [fit.log_evidence for fit in fits],
        np.array([fit.marginal.mean[:r] for fit in fits]),
        np.array([fit.marginal.cov[:r, :r] for fit in fits]),
    )


def _check(y: Array, design: Array, adjusted: int) -> None:
    """Refuse data that would leave the whole answer to the prior."""
    from scipy.optimize import nnls

    if (rarer := int(min(y.sum(), len(y) - y.sum()))) < _FEWEST:
        raise ValueError(
            f"an odds ratio needs at least {_FEWEST} samples with each outcome, and one has {rarer}"
        )
    if adjusted > max(len(y) / _PER_COLUMN, _ALWAYS):
        raise ValueError(
            f"{adjusted} columns or levels to adjust for are too many for {len(y)} samples, and "
            "would inflate it. Name a quantity such as age in --numeric, or merge small batches. "
            "Matched sets need conditional logistic regression"
        )
    # A plane separates the outcomes unless some average of the signed rows is 0.
    signed = np.linalg.qr(design).Q.T * (2 * y - 1)
    _, distance = nnls(np.vstack([signed, np.ones(len(y))]), np.append(np.zeros(len(signed)), 1))
    if distance > 1e-9:
        raise ValueError(
            "the columns of interest and those adjusted for separate the two outcomes "
            "completely, so the data put no bound on an odds ratio"
        )

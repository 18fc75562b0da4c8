"""How a posterior stands against the two answers, and the rules that make that a verdict."""

import math
from dataclasses import dataclass, replace
from functools import lru_cache
from statistics import NormalDist
from typing import Literal, get_args

import numpy as np

from prior_influence.diagnose.fit.analysis import Analysis
from prior_influence.errors import InputError
from prior_influence.methods.tools import Inference
from prior_influence.model.arrays import Array
from prior_influence.model.mixture import Mixture

__all__ = [
    "LEAST_MASS",
    "Assessment",
    "Effect",
    "Verdict",
    "assess",
    "assess_answer",
    "assess_draws",
]

Verdict = Literal[  # the gravest first
    "not judged",
    "improper",
    "collapsed",
    "overconfident",
    "too wide",
    "confounded",
    "fine",
    "reference",
]

_NEAR_PRIOR = 0.8  # of the prior's standard deviation
LEAST_MASS = 0.8  # of the reference posterior, inside a 95% interval
_WIDEST = 1.5  # times the reference interval
_LEAST_ADJUSTED = 0.5  # of the adjusted posterior, inside a 95% interval
_Z = NormalDist().inv_cdf(0.975)


@dataclass(frozen=True)
class Effect:
    """One coefficient under one prior, in the data's units, with 95% intervals.

    What does not exist is NaN, such as a flat prior's interval or an improper posterior's mean.
    """

    mean: float = math.nan
    sd: float = math.nan
    lower: float = math.nan
    upper: float = math.nan
    prior_lower: float = math.nan
    prior_upper: float = math.nan
    sd_ratio: float = math.nan  # the posterior's standard deviation over the prior's
    information: float = math.nan  # x′Γx/x′x
    width_ratio: float = math.nan  # the interval's width over the reference's
    reference_mass: float = math.nan  # the reference posterior's probability of the interval
    adjusted_mass: float = math.nan  # and the adjusted posterior's
    marginal_mean: float = math.nan  # in a logistic model, population-averaged. The two masses
    marginal_lower: float = math.nan  # are then those of this interval
    marginal_upper: float = math.nan
    verdict: Verdict = "not judged"

    @property
    def stretch(self) -> float:
        """The width, or a logistic coefficient over its population-averaged value if larger."""
        return float(np.fmax(self.width_ratio, self.mean / (self.marginal_mean or math.nan)))

    def earned(self) -> Verdict:
        """By the first rule that applies."""
        if self.sd_ratio >= _NEAR_PRIOR:
            return "collapsed"
        if self.reference_mass < LEAST_MASS:
            return "overconfident"
        if self.stretch > _WIDEST:
            return "too wide"
        return "confounded" if self.adjusted_mass < _LEAST_ADJUSTED else "fine"

    def shortfall(self) -> float:
        """How far it is from the reference: 0 at that, and 1 at a threshold."""
        narrow = (0.95 - self.reference_mass) / (0.95 - LEAST_MASS)
        wide = (self.stretch - 1) / (_WIDEST - 1)
        return math.inf if self.verdict == "collapsed" else max(narrow, wide)


@dataclass(frozen=True)
class Assessment:
    """One prior. Its verdict is the gravest of those on its effects."""

    tau2: str  # the rule, or the text of a named prior
    tau2_value: float
    verdict: Verdict
    effects: dict[str, Effect]
    reason: str = ""  # why it is not fine, as a clause

    @property
    def agrees(self) -> bool:
        """With the reference, or else with the adjusted posterior."""
        return self.verdict in ("fine", "confounded")

    def shortfall(self) -> float:
        """That of the effect which is furthest from the reference."""
        return max(effect.shortfall() for effect in self.effects.values())


def assess(
    analysis: Analysis, found: Inference, name: str = "", reference: Mixture | None = None
) -> Assessment:
    """The reference is by default the averaged posterior."""
    posterior, marginal = found.posterior, found.marginal
    prior_sds = np.sqrt(np.where(np.isinf(found.tau2_r), np.nan, found.tau2_r))
    lower, upper = posterior.interval()
    sizes = {"mean": posterior.mean, "sd": posterior.sd, "lower": lower, "upper": upper}
    sizes |= {"prior_lower": -_Z * prior_sds, "prior_upper": _Z * prior_sds}
    if marginal is not None:
        sizes["marginal_lower"], sizes["marginal_upper"] = marginal.interval()
        sizes["marginal_mean"] = marginal.mean
    ratios = {"sd_ratio": posterior.sd / prior_sds, "information": found.information}
    return _assessment(analysis, name, found.tau2_p * analysis.variance, sizes, ratios, reference)


def assess_answer(analysis: Analysis, found: Inference, name: str = "") -> Assessment:
    """For a posterior that is reported and not judged, so that every verdict is `reference`."""
    judged = assess(analysis, found, name)
    effects = {key: replace(one, verdict="reference") for key, one in judged.effects.items()}
    return replace(judged, verdict="reference", effects=effects)


def assess_draws(analysis: Analysis, draws: Array) -> Assessment:
    """From (draws, r) values in the data's units. They do not tell the prior's spread.

    Their prior may have looked for confounders, so they may match either posterior.
    """
    values = draws / analysis.units
    lower, upper = np.quantile(values, [0.025, 0.975], axis=0)
    sizes = {"mean": values.mean(axis=0), "sd": values.std(axis=0), "lower": lower, "upper": upper}
    return _assessment(analysis, "draws", math.nan, sizes, {}, None, ("overconfident", "too wide"))


def _assessment(
    analysis: Analysis,
    name: str,
    tau2_value: float,
    sizes: dict[str, Array],
    ratios: dict[str, Array | float],
    reference: Mixture | None,
    appealed: tuple[Verdict, ...] = ("overconfident",),
) -> Assessment:
    """From the fields of `Effect`: standardised `sizes`, and `ratios` that have no unit.

    An effect with an `appealed` verdict is judged against the adjusted posterior if its interval
    holds that one, since it is then the reference that is in doubt.
    """
    reference, adjusted = reference or analysis.averaged.posterior, analysis.adjusted.posterior
    lower, upper = (sizes.get(f"marginal_{end}", sizes[end]) for end in ("lower", "upper"))
    fields = ratios | {key: analysis.units * size for key, size in sizes.items()}
    widths = sizes["upper"] - sizes["lower"]
    fields["width_ratio"] = widths / _width(reference)
    fields["reference_mass"] = reference.cdf(upper) - reference.cdf(lower)
    fields["adjusted_mass"] = adjusted.cdf(upper) - adjusted.cdf(lower)

    effects, rows = {}, np.column_stack(np.broadcast_arrays(*fields.values())).tolist()
    over_adjusted = widths / _width(adjusted)
    for term, row, ratio in zip(analysis.design.interest, rows, over_adjusted, strict=True):
        effect = Effect(**dict(zip(fields, row, strict=True)))
        verdict = effect.earned()
        if verdict in appealed and effect.adjusted_mass >= LEAST_MASS:
            again = replace(effect, reference_mass=effect.adjusted_mass, width_ratio=ratio)
            verdict = again.earned()
        effects[term.name] = replace(effect, verdict=verdict)
    gravest = min((one.verdict for one in effects.values()), key=get_args(Verdict).index)
    return Assessment(name, tau2_value, gravest, effects)


@lru_cache(maxsize=2)
def _width(reference: Mixture) -> Array:
    lower, upper = reference.interval()
    if (upper <= lower).any():
        raise InputError("sigma2 is so small that an interval has no width in floating point.")
    return upper - lower

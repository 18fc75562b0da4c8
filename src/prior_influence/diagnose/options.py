"""What the user asked for, checked before any file is read."""

import math
import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Required, Self, TypedDict

from prior_influence.config.tau import CONSTANT_RANGE, TauRule
from prior_influence.errors import InputError, did_you_mean
from prior_influence.methods.tools import TOOLS

__all__ = ["Keywords", "NamedPrior", "Options"]

Names = str | Iterable[str]
Rules = str | float | TauRule | Iterable[str | float | TauRule]

TRANSFORMS, FAMILIES = ("log-cpm", "log", "none"), ("gaussian", "binomial")

_OUTER_COMMA = r",(?![^(]*\))"  # not the one in normal(0, 1)
_SD_RANGE = (1e-15, 1e15)
_NUMBER = r"\s*([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)\s*"
_NORMAL = re.compile(rf"normal\s*\({_NUMBER},{_NUMBER}\)")


@dataclass(frozen=True)
class NamedPrior:
    """What `--prior` names: a tool's default, or one normal on every coefficient.

    >>> NamedPrior.parse("Normal(0, 2.5)").sd, NamedPrior.parse("Scikit-Learn").kind
    (2.5, 'sklearn')
    """

    text: str  # as it was typed
    kind: str  # a key of TOOLS, or "normal"
    sd: float = 0.0  # of a normal, in the data's units

    @classmethod
    def parse(cls, text: str) -> Self:
        for kind, tool in TOOLS.items():
            if text.lower() in (kind, tool.title.lower()):
                return cls(text, kind)
        if not (match := _NORMAL.fullmatch(text.lower())):
            raise InputError(
                f"{text!r} is not a prior that can be judged. Write normal(0, SD), with a number "
                f"for SD, or a tool's name. {did_you_mean(text, TOOLS)} For any other prior, "
                "such as a horseshoe, give the draws of your own fit with --draws."
            )
        (mean, sd), (low, high) = map(float, match.groups()), _SD_RANGE
        if mean or not low <= sd <= high:
            raise InputError(f"{text!r} needs a mean of 0, and an sd from {low:g} to {high:g}.")
        return cls(text, "normal", sd)

    @property
    def title(self) -> str:
        if self.kind == "normal":
            return f"the prior {self.text}"
        return f"the default prior of {TOOLS[self.kind].title}"


class Keywords(TypedDict, total=False):
    """The keywords of `diagnose`, which documents them. `Options.parse` holds their defaults."""

    response: Required[str]
    interest: Required[Names]
    adjust: Names
    id: Names
    factor: Names
    numeric: Names
    baseline: Names | None
    prior: Names
    tau2: Rules | None
    tau2_r: float
    sigma2: float | None
    scale: bool
    transform: str | None
    family: str
    draws: object
    export: str | os.PathLike[str] | None


@dataclass(frozen=True)
class Options:
    response: str
    interest: tuple[str, ...]
    adjust: tuple[str, ...]
    id: tuple[str, ...]  # none, one name for both tables, or one for each
    factor: tuple[str, ...]
    numeric: tuple[str, ...]
    baseline: tuple[str, ...]
    priors: tuple[NamedPrior, ...]
    rules: tuple[TauRule, ...]  # only those that were asked for
    tau2_r: float
    sigma2: float | None
    scale: bool
    transform: str | None  # of the covariates. None leaves them, unless they are raw counts
    family: str
    draws: object  # a path or a data frame, or None
    export: str | os.PathLike[str] | None

    @classmethod
    def parse(
        cls,
        *,
        response: str,
        interest: Names,
        adjust: Names = (),
        id: Names = (),
        factor: Names = (),
        numeric: Names = (),
        baseline: Names | None = None,
        prior: Names = (),
        tau2: Rules | None = None,
        tau2_r: float = 1,
        sigma2: float | None = None,
        scale: bool = True,
        transform: str | None = None,
        family: str = "gaussian",
        draws: object = None,
        export: str | os.PathLike[str] | None = None,
    ) -> Self:
        options = cls(
            response=str(response).strip(),
            interest=_items(interest),
            adjust=_items(adjust),
            id=_items(id),
            factor=_items(factor),
            numeric=_items(numeric),
            baseline=_items([baseline] if isinstance(baseline, str) else baseline),
            priors=tuple(map(NamedPrior.parse, dict.fromkeys(_items(prior, _OUTER_COMMA)))),
            rules=tuple(dict.fromkeys(map(TauRule.parse, _items(tau2)))),
            tau2_r=_variance("tau2_r", tau2_r),
            sigma2=None if sigma2 is None else _variance("sigma2", sigma2),
            scale=scale,
            transform=transform and _one_of("transform", transform, TRANSFORMS),
            family=_one_of("family", family, FAMILIES),
            draws=draws,
            export=export,
        )
        if not options.response:
            raise InputError("Name the column that holds the response.")
        if not options.interest:
            raise InputError("Name at least one column of interest.")
        if tau2 is not None and not options.names_priors:
            raise InputError("Give at least one rule for tau2, such as 1/p.")
        if len(options.id) > 2:
            raise InputError("Name one id column, or two where the tables differ: a,b.")
        if both := [name for name in options.factor if name in options.numeric]:
            raise InputError(f"{both[0]!r} cannot be both a factor and numeric.")
        if options.logistic and sigma2 is not None:
            raise InputError("A logistic model has no error variance. Leave out --sigma2.")
        return options

    @property
    def logistic(self) -> bool:
        return self.family == "binomial"

    @property
    def names_priors(self) -> bool:
        """Whether the user chose what to judge."""
        return bool(self.priors or self.rules) or self.draws is not None


def _items(value: Names | Rules | None, comma: str = ",") -> tuple[str, ...]:
    """A list as it is, a text split at its commas, or a lone value."""
    if value is None:
        return ()
    items = re.split(comma, value) if isinstance(value, str) else value
    texts = map(str, items) if isinstance(items, Iterable) else [str(items)]
    return tuple(text.strip() for text in texts if text.strip())


def _variance(name: str, value: float) -> float:
    try:
        number = float(value)
    except (TypeError, ValueError):
        number = math.nan
    low, high = CONSTANT_RANGE
    if not low <= number <= high:
        raise InputError(
            f"{name} must be a positive number, from {low:g} to {high:g}, not {value!r}."
        )
    return number


def _one_of(name: str, value: str, known: tuple[str, ...]) -> str:
    if value not in known:
        raise InputError(f"{name} cannot be {value!r}. {did_you_mean(str(value), known)}")
    return value

"""Rules for τ_p². They are parsed, never evaluated."""

import math
import re
from dataclasses import dataclass, field, replace
from typing import Literal, Self

import numpy as np

from prior_influence.errors import InputError
from prior_influence.model.arrays import Array

__all__ = ["DEFAULT_RULES", "ESTIMATED", "NUMBER", "POWER", "TauRule", "exponent", "tidy"]

DEFAULT_RULES = ("1", "1/p", "1/lambda_max", "reml")  # that real data are checked under
ESTIMATED = ("reml", "averaged")  # the rules under which Y has a say in τ_p²
MAX_ALPHA = 5
CONSTANT_RANGE = (1e-30, 1e30)

NUMBER = r"(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?"
POWER = rf"(?:\^(?P<power>-?{NUMBER}|\(-?{NUMBER}(?:/[1-9]\d*)?\)))?"
_CONSTANT = re.compile(rf"(?P<c>{NUMBER})")
_EIGENVALUE = re.compile(rf"(?P<c>{NUMBER})/lambda_?(?:max|1)")
_QUOTIENT = re.compile(rf"(?P<c>{NUMBER})/p{POWER}")
_PER_SAMPLE = re.compile(rf"(?:(?P<c>{NUMBER})\*?)?n/p{POWER}")
_PRODUCT = re.compile(rf"(?:(?P<c>{NUMBER})\*?)?p{POWER}")


def tidy(rule: object) -> str:
    """A rule's text with no spaces around its signs, and with ^ for every power."""
    text = re.sub(r"\s*([/*^()])\s*", r"\1", str(rule).strip().lower())
    return text.replace("**", "^").replace("sqrt(p)", "p^0.5")


def exponent(match: re.Match[str]) -> float:
    """The value of a match's `POWER`, which is 1 if it is absent."""
    top, _, bottom = (match.groupdict().get("power") or "1").strip("()").partition("/")
    return float(top) / float(bottom or 1)


@dataclass(frozen=True, order=True)
class TauRule:
    """τ_p² = c/p^alpha (`power`), c/λ_1 (`lambda_max`), its REML estimate, or `averaged` over.

    With `per_sample`, it is c·n/p^alpha, and `sized` makes it a `power` rule for one n.

    >>> [str(TauRule.parse(text)) for text in ["p^-1", "1 / p**1.5", "1e-3", "2/lambda_max"]]
    ['1/p', '1/p^1.5', '0.001', '2/lambda_max']
    """

    kind: Literal["power", "lambda_max", "reml", "averaged"]
    c: float = 1.0
    alpha: float = 0.0
    per_sample: bool = False
    written: "TauRule | None" = field(default=None, compare=False, repr=False)  # before `sized`

    @classmethod
    def parse(cls, rule: object) -> Self:
        text = tidy(rule)
        if text in ESTIMATED:
            return cls("reml" if text == "reml" else "averaged")
        signs = {_CONSTANT: 0, _EIGENVALUE: 0, _QUOTIENT: 1, _PER_SAMPLE: 1, _PRODUCT: -1}
        for pattern, sign in signs.items():
            if match := pattern.fullmatch(text):
                c, alpha = float(match["c"] or 1), sign * exponent(match)
                break
        else:
            raise InputError(
                f"{rule!r} is not a rule for tau2. Write c, c/p, c/p^alpha, c*n/p, c/lambda_max, "
                "reml or averaged, with numbers for c and alpha, such as 10/p^1.5."
            )
        if pattern is _PER_SAMPLE and not alpha:
            raise InputError(f"{rule!r} does not shrink with p. Write c*n/p^alpha with alpha > 0.")
        if c == 0:
            return cls("power", 0.0)
        low, high = CONSTANT_RANGE
        if not (low <= c <= high and 0 <= alpha <= MAX_ALPHA):
            raise InputError(
                f"{rule!r} is out of range. In c/p^alpha, take alpha from 0 to {MAX_ALPHA}, "
                f"and c = 0 or from {low:g} to {high:g}."
            )
        kind: Literal["power", "lambda_max"] = "lambda_max" if pattern is _EIGENVALUE else "power"
        # Rounded as they are written out, so that two rules with one text are one rule.
        return cls(kind, float(f"{c:.15g}"), abs(float(f"{alpha:.15g}")), pattern is _PER_SAMPLE)

    def __str__(self) -> str:
        if self.written:
            return str(self.written)
        if self.estimated:
            return self.kind
        if self.kind == "lambda_max":
            return f"{self.c:.15g}/lambda_max"
        top = f"{self.c:.15g}"
        if self.per_sample:
            top = "n" if self.c == 1 else f"{top}*n"
        return top + {0.0: "", 1.0: "/p"}.get(self.alpha, f"/p^{self.alpha:.15g}")

    @property
    def estimated(self) -> bool:
        """Whether Y has a say in τ_p²."""
        return self.kind in ESTIMATED

    def sized(self, n: int) -> Self:
        """The rule at this n. It keeps its text."""
        if not self.per_sample:
            return self
        return replace(self, c=self.c * n, per_sample=False, written=self)

    @property
    def fixed(self) -> bool:
        """Whether τ_p² is one positive number for all p."""
        return self.kind == "power" and self.alpha == 0 and self.c > 0

    def value(self, n: int, p: float, lambda_max: Array) -> Array:
        """τ_p² under a rule that Y has no say in, for each of some largest eigenvalues of G."""
        if self.kind == "lambda_max":
            return self.c / np.where(lambda_max > 0, lambda_max, np.inf)  # G = 0: τ is idle
        return np.full_like(lambda_max, self.sized(n).at(p))

    def at(self, p: float) -> float:
        """The value of a `power` rule."""
        return self.c / math.pow(p, self.alpha)

    def math(self) -> str:
        r"""The rule in the TeX that LaTeX and matplotlib share, without dollar signs.

        >>> print(TauRule.parse("1e-5/p^1.5").math())
        10^{-5}/p^{1.5}
        """
        if self.written:
            return self.written.math()
        if self.estimated:
            return r"\mathrm{REML}" if self.kind == "reml" else r"\mathrm{averaged}"
        digits, _, power = f"{self.c:g}".partition("e")
        if power:
            digits = ("" if digits == "1" else rf"{digits}\times") + f"10^{{{int(power)}}}"
        if self.per_sample:
            digits = "n" if self.c == 1 else f"{digits}n"
        if self.kind == "lambda_max":
            return rf"{digits}/\lambda_1"
        return digits + {0.0: "", 1.0: "/p"}.get(self.alpha, f"/p^{{{self.alpha:g}}}")

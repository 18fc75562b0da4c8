"""An experiment as frozen values. Two configs that mean the same give equal values."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, field, fields
from itertools import product
from math import prod
from typing import Any, Self

from prior_influence.config.sizes import SizeRule
from prior_influence.config.tau import TauRule
from prior_influence.laws.families import law_of
from prior_influence.laws.law import Law
from prior_influence.model.local_scales import (
    HorseshoePrior,
    LaplacePrior,
    LocalScalePrior,
    StudentPrior,
)
from prior_influence.model.priors import IndependentPrior
from prior_influence.model.shared_scale import HalfCauchyPrior, InverseGammaPrior

__all__ = ["POSTERIOR", "PRIOR_FAMILIES", "Experiment", "Model", "OwnClaim", "PriorLaw", "label"]

POSTERIOR = "posterior"  # among the metrics of a figure, it stands for the mean with its interval

PRIOR_FAMILIES: dict[str, type] = {
    "normal": IndependentPrior,
    "laplace": LaplacePrior,
    "t": StudentPrior,
    "horseshoe": HorseshoePrior,
    "half_cauchy": HalfCauchyPrior,
    "inverse_gamma": InverseGammaPrior,
}


@dataclass(frozen=True)
class Model:
    """How one cell's X and Y arise, and what its prior knows. See docs/config.md."""

    sigma2: float = 1.0
    tau2_r: float = 1.0
    beta: tuple[float, ...] = (1.0, -1.0)
    design: str = "normal"
    dense: float = 0.0
    sparse_count: int = 0
    sparse_effect: float = 1.0
    confounding: float | None = None
    confounder_effect: float = 1.0
    g: float | None = None
    sigma2_known: bool = True
    sigma2_prior: tuple[float, ...] | None = None
    links: tuple[str, ...] = ()

    @property
    def inflation(self) -> float:
        """The factor on t and τ_r² that turns the independent prior into the ridge g-prior."""
        return 1.0 if self.g is None else self.g + 1


@dataclass(frozen=True)
class PriorLaw:
    """The law of β_p: normal given scales ψ, which the family draws."""

    family: str = "normal"
    df: float | None = None
    shape: float | None = None

    @property
    def needs_columns(self) -> bool:
        """Whether each coefficient has its own scale, so that G is not enough."""
        return issubclass(PRIOR_FAMILIES[self.family], LocalScalePrior)

    def at(self, sigma2: float, tau2_r: float, tau2_p: Any) -> Any:
        """The prior with these variances."""
        parameters = [value for value in (self.df, self.shape) if value is not None]
        return PRIOR_FAMILIES[self.family](sigma2, tau2_r, tau2_p, *parameters)

    @property
    def entry(self) -> dict[str, Any]:
        return _given(self)


@dataclass(frozen=True)
class OwnClaim:
    """An entry under an experiment's `claims:`. It has a `slope` or a `level`."""

    metric: str
    slope: float | None = None
    level: float | None = None
    tolerance: float = 0.1
    from_p: int | None = None


@dataclass(frozen=True)
class Experiment:
    """A full grid. Every axis is sorted."""

    name: str
    seed: int
    replicates: int
    generators: dict[str, Law]
    n: tuple[SizeRule, ...]
    p: tuple[int, ...]
    tau2: tuple[TauRule, ...]
    model: dict[str, tuple[Any, ...]] = field(default_factory=dict)  # what is not `Model`'s default
    priors: dict[str, PriorLaw] = field(default_factory=lambda: {"normal": PriorLaw()})
    plugins: tuple[str, ...] = ()
    plot: tuple[str, ...] = ()
    claims: dict[str, OwnClaim] = field(default_factory=dict)

    def values(self, key: str) -> tuple[Any, ...]:
        """Those that a field of `Model` takes."""
        return self.model.get(key, (getattr(Model, key),))

    @property
    def models(self) -> list[Model]:
        """Each combination of the model's values, in the order of `axes`."""
        return [Model(*values) for values in product(*(self.values(f.name) for f in fields(Model)))]

    @property
    def axes(self) -> dict[str, tuple[Any, ...]]:
        """The columns that name a cell, in the order in which all results are stored."""
        model = {
            key.name: self.values(key.name)
            for key in fields(Model)
            if key.name in ("sigma2", "tau2_r") or len(self.values(key.name)) > 1
        }
        return {
            "generator": tuple(self.generators),
            "n_rule": self.n,
            "prior": tuple(self.priors),
            **model,
            "tau2": self.tau2,
            "p": self.p,
        }

    @property
    def shape(self) -> tuple[int, ...]:
        return (*map(len, self.axes.values()), self.replicates)

    @property
    def rows(self) -> int:
        return prod(self.shape)

    def paths(self) -> Iterator[tuple[str, Law, int, tuple[int, ...]]]:
        """Each generator and n, with the values of p that it meets under one rule for n."""
        found: dict[tuple[int, tuple[int, ...]], None] = {}
        for rule in self.n:
            for n in sorted({rule.at(p) for p in self.p}):
                found[n, tuple(p for p in self.p if rule.at(p) == n)] = None
        for name, law in self.generators.items():
            yield from ((name, law, n, p) for n, p in found)

    def to_dict(self) -> dict[str, Any]:
        """With plain values alone, for a table's metadata."""
        return asdict(self) | {"n": list(map(str, self.n)), "tau2": list(map(str, self.tau2))}

    @classmethod
    def from_dict(cls, plain: dict[str, Any]) -> Self:
        rebuilt: dict[str, Any] = {
            "generators": {name: law_of(**law) for name, law in plain["generators"].items()},
            "n": tuple(map(SizeRule.parse, plain["n"])),
            "tau2": tuple(map(TauRule.parse, plain["tau2"])),
            "model": {key: _tuples(values) for key, values in plain["model"].items()},
            "priors": {name: PriorLaw(**prior) for name, prior in plain["priors"].items()},
            "claims": {name: OwnClaim(**claim) for name, claim in plain["claims"].items()},
        }
        return cls(**{key: _tuples(value) for key, value in plain.items()} | rebuilt)

    def as_config(self) -> dict[str, Any]:
        """A config that holds this experiment and no other."""
        axes = {key.name: self.values(key.name) for key in fields(Model)}
        model = {key: values if values[1:] else values[0] for key, values in axes.items()}
        sparse = {"count": model.pop("sparse_count"), "effect": model.pop("sparse_effect")}
        model["sparse"] = sparse if {"sparse_count", "sparse_effect"} & set(self.model) else None
        grid = {
            "n": [rule.at(1) if rule.fixed else str(rule) for rule in self.n],
            "p": self.p,
            "tau2": list(map(str, self.tau2)),
            "generator": list(self.generators),
            "prior": list(self.priors),
            "model": _given(model),
            "plot": self.plot,
            "claims": {name: _given(claim) for name, claim in self.claims.items()},
        }
        config = {
            "seed": self.seed,
            "replicates": self.replicates,
            "plugins": self.plugins,
            "generators": {name: law.entry for name, law in self.generators.items()},
            "priors": {name: law.entry for name, law in self.priors.items() if name != "normal"},
            "experiments": {self.name: _given(grid)},
        }
        return _given(config)


def label(value: Any) -> Any:
    """A value of an axis as a table holds it: rules and vectors are text."""
    if isinstance(value, tuple):
        return f"[{', '.join(f'{item:.15g}' for item in value)}]"
    return str(value) if isinstance(value, SizeRule | TauRule) else value


def _given(values: Any) -> dict[str, Any]:
    items = values.items() if isinstance(values, dict) else asdict(values).items()
    return {key: value for key, value in items if value not in (None, (), {})}


def _tuples(value: Any) -> Any:
    return tuple(map(_tuples, value)) if isinstance(value, list | tuple) else value

"""From the merged YAML to a `Config`, or an error that names the key, value and remedy."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TypeVar

from pydantic import ValidationError

from prior_influence.config.combinations import check_combinations
from prior_influence.config.cost import check_limits
from prior_influence.config.entries import (
    ClaimEntry,
    ConfigEntry,
    Dataset,
    GeneratorEntry,
    Limits,
    Paper,
    PriorEntry,
)
from prior_influence.config.experiment import Experiment, Model, OwnClaim, PriorLaw
from prior_influence.config.values import Refusal
from prior_influence.errors import InputError, did_you_mean, refuse
from prior_influence.laws.families import law_of
from prior_influence.laws.law import MODIFIERS, Law

__all__ = ["Config", "keys_under", "parse_config", "parse_law"]

T = TypeVar("T")


@dataclass(frozen=True)
class Config:
    seed: int
    plugins: tuple[str, ...]
    experiments: dict[str, Experiment]
    datasets: dict[str, Dataset]
    papers: dict[str, Paper]
    limits: Limits = field(repr=False)  # no result depends on these


def parse_config(raw: object) -> Config:
    """Check a config, given as the maps and lists that YAML loads."""
    with keys_under(""):
        top = ConfigEntry.model_validate(raw)
    laws = {name: _law(f"generators.{name}", entry) for name, entry in top.generators.items()}
    priors = {"normal": PriorLaw()} | {name: _prior(name, e) for name, e in top.priors.items()}
    plugins = tuple(dict.fromkeys(top.plugins))
    experiments = {}
    for name, entry in top.experiments.items():
        where, model = f"experiments.{name}", top.model.given() | entry.model.given()
        experiments[name] = Experiment(
            name=name,
            seed=top.seed,
            replicates=entry.replicates or top.replicates,
            generators=_chosen(f"{where}.generator", entry.generator, laws),
            n=entry.n,
            p=entry.p,
            tau2=entry.tau2,
            model={
                key: model[key] for key in sorted(model) if model[key] != (getattr(Model, key),)
            },
            priors=_chosen(f"{where}.prior", entry.prior, priors),
            plugins=plugins,
            plot=tuple(dict.fromkeys(entry.plot)),
            claims={id: _claim(f"{where}.claims.{id}", own) for id, own in entry.claims.items()},
        )
        check_combinations(experiments[name])
    for name, paper in top.papers.items():
        _chosen(f"papers.{name}.experiments", paper.experiments, experiments)
    check_limits(experiments.values(), top.limits.cpu_hours, top.limits.disk_gb)
    return Config(top.seed, plugins, experiments, top.datasets, top.papers, top.limits)


def parse_law(where: str, entry: object) -> Law:
    """One entry under `generators:`."""
    with keys_under(where):
        checked = GeneratorEntry.model_validate(entry)
    return _law(where, checked)


@contextmanager
def keys_under(where: str) -> Iterator[None]:
    """Report pydantic's first complaint as one line, which starts with the path of its key."""
    try:
        yield
    except ValidationError as error:
        first = error.errors()[0]
        keys = [key for key in (where, *first["loc"]) if key and isinstance(key, str)]
        path, cause = ".".join(keys) or "config", first.get("ctx", {}).get("error", first["msg"])
        if isinstance(cause, Refusal):
            refuse(path, *cause.args)
        raise InputError(f"{path}: {cause}") from None


def _chosen(where: str, names: tuple[str, ...], defined: Mapping[str, T]) -> dict[str, T]:
    for name in names:
        if name not in defined:
            refuse(where, name, f"is not defined. {did_you_mean(name, defined)}")
    return {name: defined[name] for name in names}


def _law(where: str, entry: GeneratorEntry) -> Law:
    parameters = json.dumps(entry.model_extra, sort_keys=True)
    modifiers = {name: getattr(entry, name) for name in MODIFIERS}
    return law_of(entry.family, parameters=parameters, **modifiers).checked(where)


def _prior(name: str, entry: PriorEntry) -> PriorLaw:
    if name == "normal" and entry.family != "normal":
        refuse("priors", name, "is the article's prior. Give yours another name.")
    for key, family in [("df", "t"), ("shape", "inverse_gamma")]:
        value = getattr(entry, key)
        if value is None and entry.family == family:
            raise InputError(f"priors.{name}: the family {family!r} needs {key!r}. Add it.")
        if value is not None and entry.family != family:
            refuse(f"priors.{name}.{key}", value, f"is given, but only {family!r} takes {key!r}.")
    return PriorLaw(**dict(entry))


def _claim(where: str, entry: ClaimEntry) -> OwnClaim:
    if (entry.slope is None) == (entry.level is None):
        raise InputError(f"{where}: give `slope` or `level`, and not both.")
    return OwnClaim(**dict(entry))

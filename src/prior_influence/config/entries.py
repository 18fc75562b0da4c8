"""The keys of config.yaml, as pydantic models. docs/config.md describes each."""

from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field

from prior_influence.config.cost import CPU_HOURS
from prior_influence.config.experiment import PRIOR_FAMILIES
from prior_influence.config.sizes import MAX_N, MAX_P, SizeRule
from prior_influence.config.tau import DEFAULT_RULES, TauRule
from prior_influence.config.values import (
    AnyNumberOf,
    Axis,
    Entry,
    File,
    Flag,
    Listed,
    Named,
    Positive,
    Refusal,
    Text,
    as_tuple,
    between,
    one_of,
    parameter,
    parsed_by,
    whole_number,
)
from prior_influence.files import companions

__all__ = ["ConfigEntry", "Dataset", "ExperimentEntry", "Limits", "ModelEntry", "Paper"]

MAX_R = 100


def _vectors(value: object) -> tuple[object, ...]:
    """A list of numbers is one value, and a list of such lists an axis."""
    items = as_tuple(value)
    return items if any(isinstance(item, list | tuple) for item in items) else (items,)


def _few(beta: tuple[float, ...]) -> tuple[float, ...]:
    if len(beta) > MAX_R:
        raise Refusal(list(beta), f"has {len(beta)} entries. Use at most {MAX_R}.")
    return beta


def _pair(pair: tuple[float, ...]) -> tuple[float, ...]:
    if len(pair) != 2:
        raise Refusal(list(pair), "is not a pair. Write [a, b] for an inverse gamma IG(a, b).")
    return pair


def _latex(name: str) -> str:
    if not name.endswith(".tex"):
        raise Refusal(name, "is not LaTeX. Name a file that ends in .tex.")
    return name


Real = Annotated[float, between(-1e15, 1e15)]
Correlation = Annotated[float, between(-0.9999, 0.9999)]
Replicates = Annotated[int, whole_number(2, 10**6)]  # a Monte Carlo error needs two
Size = Annotated[int, whole_number(1, MAX_P)]
Rule = Annotated[TauRule, parsed_by(TauRule.parse, minimum=0)]
Beta = Annotated[Listed[Real], AfterValidator(_few)]
InverseGamma = Annotated[Listed[Annotated[float, between(0.01, 1e6)]], AfterValidator(_pair)]


class SparseEntry(Entry):
    """Y gains `effect` times each of the first `count` columns of C."""

    count: Axis[Annotated[int, whole_number(0, 1000)]]
    effect: Axis[Real] = (1.0,)


def _one_map(value: object) -> object:
    if isinstance(value, list):
        raise Refusal(
            value, "is a list. Put lists inside one map, as in {count: [1, 5], effect: 1}."
        )
    return value


class ModelEntry(Entry):
    """How X and Y arise, and what the prior knows. A list is an axis of the grid."""

    sigma2: Axis[Positive] = ()
    tau2_r: Axis[Positive] = ()
    beta: Annotated[Axis[Beta], BeforeValidator(_vectors)] = ()
    design: Axis[Annotated[str, one_of("normal", "centred", "intercept")]] = ()
    dense: Axis[Annotated[float, between(0, 1e15)]] = ()
    sparse: Annotated[SparseEntry | None, BeforeValidator(_one_map)] = None
    confounding: Axis[Annotated[float, between(-1, 1)]] = ()
    confounder_effect: Axis[Real] = ()
    g: Axis[Positive] = ()
    sigma2_known: Axis[Flag] = ()
    sigma2_prior: Annotated[Axis[InverseGamma], BeforeValidator(_vectors)] = ()
    links: Axis[Annotated[str, one_of("probit", "logit")]] = ()

    def given(self) -> dict[str, tuple[Any, ...]]:
        """The values of each field of `Model` that this entry sets."""
        values = {key: value for key, value in self if value and key not in ("sparse", "links")}
        if self.sparse:
            values |= {"sparse_count": self.sparse.count, "sparse_effect": self.sparse.effect}
        return values | ({"links": (self.links,)} if self.links else {})


class GeneratorEntry(Entry):
    """A law of C. Further keys are the parameters of its family."""

    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, Annotated[Any, AfterValidator(parameter)]] = Field(init=False)

    family: Text
    column_ar1: Correlation = 0.0
    factors: Annotated[int, whole_number(0, 1000)] = 0
    decay: Annotated[float, between(0, 5)] = 0.0
    row_ar1: Correlation = 0.0
    center: Flag = False


class PriorEntry(Entry):
    """A law of β_p. `tau2` is the square of its scale."""

    family: Annotated[str, one_of(*PRIOR_FAMILIES)]
    df: Annotated[float, between(0.5, 1e6)] | None = None
    shape: Annotated[float, between(1e-6, 1e6)] | None = None


class ClaimEntry(Entry):
    """A metric's slope on log-log axes, or its level at the largest p."""

    metric: Text
    slope: Real | None = None
    level: Real | None = None
    tolerance: Positive = 0.1
    from_p: Size | None = None


class ExperimentEntry(Entry):
    """A full grid."""

    n: Axis[Annotated[SizeRule, parsed_by(SizeRule.parse, minimum=1, maximum=MAX_N)]]
    p: Axis[Size]
    tau2: Axis[Rule]
    generator: Axis[Text]
    prior: Axis[Text] = ("normal",)
    replicates: Replicates | None = None
    model: ModelEntry = ModelEntry()
    plot: Listed[Text] = ()
    claims: Named[ClaimEntry] = Field(default_factory=dict)


class Dataset(Entry):
    """The arguments of `diagnose`."""

    samples: File
    covariates: File
    response: Text
    interest: Listed[Text]
    adjust: AnyNumberOf[Text] = ()
    tau2: Annotated[Axis[Rule], AfterValidator(lambda rules: tuple(map(str, rules)))] = ()
    tau2_r: Positive = 1.0
    sigma2: Positive | None = None
    scale: Flag = True
    id: AnyNumberOf[Text] = ()
    factor: AnyNumberOf[Text] = ()
    numeric: AnyNumberOf[Text] = ()
    baseline: Text | None = None

    def arguments(self) -> dict[str, Any]:
        return dict(self) | {"tau2": self.tau2 or DEFAULT_RULES}

    def files(self) -> list[str]:
        """With those that go with them, as a .fam does with a .bed."""
        paths = [self.samples, self.covariates]
        return [str(file) for path in paths for file in companions(path) if file.exists()]


class Paper(Entry):
    """A PDF on some experiments. With no `source`, the run writes its text."""

    experiments: Listed[Text]
    title: Text | None = None
    source: Annotated[File, AfterValidator(_latex)] | None = None
    optional: AnyNumberOf[Text] = ()  # experiments that it reports if the config has them
    datasets: AnyNumberOf[Text] = ()
    plugins: AnyNumberOf[File] = ()  # its own figures and values
    places: Named[Annotated[int, whole_number(0, 62)]] = Field(default_factory=dict)
    appendix: Flag = False  # whether the rest of the config goes to \addedresults, and there alone


class Limits(Entry):
    """How large a study may be."""

    cpu_hours: Positive = CPU_HOURS
    disk_gb: Positive = 20.0


class ConfigEntry(Entry):
    """config.yaml, or a file that is merged over it."""

    seed: Annotated[int, whole_number(0, 2**64 - 1)]
    replicates: Replicates
    model: ModelEntry = ModelEntry()
    plugins: AnyNumberOf[File] = ()
    generators: Named[GeneratorEntry] = Field(default_factory=dict)
    priors: Named[PriorEntry] = Field(default_factory=dict)
    experiments: Named[ExperimentEntry] = Field(default_factory=dict)
    datasets: Named[Dataset] = Field(default_factory=dict)
    papers: Named[Paper] = Field(default_factory=dict)
    limits: Limits = Limits()

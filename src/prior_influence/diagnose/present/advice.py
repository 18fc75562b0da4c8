"""What to use instead, in the data's own units, and for each tool whose default is not fine."""

from collections.abc import Iterator
from dataclasses import dataclass

from prior_influence.config.tau import CONSTANT_RANGE
from prior_influence.diagnose.judge.findings import Findings
from prior_influence.diagnose.judge.remedies import covariate_sd, effect_variance, is_fine, remedy
from prior_influence.diagnose.judge.verdicts import Effect
from prior_influence.diagnose.options import NamedPrior
from prior_influence.diagnose.present.code import SCRIPTS, bare_line
from prior_influence.diagnose.present.sentences import estimates
from prior_influence.methods.tools import TOOLS
from prior_influence.wording import series

__all__ = ["Advice", "advise"]

_REPORT = "Report the adjusted interval, which allows for what one variance cannot."


@dataclass(frozen=True)
class Advice:
    text: str
    prior: str | None = None  # the named prior that it replaces
    code: str | None = None  # a line to paste, if one holds on the user's files as they are
    effects: dict[str, Effect] | None = None  # what the advised prior gives


def advise(findings: Findings) -> Iterator[Advice]:
    yield _for_confounders(findings) if findings.confounders_to_widen else _in_words(findings)
    for named, prior in zip(findings.analysis.options.priors, findings.priors, strict=False):
        if named.kind in TOOLS and prior.verdict not in ("fine", "not judged"):
            yield _for_tool(findings, named)


def _in_words(findings: Findings) -> Advice:
    """The recommended τ_p², in words that agree with the verdicts."""
    analysis, tau2_p = findings.analysis, findings.reference.tau2_value
    if tau2_p == 0:
        return Advice("Leave the covariates out: the columns that are adjusted for span them.")
    if not findings.single_value or not is_fine(analysis, tau2_p):
        # A row can be fine by its own treatment of σ, as REML's and the tools' are.
        unknown = not findings.logistic and analysis.options.sigma2 is None
        any_fine = any(prior.verdict == "fine" for prior in findings.priors)
        lack = "No single prior variance for the covariates is fine on these data"
        if any_fine and unknown:
            lack += ", with an exponential prior on the error's sd"
        return Advice(f"{lack}. {_REPORT}")
    prior = _shrinkage(findings, covariate_sd(analysis, tau2_p), "each")
    rest = "and keep the prior on the effect of interest wide"
    return Advice(f"{_give(findings)} {prior}, {rest}.{_as_options(findings, tau2_p)}")


def _for_confounders(findings: Findings) -> Advice:
    found = remedy(findings.analysis, None, findings.confounders_to_widen)
    names = series([one.name for one in findings.adjusted.confounders])
    prior, effects = _shrinkage(findings, found.sd, "each other"), found.assessment.effects
    text = (
        f"{_give(findings)} {names} a wide prior, like the effect of interest, and {prior}. "
        f"That gives {estimates(findings, effects)}."
    )
    if found.assessment.verdict != "fine":
        text += f" No single prior variance comes nearer. {_REPORT}"
    return Advice(text, effects=effects)


def _give(findings: Findings) -> str:
    analysis = findings.analysis
    if analysis.options.names_priors and all(prior.verdict == "fine" for prior in findings.priors):
        return "Nothing needs to change. For a new model, give"
    linear_for_levels = analysis.design.response.is_binary and not findings.logistic
    return "In a linear model, give" if linear_for_levels else "Give"


def _shrinkage(findings: Findings, sd: float, each: str) -> str:
    if findings.p is None:
        return f"the random effect a covariance of {sd**2:.3g} times the kinship matrix"
    size = f"{sd:g} / sd(covariate)" if findings.analysis.options.scale else f"{sd:g}"
    units = "log odds" if findings.logistic else "the data's own units"
    return f"{each} covariate's effect a normal prior with sd {size}, in {units}"


def _as_options(findings: Findings, tau2_p: float) -> str:
    """A sentence with the options that give the advice back, unless they would be refused."""
    tau2_r, given = effect_variance(findings.analysis, tau2_p), findings.analysis.options.tau2_r
    if tau2_r is None:
        return ""
    low, high = CONSTANT_RANGE
    if not all(low <= variance <= high for variance in (tau2_p, tau2_r)):
        return " In these units the variances are past what --tau2 and --tau2-r take."
    text = f" Here that is --tau2 {tau2_p:.3g}"
    if tau2_r != given:
        text += f" --tau2-r {tau2_r:g}: a variance of {given:g} does not suit the effect"
    return f"{text}."


def _for_tool(findings: Findings, prior: NamedPrior) -> Advice:
    title, confounders = TOOLS[prior.kind].title, findings.confounders_to_widen
    found = remedy(findings.analysis, prior.kind, confounders)
    if not found.sd or (found.assessment.verdict != "fine" and not confounders):
        return Advice(f"No normal prior on the covariates mends it in {title}.", prior.text)
    effects = found.assessment.effects
    text = f"In {title}, such a prior gives {estimates(findings, effects)}"
    text += ", which is fine." if found.assessment.verdict == "fine" else "."
    script = SCRIPTS[prior.kind]
    if findings.analysis.options.export is None:
        text += f" Add --export DIR for the table that was used, and {script} to fit it."
    else:
        text += f" The exported {script} fits it."
    if line := bare_line(findings, prior.kind, found):
        names, code = line
        return Advice(f"{text} Or paste this line, where {names}:", prior.text, code, effects)
    return Advice(text, prior.text, None, effects)

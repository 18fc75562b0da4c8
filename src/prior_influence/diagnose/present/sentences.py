"""The findings in words, which the terminal, the notebook and the page share."""

import decimal
import math
from collections.abc import Iterator

import numpy as np

from prior_influence.diagnose.judge.findings import Findings
from prior_influence.diagnose.judge.verdicts import LEAST_MASS, Assessment, Effect
from prior_influence.diagnose.read.terms import Term
from prior_influence.wording import counted, series

__all__ = [
    "CAVEAT",
    "effect_label",
    "estimates",
    "figures",
    "finding",
    "headline",
    "key",
    "model",
    "odds_ratio",
    "of_interest",
    "table",
    "used",
    "verdicts",
    "warnings",
]

CAVEAT = (
    "No method can rule out a confounder that was not measured, and this one can miss a "
    "confounder that is spread over several covariates."
)
_INFLATED = 1.25  # times the adjusted log odds ratio
_UNBOUNDED = decimal.Context(Emax=decimal.MAX_EMAX, Emin=decimal.MIN_EMIN, traps=[])


def headline(findings: Findings) -> str:
    return " ".join(filter(None, [verdicts(findings), finding(findings)]))


def verdicts(findings: Findings) -> str:
    """Whether each prior that the user chose is fine."""
    options = findings.analysis.options
    titles = {"draws": "the prior behind the draws"} | {p.text: p.title for p in options.priors}
    for rule in options.rules:
        value = "from REML" if rule.kind == "reml" else rule
        titles[str(rule)] = f"the covariates' prior variance {value}"
    chosen = [prior for prior in findings.priors if prior.tau2 in titles]
    clauses = "; ".join(f"{titles[prior.tau2]} {_standing(findings, prior)}" for prior in chosen)
    return f"T{clauses[1:]}." if clauses else ""


def _standing(findings: Findings, prior: Assessment) -> str:
    if prior.verdict in ("fine", "reference"):
        return "is fine"
    if prior.verdict == "not judged":
        return f"cannot be judged, as {prior.reason}"
    inflation = _inflation(findings, prior) if findings.logistic and not prior.agrees else None
    if inflation and prior.verdict == "overconfident":  # the printed interval is not the narrow one
        return f"is not fine, as {inflation}"
    faults = filter(None, [prior.reason or _fault(findings, prior), inflation])
    return f"is not fine, as {', and '.join(faults)}"


def _fault(findings: Findings, prior: Assessment) -> str:
    answers = findings.adjusted.effects
    widest = max(_excess(effect, answers[name]) for name, effect in prior.effects.items())
    names = series([one.name for one in findings.adjusted.confounders])
    match prior.verdict:
        case "collapsed":
            return "it overwhelms the data"
        case "overconfident":
            return "its interval is too narrow or in the wrong place"
        case "too wide":
            return f"its interval is {_ratio(widest, 1)} times as wide as it need be"
        case "confounded" if names:
            return f"it leaves the effect confounded by {names}"
        case _:
            return "its interval misses most of the adjusted posterior"


def _excess(effect: Effect, answer: Effect) -> float:
    """The width over the averaged interval's, or over the adjusted one's if it misses the first."""
    if effect.reference_mass < LEAST_MASS:
        return effect.width_ratio / answer.width_ratio
    return effect.width_ratio


def _inflation(findings: Findings, prior: Assessment) -> str | None:
    for name, effect in prior.effects.items():
        answer = findings.adjusted.effects[name]
        if effect.mean / (answer.mean or math.nan) > _INFLATED:
            sizes = " to ".join(figures(findings, one)[0] for one in (answer, effect))
            return f"it inflates the odds ratio for {name} from {sizes}"
    return None


def finding(findings: Findings) -> str:
    """The adjusted effects in the data's units, and what they are adjusted for."""
    design, changes = findings.analysis.design, []
    for term in design.interest:
        mean, span = figures(findings, findings.adjusted.effects[term.name])
        step = f"for each unit of {term.name}"
        if term.levels:
            step = f"from {term.column} {term.baseline} to {term.level}"
        changes.append(f"{mean} {step} (95% interval {span})")
    response, change = design.response, f"changes by {' and by '.join(changes)}"
    if findings.logistic:
        text = f"The population-averaged odds ratio that {_event(response)} is"
        text += f" {' and '.join(changes)}"
    elif response.levels:
        text = f"The probability that {_event(response)} {change}"
    else:
        text = f"{response.name} {change}"
    if response.is_binary and not findings.logistic:
        gap = response.sd * float(np.ptp(design.standardised[:, -1]))
        text += ", in a linear model"
        if math.isclose(gap, 1):
            text += " for the probability"
    if suspects := findings.adjusted.confounders:
        names = series([f"{one.name} (probability {one.probability:.2f})" for one in suspects])
        without = estimates(findings, findings.reference.effects)
        text += f". This is adjusted for {names}, which may confound. "
        text += f"Without that adjustment it is {without}"
    return f"{text}."


def _event(response: Term) -> str:
    return f"{response.column} is {response.level}"


def effect_label(findings: Findings, term: Term) -> str:
    response = findings.analysis.design.response
    subject = response.name
    if response.levels:
        subject = f"{'odds ratio' if findings.logistic else 'probability'} that {_event(response)}"
    if term.levels:
        against = "over" if findings.logistic else "less"
        return f"{subject}, {term.column} {term.level} {against} {term.baseline}"
    return f"{subject} per unit of {term.name}"


def used(findings: Findings) -> str:
    return f"Used {counted(findings.n, 'sample')} and {_covariates(findings)}."


def _covariates(findings: Findings) -> str:
    return "their kinship matrix" if findings.p is None else counted(findings.p, "covariate")


def of_interest(findings: Findings) -> str:
    return series([*dict.fromkeys(term.column for term in findings.analysis.design.interest)])


def model(findings: Findings) -> Iterator[str]:
    """The model and its assumptions, for a reader who has not run the command."""
    analysis, design = findings.analysis, findings.analysis.design
    interest, known = of_interest(findings), ""
    if design.adjusted.size:
        known = f" It is adjusted for {series(analysis.options.adjust)}."
    kind, outcome = "linear", design.response.name
    assumed = "the effects are linear and add up. The errors are taken to be normal"
    if findings.logistic:
        kind, outcome = "logistic", f"whether {_event(design.response)}"
        assumed = "the effects are linear and add up on the scale of log odds"
    nuisance = "The covariates' effects are" if findings.p else "The kinship's random effect is"
    candidates = "covariate or principal component" if findings.p else "principal component"
    yield (
        f"This is a Bayesian {kind} regression of {outcome} on {interest}, with "
        f"{counted(findings.n, 'sample')} and {_covariates(findings)}.{known} {nuisance} shrunk "
        "towards 0 by a normal prior, and the answer is averaged over that prior's variance. "
        f"A {candidates} that may confound, since it predicts {interest} or the outcome, gets a "
        "wide prior of its own, in proportion to the evidence for it."
    )
    if findings.logistic:
        yield (
            "The odds ratios are population-averaged: they compare groups, and not two samples "
            "with the same covariates. A program's coefficient grows with the covariates' prior "
            "variance, which the data hardly fix. Covariates that the outcome itself changes would "
            "pull the odds ratios towards 1."
        )
    yield f"It assumes that the samples are otherwise independent, and that {assumed}. {CAVEAT}"


def warnings(findings: Findings) -> Iterator[str]:
    """They hold no path and no sample's id."""
    yield from findings.analysis.cautions()
    response = findings.analysis.design.response
    for prior in findings.priors:
        if prior.tau2 == "draws" and prior.verdict == "overconfident" and response.levels:
            yield (
                f"The draws are taken to be for the event that {_event(response)}. If the fit "
                "has the other level as its event, their signs are reversed."
            )


def table(findings: Findings, term: Term) -> list[list[str]]:
    """The headings, and a row for each prior and then for the two answers."""
    answer = Assessment("adjusted", math.nan, "reference", findings.adjusted.effects)
    rows = []
    for prior in (*findings.priors_with_reference, answer):
        one = prior.effects[term.name]
        estimate, interval = figures(findings, one)
        row = {
            "prior": prior.tau2,
            "variance": "" if math.isnan(prior.tau2_value) else f"{prior.tau2_value:.3g}",
            "odds ratio" if findings.logistic else "effect": estimate,
            "95% interval": interval,
            "population-averaged": _marginal(findings, one),
            "width": "" if math.isnan(one.width_ratio) else _ratio(one.width_ratio, 2),
            "sd/prior": "" if math.isnan(one.sd_ratio) else f"{one.sd_ratio:.2f}",
            "verdict": "the answer" if prior is answer else one.verdict,
        }
        if not findings.logistic:
            del row["population-averaged"]
        rows.append(row)
    return [list(rows[0]), *(list(row.values()) for row in rows)]


def _marginal(findings: Findings, one: Effect) -> str:
    marginal = Effect(mean=one.marginal_mean, lower=one.marginal_lower, upper=one.marginal_upper)
    estimate, interval = figures(findings, marginal)
    return f"{estimate} ({interval})" if estimate else ""


def key(findings: Findings) -> Iterator[str]:
    """A line for each word or symbol of the table that needs one."""
    what, columns = "of the prior on each covariate's effect", "every column"
    if findings.p is None:
        what, columns = "what multiplies the kinship matrix", "the response"
    scale = f"with {columns} scaled to sd 1"
    if not findings.analysis.options.scale:
        scale = "in the data's own units"
    if findings.logistic:
        scale = f"in log odds, {scale}" if findings.p else "in log odds"
        yield "odds ratio: as a tool prints it. In the last two rows it is population-averaged."
        yield "population-averaged: with the covariates averaged out, which is what is judged."
    yield f"variance: {what}, {scale}."
    yield "averaged: the posterior over all variances, which the others are judged against."
    found = "" if findings.adjusted.confounders else " No single one stood out."
    yield f"adjusted: the same, after a search for confounders among the covariates.{found}"
    yield "width: of the interval, as a multiple of the averaged one."
    yield "sd/prior: the effect's posterior sd, as a share of its prior sd."
    symbols = {
        "n/": "n: the number of samples.",
        "/p": "p: the number of covariates." if findings.p else "p: 1, for a kinship matrix.",
        "lambda_max": "lambda_max: the largest eigenvalue of the covariates' Gram matrix.",
        "reml": "reml: the variances that fit best, taken as known.",
    }
    rules = " ".join(map(str, findings.analysis.rules))
    yield " ".join(meaning for symbol, meaning in symbols.items() if symbol in rules)


def estimates(findings: Findings, effects: dict[str, Effect]) -> str:
    return " and ".join("{} ({})".format(*figures(findings, one)) for one in effects.values())


def figures(findings: Findings, effect: Effect) -> tuple[str, str]:
    """The estimate and its interval, which for a logistic model are odds ratios."""
    if math.isnan(effect.mean):
        return "", ""
    show = odds_ratio if findings.logistic else _rounded
    quarter = (effect.upper - effect.lower) / 4  # about one sd
    mean, lower, upper = (show(x, quarter) for x in (effect.mean, effect.lower, effect.upper))
    return mean, f"{lower} to {upper}"


def odds_ratio(value: float, sd: float) -> str:
    """exp(`value`), which may be past what a float holds, to the second digit of its error.

    >>> odds_ratio(0.7, 0.3), odds_ratio(0.007, 0.003), odds_ratio(1000, 30)
    ('2.01', '1.0070', '2e+434')
    """
    digits = max(2 - math.floor(math.log10(sd)), 1)
    ratio = _UNBOUNDED.exp(decimal.Decimal(value))
    return f"{ratio:,.0f}" if 10**digits <= ratio < 10**6 else f"{ratio:.{digits}g}"


def _rounded(value: float, sd: float) -> str:
    """`value` to the second digit of its error."""
    if not sd:
        return f"{value:.3e}"
    decimals = 1 - math.floor(math.log10(sd))
    value = round(value, decimals)
    if -6 <= decimals <= 7:
        return f"{value:z.{max(decimals, 0)}f}"
    return f"{value:.{math.floor(math.log10(abs(value))) + decimals}e}" if value else "0"


def _ratio(value: float, decimals: int) -> str:
    if value < 10:
        return f"{value:.{decimals}f}"
    return f"{value:,.0f}" if value < 1e6 else f"{value:.0e}"

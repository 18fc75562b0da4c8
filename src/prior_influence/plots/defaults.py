"""The metrics that an experiment's figure and table show, and the figure's caption."""

from collections.abc import Sequence

from prior_influence.claims.catalogue import tests_of
from prior_influence.claims.yours import YOURS
from prior_influence.config.experiment import POSTERIOR, Experiment
from prior_influence.plots.arrangement import arrange, numbers_on
from prior_influence.plots.labels import axis_label, metric_label
from prior_influence.plots.text import mixed
from prior_influence.plots.theory import predictions
from prior_influence.study.curve import Curve
from prior_influence.wording import series

__all__ = ["caption", "is_comparison", "shown_metrics"]

_COMPARED = ("bias", "covered", "width")
_LEFT = ("information", "sd_ratio", "width")  # of these, the first that all curves have
_RATES = ("gamma_step", "gamma_error", "gamma_max", "precision_gain", "mean_norm")  # and is tested
_ASKED_FOR = ("unknown_width_ratio", "probit_mean_norm", "logit_mean_norm")  # by the model

_NOUNS = {POSTERIOR: r"the posterior of $\beta_1$"}
_GUIDES = {"bias": "a bias of 0", "covered": "a coverage of 0.95"}


def is_comparison(grid: Experiment) -> bool:
    return bool(grid.method or grid.truth)


def shown_metrics(curves: Sequence[Curve]) -> list[str]:
    """Its `plot`, or the posterior, the information left, and what the grid was made to test."""
    grid = curves[0].experiment
    if grid.plot.metrics:
        return list(grid.plot.metrics)
    tests = [(claim, test) for curve in curves for claim, test in tests_of(curve)]
    claimed = [test.metric for claim, test in tests if claim.source == YOURS]
    if is_comparison(grid):
        return list(dict.fromkeys([*_COMPARED, *claimed]))
    tested = {test.metric for _, test in tests}
    everywhere = [m for m in (*_LEFT, *_RATES) if all(curve.has(m) for curve in curves)]
    left = [metric for metric in _LEFT if metric in everywhere] or ["sd_ratio"]
    rates = [m for m in _RATES if m in tested and (m in everywhere or left[0] == "information")]
    asked = [metric for metric in _ASKED_FOR if any(curve.has(metric) for curve in curves)]
    if any(_c_matters(curve) for curve in curves):
        asked.append("covered")
    wanted = [left[0], *(asked + claimed or rates[:1])]
    return [POSTERIOR, *(m for m in dict.fromkeys(wanted) if any(c.has(m) for c in curves))]


def _c_matters(curve: Curve) -> bool:
    model = curve.model
    return bool(model.dense or model.confounding is not None or model.sparse_count)


def caption(curves: Sequence[Curve]) -> str:
    """Of the experiment's own figure, in LaTeX."""
    grid, metrics = curves[0].experiment, shown_metrics(curves)
    (x, *_), by, _ = arrange(curves, metrics, grid.plot.x, grid.plot.by, grid.plot.panels)
    subject = series(_NOUNS.get(m) or mixed(metric_label(m, curves[0])) for m in metrics)
    if numbers_on(curves, x):
        along = f"against {mixed(axis_label(x))}"
    elif x == "tau2":
        along = r"for each rule for $\tau_p^2$"
    else:
        along = f"for each {mixed(axis_label(x))}"
    sentences = [
        rf"\textbf{{{subject[0].upper()}{subject[1:]} {along}.}}",
        "Points are means over the replicates, with bars of two Monte Carlo standard errors.",
    ]
    if "covered" in metrics or "rejects" in metrics:
        sentences.append("For a share, they are Wilson's interval.")
    if by and (x != "p" or is_comparison(grid)):
        sentences.append("The series are set a little apart, so that none hides another.")
    if POSTERIOR in metrics:
        sentences.append("The interval is drawn at its mean width.")
    if guides := [words for metric, words in _GUIDES.items() if metric in metrics]:
        sentences.append(f"Dotted lines mark {series(guides)}.")
    if x == "p" and any(predictions(curve, metric) for curve in curves for metric in metrics):
        sentences.append(
            "A thin line is a predicted value, or a predicted slope through the points that test "
            "it, and is dashed where the grid stops short of those."
        )
    return " ".join(sentences)

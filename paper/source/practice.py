"""Coverage under the conjugate prior and with σ² known, and a logistic model's default prior."""

import numpy as np
from replication.phrases import State, judged, percent, rule_name, span, states, table

from prior_influence.plots.labels import facets
from prior_influence.plugins import values
from prior_influence.report.latex import math_number, rounded, tabulars
from prior_influence.study.estimate import mean_and_mcse
from prior_influence.wording import series


@values("paper")
def conjugate(run):
    """Where the coverage ends, under a fixed multiple of σ²."""
    curves = [c for c in run.curves("unknown") if c.has("unknown_covered") and c.rule.fixed]
    if not (ends := [curve["unknown_covered"][-1].mean() for curve in curves if curve.rule.c]):
        return states({"conjugate": State.UNTESTED})
    return {"conjugate/covered": percent(ends)} | judged({"conjugate": max(ends) < 0.5})


@values("paper")
def known_variance(run):
    """The grids with σ² known: the span of each rule's coverage, over p."""
    experiments, spans = ("noise", "dense", "confounded"), {}
    for name in experiments:
        for group in facets(run.curves(name), ["tau2"]):
            shares = np.concatenate([curve["covered"].mean(axis=-1) for curve in group])
            shares = shares[np.isfinite(shares)]
            if shares.size:
                spans[name, str(group[0].settings["tau2"])] = span(100 * shares, 0)
    rules = list(dict.fromkeys(rule for _, rule in spans))
    body = [[name, *(spans.get((name, rule), "--") for rule in rules)] for name in experiments]
    pieces = tabulars("l" + "r" * len(rules), ["Truth", *map(rule_name, rules)], body)
    counts = dict.fromkeys(str(run.results[name].experiment.replicates) for name in experiments)
    files = (f"{name}/summary.csv" for name in experiments)
    return table("known", pieces, experiments, *files) | {"known/replicates": series(counts, "or")}


@values("paper")
def odds(run):
    """The geometric mean of the estimated odds ratio along p, under each method."""
    curves = run.curves("ours_odds") if "ours_odds" in run.results else []
    curves.sort(key=lambda curve: curve.method.name)
    names = ["logistic", "logistic_alone", "logistic_default"]
    if [curve.method.name for curve in curves] != names:
        return states({"odds": State.UNTESTED})
    first = curves[0]
    ours, alone, default = (np.exp(np.nanmean(c["posterior_mean"], axis=-1)) for c in curves)
    said = {
        "truth": rounded(np.exp(np.nanmean(first["posterior_mean"] - first["bias"])), trim=True),
        "default": series(map(rounded, default)),
        "alone": span(alone, 1),
        "ours": span(ours, 1),
        "p": series(f"${math_number(p)}$" for p in first.p),
        "mcse": rounded(max(mean_and_mcse(c["posterior_mean"])[1].max() for c in curves), 1),
        "n": first.n,
        "replicates": first.experiment.replicates,
    }
    held = max(default / alone) > 2 and max(abs(np.log(ours / alone))) < 0.2
    return {f"odds/{key}": value for key, value in said.items()} | judged({"odds": held})

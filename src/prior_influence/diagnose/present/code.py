"""A remedy as code for each tool: the argument that sets the prior, and a whole script round it.

Only names of letters, digits and single underscores ever get into code.
"""

import keyword
import re
from collections.abc import Sequence

from prior_influence.diagnose.judge.findings import Findings
from prior_influence.diagnose.judge.remedies import Remedy

__all__ = ["SCRIPTS", "bare_line", "script"]

SCRIPTS = {
    "rstanarm": "rstanarm.R",
    "brms": "brms.R",
    "inla": "inla.R",
    "bglr": "bglr.R",
    "bambi": "bambi_fit.py",
    "sklearn": "sklearn_fit.py",
}
_PLAIN = re.compile(r"[A-Za-z][A-Za-z0-9]*(_[A-Za-z0-9]+)*")
_RESERVED = {*keyword.kwlist, "function", "repeat", "next", "TRUE", "FALSE", "NULL", "NA", "NaN"}
_RESERVED |= {"Inf", "Intercept", "default", "common", "sigma"}  # those of R, and of the tools

_R = """\
d <- read.csv("data.csv")
covariates <- d[startsWith(names(d), "c_")]
effects <- names(d)[startsWith(names(d), "x_")]
wide <- c(%(wide)s)
"""
_FORMULA = """\
sds <- c(wide, sapply(covariates, function(column) %(sd)s))
formula <- reformulate(names(sds), "%(y)s")
"""
_DRAWS = """\
for (x in effects) cat(x, mean(draws[, x]), quantile(draws[, x], c(0.025, 0.975)), "\\n")
"""
_PYTHON = """
d = pd.read_csv("data.csv")
covariates = d.filter(regex="^c_")
effects = d.filter(regex="^x_").columns
wide = {%(wide)s}
"""
_SCRIPTS = {
    "rstanarm": f"""\
library(rstanarm)
{_R}{_FORMULA}
fit <- stan_glm(formula, data = d, family = %(family)s(), seed = 1,
  %(line)s)
draws <- as.matrix(fit)
{_DRAWS}""",
    "brms": f"""\
library(brms)
{_R}{_FORMULA}
fit <- brm(formula, data = d, family = %(single_trial)s(), seed = 1,
  %(line)s)
draws <- fixef(fit, summary = FALSE)
{_DRAWS}""",
    "inla": f"""\
library(INLA)
{_R}{_FORMULA}
fit <- inla(formula, data = d, family = "%(family)s",
  %(line)s)
print(fit$summary.fixed[effects, c("mean", "0.025quant", "0.975quant")])
""",
    "bglr": f"""\
library(BGLR)
{_R}X <- scale(d[names(wide)], scale = FALSE)  # centred columns mix faster
prior <- list(%(line)s)
prior$ETA[[1]]$saveEffects <- TRUE

set.seed(1)
saved <- tempfile()
run <- list(d$%(y)s, nIter = 50000, burnIn = 5000, saveAt = saved, verbose = FALSE)
fit <- do.call(BGLR, c(run, prior))
draws <- readBinMat(paste0(saved, "ETA_1_b.bin"))
colnames(draws) <- names(wide)
{_DRAWS}""",
    "bambi": f"""\
import bambi as bmb
import pandas as pd
{_PYTHON}sds = {{**wide, "I(matrix)": %(sd)s}}

if __name__ == "__main__":
    # The covariates are one term, since a formula cannot hold thousands.
    model = bmb.Model(
        "%(y)s ~ " + " + ".join(sds),
        d,
        family="%(single_trial)s",
        %(line)s,
        extra_namespace={{"matrix": covariates.to_numpy()}},
    )
    draws = model.fit(random_seed=1).posterior
    for name in effects:
        print(name, float(draws[name].mean()), *draws[name].quantile([0.025, 0.975]).values)
""",
    "sklearn": f"""\
import numpy as np
import pandas as pd
from sklearn.linear_model import BayesianRidge
{_PYTHON}X, y = d[list(wide)], d["%(y)s"]

# One variance serves all columns, so the covariates are shrunk in its place.
fit = %(line)s
for j, name in enumerate(effects):
    mean, half = fit.coef_[j], 1.96 * fit.sigma_[j, j] ** 0.5
    print(name, mean, mean - half, mean + half)
""",
}


def script(findings: Findings, tool: str, found: Remedy, y: str, wide: Sequence[str]) -> str:
    """For a table with the response `y`, the columns `wide`, and scaled covariates."""
    covariates = "as.matrix(covariates)" if tool == "bglr" else "covariates"
    return _SCRIPTS[tool] % {
        "y": y,
        "sd": f"{found.sd:g}",
        "wide": _pairs(tool, wide, found),
        "line": _line(findings, tool, found, "sds", covariates),
        "family": findings.analysis.options.family,
        "single_trial": "bernoulli" if findings.logistic else "gaussian",
    }


def bare_line(findings: Findings, tool: str, found: Remedy) -> tuple[str, str] | None:
    """What its names stand for, and the line, if the user's files are the table that was used."""
    design = findings.analysis.design
    effects = [term.name for term in design.interest]
    # Each change to the data leaves a note, beside those on the pairing and on the event.
    changed = len(design.notes) > 1 + bool(design.response.levels)
    if changed or findings.p is None or findings.confounders_to_widen:
        return None
    if not all(map(_is_plain, [*effects, *design.covariates.names])):
        return None

    sd, scaled = f"{found.sd:g}", findings.analysis.options.scale
    if tool in ("bambi", "sklearn"):
        each = f"{sd} / covariates.std()" if scaled else f"dict.fromkeys(covariates, {sd})"
        sds = f"{{{_pairs(tool, effects, found)}, **({each})}}"
        covariates = "covariates / covariates.std()" if scaled else "covariates"
    else:
        each = f"{sd} / sd(x)" if scaled else sd
        sds = f"c({_pairs(tool, effects, found)}, sapply(covariates, function(x) {each}))"
        covariates = "scale(covariates)" if scaled else "scale(covariates, scale = FALSE)"
    names = {
        "rstanarm": ", and they come last in the formula",
        "bglr": ", and `X` is the matrix of the columns of interest",
        "sklearn": ", and `X` holds the columns of interest, which come first in `coef_`",
    }
    meaning = f"`covariates` is their data frame{names.get(tool, '')}"
    return meaning, _line(findings, tool, found, sds, covariates)


def _is_plain(name: str) -> bool:
    return _PLAIN.fullmatch(name) is not None and name not in _RESERVED


def _pairs(tool: str, names: Sequence[str], found: Remedy) -> str:
    form = '"{}": {:g}' if SCRIPTS[tool].endswith(".py") else "{} = {:g}"
    return ", ".join(form.format(*pair) for pair in zip(names, found.wide, strict=True))


def _line(findings: Findings, tool: str, found: Remedy, sds: str, covariates: str) -> str:
    """`sds` is code for each slope's prior sd by name, and `covariates` for the scaled columns."""
    analysis, wide, sigma2 = findings.analysis, max(found.wide), f"{found.sigma2:g}"
    match tool:
        case "rstanarm":
            return f"prior = normal(0, {sds}, autoscale = FALSE)"
        case "brms":
            return f'prior = set_prior(sprintf("normal(0, %g)", {sds}), coef = names({sds}))'
        case "bambi":
            prior = 'bmb.Prior("Normal", mu=0, sigma=sd)'
            return f"priors={{name: {prior} for name, sd in {sds}.items()}}"
        case "inla":
            noise = f'prior = "pc.prec", param = c({analysis.response_sd:.3g}, exp(-1))'
            slopes = f"control.fixed = list(prec = as.list({sds}^-2))"
            if findings.logistic:
                return slopes
            return f"{slopes}, control.family = list(hyper = list(prec = list({noise})))"
        case "bglr":
            term = 'list(X = {}, model = "BRR", df0 = 1e9, S0 = 1e9 * {:g}^2)'
            terms = f"{term.format('X', wide)}, {term.format(covariates, found.sd)}"
            return f"ETA = list({terms}), df0 = 1, S0 = {sigma2}"
        case _:
            return (
                f"BayesianRidge(alpha_1=1e9, alpha_2=1e9 * {sigma2}, lambda_1=1e9, "
                f"lambda_2=1e9 * {wide:g}**2).fit(np.c_[X, {found.sd / wide:g} * {covariates}], y)"
            )

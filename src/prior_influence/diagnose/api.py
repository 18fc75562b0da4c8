"""The functions that users call."""

import os
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Unpack

import numpy as np

from prior_influence.diagnose.diagnosis import Diagnosis
from prior_influence.diagnose.fit.linear import Linear
from prior_influence.diagnose.fit.logistic import Logistic
from prior_influence.diagnose.options import Keywords, Options
from prior_influence.diagnose.present.sentences import finding
from prior_influence.diagnose.read.design import Design, build_design
from prior_influence.diagnose.read.draws import read_draws
from prior_influence.files import read_tables

if TYPE_CHECKING:
    import pandas as pd

__all__ = ["diagnose", "diagnose_files", "growth"]

_STEPS = 12
_GOLDEN = (5**0.5 - 1) / 2


def diagnose(samples: object, covariates: object, **keywords: Unpack[Keywords]) -> Diagnosis:
    """Estimate a few effects beside many covariates, and judge priors on those covariates.

    Each table is a data frame, a path, a NumPy array or a dict of columns. Rows are matched by
    id, or by position if neither table has ids. The tables are left unchanged, and bad input
    raises `InputError`.

    Args:
        samples: the response and other columns, with a row for each sample.
        covariates: the p covariates, with the samples in rows or in columns, or a kinship matrix.
        response: the name of the response.
        interest: the columns whose effects are wanted, as a list or joined by commas.
        adjust: columns with flat priors, as the intercept has.
        id: the column of ids, or two names where the tables differ.
        factor, numeric: named columns to read as factors, and as numbers.
        baseline: the level with which the others of a factor of interest are compared, or several.
        prior: priors to judge: `rstanarm`, `bambi`, `brms`, `inla`, `bglr`, `sklearn`, or
            `normal(0, SD)` on every coefficient, in the data's units.
        tau2: rules for τ_p² to judge: `c`, `c/p`, `c/p^alpha`, `c/lambda_max` or `reml`.
        tau2_r: the prior variance of each effect of interest under those rules. By default 1.
        sigma2: the error variance, if it is known.
        scale: whether the response, the columns of interest and the covariates are scaled to
            variance 1, as by default. The three variances above are on that scale.
        transform: of the covariates: `log-cpm`, `log` or `none`. Raw counts need one.
        family: `gaussian`, or `binomial` for a logistic model of a response with two levels.
        draws: posterior draws to judge, as a path or a data frame with a column for each effect.
        export: a folder for the table that was used, and a script for each tool.
    """
    options = Options.parse(**keywords)
    design = build_design(*read_tables(samples, covariates), options)
    draws = None if options.draws is None else read_draws(options.draws, design.interest)
    family = Logistic if options.logistic else Linear
    diagnosis = Diagnosis.of(family(design, options), draws)
    if options.export is not None:
        diagnosis.export(options.export)
    return diagnosis


def diagnose_files(
    samples: str | os.PathLike[str],
    covariates: str | os.PathLike[str],
    **keywords: Unpack[Keywords],
) -> Diagnosis:
    """`diagnose` on two files."""
    return diagnose(samples, covariates, **keywords)


def growth(samples: object, covariates: object, **keywords: Unpack[Keywords]) -> "pd.DataFrame":
    """The intervals as more covariates enter, with `diagnose`'s arguments.

    p takes about 12 log-spaced values. The subsets are nested, and each is spread evenly over
    the table's columns. The rows at each p are `Diagnosis.to_frame()` for that subset. The
    table's `attrs` hold the `answer`, `warnings`, `notes` and `shareable_notes` with all
    covariates. A kinship matrix gives the rows of the whole matrix alone, with no p.
    """
    import pandas as pd

    full = diagnose(samples, covariates, **keywords)
    smaller = (replace(full.analysis, design=one) for one in _subsets(full.analysis.design))
    frames = [Diagnosis.of(analysis).to_frame() for analysis in smaller]
    table = pd.concat([*frames, full.to_frame()], ignore_index=True)
    table.attrs = {
        "answer": finding(full),
        "warnings": list(full.warnings),
        "notes": list(full.notes),
        "shareable_notes": list(full.shareable_notes),
    }
    return table


def _subsets(design: Design) -> Iterator[Design]:
    """Of fewer covariates than the design has. A kinship matrix has none to take."""
    whole = len(design.covariates.names)
    # Multiples of the golden ratio leave near-equal gaps, however few of them are taken.
    order = np.argsort((np.arange(whole) - whole // 2) * _GOLDEN % 1)
    for p in np.unique(np.geomspace(1, whole or 1, _STEPS).round().astype(int))[:-1]:
        yield replace(design, covariates=design.covariates.subset(np.sort(order[:p])))

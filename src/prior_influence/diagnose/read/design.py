"""From two tables to the arrays of the model, refusing what cannot be analysed."""

from dataclasses import dataclass

import numpy as np

from prior_influence.diagnose.options import Options
from prior_influence.diagnose.read.covariates import (
    Covariates,
    blank_named_genotypes,
    read_covariates,
)
from prior_influence.diagnose.read.kinship import read_kinship, refuse_pairs
from prior_influence.diagnose.read.matching import match
from prior_influence.diagnose.read.notes import Notes
from prior_influence.diagnose.read.terms import Term, code_adjusted, code_terms
from prior_influence.diagnose.read.variables import Variable, read_variables
from prior_influence.errors import InputError
from prior_influence.files.table import Positions, Table
from prior_influence.model.arrays import Array
from prior_influence.wording import counted, listed

__all__ = ["MAX_SAMPLES", "Design", "build_design"]

MAX_SAMPLES = 5_000  # time grows as n³, and memory as n²
MAX_BINOMIAL_SAMPLES = 2_000  # a logistic fit takes many such steps
_SPARE_ROWS = 2  # one for each variance
_COLLINEAR = 1e-7  # the share of a column's length below which nothing is left of it


@dataclass(frozen=True)
class Design:
    """The arrays of y = Zα + Xβ_r + Cβ_p + ε, with what leads back to the data's units."""

    response: Term
    interest: tuple[Term, ...]  # one for each effect
    adjust: tuple[Term, ...]  # one for each number, and for each later level of a factor
    ids: tuple[str, ...]  # of the samples used, one for each row. They must not be published
    adjusted: Array  # (n, q): the columns of `adjust`, in the data's units
    flat: Array  # (n, k): an orthonormal basis of Z, the intercept and those columns
    standardised: Array  # (n, r + 1): [X y] with mean 0 and variance 1, even under --no-scale
    covariates: Covariates  # none, if a kinship matrix was given
    kinship: Array | None  # (n, n), centred on both sides. It stands for CC′/p
    notes: tuple[str, ...]
    shareable_notes: tuple[str, ...]  # the same, with no id and no path


def build_design(samples: Table, covariates: Table, options: Options) -> Design:
    notes = Notes()
    asked = [options.response, *options.interest, *options.adjust]
    refuse_pairs(covariates)
    sides = match(samples, covariates, options.id, asked, notes)
    variables = read_variables(sides, options, notes)
    blank_named_genotypes(sides[1], variables, notes)
    ids = [sides[0].ids[row] for row in sides[0].rows]
    used = _complete_rows(variables, ids, notes)
    _check_size(len(used), options)
    if options.logistic:
        variables[0] = _two_levels(variables[0], used)

    kinship = read_kinship(sides[1], used, notes)
    if kinship is None:
        matrix, used = read_covariates(sides[1], variables, used, options, notes)
    elif options.transform in (None, "none"):
        matrix = Covariates.none(len(used))
    else:
        raise InputError(f"{covariates.source} is a kinship matrix. Leave out --transform.")

    first_adjusted = 1 + len(options.interest)
    response, *interest = (variable.at(used) for variable in variables[:first_adjusted])
    # A factor contains the straight line, so it is the safe reading of batches 1, 2, 3.
    adjust = [
        (variable.as_factor() if variable.labels_groups(used) else variable).at(used)
        for variable in variables[first_adjusted:]
    ]
    terms, standardised = code_terms(response, interest, options.baseline, notes)
    adjust_terms, adjusted = code_adjusted(len(used), adjust, notes)
    flat = _flat_basis(adjusted)
    _check_rows(flat, len(terms) - 1, adjust)
    _check_collinearity(standardised - flat @ (flat.T @ standardised), terms, adjust, options)
    _note_copies(matrix, standardised, terms, options.scale, notes)
    return Design(
        response=terms[-1],
        interest=tuple(terms[:-1]),
        adjust=tuple(adjust_terms),
        ids=tuple(ids[i] for i in used),
        adjusted=adjusted,
        flat=flat,
        standardised=standardised,
        covariates=matrix,
        kinship=kinship,
        notes=notes.full,
        shareable_notes=notes.shareable,
    )


def _complete_rows(variables: list[Variable], ids: list[str], notes: Notes) -> Positions:
    gaps = np.isnan([variable.values for variable in variables])
    complete = np.flatnonzero(~gaps.any(axis=0))
    lacking = listed([v.name for v, gap in zip(variables, gaps, strict=True) if gap.any()])
    if dropped := [ids[i] for i in np.flatnonzero(gaps.any(axis=0))]:
        count = counted(len(dropped), "row")
        notes.add(f"Dropped {count} with a missing value of {lacking}", dropped)
    if len(complete) < (needed := 2 + _SPARE_ROWS):
        cause = f", of which {len(dropped):,} lack {lacking}" if dropped else ""
        raise InputError(
            f"Too few rows: the tables share {counted(len(ids), 'id')}{cause}. "
            f"At least {needed} complete rows are needed."
        )
    return complete


def _check_size(n: int, options: Options) -> None:
    limit = MAX_BINOMIAL_SAMPLES if options.logistic else MAX_SAMPLES
    if n > limit:
        raise InputError(
            f"{n:,} samples are past the limit of {limit:,} for the {options.family} family. "
            "Take a subset, or use a mixed-model program made for large n."
        )


def _two_levels(response: Variable, used: Positions) -> Variable:
    """The response of a logistic model, as a factor."""
    factor = response.as_factor()
    if len(levels := factor.at(used).levels) != 2:
        raise InputError(
            f"--family binomial needs a response with two levels, and {response.name!r} has "
            f"{counted(len(levels), 'value')}: {listed(levels)}."
        )
    return factor


def _flat_basis(adjusted: Array) -> Array:
    """An orthonormal basis of the intercept and these columns."""
    standardised = (adjusted - adjusted.mean(axis=0)) / adjusted.std(axis=0)
    columns = np.column_stack([np.ones(len(adjusted)), standardised])
    # The rank is taken, not assumed, since one factor is often nested in another.
    basis, lengths, _ = np.linalg.svd(columns, full_matrices=False)
    return basis[:, lengths > _COLLINEAR * lengths[0]]


def _check_rows(flat: Array, r: int, adjust: list[Variable]) -> None:
    n, rank = flat.shape
    if n < (needed := rank + r + _SPARE_ROWS):
        names = [f"{v.name} ({len(v.levels)} levels)" if v.levels else v.name for v in adjust]
        terms = listed(["the intercept", counted(r, "effect"), *names], 8)
        raise InputError(
            f"Too few rows: {n:,} are complete, but it takes {needed:,} to estimate the "
            f"variances after {terms}."
        )


def _check_collinearity(
    data: Array, terms: list[Term], adjust: list[Variable], options: Options
) -> None:
    """Refuse a standardised column of `data` that the earlier ones and the flat terms explain."""
    n = len(data)
    triangle = np.linalg.qr(data).R
    explained = np.abs(np.diag(triangle)) < _COLLINEAR * np.sqrt(n)
    if not explained.any():
        return
    j = int(explained.argmax())
    weights = np.linalg.solve(triangle[:j, :j], triangle[:j, j])
    causes = [terms[i].name for i in np.flatnonzero(np.abs(weights) > _COLLINEAR)]
    cause = listed([repr(name) for name in [*causes, *options.adjust]])
    if j < len(terms) - 1:
        raise InputError(
            f"The column of interest {terms[j].name!r} is collinear with {cause}, so "
            f"their effects cannot be told apart. {_collinearity_remedy(adjust)}"
        )
    if options.sigma2 is None and not options.logistic:
        raise InputError(
            f"The response {terms[j].name!r} is an exact linear function of {cause}, "
            "which leaves nothing from which to estimate sigma2."
        )


def _collinearity_remedy(adjust: list[Variable]) -> str:
    factors = [variable for variable in adjust if variable.levels]
    if not factors:
        return "Leave one of them out."
    finest = max(factors, key=lambda variable: len(variable.levels))
    return (
        f"If the {len(finest.levels):,} levels of {finest.name!r} are patients, litters or other "
        "units with several rows each, then the samples are not independent, and leaving it out "
        "would make the interval too narrow: average each unit's rows into one. If it is a "
        "quantity, name it in --numeric. Otherwise leave one of them out."
    )


def _note_copies(
    matrix: Covariates, data: Array, terms: list[Term], scaled: bool, notes: Notes
) -> None:
    """Point out a named column that stands among the covariates under another name."""
    correlations = data.T @ matrix.values / (len(data) * (1 if scaled else matrix.sds))
    for term, row in zip(terms, correlations, strict=True):
        if copies := [matrix.names[j] for j in np.flatnonzero(np.abs(row) > 1 - 1e-9)]:
            kept = f"Kept {counted(len(copies), 'covariate')} perfectly correlated with {term.name}"
            notes.add(f"{kept}: {listed(copies)}. Remove any that is a copy of it", shareable=kept)

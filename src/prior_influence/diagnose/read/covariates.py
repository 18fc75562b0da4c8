"""The matrix C, cleaned and standardised where it lies, so that it is held only once."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from prior_influence.diagnose.options import Options
from prior_influence.diagnose.read.matching import Matched
from prior_influence.diagnose.read.notes import Notes
from prior_influence.diagnose.read.variables import Variable
from prior_influence.errors import InputError
from prior_influence.files.numerals import LARGEST, check_codes, check_sizes
from prior_influence.files.plink import blank_minus_nines
from prior_influence.files.table import Positions
from prior_influence.model.arrays import Array
from prior_influence.wording import counted, listed

__all__ = ["Covariates", "blank_named_genotypes", "is_constant", "read_covariates"]

_ROUNDING = 4 * float(np.finfo(np.float64).eps)
_BLOCK_CELLS = 2**20
_LARGEST_CODE = 10  # of a genotype, a grade or a score
_COUNTS_SHARE = 0.1  # of the columns must pass it, so that an age among genotypes does not


@dataclass(frozen=True)
class Covariates:
    """The columns of C, with what leads back to the data's units."""

    values: Array  # (n, p), centred, and with variance 1 if they are scaled
    names: list[str]
    means: Array  # (p,), in the data's units
    sds: Array  # the same, with divisor n
    filled: Positions  # (p,): how many missing values were set to the mean

    @classmethod
    def none(cls, n: int) -> Self:
        return cls(np.empty((n, 0)), [], np.empty(0), np.empty(0), np.empty(0, dtype=np.intp))

    def subset(self, columns: Positions) -> "Covariates":
        names = [self.names[j] for j in columns]
        means, sds, filled = self.means[columns], self.sds[columns], self.filled[columns]
        return Covariates(self.values[:, columns], names, means, sds, filled)


def is_constant(low: Array, high: Array) -> NDArray[np.bool_]:
    """Whether columns with these extremes vary by no more than rounding, or hold nothing."""
    constant: NDArray[np.bool_] = ~(high - low > np.maximum(_ROUNDING * np.abs(high), 1 / LARGEST))
    return constant


def read_covariates(
    side: Matched, variables: list[Variable], used: Positions, options: Options, notes: Notes
) -> tuple[Covariates, Positions]:
    """The columns that vary, and those of the `used` samples that have most of them."""
    table, columns = side.table, _covariate_columns(side, variables, notes)
    rows = [side.rows[i] for i in used]
    values = table.numbers(rows, columns)
    if count := blank_minus_nines(values, table):
        notes.add(f"Read -9 as missing in {counted(count, 'value')} of the covariates")
    low, high = _extremes(values)
    if (np.fmax(-low, high) > LARGEST).any():
        check_sizes(values, table, rows, columns)
    check_codes(values, table, rows, columns, np.minimum(low, 0))  # a count may well be 999
    if _minus_one_is_missing(values, low, high):
        codes = (values == -1) & (low == -1) & (high <= 2)
        values[codes] = np.nan
        notes.add(f"Read -1 as missing in {counted(codes.sum(), 'genotype')} of the covariates")
        low, high = _extremes(values)

    if (lacking := _lack_most(values, empty_columns=int(np.isnan(low).sum()))).any():
        if lacking.all():
            raise InputError(f"Every sample lacks most of its covariates in {table.source}.")
        dropped = [side.ids[rows[i]] for i in np.flatnonzero(lacking)]
        samples = counted(len(dropped), "sample")
        notes.add(f"Dropped {samples} with most of the covariates missing", dropped)
        used, values = used[~lacking], _keep_columns(values.T, np.flatnonzero(~lacking)).T
        low, high = _extremes(values)

    names = np.array(table.names, dtype=object)[columns]
    constant = is_constant(low, high)
    if options.transform is None and _are_counts(values, low, high[~constant]):
        raise InputError(
            f"{table.source} looks like raw counts: whole numbers from {np.nanmin(low):,.0f} to "
            f"{np.nanmax(high):,.0f}. Adjusting for these misses what acts on their logarithms. "
            "Give --transform log-cpm for sequencing counts, --transform log for other skewed "
            "values, or --transform none to use them as they are."
        )
    if options.transform in ("log", "log-cpm"):
        notes.add(_take_logs(values, per_million=options.transform == "log-cpm"))
        constant |= is_constant(*_extremes(values))  # a gene with no reads stays out
    if constant.all():
        raise InputError(f"Every covariate in {table.source} is constant or empty in these rows.")
    if constant.any():
        count_text = counted(constant.sum(), "constant or empty covariate")
        notes.add(f"Dropped {count_text}", names[constant].tolist())
        names, values = names[~constant], _keep_columns(values, np.flatnonzero(~constant))
    return _standardise(values, names.tolist(), options.scale, notes), used


def blank_named_genotypes(side: Matched, variables: list[Variable], notes: Notes) -> None:
    """A marker that is named, and so taken out of the covariates, lacks a value where they do."""
    named = [v for v in variables if v.name in side.table.names and not v.declared]
    suspects = [v for v in named if np.fmin.reduce(v.values) == -1 and np.nanmax(v.values) <= 2]
    if not suspects:
        return
    values = side.table.numbers(side.rows, _covariate_columns(side, variables, Notes()))
    if _minus_one_is_missing(values, *_extremes(values)):
        for variable in suspects:
            variable.values[variable.values == -1] = np.nan
            notes.add(f"Read -1 as missing in {variable.name}")


def _covariate_columns(side: Matched, variables: list[Variable], notes: Notes) -> list[int]:
    """The columns that are neither labels nor among the `variables`."""
    table = side.table
    named = {variable.name for variable in variables} if table.has_header else set()
    taken = {variable.location.column for variable in variables if variable.location.side == 1}
    taken |= {j for j, name in enumerate(table.names) if name in named}
    if taken:
        notes.add(f"Took {listed([table.names[j] for j in sorted(taken)])} out of the covariates")
    others = sorted({*side.labels} - {*side.key} - taken)
    if labels := [name for j in others if (name := table.names[j])]:
        notes.add(f"Kept {listed(labels, 8)} out of the covariates, as labels of the samples")
    columns = [j for j in range(len(table.names)) if j not in taken and j not in side.labels]
    if not columns:
        raise InputError(f"{table.source} holds no covariates, beyond the columns that you named.")
    return columns


def _extremes(values: Array) -> tuple[Array, Array]:
    """Of each column, and NaN if it is empty."""
    return np.fmin.reduce(values), np.fmax.reduce(values)


def _minus_one_is_missing(values: Array, low: Array, high: Array) -> bool:
    """Whether most columns are genotypes from 0 to 2, or −1. Coded −1, 0, 1, they hold no 2."""
    in_range = ((low >= 0) | (low == -1)) & (high <= 2)
    if in_range.mean() <= 0.5 or (low == -2).any():  # changes in copy number run from −2 to 2
        return False
    has_both = in_range & (low == -1) & (high > 1)
    return bool(has_both.any()) and not ((values > -1) & (values < 0) & in_range).any()


def _lack_most(values: Array, empty_columns: int) -> NDArray[np.bool_]:
    """The samples that miss more than half of the covariates that others have."""
    if not np.isnan(values.min()):
        return np.zeros(len(values), dtype=bool)
    gaps = np.isnan(values).sum(axis=1, dtype=np.int32) - empty_columns
    lacking: NDArray[np.bool_] = 2 * gaps > values.shape[1] - empty_columns
    return lacking


def _are_counts(values: Array, low: Array, high: Array) -> bool:
    if (low < 0).any() or np.sum(high > _LARGEST_CODE) <= _COUNTS_SHARE * len(high):
        return False
    return not any((np.floor(row) < row).any() for row in values)


def _take_logs(values: Array, *, per_million: bool) -> str:
    """Replace the values by their logarithms, and say how."""
    least = np.fmin.reduce(values, axis=None)
    if least < 0:
        raise InputError(
            f"The covariates go down to {least:g}, which has no logarithm. "
            "If they are on a log scale already, leave out --transform."
        )
    if per_million:  # as limma's voom has it
        totals = np.array([np.nansum(row) for row in values])
        if empty := int(np.sum(totals == 0)):
            raise InputError(f"Every count is 0 in {counted(empty, 'sample')}. Leave those out.")
        values += 0.5
        values *= 1e6 / (totals[:, None] + 1)
        scale = "log2 counts per million"
    elif least == 0:
        values += 1
        scale = "log2(1 + value), since some are 0"
    else:
        scale = "log2(value)"
    np.log2(values, out=values)
    return f"Transformed the covariates to {scale}"


def _keep_columns(values: Array, kept: Positions) -> Array:
    """`values[:, kept]`, in the memory of `values`."""
    step = 1 + _BLOCK_CELLS // len(values)
    for start in range(0, len(kept), step):
        block = kept[start : start + step]
        values[:, start : start + len(block)] = values[:, block]
    return values[:, : len(kept)]


def _standardise(values: Array, names: list[str], scale: bool, notes: Notes) -> Covariates:
    means, missing = values.mean(axis=0), np.zeros(len(names), dtype=np.intp)
    if np.isnan(means).any():
        gaps = np.isnan(values)
        missing = gaps.sum(axis=0)
        np.copyto(values, 0, where=gaps)
        means = values.sum(axis=0) / (len(values) - missing)
        np.copyto(values, means, where=gaps)
        filled = f"Filled in {counted(missing.sum(), 'missing value')} with the column's mean"
        gappy = [names[j] for j in np.flatnonzero(missing)]
        notes.add(f"{filled}, in {listed(gappy)}", shareable=filled)
    values -= means
    sds = np.sqrt(np.einsum("ij,ij->j", values, values) / len(values))
    if scale:
        values *= 1 / sds
    return Covariates(values, names, means, sds, missing)

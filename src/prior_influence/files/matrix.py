"""A file as one matrix, with no second table to match."""

import os

from prior_influence.errors import InputError
from prior_influence.files.formats import read_table
from prior_influence.files.ids import find_candidates
from prior_influence.files.numerals import check_sizes
from prior_influence.files.plink import blank_minus_nines
from prior_influence.model.arrays import Array

__all__ = ["read_matrix"]

_REACH = 3  # the leading columns that may hold ids under any name


def read_matrix(path: str | os.PathLike[str]) -> Array:
    """The numbers in a file, as float64 (samples, columns), with NaN where they are missing.

    Ids, row numbers and PLINK's pedigree columns are left out. The samples are the file's rows,
    unless its format says otherwise.
    """
    table = read_table(path)
    found = find_candidates(table, _REACH)
    ids = found.likeliest
    labels = found.labels.union(ids.columns if ids else ())
    rows = [row for row in range(table.height) if not ids or ids.ids[row]]
    columns = [j for j in range(len(table.names)) if j not in labels]
    if not rows or not columns:
        raise InputError(f"{table.source} holds ids, but no numbers.")

    if table.samples_in_columns:
        table, rows, columns = table.transposed([""] * table.height), columns, rows
    values = table.numbers(rows, columns)
    check_sizes(values, table, rows, columns)
    blank_minus_nines(values, table)
    return values

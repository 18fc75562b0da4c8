"""The two tables with a sample in each row, and an account of how their rows were paired."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from prior_influence.diagnose.read.notes import Notes
from prior_influence.errors import InputError
from prior_influence.files import Table
from prior_influence.files.ids import Key
from prior_influence.files.pairing import Pairing, pair
from prior_influence.wording import counted, listed

__all__ = ["Matched", "match"]

_ROLES = "the table of samples", "the table of covariates"  # for notes that hold no path


@dataclass(frozen=True)
class Matched:
    """A table with a sample in each row, and the rows of those that both tables hold."""

    table: Table
    rows: list[int]
    ids: list[str]  # of all its rows
    labels: Collection[int]  # the columns that are not data
    key: Collection[int] = ()  # those of them that hold the ids
    mirrored: bool = False  # its header holds the same ids as its rows


def match(
    samples: Table, covariates: Table, ids: Sequence[str], variables: list[str], notes: Notes
) -> tuple[Matched, Matched]:
    """The samples that both tables hold, in the order of the first."""
    pairing = pair(samples, covariates, ids, variables)
    link = pairing.link
    ours = Matched(samples, list(link.rows), link.ours.ids, link.ours.columns)
    if link.theirs.in_header:
        theirs = _in_columns(covariates, pairing)
    else:
        theirs = _in_rows(covariates, pairing)

    count = counted(len(link.rows), "sample")
    if link.by_position:
        reason = "as you asked" if ids else "since neither table has ids"
        notes.add(f"Paired {count} by position, {reason}")
    else:
        notes.add(
            f"Matched {count} by id: {samples.source} ({link.ours.place}) "
            f"with {covariates.source} ({link.theirs.place})",
            shareable=f"Matched {count} by id",
        )
    if link.respelled:
        notes.add(
            f"Matched {counted(len(link.respelled), 'id')} apart from case, leading zeros or "
            "what R changes in a name",
            [f"{ours.ids[row]} = {theirs.ids[link.rows[row]]}" for row in link.respelled],
        )
    for side, key, role in zip((ours, theirs), link.keys, _ROLES, strict=True):
        _note_table(side, key, role, notes)
    return ours, theirs


def _in_rows(table: Table, pairing: Pairing) -> Matched:
    ours, key = pairing.link.keys
    corner = table.names[key.columns[0]] if key.columns and table.has_header else ""
    if corner in ours.rows and corner not in key.rows and corner != ours.name:
        raise InputError(
            f"{table.source} starts with the sample {corner!r}. "
            "Add a header that names its columns."
        )
    rows = list(pairing.link.rows.values())
    return Matched(table, rows, key.ids, pairing.labels, key.columns, pairing.mirrored)


def _in_columns(table: Table, pairing: Pairing) -> Matched:
    """The table turned, so that what names its rows names the covariates."""
    rows = list(pairing.link.rows.values())
    paired = set(rows)
    keys = [key for key in pairing.theirs.keys if paired.isdisjoint(key.columns)]
    key = replace(pairing.theirs, keys=keys).likeliest or next(iter(keys), None)
    names = key.ids if key else [f"covariate {row + 1}" for row in range(table.height)]
    unused = {*pairing.labels, *(key.columns if key else ())} - paired
    ids = ["" if j in unused else name for j, name in enumerate(pairing.link.theirs.ids)]
    unnamed = {j for j, name in enumerate(names) if not name}
    return Matched(table.transposed(names), rows, ids, labels=unnamed)


def _note_table(side: Matched, key: Key, role: str, notes: Notes) -> None:
    """The rows that are left out, and how the table was read."""

    def note(text: str, private: Sequence[str] = ()) -> None:
        """In `text`, {} stands for the table."""
        with_path, with_role = (text.replace("{}", name, 1) for name in (side.table.source, role))
        notes.add(with_path, private, shareable=with_role)

    paired = set(side.rows)
    if alone := [name for row, name in enumerate(side.ids) if name and row not in paired]:
        note(f"Left out {counted(len(alone), 'unmatched id')}, only in {{}}", alone)
    if not key.in_header and (blank := side.ids.count("") - len(key.summaries)):
        note(f"Left out {counted(blank, 'row')} of {{}} with no id")
    if key.summaries:
        note(f"Left out the row {listed(key.summaries)} at the foot of {{}}")
    for text in side.table.notes:
        note(text)

"""Delimited text files, plain or compressed."""

import bz2
import csv
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any

from prior_influence.errors import InputError
from prior_influence.files.header import Header
from prior_influence.files.numerals import is_value
from prior_influence.files.rows import Record, head, join_cells, read_records, split_cells
from prior_influence.files.table import Table

__all__ = ["OPENERS", "read_delimited", "read_lines", "read_sampler_csv", "read_spaced"]

# In order of precedence, since a file with tabs or semicolons may also hold decimal commas.
_SEPARATORS = "\t;,"
_CHUNK_BYTES = 2**16  # decoded at once. With Python's 8 kB, wide rows take over twice as long
_QUOTED = re.compile(r'"[^"]*"')
# One # may start a header, as NumPy and PLINK write it. Those with ! are GEO's.
_COMMENT = ("##", "```", "!Series_", "!Sample_", "!series_matrix_")


def _open_zipped(path: Path, mode: str, encoding: str) -> IO[str]:
    try:
        with zipfile.ZipFile(path) as archive:
            # macOS adds hidden files of its own.
            files = [name for name in archive.namelist() if not re.search(r"(^|/)\.|/$", name)]
            if len(files) != 1:
                raise OSError(f"it holds {len(files)} files, and must hold one")
            return io.TextIOWrapper(archive.open(files[0]), encoding)
    except RuntimeError as error:  # a password, or an unknown method
        raise OSError(error) from None


OPENERS: dict[str, Callable[..., Any]] = {
    ".gz": gzip.open,
    ".bgz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zip": _open_zipped,
}


def read_delimited(path: Path) -> Table:
    top = head(read_lines(path))
    if not top:
        raise InputError(f"{path} is empty.")
    if _mixes_spaces_and_tabs(top):
        return read_records(str(path), lambda: read_spaced(path), " ")
    separator = _find_separator(path, top)
    return read_records(str(path), lambda: _records(path, separator), separator)


def read_sampler_csv(path: Path) -> Table:
    """A CSV file with its header first, less the comments and the warm-up that CmdStan writes."""
    ends = (line for line, text in read_lines(path) if text.startswith("# Adaptation terminated"))
    warm_up = next(ends, 0)

    def records() -> Iterator[Record]:
        rows = (row for row in _records(path, ",") if not row.text.startswith("#"))
        return chain(islice(rows, 1), (row for row in rows if row.line > warm_up))

    names = split_cells(next(records(), Record(0, "")).text, ",")
    return read_records(str(path), records, ",", header=Header(1, names))


def read_lines(path: Path) -> Iterator[Record]:
    """The numbered lines of a text file, but for comments."""
    try:
        with OPENERS.get(path.suffix.lower(), open)(path, "rt", encoding="utf-8") as file:
            file._CHUNK_SIZE = _CHUNK_BYTES
            for line, text in enumerate(file, start=1):
                text = text.removeprefix("\ufeff")  # quicker than the codec that does it
                if not text.startswith(_COMMENT):
                    yield Record(line, text)
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it as CSV in UTF-8.") from None
    except (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile) as error:
        raise InputError(f"Cannot read {path}: {error}.") from None


def _mixes_spaces_and_tabs(texts: list[str]) -> bool:
    """Whether both separate the cells of these rows, as PLINK allows."""
    if not any("\t" in text for text in texts) or not any(" " in text for text in texts):
        return False
    first, *rest = (text.split() for text in texts)
    no_header = len(first) > 2 and all(map(is_value, first[2:]))
    one_width = all(len(row) == len(first) for row in rest)
    return one_width and (first[0] in ("FID", "#FID") or no_header)


def read_spaced(path: Path) -> Iterator[Record]:
    """Records as PLINK reads them, with any white space between the cells."""
    return (Record(line, " ".join(text.split())) for line, text in read_lines(path))


def _find_separator(path: Path, top: list[str]) -> str:
    """The separator that gives most of the `top` lines one width, or else a space."""
    texts = [_QUOTED.sub("x", text) for text in top]

    def agreement(separator: str) -> int:
        counts = Counter(text.count(separator) for text in texts)
        del counts[0]
        # R's header is one cell short.
        return max((counts[count] + min(counts[count - 1], 1) for count in counts), default=0)

    best = max(_SEPARATORS, key=agreement)
    below_any_title = texts[len(texts) // 2 :]
    if 2 * sum(best in text for text in below_any_title) > len(below_any_title):
        return best
    if len(texts[-1].split()) > 1:
        return " "
    raise InputError(
        f"{path} has only one column. Separate its columns by commas, semicolons or tabs."
    )


def _records(path: Path, separator: str) -> Iterator[Record]:
    quoted_id = re.compile(rf'"([^"{separator}]+)"')
    lines = read_lines(path)
    for line, text in lines:
        if separator == " ":
            text = text.strip()
        last_quote = text.rfind('"')
        if match := quoted_id.fullmatch(text, 0, last_quote + 1):
            text = match[1] + text[last_quote + 1 :]  # as R writes: spared the slow parser
        elif last_quote >= 0:
            # The parser takes further lines if a quoted cell runs on.
            source = chain([text], (record.text for record in lines))
            try:
                cells = next(csv.reader(source, delimiter=separator, skipinitialspace=True))
                if cells[-1].endswith("\n") and cells[-1].count("\n") > 1:
                    raise csv.Error
            except csv.Error:
                raise InputError(f"{path}, line {line}: a quotation mark is not closed.") from None
            yield Record(line, join_cells(cells, separator))
            continue
        yield Record(line, re.sub("  +", " ", text) if separator == " " else text)

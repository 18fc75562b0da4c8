"""The memory and time that a job declares to a cluster, from its size, with room to spare."""

import os
from collections.abc import Callable, Collection, Iterable
from dataclasses import replace
from math import ceil
from typing import Any

from prior_influence.config.experiment import Experiment
from prior_influence.laws.chunks import Chunk
from prior_influence.laws.draw import MOST_ENTRIES
from prior_influence.study.jobs import ROW_BYTES, Piece, spectra_seconds

__all__ = ["SMALL", "each", "for_bundle", "for_draw", "for_files", "for_spectra", "for_tables"]

Resources = dict[str, int]


def _resources(memory: float, seconds: float) -> Resources:
    """From the bytes and seconds beyond what it takes to start Python."""
    return {"mem_mb": 700 + ceil(memory / 1e6), "runtime": 10 + ceil(5 * seconds / 60)}


SMALL = _resources(0, 0)


def each(of_job: Callable[[Any], Resources]) -> dict[str, Callable[[Any], int]]:
    """For a rule whose jobs differ. Snakemake takes a function of the wildcards for each key."""
    return {"mem_mb": lambda w: of_job(w)["mem_mb"], "runtime": lambda w: of_job(w)["runtime"]}


def for_draw(chunk: Chunk) -> Resources:
    rows = chunk.n + chunk.law.factors
    matrices = 10 + len(chunk.p) * bool(chunk.law.decay)
    return _resources(8 * rows * (matrices * rows + 8192) + chunk.law.held_bytes, chunk.seconds)


def for_spectra(chunk: Chunk) -> Resources:
    seconds = len(chunk.replicates) * spectra_seconds(chunk.law, chunk.n, chunk.p)
    return _resources(_held(chunk), seconds)


def for_bundle(pieces: list[Piece], seconds: float) -> Resources:
    """It goes through its pieces one at a time. C is held a few times over, where it is used."""
    held = 0
    for piece in pieces:
        chunk, columns = piece.chunk, 0
        if piece.needs_columns:
            chunk = replace(chunk, replicates=range(1))
            columns = 60 * min(chunk.n * chunk.p[-1], MOST_ENTRIES)
        held = max(held, _held(chunk) + columns)
    return _resources(held + ROW_BYTES * sum(piece.rows for piece in pieces), seconds)


def _held(chunk: Chunk) -> int:
    stored = 4 * len(chunk.replicates) * chunk.law.stored_bytes(chunk.n, chunk.p)
    return 20 * 8 * chunk.n**2 + stored + chunk.law.held_bytes


def for_tables(grids: Collection[Experiment], drawn: bool = False) -> Resources:
    rows = sum(grid.rows for grid in grids)
    cells = sum(grid.cells for grid in grids)
    seconds = 2e-5 * rows + (0.01 if drawn else 0.002) * cells
    return _resources(4 * ROW_BYTES * rows + 2e4 * cells, seconds)


def for_files(files: Iterable[str]) -> Resources:
    """A byte of PLINK's holds four entries, which become 32 bytes, and are copied once."""
    size = sum(map(os.path.getsize, files))
    return _resources(64 * size, size / 5e6)

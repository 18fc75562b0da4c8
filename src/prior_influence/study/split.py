"""How an experiment is split into jobs: chunks to draw, and bundles of their pieces to evaluate."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from prior_influence.config.cost import LARGE_N, decompose_seconds, evaluate_seconds
from prior_influence.config.experiment import Experiment
from prior_influence.laws.chunks import Chunk

__all__ = ["Bundle", "Piece", "bundles", "chunks"]

_JOB_SECONDS = 10.0  # long against a job's start, and short enough to share out among cores
_CHUNK_BYTES = 64 * 2**20


def chunks(grid: Experiment) -> Iterator[Chunk]:
    """A chunk's size follows from its cost alone, so more replicates leave full chunks alone."""
    for name, law, n, p in grid.paths():
        fits = min(_JOB_SECONDS / law.seconds(n, p), _CHUNK_BYTES / law.stored_bytes(n, p))
        for replicates in _cut(range(grid.replicates), fits):
            yield Chunk(grid.seed, law, n, p, replicates, name)


def _cut(replicates: range, fits: float) -> list[range]:
    size = max(1, int(fits))
    return [replicates[start : start + size] for start in range(0, len(replicates), size)]


class Piece(NamedTuple):
    """Some replicates of a chunk, and the file with its Gram matrices or their spectra."""

    file: str
    chunk: Chunk
    wanted: range


class Bundle(NamedTuple):
    """Pieces to evaluate under the models, priors and rules of `part`."""

    part: Experiment
    pieces: list[Piece]

    @property
    def seconds(self) -> float:
        return sum(len(wanted) * _seconds(self.part, chunk) for _, chunk, wanted in self.pieces)


def bundles(grid: Experiment, files: Sequence[tuple[str, Chunk]]) -> Iterator[Bundle]:
    """Small pieces share a job. A large one has its own, which no other edit disturbs."""
    for part in _parts(grid):
        small, total = [], 0.0
        for file, chunk in files:
            each = _seconds(part, chunk)
            for wanted in _cut(chunk.replicates, _JOB_SECONDS / each):
                if each * len(wanted) > _JOB_SECONDS / 3:
                    yield Bundle(part, [Piece(file, chunk, wanted)])
                    continue
                small.append(Piece(file, chunk, wanted))
                total += each * len(wanted)
                if total > _JOB_SECONDS / 3:
                    yield Bundle(part, small)
                    small, total = [], 0.0
        if small:
            yield Bundle(part, small)


def _parts(grid: Experiment) -> Iterator[Experiment]:
    """What `evaluate` needs of a grid. Sampling is slow, so each prior and rule is kept apart."""
    bare = replace(grid, replicates=0, generators={}, n=(), p=(), plot=(), claims={})
    if quick := {name: law for name, law in grid.priors.items() if not law.needs_columns}:
        yield replace(bare, priors=quick)
    for name in sorted(grid.priors.keys() - quick.keys()):
        yield from (replace(bare, priors={name: grid.priors[name]}, tau2=(t,)) for t in grid.tau2)


def _seconds(part: Experiment, chunk: Chunk) -> float:
    """For one replicate."""
    spectra = decompose_seconds(chunk.law, chunk.n, chunk.p) if chunk.n < LARGE_N else 0
    return spectra + evaluate_seconds(part, chunk.law, chunk.n, chunk.p)

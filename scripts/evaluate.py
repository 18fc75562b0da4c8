"""Compute every metric for some pieces of chunks."""

from prior_influence.pipeline import cache
from prior_influence.pipeline.job import job
from prior_influence.study.evaluate import evaluate
from prior_influence.study.results import Measured
from prior_influence.study.split import Piece
from prior_influence.usercode import files_of


def measure(piece: Piece) -> Measured:
    arrays = cache.read(piece.file)
    return evaluate(grid, piece.chunk, arrays.get("grams", arrays), piece.wanted)


grid, pieces = snakemake.params.grid, snakemake.params.pieces
laws = {piece.chunk.law for piece in pieces}
reads = files_of(*grid.plugins) + [file for law in laws for file in law.files]
with job(snakemake, reads=reads) as (metrics,):
    cache.write_measured(map(measure, pieces), metrics)

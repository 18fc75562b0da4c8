"""Compile a paper."""

from pathlib import Path

from prior_influence.pipeline.job import job
from prior_influence.report.typeset import typeset

paper = snakemake.params.paper
with job(snakemake, reads=paper.written) as (pdf,):
    typeset(paper.files, pdf, log=Path(snakemake.log.latex))

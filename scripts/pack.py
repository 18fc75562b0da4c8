"""Pack a paper's sources."""

from pathlib import Path

from prior_influence.pipeline.job import job
from prior_influence.report.typeset import archive

paper = snakemake.params.paper
with job(snakemake, reads=paper.written) as (tarball,):
    archive(paper.files, tarball, log=Path(snakemake.log.latex))

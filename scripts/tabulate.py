"""Write a paper's numbers, tables and sentences."""

from prior_influence.pipeline.job import job
from prior_influence.report.values import values_tex

paper = snakemake.params.paper
with job(snakemake, reads=paper.reads) as (tex,):
    tex.write_text(values_tex(paper), encoding="utf-8")

"""Draw one chunk of Gram matrices."""

from prior_influence.pipeline import cache
from prior_influence.pipeline.job import job

chunk = snakemake.params.chunk
with job(snakemake, reads=chunk.law.files) as (grams,):
    cache.write_grams(chunk, grams)

"""Keep all that any prior needs of one chunk's Gram matrices."""

from prior_influence.pipeline import cache
from prior_influence.pipeline.job import job
from prior_influence.study.spectra import keep_spectra

chunk = snakemake.params.chunk
with job(snakemake, reads=chunk.law.files) as (spectra,):
    triangles = cache.read(snakemake.input.grams)["grams"]
    cache.write(keep_spectra(chunk, snakemake.params.recipe, triangles), spectra)

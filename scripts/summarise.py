"""Gather an experiment's metrics, and summarise each cell."""

import yaml

from prior_influence.pipeline import cache
from prior_influence.pipeline.job import job, say
from prior_influence.study.results import Results

with job(snakemake) as (replicates, summary, definition):
    grid = snakemake.params.grid
    pieces = (piece for file in snakemake.input.metrics for piece in cache.read_measured(file))
    results = Results.gather(grid, pieces)
    results.write_replicates(replicates)
    results.write_summary(summary)
    text = yaml.safe_dump(grid.as_config(), default_flow_style=None, sort_keys=False, width=100)
    definition.write_text(text)
    for count, note in enumerate(results.notes):
        (say if count < 3 else print)(f"In {grid.name}, {note}")
    if len(results.notes) > 3:
        say(f"{snakemake.log[0]} lists all {len(results.notes)} of its empty cells.")

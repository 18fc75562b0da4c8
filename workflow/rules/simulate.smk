# From the config to each experiment's tables.
#
# A name in cache/ ends in a digest of the job's params and code, so such a file is never out of date.
# Each other job has a `stamp`: a file that changes when its params or its code do.
# So Snakemake need not track params, and taking `output` tells it not to. That spares each start
# an import of pandas.


rule draw:
    """Gram matrices along p, for some replicates of one generator and n."""
    output:
        grams="cache/grams/{chunk}.npz",
    log:
        "logs/draw/{chunk}.log",
    conda:
        ENVIRONMENT
    resources:
        **each(lambda w: for_draw(WORK.chunks[w.chunk])),
    params:
        chunk=lambda w, output: WORK.chunks[w.chunk],
    script:
        "../../scripts/draw.py"


rule decompose:
    """Their eigenvalues, and the data in their eigenvectors. For a small n, `evaluate` does this."""
    input:
        grams=lambda w: WORK.grams[w.chunk],
    output:
        spectra="cache/spectra/{chunk}.npz",
    log:
        "logs/decompose/{chunk}.log",
    conda:
        ENVIRONMENT
    resources:
        **each(lambda w: for_spectra(WORK.chunks[w.chunk])),
    params:
        chunk=lambda w, output: WORK.chunks[w.chunk],
        recipe=lambda w, output: WORK.recipes[w.chunk],
    script:
        "../../scripts/decompose.py"


rule evaluate:
    """Posteriors and metrics for some chunks, under every model, prior and rule."""
    input:
        chunks=lambda w: sorted({piece.file for piece in WORK.bundles[w.bundle].pieces}),
    output:
        metrics="cache/metrics/{bundle}.npz",
    log:
        "logs/evaluate/{bundle}.log",
    conda:
        ENVIRONMENT
    resources:
        **each(lambda w: for_bundle(WORK.bundles[w.bundle])),
    params:
        grid=lambda w, output: WORK.bundles[w.bundle].part,
        pieces=lambda w, output: WORK.bundles[w.bundle].pieces,
    script:
        "../../scripts/evaluate.py"


rule summarise:
    """A row for each replicate, and a summary of each cell with Monte Carlo errors."""
    input:
        metrics=lambda w: WORK.metrics[w.experiment],
        stamp=lambda w: stamp(
            f"summarise/{w.experiment}",
            code("config", "study", script="summarise", packages=("pyarrow",)),
            GRIDS[w.experiment],
            WORK.metrics[w.experiment],
        ),
    output:
        replicates="results/{experiment}/replicates.parquet",
        summary="results/{experiment}/summary.csv",
        definition="results/{experiment}/experiment.yaml",
    log:
        "logs/summarise/{experiment}.log",
    conda:
        ENVIRONMENT
    resources:
        **each(lambda w: for_tables([GRIDS[w.experiment]])),
    params:
        grid=lambda w, output: GRIDS[w.experiment],
    script:
        "../../scripts/summarise.py"


rule prune:
    """Delete what the workflow cached for earlier configs and code."""
    log:
        "logs/prune.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        used=lambda w, output: [*WORK.chunks, *WORK.bundles],
    script:
        "../../scripts/prune.py"

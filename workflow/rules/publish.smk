# A run against the published one.
#
# `verify` and `publish` have no outputs, so they always run, and no file in git is a rule's output.


SHIPPED_DATASETS = [name for paper in CONTENTS.shipped.values() for name in paper.datasets]


rule collect:
    """The numbers that stand for this run."""
    input:
        tables=TABLES,
        growth=expand(GROWTH, dataset=SHIPPED_DATASETS),
        checks=checks_of(GRIDS),
        stamp=lambda w: stamp("collect", code("collect"), TABLES, SHIPPED_DATASETS),
    output:
        numbers="results/numbers.csv",
    log:
        "logs/collect.log",
    conda:
        ENVIRONMENT
    resources:
        **for_tables(GRIDS.values()),
    params:
        experiments=list(GRIDS),
        datasets=SHIPPED_DATASETS,
        seed=STUDY.seed,
    script:
        "../../scripts/collect.py"


rule verify:
    """Compare them with docs/reference.csv."""
    input:
        numbers="results/numbers.csv",
    log:
        "logs/verify.log",
    localrule: True
    conda:
        ENVIRONMENT
    script:
        "../../scripts/verify.py"


rule publish:
    """Refresh docs/reference.csv, the papers in docs/ and the README's picture."""
    input:
        numbers="results/numbers.csv",
        pdfs=expand("paper/{paper}.pdf", paper=dict.fromkeys([REPLICATION, *CONTENTS.shipped])),
    log:
        "logs/publish.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        plot=lambda w: PLOTS["opening"],
    script:
        "../../scripts/publish.py"

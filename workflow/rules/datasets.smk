# Real data: the example, and the config's `datasets`.

DRAWING = ("matplotlib", "seaborn")
EXAMPLE = "chemotools.fermentation"  # no name of a user's can hold a dot
EXAMPLE_FILES = {
    "samples": "cache/example/samples.csv",
    "covariates": "cache/example/covariates.csv",
}
DATASETS = {
    EXAMPLE: {**EXAMPLE_FILES, "response": "ethanol", "interest": "sugar"},
    **{name: dataset.arguments() for name, dataset in STUDY.datasets.items()},
}
DATA_FILES = {EXAMPLE: [], **{name: dataset.files() for name, dataset in STUDY.datasets.items()}}


rule write_example:
    """The fermentation data, from the package that ships them."""
    input:
        stamp=lambda w: stamp("example", code("example", packages=("chemotools",))),
    output:
        **EXAMPLE_FILES,
    log:
        "logs/example.log",
    conda:
        ENVIRONMENT
    resources:
        **SMALL,
    script:
        "../../scripts/example.py"


rule diagnose:
    """The interval under each rule, as more covariates enter."""
    input:
        example=lambda w: rules.write_example.output if w.dataset == EXAMPLE else [],
        stamp=lambda w: stamp(
            f"diagnose/{w.dataset}",
            code("diagnose", packages=(*TABLE_PACKAGES, "charset-normalizer")),
            DATASETS[w.dataset],
            files=DATA_FILES[w.dataset],
        ),
    output:
        growth=GROWTH,
    log:
        "logs/diagnose/{dataset}.log",
    wildcard_constraints:
        dataset=any_of(DATASETS),
    priority: FIRST
    conda:
        ENVIRONMENT
    resources:
        **each(lambda w, _: for_files(DATA_FILES[w.dataset])),
    params:
        arguments=lambda w: DATASETS[w.dataset],
        reads=lambda w: DATA_FILES[w.dataset],
    script:
        "../../scripts/diagnose.py"


rule plot_dataset:
    """A data set's figure."""
    input:
        growth=GROWTH,
        stamp=lambda w: stamp("plot_dataset", code("plot_dataset", packages=DRAWING)),
    output:
        figure=report(
            "figures/dataset.{dataset}.pdf",
            caption="../report/dataset.rst",
            category="Real data",
            labels={"data set": "{dataset}"},
        ),
    log:
        "logs/plot/dataset.{dataset}.log",
    wildcard_constraints:
        dataset=any_of(DATASETS),
    conda:
        ENVIRONMENT
    resources:
        **SMALL,
    script:
        "../../scripts/plot_dataset.py"

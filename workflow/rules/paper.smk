# From results to figures and papers.

PLOTS = CONTENTS.figures
PAPERS = expand("paper/{paper}.pdf", paper=CONTENTS.papers)
FIGURES = expand("figures/{name}.pdf", name=[*PLOTS, *(f"dataset.{d}" for d in CONTENTS.datasets)])
BATCHES = {} if asks_for_single_figures() else CONTENTS.batches()
FINDINGS = "results/tex/{paper}.findings"  # the terminal's lines on those that are not confirmed


rule plot:
    """An experiment's figure, or a plug-in's."""
    input:
        unpack(lambda w: figure_inputs(w.figure, [w.figure])),
    output:
        figure=report(
            "figures/{figure}.pdf",
            caption="../report/figure.rst",
            category="Figures",
            labels={"figure": "{figure}"},
        ),
    log:
        "logs/plot/{figure}.log",
    wildcard_constraints:
        figure=any_of(set(PLOTS).difference(*BATCHES.values())),
    conda:
        ENVIRONMENT
    resources:
        **for_tables(GRIDS.values(), drawn=True),
    params:
        plots=lambda w: {w.figure: PLOTS[w.figure]},
    script:
        "../../scripts/plot.py"


for batch, names in BATCHES.items():

    rule:
        """Several figures of a shipped paper, which share the cost of starting seaborn."""
        name:
            f"plot_{batch}"
        input:
            unpack(lambda w, batch=batch, names=names: figure_inputs(f"{batch}.batch", names)),
        output:
            expand("figures/{figure}.pdf", figure=names),
        log:
            f"logs/plot/{batch}.batch.log",
        priority: -1  # after all tables, so that `tabulate` runs beside the last of these
        conda:
            ENVIRONMENT
        resources:
            **for_tables(GRIDS.values(), drawn=True),
        params:
            plots={name: PLOTS[name] for name in names},
        script:
            "../../scripts/plot.py"


rule tabulate:
    """A paper's numbers, tables and sentences."""
    input:
        tables=lambda w: expand(TABLE, experiment=outline(w.paper).all_experiments),
        growth=lambda w: expand(GROWTH, dataset=outline(w.paper).all_datasets),
        checks=lambda w: checks_of(outline(w.paper).all_experiments),
        made=lambda w: reads().made(outline(w.paper).reads),
        texts=lambda w: made_texts(w.paper),
        stamp=lambda w: stamp(
            f"tabulate/{w.paper}",
            code("tabulate", packages=TABLE_PACKAGES),
            outline(w.paper),
            quoted_cells(w.paper),
            reads().digest(outline(w.paper).reads),
        ),
    output:
        tex="results/tex/{paper}.tex",
        findings=FINDINGS,
    log:
        "logs/tabulate/{paper}.log",
    wildcard_constraints:
        paper=any_of(CONTENTS.declared),
    priority: -2
    conda:
        ENVIRONMENT
    resources:
        **for_tables(GRIDS.values()),
    params:
        paper=lambda w: outline(w.paper),
        quotes=lambda w: quoted_cells(w.paper),
    script:
        "../../scripts/tabulate.py"


rule typeset:
    """A paper's PDF."""
    input:
        # The rest go by their digests: Snakemake rejects a PDF that is older than an input.
        made=lambda w: latex_sources(w.paper).made,
        stamp=lambda w: stamp(
            f"typeset/{w.paper}",
            code("typeset"),
            list(latex_sources(w.paper).files),
            appeared(w.paper),
            files=latex_sources(w.paper).written,
        ),
    output:
        absent=ABSENT,
        pdf=report(
            "paper/{paper}.pdf",
            caption="../report/paper.rst",
            category="Papers",
            labels={"paper": "{paper}"},
        ),
    log:
        "logs/typeset/{paper}.log",
        latex="paper/{paper}.log",
    wildcard_constraints:
        paper=any_of(CONTENTS.declared),
    conda:
        ENVIRONMENT
    resources:
        **SMALL,
    params:
        sources=lambda w: latex_sources(w.paper),
    script:
        "../../scripts/typeset.py"


# The replication's tarball is paper/arxiv.tar.gz, and any other has its paper's name.
TARBALLS = {paper: paper for paper in CONTENTS.papers}
if REPLICATION in CONTENTS.shipped:
    TARBALLS["arxiv"] = TARBALLS.pop(REPLICATION)
TARBALLS = TARBALLS or {"arxiv": REPLICATION}  # so that the target says why there is no paper


rule pack:
    """What LaTeX read of a paper, as a tarball that compiles alone."""
    input:
        pdf=lambda w: f"paper/{TARBALLS[w.name]}.pdf",
        stamp=lambda w: stamp("pack", code("pack")),
    output:
        tarball="paper/{name}.tar.gz",
    log:
        "logs/pack/{name}.log",
        latex="logs/pack/{name}.latex.log",
    wildcard_constraints:
        name=any_of(TARBALLS),
    conda:
        ENVIRONMENT
    resources:
        **SMALL,
    params:
        sources=lambda w: latex_sources(TARBALLS[w.name]),
    script:
        "../../scripts/pack.py"


rule arxiv:
    """Every paper's tarball."""
    input:
        expand("paper/{name}.tar.gz", name=TARBALLS),

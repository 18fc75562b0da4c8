# From measurements to verdicts.


rule check:
    """Lemma 1, the counterexamples, and all else that needs no grid."""
    input:
        stamp=lambda w: stamp("check", code("check"), STUDY.seed),
    output:
        checks="results/checks.csv",
    log:
        "logs/check.log",
    conda:
        ENVIRONMENT
    resources:
        **SMALL,
    params:
        seed=STUDY.seed,
    script:
        "../../scripts/check.py"


rule judge:
    """Each claim against each curve that it applies to, and the counts that a run ends with."""
    input:
        tables=TABLES,
        checks=checks_of(GRIDS),
        stamp=lambda w: stamp("judge", code("judge"), STUDY.limits, CONTENTS.closing()),
    output:
        claims=report("results/claims.csv", caption="../report/claims.rst", category="Verdicts"),
        verdicts="results/verdicts.txt",
    log:
        "logs/judge.log",
    conda:
        ENVIRONMENT
    resources:
        **for_tables(GRIDS.values()),
    params:
        experiments=list(GRIDS),
        cpu_hours=STUDY.limits.cpu_hours,
        closing=CONTENTS.closing(),
    script:
        "../../scripts/judge.py"

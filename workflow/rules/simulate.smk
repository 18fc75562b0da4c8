# From the config to each experiment's tables. pipeline/work.py says how the three steps fit.
#
# Long jobs start first, so that short ones are left to fill the cores at the end.


rule trial:
    """Check that the user's functions depend on declared files alone, and time them."""
    input:
        made=lambda w: plan(w).made,
    output:
        seconds=temp("cache/jobs/{experiment}/{digest,[0-9a-f]+}.trial"),
    log:
        "logs/trial/{experiment}/{digest}.log",
    priority: FIRST
    conda:
        ENVIRONMENT
    resources:
        **each(lambda w, _: for_simulation(plan(w), seconds=600)),
    params:
        plan=plan,
        budget=lambda w: work().budget(),
    script:
        "../../scripts/trial.py"


rule simulate:
    """One of several jobs' share of an experiment's replicates."""
    input:
        made=lambda w: plan(w).made,
        trial=lambda w: work().trial(w.experiment),
    output:
        done=temp(r"cache/jobs/{experiment}/{digest,[0-9a-f]+}.{job,\d+}-of-{jobs,\d+}"),
    log:
        "logs/simulate/{experiment}/{digest}.{job}-of-{jobs}.log",
    priority: lambda w: work().seconds(w.experiment) / int(w.jobs)
    conda:
        ENVIRONMENT
    resources:
        **each(
            lambda w, input: for_simulation(
                plan(w), work().measured_seconds(w.experiment, input.trial) / int(w.jobs)
            )
        ),
    params:
        plan=plan,
    script:
        "../../scripts/simulate.py"


rule summarise:
    """A row for each replicate and each problem, and a summary of each cell."""
    input:
        made=lambda w: plan(w).made,
        shares=plain_errors()(lambda w: work().shares(w.experiment)),
        stamp=lambda w: work().stamp(w.experiment),
    output:
        replicates="results/{experiment}/replicates.parquet",
        summary="results/{experiment}/summary.csv",
        problems="results/{experiment}/problems.csv",
        definition="results/{experiment}/experiment.yaml",
    log:
        "logs/summarise/{experiment}.log",
    priority: lambda w: work().priority(w.experiment)
    conda:
        ENVIRONMENT
    resources:
        **each(
            lambda w, _: for_simulation(plan(w), 600 if plan(w).has_code else 60, with_tables=True)
        ),
    params:
        plan=plan,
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
        plans=plain_errors()(lambda w: list(map(work().plan, GRIDS))),
    script:
        "../../scripts/prune.py"

"""Try and fit what the cache still lacks of an experiment, and write its tables."""

from prior_influence.article.metrics import METRICS
from prior_influence.config.files import to_yaml
from prior_influence.pipeline.job import cache_of, job, say
from prior_influence.study.gather import gather
from prior_influence.study.metrics import all_metrics
from prior_influence.study.runner import run_tasks
from prior_influence.study.trials import Trials

if __name__ == "__main__":  # a user's `multiprocessing` may import this script again
    plan = snakemake.params.plan
    with job(snakemake, reads=plan.paths) as (replicates, summary, problems, definition):
        store, keys = cache_of(snakemake, plan.paths), plan.keys()
        Trials(plan.grid, plan.metric_files, keys).run(store, say)
        work = plan.tasks, all_metrics(METRICS, plan.plugins), store, keys
        run_tasks(*work)
        results, tracebacks = gather(plan.grid, *work)
        print(tracebacks)
        results.write(replicates, summary)
        results.problems().to_csv(problems, index=False, lineterminator="\n")
        definition.write_text(plan.header() + to_yaml(plan.grid.as_config()))

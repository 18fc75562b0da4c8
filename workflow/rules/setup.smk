# Check the config, and cut its grids into jobs.

import os
import sys
from functools import cache

# In a checkout, the run and its jobs use the library that lies beside the Snakefile.
LIBRARY = os.path.normpath(f"{workflow.current_basedir}/../../src")
if os.path.isdir(LIBRARY):
    sys.path.insert(0, LIBRARY)
    for name, module in list(sys.modules.items()):  # the profile may have loaded another copy
        if name.startswith("prior_influence") and not module.__file__.startswith(LIBRARY):
            del sys.modules[name]
    os.environ.update(PYTHONPATH=os.pathsep.join(filter(None, [LIBRARY, os.getenv("PYTHONPATH")])))

from prior_influence.article.metrics import METRICS
from prior_influence.article.theory import ARTICLE
from prior_influence.pipeline import HOME
from prior_influence.pipeline.ownership import refuse_foreign_files
from prior_influence.pipeline.reads import Reads
from prior_influence.pipeline.resources import SMALL, each, for_files, for_simulation, for_tables
from prior_influence.pipeline.snakefile import (
    announce,
    any_of,
    asks_for_single_figures,
    plain_errors,
    set_up,
    targets,
    workers,
)
from prior_influence.pipeline.versions import code, stamp
from prior_influence.pipeline.work import FIRST, Work
from prior_influence.report.contents import REPLICATION, Contents, read_paper
from prior_influence.report.outline import GROWTH

with plain_errors():
    STUDY = set_up(workflow)
    GRIDS = STUDY.experiments
    CONTENTS = Contents(
        STUDY,
        shipped={
            REPLICATION: read_paper(HOME / "paper/source/paper.yaml"),
            "confounding": read_paper(HOME / "paper/confounding/paper.yaml"),
        },
    )


def wanted():
    """The experiments that the run's targets are known to need."""
    asked = targets(workflow)
    if asked & {"all", "results"}:
        return list(GRIDS)
    papers = [paper for paper in CONTENTS.papers if f"paper/{paper}.pdf" in asked]
    return {name for paper in papers for name in CONTENTS.experiments(paper)}


# These wait until a job needs them, when any rules of the user's are known too.
reads = cache(plain_errors()(lambda: Reads(workflow.rules, STUDY.inputs)))
work = cache(
    plain_errors()(lambda: Work(STUDY, reads(), workers(workflow), wanted(), ARTICLE, METRICS))
)
plan = plain_errors()(lambda w: work().plan(w.experiment))

USERS_RULES = list(workflow.rules)
ENVIRONMENT = str(HOME / "workflow/envs/jobs.yaml")
TABLE = "results/{experiment}/replicates.parquet"
TABLES = expand(TABLE, experiment=GRIDS)
TABLE_PACKAGES = ("pandas", "pyarrow")

# The article's checks, if one of some experiments is the article's model.
checks_of = lambda names: ["results/checks.csv"] * any(GRIDS[n].has_article_model for n in names)


wildcard_constraints:
    experiment=any_of(GRIDS),

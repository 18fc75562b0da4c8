"""The jobs that simulate each experiment, as the Snakefile asks for them.

An experiment has up to three steps. `trial` checks and times the user's functions. `simulate` is
several jobs, each with a share of the replicates. `summarise` does what is left, and writes the
tables. If there is little to do, it is the only job, and does all three steps. Finished work is in
the store under cache/, and the first two rules' outputs only tell Snakemake that they are done.
"""

import os
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path

from prior_influence.claims.theory import Theory
from prior_influence.config.experiment import Experiment
from prior_influence.config.parse import Config
from prior_influence.digests import digest
from prior_influence.errors import InputError, did_you_mean, refuse
from prior_influence.extensions import Extensions, summarised
from prior_influence.laws.law import Law
from prior_influence.laws.own import OwnLaw
from prior_influence.methods.method import Method
from prior_influence.methods.own import OwnMethod
from prior_influence.methods.rules import RuleMethod
from prior_influence.pipeline import CACHE, HOME
from prior_influence.pipeline.plan import Budget, Plan
from prior_influence.pipeline.reads import Reads, Version
from prior_influence.pipeline.versions import code, leads, modules_digest, stamp
from prior_influence.study.cost import check_limits, seconds, seconds_left
from prior_influence.study.measures import MEASURES
from prior_influence.study.metrics import METRICS, Metrics, check_names
from prior_influence.study.store import DiskStore
from prior_influence.study.tasks import tasks_of
from prior_influence.usercode import Code

__all__ = ["FIRST", "TABLE_FILES", "Work"]

FIRST = 3600  # the priority of a job that may meet a fault in a user's code or file
TABLE_FILES = ("replicates.parquet", "summary.csv", "problems.csv", "experiment.yaml")

# The least that is worth a job's start: of a whole experiment, and of the work that is left. The
# second is less, since after an edit there are seldom other experiments to fill the cores.
_JOB_SECONDS, _LEFT_SECONDS = 3.0, 1.0
# Where there are, a job is given a third of a core's whole load, but need not exceed this.
_LONG_JOB_SECONDS = 30.0
_STEPS = {  # the module that does each step of `Keys`
    "spectra": "prior_influence.study.spectra",
    "answers": "prior_influence.study.answers",
    "metrics": "prior_influence.study.runner",
}


class Work:
    """The config's experiments, in a run with `workers` cores, or as many jobs on a cluster.

    `wanted` are those that the run is known to need. Its targets may need others too.
    """

    def __init__(
        self,
        config: Config,
        reads: Reads,
        workers: int,
        wanted: Collection[str],
        theory: Theory,
        of_theory: Metrics,
    ) -> None:
        self.config, self.reads, self.workers, self.wanted = config, reads, workers, wanted
        declared = summarised(config.plugins, config.inputs, _declared_metrics)
        check_names({name: place for name, (_, place) in declared.items()}, of_theory)
        self._metric_files = {name: file for name, (file, _) in declared.items()}
        self._theory_modules = sorted({own.function.__module__ for own in of_theory.values()})
        for grid in config.experiments.values():
            _check_names(grid, theory, [*METRICS, *of_theory, *declared])
        check_limits(config.experiments.values(), config.limits)
        self.plan, self.stamp = cache(self._plan), cache(self._stamp)
        self.seconds, self._name = cache(self._seconds), cache(self._job_name)
        self.shares, self._left = cache(self._shares), cache(self._seconds_left)

    def _plan(self, experiment: str) -> Plan:
        grid = self.config.experiments[experiment]
        plugins = [Code(file, grid.inputs) for file in dict.fromkeys(self._metric_files.values())]
        versions: dict[object, Version] = {
            step: Version(modules_digest(module)) for step, module in _STEPS.items()
        }
        versions["metrics"] = _joined(versions["metrics"], *map(self.reads.version, plugins))
        paths = [path for plugin in plugins for path in plugin.paths]
        for _, law in grid.laws:
            versions[law] = self._law_version(law)
            paths += law.files
        for group in dict.fromkeys(group for task in tasks_of(grid) for group in task.groups):
            if group.truth and group.truth not in versions:
                versions[group.truth] = self.reads.call_version(group.truth)
            versions |= {m: self._method_version(m) for m in group.methods if m not in versions}
            paths += [path for call in group.calls for path in call.code.paths]
        tables = code("summarise", packages=("pandas", "pyarrow"))
        return Plan(grid, versions, self._metric_files, list(dict.fromkeys(paths)), tables)

    def _law_version(self, law: Law) -> Version:
        ours = Version(modules_digest(type(law).__module__, "prior_influence.laws.chunks"))
        return _joined(ours, self.reads.call_version(law.call)) if isinstance(law, OwnLaw) else ours

    def _method_version(self, method: Method) -> Version:
        theory = self._theory_modules if isinstance(method, RuleMethod) else []
        ours = Version(modules_digest(type(method).__module__, *theory))
        if isinstance(method, OwnMethod):
            return _joined(ours, self.reads.call_version(method.call))
        return ours

    def budget(self) -> Budget:
        """The limits and the plans that share them, less any that cannot be read, as without R."""
        found = []
        for name in self.config.experiments:
            with suppress(InputError):
                found.append(self.plan(name))
        return Budget(self.config.limits, found)

    def _seconds(self, experiment: str) -> float:
        """An experiment's time on one core, as far as that is known before any trial."""
        grid = self.config.experiments[experiment]
        return grid.replicates * sum(map(seconds, tasks_of(grid)))

    def measured_seconds(self, experiment: str, trial: Sequence[str]) -> float:
        """An experiment's time on one core, as its trial measured it if there was one."""
        measured = [float(Path(file).read_text()) for file in trial if os.path.exists(file)]
        return measured[0] if measured else self.seconds(experiment)

    def _job_name(self, experiment: str) -> str:
        """The stem of an experiment's job files. Only what changes a number changes it."""
        plan = self.plan(experiment)
        cells = [(task.chunk, task.groups) for task in plan.tasks]
        scripts = code("trial"), code("simulate")
        return f"{CACHE}/jobs/{experiment}/{digest(cells, list(plan.versions.values()), scripts)}"

    def trial(self, experiment: str) -> list[str]:
        """The output of an experiment's trial, if it has any code of the user's."""
        return [f"{self._name(experiment)}.trial"] if self.plan(experiment).has_code else []

    def _shares(self, experiment: str) -> list[str]:
        """The outputs of an experiment's `simulate` jobs, whose count follows from no timing.

        Current tables keep the count that built them, or other cores would be a change of inputs.
        A job on a cluster cannot know the count, and need not: the run has waited for them.
        """
        if not leads():
            return []
        record = Path(f"{self.stamp(experiment)}.jobs")
        if self._is_current(experiment) and record.exists():
            jobs = int(record.read_text())
        else:
            jobs = self._job_count(experiment)
            record.write_text(str(jobs))
        return [f"{self._name(experiment)}.{job}-of-{jobs}" for job in range(1, jobs + 1)]

    def _job_count(self, experiment: str) -> int:
        """How many `simulate` jobs the work that the cache lacks is worth."""
        plan, left = self.plan(experiment), self._left(experiment)
        most = min(self.workers, plan.grid.replicates * len(plan.tasks))
        if left and (plan.grid.truths or plan.grid.methods):  # which may take any time
            return most
        least = _LEFT_SECONDS if plan.has_code else self._least_job_seconds
        worthwhile = int(min(self.seconds(experiment) / _JOB_SECONDS, left / least))
        return min(most, worthwhile) if worthwhile > 1 else 0

    @cached_property
    def _least_job_seconds(self) -> float:
        """The least work for a `simulate` job, given all else that the run has for its cores."""
        total = sum(self._left(name) for name in self.wanted if not self._is_current(name))
        return min(max(total / self.workers / 3, _LEFT_SECONDS), _LONG_JOB_SECONDS)

    def _seconds_left(self, experiment: str) -> float:
        """The time on one core of an experiment's work that the cache lacks."""
        plan = self.plan(experiment)
        if plan.made:  # its keys in the cache are not known until those files are made
            return self.seconds(experiment)
        store, keys = DiskStore(CACHE), plan.keys()
        return sum(seconds_left(task, store, keys) for task in plan.tasks)

    def priority(self, experiment: str) -> float:
        """The priority of a `summarise` job: its seconds, or a few if other jobs do its fits.

        It is `FIRST` if the job may call a user's code.
        """
        if self.plan(experiment).has_code:
            return FIRST
        return 2 * _JOB_SECONDS if self.shares(experiment) else self.seconds(experiment)

    def _is_current(self, experiment: str) -> bool:
        """Whether an experiment's tables exist, and say that they were built from it as it is."""
        *_, definition = files = _tables(experiment)
        is_whole = all(file.is_file() for file in files)
        return is_whole and definition.read_bytes().startswith(
            self.plan(experiment).header().encode()
        )

    def _stamp(self, experiment: str) -> str:
        """An experiment's stamp. What its tables say of their origin overrules their dates.

        So tables that a co-author sent are kept if they are current, and redone if they are not.
        """
        plan, files, is_current = (
            self.plan(experiment),
            _tables(experiment),
            self._is_current(experiment),
        )
        values = plan.grid, plan.code, list(plan.versions.values())
        found = stamp(f"summarise/{experiment}", *values, outdated=not is_current)
        newest = max(os.path.getmtime(found), os.path.getmtime(HOME / "scripts/summarise.py"))
        if is_current and newest > min(map(os.path.getmtime, files)):
            for file in files:
                file.touch()
        return found


def _tables(experiment: str) -> list[Path]:
    return [Path("results", experiment, name) for name in TABLE_FILES]


def _joined(*versions: Version) -> Version:
    made = [file for version in versions for file in version.made]
    return Version(digest([version.known for version in versions]), made)


def _check_names(grid: Experiment, theory: Theory, metrics: list[str]) -> None:
    where, known = f"experiments.{grid.name}", [*metrics, *MEASURES]
    for id in sorted(grid.claims.keys() & {claim.id for claim in theory.claims}):
        refuse(f"{where}.claims", id, "is one of our claims. Rename yours.")
    for key in sorted({*grid.parameter_axes} & {*metrics}):
        refuse(where, key, "would name two columns of the tables. Rename the parameter.")
    for key, name in () if grid.methods else grid.named_metrics():  # which may return any name
        if name not in known:
            refuse(f"{where}.{key}", name, f"is not a metric. {did_you_mean(name, known)}")


def _declared_metrics(found: Extensions) -> Mapping[str, tuple[str, str]]:
    return {name: (metric.file, metric.place) for name, metric in found.metrics.items()}

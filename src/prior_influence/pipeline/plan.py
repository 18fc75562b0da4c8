"""What the jobs of one experiment are given."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from prior_influence.config.entries import Limits
from prior_influence.config.experiment import Experiment
from prior_influence.digests import digest
from prior_influence.pipeline.reads import Version
from prior_influence.study.keys import Keys
from prior_influence.study.tasks import Task, tasks_of

__all__ = ["Budget", "Plan"]


@dataclass(frozen=True)
class Plan:
    """An experiment, with the versions of all the code and files behind its numbers."""

    grid: Experiment
    versions: Mapping[object, Version]  # as `Keys` lists them
    metric_files: Mapping[str, str]  # the plug-in of each of the user's metrics
    paths: Sequence[str]  # the user's files and folders that its jobs may read
    code: str  # a digest of the code that writes its tables

    @property
    def tasks(self) -> list[Task]:
        return tasks_of(self.grid)

    @property
    def plugins(self) -> list[str]:
        return list(dict.fromkeys(self.metric_files.values()))

    @property
    def has_code(self) -> bool:
        """Whether the experiment calls any function of the user's, and so needs a trial."""
        return bool(self.grid.code_files or self.metric_files)

    @property
    def made(self) -> list[str]:
        """The files that the experiment reads and a rule makes."""
        return sorted({file for version in self.versions.values() for file in version.made})

    def keys(self) -> Keys:
        """The experiment's keys in the store. Call it once the `made` files are there."""
        return Keys({subject: version.whole() for subject, version in self.versions.items()})

    def fingerprint(self) -> str:
        """A digest of all that its tables follow from. Call it once the `made` files are there."""
        return digest(self.grid, self.code, list(self.keys().versions.values()))

    def header(self) -> str:
        """The first line of experiment.yaml, by which a later run knows the tables as current."""
        return f"# Built from {self.fingerprint()}.\n"


@dataclass(frozen=True)
class Budget:
    """The config's `limits`, and all the experiments that share them."""

    limits: Limits
    plans: Sequence[Plan]

"""What a figure and a paper are made from. Their jobs are given these, and rerun if they change."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

__all__ = ["FigureOutline", "Looks", "PaperOutline"]

Looks = dict[str, tuple[int, str]]  # by generator: the index of its colour and marker, its label


@dataclass(frozen=True)
class FigureOutline:
    """Drawn by the `@figure` of this `name` in `file`, or else by default."""

    experiments: Sequence[str]
    caption: str = "The experiment's metrics. Lines show what theory predicts."
    file: str = ""
    name: str = ""
    with_claims: bool = True  # whether it sees the `claims` of the config
    looks: Looks = field(default_factory=dict)
    reads: Sequence[str] = ()  # the plug-in, with its modules and the config's inputs
    inputs: Sequence[str] = ()  # all that it may open, which its experiments' tables are among


@dataclass(frozen=True)
class PaperOutline:
    """All but its LaTeX. Fields that a figure has too mean the same."""

    name: str
    title: str
    source: Path | None
    experiments: list[str]
    datasets: list[str]
    added_experiments: list[str]  # these two are for its appendix
    added_datasets: list[str]
    variables: dict[str, list[str]]  # of a data set: its response, and what that is adjusted for
    figures: dict[str, FigureOutline]  # of its own experiments
    with_claims: bool
    cpu_hours: float  # the config's limit
    looks: Looks
    plugins: list[str]
    reads: list[str]
    inputs: Sequence[str]

    @property
    def all_experiments(self) -> list[str]:
        return self.experiments + self.added_experiments

    @property
    def all_datasets(self) -> list[str]:
        return self.datasets + self.added_datasets

    @property
    def figure_names(self) -> list[str]:
        """Of all that it may show, under figures/."""
        datasets = (f"dataset.{name}" for name in self.all_datasets)
        return [*self.figures, *self.added_experiments, *datasets]

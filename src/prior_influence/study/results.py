"""An experiment's metrics, in memory and as the files of results/<experiment>/."""

from __future__ import annotations

import csv
import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray

from prior_influence.config.experiment import Experiment, label
from prior_influence.model.arrays import Array
from prior_influence.study.curve import Curve
from prior_influence.study.estimate import mean_and_mcse

if TYPE_CHECKING:
    import pandas as pd

__all__ = ["Measured", "Results"]

Columns = dict[str, NDArray[Any]]

_FIRST_COLUMNS = ["generator", "n", "p", "tau2", "sigma2", "tau2_r"]


@dataclass(frozen=True)
class Measured:
    """What `evaluate` found for some replicates, from the `first` on."""

    generator: str
    n: int
    priors: list[str]
    rules: list[str]
    p: Sequence[int]
    first: int
    failures: list[tuple[str, str]] = field(default_factory=list)  # a cell, and why it is empty
    metrics: dict[str, Array] = field(default_factory=dict)  # (prior, model, rule, p, replicate)


@dataclass(frozen=True)
class Results:
    """Each metric as an array with the experiment's `shape`."""

    experiment: Experiment
    metrics: dict[str, Array]
    notes: tuple[str, ...] = ()  # why some cells are empty

    @classmethod
    def gather(cls, grid: Experiment, pieces: Iterable[Measured]) -> Self:
        """From the output of `evaluate` for each of the experiment's chunks."""
        metrics: dict[str, Array] = {}
        causes: dict[str, list[str]] = {}
        sizes = np.array([[rule.at(p) for p in grid.p] for rule in grid.n])
        models, rules = len(grid.models), list(map(str, grid.tau2))
        for piece in pieces:
            g = list(grid.generators).index(piece.generator)
            for cell, cause in piece.failures:
                causes.setdefault(cell, []).append(cause)
            priors = [list(grid.priors).index(name) for name in piece.priors]
            fits = np.ix_(priors, range(models), list(map(rules.index, piece.rules)))
            for name, values in piece.metrics.items():
                if name not in metrics:
                    metrics[name] = np.full((*grid.shape[:3], models, *grid.shape[-3:]), np.nan)
                rows = slice(piece.first, piece.first + values.shape[-1])
                for k, at in enumerate(map(grid.p.index, piece.p)):
                    for rule in np.flatnonzero(sizes[:, at] == piece.n):
                        metrics[name][g, rule, ..., at, rows][fits] = values[..., k, :]
        notes = [
            f"the cell {cell} is empty. Sampling failed in {len(own)} of its replicates: {own[0]}."
            for cell, own in sorted(causes.items())
        ]
        return cls(grid, {m: metrics[m].reshape(grid.shape) for m in sorted(metrics)}, tuple(notes))

    def write_replicates(self, path: Path) -> None:
        """The Parquet file, with the experiment in its metadata."""
        from prior_influence.study.parquet import write_columns

        grid = self.experiment.to_dict()
        about = {"experiment": grid, "metrics": list(self.metrics), "notes": self.notes}
        write_columns(self._replicates(), json.dumps(about), path)

    def write_summary(self, path: Path) -> None:
        """The CSV file, in which an undefined number is empty."""
        columns = self._summary()
        cells = (np.where(v == v, v.astype(object), "").tolist() for v in columns.values())
        with path.open("w", newline="") as file:
            csv.writer(file, lineterminator="\n").writerows([columns, *zip(*cells, strict=True)])

    @classmethod
    def read(cls, path: str | Path) -> Self:
        """From results/<experiment>, or the replicates.parquet in it."""
        from prior_influence.study.parquet import read_about, read_floats

        file = Path(path, "replicates.parquet") if Path(path).is_dir() else path
        about = json.loads(read_about(file))
        grid, names = Experiment.from_dict(about["experiment"]), about["metrics"]
        columns = read_floats(file, names).reshape(-1, *grid.shape)
        return cls(grid, dict(zip(names, columns, strict=True)), tuple(about["notes"]))

    def curves(self) -> Iterator[Curve]:
        axes = {key: values for key, values in self.experiment.axes.items() if key != "p"}
        for at in np.ndindex(self.experiment.shape[:-2]):
            settings = {key: axes[key][k] for key, k in zip(axes, at, strict=True)}
            metrics = {name: values[at] for name, values in self.metrics.items()}
            yield Curve(self.experiment, settings, metrics)

    def replicates(self) -> pd.DataFrame:
        """A row for each cell and replicate."""
        return _frame(self._replicates())

    def summary(self) -> pd.DataFrame:
        """A row for each cell and metric. One that is empty in a cell has `replicates` 0."""
        return _frame(self._summary())

    def _replicates(self) -> Columns:
        keys = self._keys("replicate", range(self.experiment.replicates))
        return keys | {name: values.ravel() for name, values in self.metrics.items()}

    def _summary(self) -> Columns:
        summaries = [_summarise(values) for values in self.metrics.values()]
        return self._keys("metric", self.metrics) | {
            name: np.stack([summary[name] for summary in summaries], axis=-1).ravel()
            for name in summaries[0]
        }

    def _keys(self, last: str, labels: Iterable[object]) -> Columns:
        """The columns that name each row, where each cell has a row for each of the labels."""
        grid = self.experiment
        axes = {key: _column(map(label, values)) for key, values in grid.axes.items()}
        axes[last] = _column(labels)
        shape = [len(values) for values in axes.values()]
        at = dict(zip(axes, np.indices(shape, sparse=True), strict=True))
        keys = {key: values[at[key]] for key, values in axes.items()}
        sizes = np.array([[rule.at(p) for p in grid.p] for rule in grid.n])
        keys["n"] = sizes[at["n_rule"], at["p"]]
        return {key: np.broadcast_to(keys[key], shape).ravel() for key in [*_FIRST_COLUMNS, *axes]}


def _column(values: Iterable[object]) -> NDArray[Any]:
    """Text is held by reference, since it is repeated in many rows."""
    column = np.array(list(values))
    return column.astype(object) if column.dtype.kind == "U" else column


def _frame(columns: Columns) -> pd.DataFrame:
    import pandas as pd

    return pd.DataFrame(columns, copy=False)


def _summarise(values: Array) -> dict[str, Array]:
    """A metric that is undefined in any replicate is left empty, since the rest would be biased."""
    whole = np.asarray(np.isfinite(values).all(axis=-1))
    values = np.where(whole[..., None], values, np.nan)
    mean, mcse = mean_and_mcse(values)
    median, q05, q95 = np.quantile(np.sort(values), [0.5, 0.05, 0.95], axis=-1)
    quantiles = {"median": median, "q05": q05, "q95": q95}
    return {"mean": mean, "mcse": mcse, **quantiles, "replicates": whole * values.shape[-1]}

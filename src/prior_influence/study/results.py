"""An experiment's metrics, in memory and as the files of results/<experiment>/."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow
from pyarrow import parquet

from prior_influence.config.combinations import PROBLEM_COLUMNS
from prior_influence.config.experiment import Experiment
from prior_influence.config.model import as_typed
from prior_influence.config.values import as_quoted
from prior_influence.errors import InputError
from prior_influence.model.arrays import Array
from prior_influence.study.curve import Curve, curves_of, label
from prior_influence.study.estimate import mean_and_mcse
from prior_influence.study.failures import Problems, Tally
from prior_influence.study.measures import MEASURES, pseudo_values
from prior_influence.study.metrics import METRICS, Description, descriptions

__all__ = ["Results", "problem_table"]

_FIRST_COLUMNS = ["generator", "n", "p", "tau2", "sigma2", "tau2_r"]
_HUGE = 1e307
_KEY = b"prior_influence"  # of the Parquet file's metadata


@dataclass(frozen=True)
class Results:
    """Each metric as an array with the axes (curve, p, replicate)."""

    experiment: Experiment
    metrics: dict[str, Array]
    failed: tuple[Tally, ...] = ()  # the errors and warnings, counted
    descriptions: Mapping[str, Description] = field(default_factory=lambda: descriptions(METRICS))
    problems: Callable[[], pd.DataFrame] = pd.DataFrame  # gives a row for each of them

    def write(self, replicates: Path, summary: Path) -> None:
        """Write both tables. The Parquet file holds the experiment in its metadata."""
        grid = self.experiment.model_dump(mode="json", exclude_defaults=True)
        about = {
            "experiment": grid,
            "metrics": list(self.metrics),
            "failed": self.failed,
            "descriptions": self.descriptions,
        }
        table = pyarrow.Table.from_pandas(self.replicates(), preserve_index=False)
        # A metric's values seldom repeat, so a dictionary of them would cost time and space.
        keys = [name for name in table.column_names if name not in self.metrics]
        table = table.replace_schema_metadata({_KEY: json.dumps(about)})
        parquet.write_table(table, replicates, use_dictionary=keys)
        self.summary().to_csv(summary, index=False, lineterminator="\n")

    @classmethod
    def read(cls, path: str | Path) -> Self:
        """The results in results/<experiment>, or in the replicates.parquet there."""
        file = Path(path, "replicates.parquet") if Path(path).is_dir() else path
        metadata = parquet.read_schema(file).metadata or {}
        if _KEY not in metadata:
            remedy = "Read it with pandas.read_parquet, or build its folder again"
            raise InputError(f"{file} does not hold its experiment, as none of 0.1.0 do. {remedy}.")
        about = json.loads(metadata[_KEY])
        stored = about["experiment"] if "failed" in about else _from_format_2(about["experiment"])
        grid, table = (
            Experiment.model_validate(_with_text_kept(stored)),
            pd.read_parquet(file, columns=about["metrics"]),
        )
        shape = (-1, len(grid.p), grid.replicates)
        metrics = {name: table[name].to_numpy().reshape(shape) for name in table}
        described = {name: Description(*own) for name, own in about.get("descriptions", {}).items()}
        failed = tuple(Tally(*one) for one in about.get("failed", []))
        problems = partial(pd.read_csv, Path(file).with_name("problems.csv"))
        return cls(grid, metrics, failed, descriptions(METRICS) | described, problems)

    @cached_property
    def measures(self) -> dict[str, Array]:
        """The pseudo-values of `rmse` and its kin, unless a user's metric has taken their place."""
        if "bias" not in self.metrics or self.descriptions["bias"].place:
            return {}
        found = pseudo_values(self.metrics)
        return {name: values for name, values in found.items() if name not in self.metrics}

    def curves(self) -> list[Curve]:
        """The experiment's curves, each with its metrics and measures."""
        metrics, described = self.metrics | self.measures, {**MEASURES, **self.descriptions}
        return [
            replace(
                curve,
                metrics={name: own[k] for name, own in metrics.items()},
                descriptions=described,
            )
            for k, curve in enumerate(curves_of(self.experiment))
        ]

    def replicates(self) -> pd.DataFrame:
        """A row for each cell and replicate."""
        keys = self._keys("replicate", range(self.experiment.replicates))
        return keys.assign(**{name: values.ravel() for name, values in self.metrics.items()})

    def summary(self) -> pd.DataFrame:
        """A row for each cell and metric. `replicates` counts those in which it has a value."""
        metrics = dict(sorted((self.metrics | self.measures).items()))
        summaries = [_summarise(own, name in self.metrics) for name, own in metrics.items()]
        columns = {
            key: np.stack([own[key] for own in summaries], -1).ravel() for key in summaries[0]
        }
        return self._keys("metric", list(metrics)).assign(**columns)

    @cached_property
    def _cells(self) -> pd.DataFrame:
        return _cell_table(self.experiment)

    def _keys(self, name: str, labels: range | list[str]) -> pd.DataFrame:
        """The columns that name each row, where each cell has a row for each of the labels."""
        keys = self._cells.take(np.repeat(self._cells.index, len(labels))).reset_index(drop=True)
        return keys.assign(**{name: np.tile(labels, len(self._cells))})


def _cell_table(grid: Experiment) -> pd.DataFrame:
    """A row for each cell, with the columns that name it."""
    rows = [
        {key: label(value) for key, value in curve.columns.items()}
        | {"n": curve.n_rule.at(p), "p": p}
        for curve in curves_of(grid)
        for p in grid.p
    ]
    cells = pd.DataFrame(rows)
    as_text = cells.select_dtypes(exclude=["number", "bool"]).columns
    cells[as_text] = cells[as_text].map(str, na_action="ignore")
    return cells[list(dict.fromkeys([*_FIRST_COLUMNS, *cells]))]


def problem_table(grid: Experiment, problems: Problems) -> pd.DataFrame:
    """A row for each error or warning, with the columns that name its cell and replicate."""
    rows = [(place, problem) for place, own in sorted(problems.items()) for problem in own]
    cells = _cell_table(grid).take([curve * len(grid.p) + k for (curve, k, _), _ in rows])
    fields = [(replicate, *problem[:4]) for (_, _, replicate), problem in rows]
    table = pd.DataFrame(fields, columns=["replicate", *PROBLEM_COLUMNS])
    # A spreadsheet would take such a message for a formula.
    table["message"] = ["'" * text.startswith(tuple("=+-@")) + text for text in table.message]
    return pd.concat([cells.reset_index(drop=True), table], axis=1)


def _summarise(values: Array, with_quantiles: bool) -> dict[str, Array]:
    """The summary's columns. NaN is left out, and an infinite value makes the mean infinite."""
    counts = np.sum(~np.isnan(values), axis=-1)
    quantiles = np.full((3, *counts.shape), np.nan)
    if with_quantiles:
        ordered = np.sort(np.clip(values, -_HUGE, _HUGE))  # between which NumPy can interpolate
        for count in np.unique(counts[counts > 0]):  # far quicker than `nanquantile`
            own = counts == count
            quantiles[:, own] = np.quantile(ordered[own, :count], [0.5, 0.05, 0.95], axis=-1)
        quantiles[np.abs(quantiles) > _HUGE / 1e6] *= np.inf
    names = ("mean", "mcse", "median", "q05", "q95", "replicates")
    return dict(zip(names, [*mean_and_mcse(np.sort(values)), *quantiles, counts], strict=True))


def _with_text_kept(stored: dict[str, Any]) -> dict[str, Any]:
    """A stored config in which a parameter that was text stays text, even if it reads as 1."""
    return stored | {key: as_quoted(stored.get(key, {})) for key in ("methods", "truths")}


def _from_format_2(stored: dict[str, Any]) -> dict[str, Any]:
    names = {"generator": list(stored["generators"]), "prior": list(stored["priors"])}
    return stored | names | {"model": as_typed(stored["model"]), "plot": stored["plot"] or None}

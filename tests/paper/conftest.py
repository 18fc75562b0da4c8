"""The shipped papers on small grids, without Snakemake."""

import shutil
from contextlib import chdir
from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pytest
import yaml

from prior_influence.article.checks import run_checks
from prior_influence.article.theory import theory_of
from prior_influence.config.parse import parse_config
from prior_influence.report.contents import Contents, read_paper
from prior_influence.report.figures import plotted
from prior_influence.report.values import paper_values
from prior_influence.study.simulate import simulate

SMALL = {"p": [8, 30, 100], "replicates": 2}
SMALLER = {"ours_priors": {"p": [2, 4]}, "ours_tools": {"p": [30]}}


@dataclass
class SmallStudy:
    """The replication's grids with fewer p and replicates, and a paper that names those cells."""

    home: Path
    folder: Path
    config: dict

    def edited(self, folder, **edits):
        """A copy in which the config's entries of each kind are updated, and simulated again."""
        config = deepcopy(self.config)
        for kind, entries in edits.items():
            for name, keys in entries.items():
                config[kind][name] = config[kind].get(name, {}) | keys
        study = SmallStudy(self.home, shutil.copytree(self.folder, folder / "study"), config)
        study.simulate(edits["experiments"])
        return study

    def simulate(self, names):
        with chdir(self.folder):
            grids = parse_config(self.config).experiments
            for name in names:
                (folder := Path("results", name)).mkdir(parents=True, exist_ok=True)
                results = simulate(grids[name], trial=False)
                results.write(folder / "replicates.parquet", folder / "summary.csv")

    @cached_property
    def contents(self):
        with chdir(self.folder):
            paper = read_paper(self.home / "paper/source/paper.yaml")
        named = {
            name: grid.model_copy(update={"p": tuple((SMALL | SMALLER.get(name, {}))["p"])})
            for name, grid in paper.cells.experiments.items()
        }
        cells = paper.cells.model_copy(update={"experiments": named})
        with chdir(self.folder):
            papers = {"paper": paper.model_copy(update={"cells": cells})}
            return Contents(parse_config(self.config), papers)

    def values(self):
        with chdir(self.folder):
            return paper_values(self.contents.outline("paper"), [], theory_of)

    def pages(self, figure):
        with chdir(self.folder):
            return plotted(list, self.contents.figures[figure], theory_of)


@pytest.fixture(scope="session")
def small_study(home, tmp_path_factory):
    folder = tmp_path_factory.mktemp("small")
    shutil.copytree(home / "paper/comparison", folder / "paper/comparison")
    config = yaml.safe_load((home / "config.yaml").read_text())
    named = yaml.safe_load((home / "paper/source/paper.yaml").read_text())["cells"]["experiments"]
    config["experiments"] = {
        name: config["experiments"][name] | SMALL | SMALLER.get(name, {}) for name in named
    }
    study = SmallStudy(home, folder, config)
    study.simulate(named)
    run_checks(1).to_csv(folder / "results/checks.csv", index=False)
    return study

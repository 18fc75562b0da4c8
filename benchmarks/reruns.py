"""What an edit costs through Snakemake."""

import os
import subprocess
import sys
import zipfile
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np
import yaml

from benchmarks.project import HOME, empty_workflow, project, snakemake
from benchmarks.timing import faster, median_round, process, within

_PRIORS = ["normal", "half_cauchy"]
_PLUGIN = """
from prior_influence.plugins import metric

@metric("spread")
def spread(fit):
    return fit.eigenvalues[..., -1] / fit.eigenvalues[..., 0] - 1
"""


def _edited_and_first(edit: dict[str, object]) -> tuple[float, float]:
    """The seconds of a run after an edit to a grid with a large n, and of that grid's first run."""
    grid = {"generator": "normal", "n": 900, "p": [2e3, 2e4, 2e5], "tau2": ["1/p", 1]}
    target = "results/grid/summary.csv"
    with project(grid | {"replicates": 80}) as folder:
        first = snakemake(folder, target).seconds
        (folder / "mine.py").write_text(_PLUGIN)
        (folder / "more.yaml").write_text(yaml.safe_dump(edit))
        return snakemake(folder, target, "--configfile", "more.yaml").seconds, first


def _large_n() -> None:
    for work, edit, goal, rounds in [
        ("τ", {"experiments": {"grid": {"tau2": ["1/p", "5/p", 1]}}}, 5, 1),
        ("metric", {"plugins": "mine.py"}, 5, 5),
        ("shared-scale prior", {"experiments": {"grid": {"prior": _PRIORS}}}, None, 1),
    ]:
        again, first = median_round(partial(_edited_and_first, edit), rounds)
        faster(f"n = 900: one more {work}, against the first run", again, first, goal)


def _paper() -> None:
    with project() as folder, TemporaryDirectory() as site:
        seconds, megabytes, *_ = snakemake(folder)
        size = sum(file.stat().st_size for file in folder.glob("cache/**/*.*")) / 1e6
        print(f"  the paper: {seconds:.0f} s, {megabytes:.0f} MB at most, {size:.0f} MB cached")
        _nothing_to_do("the paper", folder, ["-m", "snakemake", "-s", HOME / "Snakefile"])

        build = ["-m", "hatchling", "build", "--target", "wheel", "--directory", site]
        subprocess.run([sys.executable, *build], cwd=HOME, check=True, capture_output=True)
        with zipfile.ZipFile(next(Path(site).glob("*.whl"))) as wheel:
            wheel.extractall(site)
        with patch.dict(os.environ, PYTHONPATH=site):
            _nothing_to_do("it from a wheel", folder, ["-m", "prior_influence", "reproduce", "."])


def _many_cells() -> None:
    grid = {"generator": ["normal", "rademacher", "genotype", "related"], "replicates": 10}
    grid |= {"n": list(range(5, 55, 5)), "p": [100 * k for k in range(1, 26)]}
    with project(grid | {"tau2": [f"{k}/p" for k in range(1, 11)]}) as folder:
        words = ["-m", "snakemake", "results/grid/summary.csv", "-s", HOME / "Snakefile"]
        _nothing_to_do("10,000 cells", folder, words)


def _nothing_to_do(work: str, folder: Path, words: list[object]) -> None:
    process([sys.executable, *words], folder)
    times = []
    for _ in range(5):
        seconds, _, output, _ = process([sys.executable, *words], folder)
        assert "Nothing to be done" in output
        times.append([seconds, empty_workflow(folder).seconds])
    within(f"nothing to do for {work}, against an empty workflow", *np.min(times, axis=0), 2.5)


def main() -> None:
    _large_n()
    _paper()
    _many_cells()

"""A study of quick methods, against the same study in R's SimDesign. Each side has two cores."""

import warnings
from functools import partial
from itertools import product
from multiprocessing import Pool
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from types import SimpleNamespace
from typing import Any

import pandas as pd
import yaml

from benchmarks.project import experiment, snakemake
from benchmarks.timing import faster, has_r_package, median_round, process
from prior_influence.laws.law import Draw
from prior_influence.laws.seeds import seed_globals, stream

_PYTHON = """
import numpy as np
from scipy.special import stdtrit

def confounded(rng, C, strength):
    x = strength * C[:, 0] + rng.normal(size=len(C))
    return x, x + C[:, 0] + rng.normal(size=len(C)), 1.0

def least_squares(data, rng, k):
    design = np.column_stack([data.X, np.ones(len(data.y)), data.C[:, :k]])
    inverse = np.linalg.inv(design.T @ design)
    fit = inverse @ (design.T @ data.y)
    residuals, df = data.y - design @ fit, len(design) - len(fit)
    reach = stdtrit(df, 0.975) * np.sqrt(residuals @ residuals / df * inverse[0, 0])
    return fit[0], fit[0] - reach, fit[0] + reach
"""
# The same arithmetic, and not `lm`, which would be several times slower.
_R = """
library(SimDesign)
given <- as.integer(commandArgs(TRUE))
generate <- function(condition, fixed_objects) {
  C <- matrix(rnorm(condition$n * condition$p), condition$n)
  x <- condition$strength * C[, 1] + rnorm(condition$n)
  list(C = C, x = x, y = x + C[, 1] + rnorm(condition$n))
}
analyse <- function(condition, dat, fixed_objects) {
  unlist(lapply(fixed_objects, function(k) {
    design <- cbind(dat$x, 1, dat$C[, seq_len(k)])
    inverse <- solve(crossprod(design))
    fit <- inverse %*% crossprod(design, dat$y)
    df <- nrow(design) - ncol(design)
    reach <- qt(0.975, df) * sqrt(sum((dat$y - design %*% fit)^2) / df * inverse[1, 1])
    c(bias = fit[1] - 1, covered = abs(fit[1] - 1) < reach, width = 2 * reach)
  }))
}
summarise <- function(condition, results, fixed_objects) colMeans(results)
found <- runSimulation(
  createDesign(n = c(50, 100), p = c(20, 100), strength = c(0, 0.4, 0.8)), given[1],
  generate, analyse, summarise,
  fixed_objects = setNames(as.list(given[-1]), paste0("k", given[-1])),
  parallel = TRUE, ncores = 2, verbose = FALSE, progress = FALSE
)
cat("\\n", mean(found$k0.covered))
"""
_SUMMARY = "results/grid/summary.csv"
_THREE, _SIX = [0, 5, 10], [0, 2, 4, 6, 8, 10]  # the methods, by how many columns they adjust for


def _ours(folder: Path, replicates: int, ks: list[int], target: str = _SUMMARY) -> float:
    grid = {"n": [50, 100], "p": [20, 100], "generator": "normal", "truth": "t", "method": "m"}
    config = {
        "seed": 1,
        "replicates": replicates,
        "generators": {"normal": {"family": "normal"}},
        "truths": {"t": {"family": "mine.py:confounded", "strength": [0, 0.4, 0.8]}},
        "methods": {"m": {"family": "mine.py:least_squares", "k": ks}},
        "experiments": {"grid": grid},
    }
    (folder / "mine.py").write_text(_PYTHON)
    (folder / "config.yaml").write_text(yaml.safe_dump(config))
    return snakemake(folder, target, "--cores", "2").seconds


def _theirs(folder: Path, replicates: int, ks: list[int]) -> float:
    (folder / "study.R").write_text(_R)
    done = process(["Rscript", "study.R", replicates, *ks], folder)
    rows = pd.read_csv(folder / _SUMMARY).query("metric == 'covered' and k == 0")
    gap = rows["mean"].mean() - float(done.output.split()[-1])
    assert abs(gap) < 5 * rows.mcse.mean(), "the two sides disagree"
    return done.seconds


def _bare_loop(replicates: range, ks: list[int]) -> float:
    """The seconds for the fits with what the manual promises each call, and with nothing else.

    That is the cell's C, arrays and a generator of its own, seeded global generators, and warning
    filters that end with it. No answer is checked, stored or measured.
    """
    code: dict[str, Any] = {}
    exec(_PYTHON, code)
    (law,) = experiment({"family": "normal"}, n=50, p=20, tau2=1).generators["law"]
    start = perf_counter()
    for n, p, replicate in product([50, 100], [20, 100], replicates):
        C = Draw(1, law, n, replicate).columns(p)
        for strength in (0, 0.4, 0.8):
            seed_globals(rng := stream(1, "truth", n, replicate))
            with warnings.catch_warnings():
                x, y, _ = code["confounded"](rng, C, strength)
            for k in ks:
                data = SimpleNamespace(X=x.copy(), y=y.copy(), C=C.copy())
                seed_globals(rng := stream(1, "method", n, p, replicate))
                with warnings.catch_warnings():
                    code["least_squares"](data, rng, k)
    return perf_counter() - start


def _floor(replicates: int, ks: list[int]) -> float:
    """The seconds of the bare loop on two cores, and of the workflow around 2 replicates."""
    with Pool(2) as pool:
        halves = pool.starmap(_bare_loop, [(range(k, replicates, 2), ks) for k in (0, 1)])
    with TemporaryDirectory() as name:
        return max(halves) + _ours(Path(name), 2, ks)


def _whole_study(replicates: int, target: str) -> tuple[float, float]:
    with TemporaryDirectory() as name:
        folder = Path(name)
        return _ours(folder, replicates, _THREE, target), _theirs(folder, replicates, _THREE)


def _sixth_method() -> tuple[float, float]:
    with TemporaryDirectory() as name:
        _ours(folder := Path(name), 20_000, _SIX[:-1])
        return _ours(folder, 20_000, _SIX), _theirs(folder, 20_000, _SIX)


def main() -> None:
    if not has_r_package("SimDesign"):
        print("  left out, as Rscript lacks SimDesign")
        return
    for work, replicates, target, goal, rounds in [
        ("72,000 quick fits", 2000, _SUMMARY, 1, 9),
        ("the same, and our figure and verdicts", 2000, "results", 1, 3),
        ("720,000 quick fits", 20_000, _SUMMARY, 1.5, 3),
    ]:
        ours, theirs = median_round(partial(_whole_study, replicates, target), rounds)
        faster(f"{work}, against SimDesign", ours, theirs, goal)
        if target == _SUMMARY:
            floor = _floor(replicates, _THREE)
            faster("  its floor: a bare loop, and a run of 2 replicates", floor, theirs, None)
    faster("a sixth method, against SimDesign's rerun", *_sixth_method(), 2)

"""The metrics that every experiment gets. A plug-in declares its own in the same way.

Each is a function of a `Fit`, and its name is a column of replicates.parquet. Metrics of one
coefficient are of the first.
"""

from collections.abc import Sequence

from prior_influence.config.experiment import POSTERIOR, Model
from prior_influence.errors import InputError
from prior_influence.extensions import Extensions, Metric, collected, load_plugins

__all__ = ["METRICS", "all_metrics"]

METRICS: dict[str, Metric] = {}
with collected(Extensions(METRICS), file=""):
    from prior_influence.study.metrics import beyond, gram, posterior, remarks  # noqa: F401

_KEYS = ("experiment", "generator", "n", "n_rule", "p", "prior", "tau2", "replicate")


def all_metrics(plugins: Sequence[str]) -> dict[str, Metric]:
    """Ours, and those of these plug-in files."""
    theirs = load_plugins(plugins).metrics
    for name in sorted(theirs.keys() & {*METRICS, *_KEYS, *vars(Model()), POSTERIOR}):
        raise InputError(f"{theirs[name].place}: {name!r} is a column already. Rename the metric.")
    return METRICS | theirs

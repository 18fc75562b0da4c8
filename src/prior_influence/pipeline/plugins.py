"""What the config's plug-ins declare, checked against the names that the config uses."""

import ast
from dataclasses import dataclass

from prior_influence import usercode
from prior_influence.config.experiment import POSTERIOR
from prior_influence.config.parse import Config
from prior_influence.digests import digest, digest_files
from prior_influence.errors import InputError, did_you_mean, refuse
from prior_influence.extensions import Extensions, summarised
from prior_influence.report.plots import declared_in

__all__ = ["Declarations", "declarations"]


@dataclass(frozen=True)
class Declarations:
    metric_files: tuple[str, ...]  # the plug-ins that declare a metric
    metrics_digest: str


def declarations(config: Config) -> Declarations:
    names, ours, metric_files = summarised(config.plugins, _listing)
    for grid in config.experiments.values():
        for id in sorted(grid.claims.keys() & set(ours)):
            refuse(f"experiments.{grid.name}.claims", id, "is one of our claims. Rename yours.")
        used = [("plot", name) for name in grid.plot if name != POSTERIOR]
        used += [(f"claims.{id}.metric", claim.metric) for id, claim in grid.claims.items()]
        for key, name in used:
            if name not in names:
                where = f"experiments.{grid.name}.{key}"
                refuse(where, name, f"is not a metric. {did_you_mean(name, names)}")
    for paper in (paper for paper in config.papers.values() if paper.plugins):
        _refuse_further_metrics(paper.plugins, names)
    trees = [_measuring(module) for f in metric_files for module in usercode.modules(f)]
    return Declarations(tuple(metric_files), digest(trees))


def _refuse_further_metrics(files: tuple[str, ...], names: list[str]) -> None:
    """A paper's own plug-ins have no say in the results."""
    for name, place in declared_in(files)["metrics"]:
        if name not in names:
            raise InputError(f"{place}: a metric's file belongs under the top-level `plugins`.")


def _listing(found: Extensions) -> list[object]:
    from prior_influence.claims.catalogue import CLAIMS
    from prior_influence.study.metrics import all_metrics

    files = list(dict.fromkeys(metric.file for metric in found.metrics.values()))
    return [list(all_metrics(files)), [claim.id for claim in CLAIMS], files]


def _measuring(file: str) -> str:
    """A digest of its code and data, less figures, values and comments, which change no metric."""
    nodes = [
        node
        for node in usercode.parse(file).body
        if not any(
            isinstance(call, ast.Call)
            and ast.unparse(call.func).removeprefix("plugins.") in ("figure", "values")
            for call in getattr(node, "decorator_list", [])
        )
    ]
    return digest(list(map(ast.dump, nodes)), digest_files(usercode.quoted_files(file, nodes)))

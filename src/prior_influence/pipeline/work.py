"""The files of cache/, each named by all that its content depends on."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from prior_influence.config.cost import LARGE_N
from prior_influence.config.experiment import Experiment
from prior_influence.digests import digest
from prior_influence.laws.chunks import Chunk
from prior_influence.pipeline.plugins import Declarations
from prior_influence.pipeline.versions import code
from prior_influence.pipeline.watch import changed
from prior_influence.study.data import Recipe
from prior_influence.study.split import Bundle, bundles, chunks

__all__ = ["Work"]

_SPECTRA = ("model/spectrum.py", "study/data.py", "study/spectra.py")
_METRICS = ("model", "study", "config/experiment.py", "config/tau.py")


class Work:
    """What each name stands for, and in `metrics` the files that each experiment ends in."""

    def __init__(self, grids: Iterable[Experiment], plugins: Declarations) -> None:
        self.chunks: dict[str, Chunk] = {}  # by the name of their Gram matrices, or their spectra
        self.grams: dict[str, str] = {}  # by the name of their spectra
        self.recipes: dict[str, Recipe] = {}  # likewise
        self.bundles: dict[str, Bundle] = {}
        self.metrics = {grid.name: list(self._metrics(grid, plugins)) for grid in grids}

    def _source(self, chunk: Chunk, recipe: Recipe) -> str:
        """The chunk's spectra, or its Gram matrices where those take less time than a job."""
        reader = ["files"] if chunk.law.most_rows else []
        version = code("laws", *reader, script="draw"), changed(f"draw/{chunk.generator}")
        name = _name(chunk, chunk.replicates, version, chunk)
        self.chunks[name], grams = chunk, f"cache/grams/{name}.npz"
        if chunk.n < LARGE_N:
            return grams
        name = _name(chunk, chunk.replicates, code(*_SPECTRA, script="decompose"), grams, recipe)
        self.chunks[name], self.grams[name], self.recipes[name] = chunk, grams, recipe
        return f"cache/spectra/{name}.npz"

    def _metrics(self, grid: Experiment, plugins: Declarations) -> Iterator[str]:
        recipe = Recipe.of(grid.models)
        sources = [(self._source(chunk, recipe), chunk) for chunk in chunks(grid)]
        theirs = plugins.metrics_digest, changed(f"evaluate/{grid.name}")
        version = code(*_METRICS, script="evaluate"), theirs
        for bundle in bundles(replace(grid, plugins=plugins.metric_files), sources):
            _, chunk, wanted = bundle.pieces[0]
            name = f"{grid.name}/{_name(chunk, wanted, version, bundle).replace('/', '-')}"
            self.bundles[name] = bundle
            yield f"cache/metrics/{name}.npz"


def _name(chunk: Chunk, replicates: range, *depends_on: object) -> str:
    """Such as `normal/n20-r0-99-6f1c0a9be2d47c35`."""
    return f"{chunk.generator}/n{chunk.n}-r{replicates[0]}-{replicates[-1]}-{digest(*depends_on)}"

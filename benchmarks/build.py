"""The manuscript's build through Snakemake, against the same work in one process."""

import sys

from benchmarks.project import HOME, project, snakemake
from benchmarks.timing import median_round, process, within


def _build() -> tuple[float, float]:
    with project() as ours, project() as other:
        seconds = snakemake(ours, "paper/paper.pdf", "--cores", "2").seconds
        alone = process([sys.executable, "-P", HOME / "benchmarks/one_process.py"], other).seconds
        pdfs = [(folder / "paper/paper.pdf").read_bytes() for folder in (ours, other)]
        assert pdfs[0] == pdfs[1], "the two sides built different papers"
    return seconds, alone / 2


def main() -> None:
    within("paper.pdf on two cores, against half of one process", *median_round(_build, 3), 1.4)

"""Clocks, and the line that each comparison prints."""

import shutil
import subprocess
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from time import perf_counter
from typing import NamedTuple

# A child's peak memory starts at its parent's, so a small process stands between.
_WATCH = """
import resource, subprocess, sys, time
start = time.perf_counter()
status = subprocess.call(sys.argv[1:], stderr=subprocess.STDOUT)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print("\\n", time.perf_counter() - start, used.ru_utime + used.ru_stime, used.ru_maxrss / 1024)
sys.exit(status)
"""


def best(*sides: Callable[[], object], rounds: int = 5) -> list[float]:
    """Each side's least time. The sides take turns, so that a slow spell hits them alike."""
    times = [float("inf")] * len(sides)
    for _ in range(rounds):
        for k, side in enumerate(sides):
            start = perf_counter()
            side()
            times[k] = min(times[k], perf_counter() - start)
    return times


def median_round(compare: Callable[[], Sequence[float]], rounds: int) -> Sequence[float]:
    """Of several rounds that each time two sides, the one with the median ratio."""
    times = sorted((compare() for _ in range(rounds)), key=lambda pair: pair[0] / pair[1])
    print("  rounds, ours/other in s: " + ", ".join(f"{a:.3g}/{b:.3g}" for a, b in times))
    return times[rounds // 2]


class Finished(NamedTuple):
    """What a process and its children used, and what they printed."""

    seconds: float
    megabytes: float  # at the peak of the largest, on Linux
    output: str
    cpu_seconds: float


def process(command: Sequence[object], folder: Path) -> Finished:
    words = [sys.executable, "-c", _WATCH, *map(str, command)]
    done = subprocess.run(words, cwd=folder, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"{command} failed:\n{done.stdout[-2000:]}")
    output, _, last = done.stdout.rstrip().rpartition("\n")
    seconds, cpu_seconds, megabytes = map(float, last.split())
    return Finished(seconds, megabytes, output, cpu_seconds)


def faster(work: str, ours: float, theirs: float, target: float | None, unit: str = "s") -> None:
    aim = f"at least {target:g}" if target else "no target"
    _line(work, ours, theirs, unit, theirs / ours, aim, theirs / ours >= (target or 0))


def within(work: str, ours: float, floor: float, target: float | None, unit: str = "s") -> None:
    aim = f"at most {target:g}" if target else "no target"
    _line(work, ours, floor, unit, ours / floor, aim, not target or ours / floor <= target)


def _line(work: str, a: float, b: float, unit: str, ratio: float, target: str, met: bool) -> None:
    sides = f"ours {a:9.3g} {unit}, other {b:9.3g} {unit}"
    print(f"  {work:<52} {sides} {ratio:8.2f}x ({target}){'' if met else '  MISSED'}", flush=True)


def has_r_package(name: str) -> bool:
    if shutil.which("Rscript") is None:
        return False
    code = f'quit(status = !nzchar(system.file(package = "{name}")))'
    return subprocess.run(["Rscript", "-e", code], capture_output=True).returncode == 0

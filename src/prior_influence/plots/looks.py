"""The colour, marker and label of each series. A generator's are the same in every figure."""

import re
from collections.abc import Sequence
from typing import NamedTuple

__all__ = ["COLOURS", "GENERATORS", "Look", "look", "nth_look", "spelled"]

# Paul Tol's colours, which the colour-blind can tell apart. Markers carry the same in greyscale.
COLOURS = ("#0077BB", "#CC3311", "#009988", "#EE7733", "#AA3377", "#555555", "#999933")
_MARKERS = "os^DvP<X>"  # 7 colours and 9 markers meet in 63 pairs

# The number of each generator's look, and its label. A job fills this in from the config.
GENERATORS: dict[str, tuple[int, str]] = {}


class Look(NamedTuple):
    colour: str
    marker: str
    label: str


def nth_look(number: int, label: str, colours: Sequence[str] = (*COLOURS, "#000000")) -> Look:
    """For the series of a panel. The first eight differ in both colour and marker."""
    return Look(colours[number % len(colours)], _MARKERS[number % len(_MARKERS)], label)


def look(generator: str) -> Look:
    """Outside the workflow, generators are numbered as they are first asked for."""
    return nth_look(*GENERATORS.setdefault(generator, (len(GENERATORS), generator)), COLOURS)


def spelled(law: str) -> str:
    """A law's definition as a reader would write it."""
    words = re.sub(r"^expon\b", "exponential", law).replace("_ar1 ", " AR(1) ")
    words = words.removesuffix(", maf [0.05, 0.5]").replace(", center", ", centred")
    is_surname = words.startswith(("rademacher", "cauchy"))
    return words[0].upper() + words[1:] if is_surname else words

"""A user's Python file: what it declares, and how it is run where it can see nothing else."""

from prior_influence.usercode.declared import (
    expanded,
    imported,
    modules,
    parse,
    reached,
    signature,
)
from prior_influence.usercode.sandbox import Call, Code, Raised, Sandbox, place_of

__all__ = [
    "Call",
    "Code",
    "Raised",
    "Sandbox",
    "expanded",
    "imported",
    "modules",
    "parse",
    "place_of",
    "reached",
    "signature",
]

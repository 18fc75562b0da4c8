"""What the prose reads: spans of numbers, the state of each finding, and tables' sources."""

import re
from enum import IntEnum

from prior_influence.config.tau import TauRule
from prior_influence.report.latex import code

TEXT = "tex/paper.tex"  # under results/: every value and table, in LaTeX

# The comparison of methods: names in the config, and in the paper.
LAWS = {"fermentation": "spectra", "populations": "genotypes"}
TRUTHS = {
    "unconfounded": "none",
    "first_component": "component 1",
    "fourth_component": "component 4",
    "one_column": "1 column",
    "three_columns": "3 columns",
    "all_columns": "all columns",
}
METHODS = {
    "1/p": "$1/p$",
    "1/lambda_max": r"$1/\lambda_1$",
    "reml": "REML",
    "averaged": "averaged",
    "adjusted": "adjusted",
    "pcs": "components",
    "double_selection": "double selection",
}


class State(IntEnum):
    r"""Of a finding. \found prints its text if all that it names are `HELD`, or else the worst."""

    HELD = 0
    UNTESTED = 1
    UNDECIDED = 2
    CONTRADICTED = 3


def states(found):
    return {f"state/{name}": str(int(state)) for name, state in found.items()}


def judged(findings, decided=True):
    """The states of findings, from whether each holds, and whether the run is large enough."""
    if not decided:
        return states(dict.fromkeys(findings, State.UNDECIDED))
    return states({name: State.HELD if ok else State.CONTRADICTED for name, ok in findings.items()})


def span(numbers, places=2):
    """The extremes of some measurements, or the one number that they all round to."""
    low, high = (f"${round(end, places) + 0.0:.{places}f}$" for end in (min(numbers), max(numbers)))
    return high if low == high else f"{low} to {high}"


def percent(shares):
    return span([100 * share for share in shares], 0) + r"\%"


def rule_name(rule):
    return {"averaged": "averaged", "reml": "REML"}.get(rule) or f"${TauRule.parse(rule).math()}$"


def readable(label):
    """A law's label, as a statistician would write it.

    >>> print(readable("t, df 2.5"), readable("normal, factors 3"), sep="; ")
    Student $t_{2.5}$; normal, 3 factors
    """
    label = re.sub(r"^t, df ([\d.]+)", r"Student $t_{\1}$", label)
    label = re.sub(r"row AR\(1\) ([\d.]+)", r"AR(1) rows, $\\rho=\1$", label)
    return re.sub(r"factors (\d+)", r"\1 factors", label)


def source(key, experiments, files):
    """What the appendix on provenance says of a figure or table."""
    return {
        f"{key}/experiments": r"\newline ".join(map(code, experiments)),
        f"{key}/data": r"\newline ".join(map(code, files)),
    }


def table(name, pieces, experiments, *files, target=None):
    """A table and its source. Without `pieces`, it is set elsewhere.

    Its data files are the targets that rebuild it, unless it needs another `target`.
    """
    commands = (code(f"./run results/{file}") for file in ([target] if target else files))
    said = {f"table/{name}/commands": r"\newline ".join(commands)}
    return said | source(f"table/{name}", experiments, files) | ({name: pieces} if pieces else {})

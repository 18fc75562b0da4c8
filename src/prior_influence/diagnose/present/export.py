"""The table that was used, and a script for each tool that fits the advised prior to it.

A column's name starts with its role: y_ for the response, x_ for an effect of interest, z_ for what
was adjusted for, u_ for a confounder that was found, and c_ for a covariate. There are no ids.
"""

import io
import json
import math
import os
from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np

from prior_influence.diagnose.judge.findings import Findings
from prior_influence.diagnose.judge.remedies import Remedy, remedy
from prior_influence.diagnose.present.code import SCRIPTS, script
from prior_influence.diagnose.read.terms import exported_names, term_names
from prior_influence.errors import InputError
from prior_influence.methods.tools import TOOLS
from prior_influence.model.arrays import Array

__all__ = ["export", "write_new"]

_DIGITS = 13  # of a column's largest value: standardising has spoilt the rest


def export(findings: Findings, folder: str | os.PathLike[str]) -> list[Path]:
    analysis, design = findings.analysis, findings.analysis.design
    if analysis.estimate == 0:
        raise InputError("There is no prior to export: the adjust columns span the covariates.")
    confounders, terms = findings.confounders_to_widen, [design.response, *design.interest]
    named = np.roll(design.standardised, 1, axis=1) * [t.sd for t in terms]
    named += [term.mean for term in terms]
    moved = [one.index for one in confounders if one.kind == "column"]
    labels, covariates = _covariates(findings)
    y, *wide = [
        *term_names("y", terms[:1]),
        *term_names("x", terms[1:]),
        *term_names("z", design.adjust),
        *exported_names("u", map(analysis.name_of, confounders)),
    ]
    header = [y, *wide, *np.delete(exported_names("c", labels), moved)]
    extra = map(analysis.column_of, confounders)
    values = np.column_stack([named, design.adjusted, *extra, np.delete(covariates, moved, axis=1)])

    files = {"data.csv": _csv(header, values)}
    for tool, name in SCRIPTS.items():
        if not findings.logistic or TOOLS[tool].intercept_sd:
            found = remedy(analysis, tool, confounders)
            files[name] = _preamble(findings, tool, found) + script(findings, tool, found, y, wide)
    return write_new(folder, files)


def _covariates(findings: Findings) -> tuple[Iterable[str], Array]:
    """As the advice's sd needs them. A kinship matrix gives columns with it as their product."""
    design, n = findings.analysis.design, findings.n
    if findings.p is None:
        root = findings.analysis.root
        return (f"kinship {j + 1}" for j in range(root.shape[1])), root
    return design.covariate_names, design.covariates * math.sqrt(1 - design.scaled / n)


def _csv(header: list[str], values: Array) -> str:
    unit = 10.0 ** (np.ceil(np.log10(np.abs(values).max(axis=0))) - _DIGITS)
    text, rounded = io.StringIO(), np.round(values / unit) * unit + 0.0
    np.savetxt(text, rounded, f"%.{_DIGITS}g", ",", header=",".join(header), comments="")
    return text.getvalue()


def _preamble(findings: Findings, tool: str, found: Remedy) -> str:
    design, scale = findings.analysis.design, ", as log odds ratios" * findings.logistic
    lines = [f"Run this in the folder of data.csv. It prints means and 95% intervals{scale}, near:"]
    names, effects = term_names("x", design.interest), found.assessment.effects.values()
    for name, effect in zip(names, effects, strict=True):
        lines.append(f"  {name} {effect.mean:.4g} {effect.lower:.4g} {effect.upper:.4g}")
    if found.assessment.verdict != "fine":
        title = TOOLS[tool].title
        lines.append(f"No normal prior in {title} is fine here, so report the adjusted interval.")
    if design.response.levels:
        lines.append(f"The response is 1 for {json.dumps(design.response.level)}.")  # in one line
    return "".join(f"# {line}\n" for line in lines)


def write_new(folder: str | os.PathLike[str], texts: Mapping[str, str]) -> list[Path]:
    """Write all of these files, or none if one would replace a different file."""
    files = {Path(folder, name): text.encode() for name, text in texts.items()}
    try:
        for path, content in files.items():
            if os.path.lexists(path) and not (path.is_file() and path.read_bytes() == content):
                raise InputError(f"{path} exists, and would be replaced. Choose another folder.")
        Path(folder).mkdir(parents=True, exist_ok=True)
        for path, content in files.items():
            if not path.exists():
                path.write_bytes(content)
    except OSError as error:
        raise InputError(f"Cannot write in {folder}: {error.strerror}.") from None
    return list(files)

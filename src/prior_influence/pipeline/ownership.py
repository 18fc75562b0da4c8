"""Snakemake replaces whatever has the name of an output. We refuse, if we never wrote it."""

import os
from base64 import urlsafe_b64encode
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from prior_influence.errors import InputError

__all__ = ["is_output", "is_recorded", "refuse_foreign_files"]

# Outputs whose logs have other names in a folder of format 1.
_EARLIER_LOGS = {"paper/paper.pdf": "logs/typeset.log", "paper/arxiv.tar.gz": "logs/arxiv.log"}


def refuse_foreign_files(rules: Iterable[Any]) -> None:
    """A file is ours if the job that writes it has run here: it has a record, or a log."""
    present = [
        file.as_posix()
        for folder in ("results", "figures", "paper")
        for file in [*Path(folder).glob("*.*"), *Path(folder).glob("*/*.*")]
    ]
    unrecorded = [file for file in present if not is_recorded(file)]
    foreign = {
        file
        for rule in rules
        for written in [*rule.output, *rule.log]
        for file in unrecorded
        if (match := written.match(file)) and not _has_run(rule, match.groupdict())
    }
    if foreign:
        raise InputError(
            f"{Path.cwd()} holds {', '.join(sorted(foreign)[:10])}, which the workflow never wrote "
            "and would overwrite. Nothing was changed. Move your files, or use another folder."
        )


def _has_run(rule: Any, wildcards: dict[str, str]) -> bool:
    outputs = [str(file.apply_wildcards(wildcards)) for file in rule.output]
    logs = [str(file.apply_wildcards(wildcards)) for file in rule.log]
    logs += [_EARLIER_LOGS[file] for file in outputs if file in _EARLIER_LOGS]
    logged = any(Path(log).exists() for log in logs if log.startswith("logs/"))
    return logged or any(map(is_recorded, outputs))


def is_output(workflow: Any, file: Path) -> bool:
    """Of any rule, a user's included."""
    path = os.path.relpath(file)
    return any(output.match(path) for rule in workflow.rules for output in rule.output)


def is_recorded(file: str) -> bool:
    """Whether Snakemake has a record of writing it."""
    return Path(".snakemake/metadata", urlsafe_b64encode(os.fsencode(file)).decode()[:250]).exists()

"""A quiet terminal: a line for each rule, a progress bar, and a failed job's own error.

Snakemake's whole log still goes to its file, and to the terminal under --verbose or -p.
"""

import logging
import shutil
import sys
from collections import Counter
from contextlib import suppress
from pathlib import Path
from time import monotonic
from typing import Any, TextIO

from prior_influence.wording import counted

__all__ = ["quieten"]

_NOISE = ("Using shell", "Conda environments", "Building DAG", "Assuming unrestricted", "host:")
_QUIET_EVENTS = ("workflow_started", "resources_info", "group_error")
_MOST_ERRORS, _MOST_LINES = 3, 25


def quieten(logger: logging.Logger) -> None:
    """Put our summary in the place of what Snakemake's own handler would print."""
    for handler in logger.handlers:
        if handler.name == "DefaultStreamHandler":
            handler.addFilter(_Summary(getattr(handler, "stream", sys.stderr)))


class _Summary(logging.Filter):
    """Sees each record that the user's --quiet lets through. Returns whether it is still shown."""

    def __init__(self, stream: TextIO) -> None:
        super().__init__()
        self.stream, self.began = stream, monotonic()
        self.totals: Counter[str] = Counter()
        self.done: Counter[str] = Counter()
        self.running: dict[int, tuple[str, str]] = {}  # by id: the rule and the job's name
        self.errors: list[str] = []
        self.cause = ""  # Snakemake's words on the last failure

    def filter(self, record: logging.LogRecord) -> bool:
        about: dict[str, Any] = vars(record)
        event, text = str(about.get("event")), str(record.msg)
        if event == "run_info" and "stats" in about:
            self.totals.update({rule: n for rule, n in about["stats"].items() if rule != "total"})
            self._line(f"Running {counted(self.totals.total(), 'job')}.")
        elif event == "job_info":
            name = " ".join([about["rule_name"], *map(str, about["wildcards"].values())])
            self.running[about["jobid"]] = about["rule_name"], name
        elif event == "job_finished":
            self._finished(about["job_id"])
        elif event == "job_error":
            self._failed(about)
        elif event == "error" and text.startswith("RuleException"):
            self.cause = text
        elif text.startswith(_NOISE) or event in _QUIET_EVENTS:
            pass
        elif not self.totals:
            return True
        elif record.levelno >= logging.WARNING or text.startswith("Complete log"):
            self._bar("")
            return not (self.errors and _repeats_a_failure(text))
        self._progress()
        return False

    def _finished(self, job: int) -> None:
        rule, _ = self.running.pop(job, ("", ""))
        self.done[rule] += 1
        if rule and self.done[rule] == (count := self.totals[rule]):
            jobs = counted(count, "job")
            self._line(f"  {rule:<14}{jobs:>10}   done at {monotonic() - self.began:.0f} s")

    def _failed(self, about: dict[str, Any]) -> None:
        _, name = self.running.pop(about["jobid"], ("", ""))
        logs, said = [str(log).partition(" (")[0] for log in about["log"]], ""
        for log in logs[:1]:
            with suppress(OSError):
                said = Path(log).read_text(errors="replace")
        said = "\n".join((said or about["rule_msg"] or self.cause).splitlines()[-_MOST_LINES:])
        last = said.rpartition("\n")[2]
        if name and last not in self.errors and len(self.errors) < _MOST_ERRORS:  # it is told twice
            self.errors.append(last)
            self._line(f"\nThe job {name} failed{f' (see {logs[0]})' if logs else ''}:\n{said}\n")

    def _progress(self) -> None:
        done, total = self.done.total(), self.totals.total()
        if done < total and not self.errors:
            names = ", ".join(name for _, name in self.running.values())
            self._bar(f"[{'#' * (24 * done // total):<24}] {done}/{total} {names}")

    def _bar(self, text: str) -> None:
        if self.stream.isatty():
            width = shutil.get_terminal_size().columns - 1
            print(f"\r\033[K{text[:width]}", end="", file=self.stream, flush=True)

    def _line(self, text: str) -> None:
        self._bar("")
        print(text, file=self.stream, flush=True)


def _repeats_a_failure(text: str) -> bool:
    return text.startswith(("Exiting because", "WorkflowError:\nAt least one job", "Shutting down"))

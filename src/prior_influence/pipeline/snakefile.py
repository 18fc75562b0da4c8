"""What the Snakefile calls as it starts and ends."""

import atexit
import os
import re
import shlex
import shutil
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from prior_influence.config.files import merged, read_yaml
from prior_influence.config.parse import Config, parse_config
from prior_influence.errors import InputError
from prior_influence.pipeline import versions
from prior_influence.pipeline.memory import keep_freed_memory
from prior_influence.pipeline.terminal import quieten

__all__ = [
    "announce",
    "any_of",
    "asks_for_single_figures",
    "plain_errors",
    "set_up",
    "targets",
    "workers",
]

_MOST_JOBS = 100  # for one experiment, under `--jobs unlimited`


@contextmanager
def plain_errors() -> Iterator[None]:
    """End the run with a user's error alone, which Snakemake would wrap in a traceback."""
    try:
        yield
    except (InputError, OSError) as error:
        sys.exit(f"Error: {error}")


def set_up(workflow: Any) -> Config:
    """Prepare the terminal and the environment that jobs inherit, and check the config."""
    from snakemake.logging import logger

    output = workflow.output_settings
    if workflow.is_main_process and not (output.dryrun or output.verbose or output.printshellcmds):
        quieten(logger)
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or every job may compile pandas again
    keep_freed_memory()
    methods = {str(method) for method in workflow.deployment_settings.deployment_method}
    versions.begin(leads=workflow.is_main_process, conda="conda" in methods)
    if shlex.quote(sys.executable) != sys.executable:
        _reach_python_by_a_link(make=workflow.is_main_process)
    return _read_config(workflow)


def _reach_python_by_a_link(*, make: bool) -> None:
    """Give Python a path with no space, since Snakemake puts it into shell commands unquoted."""
    link, folder = Path(".snakemake/environment"), Path(sys.executable).parents[1]
    if make and link.resolve() != folder.resolve():
        shutil.rmtree(link, ignore_errors=True)  # a copy of the study may have followed the link
        link.unlink(missing_ok=True)
        link.symlink_to(folder.resolve())
    sys.executable = str(link / Path(sys.executable).relative_to(folder))


def _read_config(workflow: Any) -> Config:
    """Read config.yaml, then other files and --config. Snakemake's reading would change names."""
    settings = workflow.config_settings
    given = list(map(str, settings.configfiles))
    files = ["config.yaml"] if os.path.exists("config.yaml") or not workflow.configfiles else []
    files += [file for file in map(str, workflow.configfiles) if file not in given]
    if settings.replace_workflow_config and given:
        files = []
    return parse_config(merged(*map(read_yaml, files + given), _with_nulls(dict(settings.config))))


def _with_nulls(value: Any) -> Any:
    """The value with None for each "null", which --config leaves as text."""
    if isinstance(value, dict):
        return {key: _with_nulls(item) for key, item in value.items()}
    return None if value == "null" else value


def workers(workflow: Any) -> int:
    """How many jobs may share an experiment: the cores, or on a cluster its `--jobs`."""
    settings = workflow.resource_settings
    counts = [settings.overwrite_scatter.get("simulate"), settings.nodes, settings.cores]
    return next((int(count) for count in counts if count and count < sys.maxsize), _MOST_JOBS)


def targets(workflow: Any) -> set[str]:
    """The rules and files that the run is to build. Call it once the whole Snakefile is read."""
    return set(map(str, workflow.dag_settings.targets)) or {workflow.default_target}


def asks_for_single_figures() -> bool:
    """Whether the command needs a job for each figure, where a paper's figures would share one.

    It does if it names a figure, or asks for a report, where each has a caption. On a cluster,
    such a run's jobs are named `plot:…`. Snakemake reads its targets only after the Snakefile.
    """
    return any(re.match(r"(.*/)?figures/|--report(=|$)|plot:", one) for one in sys.argv[1:])


def any_of(names: Iterable[str]) -> str:
    """A wildcard's pattern that matches these names. With none it matches nothing."""
    return "|".join(map(re.escape, names)) or "(?!)"


def announce(pdfs: Iterable[str], summaries: Mapping[str, Iterable[str]]) -> None:
    """End the terminal's output with the verdicts, and the path of each PDF that the run built.

    `summaries` has each file of closing lines, with the tables that it must not be older than.
    """
    # Resolved now, since Snakemake leaves the working folder before it exits.
    papers = [Path(file).resolve() for file in pdfs]
    tables = {
        Path(file).resolve(): [Path(table).resolve() for table in own]
        for file, own in summaries.items()
    }

    def time(file: Path) -> int:
        return file.stat().st_mtime_ns if file.exists() else 0

    def close(before: dict[Path, int]) -> None:
        if not (built := [file for file in before if time(file) not in (0, before[file])]):
            return
        current = [file for file in tables if time(file) >= max([1, *map(time, tables[file])])]
        lines = [line for file in current for line in file.read_text("utf-8").splitlines()]
        lines += [f"The manuscript: {pdf}" for pdf in papers if pdf in built]
        if lines:
            print("", *lines, sep="\n", file=sys.stderr)

    atexit.register(close, {file: time(file) for file in [*tables, *papers]})

"""`prior-influence reproduce`: the workflow from the installed package, in any folder."""

import os
import shutil
import sys
from pathlib import Path
from typing import NoReturn

from prior_influence.errors import InputError
from prior_influence.pipeline import HOME, SNAKEFILE

__all__ = ["reproduce"]


def reproduce(directory: Path, words: list[str]) -> NoReturn:
    """Become Snakemake, which then gets any signal. `directory` gets a config if it has none."""
    try:
        directory.mkdir(parents=True, exist_ok=True)
        if not (directory / "config.yaml").exists():
            shutil.copyfile(HOME / "config.yaml", directory / "config.yaml")
    except OSError as error:
        raise InputError(f"{directory} cannot be used as a folder: {error.strerror}.") from None
    places = [f"--snakefile={SNAKEFILE}", f"--directory={directory.resolve()}"]
    os.execv(sys.executable, [sys.executable, "-P", "-m", "snakemake", *places, *words])

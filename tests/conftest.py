import os
from pathlib import Path
from textwrap import dedent

# The tests run in a process for each core, where further threads only wait for each other.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or each subprocess compiles the library again

import pytest
import yaml

from prior_influence.config.parse import parse_config


@pytest.fixture(scope="session")
def home():
    return Path(__file__).parents[1]


@pytest.fixture(scope="session")
def grid():
    """An experiment from its keys, with `law` as its one generator, named `g`."""

    def make(law="normal", seed=1, priors=None, **keys):
        law = {"family": law} if isinstance(law, str) else law
        keys = {"n": 6, "p": 50, "tau2": 1, "generator": "g"} | keys
        raw = {"seed": seed, "replicates": 10, "generators": {"g": law}, "experiments": {"e": keys}}
        return parse_config(raw | {"priors": priors}).experiments["e"]

    return make


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Writes files, by name, in a new working folder."""
    monkeypatch.chdir(tmp_path)

    def files(texts):
        for name, text in texts.items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_text(dedent(text))

    return files


@pytest.fixture
def paper_config(home):
    return yaml.safe_load((home / "config.yaml").read_text())

import compileall
import os
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest
import yaml

PARTS = ["workflow", "scripts", "profiles", "src"]
PARTS += ["paper/source", "paper/confounding", "paper/comparison"]

# Snakemake with no garbage collection in its own process, where that takes half of a short run.
# Its jobs are as usual, and test_installed.py runs the command itself.
SNAKEMAKE = """
import atexit, gc, runpy
gc.disable()
atexit.register(gc.freeze)
runpy.run_module("snakemake", run_name="__main__")
"""


@dataclass
class Project:
    """A throwaway checkout, in a folder with a space in its name."""

    root: Path

    def __truediv__(self, path):
        return self.root / path

    def copy(self, folder):
        return Project(shutil.copytree(self.root, folder / "a copy", symlinks=True))

    def start(self, *words, env=(), **options):
        command = [sys.executable, "-c", SNAKEMAKE, *words]
        return subprocess.Popen(
            command,
            cwd=self.root,
            env=os.environ | {"STUDY": str(self.root)} | dict(env),
            text=True,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            **options,
        )

    def run(self, *words, fails=False, **options):
        with self.start(*words, **options) as process:
            output = process.communicate()[0]
        assert bool(process.returncode) == fails, output[-3000:]
        return output

    def jobs(self, *words):
        """How many jobs of each rule Snakemake runs for these words."""
        earlier = set(self.root.glob(".snakemake/log/*"))
        output = self.run(*words)
        for log in set(self.root.glob(".snakemake/log/*")) - earlier:
            output = log.read_text()
        table = output.partition("Job stats:")[2].partition("total")[0]
        return {rule: int(count) for rule, count in re.findall(r"^(\w+) +(\d+)$", table, re.M)}

    def replace(self, path, old, new):
        text = (self / path).read_text()
        assert old in text
        (self / path).write_text(text.replace(old, new))

    def results(self):
        files = [*self.root.glob("results/**/*.*"), *self.root.glob("figures/*.pdf")]
        return {str(file.relative_to(self.root)): file.read_bytes() for file in files}


@pytest.fixture(scope="session")
def checkout(home, tmp_path_factory):
    """The workflow's files, with their bytecode and what a first run remembers of the library."""
    root = tmp_path_factory.mktemp("checkout")
    for part in PARTS:
        shutil.copytree(home / part, root / part, ignore=shutil.ignore_patterns("__pycache__"))
    for file in ("Snakefile", "config.yaml"):
        shutil.copy(home / file, root)
    compileall.compile_dir(root / "src", quiet=1)
    Project(root).run("--dry-run")
    shutil.rmtree(root / ".snakemake/prior-influence/stamps")
    return root


@pytest.fixture(scope="session")
def new_project(checkout, tmp_path_factory):
    def make(config, files=()):
        root = shutil.copytree(checkout, tmp_path_factory.mktemp("project") / "my study")
        (root / "config.yaml").write_text(
            config if isinstance(config, str) else yaml.safe_dump(config)
        )
        for name, text in dict(files).items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_text(text)
        return Project(root)

    return make

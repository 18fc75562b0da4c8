"""A user's Python file: what it reads, how it is run, and where it went wrong."""

from prior_influence.usercode.running import blamed, run
from prior_influence.usercode.sources import files_of, modules, named_files, parse, quoted_files

__all__ = ["blamed", "files_of", "modules", "named_files", "parse", "quoted_files", "run"]

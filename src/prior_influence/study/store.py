"""Finished work, by a key and the replicates that it covers: in cache/, or in memory.

A key is a digest of all that the work depends on, so nothing here is ever out of date. How the
replicates were cut into jobs is no part of it, so no new cut has to redo any.
"""

import os
import pickle
import re
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from time import monotonic
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from prior_influence.digests import whole
from prior_influence.errors import InputError

__all__ = ["DiskStore", "PerReplicate", "Store"]

T = TypeVar("T")

_SAVE_SECONDS, _SAVE_BYTES = 20.0, 2**22  # the most that waits in memory, and that a kill loses
_FILE = re.compile(r"(\d+)-(\d+)\.pickle")


class Store:
    """A store in memory. Under a key, each range of replicates has a list of items."""

    def __init__(self) -> None:
        self._entries: dict[str, list[tuple[range, list[Any]]]] = {}

    def ranges(self, key: str) -> list[range]:
        """The ranges of replicates that are saved. They may overlap."""
        return [replicates for replicates, _ in self._entries.get(key, [])]

    def holds(self, key: str, count: int) -> NDArray[np.bool_]:
        """Whether each of the first `count` replicates is saved."""
        saved = np.zeros(count, dtype=bool)
        for replicates in self.ranges(key):
            saved[replicates.start : replicates.stop] = True
        return saved

    def read(self, key: str, replicates: range) -> list[Any]:
        """The items of one of `ranges(key)`."""
        return dict(self._entries[key])[replicates]

    def add(self, key: str, replicates: range, items: list[Any], size: int) -> None:
        """Add items, which take about `size` bytes. A range that continues the last extends it."""
        entries = self._entries.setdefault(key, [])
        if entries and entries[-1][0].stop == replicates.start:
            earlier, own = entries[-1]
            own += items
            entries[-1] = range(earlier.start, replicates.stop), own
        else:
            entries.append((replicates, list(items)))

    def keep(self, key: str, index: int, item: object, size: int) -> None:
        """Add one replicate's item that only a later run could need. Memory has no later run."""

    def save(self) -> None:
        """Write out all that was added."""


class DiskStore(Store):
    """A store in a folder, with a file for each key and range. `check` may forbid a save."""

    def __init__(self, folder: str | Path, check: Callable[[], None] = lambda: None) -> None:
        super().__init__()
        self.folder, self._check = Path(folder).absolute(), check
        self._size, self._due = 0, monotonic() + _SAVE_SECONDS

    def ranges(self, key: str) -> list[range]:
        with suppress(FileNotFoundError):
            matches = filter(None, map(_FILE.fullmatch, sorted(os.listdir(self.folder / key))))
            return [range(int(match[1]), int(match[2]) + 1) for match in matches]
        return []

    def read(self, key: str, replicates: range) -> list[Any]:
        """A damaged file is deleted, so that the next run makes it again."""
        path = self._path(key, replicates)
        content = memoryview(path.read_bytes())
        if content[-4:] != _checksum(content[:-4]):
            path.unlink()
            cause = f"{os.path.relpath(path)} was damaged, and has been deleted"
            raise InputError(f"{cause}. Run again to make it anew.")
        return pickle.loads(content)

    def add(self, key: str, replicates: range, items: list[Any], size: int) -> None:
        super().add(key, replicates, items, size)
        self._size += size
        if self._size > _SAVE_BYTES or monotonic() > self._due:
            self.save()

    def keep(self, key: str, index: int, item: object, size: int) -> None:
        self.add(key, range(index, index + 1), [item], size)

    def save(self) -> None:
        waiting, self._entries = self._entries, {}
        self._size, self._due = 0, monotonic() + _SAVE_SECONDS
        if waiting:
            self._check()
        for key, entries in waiting.items():
            for replicates, items in entries:
                content = pickle.dumps(items, protocol=5)
                with whole(self._path(key, replicates)) as path, path.open("wb") as file:
                    file.writelines([content, _checksum(content)])

    def _path(self, key: str, replicates: range) -> Path:
        return self.folder / key / f"{replicates[0]}-{replicates[-1]}.pickle"


def _checksum(content: bytes | memoryview) -> bytes:
    return zlib.crc32(content).to_bytes(4)


class PerReplicate(Generic[T]):
    """Work that has one item for each replicate: taken from the store, or done and kept there."""

    def __init__(self, store: Store, key: str, size: Callable[[T], int]) -> None:
        self._store, self._key, self._size = store, key, size
        self._ranges = store.ranges(key)
        self._loaded: dict[int, T] = {}  # the latest file's

    def get(self, index: int, compute: Callable[..., T], *arguments: Any) -> T:
        """The item of this replicate. If there is none, it is `compute(*arguments)`."""
        if index in self._loaded:
            return self._loaded[index]
        for replicates in self._ranges:
            if index in replicates:
                items = self._store.read(self._key, replicates)
                self._loaded = dict(zip(replicates, items, strict=True))
                return self._loaded[index]
        item = compute(*arguments)
        self._store.keep(self._key, index, item, self._size(item))
        return item

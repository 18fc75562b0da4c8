"""A user's own law: `columns(rng, n, **parameters)` in a file of theirs."""

import ast
import json
import os
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, Self

import numpy as np

from prior_influence import usercode
from prior_influence.digests import digest, digest_files, remembered
from prior_influence.errors import InputError, did_you_mean, refuse
from prior_influence.laws.draw import Draw
from prior_influence.laws.law import Law
from prior_influence.laws.seeds import seed_globals
from prior_influence.model.arrays import Array, finite_array
from prior_influence.usercode.listening import listening

__all__ = ["Own"]

_TRIAL_ROWS, _TRIAL_COLUMNS = 10, 20_000


class Own(Law):
    """Its values are taken as they are. With `iid: true`, so is its word on their moments."""

    def checked(self, where: str) -> Self:
        parameters = self.arguments
        iid = parameters.pop("iid", False)
        if not isinstance(iid, bool):
            refuse(f"{where}.iid", iid, "is neither true nor false. Write one of these.")
        law = replace(self, parameters=json.dumps(parameters), nanoseconds=32.0)
        file, _, function = self.family.rpartition(":")
        if not os.path.isfile(file):
            remedy = "names no file. Give its path from the working folder."
            refuse(f"{where}.family", self.family, remedy)
        law._check_signature(where, file, function)
        files = law.files
        law = replace(law, source=digest(files, digest_files(files)))
        if not iid:
            return replace(law, mean=None, sd=None, kurtosis=None)
        try:
            key, read = [law.family, law.parameters, law.source], set[str]()
            kurtosis = remembered(key, lambda: law._kurtosis(read), read)
        except InputError as error:
            raise InputError(f"{where}, tried at n = {_TRIAL_ROWS}: {error}") from None
        return replace(law, kurtosis=kurtosis)

    def _check_signature(self, where: str, file: str, function: str) -> None:
        """Read the user's file without running it."""
        tree = usercode.parse(file)
        defined = {node.name: node.args for node in tree.body if isinstance(node, ast.FunctionDef)}
        if signature := defined.get(function):
            positional = [argument.arg for argument in signature.posonlyargs + signature.args]
            taken = positional[2:] + [argument.arg for argument in signature.kwonlyargs]
            needs = positional[2 : len(positional) - len(signature.defaults)]
            self.check_names(where, [*(self.arguments if signature.kwarg else taken), "iid"], needs)
        elif not function or function not in ast.unparse(tree):
            remedy = f"names no function there. {did_you_mean(function, defined)}"
            refuse(f"{where}.family", self.family, remedy)

    def _kurtosis(self, read: set[str]) -> float:
        """Measured, since how soon G/p settles depends on it."""
        bare = Own(self.family, self.parameters)
        with listening(read):
            squares = Draw(0, bare, _TRIAL_ROWS, 0).streamed(_TRIAL_COLUMNS) ** 2
        return float(f"{np.mean(squares**2) / (squares.mean() or 1) ** 2:.2g}")

    @property
    def files(self) -> list[str]:
        file = self.family.rpartition(":")[0]
        return usercode.files_of(file) + usercode.named_files([*self.arguments.values()])

    @property
    def entry(self) -> dict[str, Any]:
        return super().entry | ({} if self.sd is None else {"iid": True})

    @property
    def is_users(self) -> bool:
        return True

    def blocks(self, rng: np.random.Generator, n: int) -> Iterator[Array]:
        """The user's blocks, checked, and free of whatever earlier replicates did."""
        for block in self._run(rng, n):
            try:
                values = finite_array("its block", block)
            except ValueError as error:
                raise InputError(f"{error}.") from None
            if values.ndim != 2 or len(values) != n or not values.size:
                raise InputError(
                    f"it yielded a block of shape {values.shape}. Yield shape ({n}, k), with k ≥ 1."
                )
            yield values.copy()  # the law may keep its block, and modifiers write to ours
        raise InputError("it stopped before it reached p columns. Yield in a `while True:` loop.")

    def _run(self, rng: np.random.Generator, n: int) -> Iterator[Any]:
        file, _, function = self.family.rpartition(":")
        with usercode.blamed(file, "it"):
            # The file runs afresh, so that its variables cannot carry state between replicates.
            seed_globals(rng)
            columns = usercode.run(file)[function]
            seed_globals(rng)
            blocks = columns(rng, n, **self.arguments)
            if not isinstance(blocks, Iterator):
                raise TypeError(f"{function} must `yield` its blocks, not return them")
            yield from blocks

"""Makes the usual sources of chance follow a player's draws, so that ordinary agents repeat."""

import random
import sys
from collections.abc import Iterable
from functools import cache
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any

_LIBRARIES = ("numpy.random", "torch")


class Seeding:
    def __init__(self) -> None:
        self._number = 0
        self._spare = random.Random(0)
        self._handed: set[int] = set()
        self._loading = self._spare_is_seeded = False
        self._plain_seed = plain_seed = random.Random.seed

        def seed(generator: random.Random, a: Any = None, version: int = 2) -> None:
            vars(generator)["_entropy"] = self._entropy(128) if a is None else None
            plain_seed(generator, vars(generator)["_entropy"] if a is None else a, version)

        random.Random.seed = seed  # type: ignore[method-assign,assignment]
        sys.meta_path.insert(0, self)

    def follow(self, number: int, loading: bool = False) -> None:
        """`number` has 32 bits, or 128 in a study with a secret."""
        self._number, self._loading, self._spare_is_seeded = number, loading, False
        random.seed(number)
        for name in _LIBRARIES:
            if module := sys.modules.get(name):
                self._seed_library(module)

    def renew(self, values: Iterable[object]) -> None:
        """Seeds again those generators that were made without a seed as their file loaded."""
        for value in values:
            if isinstance(value, random.Random) and vars(value).get("_entropy") in self._handed:
                self._plain_seed(value, self._entropy(128))
            elif type(value).__module__ == "numpy.random._generator":
                bits: Any = getattr(value, "bit_generator", None)
                if isinstance(made := bits.seed_seq.entropy, int) and made in self._handed:
                    bits.state = type(bits)(self._entropy(128)).state

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        """A library that is first imported in the middle of a decision is seeded as it arrives."""
        spec = PathFinder.find_spec(name, path) if name in _LIBRARIES else None
        if spec and spec.loader:
            load = spec.loader.exec_module

            def load_and_seed(module: ModuleType) -> None:
                load(module)
                self._seed_library(module)

            vars(spec.loader)["exec_module"] = load_and_seed
        return spec

    def _seed_library(self, module: Any) -> None:
        _seed_generator(module, self._number)
        if module.__name__ != "torch":
            module.bit_generator.randbits = self._entropy

    def _entropy(self, bits: int) -> int:
        """In place of the system's, for a generator that is made without a seed."""
        if not self._spare_is_seeded:
            self._plain_seed(self._spare, self._number + 2**32)
            self._spare_is_seeded = True
        drawn = self._spare.getrandbits(bits)
        if self._loading:
            self._handed.add(drawn)
        return drawn


def seed_globals(number: int) -> None:
    """Seeds the global generators as `Seeding.follow` does, and changes nothing else."""
    random.seed(number)
    for name in _LIBRARIES:
        if module := sys.modules.get(name):
            _seed_generator(module, number)


def _seed_generator(module: Any, number: int) -> None:
    if module.__name__ == "torch":
        module.default_generator.manual_seed(number % 2**64)
    elif number >> 32:
        module.seed([(number >> shift ^ 0x5BD1E995) & 0xFFFFFFFF for shift in (0, 32, 64, 96)])
    else:
        # NumPy would give `random` and itself the same stream from the same seed.
        module.seed(number ^ 0x5BD1E995)


@cache
def seeding() -> Seeding:
    """Only for a process that is there to run players."""
    return Seeding()

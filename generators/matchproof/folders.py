"""Finds the kinds of player and of study, each of which is a folder."""

import importlib
import pkgutil
from collections.abc import Iterator
from dataclasses import dataclass
from types import ModuleType
from typing import Any, Generic, TypeVar

Named = TypeVar("Named")


def folders_of(package: str, first: str = "") -> Iterator[ModuleType]:
    """Imports them one by one, so that whoever wants `first` pays for no other."""
    found = pkgutil.iter_modules(importlib.import_module(package).__path__)
    for name in sorted((one.name for one in found if one.ispkg), key=lambda name: name != first):
        yield importlib.import_module(f"{package}.{name}")


@dataclass(frozen=True)
class Deferred(Generic[Named]):
    """MODULE:NAME, imported when it is first used, because a browser lacks what it needs."""

    reference: str

    def load(self) -> Named:
        found: Named = pkgutil.resolve_name(self.reference)
        return found

    def __call__(self, *arguments: Any) -> Any:
        return pkgutil.resolve_name(self.reference)(*arguments)

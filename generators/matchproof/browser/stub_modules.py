"""Modules that games import but can be stepped without, and that a browser lacks."""

import sys
from importlib.machinery import ModuleSpec
from importlib.util import find_spec
from types import ModuleType
from typing import Any

# Asking for pixels must fail, so that the game is drawn some other way.
_PIXELS = ("surfarray", "tobytes", "tostring")


class _Nothing:
    def __call__(self, *_arguments: object, **_options: object) -> "_Nothing":
        return self

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return None if name in _PIXELS else self

    def __mro_entries__(self, _bases: object) -> tuple[type]:
        return (_Base,)

    def __or__(self, _other: object) -> "_Nothing":
        return self

    __ror__ = __or__


class _Base:
    def __init__(self, *_arguments: object, **_options: object) -> None:
        pass


class _Finder:
    def __init__(self, packages: list[str]) -> None:
        self._packages = packages

    def find_spec(self, name: str, *_where: object) -> ModuleSpec | None:
        loader: Any = self
        wanted = name.partition(".")[0] in self._packages
        return ModuleSpec(name, loader, is_package=True) if wanted else None

    def create_module(self, _spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__getattr__"] = _Nothing().__getattr__


def install() -> None:
    """Only for a Worker, or the preflight of one."""
    packages = ["pygame"] if find_spec("_multiprocessing") else ["pygame", "_multiprocessing"]
    sys.meta_path.insert(0, _Finder(packages))

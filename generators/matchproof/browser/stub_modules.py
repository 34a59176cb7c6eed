"""Modules that games import, and that a browser lacks."""

import sys
from collections.abc import Callable
from importlib import import_module
from importlib.machinery import ModuleSpec
from importlib.util import find_spec
from types import ModuleType
from typing import TYPE_CHECKING, Any, NoReturn

from matchproof.games.pygame_stand_in.nothing import Nothing

if TYPE_CHECKING:
    from matchproof.games.mujoco_stand_in.simulator import Simulator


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
        vars(module)["__getattr__"] = Nothing().__getattr__
        if module.__name__.startswith("pygame"):
            from matchproof.games.pygame_stand_in.modules import MEMBERS

            vars(module).update(MEMBERS.get(module.__name__, {}))
            for inner in MEMBERS if module.__name__ == "pygame" else ():
                import_module(inner)


class _FinderForMpe2(_Finder):
    """Importing any MPE2 game imports them all, and two of them name a function of SciPy's."""

    def find_spec(self, name: str, *_where: object) -> ModuleSpec | None:
        wanted = "mpe2" in sys.modules and name in ("scipy", "scipy.optimize")
        return super().find_spec(name) if wanted else None

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["linear_sum_assignment"] = _lacks_scipy


def _lacks_scipy(*_arguments: object) -> NoReturn:
    raise ImportError("scipy does not run in a browser", name="scipy")


class _FinderForMujoco(_Finder):
    """Gymnasium imports glfw and imageio for its robots whether or not it draws them."""

    def __init__(self, open_simulator: Callable[[], "Simulator"]) -> None:
        super().__init__(["mujoco"])
        self._open = open_simulator
        self._simulator: Simulator | None = None

    def create_module(self, _spec: ModuleSpec) -> None:
        if self._simulator is None:
            # Opening it may import the real package.
            self._packages = []
            try:
                self._simulator = self._open()
            finally:
                self._packages = ["mujoco"]
            self._packages += ["glfw", "imageio"]

    def exec_module(self, module: ModuleType) -> None:
        from matchproof.games.mujoco_stand_in.modules import fill_absent, fill_mujoco

        if self._simulator and module.__name__ == "mujoco":
            fill_mujoco(module, self._simulator)
        else:
            fill_absent(module)


def install_mujoco(open_simulator: Callable[[], "Simulator"]) -> None:
    """Have `import mujoco` give the stand-in, which calls `open_simulator` only then."""
    sys.meta_path.insert(0, _FinderForMujoco(open_simulator))


def install() -> None:
    """Put the stand-in modules on the import path. Call it only in a Worker, or the preflight of
    one."""
    packages = ["pygame"] if find_spec("_multiprocessing") else ["pygame", "_multiprocessing"]
    sys.meta_path[:0] = _Finder(packages), _FinderForMpe2(["scipy"])

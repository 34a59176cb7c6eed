"""What the modules `mujoco`, `glfw` and `imageio` hold in a browser."""

from enum import IntEnum
from types import ModuleType
from typing import Any, NoReturn, cast

from matchproof.games.mujoco_stand_in import functions
from matchproof.games.mujoco_stand_in.model import MjData, MjModel
from matchproof.games.mujoco_stand_in.simulator import FatalError, LackingError, Simulator


class _Absent(type):
    """A name that may be imported, subclassed or used as an annotation, but not put to work."""

    def __call__(cls, *_given: object, **_named: object) -> NoReturn:
        raise LackingError(cls.__name__)

    def __getattr__(cls, name: str) -> Any:
        return _absent(cls.__name__, name)


def _absent(owner: str, name: str) -> Any:
    if name.startswith("__"):
        raise AttributeError(name)
    return _Absent(f"{owner}.{name}", (), {})


class Renderer:
    """Many games make one that only their `render` uses."""

    def __init__(self, *_given: object, **_named: object) -> None:
        pass

    def close(self) -> None:
        pass

    def __getattr__(self, name: str) -> Any:
        return _absent("mujoco.Renderer", name)


def fill_absent(module: ModuleType) -> None:
    """For the modules that only draw, which Gymnasium imports whether or not it does."""
    vars(module)["__getattr__"] = lambda name: _absent(module.__name__, name)


def fill_mujoco(module: ModuleType, simulator: Simulator) -> None:
    layout = simulator.layout
    MjModel.simulator = MjData.simulator = simulator

    def member(name: str) -> Any:
        if name in layout["functions"]:
            found: Any = functions.function(simulator, name)
        elif name in layout["enums"]:
            found = cast(Any, IntEnum)(name, layout["enums"][name])
        else:
            found = _absent("mujoco", name)
        vars(module)[name] = found
        return found

    vars(module).update(
        layout["constants"],
        __version__=layout["release"],
        __getattr__=member,
        FatalError=FatalError,
        MjData=MjData,
        MjModel=MjModel,
        Renderer=Renderer,
        mj_id2name=functions.mj_id2name,
        mj_step=functions.mj_step,
        mj_versionString=lambda: layout["release"],
        # Warnings stay in the engine, which counts them in `data.warning`.
        get_mju_user_warning=lambda: None,
        set_mju_user_warning=lambda _handler: None,
    )

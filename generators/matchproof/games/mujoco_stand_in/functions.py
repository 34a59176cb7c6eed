"""MuJoCo's functions, each of which sends what Python changed and refreshes what MuJoCo did."""

from collections.abc import Callable
from typing import Any

import numpy as np

from matchproof.games.mujoco_stand_in.model import MjData, MjModel
from matchproof.games.mujoco_stand_in.named import SORTS, names_of
from matchproof.games.mujoco_stand_in.simulator import LackingError, Simulator
from matchproof.games.mujoco_stand_in.structs import Struct, as_python


def function(simulator: Simulator, name: str) -> Callable[..., Any]:
    signature = simulator.layout["functions"][name]
    parameters, result = signature["parameters"], signature["result"]

    def call(*given: Any, **named: Any) -> Any:
        values = [*given]
        for key, _, _, optional in parameters[len(given) :]:
            if key not in named and not optional:
                raise TypeError(f"{name}() lacks its argument {key}")
            values.append(named.pop(key, None))
        if named or len(values) > len(parameters):
            raise LackingError(f"{name} with these arguments")
        return _call(simulator, name, values, 1, result)

    return call


def _call(simulator: Simulator, name: str, values: list[Any], times: int, result: Any) -> Any:
    arguments: list[Any] = []
    changed: list[Struct] = []
    filled: list[tuple[Any, Any]] = []
    parameters = simulator.layout["functions"][name]["parameters"]
    for (key, kind, written, _), value in zip(parameters, values, strict=True):
        if isinstance(value, Struct):
            value._send()
            arguments.append(value._raw)
            if written:
                changed.append(value)
        elif value is None or isinstance(value, str):
            arguments.append(value)
        elif kind == "value":
            arguments.append(np.asarray(value).item())
        else:
            if written and getattr(value, "dtype", None) != kind:
                raise TypeError(f"{name}() needs an array of {kind} as {key}")
            arguments.append(np.array(value, kind, order="C"))
            if written:
                filled.append((value, arguments[-1]))
    found = simulator.call(name, arguments, times)
    for struct in changed:
        struct._refresh()
    # After the refresh, since the array may be a view of one of the struct's.
    for array, own in filled:
        array[...] = own
    return as_python(found, result) if result else None


def mj_step(m: MjModel, d: MjData, nstep: int = 1) -> None:
    _call(m.simulator, "mj_step", [m, d], nstep, None)


def mj_id2name(m: MjModel, type: int, id: int) -> str | None:
    """The WebAssembly build's own gives stray text for an element with no name."""
    kinds = m.simulator.layout["enums"]["mjtObj"]
    for sort in SORTS.values():
        if type in (kinds[f"mjOBJ_{sort.object}"], kinds.get(f"mjOBJ_X{sort.object}")):
            names = names_of(m, sort)
            return (names[id] or None) if 0 <= id < len(names) else None
    return None

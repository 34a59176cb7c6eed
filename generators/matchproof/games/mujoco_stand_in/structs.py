"""MuJoCo's structs, whose arrays behave as if Python shared their memory.

An array is copied into NumPy when it is first asked for. From then on, it is sent back before each
call if it was changed, and refreshed in place afterwards. So a view that a game keeps stays live.
"""

import math
import weakref
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

import numpy as np

from matchproof.games.mujoco_stand_in.simulator import Array, Extents, LackingError, Simulator

_SCALARS: dict[str, type] = {"float64": float, "float32": float, "bool": bool}
# These can take many megabytes, and no call changes them, so they are copied only once.
_PICTURES = ("tex_data", "skin_")
_GEOMETRY = ("mesh_", "bvh_", "oct_")


@dataclass(slots=True)
class _Mirror:
    raw: Any
    name: str
    array: Array
    sent: bytes
    """What MuJoCo holds."""


def as_python(value: Any, dtype: str) -> Any:
    """JavaScript does not tell 1.0 from 1."""
    return _SCALARS.get(dtype, int)(value)


class Struct:
    _simulator: Simulator
    _raw: Any
    _kind: str
    _mirrors: list[_Mirror]
    _sizes: "Struct"

    def _attach(
        self, simulator: Simulator, raw: Any, kind: str, outer: "Struct | None" = None
    ) -> None:
        """`outer` is the struct that this one is a part of."""
        mirrors = outer._mirrors if outer else []
        vars(self).update(_simulator=simulator, _raw=raw, _kind=kind, _mirrors=mirrors)

    def _field(self, name: str) -> tuple[str, Extents | None]:
        if name.startswith("_"):
            raise AttributeError(name)
        found = self._simulator.layout["structs"][self._kind].get(name.removesuffix("_"))
        if found is None:
            raise LackingError(f"{self._kind}.{name}")
        return found

    def __getattr__(self, name: str) -> Any:
        dtype, extents = self._field(name)
        if dtype.startswith("mj"):
            return self._inner(name, dtype) if extents is None else self._records(name, dtype)
        if extents is None:
            return as_python(getattr(self._raw, name), dtype)
        shape = [*map(self._extent, extents)]
        array = self._simulator.empty(self._raw, name, dtype, shape)
        self._simulator.read(self._raw, name, array)
        if dtype == "int8":
            return array.tobytes()
        if name.startswith(_GEOMETRY) or self._varies(extents):
            array.flags.writeable = False
        elif not name.startswith(_PICTURES):
            self._mirrors.append(_Mirror(self._raw, name, array, array.tobytes()))
        if not self._varies(extents):
            vars(self)[name] = array
        return array

    def __setattr__(self, name: str, value: Any) -> None:
        dtype, extents = self._field(name)
        if dtype.startswith("mj"):
            raise LackingError(f"an assignment to {self._kind}.{name}")
        if extents is None:
            setattr(self._raw, name, as_python(value, dtype))
        else:
            getattr(self, name)[...] = value

    def __dir__(self) -> list[str]:
        return [*self._simulator.layout["structs"][self._kind]]

    def _extent(self, extent: str | int) -> int:
        factors = str(extent).split("*")
        constants = self._simulator.layout["constants"]
        return math.prod(
            int(one if one.isdigit() else constants.get(one) or self._size(one)) for one in factors
        )

    def _size(self, name: str) -> int:
        # A native MuJoCo of another release may lack it, and then has shapes of its own.
        return int(getattr(self._raw, name, 0))

    def _varies(self, _extents: Extents) -> bool:
        """Whether an array has another size at each step."""
        return False

    def _inner(self, name: str, kind: str) -> "Struct":
        inner = vars(self)[name] = Struct()
        # `global` is a keyword only in Python.
        raw = getattr(self._raw, name, None) or getattr(self._raw, name.removesuffix("_"))
        inner._attach(self._simulator, raw, kind, self)
        return inner

    def _records(self, name: str, kind: str) -> "RecordList":
        fields = self._simulator.layout["structs"][kind]
        records = RecordList(fields)
        with self._simulator.records(self._raw, name) as raws:
            for raw in raws:
                one = Struct()
                one._attach(self._simulator, raw, kind)
                present = (field for field in fields if hasattr(raw, field))
                records.append(SimpleNamespace(**{key: getattr(one, key) for key in present}))
        return records

    def _own(self, raw: Any) -> None:
        """MuJoCo's objects are not collected with Python's."""
        weakref.finalize(self, self._simulator.free, raw).atexit = False

    def _send(self) -> None:
        for mirror in self._mirrors:
            if (now := mirror.array.tobytes()) != mirror.sent:
                self._simulator.write(mirror.raw, mirror.name, mirror.array)
                mirror.sent = now

    def _refresh(self) -> None:
        for mirror in self._mirrors:
            self._simulator.read(mirror.raw, mirror.name, mirror.array)
            mirror.sent = mirror.array.tobytes()


class RecordList(list[SimpleNamespace]):
    """A copy of structs such as the contacts. As in MuJoCo, a field also reads across them all."""

    def __init__(self, fields: dict[str, tuple[str, Extents | None]]) -> None:
        self._fields = fields

    def __getattr__(self, name: str) -> Array:
        if name.startswith("_") or name not in self._fields:
            raise AttributeError(name)
        dtype, extents = self._fields[name]
        column = np.array([getattr(record, name) for record in self], dtype)
        column.flags.writeable = False
        return column.reshape(len(self), *map(int, extents or ()))

"""`MjModel` and `MjData`."""

import os
import weakref
from collections.abc import Mapping
from copy import deepcopy
from functools import partial
from pathlib import Path
from typing import Any, ClassVar, Self

from matchproof.games.mujoco_files import files_named_in, model_files
from matchproof.games.mujoco_stand_in.named import SORTS, Element, Sort
from matchproof.games.mujoco_stand_in.simulator import Extents, LackingError, Simulator
from matchproof.games.mujoco_stand_in.structs import Struct


class _WithElements(Struct):
    simulator: ClassVar[Simulator]
    """Set as the module is imported."""

    def _start(self, raw: Any, kind: str) -> None:
        self._attach(self.simulator, raw, kind)
        self._own(raw)

    def __getattr__(self, name: str) -> Any:
        if name in SORTS:
            return partial(self._element, SORTS[name])
        return super().__getattr__(name)

    def _element(self, sort: Sort, key: str | int = "", name: str = "") -> Element:
        known: dict[object, Element] = vars(self).setdefault("_elements", {})
        place = sort, name or key
        if place not in known:
            # Held weakly, so that MuJoCo's memory is freed as soon as a match is over.
            own = weakref.proxy(self)
            known[place] = Element(own, vars(self).get("model", own), sort, name or key)
        return known[place]


class MjModel(_WithElements):
    @classmethod
    def from_xml_path(
        cls, filename: str | os.PathLike[str], assets: Mapping[str, bytes] | None = None
    ) -> Self:
        path = os.fspath(filename)
        return cls._of(cls.simulator.load(path, True, model_files(path), assets or {}))

    @classmethod
    def from_xml_string(cls, xml: str | bytes, assets: Mapping[str, bytes] | None = None) -> Self:
        text = xml.decode() if isinstance(xml, bytes) else xml
        files = files_named_in(text, Path.cwd())
        return cls._of(cls.simulator.load(text, False, files, assets or {}))

    @classmethod
    def from_binary_path(cls, *_given: object) -> Self:
        raise LackingError("mujoco.MjModel.from_binary_path")

    @classmethod
    def _of(cls, raw: Any) -> Self:
        model = cls()
        model._start(raw, "mjModel")
        if model.nplugin:
            raise LackingError("a plugin")
        return model

    def __copy__(self) -> Self:
        self._send()
        return self._of(self.simulator.copy(self._raw))

    def __deepcopy__(self, _copies: dict[int, Any]) -> Self:
        return self.__copy__()


class MjData(_WithElements):
    model: MjModel

    def __init__(self, model: MjModel) -> None:
        model._send()
        vars(self)["model"] = model
        self._start(self.simulator.make_data(model._raw), "mjData")

    def _size(self, name: str) -> int:
        return super()._size(name) if self._is_own(name) else self.model._size(name)

    def _is_own(self, size: object) -> bool:
        structs = self.simulator.layout["structs"]
        return size in structs["mjData"] and size not in structs["mjModel"]

    def _varies(self, extents: Extents) -> bool:
        return any(map(self._is_own, extents))

    def _copy_for(self, model: MjModel) -> Self:
        self._send()
        twin = object.__new__(type(self))
        vars(twin)["model"] = model
        twin._start(self.simulator.copy(self._raw, model._raw), "mjData")
        return twin

    def __copy__(self) -> Self:
        return self._copy_for(self.model)

    def __deepcopy__(self, copies: dict[int, Any]) -> Self:
        return self._copy_for(deepcopy(self.model, copies))

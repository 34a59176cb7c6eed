"""The installed MuJoCo as the stand-in's simulator, so that `build` can try a game on the stand-in
without a browser. The game then reaches only what the WebAssembly build has."""

import copy
import importlib
import sys
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import numpy as np

from matchproof.games.mujoco_stand_in.simulator import Array, FatalError, MujocoLayout


class NativeSimulator:
    def __init__(self, layout: MujocoLayout) -> None:
        """Imports the real package and hides it again, with all that it imported."""
        before = set(sys.modules)
        self._mujoco = mujoco = importlib.import_module("mujoco")
        for name in set(sys.modules) - before:
            if name.partition(".")[0] not in (*sys.stdlib_module_names, "numpy"):
                del sys.modules[name]
        mujoco.set_mju_user_warning(lambda _text: None)
        # Another release may number them otherwise.
        enums = {
            name: {key: int(value) for key, value in own.__members__.items() if key in members}
            for name, members in layout["enums"].items()
            if (own := getattr(mujoco, name, None))
        }
        self.layout: MujocoLayout = {**layout, "enums": enums}

    def load(
        self, source: str, is_path: bool, files: Mapping[str, bytes], assets: Mapping[str, bytes]
    ) -> Any:
        model = self._mujoco.MjModel
        return (model.from_xml_path if is_path else model.from_xml_string)(source, assets or None)

    def make_data(self, model: Any) -> Any:
        return self._mujoco.MjData(model)

    def copy(self, raw: Any, model: Any = None) -> Any:
        return copy.copy(raw)

    def free(self, raw: Any) -> None:
        pass

    def empty(self, raw: Any, name: str, dtype: str, shape: Sequence[int]) -> Array:
        return np.empty_like(_array(raw, name))

    def read(self, raw: Any, name: str, array: Array) -> None:
        array[...] = _array(raw, name)

    def write(self, raw: Any, name: str, array: Array) -> None:
        getattr(raw, name)[...] = array

    def records(self, raw: Any, name: str) -> AbstractContextManager[list[Any]]:
        return nullcontext(list(getattr(raw, name)))

    def call(self, name: str, arguments: Sequence[Any], times: int = 1) -> Any:
        found = None
        try:
            for _ in range(times):
                found = getattr(self._mujoco, name)(*arguments)
        except self._mujoco.FatalError as error:
            raise FatalError(str(error)) from None
        return found


def _array(raw: Any, name: str) -> Array:
    value = getattr(raw, name)
    return np.frombuffer(value, np.int8) if isinstance(value, bytes) else np.asarray(value)

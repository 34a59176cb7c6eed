"""MuJoCo's WebAssembly build, as the stand-in's simulator."""

import gc
import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from pyodide.ffi import JsException, jsnull, to_js

from matchproof.browser.stub_modules import install_mujoco
from matchproof.errors import InputError
from matchproof.games.mujoco_stand_in.simulator import Array, FatalError, MujocoLayout

_BUFFERS = {"float64": "DoubleBuffer", "float32": "FloatBuffer", "int32": "IntBuffer"}
# JavaScript has arrays of neither. The build keeps sizes in 32 bits.
_STORED_AS: dict[Any, str] = {np.dtype(bool): "uint8", np.dtype("int64"): "int32"}
# Its memory ends at 2 GB, and one simulation reserves about 14 MB.
_COLLECT_AFTER = 256 << 20


def install(module: Any, layout: str) -> None:
    """The Worker calls this with the engine and mujoco.json, if the game needs them."""
    install_mujoco(partial(WasmSimulator, module, layout))


class WasmSimulator:
    def __init__(self, module: Any, layout: str) -> None:
        self.layout: MujocoLayout = json.loads(layout)
        self._module = module
        self._files: dict[str, int] = {}
        self._reserved = 0

    def load(
        self, source: str, is_path: bool, files: Mapping[str, bytes], assets: Mapping[str, bytes]
    ) -> Any:
        module, disk = self._module, self._module.FS
        for path, data in files.items():
            if self._files.get(path) != hash(data):
                disk.mkdirTree(str(Path(path).parent))
                disk.writeFile(path, to_js(data))
                self._files[path] = hash(data)
        disk.mkdirTree(str(Path.cwd()))
        disk.chdir(str(Path.cwd()))
        given = module.MjVFS.new()
        try:
            for name, data in assets.items():
                given.addBuffer(name, to_js(data))
            compile_ = module.MjModel.from_xml_path if is_path else module.MjModel.from_xml_string
            return compile_(source, given)
        except JsException as error:
            cause = " ".join(error.message.removeprefix("MuJoCo Error: ").split())
            release = self.layout["release"]
            raise ValueError(f"The browser's MuJoCo {release} refuses it. {cause}") from None
        finally:
            given.delete()

    def make_data(self, model: Any) -> Any:
        return self._new_data(model)

    def copy(self, raw: Any, model: Any = None) -> Any:
        return self._module.MjModel.new(raw) if model is None else self._new_data(model, raw)

    def _new_data(self, model: Any, *original: Any) -> Any:
        # Python cannot see how much a forgotten environment holds here, so it collects too rarely.
        self._reserved += model.narena
        if self._reserved > _COLLECT_AFTER:
            self._reserved = 0
            gc.collect()
        try:
            return self._module.MjData.new(model, *original)
        except JsException:
            raise InputError("The browser's MuJoCo has no memory for another simulation.") from None

    def free(self, raw: Any) -> None:
        raw.delete()

    def empty(self, raw: Any, name: str, dtype: str, shape: Sequence[int]) -> Array:
        return np.empty(shape, dtype)

    def read(self, raw: Any, name: str, array: Array) -> None:
        if not array.size:
            return
        if array.dtype in _STORED_AS:
            stored = np.empty(array.shape, _STORED_AS[array.dtype])
            getattr(raw, name).assign_to(stored)
            array[...] = stored
        else:
            getattr(raw, name).assign_to(array)

    def write(self, raw: Any, name: str, array: Array) -> None:
        getattr(raw, name).assign(array.astype(_STORED_AS.get(array.dtype, array.dtype)))

    @contextmanager
    def records(self, raw: Any, name: str) -> Iterator[list[Any]]:
        vector = getattr(raw, name)
        records = [vector.get(at) for at in range(vector.size())]
        try:
            yield records
        finally:
            for one in (*records, vector):
                one.delete()

    def call(self, name: str, arguments: Sequence[Any], times: int = 1) -> Any:
        work, found = getattr(self._module, name), None
        parameters = self.layout["functions"][name]["parameters"]
        with ExitStack() as afterwards:
            given = [
                self._passed(value, written, afterwards)
                for value, (_, _, written, _) in zip(arguments, parameters, strict=True)
            ]
            try:
                for _ in range(times):
                    found = work(*given)
            except JsException as error:
                raise FatalError(error.message) from None
        return found

    def _passed(self, value: Any, written: bool, afterwards: ExitStack) -> Any:
        if not isinstance(value, np.ndarray):
            return jsnull if value is None else value
        if not written:
            return to_js(value.ravel().tolist())
        sort = getattr(self._module, _BUFFERS.get(value.dtype.name, "Uint8Buffer"))
        buffer = sort.FromArray(to_js(value.ravel().tolist()))
        afterwards.callback(buffer.delete)
        afterwards.callback(lambda: buffer.GetView().assign_to(value))
        return buffer

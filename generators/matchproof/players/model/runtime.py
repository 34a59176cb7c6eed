"""Runs models with onnxruntime."""

import time
from collections.abc import Callable, Sequence
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from matchproof.errors import InputError
from matchproof.players.entries import Binding, Tensor
from matchproof.players.model.binding import FILLERS, tensor_size
from matchproof.players.model.conventions import LENGTH_NAMES, stem
from matchproof.players.player import ModelError

Floats = NDArray[np.float32]
_OUT_OF_MEMORY = ("bad_alloc", "Failed to allocate", "Unable to allocate")
_DTYPES = {"float": "float32", "double": "float64"}


class RunningCall:
    """When the call to onnxruntime in progress began, for a watchdog to read; else 0."""

    began = 0.0


def lacked_memory(error: Exception) -> bool:
    return isinstance(error, MemoryError) or any(sign in str(error) for sign in _OUT_OF_MEMORY)


def open_session(label: str, data: bytes) -> Any:
    """For a model that `read_graph` has passed."""
    options = onnxruntime.SessionOptions()
    # Threads would make the last bits depend on the machine's core count.
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 4
    options.enable_mem_pattern = False
    RunningCall.began = time.monotonic()
    try:
        session = onnxruntime.InferenceSession(data, options, providers=["CPUExecutionProvider"])
    except Exception as error:
        cause = str(error).strip().splitlines()[0].rpartition(" : ")[2]
        raise InputError(
            f"onnxruntime cannot load {label}: {cause}\nExport it again with `matchproof export`."
        ) from None
    finally:
        RunningCall.began = 0.0
    session.disable_fallback()
    return session


def signature(session: Any) -> tuple[list[Tensor], list[Tensor]]:
    """A session's inputs and outputs."""

    def describe(tensor: Any) -> Tensor:
        dtype = tensor.type.removeprefix("tensor(").removesuffix(")")
        shape = [size if isinstance(size, int) else -1 for size in tensor.shape]
        return {"name": tensor.name, "dtype": _DTYPES.get(dtype, dtype), "shape": shape}

    return [*map(describe, session.get_inputs())], [*map(describe, session.get_outputs())]


def measured_signature(session: Any) -> tuple[list[Tensor], list[Tensor]]:
    """With output shapes from one row, where the graph leaves them open."""
    inputs, outputs = signature(session)
    if all(len(tensor["shape"]) > 1 and -1 not in tensor["shape"][1:] for tensor in outputs):
        return inputs, outputs
    try:
        feeds = {t["name"]: _filled(t, 1, stem(t["name"]) in LENGTH_NAMES) for t in inputs}
        given = session.run(None, feeds)
    except Exception:
        # Binding says what is wrong with such inputs.
        return inputs, outputs
    return inputs, [
        {**tensor, "shape": [-1, int(np.size(value))]}
        for tensor, value in zip(outputs, given, strict=True)
    ]


def _filled(tensor: Tensor, count: int, value: float) -> Any:
    shape = [count if size == -1 else size for size in tensor["shape"]]
    return np.full(shape, value, tensor["dtype"])


class NativeNetwork:
    def __init__(self, session: Any, binding: Binding) -> None:
        self.signature = signature(session)
        self._session, self._run = session, session.run
        self._batched = binding["batched"]
        self._names = [tensor["name"] for tensor in binding["outputs"]]
        self._width = tensor_size(binding["outputs"][0])
        self._feeds = [
            (
                tensor["name"],
                tensor["source"] == "memory",
                slice(tensor["offset"], tensor["offset"] + tensor_size(tensor)),
                tensor["shape"],
                np.dtype(tensor["dtype"]),
            )
            for tensor in binding["inputs"]
            if tensor["source"] not in FILLERS
        ]
        self._fillers = [tensor for tensor in binding["inputs"] if tensor["source"] in FILLERS]
        # Most models take their rows as they are, and a call is short enough for slicing to show.
        only, *others = binding["inputs"]
        takes_row_as_is = only["shape"] == [-1, tensor_size(only)] and only["dtype"] == "float32"
        self._plain = (
            (only["name"], tensor_size(only)) if takes_row_as_is and not others else ("", 0)
        )
        self._room: list[Floats] = [np.empty((0, 0), np.float32)]
        self._bound: dict[int, tuple[Callable[[], bool] | None, Floats, Floats]] = {}
        """For `run_each`: a call for each size of batch, with the part of `_room` that it uses."""

    async def run(self, rows: memoryview, memory: memoryview, count: int) -> tuple[Any, Any]:
        outputs, remembered = self.infer(
            np.frombuffer(rows, np.float32).reshape(count, -1),
            np.frombuffer(memory, np.float32).reshape(count, len(memory) // count),
        )
        return outputs.ravel(), remembered.ravel()

    async def run_each(self, rows: memoryview, counts: Sequence[int]) -> Any:
        table = np.frombuffer(rows, np.float32).reshape(sum(counts), -1)
        outputs = np.empty((len(table), self._width), np.float32)
        if max(counts) > len(self._room[0]):
            rows_and_outputs = (
                np.empty((2 * max(counts), one.shape[1]), "f") for one in (table, outputs)
            )
            self._room, self._bound = list(rows_and_outputs), {}
        for start, end in pairwise(accumulate(counts, initial=0)):
            if end - start not in self._bound:
                taken, given = (array[: end - start] for array in self._room)
                self._bound[end - start] = self.bind(taken, given), taken, given
            call, inputs, results = self._bound[end - start]
            if call:
                inputs[:] = table[start:end]
            if not (call and call()):
                results = self.infer(table[start:end], table[start:end, :0])[0]
            outputs[start:end] = results
        return outputs.ravel()

    def infer(self, rows: Floats, memory: Floats) -> tuple[Floats, Floats]:
        """Outputs and next memories, one row each. `memory` passes through a model without any."""
        count = len(rows)
        if count > 1 and not self._batched:
            singles = [self.infer(rows[at : at + 1], memory[at : at + 1]) for at in range(count)]
            outputs, memories = zip(*singles, strict=True)
            return np.concatenate(outputs), np.concatenate(memories)
        RunningCall.began = time.monotonic()
        try:
            name, size = self._plain
            feeds = {name: rows} if size == rows.shape[1] else self._split(rows, memory)
            policy, *following = self._run(self._names, feeds)
            if following:
                parts = [part.reshape(count, -1) for part in following]
                memory = np.hstack(parts, dtype=np.float32, casting="unsafe").reshape(memory.shape)
            return policy.reshape(count, self._width).astype(np.float32, copy=False), memory
        except Exception as error:
            cause = str(error).strip().splitlines()[0]
            if lacked_memory(error):
                # That depends on the machine, so it must never decide a match.
                raise MemoryError(cause) from None
            raise ModelError(cause) from None
        finally:
            RunningCall.began = 0.0

    def bind(self, rows: Floats, *outputs: Floats) -> Callable[[], bool] | None:
        """A cheaper `infer` for arrays that are used again and again, if the model fits them as
        they are. It writes into `outputs`, and says whether that worked; `infer` says why not."""
        name, _ = self._plain
        taken, *given = (
            {"name": tensor, "dtype": "float32", "shape": [-1, array.shape[1]]}
            for tensor, array in zip((name, *self._names), (rows, *outputs), strict=False)
        )
        declared = all(tensor in self.signature[1] for tensor in given)
        if not (self._batched and self.signature[0] == [taken] and declared):
            return None
        bound, run = self._session.io_binding(), self._session.run_with_iobinding
        values = [*map(onnxruntime.OrtValue.ortvalue_from_numpy, (rows, *outputs))]
        bound.bind_ortvalue_input(name, values[0])
        for output, value in zip(self._names, values[1:], strict=False):
            bound.bind_ortvalue_output(output, value)

        def call(_kept_alive: object = values) -> bool:
            RunningCall.began = time.monotonic()
            try:
                run(bound)
            except Exception:
                return False
            finally:
                RunningCall.began = 0.0
            return True

        return call

    def _split(self, rows: Floats, memory: Floats) -> dict[str, Any]:
        return {
            name: np.ascontiguousarray((memory if kept else rows)[:, at], dtype).reshape(shape)
            for name, kept, at, shape, dtype in self._feeds
        } | {t["name"]: _filled(t, len(rows), t["source"] == "ones") for t in self._fillers}

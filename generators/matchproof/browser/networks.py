"""Models that onnxruntime-web runs."""

import json
from collections.abc import Sequence
from typing import Any

from matchproof.browser.bridge import Data, ask
from matchproof.errors import InputError
from matchproof.players.entries import Binding, PlayerEntry, Tensor
from matchproof.players.model.binding import tensor_size
from matchproof.players.player import ModelError

Signature = tuple[list[Tensor], list[Tensor]]


class WebNetwork:
    def __init__(self, handle: int, signature: Signature, binding: Binding) -> None:
        self.signature = signature
        self._handle = handle
        self._width = tensor_size(binding["outputs"][0])

    async def run_each(self, rows: memoryview, counts: Sequence[int]) -> Any:
        return await self._infer(counts, len(rows), rows.cast("B"))

    async def _infer(self, counts: Sequence[int], size: int, data: Data) -> Any:
        try:
            return memoryview(await ask("infer", self._handle, counts, size, data=data)).cast("f")
        except InputError as error:
            raise ModelError(str(error)) from None

    async def run(self, rows: memoryview, memory: memoryview, count: int) -> tuple[Any, Any]:
        numbers = await self._infer([count], len(rows), rows.tobytes() + memory.tobytes())
        return numbers[: count * self._width], numbers[count * self._width :]


async def load_model(path: str, digest: str) -> Signature:
    """Fetches the file, unless the Worker holds one with this hash."""
    inputs, outputs = json.loads(await ask("load", path, digest))
    return inputs, outputs


async def open_network(entry: PlayerEntry) -> WebNetwork:
    model = entry["model"]
    signature = await load_model(entry["path"], model["sha256"])
    handle = int(await ask("attach", model["sha256"], json.dumps(model)))
    return WebNetwork(handle, signature, model)

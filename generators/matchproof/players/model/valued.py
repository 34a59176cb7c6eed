"""A model that gives a value beside its policy."""

from typing import Any

from matchproof.players.entries import ModelEntry, Tensor
from matchproof.players.player import Network


def with_value(model: ModelEntry) -> ModelEntry:
    """What to open a `ValuedNetwork` with. The value takes the place of a memory, so the model
    must have none."""
    value: Tensor = {"name": model["value_output"], "dtype": "float32", "shape": [-1, 1]}
    return {**model, "outputs": [model["outputs"][0], value]}


class ValuedNetwork:
    def __init__(self, network: Network) -> None:
        self.network = network

    async def evaluate(self, rows: memoryview, count: int) -> tuple[Any, Any]:
        """Each row's policy and each row's value, as flat float32; or raises ModelError."""
        room: Any = memoryview(bytes(4 * count)).cast("f")
        return await self.network.run(rows, room, count)

"""A model's seats in a compiled batch."""

from collections.abc import Callable
from typing import Any, cast

import numpy as np

from matchproof.players.model.policy import Policy
from matchproof.players.model.runtime import NativeNetwork
from matchproof.players.player import BatchSeats, ModelError, Rows


class ModelSeats(BatchSeats):
    def __init__(self, player: Policy, count: int) -> None:
        self._network, self._width = cast(NativeNetwork, player.network), player.width
        self._memories = np.zeros((count, player.memory_size), np.float32)

    def bind(self, observations: Any, outputs: Any) -> Callable[[], bool] | None:
        return self._network.bind(observations, outputs)

    def think(self, rows: Rows) -> dict[int, str]:
        return self._infer(rows, 0, len(rows.places))

    def _infer(self, rows: Rows, start: int, end: int) -> dict[int, str]:
        places = rows.places[start:end]
        try:
            rows.outputs[start:end, : self._width], self._memories[places] = self._network.infer(
                rows.observations[start:end], self._memories[places]
            )
        except ModelError as error:
            if end - start == 1:
                rows.outputs[start] = np.nan
                return {start: f"ModelError: {error}"}
            # Only the matches that break the model may lose by it.
            middle = (start + end) // 2
            return self._infer(rows, start, middle) | self._infer(rows, middle, end)
        return {}

"""A game's scripted player, compiled."""

from collections.abc import Callable, Sequence
from types import FunctionType
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from matchproof.games.spaces import mask_size
from matchproof.players.player import BatchSeats, PlayerState, Question, Rows, Seen
from matchproof.players.script import kernel
from matchproof.players.script.player import ScriptPlayer


class CompiledScript(ScriptPlayer):
    batchable = True

    def __init__(self, plain: ScriptPlayer, load_kernels: Callable[..., Any]) -> None:
        super().__init__(plain.entry, plain.game, plain.script)
        links = {"choose": cast(FunctionType, plain.script.choose)}
        self.run_script = load_kernels(kernel, links).run_script
        self.fresh_memory: NDArray[np.float64] = np.array(plain.new_state().memory, np.float64)

    def new_state(self) -> PlayerState:
        return PlayerState(self.fresh_memory.copy())

    def batch_seats(self, count: int) -> BatchSeats:
        return _ScriptSeats(self, count)

    async def think(self, questions: Sequence[Question]) -> Sequence[Sequence[float]]:
        return [
            self._follow(asked.state, asked.observation, asked.legal, asked.key, [asked.decision])
            for asked in questions
        ]

    async def review(self, state: PlayerState, seen: Seen, key: int) -> Any:
        return self._follow(state, seen.observations, seen.legal, key, seen.decisions)

    def _follow(
        self, state: PlayerState, rows: Any, legal: Any, key: int, decisions: Sequence[int]
    ) -> Any:
        count = len(decisions)
        outputs = np.empty(count, np.float32)
        self.run_script(
            np.array(rows, np.float32).reshape(count, -1),
            np.frombuffer(bytearray(legal), np.uint8).reshape(count, mask_size(self.space)),
            np.zeros(count, np.int32),
            state.memory.reshape(1, -1),
            np.full(count, key, np.int64),
            np.array(decisions, np.int32),
            outputs,
        )
        return outputs


class _ScriptSeats(BatchSeats):
    def __init__(self, player: CompiledScript, count: int) -> None:
        self._player, self._memories = player, np.tile(player.fresh_memory, (count, 1))

    def think(self, rows: Rows) -> dict[int, str]:
        observations, masks, places, keys, decisions, outputs = rows
        chosen = np.empty(len(places), np.float32)
        self._player.run_script(
            observations, masks, places, self._memories, keys, decisions, chosen
        )
        outputs[:, 0] = chosen
        return {}

    def metrics(self, place: int) -> dict[str, float]:
        return self._player.script.read_metrics(self._memories[place])

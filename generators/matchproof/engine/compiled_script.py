"""A game's scripted player, compiled."""

from collections.abc import Sequence
from types import FunctionType
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from matchproof.engine import script_kernel
from matchproof.engine.compiler import load_kernels
from matchproof.games.spaces import mask_size
from matchproof.players.player import Mind, Question, Seen
from matchproof.players.scripted import ScriptPlayer


class CompiledScript(ScriptPlayer):
    def __init__(self, plain: ScriptPlayer) -> None:
        super().__init__(plain.entry, plain.game, plain.script)
        links = {"choose": cast(FunctionType, plain.script.choose)}
        self.run_script = load_kernels(script_kernel, links).run_script
        self.fresh_memory: NDArray[np.float64] = np.array(plain.mind().memory, np.float64)

    def mind(self) -> Mind:
        return Mind(self.fresh_memory.copy())

    async def think(self, questions: Sequence[Question]) -> Sequence[Sequence[float]]:
        return [
            self._follow(asked.mind, asked.observation, asked.legal, asked.key, [asked.decision])
            for asked in questions
        ]

    async def review(self, mind: Mind, seen: Seen, key: int) -> Any:
        return self._follow(mind, seen.observations, seen.legal, key, seen.decisions)

    def _follow(self, mind: Mind, rows: Any, legal: Any, key: int, decisions: Sequence[int]) -> Any:
        count = len(decisions)
        outputs = np.empty(count, np.float32)
        self.run_script(
            np.array(rows, np.float32).reshape(count, -1),
            np.frombuffer(bytearray(legal), np.uint8).reshape(count, mask_size(self.space)),
            np.zeros(count, np.int32),
            mind.memory.reshape(1, -1),
            np.full(count, key, np.int64),
            np.array(decisions, np.int32),
            outputs,
        )
        return outputs

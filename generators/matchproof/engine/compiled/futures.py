"""Imagined futures of one position in a one-seat game, played by the batch driver."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from matchproof.engine.compiled.batch import Batch
from matchproof.engine.match import Outcome, Slot
from matchproof.games.rules_file import RulesGame
from matchproof.players.player import Player


class FuturesBatch(Batch):
    """Each future is a first action, which is forced, and the chance that it meets."""

    def __init__(
        self,
        game: RulesGame,
        kernels: Any,
        player: Player,
        root: Sequence[float],
        futures: Sequence[tuple[int, int]],
        horizon: int,
    ) -> None:
        rest = replace(game, entry={**game.entry, "cap": horizon, "opening": 0})
        slots = [Slot(chance, (player.entry["name"],)) for _, chance in futures]
        super().__init__(rest, kernels, [player], slots, [[]] * len(slots))
        self._states[:] = root
        self._actions[:, 0] = [action for action, _ in futures]
        # A cap of one makes the driver play the pending actions and ask nothing.
        kernels.advance(
            *(1, 1, 0, self._layout),
            np.arange(len(slots), dtype=np.int32),
            self._delays,
            *(self._states, self._seeds, self._seated, np.array([False]), self._actions),
            *(self._decisions, self._logs, self._steps, self._endings, self.asked),
            self._starts.copy(),
            *(self._observations, self._masks, self._owners, self._shares),
        )
        self._decisions[:] = 0
        rest.entry["cap"] = horizon - 1

    def endings(self) -> list[tuple[Outcome, list[Any]]]:
        """Each future's outcome and last state."""
        return list(zip(self.play(), self._states.tolist(), strict=True))

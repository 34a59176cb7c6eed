"""Imagined futures of one position in a one-seat game, played by the batch driver."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from matchproof.engine.batch import Batch
from matchproof.engine.match import Slot
from matchproof.errors import InputError
from matchproof.games.rules_file import RulesGame
from matchproof.players.player import Player


class Futures(Batch):
    """Each future is a first action, which is forced, and the chance that it meets."""

    def __init__(
        self,
        game: RulesGame,
        kernels: Any,
        player: Player,
        observation: Sequence[float],
        futures: Sequence[tuple[int, int]],
        horizon: int,
    ) -> None:
        rest = replace(game, entry={**game.entry, "cap": horizon, "opening": 0})
        slots = [Slot(chance, (player.entry["name"],)) for _, chance in futures]
        super().__init__(rest, kernels, [player], slots, [[]] * len(slots))
        root = [game.state_type()] * game.rules.STATE_SIZE
        game.rules.restore(observation, root)
        self._points_before = float(game.rules.points(root, 0))
        self._states[:] = root
        self._actions[:, 0] = [action for action, _ in futures]
        # A cap of one makes the driver play the pending actions and ask nothing.
        kernels.advance(
            *(1, 1, 0, np.array(game.entry["actions"]["sizes"], np.int64)),
            np.arange(len(slots), dtype=np.int32),
            *(self._states, self._seeds, self._seated, np.array([False]), self._actions),
            *(self._decisions, self._logs, self._steps, self._endings, self._starts.copy()),
            *(self._observations, self._masks, self._owners),
        )
        rest.entry["cap"] = horizon - 1

    def returns(self, leaf: Callable[[list[Any]], float] | None) -> list[float]:
        """The points that each future earns, plus the leaf's value if it reaches the horizon."""
        earned = []
        for outcome, state in zip(self.play(), self._states, strict=True):
            if outcome.ending == "forfeit":
                raise InputError(
                    f"{self._players[0].entry['name']} failed or moved illegally while labelling. "
                    f"{outcome.trouble} Choose another continuation."
                )
            left = leaf(state.tolist()) if leaf and outcome.ending == "cap" else 0.0
            earned.append(outcome.points[0] - self._points_before + left)
        return earned

"""The batch driver as an audit needs it, with batches on which no model can count."""

from array import array
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from matchproof.engine.compiled.batch import Batch
from matchproof.engine.compiled.kernels import FLAGS, WIDTH
from matchproof.engine.match import Slot
from matchproof.engine.play import complete
from matchproof.games.rules_file import RulesGame
from matchproof.players.model.review import ALONE, same_answer
from matchproof.players.player import Player, Question


class StaggeredBatch(Batch):
    """Matches begin at drawn steps, and drawn rows are also run alone.

    `play` raises ValueError if one of those comes out otherwise.
    """

    stagger = 64

    def __init__(
        self,
        game: RulesGame,
        kernels: Any,
        players: Sequence[Player],
        slots: Sequence[Slot],
        setups: Sequence[Sequence[int]],
        decisions: Mapping[str, int],
        generator: np.random.Generator,
    ) -> None:
        """`decisions` says how many each player is expected to make."""
        super().__init__(game, kernels, players, slots, setups)
        self._delays[:] = generator.integers(self.stagger, size=len(slots))
        self._generator = generator
        self._gaps = np.array([max(1, decisions[one.entry["name"]] / ALONE) for one in players])
        self._until_probe = generator.exponential(self._gaps)
        self._until_probe[[not one.inexact for one in players]] = np.inf

    def _inspect(self, ends: Any) -> None:
        self._until_probe -= ends - self._starts
        while self._until_probe[player := self._until_probe.argmin()] < 0:
            row = self._generator.integers(self._starts[player], ends[player])
            self._probe(int(player), int(row))
            self._until_probe[player] += self._generator.exponential(self._gaps[player])

    def _probe(self, at: int, row: int) -> None:
        player, owner = self._players[at], self._owners[row]
        question = Question(
            player.new_state(),
            array("f", self._observations[row, : self._own[at, WIDTH]].tobytes()),
            self._masks[row, : self._own[at, FLAGS]].tobytes(),
            int(self._keys.flat[owner]),
            int(self._decisions.flat[owner]),
        )
        (alone,) = complete(player.think([question]))
        together = self._outputs[row, : player.width]
        if not same_answer(player, np.array(alone, np.float32), together, question):
            raise ValueError(f"{player.entry['name']} answers otherwise when it is asked alone")

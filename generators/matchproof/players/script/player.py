"""Asks a game's script, in plain Python."""

from array import array
from collections.abc import Sequence
from typing import Any

from matchproof.games.contract import GameEntry
from matchproof.games.draws import draws_from
from matchproof.games.panel_hooks import panel_hooks
from matchproof.games.scripts import Script
from matchproof.players import choice
from matchproof.players.entries import PlayerEntry
from matchproof.players.player import Player, PlayerState, Question, Seen


class ScriptPlayer(Player):
    def __init__(self, entry: PlayerEntry, game: GameEntry, script: Script) -> None:
        super().__init__(entry, game, choice.PACKED)
        self.script = script

    def new_state(self) -> PlayerState:
        return PlayerState(self.script.fresh_memory(self.entry["script"]["parameters"]))

    async def think(self, questions: Sequence[Question]) -> Sequence[Sequence[float]]:
        choose = self.script.choose
        return [
            [choose(asked.observation, asked.legal, asked.luck, asked.state.memory)]
            for asked in questions
        ]

    async def review(self, state: PlayerState, seen: Seen, key: int) -> Any:
        count, choose, memory = len(seen.decisions), self.script.choose, state.memory
        rows, masks = seen.observations.tolist(), seen.legal.tobytes()
        size, flags = len(rows) // count, len(masks) // count
        outputs = array("d")
        for at, luck in enumerate(draws_from([key] * count, seen.decisions)):
            row, legal = rows[at * size : (at + 1) * size], masks[at * flags : (at + 1) * flags]
            outputs.append(choose(row, legal, luck, memory))
        return outputs

    def metrics(self, state: PlayerState) -> dict[str, float]:
        return self.script.read_metrics(state.memory)

    def valuation(self, state: PlayerState) -> Sequence[Sequence[float]] | None:
        read = panel_hooks(self.game["id"]).valuation
        return read(self.script, state.memory) if read else None

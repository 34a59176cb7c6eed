"""A policy-and-value network, as a search asks it."""

from array import array
from collections.abc import Sequence
from typing import Any

from matchproof.games.contract import Board, GameEntry
from matchproof.players.entries import PlayerEntry
from matchproof.players.model.binding import takes_mask, tensor_size
from matchproof.players.model.policy import Policy
from matchproof.players.model.valued import ValuedNetwork
from matchproof.players.player import ModelError, Network


class Guide:
    def __init__(self, entry: PlayerEntry, game: GameEntry, network: Network) -> None:
        self.network = network
        self._policy = Policy(entry, game, network)
        self.preprocess = self._policy.new_state().preprocess
        self.masked = takes_mask(entry["model"])

    def misdescribed(self) -> bool:
        name = self._policy.entry["model"]["value_output"]
        valued = any(
            tensor["name"] == name and (tensor_size(tensor) == 1 or -1 in tensor["shape"][1:])
            for tensor in self.network.signature[1]
        )
        return not valued or self._policy.misdescribed()

    def row(self, board: Board, seat: int) -> "array[float]":
        row = array("f", board.observe(seat))
        row = self.preprocess(row) if self.preprocess else row
        return row + array("f", list(board.legal(seat))) if self.masked else row

    async def judge(self, rows: Sequence["array[float]"]) -> list[list[float] | ModelError]:
        """For each row, the policy and then the value."""
        try:
            flat: Any = memoryview(b"".join(rows)).cast("f")
            policies, values = await ValuedNetwork(self.network).evaluate(flat, len(rows))
        except ModelError as error:
            if len(rows) == 1:
                return [error]
            # Only the matches that break the model may lose by it.
            half = len(rows) // 2
            return await self.judge(rows[:half]) + await self.judge(rows[half:])
        given, width = memoryview(policies).tolist(), self._policy.width
        return [
            [*given[at * width : (at + 1) * width], value]
            for at, value in enumerate(memoryview(values).tolist())
        ]

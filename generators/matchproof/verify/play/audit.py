"""Depth `full`: given each observation and its draw, does the player pick the recorded action?"""

import numpy as np

from matchproof.engine.match import read_log
from matchproof.engine.referee import FAULTS
from matchproof.games.draws import SEAT_STREAM, stream_key
from matchproof.games.spaces import mask_size, name_action
from matchproof.players.player import Player, Seen
from matchproof.players.tolerance import RecordedChoice
from matchproof.store.formats import Record
from matchproof.verify.play.quick_pass import agreeing, rows_at


class SeatAudit:
    """Follows the recorded actions, so one near tie does not spoil the rest of a match."""

    def __init__(self, player: Player, record: Record, seat: int, log: bytes) -> None:
        self._player, self._record, self._seat = player, record, seat
        self._state = player.new_state()
        self._key = stream_key(record["seed"], SEAT_STREAM + seat)
        self._actions = read_log(player.game["actions"], log)
        self._failed = False
        self.decisions = self.tolerated = 0
        self.problem: tuple[str, str] | None = None

    async def watch(self, seen: Seen) -> None:
        if self.problem:
            return
        player, numbers = self._player, np.asarray(seen.decisions)
        given = await player.review(self._state, seen, self._key)
        outputs = np.asarray(memoryview(given)).reshape(len(numbers), player.width)
        flags = mask_size(player.game["actions"])
        masks = np.frombuffer(seen.legal, np.uint8).reshape(len(numbers), flags)

        def decision(row: int) -> RecordedChoice:
            legal = masks[row].tobytes()
            return RecordedChoice(
                player, outputs[row].tolist(), legal, self._key, int(numbers[row])
            )

        answered = len(numbers) - int(numbers[-1] == len(self._actions))
        asked = numbers[:answered]
        recorded = rows_at(np.asarray(self._actions), asked)
        agrees = agreeing(player, outputs[:answered], masks[:answered], self._key, asked, recorded)
        self.decisions += answered
        for row in np.flatnonzero(~agrees).tolist():
            if not self._holds(decision(row)):
                return
        if answered < len(numbers):
            self._failed = decision(answered).action() in FAULTS

    def conclude(self) -> None:
        name, record = self._player.entry["name"], self._record
        forfeited = bool(record.get("forfeits", (None, None))[self._seat])
        totals = record.get("player_metrics", ({}, {}))[self._seat]
        own_totals = self._player.metrics(self._state)
        self._player.close(self._state)
        if self.problem:
            return
        if forfeited != self._failed:
            fault = "forfeits, but does not fail" if forfeited else "fails, but does not forfeit"
            self.problem = ("audit.forfeit", f"{name} {fault} at the last step")
        elif totals != own_totals:
            self.problem = ("audit.metrics", f"{name} reports other totals than those recorded")

    def _holds(self, decision: RecordedChoice) -> bool:
        own, recorded = decision.action(), self._actions[decision.number]
        if own == recorded:
            return True
        if decision.nearly(recorded):
            self.tolerated += 1
            return True
        space = self._player.game["actions"]
        does = "fails" if own in FAULTS else f"plays {name_action(space, own)}"
        self.problem = (
            "audit.action",
            f"at its decision {decision.number + 1}, {self._player.entry['name']} {does}, "
            f"but the log says {name_action(space, recorded)}",
        )
        return False

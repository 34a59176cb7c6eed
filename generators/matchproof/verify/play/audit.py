"""Depth `full`: given each observation and its draw, does the player pick the recorded action?"""

import math
import re
from array import array
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import Literal, NamedTuple, TypeAlias

from matchproof.engine.match import FAULT_WORDS, Fault, read_log
from matchproof.engine.referee import FAULTS
from matchproof.games.spaces import Action, name_action
from matchproof.players.luck import seat_key
from matchproof.players.player import Player, PlayerState
from matchproof.players.tolerance import RecordedChoice
from matchproof.store.formats import Record
from matchproof.verify.crashes import stop_if_in_browser
from matchproof.verify.findings import LeftOpen

Cause: TypeAlias = Literal[
    "tie", "rounding", "search", "time", "speed", "drift", "unmoved", "release"
]
"""Why a match may honestly go otherwise here. "rounding" is of a continuous action. "speed" is a
difference in time that another machine's speed would explain, and "time" one that is larger still.
"unmoved" goes with drift that changed the points and hardly the positions, and "release" with
drift that only another release of MuJoCo explains."""
# The verifier waits this many times the limit, since its machine may be that much slower.
SPEED_RATIO = 4
# A player that answers within this part of its limit did not run out of time on any machine.
_SMALL_PART = 0.1
_RAISED = ("error", "exit", "crash")
_MISSING = re.compile(r"ModuleNotFoundError: No module named '([\w.]{1,100})'")
_MORE_PATIENCE = "Set MATCHPROOF_MODEL_SECONDS to wait longer."


def unaudited(name: str) -> str:
    return f"The decisions of {name} were not audited."


def lacking_package(name: str, trouble: str) -> LeftOpen | None:
    """If a player failed for want of a package, which its author may honestly have had.

    Any player can fake that error, so it is always "unchecked", which no option lets pass.
    """
    if not (missing := _MISSING.search(trouble)):
        return None
    why = f"It imports {missing[1]}, which is not installed here."
    further = "Install the packages that the study was made with, and verify it again."
    return LeftOpen(unaudited(name), why, further)


class Problem(NamedTuple):
    code: str
    words: str
    decision: int | None = None
    """How many decisions the seat had made. None at the end of the match."""


class SeatAudit:
    """What one seat's decisions show. `judge` gets those that do not plainly agree with the log."""

    def __init__(self, player: Player, record: Record, seat: int, log: bytes) -> None:
        self.player, self.seat, self._record, self._log = player, seat, record, log
        self.excuse: LeftOpen | None = None
        """Why the player could not be asked here."""
        self._fault: Fault | None = None
        self.decisions = 0
        self.doubts: Counter[Cause] = Counter()
        self.problem: Problem | None = None
        self.over = False
        """Nothing more is to be learnt by asking."""
        self._claimed = record["forfeits"][seat] if "forfeits" in record else None
        self._limit = player.entry.get("code", {}).get("move_seconds", math.inf)

    @property
    def _names_its_faults(self) -> bool:
        """Format 1, which has no trials, sorted the faults of Python players otherwise."""
        return "code" not in self.player.entry or "trial" in self.player.entry["code"]

    @cached_property
    def _actions(self) -> Sequence[Action]:
        return read_log(self.player.game["actions"], self._log)

    def slack(self, number: int) -> float:
        """How many times its time limit the player may take over this decision."""
        ran_out = number == len(self._actions) and self._claimed == "time"
        return 1 if ran_out else SPEED_RATIO

    def judge(
        self, state: PlayerState, outputs: Sequence[float], legal: bytes, number: int, size: float
    ) -> None:
        player, key = self.player, seat_key(self.player.entry, self._record["seed"], self.seat)
        decision = RecordedChoice(player, outputs, legal, key, number, size)
        # A Python player's outputs do not say how it failed.
        own = state.fault or decision.action()
        name = player.entry["name"]
        if state.fell_silent:
            self.over = True
            self.excuse = LeftOpen(unaudited(name), "It fell silent.", _MORE_PATIENCE)
            return
        forfeits_now = number == len(self._actions) and self._claimed
        if FAULTS.get(own) in _RAISED and not forfeits_now:
            stop_if_in_browser(f"{name} {FAULT_WORDS[FAULTS[own]]} here")
            if state.fault and (excuse := lacking_package(name, state.trouble)):
                self.over, self.excuse = True, excuse
                return
        if number == len(self._actions):
            self._fault = FAULTS.get(own)
            return
        self.decisions += 1
        if FAULTS.get(own) != "time" and sum(state.seconds[-1:]) > self._limit:
            self.doubts["speed"] += 1
        recorded = self._actions[number]
        if _identical(own, recorded):
            return
        if FAULTS.get(own) == "time":
            self.doubts["time"] += 1
            self.over = True
        elif player.stepwise and player.inexact and own not in FAULTS:
            self.doubts["search"] += 1
        elif decision.nearly(recorded):
            self.doubts["rounding" if player.space["kind"] == "box" else "tie"] += 1
        else:
            space = player.game["actions"]
            does = "fails" if own in FAULTS else f"plays {name_action(space, own)}"
            words = (
                f"at its decision {number + 1}, {name} {does}, "
                f"but the log says {name_action(space, recorded)}"
            )
            self.problem, self.over = Problem("audit.action", words, number), True

    def conclude(self, state: PlayerState, own_totals: dict[str, float]) -> None:
        name, record = self.player.entry["name"], self._record
        fault = self._claimed
        totals = record["player_metrics"][self.seat] if "player_metrics" in record else {}
        if self.over:
            return
        seconds = sum(state.seconds[-1:])
        if fault == "time" != self._fault and seconds < _SMALL_PART * self._limit:
            words = f"{name} forfeits on time, but needs {seconds:.2g} of its {self._limit:g} s"
            self.problem = Problem("audit.forfeit", words)
        elif fault != self._fault and "time" in (fault, self._fault):
            self.doubts["speed" if fault == "time" else "time"] += 1
        elif bool(fault) != bool(self._fault):
            words = "forfeits, but does not fail" if fault else "fails, but does not forfeit"
            self.problem = Problem("audit.forfeit", f"{name} {words} at the last step")
        elif self._names_its_faults and (fault == "illegal") != (self._fault == "illegal"):
            words = f'{name} forfeits by "{self._fault}", and the record says "{fault}"'
            self.problem = Problem("audit.forfeit", words)
        elif totals != own_totals:
            self.problem = Problem("audit.metrics", f"{name} reports other totals than recorded")


def _identical(own: Action, recorded: Action) -> bool:
    """The sign of a zero counts, since it gives the log another hash, and so makes another game."""
    if own == recorded and isinstance(own, tuple) and isinstance(recorded, tuple):
        return array("d", own).tobytes() == array("d", recorded).tobytes()
    return own == recorded

"""Runs a gate's checks over recorded matches. The runner and the verifier both use it."""

from array import array
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from matchproof.engine.lineup import Lineup
from matchproof.engine.match import Slot, read_log
from matchproof.errors import InputError
from matchproof.games.checks import Check, Decision, Match
from matchproof.store.formats import Protocol, Record
from matchproof.store.records import slot_of
from matchproof.studies.kinds.gate import Note, battery, load_checks


class Judge:
    """Loads the file of checks, so the caller must have decided to trust it."""

    def __init__(self, protocol: Protocol, lineup: Lineup, root: Path) -> None:
        self._lineup = lineup
        self.checks = load_checks(protocol["game"], root, protocol["design"]["file"])
        self._due: dict[Slot, list[Check]] = defaultdict(list)
        self._seats: dict[Slot, int] = {}
        for trials in battery(protocol).values():
            for check in self.checks:
                for slot, seat in trials.get(check.name, ()):
                    self._due[slot].append(check)
                    self._seats[slot] = seat

    def notes(self, record: Record, logs: Sequence[bytes]) -> dict[str, Note]:
        slot = slot_of(record)
        if slot not in self._seats:
            return {}
        match = self._watch(record, logs, self._seats[slot])
        return {check.name: _judge(check, match, slot.seed) for check in self._due[slot]}

    def _watch(self, record: Record, logs: Sequence[bytes], seat: int) -> Match:
        slot, decisions = slot_of(record), []
        actions = read_log(self._lineup.game.entry["actions"], logs[seat])
        for referee in self._lineup.walk(slot, logs):
            if seat in referee.asked and referee.steps < record["steps"]:
                board, action = referee.board, actions[referee.decisions[seat]]
                # In single precision, as the policy saw it.
                seen, legal = array("f", board.observe(seat)).tolist(), board.legal(seat)
                name = board.name_action(seat, action)
                decisions.append(Decision(referee.steps, seen, [*map(bool, legal)], action, name))
        referee.board.close()
        points = record["points"]
        return Match(
            seat,
            self._lineup.setups(slot)[seat] if slot.setups else None,
            decisions,
            points[seat],
            points[1 - seat] if len(points) == 2 else None,
            record["steps"],
            record["metrics"][seat] if "metrics" in record else {},
        )


def _judge(check: Check, match: Match, seed: int) -> Note:
    note: Note = {"applied": 0, "held": 0}
    cases: Sequence[Match | Decision] = match.decisions if check.each == "decision" else [match]
    for case in cases:
        try:
            answer = check.holds(case)
            if answer is not None and answer not in (True, False):
                raise TypeError(f"it returned {answer!r:.40}, not true, false or None")
        except Exception as error:
            raise InputError(
                f'The check "{check.name}" broke on seed {seed}: {type(error).__name__}: {error}. '
                f"Mend it: it is given each {check.each}."
            ) from error
        if answer is not None:
            note["applied"] += 1
            note["held"] += bool(answer)
            if not answer and isinstance(case, Decision):
                note.setdefault("step", case.step)
    return note

"""Finds a gate's checks, and runs them over recorded matches."""

from array import array
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NotRequired, TypedDict

from matchproof.bounds import Name, Share
from matchproof.engine.match import Slot, read_log
from matchproof.engine.play import Engine
from matchproof.errors import InputError
from matchproof.games.builtin import builtin_part
from matchproof.games.checks import Check, CheckedMatch, Decision, checks_in
from matchproof.games.contract import GameEntry, Setup
from matchproof.games.load import is_builtin
from matchproof.games.user_code import load_module
from matchproof.studies import benches

NO_FORFEIT = "never forfeits"
MAX_CHECKS = 200


class CheckError(InputError, ValueError):
    """Bad input to a run; to a verifier, a replay that went wrong."""


class CheckEntry(TypedDict):
    name: Name
    each: Literal["match", "decision"]
    at_least: Share
    blocking: bool
    greedy: bool
    tag: str | None
    leaning: str | None
    """The setup that leans most on this behaviour, which the first seed deals."""


class Note(TypedDict):
    """What one check made of one match."""

    applied: int
    held: int
    step: NotRequired[int]
    """Of the first decision that failed."""


def load_checks(game: GameEntry, root: Path, file: str | None) -> list[Check]:
    """Runs the file, so the caller must have decided to trust it."""
    own = builtin_part(game["id"], "gate") if is_builtin(game["id"]) else None
    written = checks_in(load_module(root, file)) if file else []
    if file and not written:
        raise CheckError(f'{file} holds no check. Put @matchproof.check("…") above a function.')
    checks = list(dict.fromkeys((checks_in(own) if own else []) + written))
    name, count = Counter([NO_FORFEIT, *(check.name for check in checks)]).most_common(1)[0]
    if count > 1:
        raise CheckError(f'Two checks have the name "{name}". Rename the one in {file}.')
    if len(checks) > MAX_CHECKS:
        raise CheckError(f"{file} has over {MAX_CHECKS} checks. Split it between two gates.")
    return checks


def describe_check(check: Check, corpus: Sequence[Setup]) -> CheckEntry:
    try:
        names = set(benches.pool(corpus, check.tag))
        dealt = [setup for setup in corpus if setup["name"] in names]
        leaning = max(dealt, key=check.lean)["name"] if check.lean and dealt else None
    except Exception as error:
        raise CheckError(f'The check "{check.name}" cannot choose its setups: {error}') from error
    return {
        "name": check.name,
        "each": check.each,
        "at_least": check.at_least,
        "blocking": check.blocking,
        "greedy": check.greedy,
        "tag": check.tag,
        "leaning": leaning,
    }


def watch(engine: Engine, slot: Slot, logs: Sequence[bytes], seat: int) -> CheckedMatch:
    actions, decisions = read_log(engine.game.entry["actions"], logs[seat]), []
    for referee in engine.walk(slot, logs):
        if seat in referee.asked and referee.decisions[seat] < len(actions):
            board, action = referee.board, actions[referee.decisions[seat]]
            # In single precision, as the policy saw it.
            seen, legal = array("f", board.observe(seat)).tolist(), board.legal(seat)
            name = board.name_action(seat, action)
            decisions.append(Decision(referee.steps, seen, [*map(bool, legal)], action, name))
    outcome = referee.finish()
    return CheckedMatch(
        seat,
        engine.setups(slot)[seat] if slot.setups else None,
        decisions,
        outcome.points[seat],
        outcome.points[1 - seat] if len(slot.seats) == 2 else None,
        outcome.steps,
        outcome.metrics[seat],
    )


def judge(check: Check, match: CheckedMatch, seed: int) -> Note:
    note: Note = {"applied": 0, "held": 0}
    cases: Sequence[CheckedMatch | Decision] = (
        match.decisions if check.each == "decision" else [match]
    )
    for case in cases:
        try:
            answer = check.holds(case)
            if answer is not None and answer not in (True, False):
                raise TypeError(f"it returned {answer!r:.40}, not true, false or None")
        except Exception as error:
            raise CheckError(
                f'The check "{check.name}" broke on seed {seed}: {type(error).__name__}: {error}. '
                f"Mend it: it is given each {check.each}."
            ) from error
        if answer is not None:
            note["applied"] += 1
            note["held"] += bool(answer)
            if not answer and isinstance(case, Decision):
                note.setdefault("step", case.step)
    return note

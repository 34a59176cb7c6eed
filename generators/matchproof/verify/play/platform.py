"""Checks that the game here is the one that was played, and whether rounding explains a
difference."""

import base64
import contextlib
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from matchproof.engine.canary import SEEDS, canary, random_play
from matchproof.engine.match import Outcome
from matchproof.engine.play import Engine
from matchproof.games.adapters.marks import agree_at_the_end, first_drift, stay_together
from matchproof.games.contract import MARK_EVERY
from matchproof.games.rules_file import RulesGame
from matchproof.players.kind import kind_of
from matchproof.players.player import Question
from matchproof.store.formats import Protocol, Record
from matchproof.store.records import slot_of
from matchproof.verify.crashes import stop_if_in_browser
from matchproof.verify.play.audit import Cause, Problem

_LAST_BITS, _SLIGHT = 1e-6, 1e-2


@dataclass(frozen=True)
class GameHere:
    unusable: str | None = None
    """Why nothing can be replayed."""
    misdescribed: Sequence[str] = ()
    """Keys of its entry that bear on no match, and are otherwise here."""
    same_canary: bool = True
    outside: bool = False
    """It is no rules file, which are exact everywhere."""
    fractional: bool = False
    """It is outside, and observes more than whole numbers."""
    by_chance: Sequence[float] = ()
    """Points of random play."""
    compiled: bool = False
    mujoco: str | None = None
    """The release that simulates it here."""
    other_release: str | None = None
    """Unless the study names that same release, a sentence that says so."""


def try_game(engine: Engine, protocol: Protocol) -> GameHere:
    game = engine.game
    own: Mapping[str, Any] = game.entry
    stated: Mapping[str, Any] = protocol["game"]
    differing = sorted(key for key in {*own, *stated} if own.get(key) != stated.get(key))
    if any(_shape(own, key) != _shape(stated, key) for key in differing):
        return GameHere("it has other seats, observations or actions here")
    outside = not isinstance(game, RulesGame)
    try:
        same = canary(game, protocol["setups"]) == protocol.get("canary")
        items = [
            item
            for seed in SEEDS
            if outside
            for item in random_play(game, seed, protocol["setups"])
        ]
    except ImportError as error:
        return GameHere(f"it needs {error.name or error}, which is not installed")
    except Exception as error:
        stop_if_in_browser(f"The game raised {type(error).__name__}: {error}")
        return GameHere(None, differing, False, outside)
    rows = (np.asarray(item.observation) for item in items if isinstance(item, Question))
    fractional = any((row != np.round(row)).any() for row in rows)
    points = [one for item in items if not isinstance(item, Question) for one in item]
    mujoco = getattr(game, "mujoco", None)
    return GameHere(None, differing, same, outside, fractional, points, engine.compiled, mujoco)


def _shape(entry: Mapping[str, Any], key: str) -> object:
    """What of this key decides whether logs and models can be read."""
    if key == "spaces":
        seats = entry.get(key, ())
        return [[_shape(seat, "observation"), _shape(seat, "actions")] for seat in seats]
    if key == "observation":
        return [part["shape"] for part in entry[key]]
    if key == "actions":
        return entry[key]["kind"], entry[key]["sizes"]
    return len(entry[key]) if key == "seats" else None


def drift_causes(
    here: GameHere,
    engine: Engine,
    protocol: Protocol,
    record: Record,
    logs: Sequence[bytes],
    outcome: Outcome | None,
    problems: Sequence[Problem],
) -> list[Cause]:
    """How this machine's arithmetic could explain a match's problems. Empty if it cannot.

    Real drift starts in the last bits, and only then grows into a difference that shows.
    """
    codes = [problem.code for problem in problems]
    if not here.outside or "replay.trace" in codes:
        return []
    finished = outcome if codes == ["replay.outcome"] else None
    if finished and _same_but_for_last_bits(record, finished):
        return ["drift"]
    decisions = min((one.decision for one in problems if one.decision is not None), default=None)
    at_the_start = decisions == 0 and not protocol["game"]["opening"] and len(record["seats"]) == 1
    if not here.fractional:
        return []
    own = outcome.marks if outcome else _marks_so_far(engine, record, logs)
    text = record.get("marks", "")
    recorded = base64.b64decode(text[: len(text) // 4 * 4])
    if at_the_start:
        # Rounding cannot have grown by then, but another release may observe the start otherwise.
        return ["drift", "release"] if here.other_release and recorded[:3] != own[:3] else []
    if "marks" in record:
        shown_by = math.inf if decisions is None else (decisions + 1) * len(record["seats"])
        if not _starts_as_drift(here, recorded, own, shown_by) or agree_at_the_end(recorded, own):
            return []
        unmoved = stay_together(recorded, own)
    elif protocol["format"] < 2 and own:
        # With no marks, only the canary and the players' own choices tell of the positions.
        seated = (engine.entries[name] for name in record["seats"])
        unmoved = here.same_canary or not all(kind_of(one).by_chance for one in seated)
    else:
        # A game that leaves no marks is exact, whatever format is claimed.
        return []
    if finished and unmoved and _other_points(here, record, finished):
        return ["drift", "unmoved"]
    return ["drift"]


def _starts_as_drift(here: GameHere, recorded: bytes, own: bytes, shown_by: float) -> bool:
    """Whether the marks part in their last bits, and no later than the step that showed it."""
    drift = first_drift(recorded, own)
    if drift is None:
        return False
    step, slight = drift
    # Chaos so quick that it outgrows the last bits between two marks shows in the canary too.
    return step <= shown_by + MARK_EVERY and (slight or not here.same_canary)


def _other_points(here: GameHere, record: Record, outcome: Outcome) -> bool:
    """Whether a match of the same length has points that slight drift would not give."""
    size = max(map(abs, [*here.by_chance, *outcome.points]))
    same = np.allclose(record["points"], outcome.points, 0, _SLIGHT * size)
    return record["steps"] == outcome.steps and not same


def _same_but_for_last_bits(record: Record, outcome: Outcome) -> bool:
    metrics = record.get("metrics") or [dict[str, float]() for _ in outcome.metrics]
    if (record["ending"], record["steps"]) != (outcome.ending, outcome.steps) or [
        *map(sorted, metrics)
    ] != [*map(sorted, outcome.metrics)]:
        return False
    recorded, own = (
        [*points, *(seat[name] for seat in seats for name in sorted(seat))]
        for points, seats in ((record["points"], metrics), (outcome.points, outcome.metrics))
    )
    integers = all(float(value).is_integer() for value in own)
    return recorded != own and not integers and np.allclose(recorded, own, _LAST_BITS, _LAST_BITS)


def _marks_so_far(engine: Engine, record: Record, logs: Sequence[bytes]) -> bytes:
    referee = None
    with contextlib.suppress(Exception):
        for referee in engine.walk(slot_of(record), logs):  # noqa: B007
            pass
    return referee.board.marks() if referee else b""

"""A scheduled match, and what came of it."""

from array import array
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, Literal, NamedTuple, TypeAlias

from matchproof.games.contract import GameEntry, Setup
from matchproof.games.draws import SETUP_STREAM, draw
from matchproof.games.seats import action_spaces
from matchproof.games.spaces import Action, ActionSpace, action_count

Ending: TypeAlias = Literal["rules", "cap", "forfeit", "failed", "unrun"]
Fault: TypeAlias = Literal["error", "illegal", "exit", "crash", "time"]
FAULT_WORDS: Mapping[Fault, str] = {
    "error": "raised an error or gave NaN",
    "illegal": "chose an illegal action",
    "exit": "exited",
    "crash": "crashed",
    "time": "ran out of time",
}


class Slot(NamedTuple):
    """Players and setups by name, one per seat."""

    seed: int
    seats: tuple[str, ...]
    setups: tuple[str, ...] = ()


@dataclass(frozen=True)
class Outcome:
    ending: Ending
    points: Sequence[float]
    steps: int
    logs: Sequence[bytes]
    """Each seat's actions, those that the referee made for it included."""
    faults: Sequence[Fault | None] = ()
    metrics: Sequence[Mapping[str, float]] = ()
    player_metrics: Sequence[Mapping[str, float]] = ()
    trouble: str = field(default="", compare=False)
    """What went wrong, in words that may hold local paths and so are never stored."""
    truncated: bool = False
    marks: bytes = b""
    seconds: Sequence[Sequence[float]] = field(default=(), compare=False)
    """How long each decision took, for each seat whose player keeps the time."""


def unplayed(slot: Slot, ending: Ending, trouble: str = "") -> Outcome:
    seats = len(slot.seats)
    return Outcome(ending, [0.0] * seats, 0, [b""] * seats, trouble=trouble)


def deal(seed: int, corpus: Sequence[Setup], seats: int) -> tuple[str, ...]:
    """A setup for each seat, from the seed alone, so that swapping seats swaps setups."""
    if not corpus:
        return ()
    lucks = (draw(seed, SETUP_STREAM, seat) for seat in range(seats))
    return tuple(corpus[int(luck * len(corpus))]["name"] for luck in lucks)


def log_code(space: ActionSpace) -> str:
    """The `array` type of an action log: the smallest that holds every action. Little-endian."""
    if space["kind"] == "box":
        return "f"
    return _smallest_code(action_count(space))


@lru_cache(maxsize=64)
def _smallest_code(count: int) -> str:
    return next(code for code in "BHIQ" if count <= 256 ** array(code).itemsize)


def action_bytes(space: ActionSpace) -> int:
    return array(log_code(space)).itemsize * (len(space["sizes"]) if space["kind"] == "box" else 1)


def read_logs(game: GameEntry, logs: Sequence[bytes]) -> list[Sequence[Action]]:
    return [read_log(space, log) for space, log in zip(action_spaces(game), logs, strict=True)]


def read_log(space: ActionSpace, log: bytes) -> Sequence[Action]:
    values: array[Any] = array(log_code(space), log)
    if space["kind"] != "box":
        return values
    width = len(space["sizes"])
    return [tuple(values[at : at + width]) for at in range(0, len(values), width)]

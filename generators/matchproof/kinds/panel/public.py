"""All that a ranker is ever handed."""

import hashlib
import math
from array import array
from collections.abc import Sequence
from typing import NamedTuple

from matchproof.kinds.panel.design import ActionValues, Position, Ties
from matchproof.kinds.panel.metrics import picks


class Public(NamedTuple):
    observation: tuple[float, ...]
    legal: tuple[bool, ...]


class Example(NamedTuple):
    """A position of another game, to learn from. An illegal action has None and no returns."""

    observation: tuple[float, ...]
    legal: tuple[bool, ...]
    labels: tuple[float | None, ...]
    returns: tuple[Sequence[float], ...]


def public(position: Position) -> Public:
    legal = tuple(label is not None for label in position["labels"])
    return Public(tuple(map(float, position["observation"])), legal)


def hash_position(observation: Sequence[float], salt: str = "") -> int:
    digest = hashlib.sha256(salt.encode() + array("f", observation).tobytes()).digest()
    return int.from_bytes(digest[:4], "little")


def ranking_of(position: Public, given: Sequence[float], ties: Ties) -> ActionValues:
    """Plays the best legal action. One that has no finite value ranks last."""
    values = [
        float(value) if legal and abs(value) <= 1e100 else None
        for value, legal in zip(given, position.legal, strict=True)
    ]
    return {"values": values, "played": int(picks([comparable(values, position.legal)], ties)[0])}


def comparable(values: Sequence[float | None], legal: Sequence[bool]) -> list[float]:
    return [
        math.nan if not allowed else -math.inf if value is None else value
        for value, allowed in zip(values, legal, strict=True)
    ]

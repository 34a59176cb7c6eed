"""What a game offers if a best reply to a frozen player can be computed in it exactly."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple, Protocol, TypeAlias, runtime_checkable

Odds: TypeAlias = Callable[[Sequence[float], bytes], Mapping[int, float]]
"""From an observation and its legal flags, the probability of each action that a player may
take."""


class NotExactError(Exception):
    """There is no exact value. The message says why, as a clause."""


class BestReply(NamedTuple):
    gains: list[float]
    """In each seat, half its expected margin over the frozen player, in wins or in points."""
    moves: dict[tuple[float, ...], int]
    """Its action on each observation that it can meet."""
    stake: float
    """The most that one match can gain."""


@runtime_checkable
class Solvable(Protocol):
    def best_reply(self, odds: Odds, by_wins: bool) -> BestReply:
        """Raises NotExactError if the game is too large, or does not suit."""

"""What passes between a player and wherever the user's code for it runs."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol


class Prompt(NamedTuple):
    row: bytes
    """The observation, as flat float32."""
    given: Any
    """The observation in the game's own form, where that is wanted and is not the row."""
    shapes: Sequence[tuple[str, Sequence[int]]]
    """The row's parts, by key."""
    legal: bytes
    luck: float
    generator_seed: int
    slack: float


class Reply(NamedTuple):
    value: Any = None
    fault: int = 0
    """One of those in `choice` that stand in place of an action."""
    trouble: str = ""
    seconds: float = 0.0
    fell_silent: bool = False


class AgentHost(Protocol):
    def call(self, request: str, *details: Any) -> Reply:
        """Takes "load", then for each seat of a match "begin", each "decide", and "end"."""

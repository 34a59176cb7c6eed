"""What every player does: think about observations, then act on its outputs.

Thinking is asynchronous because inference in a browser is. A player that raises gives NaN, so that
every failure reaches the referee in one form.
"""

import math
from array import array
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from matchproof.games.contract import GameEntry
from matchproof.games.draws import draw_from
from matchproof.games.spaces import Action, allows, mask_size, observation_size
from matchproof.players import choice
from matchproof.players.choice import Style
from matchproof.players.continuous import choose_continuous
from matchproof.players.entries import PlayerEntry
from matchproof.players.preprocessing import Preprocessor, mapped_actions, own_space


@dataclass
class Mind:
    """All that a player keeps, for one seat of one match."""

    memory: Any = None
    preprocess: Preprocessor | None = None
    trouble: str = ""


class Question(NamedTuple):
    mind: Mind
    observation: "array[float]"
    legal: bytes
    key: int
    decision: int

    @property
    def luck(self) -> float:
        return draw_from(self.key, self.decision)


class Seen(NamedTuple):
    """What one seat was asked over a stretch of a match, as flat buffers."""

    seat: int
    observations: memoryview
    legal: memoryview
    decisions: Sequence[int]


class Player:
    """Plays uniformly at random. Other players override `think`."""

    def __init__(
        self, entry: PlayerEntry, game: GameEntry, kind: int = choice.UNIFORM, width: int = 1
    ) -> None:
        self.entry = entry
        self.game = game
        self.width = width
        self.steps = entry.get("preprocessing", {})
        self.space = own_space(game, self.steps)
        self.action_map = mapped_actions(game, self.steps)
        self.style = Style(
            kind,
            self.space["kind"] == "buttons",
            entry["mode"] == "greedy" and kind != choice.UNIFORM,
            float(entry.get("temperature", 1.0)),
            float(entry.get("epsilon", 0.0)),
        )
        # The probabilities behind the latest action: one per button, or per choice.
        self.shares = [0.0] * (mask_size(self.space) or len(self.space["sizes"]))

    def mind(self) -> Mind:
        changes_rows = "frames" in self.steps or "normalise" in self.steps
        return Mind(preprocess=Preprocessor(self.game, self.steps) if changes_rows else None)

    async def think(self, questions: Sequence[Question]) -> Sequence[Sequence[float]]:
        """`width` outputs for each question, each from a different seat or match."""
        return [[0.0]] * len(questions)

    async def review(self, mind: Mind, seen: Seen, key: int) -> Any:
        """The outputs for one seat's successive observations, end to end in a buffer."""
        if self.style.kind == choice.UNIFORM:
            return array("f", bytes(4 * len(seen.decisions)))
        size, flags = observation_size(self.game["observation"]), mask_size(self.game["actions"])
        outputs = array("d")
        for at, decision in enumerate(seen.decisions):
            row = array("f", seen.observations[at * size : (at + 1) * size].tobytes())
            legal = seen.legal[at * flags : (at + 1) * flags].tobytes()
            outputs.extend((await self.think([Question(mind, row, legal, key, int(decision))]))[0])
        return outputs

    def metrics(self, mind: Mind) -> dict[str, float]:
        return {}

    def own_mask(self, legal: bytes) -> bytes:
        if not self.action_map:
            return legal
        return bytes(allows(self.game["actions"], legal, action) for action in self.action_map)

    def act(self, outputs: Sequence[float], legal: bytes, key: int, decision: int) -> Action:
        """The game's action, or ERROR or ILLEGAL."""
        if self.space["kind"] == "box":
            return choose_continuous(self.style, self.space, outputs, key, decision)
        sizes, mask = self.space["sizes"], self.own_mask(legal)
        action = choice.choose(self.style, sizes, outputs, mask, key, decision, self.shares)
        return self.action_map[action] if self.action_map and action >= 0 else action

    def fail(self, mind: Mind, error: Exception) -> list[float]:
        mind.trouble = f"{type(error).__name__}: {error}"
        return [math.nan] * self.width

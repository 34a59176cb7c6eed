"""A match that is played beside others, with all that its players keep."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Protocol

from matchproof.engine.match import Outcome, Slot, unplayed
from matchproof.engine.referee import Referee
from matchproof.games.spaces import Action
from matchproof.players.player import Player


class Organiser(Protocol):
    stepping: tuple[Slot, int] | None

    def referee(self, slot: Slot) -> Referee: ...


class RunningMatch:
    def __init__(self, slot: Slot, players: Sequence[Player]) -> None:
        self.slot, self.players = slot, players
        self.states = [player.new_state() for player in players]
        self.referee: Referee | None = None
        self.answers: dict[int, Action] = {}
        self.outcome: Outcome | None = None

    def finish(self, referee: Referee) -> None:
        seated = zip(self.players, self.states, strict=True)
        self.outcome = replace(
            referee.finish(),
            player_metrics=[player.metrics(state) for player, state in seated],
            trouble=" ".join(state.trouble for state in self.states).strip(),
            seconds=[state.seconds for state in self.states],
        )

    def fail(self, error: BaseException) -> None:
        trouble = f"the game raised {type(error).__name__}: {error}"
        self.outcome = unplayed(self.slot, "failed", trouble)

    def close(self) -> None:
        states, self.states = self.states, []
        for player, state in zip(self.players, states, strict=False):
            player.close(state)

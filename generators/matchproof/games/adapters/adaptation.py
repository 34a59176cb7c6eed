"""What a match needs of its outside game, and what a drawing needs of its match."""

from collections.abc import Sequence
from typing import Protocol

from matchproof.games.adapters.codecs import SeatCodec
from matchproof.games.adapters.drivers import Driver
from matchproof.games.adapters.generators import GlobalGenerators
from matchproof.games.adapters.makers import Maker
from matchproof.games.adapters.outcomes import OutcomeRule
from matchproof.games.contract import Board, GameEntry, Setup
from matchproof.games.spaces import Action


class Adaptation(Protocol):
    entry: GameEntry
    make: Maker
    driver: type[Driver]
    rule: OutcomeRule
    codecs: list[SeatCodec]
    asks_mask: bool
    hooks: set[str]
    render_modes: list[str]
    draws_itself: bool
    has_bodies: bool

    def start(self, seed: int, setups: Sequence[Setup]) -> Board: ...

    def generators(self, seed: int) -> GlobalGenerators | None: ...


class Replayable(Protocol):
    game: Adaptation
    setups: Sequence[Setup]
    history: list[Sequence[Action]]

    def begin(self, render_mode: str | None = None) -> Driver: ...

    def name_action(self, seat: int, action: Action) -> str: ...

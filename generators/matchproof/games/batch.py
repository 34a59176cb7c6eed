"""A batch: many matches of one game, which are started, observed and stepped as NumPy arrays.

This is all that the engine knows of a game. `backends.open_batch` gives a batch of any game:

    batch, actions = open_batch(game, 100), action_table(game.entry, 100)
    batch.start(np.arange(100), seeds, [()] * 100)
    while batch.deciding.any():
        matches, seats = batch.deciding.nonzero()
        observations, legal = observation_table(game.entry, 0, len(matches))
        batch.observe(matches, seats, observations, legal)
        actions[matches, seats] = policy(observations, legal)
        batch.step(actions)

A batch applies the game's rules alone. The cap, the opening and forfeits belong to whoever steps
it. A match goes the same way whatever else is in its batch.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from matchproof.games.contract import Board, GameEntry, Setup
from matchproof.games.seats import action_spaces, spaces_of
from matchproof.games.spaces import mask_size, observation_size

Array: TypeAlias = NDArray[Any]


class MatchSoFar(NamedTuple):
    """How a match stands. The fields are those of `Board`."""

    points: Sequence[float]
    metrics: Sequence[Mapping[str, float]]
    truncated: bool = False
    marks: bytes = b""


class BatchError(Exception):
    """The game raised an error, and the batch cannot tell in which match. The batch is spoilt."""


class Batch(ABC):
    """A match is known by its place in the batch, from 0."""

    def __init__(self, entry: GameEntry, size: int) -> None:
        self.entry = entry
        self.deciding: Array = np.zeros((size, len(entry["seats"])), bool)
        """By match and seat: who acts in the next step. Nobody does in a match that is over."""
        self.busy_with: int | None = None
        """The match that the game's code is working on, if it takes them one at a time."""

    @abstractmethod
    def start(self, matches: Array, seeds: Array, setups: Sequence[Sequence[Setup]]) -> None:
        """Begin a new match in each of these places. A match has a setup per seat, or none."""

    @abstractmethod
    def observe(self, matches: Array, seats: Array, observations: Array, legal: Array) -> None:
        """Fill a row of an `observation_table` for each match and seat. The seats have like
        spaces."""

    @abstractmethod
    def step(self, actions: Array) -> None:
        """Take one step in every match that is in play. `actions` is an `action_table`, with a
        legal action wherever `deciding` is set."""

    def step_only(self, actions: Array, moving: Array) -> None:
        """Take one step in the matches that `moving` flags. The others wait as they are."""
        waiting = self.deciding & ~moving[:, None]
        self.deciding &= moving[:, None]
        self.step(actions)
        self.deciding |= waiting

    @abstractmethod
    def points(self, match: int) -> list[float]:
        """Each seat's points in this match so far."""

    @abstractmethod
    def board(self, match: int) -> Board:
        """The match as it stands, to look at. Only `step` may move it on."""

    def result(self, match: int) -> MatchSoFar:
        """A match's points and metrics. If the game failed in this match, this raises the game's
        error."""
        points = self.points(match)
        return MatchSoFar(points, [{} for _ in points])

    def key_moves(self, matches: Array, seats: Array) -> Array:
        """`Board.key_move` for each match and seat."""
        return np.full(len(matches), -1)

    def end(self, match: int) -> None:
        """Take a match out of play, whether or not it is over."""
        self.deciding[match] = False


def observation_table(entry: GameEntry, seat: int, rows: int) -> tuple[Array, Array]:
    """Room for observations, and for flags of legal actions, of seats that are like this one."""
    spaces = spaces_of(entry, seat)
    observations = np.zeros((rows, observation_size(spaces["observation"])), np.float32)
    return observations, np.zeros((rows, mask_size(spaces["actions"])), bool)


def action_table(entry: GameEntry, size: int) -> Array:
    """Room for an action for each match and seat. An action is one integer.

    If any seat of the game has continuous actions, each action is a row of floats instead, and a
    seat uses as much of the row as it needs.
    """
    spaces = action_spaces(entry)
    widths = [len(space["sizes"]) for space in spaces if space["kind"] == "box"]
    if widths:
        return np.zeros((size, len(spaces), max(widths)))
    return np.zeros((size, len(spaces)), np.int64)

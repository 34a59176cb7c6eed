"""Real play against `random`, by the referee, keeping what the model was asked and answered."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np

from matchproof.engine.match import Slot, deal
from matchproof.engine.play import Engine, complete
from matchproof.errors import InputError
from matchproof.games.contract import Game
from matchproof.games.seats import is_duel, own_seats
from matchproof.players.entries import PlayerEntry
from matchproof.players.kind import Resources
from matchproof.players.model.runtime import Floats, NativeNetwork
from matchproof.players.player import Network
from matchproof.players.random import random_players

# Far from the seeds that studies start with, so that exporting shows nothing of their results.
FIRST_SEED = 1_000_000
_KEPT_NUMBERS = 1 << 24


@dataclass(frozen=True)
class Sequenced:
    """The start of one match, a row for each decision."""

    rows: Floats
    memories: Floats
    outputs: Floats


@dataclass(frozen=True)
class Trial:
    mean_return: float
    """Points, or with two like seats the margin of points."""
    forfeits: int
    matches: Sequence[Sequenced]


class _Recorder:
    def __init__(self, network: NativeNetwork, room: int) -> None:
        self._network, self._room = network, room
        self.signature = network.signature
        self._kept: list[tuple[Floats, ...]] = []

    async def run(self, rows: memoryview, memory: memoryview, count: int) -> tuple[Any, Any]:
        outputs, remembered = await self._network.run(rows, memory, count)
        if len(self._kept) * (len(rows) + len(memory)) <= self._room:
            self._kept.append(tuple(np.array(part, np.float32) for part in (rows, memory, outputs)))
        return outputs, remembered

    async def run_each(self, rows: memoryview, counts: Sequence[int]) -> Any:
        return await self._network.run_each(rows, counts)

    def take(self) -> list[Sequenced]:
        kept, self._kept = self._kept, []
        return [Sequenced(*map(np.stack, zip(*kept, strict=True)))] if kept else []


def play_trial(
    label: str, game: Game, player: PlayerEntry, network: NativeNetwork | None, count: int
) -> Trial:
    """It takes the entry's own seats in turn. `network` is None where it is no model."""
    recorder = _Recorder(network, _KEPT_NUMBERS // count) if network else None

    async def open_network(_: PlayerEntry) -> Network:
        assert recorder is not None
        return recorder

    corpus, seats = game.corpus(), len(game.entry["seats"])
    taken, others = own_seats(game.entry), random_players(game.entry)
    entries: list[PlayerEntry] = [*others, {**player, "name": "tried", "seat": taken[0]}]
    engine = Engine(game, entries, corpus, Resources(Path(), open_network))
    duel = is_duel(game.entry)
    returns, forfeits, matches = [], 0, []
    for index in range(count):
        seed, own = FIRST_SEED + index, taken[index % len(taken)]
        names = tuple("tried" if seat == own else others[seat]["name"] for seat in range(seats))
        (outcome,) = complete(engine.play([Slot(seed, names, deal(seed, corpus, seats))]))
        if outcome.ending == "failed":
            raise InputError(f"{label} cannot be tried on seed {seed}: {outcome.trouble}")
        if "error" in outcome.faults:
            raise InputError(
                f"{label} fails at step {outcome.steps} of real play: "
                f"{outcome.trouble or 'its output is NaN or infinite'}. It would forfeit such "
                "matches. If training diverged, export an earlier checkpoint."
            )
        forfeits += outcome.ending == "forfeit"
        returns.append(outcome.points[own] - (outcome.points[1 - own] if duel else 0))
        matches += recorder.take() if recorder else []
    return Trial(fmean(returns), forfeits, matches)

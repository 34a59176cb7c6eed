"""Cuts a schedule into shards. The cuts depend on the schedule alone, never on the worker count,
so every batch that a model sees is the same however the work is spread."""

from collections.abc import Sequence

from matchproof.engine.match import Slot
from matchproof.engine.play import Engine
from matchproof.engine.workers.tiles import cut_into_tiles
from matchproof.games.backends import most_matches
from matchproof.games.seats import observation_sizes
from matchproof.players.entries import PlayerEntry
from matchproof.players.kind import cost_of, kind_of

_OWN_CODE_MATCHES = 128
_SECONDS = 15.0
_NUMBERS = 1 << 25


def cut_shards(engine: Engine, slots: Sequence[Slot]) -> list[list[int]]:
    """Indices into `slots`."""
    weights = {name: _weight(engine, entry) for name, entry in engine.entries.items()}
    loads = [max(weights[name] for name in slot.seats) for slot in slots]
    places = {name: at for at, name in enumerate(engine.entries)}
    return cut_into_tiles([[places[name] for name in slot.seats] for slot in slots], loads)


def _weight(engine: Engine, entry: PlayerEntry) -> float:
    """The share of a shard that one of this player's matches takes."""
    game = engine.game.entry
    cost = cost_of(entry, game)
    numbers = game["cap"] + 64 * max(observation_sizes(game)) + cost.scratch
    seconds = (cost.searching + cost.inferring) * min(game["cap"], 200)
    least = 1 / (_OWN_CODE_MATCHES if kind_of(entry).runs_own_code else most_matches(engine.game))
    crowd = max(1.0, len(game["seats"]) / 2)
    return min(1.0, max(least, crowd * numbers / _NUMBERS, crowd * seconds / _SECONDS))

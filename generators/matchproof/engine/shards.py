"""Cuts a schedule into shards. The cuts depend on the schedule alone, never on the worker count,
so every batch that a model sees is the same however the work is spread."""

import math
from collections.abc import Sequence

from matchproof.engine.lineup import Lineup
from matchproof.engine.match import Slot
from matchproof.games.rules_file import RulesGame
from matchproof.games.spaces import observation_size
from matchproof.players.entries import PlayerEntry
from matchproof.players.load import find_script

_COMPILED_MATCHES = 2560
_REFEREED_MATCHES = 128
_SECONDS = 15.0
_NUMBERS = 1 << 25
_SECONDS_PER_MODEL_BYTE = 2e-10


def decision_seconds(lineup: Lineup, entry: PlayerEntry) -> float:
    """A rough cost, good enough to tell a deep search from a small network."""
    if "script" in entry:
        return find_script(lineup.game, entry["script"]).seconds(entry["script"]["parameters"])
    return entry["model"]["bytes"] * _SECONDS_PER_MODEL_BYTE if "model" in entry else 0.0


def cut_shards(lineup: Lineup, slots: Sequence[Slot]) -> list[list[int]]:
    """Indices into `slots`."""
    weights = {name: _weight(lineup, entry) for name, entry in lineup.entries.items()}
    loads = [max(weights[name] for name in slot.seats) for slot in slots]
    total = math.fsum(loads)
    if not total:
        return []
    count = math.ceil(total - 1e-9)
    # A shard should hold few players, with many rows each, so the field is cut into square tiles.
    place = {name: at for at, name in enumerate(lineup.entries)}
    side = max(1, round(math.sqrt(len({frozenset(slot.seats) for slot in slots}) / count)))

    def tile(index: int) -> tuple[list[int], list[int]]:
        seated = sorted(place[name] for name in slots[index].seats)
        return [at // side for at in seated], seated

    shards: dict[int, list[int]] = {}
    filled = 0.0
    for index in sorted(range(len(slots)), key=tile):
        shards.setdefault(int((filled + loads[index] / 2) * count / total), []).append(index)
        filled += loads[index]
    return list(shards.values())


def _weight(lineup: Lineup, entry: PlayerEntry) -> float:
    """The share of a shard that one of this player's matches takes."""
    game = lineup.game.entry
    compiled = isinstance(lineup.game, RulesGame) and entry["kind"] != "python"
    numbers = game["cap"] + 64 * observation_size(game["observation"])
    if "script" in entry:
        numbers += find_script(lineup.game, entry["script"]).scratch
    seconds = decision_seconds(lineup, entry) * min(game["cap"], 200)
    least = 1 / (_COMPILED_MATCHES if compiled else _REFEREED_MATCHES)
    return min(1.0, max(least, numbers / _NUMBERS, seconds / _SECONDS))

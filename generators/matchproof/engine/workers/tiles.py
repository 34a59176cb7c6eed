"""Cuts matches into jobs that each seat few players.

Every player of a job is called once a step, whatever the number of its rows. So a job is quickest
when it has many matches among few players: a square tile of the table of pairings.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import TypeAlias, TypeVar

Lineup: TypeAlias = tuple[int, ...]
Item = TypeVar("Item")


def cut_into_tiles(lineups: Sequence[Sequence[int]], loads: Sequence[float]) -> list[list[int]]:
    """The matches of each job, by index. A match has its players' numbers and its load, which is
    the share of one job that it takes. The jobs have equal loads, of at most about 1."""
    if not (total := math.fsum(loads)):
        return []
    count = math.ceil(total - 1e-9)
    matches: dict[Lineup, list[int]] = defaultdict(list)
    for index, players in enumerate(lineups):
        matches[tuple(sorted(players))].append(index)
    weights = {lineup: sum(loads[index] for index in own) for lineup, own in matches.items()}

    def players_called(order: Sequence[Lineup]) -> int:
        jobs = _equal_parts(order, [weights[lineup] for lineup in order], count)
        return sum(len({player for lineup in job for player in lineup}) for job in jobs)

    side = round(math.sqrt(len(matches) / count))
    orders = (_in_tiles([*matches], near) for near in range(max(1, side - 2), side + 3))
    indices = [index for lineup in min(orders, key=players_called) for index in matches[lineup]]
    return _equal_parts(indices, [loads[index] for index in indices], count)


def _in_tiles(lineups: Sequence[Lineup], side: int) -> list[Lineup]:
    """Tile by tile, with every other row of tiles backwards, so that neighbours share players."""

    def place(lineup: Lineup) -> Iterator[int]:
        row = lineup[0] // side
        yield row
        yield from (-(player // side) if row % 2 else player // side for player in lineup[1:])
        yield from lineup

    return sorted(lineups, key=lambda lineup: [*place(lineup)])


def _equal_parts(items: Sequence[Item], loads: Sequence[float], count: int) -> list[list[Item]]:
    parts: dict[int, list[Item]] = defaultdict(list)
    filled, total = 0.0, math.fsum(loads)
    for item, load in zip(items, loads, strict=True):
        parts[int((filled + load / 2) * count / total)].append(item)
        filled += load
    return list(parts.values())

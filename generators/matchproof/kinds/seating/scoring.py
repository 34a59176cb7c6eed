"""From the records to each entrant's results, seed by seed."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from matchproof.kinds.seating.design import SeatingProtocol
from matchproof.kinds.seating.entrants import Entrant
from matchproof.kinds.seating.lineups import lineups, slots_of
from matchproof.stats.estimate import Flags, Floats, Ints
from matchproof.stats.tally import sums
from matchproof.store.formats import Record
from matchproof.studies.benches import lines_of
from matchproof.studies.results import RankBy, forfeits_of, game_of, settle_forfeits


@dataclass(frozen=True)
class Field:
    """Entrants that are ranked together, and the places of a lineup that they fill."""

    name: str
    entrants: list[Entrant]
    places: list[int]

    @property
    def names(self) -> list[str]:
        return [entrant["name"] for entrant in self.entrants]


def fields_of(protocol: SeatingProtocol) -> list[Field]:
    sides = protocol["design"]["sides"]
    if protocol["kind"] != "sides":
        places = [0] if protocol["kind"] == "partners" else sides[0]["seats"]
        return [Field(sides[0]["name"], sides[0]["entrants"], places)]
    alike = {
        tuple(at for at, other in enumerate(sides) if other["entrants"] == side["entrants"]): side
        for side in sides
    }
    return [
        Field(" and ".join(sides[at]["name"] for at in places), side["entrants"], [*places])
        for places, side in alike.items()
    ]


class Scoresheet:
    """Arrays go by seed, then by lineup, then by place in the lineup."""

    def __init__(self, protocol: SeatingProtocol, records: Sequence[Record]) -> None:
        self.fields, self._kind = fields_of(protocol), protocol["kind"]
        played, lines = {record["seed"] for record in records}, lines_of(records)
        seeds = [seed for seed in protocol["seeds"] if seed in played]
        rows, seated = [], []
        for seed in seeds:
            own = lineups(protocol, seed)
            rows.append([lines[slot] for slot in slots_of(protocol, seed, own)])
            seated.append(np.array([lineup.entrants for lineup in own], dtype=np.int64))
        self.lines: Ints = np.array(rows, dtype=np.int64)
        self.seated: Ints = np.array(seated)
        games = {frozenset((*records[at]["seats"], game_of(records[at])) for at in r) for r in rows}
        self.repeats = len(games) == 1 < len(rows)
        """Every seed gave the same games, which is one observation."""
        points = np.array([record["points"] for record in records], dtype=np.float64)[self.lines]
        faults = forfeits_of(records)[self.lines]
        level = (np.ptp(points, axis=2) == 0) | faults.any(axis=2)
        self.shared = self._kind == "partners" or (self._kind == "sides" and bool(level.all()))
        """All play for the same points, so nobody wins."""
        places = self._places(protocol)
        raw = np.stack([points[..., seats].mean(axis=2) for seats in places], axis=2)
        self.forfeits = np.stack([faults[..., seats].any(axis=2) for seats in places], axis=2)
        if self._kind == "partners":
            # The guest sits in each seat in turn.
            guest = np.arange(faults.shape[1]) % faults.shape[2]
            self.forfeits[..., 0] = faults[:, np.arange(len(guest)), guest]
        losing = self._losing()
        flat = (-1, len(places))
        self.points = settle_forfeits(raw.reshape(flat), losing.reshape(flat)).reshape(raw.shape)
        self.wins = self._wins(np.where(losing, -np.inf, raw))

    def _places(self, protocol: SeatingProtocol) -> list[list[int]]:
        """The seats whose points each place is scored on."""
        sides = [side["seats"] for side in protocol["design"]["sides"]]
        if self._kind == "tables":
            return [[seat] for seat in sides[0]]
        return sides * 2 if self._kind == "partners" else sides

    def _same(self, place: int) -> Flags:
        """Which places hold the entrant that this one does."""
        alike = next((one.places for one in self.fields if place in one.places), [place])
        within = np.isin(np.arange(self.seated.shape[2]), alike)
        return np.asarray((self.seated == self.seated[..., [place]]) & within)

    def _losing(self) -> Flags:
        """Nobody gains by the forfeit of a partner, or of its own copy."""
        losing = np.zeros_like(self.forfeits)
        for place in range(losing.shape[2]):
            losing |= self.forfeits[..., [place]] & (self.shared | self._same(place))
        return losing

    def _wins(self, points: Floats) -> Floats:
        """The share of rivals that each finished ahead of, a tie counting half."""
        shares = np.empty_like(points)
        for place in range(points.shape[2]):
            own, rivals = points[..., [place]], ~self._same(place)
            results = ((own > points) + (own == points) / 2) * rivals
            met = rivals.sum(axis=2)
            shares[..., place] = np.where(met, results.sum(axis=2) / np.maximum(met, 1), 0.5)
        return shares

    def results(self, rank_by: RankBy) -> Floats:
        return self.points if rank_by == "points" else self.wins

    def totals(self, keys: Ints, values: Floats | None, size: int) -> Floats:
        """By seed and key. With no values, the counts."""
        offsets = np.arange(len(keys)).reshape(-1, *[1] * (keys.ndim - 1)) * size
        flat = None if values is None else values.ravel()
        return sums((keys + offsets).ravel(), flat, len(keys) * size).reshape(-1, size)

    def by_entrant(self, field: Field, values: Floats | None) -> Floats:
        own = None if values is None else values[..., field.places]
        return self.totals(self.seated[..., field.places], own, len(field.entrants))

    def means(self, field: Field, rank_by: RankBy) -> Floats:
        """By seed and entrant."""
        return self.by_entrant(field, self.results(rank_by)) / self.by_entrant(field, None)

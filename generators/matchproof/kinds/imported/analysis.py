"""From the records to the analysis."""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations
from operator import itemgetter
from typing import TypedDict

from matchproof.bounds import Count
from matchproof.kinds.imported.design import ImportedDesign, ImportedProtocol
from matchproof.stats.quantiles import Quantiles
from matchproof.store.formats import Record, Summary
from matchproof.studies.standings import Standings, analyse_standings

_FEW_MATCHES = 10


class Support(TypedDict):
    """What the schedule was, which decides what may be said."""

    complete: bool
    """The ranked players met the same opponents. Otherwise there are no ranks or upsets."""
    pairings: Count
    missing_pairings: Count
    paired: bool
    """Each pairing played each of its seeds equally often from both seats."""
    first_seat_score: float
    unlinked: list[str]
    """Players that no chain of matches links to the anchor, and so have no Elo."""


class ImportedStandings(Standings):
    support: Support


class ImportedAnalysis(Summary, ImportedStandings):
    pass


def analyse(
    protocol: ImportedProtocol, records: Sequence[Record], quantiles: Quantiles
) -> ImportedStandings:
    design = protocol["design"]
    # Version 1 let a player of one match be the anchor, or remove every Elo interval.
    version = protocol["analysis_version"]
    uneven = version > 1
    found = analyse_standings(
        protocol["players"],
        design["ranked"],
        design["anchor"],
        records,
        quantiles,
        version,
        uneven=uneven,
        logged=False,
    )
    support = _support(design, records, found)
    if not support["complete"]:
        _withhold_ranks(found, uneven)
    for matchup in found["matchups"]:
        if not support["paired"]:
            matchup["pentanomial"] = None
    return {**found, "support": support}


def _support(design: ImportedDesign, records: Sequence[Record], found: Standings) -> Support:
    met = {frozenset((one["first"], one["second"])) for one in found["matchups"]}
    rivals = {frozenset(pair) for pair in combinations(design["ranked"], 2)}
    wanted = {frozenset((one, other)) for one in design["ranked"] for other in design["baselines"]}
    # Players who all met the same baselines compare fairly without ever meeting each other.
    wanted |= rivals if met & rivals or not wanted else set()
    rated = {rating["name"] for rating in found["ladders"][0]["ratings"]}
    return {
        "complete": wanted <= met,
        "pairings": len(met),
        "missing_pairings": len(wanted - met),
        "paired": _is_paired(records),
        "first_seat_score": sum(map(itemgetter("result"), records)) / len(records),
        "unlinked": [name for name in design["ranked"] + design["baselines"] if name not in rated],
    }


def _is_paired(records: Sequence[Record]) -> bool:
    if 2 * len({record["seed"] for record in records}) > len(records):
        return False
    seatings = Counter((record["seed"], *record["seats"]) for record in records)
    return all(seatings[seed, b, a] == count for (seed, a, b), count in seatings.items())


def _withhold_ranks(found: Standings, uneven: bool) -> None:
    """A score against easier opponents is no better for being higher, so Elo sets the order."""
    count = len(found["ranking"])
    ratings = found["ladders"][0]["ratings"]
    if uneven:
        # One win is no reason to head the table.
        games = {
            one["name"]: one["wins"] + one["draws"] + one["losses"] for one in found["ranking"]
        }
        few = {name for name, played in games.items() if played < _FEW_MATCHES}
        ratings = sorted(
            ratings, key=lambda one: bool(one["prior_dependent"] and one["name"] in few)
        )
    place = {rating["name"]: at for at, rating in enumerate(ratings)}
    found["ranking"].sort(key=lambda standing: place.get(standing["name"], len(place)))
    for standing in found["ranking"]:
        standing.update({"best_rank": 1, "worst_rank": count, "band": [None] * count})
        standing["profile"]["against_top_quarter"] = None
    found.update(
        {"critical_value": None, "separated_pairs": 0, "could_be_first": count, "upsets": []}
    )

"""Results played elsewhere. They get an arena's analysis, less what their schedule cannot bear."""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations
from typing import Any, NoReturn, TypedDict, cast

from matchproof.bounds import Count, Sha256
from matchproof.errors import InputError
from matchproof.stats.quantiles import Quantiles
from matchproof.store.formats import Protocol, Record, Summary
from matchproof.store.records import result_of
from matchproof.store.sums import sha256
from matchproof.studies.kind import Kind
from matchproof.studies.kinds.arena import Names
from matchproof.studies.settings import Settings
from matchproof.studies.standings import Standings, analyse_standings

_NO_ACTIONS = sha256(b"")


class ImportedDesign(TypedDict):
    ranked: Names
    baselines: Names
    anchor: str | None
    results: Sha256
    """Of matches.jsonl, since no schedule ties the records to the protocol."""
    scored: bool
    """False where only results were given, and points stand for them."""
    seeded: Count
    """Matches that came with a seed."""
    own_seeds: bool
    """False where a record's seed only numbers its block."""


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


def imported_record(seed: int, seats: Sequence[str], points: Sequence[float]) -> Record:
    return {
        "seed": seed,
        "seats": list(seats),
        "points": [
            int(value) if abs(value) < 1e15 and value % 1 == 0 else value for value in points
        ],
        "result": result_of(points, ()),
        "ending": "rules",
        "steps": 0,
        "decisions": [0, 0],
        "actions": _NO_ACTIONS,
    }


def design_of(protocol: Protocol) -> ImportedDesign:
    return cast(ImportedDesign, protocol["design"])


def analyse(
    protocol: Protocol, records: Sequence[Record], quantiles: Quantiles
) -> ImportedStandings:
    design = design_of(protocol)
    # Without actions, games that repeat cannot be told from games that end alike. So none is
    # taken for a repeat, and none is counted as distinct.
    distinct: list[Record] = [{**one, "actions": str(at)} for at, one in enumerate(records)]
    found = analyse_standings(
        protocol["players"], design["ranked"], design["anchor"], distinct, quantiles
    )
    support = _support(design, records, found)
    if not support["complete"]:
        _withhold_ranks(found)
    for matchup in found["matchups"]:
        matchup["distinct_games"] = 0
        if not support["paired"]:
            matchup["pentanomial"] = None
    return {**found, "support": support}


def _support(design: ImportedDesign, records: Sequence[Record], found: Standings) -> Support:
    met = {frozenset(record["seats"]) for record in records}
    rivals = {frozenset(pair) for pair in combinations(design["ranked"], 2)}
    wanted = {frozenset((one, other)) for one in design["ranked"] for other in design["baselines"]}
    # Players who all met the same baselines compare fairly without ever meeting each other.
    wanted |= rivals if met & rivals or not wanted else set()
    seatings = Counter((record["seed"], *record["seats"]) for record in records)
    rated = {rating["name"] for rating in found["ladders"][0]["ratings"]}
    return {
        "complete": wanted <= met,
        "pairings": len(met),
        "missing_pairings": len(wanted - met),
        "paired": all(seatings[seed, b, a] == count for (seed, a, b), count in seatings.items()),
        "first_seat_score": sum(record["result"] for record in records) / len(records),
        "unlinked": [name for name in design["ranked"] + design["baselines"] if name not in rated],
    }


def _withhold_ranks(found: Standings) -> None:
    """A score against easier opponents is no better for being higher, so Elo sets the order."""
    count = len(found["ranking"])
    place = {rating["name"]: at for at, rating in enumerate(found["ladders"][0]["ratings"])}
    found["ranking"].sort(key=lambda standing: place.get(standing["name"], len(place)))
    for standing in found["ranking"]:
        standing.update({"best_rank": 1, "worst_rank": count, "band": [None] * count})
        standing["profile"]["against_top_quarter"] = None
    found.update(
        {"critical_value": None, "separated_pairs": 0, "could_be_first": count, "upsets": []}
    )


def _refuse(*_arguments: Any) -> NoReturn:
    raise InputError(
        "Imported results cannot be played. They come from `matchproof import FILE --name NAME`."
    )


KIND = Kind(
    seats=(2,),
    settings=Settings,
    design=ImportedDesign,
    analysis=ImportedAnalysis,
    plan=_refuse,
    schedule=_refuse,
    analyse=analyse,
)

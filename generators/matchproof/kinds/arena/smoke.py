"""The smoke test: a score against random play, which shows that a policy works and no more."""

from collections.abc import Iterator, Sequence
from typing import TypedDict

from matchproof.engine.match import Slot
from matchproof.errors import InputError
from matchproof.kinds.arena.design import ArenaDesign, ArenaProtocol
from matchproof.kinds.arena.design import schedule as arena_schedule
from matchproof.players.entries import PlayerRequest
from matchproof.players.kind import kind_of
from matchproof.stats.interval import NOISE, Interval
from matchproof.stats.quantiles import Quantiles
from matchproof.store.formats import Record, Summary
from matchproof.studies.benches import Roster
from matchproof.studies.claims import Lead
from matchproof.studies.kind import Planner
from matchproof.studies.matchups import Matchup, direct_matchups, facing
from matchproof.studies.settings import Settings

SATURATED = 0.9


class SmokeSettings(Settings):
    players: list[PlayerRequest]


class Smoke(TypedDict):
    name: str
    score: Interval
    saturated: bool
    """Too near the ceiling to tell a better policy from a worse."""


class SmokeResults(TypedDict):
    smoke: list[Smoke]
    """In the order given, because it is no ranking."""


class SmokeAnalysis(Summary, SmokeResults):
    pass


def enter_with_random(roster: Roster, requests: Sequence[PlayerRequest]) -> ArenaDesign:
    names = roster.enter(requests, "players")
    chance = [name for name in names if kind_of(roster.planner.players[name]).by_chance]
    anchor = chance[0] if chance else roster.one("random", "random")
    ranked = [name for name in names if name != anchor]
    if not kind_of(roster.planner.players[anchor]).by_chance:
        raise InputError('The name "random" is kept for random play. Rename that player.')
    if not ranked:
        raise InputError("players names only random, which always takes part. Add another.")
    return {"ranked": ranked, "baselines": [anchor], "anchor": anchor}


def plan(settings: SmokeSettings, planner: Planner) -> ArenaDesign:
    return {**enter_with_random(Roster(planner), settings["players"]), "opponents": 0}


def schedule(protocol: ArenaProtocol) -> list[Slot]:
    """Pages call the one baseline random play, so a stranger's design must have it so."""
    design = protocol["design"]
    chance = [entry["name"] for entry in protocol["players"] if kind_of(entry).by_chance]
    if design["anchor"] not in chance or design["baselines"] != [design["anchor"]]:
        raise InputError("It measures from a player that is not random play.")
    return arena_schedule(protocol)


def against_random(design: ArenaDesign, matchups: Sequence[Matchup]) -> list[Smoke]:
    met = {frozenset((matchup["first"], matchup["second"])): matchup for matchup in matchups}
    return [
        {"name": name, "score": score, "saturated": score["value"] >= SATURATED - NOISE}
        for name in design["ranked"]
        for score in [facing(met[frozenset((name, design["baselines"][0]))], name)["score"]]
    ]


def analyse(
    protocol: ArenaProtocol, records: Sequence[Record], quantiles: Quantiles
) -> SmokeResults:
    matchups = direct_matchups(protocol["players"], records, quantiles)
    return {"smoke": against_random(protocol["design"], matchups)}


def measures(analysis: SmokeResults) -> dict[str, Interval]:
    return {f"{row['name']} against random": row["score"] for row in analysis["smoke"]}


def claims(analysis: SmokeResults) -> Iterator[str]:
    for row in analysis["smoke"]:
        if row["saturated"]:
            yield f"{row['name']} is saturated"


def leads(protocol: ArenaProtocol, analysis: SmokeResults) -> Iterator[Lead]:
    return (Lead(row["name"], "random", row["score"], 0.5) for row in analysis["smoke"])

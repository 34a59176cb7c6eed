"""The smoke test: a score against random play, which shows that a policy works and no more."""

from collections.abc import Sequence
from typing import TypedDict, cast

from matchproof.errors import InputError
from matchproof.stats.estimate import NOISE
from matchproof.stats.quantiles import Quantiles
from matchproof.store.formats import Interval, Protocol, Record, Summary
from matchproof.studies.benches import Roster
from matchproof.studies.kind import Kind, Planner
from matchproof.studies.kinds import arena
from matchproof.studies.settings import PlayerRequest, Settings
from matchproof.studies.standings import Matchup, Results, direct_matchups, facing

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


def enter_with_random(roster: Roster, requests: Sequence[PlayerRequest]) -> arena.ArenaDesign:
    names = roster.enter(requests, "players")
    chance = [name for name in names if roster.planner.players[name]["kind"] == "random"]
    anchor = chance[0] if chance else roster.one("random", "random")
    ranked = [name for name in names if name != anchor]
    if roster.planner.players[anchor]["kind"] != "random":
        raise InputError('The name "random" is kept for random play. Rename that player.')
    if not ranked:
        raise InputError("players names only random, which always takes part. Add another.")
    return {"ranked": ranked, "baselines": [anchor], "anchor": anchor}


def plan(settings: SmokeSettings, planner: Planner) -> arena.ArenaDesign:
    return {**enter_with_random(Roster(planner), settings["players"]), "opponents": 0}


def against_random(protocol: Protocol, matchups: Sequence[Matchup]) -> list[Smoke]:
    design = cast(arena.ArenaDesign, protocol["design"])
    met = {frozenset((matchup["first"], matchup["second"])): matchup for matchup in matchups}
    return [
        {"name": name, "score": score, "saturated": score["value"] >= SATURATED - NOISE}
        for name in design["ranked"]
        for score in [facing(met[frozenset((name, design["baselines"][0]))], name)["score"]]
    ]


def analyse(protocol: Protocol, records: Sequence[Record], quantiles: Quantiles) -> SmokeResults:
    names = [entry["name"] for entry in protocol["players"]]
    matchups, _ = direct_matchups(names, records, Results.of(names, records).tally(), quantiles)
    return {"smoke": against_random(protocol, matchups)}


def measures(analysis: SmokeResults) -> dict[str, Interval]:
    return {f"{row['name']} against random": row["score"] for row in analysis["smoke"]}


KIND = Kind(
    seats=(2,),
    settings=SmokeSettings,
    design=arena.ArenaDesign,
    analysis=SmokeAnalysis,
    plan=plan,
    schedule=arena.schedule,
    analyse=analyse,
    measures=measures,
    block_scores=arena.block_scores,
)

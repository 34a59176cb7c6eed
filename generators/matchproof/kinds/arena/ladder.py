"""The Elo ladder: an arena in which random play always takes part, and is rated 0."""

from collections.abc import Iterator, Sequence
from typing import NotRequired

import numpy as np

from matchproof.engine.match import Slot
from matchproof.errors import InputError
from matchproof.kinds.arena import smoke
from matchproof.kinds.arena.design import ArenaDesign, ArenaProtocol
from matchproof.players.entries import PlayerRequest
from matchproof.stats.elo import Rating, elo
from matchproof.stats.estimate import points_interval
from matchproof.stats.interval import Interval, withhold
from matchproof.stats.quantiles import Quantiles
from matchproof.stats.tally import tally
from matchproof.store.formats import ProtocolOf, Record, Summary
from matchproof.studies.benches import Probes, Roster, mean_metrics, unreplicated
from matchproof.studies.claims import Lead, ahead, matchup_leads, method_claims, rating_measures
from matchproof.studies.kind import Planner
from matchproof.studies.matchups import Matchup, direct_matchups, matchup_measures
from matchproof.studies.methods import Methods, compare_methods
from matchproof.studies.results import (
    RankBy,
    block_scores,
    duel_columns,
    first_complete_seed,
    measure_of,
)
from matchproof.studies.settings import Settings

ENOUGH_GAMES = 96


class LadderSettings(Settings):
    players: list[PlayerRequest]
    incumbent: NotRequired[PlayerRequest]
    """Each player's Elo above this one is given too, with an interval of its own."""
    rank_by: NotRequired[RankBy]
    """With points, each player's mean points are given too."""


class LadderDesign(ArenaDesign):
    incumbent: str | None


class Rung(Rating):
    above_incumbent: Rating | None
    unreplicated: bool
    probes: Probes
    points: NotRequired[Interval]
    points_above_incumbent: NotRequired[Interval]
    """Where points count: the mean over all its opponents, and that less the incumbent's."""


class LadderResults(smoke.SmokeResults, Methods):
    """Methods are scored in Elo."""

    rungs: list[Rung]
    matchups: list[Matchup]
    games_a_pairing: int
    too_few_games: bool


class LadderAnalysis(Summary, LadderResults):
    pass


def plan(settings: LadderSettings, planner: Planner) -> LadderDesign:
    roster = Roster(planner)
    design = smoke.enter_with_random(roster, settings["players"])
    incumbent = roster.one(settings["incumbent"], "incumbent") if "incumbent" in settings else None
    if incumbent and incumbent not in (*design["ranked"], design["anchor"]):
        design["ranked"].append(incumbent)
    if measure_of(settings) == "points":
        design["rank_by"] = "points"
    return {**design, "incumbent": incumbent}


def schedule(protocol: ArenaProtocol) -> list[Slot]:
    if "opponents" in protocol["design"]:
        raise InputError("On a ladder, every pair of players meets.")
    return smoke.schedule(protocol)


def analyse(
    protocol: ProtocolOf[LadderDesign], records: Sequence[Record], quantiles: Quantiles
) -> LadderResults:
    design, players = protocol["design"], protocol["players"]
    names = [entry["name"] for entry in players]
    totals = tally(names, *duel_columns(names, records))
    matchups = direct_matchups(players, records, quantiles, measure_of(design))
    # Games against random always differ, and would hide that all the others repeat.
    among = [one for one in matchups if design["anchor"] not in (one["first"], one["second"])]
    repeats = all(one["repeats"] for one in among or matchups)
    gaps = elo(totals, design["incumbent"], quantiles, repeats) if design["incumbent"] else {}
    rungs: list[Rung] = [
        {
            "name": name,
            "elo": rating["elo"],
            "prior_dependent": rating["prior_dependent"],
            "above_incumbent": gaps.get(name),
            "unreplicated": unreplicated(players, [name]),
            "probes": mean_metrics(
                (r, r["seats"].index(name)) for r in records if name in r["seats"]
            ),
        }
        for name, rating in elo(totals, design["anchor"] or "", quantiles, repeats).items()
    ]
    rungs.sort(key=lambda rung: -round(rung["elo"]["value"], 4))
    if "rank_by" in design:
        _add_points(rungs, design["incumbent"], records, repeats, quantiles)
    games = min(one["wins"] + one["draws"] + one["losses"] for one in matchups)
    return {
        "rungs": rungs,
        "matchups": matchups,
        "games_a_pairing": games,
        "too_few_games": games < ENOUGH_GAMES,
        "smoke": smoke.against_random(design, matchups),
        **compare_methods(
            players,
            {rung["name"]: rung["elo"]["value"] for rung in rungs},
            quantiles,
            protocol["analysis_version"],
        ),
    }


def _add_points(
    rungs: Sequence[Rung],
    incumbent: str | None,
    records: Sequence[Record],
    repeats: bool,
    quantiles: Quantiles,
) -> None:
    means = {
        name: np.array([mean for _, mean in sorted(own.items())])
        for name, own in block_scores(records, "points").items()
    }
    for rung in rungs:
        own = means[rung["name"]]
        rung["points"] = withhold(points_interval(own, quantiles), repeats)
        if incumbent:
            gap = points_interval(own - means[incumbent], quantiles)
            rung["points_above_incumbent"] = withhold(gap, repeats)


def featured(
    protocol: ProtocolOf[LadderDesign], analysis: LadderAnalysis, records: Sequence[Record]
) -> dict[int, str]:
    seed = first_complete_seed(protocol, analysis)
    top = {rung["name"] for rung in analysis["rungs"][:2]}
    return {
        line: "First against second, on the first seed"
        for line, record in enumerate(records)
        if record["seed"] == seed and set(record["seats"]) == top
    }


def measures(analysis: LadderAnalysis) -> dict[str, Interval]:
    gaps = (gap for rung in analysis["rungs"] if (gap := rung["above_incumbent"]))
    return {
        **rating_measures(analysis["rungs"], "random"),
        **rating_measures(gaps, "the incumbent"),
        **matchup_measures(analysis["matchups"]),
        **{
            f"the points of {rung['name']}": rung["points"]
            for rung in analysis["rungs"]
            if "points" in rung
        },
        **{
            f"the points of {rung['name']} above the incumbent": rung["points_above_incumbent"]
            for rung in analysis["rungs"]
            if "points_above_incumbent" in rung
        },
    }


def claims(analysis: LadderAnalysis) -> Iterator[str]:
    for rung in analysis["rungs"]:
        if gap := rung["above_incumbent"]:
            yield from ahead(f"in Elo {rung['name']}", "the incumbent", gap["elo"])
        if lead := rung.get("points_above_incumbent"):
            yield from ahead(f"in points {rung['name']}", "the incumbent", lead)
    yield from method_claims(analysis)


def leads(protocol: ProtocolOf[LadderDesign], analysis: LadderAnalysis) -> Iterator[Lead]:
    yield from matchup_leads(protocol, analysis)
    for rung in analysis["rungs"]:
        yield Lead(rung["name"], "random", rung["elo"], where="in Elo")

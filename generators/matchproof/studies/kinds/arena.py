"""An arena: pairs of players meet on every seed, from both seats."""

from collections.abc import Sequence
from itertools import combinations, product
from typing import Annotated, NotRequired, TypedDict

import numpy as np

from matchproof.bounds import MAX_PLAYERS, Fits
from matchproof.engine.match import Slot, deal
from matchproof.errors import InputError, suggest
from matchproof.games.draws import draw
from matchproof.stats.quantiles import Quantiles
from matchproof.store.formats import Interval, Protocol, Record, Summary
from matchproof.studies.kind import Kind, Planner, require_slots
from matchproof.studies.settings import PlayerRequest, Settings
from matchproof.studies.standings import Results, Standings, analyse_standings

Names = Annotated[list[str], Fits(maxItems=MAX_PLAYERS, uniqueItems=True)]


class ArenaSettings(Settings):
    players: list[PlayerRequest]
    baselines: NotRequired[list[PlayerRequest]]
    """They meet every player, and are not ranked."""
    opponents: NotRequired[Annotated[int, Fits(minimum=0)]]
    """How many other players each meets, where all would be too many. 0 is a gauntlet."""
    anchor: NotRequired[str]
    """The player at Elo 0; random, if it takes part."""


class ArenaDesign(TypedDict):
    ranked: Names
    baselines: Names
    opponents: NotRequired[Annotated[int, Fits(minimum=0, maximum=MAX_PLAYERS)]]
    anchor: str | None


class ArenaAnalysis(Summary, Standings):
    pass


def plan(settings: ArenaSettings, planner: Planner) -> ArenaDesign:
    players = planner.enter(settings["players"])
    baselines = planner.enter(settings.get("baselines", []))
    names = [entry["name"] for entry in players + baselines]
    chance = next((e["name"] for e in players + baselines if e["kind"] == "random"), None)
    design: ArenaDesign = {
        "ranked": names[: len(players)],
        "baselines": names[len(players) :],
        "anchor": settings.get("anchor", chance),
    }
    if "anchor" in settings and settings["anchor"] not in names:
        anchor = settings["anchor"]
        raise InputError(f'The anchor "{anchor}" is not a player. {suggest(anchor, names)}')
    opponents = settings.get("opponents", len(players))
    if opponents < len(players) - 1:
        if opponents % 2 and len(players) % 2:
            raise InputError(
                f"{len(players)} players cannot each meet {opponents} others. Make opponents even."
            )
        design["opponents"] = opponents
    if not pairings(design):
        raise InputError("An arena needs two players, or a player and a baseline. Add one.")
    return design


def pairings(design: ArenaDesign) -> list[tuple[str, str]]:
    ranked = design["ranked"]
    rivals = list(combinations(ranked, 2))
    if "opponents" in design:
        # Neighbours on a shuffled ring, since files in order tend to be in order of strength.
        count, size = design["opponents"], len(ranked)
        shuffled = sorted(range(size), key=lambda at: draw(0, 0, at))
        place = {ranked[at]: seat for seat, at in enumerate(shuffled)}
        gaps = {step for gap in range(1, count // 2 + 1) for step in (gap, size - gap)}
        gaps |= {size // 2} if count % 2 else set()
        rivals = [pair for pair in rivals if abs(place[pair[0]] - place[pair[1]]) in gaps]
    return rivals + list(product(ranked, design["baselines"]))


def schedule(protocol: Protocol) -> list[Slot]:
    met = pairings(_design(protocol))
    require_slots(2 * len(met) * len(protocol["seeds"]))
    dealt = [(seed, deal(seed, protocol["setups"], 2)) for seed in protocol["seeds"]]
    return [
        Slot(seed, seats, setups)
        for pair in met
        for seed, setups in dealt
        for seats in (pair, pair[::-1])
    ]


def analyse(protocol: Protocol, records: Sequence[Record], quantiles: Quantiles) -> Standings:
    design = _design(protocol)
    return analyse_standings(
        protocol["players"], design["ranked"], design["anchor"], records, quantiles
    )


def featured(
    protocol: Protocol, analysis: ArenaAnalysis, records: Sequence[Record]
) -> dict[int, str]:
    """Both seatings of the first whole seed, whatever happened in them."""
    order = [standing["name"] for standing in analysis["ranking"]]
    wanted = [({u["higher"], u["lower"]}, "The clearest upset") for u in analysis["upsets"][:1]]
    wanted += [({*order[:2]}, "First against second")]
    wanted += [({order[0], order[-1]}, "First against last")]
    seed = next(seed for seed in protocol["seeds"] if seed not in analysis["left_out"])
    block = [
        (at, {*record["seats"]}) for at, record in enumerate(records) if record["seed"] == seed
    ]
    reasons: dict[int, str] = {}
    for pair, reason in wanted:
        for at, seated in block:
            if seated == pair:
                reasons.setdefault(at, f"{reason}, on the first seed")
    return reasons


def measures(analysis: ArenaAnalysis) -> dict[str, Interval]:
    scores = {f"the score of {row['name']}": row["score"] for row in analysis["ranking"]}
    return scores | {
        f"{m['first']} against {m['second']}": m["score"] for m in analysis["matchups"]
    }


def block_scores(protocol: Protocol, records: Sequence[Record]) -> dict[str, list[float]]:
    names = [entry["name"] for entry in protocol["players"]]
    results = Results.of(names, records)
    block = np.unique(results.block, return_inverse=True)[1]
    points, games = np.zeros((2, len(names), block.max() + 1))
    for seated, score in ((results.first, results.score), (results.second, 1 - results.score)):
        np.add.at(points, (seated, block), score)
        np.add.at(games, (seated, block), 1)
    means = points / np.maximum(games, 1)
    return {name: means[names.index(name)].tolist() for name in _design(protocol)["ranked"]}


def _design(protocol: Protocol) -> ArenaDesign:
    return protocol["design"]  # type: ignore[return-value]


KIND = Kind(
    seats=(2,),
    settings=ArenaSettings,
    design=ArenaDesign,
    analysis=ArenaAnalysis,
    plan=plan,
    schedule=schedule,
    analyse=analyse,
    featured=featured,
    measures=measures,
    block_scores=block_scores,
)

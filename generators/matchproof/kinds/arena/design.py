"""The design: who meets whom."""

from itertools import combinations, product
from typing import Annotated, Literal, NotRequired, TypedDict

from matchproof.bounds import MAX_PLAYERS, Fits, Names
from matchproof.engine.match import Slot, deal
from matchproof.errors import InputError, suggest
from matchproof.games.draws import draw
from matchproof.players.entries import PlayerRequest
from matchproof.players.kind import kind_of
from matchproof.store.formats import ProtocolOf
from matchproof.studies.kind import Planner, require_slots
from matchproof.studies.results import RankBy, measure_of
from matchproof.studies.settings import Settings


class ArenaSettings(Settings):
    players: list[PlayerRequest]
    baselines: NotRequired[list[PlayerRequest]]
    """They meet every player, and are not ranked."""
    opponents: NotRequired[Annotated[int, Fits(minimum=0)]]
    """How many other players each meets, where all would be too many. 0 is a gauntlet."""
    anchor: NotRequired[str]
    """The player at Elo 0; random, if it takes part."""
    rank_by: NotRequired[RankBy]


class ArenaDesign(TypedDict):
    ranked: Names
    baselines: Names
    opponents: NotRequired[Annotated[int, Fits(minimum=0, maximum=MAX_PLAYERS)]]
    anchor: str | None
    rank_by: NotRequired[Literal["points"]]


ArenaProtocol = ProtocolOf[ArenaDesign]


def plan(settings: ArenaSettings, planner: Planner) -> ArenaDesign:
    players = planner.enter(settings["players"])
    baselines = planner.enter(settings.get("baselines", []))
    names = [entry["name"] for entry in players + baselines]
    chance = next((e["name"] for e in players + baselines if kind_of(e).by_chance), None)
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
    if measure_of(settings) == "points":
        design["rank_by"] = "points"
    if not pairings(design):
        raise InputError("An arena needs two players, or a player and a baseline. Add one.")
    return design


def pairings(design: ArenaDesign) -> list[tuple[str, str]]:
    if design.get("opponents") and "rank_by" in design:
        raise InputError(
            "Points won against different opponents cannot be compared. Remove opponents, set it "
            "to 0 and name baselines, or rank by wins."
        )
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


def schedule(protocol: ArenaProtocol) -> list[Slot]:
    met = pairings(protocol["design"])
    require_slots(2 * len(met) * len(protocol["seeds"]))
    dealt = [(seed, deal(seed, protocol["setups"], 2)) for seed in protocol["seeds"]]
    return [
        Slot(seed, seats, setups)
        for pair in met
        for seed, setups in dealt
        for seats in (pair, pair[::-1])
    ]

"""A race's settings and design: who races, on what terms, and the round that comes next."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal, NotRequired, cast

import numpy as np

from matchproof.bounds import Fits, Names
from matchproof.errors import InputError
from matchproof.players.entries import PlayerRequest
from matchproof.stats.estimate import Floats
from matchproof.stats.race import RaceField
from matchproof.store.formats import ProtocolOf, Record
from matchproof.studies.kind import Planner, Round
from matchproof.studies.racing import (
    RaceCourse,
    RaceTerms,
    Steward,
    plan_terms,
    progress_in_words,
    race_seeds,
)
from matchproof.studies.results import RankBy, counted_results, measure_of
from matchproof.studies.settings import Settings

# Holds a `RaceCourse`, in memory only. The design's schema refuses it, so no evidence can have one.
_AS_PLAYED = "as_played"


class RaceSettings(Settings):
    players: list[PlayerRequest]
    baselines: NotRequired[list[PlayerRequest]]
    """They are opponents, or with one seat a yardstick, and cannot be found best."""
    opponents: NotRequired[Annotated[int, Fits(minimum=0)]]
    """0 has the players meet only the baselines."""
    rank_by: NotRequired[RankBy]
    find: int
    """How many of the best players to find."""
    within: NotRequired[float]
    """The lead that is too small to matter: a share of wins, or points."""
    budget: NotRequired[int]
    """The most matches to play."""


class RaceDesign(RaceTerms):
    ranked: Names
    baselines: Names
    opponents: NotRequired[Literal[0]]
    rank_by: NotRequired[Literal["points"]]


RaceProtocol = ProtocolOf[RaceDesign]


def plan(settings: RaceSettings, planner: Planner) -> RaceDesign:
    alone = len(planner.game.entry["seats"]) == 1
    if alone and (strays := settings.keys() & {"opponents", "rank_by"}):
        raise InputError(
            f"With one seat, players meet nobody and points rank. Remove {min(strays)}."
        )
    ranked = [entry["name"] for entry in planner.enter(settings["players"])]
    baselines = [entry["name"] for entry in planner.enter(settings.get("baselines", []))]
    opponents = settings.get("opponents", len(ranked))
    if 0 < opponents < len(ranked) - 1:
        raise InputError(
            "A race compares scores against the same opponents, and with opponents = "
            f"{opponents} each player has its own. Remove it, or set it to 0 and name baselines."
        )
    field = _field(len(ranked), len(baselines), "opponents" not in settings or opponents > 0, alone)
    terms, seeds = plan_terms(
        field, settings["find"], settings.get("within"), settings.get("budget")
    )
    planner.seeds = race_seeds(settings.get("seeds"), range(1, seeds + 1))
    design = cast(RaceDesign, {**terms, "ranked": ranked, "baselines": baselines})
    if not field.rivals and not alone:
        design["opponents"] = 0
    if measure_of(settings) == "points":
        design["rank_by"] = "points"
    return design


def _field(ranked: int, baselines: int, rivals: bool, alone: bool) -> RaceField:
    return RaceField(ranked, baselines, rivals and not alone, alone, lineups=1 if alone else 2)


class StudyTrack:
    """A meeting is one game of a player alone, or two of a pair, who swap seats."""

    def __init__(self, protocol: RaceProtocol) -> None:
        design, alone = protocol["design"], len(protocol["game"]["seats"]) == 1
        self.protocol = protocol
        self.names: Sequence[str] = [*design["ranked"], *design["baselines"]]
        if self.names != [entry["name"] for entry in protocol["players"]]:
            raise InputError("Its players are not its ranked players, and then its baselines.")
        sizes = len(design["ranked"]), len(design["baselines"])
        self.field = _field(*sizes, "opponents" not in design, alone)
        self.by_wins = not alone and measure_of(design) == "wins"

    def seated(self, player: int, opponent: int) -> Sequence[tuple[str, ...]]:
        pair = self.names[player], self.names[opponent]
        return [pair[:1]] if self.field.alone else [pair, pair[::-1]]

    def results(self, records: Sequence[Record]) -> Floats:
        results = np.array(counted_results(records, measure_of(self.protocol["design"])), float)
        return results if self.field.alone else (results[::2] + results[1::2, ::-1]) / 2


def steward_of(protocol: RaceProtocol) -> Steward:
    return Steward(StudyTrack(protocol), protocol["design"])


def fixed_course(protocol: RaceProtocol) -> RaceCourse | None:
    """The course that `as_played` fixed, if this protocol comes from there."""
    return cast(RaceCourse | None, protocol["design"].get(_AS_PLAYED))


def course_of(protocol: RaceProtocol, records: Sequence[Record]) -> RaceCourse:
    return fixed_course(protocol) or steward_of(protocol).follow(records)


def as_played(protocol: RaceProtocol, records: Sequence[Record]) -> RaceProtocol:
    design: Any = {**protocol["design"], _AS_PLAYED: course_of(protocol, records)}
    return {**protocol, "design": design}


def rounds(protocol: RaceProtocol, records: Sequence[Record]) -> list[Round]:
    if course := fixed_course(protocol):
        return (
            [] if records else [steward_of(protocol).final_round(course.picks, protocol["seeds"])]
        )
    return [course_of(protocol, records).coming]


def status(protocol: RaceProtocol, records: Sequence[Record]) -> str:
    return progress_in_words(steward_of(protocol), course_of(protocol, records))

"""What a race found: who left when, whether that settles it, and the picks' fresh scores."""

import math
from collections.abc import Iterator, Sequence
from typing import Literal, NotRequired, TypedDict

import numpy as np

from matchproof.errors import InputError
from matchproof.kinds.race.design import RaceProtocol, course_of, fixed_course, steward_of
from matchproof.stats.estimate import Floats, best_first, points_interval
from matchproof.stats.interval import Interval
from matchproof.stats.quantiles import Quantiles
from matchproof.stats.ranking import rank_scores
from matchproof.store.formats import Record, Summary
from matchproof.studies.racing import RaceCourse, RaceEnding, Steward


class Racer(TypedDict):
    name: str
    outcome: Literal["found", "in", "out", "baseline"]
    """A player is `out` once it cannot be ahead of the leaders by the margin."""
    rounds: int
    """How many it took part in."""
    score: Interval
    """In those rounds. The interval holds whenever the player left."""
    most_ahead: float | None
    """The most by which it could lead those that stayed, or the picks if it is still in."""


class RaceRound(TypedDict):
    contenders: int
    sweeps: int
    matches: int
    """So far, this round's included."""


class FreshScore(TypedDict):
    name: str
    score: Interval
    seeds: int


class RaceResults(TypedDict):
    found: list[str]
    """The best first. Unless it is settled, they only lead."""
    settled: bool
    ending: RaceEnding
    within: float
    budget: int
    rank_by: NotRequired[Literal["points"]]
    fresh: list[FreshScore]
    """Of those found, on seeds that had no part in choosing them."""
    order: list[str]
    """The ranked players: those found, and then the others, the last to leave first."""
    racers: list[Racer]
    """In that order, and then any baselines that have a score."""
    rounds: list[RaceRound]
    round_robin: int
    """The matches that its rounds would have taken if nobody had left."""


class RaceAnalysis(Summary, RaceResults):
    pass


def analyse(protocol: RaceProtocol, records: Sequence[Record], quantiles: Quantiles) -> RaceResults:
    return race_results(steward_of(protocol), course_of(protocol, records), records, quantiles)


def race_results(
    steward: Steward, course: RaceCourse, records: Sequence[Record], quantiles: Quantiles
) -> RaceResults:
    """Weigh these results along a course, which other results of the same matches may have set.

    It is settled only if these results, too, let every player go that left.
    """
    if not course.legs:
        raise InputError(
            "The race's first round was not played in full, so there is nothing to analyse. Mend "
            "what failed, and run it again."
        )
    track, field, race = steward.track, steward.track.field, steward.start(course.within)
    rounds, leads = np.zeros(field.size, np.intp), np.full(field.size, np.inf)
    for leg in course.legs:
        race.contenders = leg.contenders
        race.observe(steward.results(records[leg.lines.start : leg.lines.stop], leg.sweeps))
        rounds += leg.contenders
        left = leg.contenders & ~leg.staying
        leads[left] = race.most_ahead_of(np.flatnonzero(leg.staying).tolist())[left]
    gone = ~course.legs[-1].staying & race.is_within(leads)
    leads[~gone] = race.most_ahead_of(course.picks)[~gone]
    by_score = (at for at in best_first(race.scores) if rounds[at] and at not in course.picks)
    rest = sorted(by_score, key=lambda at: (at >= field.ranked, bool(gone[at]), -rounds[at]))

    def racer(at: int) -> Racer:
        rival, lead = at in rest and at < field.ranked, float(leads[at])
        found: Racer = {
            "name": track.names[at],
            "outcome": "in" if rival else "found" if at in course.picks else "baseline",
            "rounds": int(rounds[at]),
            "score": race.score(at),
            "most_ahead": lead if rival and math.isfinite(lead) else None,
        }
        if rival and gone[at]:
            found["outcome"] = "out"
        return found

    racers = [*map(racer, (*course.picks, *rest))]
    results: RaceResults = {
        "found": [track.names[at] for at in course.picks],
        "settled": course.ending == "settled" and all(one["outcome"] != "in" for one in racers),
        "ending": course.ending,
        "within": course.within,
        "budget": steward.terms["budget"],
        "fresh": [
            {"name": name, "score": _fresh(steward, scores, quantiles), "seeds": len(scores)}
            for name, scores in _final_scores(steward, course, records[course.matches :]).items()
        ],
        "order": [one["name"] for one in racers[: field.ranked]],
        "racers": racers,
        "rounds": [
            {
                "contenders": int(leg.contenders[: field.ranked].sum()),
                "sweeps": leg.sweeps,
                "matches": leg.lines.stop,
            }
            for leg in course.legs
        ],
        "round_robin": race.sweeps * field.matches(int(field.starters.sum())),
    }
    if not track.by_wins:
        results["rank_by"] = "points"
    return results


def _final_scores(
    steward: Steward, course: RaceCourse, records: Sequence[Record]
) -> dict[str, Floats]:
    return {} if course.ending == "paused" else steward.final_scores(course.picks, records)


def _fresh(steward: Steward, scores: Floats, quantiles: Quantiles) -> Interval:
    """The interval that an ordinary study gives such a score."""
    if not steward.track.by_wins:
        return points_interval(scores, quantiles)
    step = 1 / (steward.track.field.lineups * steward.track.field.opponents)
    return rank_scores(["pick"], scores[:, None], step, quantiles).places[0]["score"]


def featured(
    protocol: RaceProtocol, analysis: RaceAnalysis, records: Sequence[Record]
) -> dict[int, str]:
    """The first match of the best player against its closest rivals, or of each alone, whatever
    happened in it."""
    best, *others = analysis["order"][:3]
    wanted = {
        (best, other): f"The leader against number {place}, on their first seed"
        for place, other in enumerate(others, 2)
    }
    wanted |= {pair[::-1]: reason for pair, reason in wanted.items()}
    alone = {
        (name,): f"Number {place} in the race, on the first seed"
        for place, name in enumerate((best, *others), 1)
    }
    firsts: dict[tuple[str, ...], int] = {}
    for at, record in enumerate(records[: analysis["rounds"][0]["matches"]]):
        firsts.setdefault(tuple(record["seats"]), at)
    found = {firsts[seats]: why for seats, why in (wanted | alone).items() if seats in firsts}
    return dict(sorted(found.items(), key=lambda item: item[1]))


def measures(analysis: RaceResults) -> dict[str, Interval]:
    fresh = {f"the fresh score of {one['name']}": one["score"] for one in analysis["fresh"]}
    return fresh | {f"the score of {one['name']}": one["score"] for one in analysis["racers"]}


def claims(analysis: RaceResults) -> Iterator[str]:
    if analysis["settled"]:
        yield f"no rival is ahead of {' or '.join(analysis['found'])} by the margin"
        return
    for one in analysis["racers"]:
        if one["outcome"] == "out":
            yield f"{one['name']} is not among the best by the margin"


def field_scores(analysis: RaceAnalysis) -> dict[str, Interval]:
    """Those that were found have their scores on fresh seeds, which no selection flatters."""
    scores = {one["name"]: one["score"] for one in (*analysis["racers"], *analysis["fresh"])}
    return {name: scores[name] for name in analysis["order"]}


def block_scores(protocol: RaceProtocol, records: Sequence[Record]) -> dict[str, list[float]]:
    """Only the picks' fresh seeds, since every other score helped to choose the next round."""
    course = course_of(protocol, records)
    final = records if fixed_course(protocol) else records[course.matches :]
    scores = _final_scores(steward_of(protocol), course, final)
    return {name: own.tolist() for name, own in scores.items()}

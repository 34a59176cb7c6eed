"""The analysis of two-seat results: ranking, matchups, and the second opinions."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import compress
from typing import Any, Literal, NotRequired, TypedDict, cast

import numpy as np

from matchproof.players.entries import PlayerEntry
from matchproof.stats.elo import Rating, elo, well_placed
from matchproof.stats.estimate import Flags, best_first
from matchproof.stats.interval import Interval, above, below, interval
from matchproof.stats.matchup import cycles, elo_of
from matchproof.stats.profile import Profile, profiles
from matchproof.stats.quantiles import Quantiles
from matchproof.stats.ranking import Place, Ranking, rank_arena, reversals
from matchproof.stats.tally import Tally, tally
from matchproof.store.formats import Record
from matchproof.studies.by_points import (
    points_ranking,
)
from matchproof.studies.copies import Copies, duel_copies
from matchproof.studies.matchups import (
    Matchup,
    count_outcomes,
    facing,
    lead_of,
    matchups_from,
    taken_from,
)
from matchproof.studies.methods import Methods, compare_methods
from matchproof.studies.results import (
    DuelColumns,
    RankBy,
    counted_points,
    duel_columns,
)

_MAX_LEFT_OUT = 12


class Standing(Place):
    wins: int
    draws: int
    losses: int
    forfeits: int
    profile: Profile
    band: list[float | None]
    """The simultaneous half-width of its difference from each player, in ranking order."""


class Ladder(TypedDict):
    anchor: str
    ratings: list[Rating]


class Without(TypedDict):
    method: str
    ranking: list[Place]


class Upset(TypedDict):
    higher: str
    lower: str
    score: Interval
    """The higher-ranked player's, wholly below a half; or its margin of points, wholly below 0."""


class Standings(Methods):
    ranking: list[Standing]
    critical_value: float | None
    ranked_pairs: int
    separated_pairs: int
    could_be_first: int
    matchups: list[Matchup]
    ranked_matchups: int
    upsets: list[Upset]
    """The clearest first."""
    ladders: list[Ladder]
    """Above the anchor; then, where the prior sets that height, above the middle player."""
    cycle_count: int
    cycles: list[list[str]]
    without: list[Without]
    """The ranking again, with each training method's players left out."""
    rank_by: NotRequired[Literal["points"]]
    """The measure of `ranking`, `upsets`, `cycles`, `without` and methods, if it is not wins."""
    other_ranking: NotRequired[list[Place]]
    """By the other measure. From version 2, where the players met the same opponents."""
    disagreements: NotRequired[list[list[str]]]
    """The first is clearly ahead in the ranking, and clearly behind in the other."""
    profile_by: NotRequired[Literal["points"]]
    """The measure of the profiles, if it is not wins. From version 3."""
    copies: NotRequired[Copies]
    """From version 3, where there are any."""


def analyse_standings(
    players: Sequence[PlayerEntry],
    ranked: Sequence[str],
    anchor: str | None,
    records: Sequence[Record],
    quantiles: Quantiles,
    version: int,
    *,
    uneven: bool = False,
    logged: bool = True,
    measures: Sequence[RankBy] = ("wins",),
) -> Standings:
    """Analyse two-seat results: the ranking, each matchup, and the second opinions.

    Set `uneven` if some players play far less than others. The first of `measures` ranks the
    players, and any second is compared with it.
    """
    names = [entry["name"] for entry in players]
    columns = duel_columns(names, records)
    rank_by = measures[0]
    totals = tally(names, *columns)
    direct = matchups_from(names, records, columns, quantiles, rank_by, logged, version)

    def rank(measure: RankBy, among: Sequence[str], rows: Flags | None = None) -> Ranking:
        if measure == "points":
            kept = records if rows is None else list(compress(records, rows))
            return points_ranking(among, kept, quantiles, version)
        own = totals if rows is None else tally(names, *(column[rows] for column in columns))
        return rank_arena(own, among, quantiles, version)

    repeats = all(matchup["repeats"] for matchup in direct)
    ranking, *others = (rank(measure, ranked).withheld(repeats) for measure in measures)
    places = ranking.places
    scores = {place["name"]: place["score"]["value"] for place in places}
    among = [m for m in direct if m["first"] in scores and m["second"] in scores]
    cycle_count, rings = cycles(len(names), _clear_wins(names, direct))
    unmeasured = all(place["score"]["low"] is None for place in (places if uneven else places[:1]))
    middle = _middle(places, totals) if uneven else places[len(places) // 2]["name"]
    if rank_by == "points":
        # Points that never vary have no interval of their own, and may still have a band.
        unmeasured = ranking.critical_value is None
    methods = compare_methods(players, scores, quantiles, version)
    points = counted_points(records) if rank_by == "points" and version > 2 else None
    shapes = profiles(names, *columns, ranked, version, points)
    found: Standings = {
        "ranking": _standings(ranking, shapes, names, records, columns),
        "critical_value": None if unmeasured else ranking.critical_value,
        "ranked_pairs": len(ranked) * (len(ranked) - 1) // 2,
        "separated_pairs": 0 if unmeasured else ranking.separated_pairs,
        "could_be_first": sum(place["best_rank"] == 1 for place in places),
        "matchups": direct,
        "ranked_matchups": len(among),
        "upsets": _upsets(among, scores),
        "ladders": _ladders(totals, anchor, middle, unmeasured, quantiles, version),
        "cycle_count": cycle_count,
        "cycles": [[names[at] for at in ring] for ring in rings],
        "without": [
            {"method": method, "ranking": rank(rank_by, rest, rows).withheld(unmeasured).places}
            for method, rest, rows in _without_each_method(players, ranked, columns)
        ],
        "methods": methods["methods"],
        "method_gaps": methods["method_gaps"],
    }
    if rank_by == "points":
        found["rank_by"] = "points"
    for other in others:
        found["other_ranking"], found["disagreements"] = other.places, reversals(ranking, other)
    if points is not None:
        found["profile_by"] = "points"
    if version > 2 and len(names) == 2 and rank_by == "wins":
        found["ladders"] = [_ladder_of_two(found["ladders"][0], places[0])]
    if version > 2 and logged and (groups := duel_copies(players, records)):
        rest, rows = _counted_once(groups, names, ranked, columns, bool(among))
        once = rank(rank_by, rest, rows).withheld(unmeasured).places if rest else []
        found["copies"] = {"groups": groups, "ranking": once}
    return found


def missing_pairings(analysis: Standings) -> int:
    """How many pairs of ranked players never met, where that makes their scores incomparable.

    Unless it is 0, the players met different opponents, and have no ranks by score.
    """
    if "support" in analysis:
        return int(cast(Mapping[str, Any], analysis)["support"]["missing_pairings"])
    # Players who all met the same baselines compare fairly without ever meeting each other.
    met = analysis["ranked_matchups"]
    return analysis["ranked_pairs"] - met if met else 0


def without_ranks(found: Standings, order: Sequence[str]) -> Standings:
    """Remove the ranks of players that met different opponents: each range becomes the whole field.

    A score against easier opponents is no better for being higher, so the caller gives the `order`.
    """
    count, place = len(found["ranking"]), {name: at for at, name in enumerate(order)}
    ranking: list[Standing] = [
        {
            **standing,
            "best_rank": 1,
            "worst_rank": count,
            "band": [None] * count,
            "profile": {**standing["profile"], "against_top_quarter": None},
        }
        for standing in sorted(found["ranking"], key=lambda row: place.get(row["name"], len(place)))
    ]
    return {
        **found,
        "ranking": ranking,
        "critical_value": None,
        "separated_pairs": 0,
        "could_be_first": count,
        "upsets": [],
    }


def usable(found: Standings) -> Standings:
    """The standings, less whatever compares scores that rest on different opponents."""
    if not missing_pairings(found):
        return found
    rated = found["ranking"] if "support" in found else found["ladders"][0]["ratings"]
    kept = without_ranks(found, [one["name"] for one in rated])
    kept["without"], kept["method_gaps"] = [], []
    if "copies" in kept:
        kept["copies"] = {**kept["copies"], "ranking": []}
    return kept


def _clear_wins(names: Sequence[str], matchups: Sequence[Matchup]) -> list[tuple[int, int]]:
    index = {name: at for at, name in enumerate(names)}
    won = [(m["first"], m["second"]) for m in matchups if above(*lead_of(m))]
    won += [(m["second"], m["first"]) for m in matchups if below(*lead_of(m))]
    return [(index[winner], index[loser]) for winner, loser in won]


def _standings(
    ranking: Ranking,
    shapes: Mapping[str, Profile],
    names: Sequence[str],
    records: Sequence[Record],
    columns: DuelColumns,
) -> list[Standing]:
    _, first, second, scores = columns
    counts = count_outcomes(scores, first, len(names)) + count_outcomes(
        1 - scores, second, len(names)
    )
    losses, draws, wins = (dict(zip(names, counts[at::3].tolist(), strict=True)) for at in range(3))
    faulty = [one for one in records if "forfeits" in one]
    forfeits = Counter(name for one in faulty for name in compress(one["seats"], one["forfeits"]))
    return [
        {
            **place,
            "wins": wins[place["name"]],
            "draws": draws[place["name"]],
            "losses": losses[place["name"]],
            "forfeits": forfeits[place["name"]],
            "profile": shapes[place["name"]],
            "band": band,
        }
        for place, band in zip(ranking.places, ranking.bands, strict=True)
    ]


def _upsets(among: Sequence[Matchup], scores: Mapping[str, float]) -> list[Upset]:
    """The matchups that a lower-ranked player clearly won. `scores` are in the order of the
    ranking."""
    rank, found = {name: at for at, name in enumerate(scores)}, list[Upset]()
    for matchup in among:
        higher, lower = sorted((matchup["first"], matchup["second"]), key=rank.__getitem__)
        score, level = lead_of(facing(matchup, higher))
        if below(score, level) and scores[higher] > scores[lower] + 1e-9:
            found.append({"higher": higher, "lower": lower, "score": score})
    found.sort(key=lambda upset: rank[upset["higher"]] - rank[upset["lower"]])
    return [found[at] for at in best_first([-(upset["score"]["high"] or 0) for upset in found])]


def _middle(places: Sequence[Place], totals: Tally) -> str:
    """The middle one of the ranked players that would do as an anchor, or else a baseline."""
    fit = well_placed(totals)
    ordered = [place["name"] for place in places if place["name"] in fit] or fit
    return ordered[len(ordered) // 2]


def _ladders(
    totals: Tally,
    anchor: str | None,
    middle: str,
    repeats: bool,
    quantiles: Quantiles,
    version: int,
) -> list[Ladder]:
    def ladder(name: str) -> Ladder:
        ratings = list(elo(totals, name, quantiles, repeats, version).values())
        order = best_first([round(rating["elo"]["value"], 4) for rating in ratings])
        return {"anchor": name, "ratings": [ratings[at] for at in order]}

    ladders = [ladder(anchor or middle)]
    if anchor not in (None, middle) and any(r["prior_dependent"] for r in ladders[0]["ratings"]):
        ladders.append(ladder(middle))
    return ladders


def _ladder_of_two(fitted: Ladder, leader: Place) -> Ladder:
    """Between two players, Elo is only the score on another scale, and takes its interval.

    A clean sweep has no finite Elo, and keeps the one that the prior gives.
    """
    anchor = fitted["anchor"]
    score = taken_from(1, leader["score"]) if leader["name"] == anchor else leader["score"]
    value, low, high = map(elo_of, (score["value"], score["low"], score["high"]))
    ratings = [rating.copy() for rating in fitted["ratings"]]
    for rating in ratings:
        if rating["name"] != anchor:
            rating["elo"] = interval(rating["elo"]["value"] if value is None else value, low, high)
            if value is not None:
                rating["prior_dependent"] = None
    return {"anchor": anchor, "ratings": ratings}


def _counted_once(
    groups: Sequence[Sequence[str]],
    names: Sequence[str],
    ranked: Sequence[str],
    columns: DuelColumns,
    rivals_meet: bool,
) -> tuple[list[str], Flags]:
    """The ranked players and the matches that are left when each group keeps one player.

    Where ranked players meet only baselines, a group keeps one in each role.
    """
    extra, is_ranked = set[str](), set(ranked)
    for group in groups:
        contenders = [name for name in group if name in is_ranked]
        baselines = [name for name in group if name not in is_ranked]
        extra.update(contenders[1:], baselines if contenders and rivals_meet else baselines[1:])
    gone, (_, first, second, _) = np.array([name in extra for name in names]), columns
    rows = ~gone[first] & ~gone[second]
    present = {names[at] for at in np.union1d(first[rows], second[rows])}
    return [name for name in ranked if name in present], rows


def _without_each_method(
    players: Sequence[PlayerEntry], ranked: Sequence[str], columns: DuelColumns
) -> Iterator[tuple[str, list[str], Flags]]:
    """The method, with the ranked players and the matches that are left."""
    entries = {entry["name"]: entry for entry in players}
    methods = dict.fromkeys(entries[name]["method"] for name in ranked if "method" in entries[name])
    names, (_, first, second, _) = list(entries), columns
    for method in methods if len(methods) <= _MAX_LEFT_OUT else ():
        gone = np.array([entry.get("method") == method for entry in players])
        rows = ~gone[first] & ~gone[second]
        present = {names[at] for at in np.union1d(first[rows], second[rows])}
        rest = [name for name in ranked if name in present]
        if len(rest) > 1:
            yield method, rest, rows

"""What the matches between two players say, apart from the rest of the field."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from itertools import chain
from operator import itemgetter
from typing import NotRequired, TypedDict

import numpy as np

from matchproof.players.entries import PlayerEntry
from matchproof.stats.estimate import VERSION, Flags, Floats, Ints, padded_interval
from matchproof.stats.interval import Interval, interval, withhold
from matchproof.stats.matchup import pair_scores, pentanomial
from matchproof.stats.quantiles import Quantiles
from matchproof.stats.tally import renumber
from matchproof.store.formats import Record
from matchproof.studies.by_points import (
    MatchupPoints,
    matchup_points,
    points_by_seed,
)
from matchproof.studies.results import (
    DuelColumns,
    RankBy,
    duel_columns,
    game_of,
)


class Matchup(TypedDict):
    """From the first player's side."""

    first: str
    second: str
    score: Interval
    pairs: int
    pentanomial: list[int] | None
    """How many of the pairs scored 0, ¼, ½, ¾ and 1."""
    wins: int
    draws: int
    losses: int
    mean_margin: float
    distinct_games: int
    repeats: bool
    """Every seed gave the same games, which is one observation."""
    points: NotRequired[MatchupPoints]
    """Where points are what counts. `score` is the share of wins even so."""


def direct_matchups(
    players: Sequence[PlayerEntry],
    records: Sequence[Record],
    quantiles: Quantiles,
    rank_by: RankBy = "wins",
) -> list[Matchup]:
    """The matchup of each two players that met, from the side of the one that is listed first."""
    names = [entry["name"] for entry in players]
    return matchups_from(
        names, records, duel_columns(names, records), quantiles, rank_by, True, VERSION
    )


def matchups_from(
    names: Sequence[str],
    records: Sequence[Record],
    columns: DuelColumns,
    quantiles: Quantiles,
    rank_by: RankBy,
    logged: bool,
    version: int,
) -> list[Matchup]:
    """The matchup of each two players that met.

    Unless actions were `logged`, games that repeat cannot be told from games that end alike. So
    none is taken for a repeat, and none is counted as distinct.
    """
    seeds, first, second, scores = columns
    points = np.fromiter(chain.from_iterable(map(itemgetter("points"), records)), float)
    left, right = points.reshape(len(records), 2).T
    results = np.where(first < second, scores, 1 - scores)
    margins = np.where(first < second, left - right, right - left)
    matchups = []
    for low, high, rows in _meetings(len(names), first, second):
        played = [records[at] for at in rows.tolist()] if logged else []
        numbers = seeds[rows], first[rows] == low, results[rows], margins[rows]
        matchups.append(_matchup(names[low], names[high], *numbers, played, quantiles, version))
    if rank_by == "points":
        means = points_by_seed(records)
        for one in matchups:
            own, other = means[one["first"], one["second"]], means[one["second"], one["first"]]
            one["points"] = matchup_points(own, other, one["repeats"], quantiles)
    return matchups


def lead_of(matchup: Matchup) -> tuple[Interval, float]:
    """What decides it, from the first player's side, and the value at which the two are level."""
    return (matchup["points"]["margin"], 0.0) if "points" in matchup else (matchup["score"], 0.5)


def score_of(matchup: Matchup) -> Interval:
    """The first player's, in the measure that counts."""
    return matchup["points"]["first"] if "points" in matchup else matchup["score"]


def matchup_measures(matchups: Sequence[Matchup]) -> dict[str, Interval]:
    found = {}
    for one in matchups:
        first, second = one["first"], one["second"]
        found[f"{first} against {second}"] = score_of(one)
        if points := one.get("points"):
            found[f"{second} against {first}"] = points["second"]
            found[f"the margin of {first} over {second}"] = points["margin"]
            found[f"the wins of {first} against {second}"] = one["score"]
    return found


def _meetings(players: int, first: Ints, second: Ints) -> Iterator[tuple[int, int, Ints]]:
    """Each two players that met, the lower number first, with their matches in order."""
    pairings = np.minimum(first, second) * players + np.maximum(first, second)
    order = np.argsort(pairings, kind="stable")
    starts = np.flatnonzero(np.diff(pairings[order], prepend=-1))
    for rows in np.split(order, starts)[1:]:
        low, high = divmod(int(pairings[rows[0]]), players)
        if low != high:
            yield low, high, rows


def _matchup(
    first: str,
    second: str,
    seeds: Ints,
    from_first_seat: Flags,
    results: Floats,
    margins: Floats,
    logged: Sequence[Record],
    quantiles: Quantiles,
    version: int,
) -> Matchup:
    block = renumber(seeds)[1].astype(np.intp, copy=False)
    sizes = np.bincount(block).astype(np.float64)
    scores = np.bincount(block, results) / sizes
    # Before version 3, each block counts as one pair, however many games it holds.
    pairs = pair_scores(block, from_first_seat, results) if version > 2 else scores
    score = padded_interval(scores, quantiles, weights=sizes if version > 2 else None)
    losses, draws, wins = count_outcomes(results).tolist()
    games: dict[int, list[Hashable]] = defaultdict(list)
    for record in logged:
        games[record["seed"]].append(game_of(record))
    repeats = len(games) > 1 and len({*map(tuple, games.values())}) == 1
    return {
        "first": first,
        "second": second,
        "score": withhold(score, repeats),
        "pairs": len(pairs),
        "pentanomial": pentanomial(pairs) if pairs.size else None,
        "wins": wins,
        "draws": draws,
        "losses": losses,
        "mean_margin": float(margins.mean()),
        "distinct_games": len({game for block in games.values() for game in block}),
        "repeats": repeats,
    }


def count_outcomes(results: Floats, player: Ints | int = 0, players: int = 1) -> Ints:
    """Each player's losses, draws and wins, end to end."""
    return np.bincount((3 * player + 2 * results).astype(np.intp), minlength=3 * players)


def facing(matchup: Matchup, player: str) -> Matchup:
    """The matchup from this player's side."""
    if matchup["first"] == player:
        return matchup
    turned: Matchup = {
        **matchup,
        "first": matchup["second"],
        "second": matchup["first"],
        "score": taken_from(1, matchup["score"]),
        "pentanomial": matchup["pentanomial"] and matchup["pentanomial"][::-1],
        "wins": matchup["losses"],
        "losses": matchup["wins"],
        "mean_margin": 0 - matchup["mean_margin"],
    }
    if points := matchup.get("points"):
        margin = taken_from(0, points["margin"])
        turned["points"] = {"first": points["second"], "second": points["first"], "margin": margin}
    return turned


def taken_from(total: float, part: Interval) -> Interval:
    """The same estimate from the other player's side."""
    low, high = (None if end is None else total - end for end in (part["high"], part["low"]))
    return interval(total - part["value"], low, high)

"""The analysis of two-seat results: ranking, matchups, and the second opinions."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, Literal, TypedDict, cast

import numpy as np

from matchproof.players.entries import PlayerEntry
from matchproof.stats.elo import elo
from matchproof.stats.estimate import Estimate, best_first
from matchproof.stats.matchup import cycles, matchups, repetition
from matchproof.stats.profile import profiles
from matchproof.stats.quantiles import Quantiles
from matchproof.stats.ranking import Ranking, rank_arena
from matchproof.stats.tally import Tally, tally
from matchproof.store.formats import Interval, Record
from matchproof.studies.kind import interval
from matchproof.studies.methods import Methods, compare_methods

_MAX_LEFT_OUT = 12


class Profile(TypedDict):
    against_ranked: float | None
    against_baselines: float | None
    against_top_quarter: float | None
    worst_opponent: float | None
    weaker_side: float | None
    worst_block: float | None


class Place(TypedDict):
    name: str
    score: Interval
    best_rank: int
    worst_rank: int


class Standing(Place):
    wins: int
    draws: int
    losses: int
    forfeits: int
    profile: Profile
    band: list[float | None]
    """The simultaneous half-width of its difference from each player, in ranking order."""


class Matchup(TypedDict):
    """From the first player's side."""

    first: str
    second: str
    score: Interval
    pairs: int
    pentanomial: list[int] | None
    wins: int
    draws: int
    losses: int
    mean_margin: float
    distinct_games: int
    repeats: bool
    """Every seed gave the same games, which is one observation."""


class Rating(TypedDict):
    name: str
    elo: Interval
    prior_dependent: Literal["at least", "at most"] | None
    """Where set, only the one bound that `elo` keeps may be shown."""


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
    """The higher-ranked player's, wholly below a half."""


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


@dataclass(frozen=True)
class Results:
    """Matches as columns."""

    names: Sequence[str]
    block: Any
    first: Any
    second: Any
    score: Any

    @classmethod
    def of(cls, names: Sequence[str], records: Sequence[Record]) -> "Results":
        index = {name: at for at, name in enumerate(names)}
        columns = [
            [record["seed"] for record in records],
            *([index[record["seats"][seat]] for record in records] for seat in (0, 1)),
            [record["result"] for record in records],
        ]
        return cls(names, *map(np.array, columns))

    def tally(self, rows: Any = slice(None)) -> Tally:
        columns = (self.block, self.first, self.second, self.score)
        return tally(len(self.names), *(column[rows] for column in columns))


def analyse_standings(
    players: Sequence[PlayerEntry],
    ranked_names: Sequence[str],
    anchor: str | None,
    records: Sequence[Record],
    quantiles: Quantiles,
) -> Standings:
    names = [entry["name"] for entry in players]
    ranked = [names.index(name) for name in ranked_names]
    results = Results.of(names, records)
    totals = results.tally()
    direct, beats = direct_matchups(names, records, totals, quantiles)
    ranking = rank_arena(totals, ranked, quantiles)
    # With nothing but repeated games, any interval would count one observation many times.
    places = _places(ranked_names, ranking, informative=not all(m["repeats"] for m in direct))
    standings = _standings(places, ranking, results, ranked, records)
    rank = {place["name"]: at for at, place in enumerate(places)}
    among = [m for m in direct if m["first"] in rank and m["second"] in rank]
    rings = cycles(len(names), beats)
    measured = places[0]["score"]["low"] is not None
    scores = {place["name"]: place["score"]["value"] for place in places}
    return {
        "ranking": standings,
        "critical_value": ranking.critical_value if measured else None,
        "ranked_pairs": len(ranked) * (len(ranked) - 1) // 2,
        "separated_pairs": ranking.separated_pairs if measured else 0,
        "could_be_first": sum(place["best_rank"] == 1 for place in places),
        "matchups": direct,
        "ranked_matchups": len(among),
        "upsets": _upsets(among, rank, scores),
        "ladders": _ladders(names, totals, anchor, places, measured, quantiles),
        "cycle_count": rings.count,
        "cycles": [[names[at] for at in triple] for triple in rings.triples],
        "without": _without_each_method(players, ranked, results, measured, quantiles),
        **compare_methods(players, scores, quantiles),
    }


def direct_matchups(
    names: Sequence[str], records: Sequence[Record], totals: Tally, quantiles: Quantiles
) -> tuple[list[Matchup], Any]:
    """Each pairing's entry, and the statistics behind them by pair of indices."""
    index = {name: at for at, name in enumerate(names)}
    pairings: dict[tuple[int, int], list[Record]] = {}
    for record in records:
        left, right = (index[name] for name in record["seats"])
        pairings.setdefault((min(left, right), max(left, right)), []).append(record)
    repeated = {key: repetition(_games_by_block(own)) for key, own in pairings.items()}
    met = matchups(totals, quantiles, [key for key, found in repeated.items() if found.repeats])
    entries: list[Matchup] = []
    for (low, high), result in met.items():
        own = pairings[low, high]
        signs = [1 if record["seats"][0] == names[low] else -1 for record in own]
        edges = Counter(sign * (r["result"] - 0.5) for sign, r in zip(signs, own, strict=True))
        margins = [s * (r["points"][0] - r["points"][1]) for s, r in zip(signs, own, strict=True)]
        entries.append(
            {
                "first": names[low],
                "second": names[high],
                "score": interval(result.score),
                "pairs": result.pairs,
                "pentanomial": list(result.pentanomial) if result.pentanomial else None,
                "wins": edges[0.5],
                "draws": edges[0],
                "losses": edges[-0.5],
                "mean_margin": float(np.mean(margins)),
                "distinct_games": repeated[low, high].distinct_games,
                "repeats": repeated[low, high].repeats,
            }
        )
    return entries, met


def facing(matchup: Matchup, player: str) -> Matchup:
    """The matchup from this player's side."""
    if matchup["first"] == player:
        return matchup
    score = matchup["score"]
    value, low, high = score["value"], score["low"], score["high"]
    return {
        **matchup,
        "first": matchup["second"],
        "second": matchup["first"],
        "score": {
            "value": 1 - value,
            "low": None if high is None else 1 - high,
            "high": None if low is None else 1 - low,
        },
        "pentanomial": matchup["pentanomial"] and matchup["pentanomial"][::-1],
        "wins": matchup["losses"],
        "losses": matchup["wins"],
        "mean_margin": 0 - matchup["mean_margin"],
    }


def _games_by_block(records: Sequence[Record]) -> list[list[object]]:
    blocks: dict[int, list[object]] = {}
    for record in records:
        game = (record["actions"], *record["points"], *record.get("setups", ()))
        blocks.setdefault(record["seed"], []).append(game)
    return list(blocks.values())


def _places(names: Sequence[str], ranking: Ranking, informative: bool) -> list[Place]:
    return [
        {
            "name": names[at],
            "score": interval(standing.score if informative else Estimate(standing.score.value)),
            "best_rank": standing.best_rank if informative else 1,
            "worst_rank": standing.worst_rank if informative else len(names),
        }
        for at in ranking.order
        for standing in [ranking.standings[at]]
    ]


def _standings(
    places: Sequence[Place],
    ranking: Ranking,
    results: Results,
    ranked: Sequence[int],
    records: Sequence[Record],
) -> list[Standing]:
    counts: Counter[tuple[str, object]] = Counter()
    for record in records:
        counts[record["seats"][0], record["result"]] += 1
        counts[record["seats"][1], 1 - record["result"]] += 1
        for name, fault in zip(record["seats"], record.get("forfeits", ()), strict=False):
            counts[name, "forfeit"] += fault is not None
    columns = (results.block, results.first, results.second, results.score)
    shapes = profiles(len(results.names), *columns, ranked)
    return [
        {
            **place,
            "wins": counts[place["name"], 1],
            "draws": counts[place["name"], 0.5],
            "losses": counts[place["name"], 0],
            "forfeits": counts[place["name"], "forfeit"],
            "profile": cast(Profile, asdict(shapes[at])),
            "band": [
                None if place["score"]["low"] is None else ranking.half_widths[at][other]
                for other in ranking.order
            ],
        }
        for place, at in zip(places, ranking.order, strict=True)
    ]


def _upsets(
    among: Sequence[Matchup], rank: dict[str, int], scores: dict[str, float]
) -> list[Upset]:
    found: list[Upset] = []
    for matchup in among:
        higher, lower = sorted((matchup["first"], matchup["second"]), key=rank.__getitem__)
        score = facing(matchup, higher)["score"]
        if Estimate(**score).below(0.5) and scores[higher] > scores[lower] + 1e-9:
            found.append({"higher": higher, "lower": lower, "score": score})
    found.sort(key=lambda upset: rank[upset["higher"]] - rank[upset["lower"]])
    return [found[at] for at in best_first([-(upset["score"]["high"] or 0) for upset in found])]


def _ladders(
    names: Sequence[str],
    totals: Tally,
    anchor: str | None,
    places: Sequence[Place],
    measured: bool,
    quantiles: Quantiles,
) -> list[Ladder]:
    def above(name: str) -> Ladder:
        fitted = elo(totals, names.index(name), quantiles).ratings
        ratings: list[Rating] = [
            {
                "name": player,
                "elo": interval(rating.elo if measured else Estimate(rating.elo.value)),
                "prior_dependent": rating.prior_dependent,
            }
            for player, rating in zip(names, fitted, strict=True)
            if rating
        ]
        order = best_first([round(rating["elo"]["value"], 4) for rating in ratings])
        return {"anchor": name, "ratings": [ratings[at] for at in order]}

    middle = places[len(places) // 2]["name"]
    ladders = [above(anchor or middle)]
    if anchor not in (None, middle) and any(r["prior_dependent"] for r in ladders[0]["ratings"]):
        ladders.append(above(middle))
    return ladders


def _without_each_method(
    players: Sequence[PlayerEntry],
    ranked: Sequence[int],
    results: Results,
    informative: bool,
    quantiles: Quantiles,
) -> list[Without]:
    methods = dict.fromkeys(players[at]["method"] for at in ranked if "method" in players[at])
    opinions: list[Without] = []
    for method in methods if len(methods) <= _MAX_LEFT_OUT else ():
        gone = np.array([entry.get("method") == method for entry in players])
        rows = ~gone[results.first] & ~gone[results.second]
        present = {*results.first[rows].tolist(), *results.second[rows].tolist()}
        rest = [at for at in ranked if at in present]
        if len(rest) > 1:
            ranking = rank_arena(results.tally(rows), rest, quantiles)
            places = _places([results.names[at] for at in rest], ranking, informative)
            opinions.append({"method": method, "ranking": places})
    return opinions

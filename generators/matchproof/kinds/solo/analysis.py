"""Ranks the players of a solo study from its records."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Literal, NotRequired, TypedDict

from matchproof.kinds.solo.design import SoloProtocol
from matchproof.stats.estimate import best_first
from matchproof.stats.interval import Interval, withhold
from matchproof.stats.quantiles import Quantiles
from matchproof.stats.solo import PairedScores, Spread, compare, summarise
from matchproof.store.formats import Record, Summary
from matchproof.studies import results
from matchproof.studies.catalog import ranked_players, unranked_in_words
from matchproof.studies.claims import ahead, method_claims, withholds_leads
from matchproof.studies.methods import Methods, compare_methods


class Metric(TypedDict):
    per_match: float
    per_step: float


class Scores(Spread):
    name: str
    mean_steps: float
    capped: int
    """Games that the cap ended. They count, at their score so far."""
    distinct_games: int
    metrics: dict[str, Metric]


class Difference(PairedScores):
    """A player's score less the other's, seed by seed."""

    name: str
    against: str


class SoloResults(Methods):
    players: list[Scores]
    """In the protocol's order."""
    order: list[str]
    """By falling mean."""
    differences: list[Difference]
    """Each player against the first."""
    lead: Difference | None
    """The best mean against the next."""
    too_few_seeds: NotRequired[Literal[True]]
    """From version 3. No lead is then clear, whatever its interval."""


class SoloAnalysis(Summary, SoloResults):
    pass


def analyse(protocol: SoloProtocol, records: Sequence[Record], quantiles: Quantiles) -> SoloResults:
    scores, games = block_scores(protocol, records), defaultdict[str, list[Record]](list)
    for record in records:
        games[record["seats"][0]].append(record)
    version = protocol["analysis_version"]
    players = [_scores(name, games[name], scores[name], quantiles, version) for name in games]
    order = [players[at]["name"] for at in best_first([row["mean"]["value"] for row in players])]

    def difference(name: str, against: str) -> Difference:
        return paired(name, against, scores, quantiles, version)

    first, *others = games
    means = {row["name"]: row["mean"]["value"] for row in players}
    methods = compare_methods(protocol["players"], means, quantiles, version)
    found: SoloResults = {
        "players": players,
        "order": order,
        "differences": [difference(name, first) for name in others],
        "lead": difference(*order[:2]) if others else None,
        "methods": methods["methods"],
        "method_gaps": methods["method_gaps"],
    }
    if withholds_leads(protocol, len(scores[first])):
        found["too_few_seeds"] = True
        for gap in found["method_gaps"]:
            gap["difference"] = withhold(gap["difference"], True)
    return found


def paired(
    name: str, against: str, scores: Mapping[str, list[float]], quantiles: Quantiles, version: int
) -> Difference:
    found = compare(scores[name], scores[against], quantiles, version)
    return {"name": name, "against": against, **found}


def featured(
    protocol: SoloProtocol, analysis: SoloAnalysis, records: Sequence[Record]
) -> dict[int, str]:
    counted = [
        at for at, record in enumerate(records) if record["seed"] not in analysis["left_out"]
    ]
    seed = records[counted[0]]["seed"]
    firsts = {records[at]["seats"][0]: at for at in counted if records[at]["seed"] == seed}
    if protocol["format"] < 3:
        best = (firsts[name] for name in analysis["order"][:4])
        reasons, whose = dict.fromkeys(best, "One of the best means, on the first seed"), ""
    else:
        ranked = set(ranked_players(protocol))
        whose = f" without {unranked_in_words(protocol)}" if len(ranked) < len(firsts) else ""
        counted = [at for at in counted if records[at]["seats"][0] in ranked]
        means = {row["name"]: row["mean"]["value"] for row in analysis["players"]}
        reasons = {
            firsts[name]: _first_seed_of(name, means)
            for name in [name for name in analysis["order"] if name in ranked][:4]
        }
    highest = max(counted, key=lambda at: records[at]["points"])
    lowest = min(counted, key=lambda at: records[at]["points"])
    if protocol["format"] < 3 or highest != lowest:
        reasons.setdefault(highest, f"The highest score{whose}")
        reasons.setdefault(lowest, f"The lowest score{whose}")
    return reasons


def _first_seed_of(name: str, means: dict[str, float]) -> str:
    if len(means) == 1:
        return "The first seed"
    place = 1 + sum(mean > means[name] for mean in means.values())
    shared = "Joint number" if [*means.values()].count(means[name]) > 1 else "Number"
    return f"{shared} {place} of {len(means)} by mean score, on the first seed"


def measures(analysis: SoloAnalysis) -> dict[str, Interval]:
    means = {f"the mean of {row['name']}": row["mean"] for row in analysis["players"]}
    return means | {
        f"{gap['name']} minus {gap['against']}": gap["difference"] for gap in _gaps(analysis)
    }


def claims(analysis: SoloAnalysis) -> Iterator[str]:
    if "too_few_seeds" in analysis:
        return
    for gap in _gaps(analysis):
        yield from ahead(gap["name"], gap["against"], gap["difference"])
    yield from method_claims(analysis)


def _gaps(analysis: SoloAnalysis) -> list[Difference]:
    return [*analysis["differences"], *filter(None, [analysis["lead"]])]


def block_scores(protocol: SoloProtocol, records: Sequence[Record]) -> dict[str, list[float]]:
    return {name: list(own.values()) for name, own in results.block_scores(records).items()}


def _scores(
    name: str, games: Sequence[Record], scores: Sequence[float], quantiles: Quantiles, version: int
) -> Scores:
    steps = sum(record["steps"] for record in games)
    values: dict[str, list[float]] = {}
    for record in games:
        for measured in (*record.get("metrics", ()), *record.get("player_metrics", ())):
            for metric, value in measured.items():
                values.setdefault(metric, []).append(value)
    return {
        "name": name,
        **summarise(scores, quantiles, version),
        "mean_steps": steps / len(games),
        "capped": sum(record["ending"] == "cap" for record in games),
        "distinct_games": len({(record["actions"], *record["points"]) for record in games}),
        "metrics": {
            metric: {
                "per_match": math.fsum(own) / len(games),
                "per_step": math.fsum(own) / max(steps, 1),
            }
            for metric, own in values.items()
        },
    }

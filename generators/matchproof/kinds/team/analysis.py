"""From the records to the analysis."""

from collections.abc import Sequence
from typing import TypedDict

from matchproof.kinds.team.design import (
    TeamDesign,
    TeamProtocol,
    layout,
)
from matchproof.stats.estimate import Floats
from matchproof.stats.quantiles import Quantiles
from matchproof.stats.ranking import rank_scores
from matchproof.store.formats import Interval, Record, Summary
from matchproof.studies import benches
from matchproof.studies.benches import BenchScores, Probes
from matchproof.studies.standings import Place


class TeamPlace(Place):
    tags: list[str]
    probes: Probes


class TeamResults(TypedDict):
    ranking: list[TeamPlace]
    ranked_pairs: int
    separated_pairs: int
    repeats: bool


class TeamAnalysis(Summary, TeamResults):
    pass


def analyse(protocol: TeamProtocol, records: Sequence[Record], quantiles: Quantiles) -> TeamResults:
    design, table = protocol["design"], BenchScores(protocol, records, layout(protocol))
    teams, games = design["teams"], 2 * design["opponents"]
    ranking = rank_scores(_scores(design, table), 1 / games, quantiles)
    tags = {setup["name"]: setup["tags"] for setup in protocol["setups"]}
    report, repeats = table.reporter(), table.repeats
    return {
        "ranking": [
            {
                "name": teams[at],
                "score": report(ranking.standings[at].score),
                "best_rank": 1 if repeats else ranking.standings[at].best_rank,
                "worst_rank": len(teams) if repeats else ranking.standings[at].worst_rank,
                "tags": tags[teams[at]],
                "probes": table.probes(range(at * games, (at + 1) * games)),
            }
            for at in ranking.order
        ],
        "ranked_pairs": len(teams) * (len(teams) - 1) // 2,
        "separated_pairs": 0 if repeats else ranking.separated_pairs,
        "repeats": repeats,
    }


def featured(
    protocol: TeamProtocol, analysis: TeamAnalysis, records: Sequence[Record]
) -> dict[int, str]:
    design, lines = protocol["design"], benches.lines_of(records)
    seed = next(seed for seed in protocol["seeds"] if seed not in analysis["left_out"])
    firsts = dict(
        zip(design["teams"], layout(protocol)(seed)[:: 2 * design["opponents"]], strict=True)
    )
    return {
        lines[
            firsts[analysis["ranking"][place]["name"]].slot
        ]: f"The {word} team, on the first seed"
        for place, word in ((0, "top"), (-1, "bottom"))
    }


def measures(analysis: TeamAnalysis) -> dict[str, Interval]:
    return {f"the score of {team['name']}": team["score"] for team in analysis["ranking"]}


def block_scores(protocol: TeamProtocol, records: Sequence[Record]) -> dict[str, list[float]]:
    design = protocol["design"]
    scores = _scores(design, BenchScores(protocol, records, layout(protocol)))
    return dict(zip(design["teams"], scores.T.tolist(), strict=True))


def _scores(design: TeamDesign, table: BenchScores) -> Floats:
    means: Floats = table.scores.reshape(len(table.seeds), len(design["teams"]), -1).mean(axis=2)
    return means

"""From the records to the analysis."""

from collections.abc import Sequence

import numpy as np

from matchproof.kinds.arena.design import (
    ArenaProtocol,
)
from matchproof.stats.quantiles import Quantiles
from matchproof.store.formats import Interval, Record, Summary
from matchproof.studies.standings import Results, Standings, analyse_standings


class ArenaAnalysis(Summary, Standings):
    pass


def analyse(protocol: ArenaProtocol, records: Sequence[Record], quantiles: Quantiles) -> Standings:
    design = protocol["design"]
    return analyse_standings(
        protocol["players"], design["ranked"], design["anchor"], records, quantiles
    )


def featured(
    protocol: ArenaProtocol, analysis: ArenaAnalysis, records: Sequence[Record]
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


def block_scores(protocol: ArenaProtocol, records: Sequence[Record]) -> dict[str, list[float]]:
    names = [entry["name"] for entry in protocol["players"]]
    results = Results.of(names, records)
    block = np.unique(results.block, return_inverse=True)[1]
    points, games = np.zeros((2, len(names), block.max() + 1))
    for seated, score in ((results.first, results.score), (results.second, 1 - results.score)):
        np.add.at(points, (seated, block), score)
        np.add.at(games, (seated, block), 1)
    means = points / np.maximum(games, 1)
    return {name: means[names.index(name)].tolist() for name in protocol["design"]["ranked"]}

"""Ranks an arena's players from its records, and picks the matches to feature."""

from collections.abc import Sequence

from matchproof.kinds.arena.design import (
    ArenaProtocol,
)
from matchproof.stats.interval import Interval
from matchproof.stats.quantiles import Quantiles
from matchproof.store.formats import Record, Summary
from matchproof.studies import results
from matchproof.studies.standings import Standings, analyse_standings, usable


class ArenaAnalysis(Summary, Standings):
    pass


def analyse(protocol: ArenaProtocol, records: Sequence[Record], quantiles: Quantiles) -> Standings:
    design, version = protocol["design"], protocol["analysis_version"]
    measures = [results.measure_of(design)]
    if version > 1 and not design.get("opponents"):
        measures.append(results.other_measure(measures[0]))
    players, ranked, anchor = protocol["players"], design["ranked"], design["anchor"]
    found = analyse_standings(
        players, ranked, anchor, records, quantiles, version, measures=measures
    )
    return usable(found) if version > 2 else found


def featured(
    protocol: ArenaProtocol, analysis: ArenaAnalysis, records: Sequence[Record]
) -> dict[int, str]:
    """The matches to feature: both seatings of the first complete seed, whatever happened in
    them."""
    order = [standing["name"] for standing in analysis["ranking"]]
    # The match that is shown need not be an upset itself.
    upset = "The clearest upset" if protocol["format"] < 3 else "The pair with the clearest upset"
    wanted = [({one["higher"], one["lower"]}, upset) for one in analysis["upsets"][:1]]
    wanted += [({*order[:2]}, "First against second")]
    wanted += [({order[0], order[-1]}, "First against last")]
    seed = results.first_complete_seed(protocol, analysis)
    block = [
        (at, {*record["seats"]}) for at, record in enumerate(records) if record["seed"] == seed
    ]
    reasons: dict[int, str] = {}
    for pair, reason in wanted:
        for at, seated in block:
            if seated == pair:
                reasons.setdefault(at, f"{reason}, on the first seed")
    return reasons


def field_scores(analysis: ArenaAnalysis) -> dict[str, Interval]:
    """The presets of an arena have no ranking, and so give none."""
    ranking = usable(analysis)["ranking"] if "ranking" in analysis else []
    return {standing["name"]: standing["score"] for standing in ranking}


def block_scores(protocol: ArenaProtocol, records: Sequence[Record]) -> dict[str, list[float]]:
    design = protocol["design"]
    scores, ranked = results.block_scores(records, results.measure_of(design)), design["ranked"]
    return {name: [score for _, score in sorted(scores[name].items())] for name in ranked}


def even_scores(protocol: ArenaProtocol, records: Sequence[Record]) -> dict[str, list[float]]:
    return {} if protocol["design"].get("opponents") else block_scores(protocol, records)

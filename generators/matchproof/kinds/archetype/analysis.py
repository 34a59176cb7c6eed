"""From the records to the analysis."""

from collections.abc import Sequence
from typing import TypedDict

from matchproof.kinds.archetype.design import (
    ArchetypeDesign,
    ArchetypeProtocol,
    Encounter,
    columns,
    layout,
)
from matchproof.stats.archetypes import column_scores, compare_columns
from matchproof.stats.estimate import Floats
from matchproof.stats.quantiles import Quantiles
from matchproof.store.formats import Interval, Record, Summary
from matchproof.studies import benches
from matchproof.studies.benches import BenchScores, Probes


class PolicyScores(TypedDict):
    name: str
    scores: list[Interval]
    probes: list[Probes]


class BlindSpot(TypedDict):
    column: int
    policy: str
    """The one that does unusually badly there, beside the other."""


class ColumnGaps(TypedDict):
    """The first policy less the second."""

    overall: Interval
    differences: list[Interval]
    excesses: list[Interval]
    """Each difference less the overall one. These intervals hold jointly."""
    blind_spots: list[BlindSpot]
    unreplicated: bool


class ArchetypeResults(TypedDict):
    columns: list[Encounter]
    rows: list[PolicyScores]
    comparison: ColumnGaps | None
    repeats: bool


class ArchetypeAnalysis(Summary, ArchetypeResults):
    pass


def analyse(
    protocol: ArchetypeProtocol, records: Sequence[Record], quantiles: Quantiles
) -> ArchetypeResults:
    design, table = protocol["design"], BenchScores(protocol, records, layout(protocol))
    scores, report, policies = _scores(design, table), table.reporter(), design["policies"]
    width, comparison = scores.shape[2], None
    if len(policies) == 2:
        gaps = compare_columns(scores[:, 0], scores[:, 1], quantiles)
        comparison = ColumnGaps(
            overall=report(gaps.overall),
            differences=list(map(report, gaps.differences)),
            excesses=list(map(report, gaps.excesses)),
            blind_spots=[
                {"column": at, "policy": policies[gaps.excesses[at].value > 0]}
                for at in (() if table.repeats else gaps.blind_spots)
            ],
            unreplicated=benches.unreplicated(protocol["players"], policies),
        )
    rows: list[PolicyScores] = [
        {
            "name": name,
            "scores": list(map(report, column_scores(scores[:, at], quantiles))),
            "probes": [table.probes([at * width + column]) for column in range(width)],
        }
        for at, name in enumerate(policies)
    ]
    return {
        "columns": columns(design),
        "rows": rows,
        "comparison": comparison,
        "repeats": table.repeats,
    }


def featured(
    protocol: ArchetypeProtocol, analysis: ArchetypeAnalysis, records: Sequence[Record]
) -> dict[int, str]:
    lines, policy = benches.lines_of(records), analysis["rows"][0]["name"]
    seed = next(seed for seed in protocol["seeds"] if seed not in analysis["left_out"])
    attacks = zip(protocol["design"]["archetypes"], layout(protocol)(seed), strict=False)
    return {lines[one.slot]: f"{policy} pilots {tag}, on the first seed" for tag, one in attacks}


def measures(analysis: ArchetypeAnalysis) -> dict[str, Interval]:
    return {
        f"{row['name']} in {column['stance']}, {column['archetype'] or 'any setup'}": score
        for row in analysis["rows"]
        for column, score in zip(analysis["columns"], row["scores"], strict=True)
    }


def block_scores(protocol: ArchetypeProtocol, records: Sequence[Record]) -> dict[str, list[float]]:
    design = protocol["design"]
    scores = _scores(design, BenchScores(protocol, records, layout(protocol))).mean(axis=2)
    return dict(zip(design["policies"], scores.T.tolist(), strict=True))


def _scores(design: ArchetypeDesign, table: BenchScores) -> Floats:
    """By seed, policy and column."""
    return table.scores.reshape(len(table.seeds), len(design["policies"]), -1)

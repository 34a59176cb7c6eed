"""From the records to the analysis."""

import math
from collections.abc import Callable, Sequence
from itertools import combinations
from typing import TypedDict

import numpy as np

from matchproof.kinds.pilot.design import (
    PilotDesign,
    PilotProtocol,
    layout,
    seated_pilots,
)
from matchproof.stats.estimate import ALPHA, NOISE, Estimate, Floats, padded_interval
from matchproof.stats.experiments import paired_difference, precision, seeds_needed, two_by_two
from matchproof.stats.methods import paired_runs
from matchproof.stats.quantiles import Quantiles
from matchproof.store.formats import Interval, Record, Summary
from matchproof.studies import benches
from matchproof.studies.benches import BenchScores, Probes
from matchproof.studies.methods import Method, Methods, compare_methods

Report = Callable[[Estimate], Interval]


class GreedyGap(TypedDict):
    score: Interval
    gap: Interval
    """Greedy less sampled."""


class Pilot(TypedDict):
    name: str
    score: Interval
    by_field: list[Interval]
    greedy: GreedyGap | None
    probes: Probes


class PilotGap(TypedDict):
    """A pilot less the incumbent."""

    name: str
    difference: Interval
    error: float | None
    unpaired: Interval
    """What the same games would give if it were not known that the pilots shared their seeds."""
    unpaired_error: float | None
    same_result: float
    """The share of games whose result did not depend on which of the two piloted."""
    at_least_as_good: bool
    seeds_needed: int | None
    """To detect an edge the size of the margin."""
    unreplicated: bool


class Effects(TypedDict):
    pilot: Interval
    field: Interval
    """Negative where the candidate makes the tougher field."""
    interaction: Interval


class PairedRuns(TypedDict):
    first: str
    second: str
    runs: dict[str, float]
    difference: Interval


class PilotResults(Methods):
    pilots: list[Pilot]
    gaps: list[PilotGap]
    effects: Effects | None
    paired_runs: list[PairedRuns]
    repeats: bool


class PilotAnalysis(Summary, PilotResults):
    pass


def analyse(
    protocol: PilotProtocol, records: Sequence[Record], quantiles: Quantiles
) -> PilotResults:
    design, table = protocol["design"], BenchScores(protocol, records, layout(protocol))
    scores, report, fields = _scores(design, table), table.reporter(), len(design["field"])
    means = {name: own.mean(axis=1) for name, own in scores.items()}

    def greedy_gap(name: str, twin: str) -> GreedyGap:
        gap = paired_difference(means[twin], means[name], quantiles)
        return {"score": report(padded_interval(means[twin], quantiles)), "gap": report(gap)}

    pilots: list[Pilot] = [
        {
            "name": name,
            "score": report(padded_interval(means[name], quantiles)),
            "by_field": [report(padded_interval(column, quantiles)) for column in scores[name].T],
            "greedy": greedy_gap(name, design["greedy"][name])
            if name in design["greedy"]
            else None,
            "probes": table.probes(range(at * fields, (at + 1) * fields)),
        }
        for at, name in enumerate(design["pilots"])
    ]
    rivals = [name for name in design["pilots"] if name != design["incumbent"]]
    values = {pilot["name"]: pilot["score"]["value"] for pilot in pilots}
    methods = compare_methods(protocol["players"], values, quantiles)
    pairs = combinations(methods["methods"], 2) if design["paired_runs"] else ()
    paired = (_paired_runs(first, second, means, report, quantiles) for first, second in pairs)
    return {
        "pilots": pilots,
        "gaps": [_gap(protocol, name, scores, report, quantiles) for name in rivals],
        "effects": _effects(design, scores, report, quantiles),
        "paired_runs": [gap for gap in paired if gap],
        "repeats": table.repeats,
        **methods,
    }


def _gap(
    protocol: PilotProtocol,
    name: str,
    scores: dict[str, Floats],
    report: Report,
    quantiles: Quantiles,
) -> PilotGap:
    design = protocol["design"]
    own, other = scores[name], scores[design["incumbent"]]
    means = own.mean(axis=1), other.mean(axis=1)
    difference = report(paired_difference(*means, quantiles))
    errors = None if difference["low"] is None else precision(*means)
    unpaired = Estimate(difference["value"])
    if errors:
        reach = quantiles.t(1 - ALPHA / 2, len(own) - 1) * errors.unpaired
        unpaired = Estimate(unpaired.value, unpaired.value - reach, unpaired.value + reach)
    piloting = [entry for entry in protocol["players"] if entry["name"] in design["pilots"]]
    return {
        "name": name,
        "difference": difference,
        "error": errors.paired if errors else None,
        "unpaired": report(unpaired),
        "unpaired_error": errors.unpaired if errors else None,
        "same_result": float((own == other).mean()),
        "at_least_as_good": Estimate(**difference).above(-design["margin"]),
        "seeds_needed": seeds_needed(errors.deviation, design["margin"])
        if errors and errors.deviation > NOISE
        else None,
        "unreplicated": benches.unreplicated(piloting, (name, design["incumbent"])),
    }


def _effects(
    design: PilotDesign, scores: dict[str, Floats], report: Report, quantiles: Quantiles
) -> Effects | None:
    if len(design["pilots"]) != 2 or set(design["field"]) != set(design["pilots"]):
        return None
    old_first = design["pilots"][::-1]
    cells = [scores[p][:, design["field"].index(field)] for field in old_first for p in old_first]
    effects = two_by_two(cells[0], cells[1], cells[2], cells[3], quantiles)
    return {
        "pilot": report(effects.pilot),
        "field": report(effects.field),
        "interaction": report(effects.interaction),
    }


def _paired_runs(
    first: Method, second: Method, means: dict[str, Floats], report: Report, quantiles: Quantiles
) -> PairedRuns | None:
    """All runs met the same seeds, whose luck their spread cannot show. So both widths add."""
    sides = [{run["run"]: means[run["player"]] for run in one["runs"]} for one in (first, second)]
    shared = [run for run in sides[0] if run in sides[1]]
    if not shared:
        return None
    left, right = (np.array([side[run] for run in shared]) for side in sides)
    over_runs = paired_runs(left.mean(axis=1), right.mean(axis=1), quantiles)
    over_seeds = paired_difference(left.mean(axis=0), right.mean(axis=0), quantiles)
    difference = Estimate(over_runs.mean.value)
    if len(shared) > 1 and over_seeds.low is not None:
        reach = math.hypot(_half_width(over_runs.mean), _half_width(over_seeds))
        difference = Estimate(difference.value, difference.value - reach, difference.value + reach)
    return {
        "first": first["name"],
        "second": second["name"],
        "runs": dict(zip(shared, over_runs.runs, strict=True)),
        "difference": report(difference),
    }


def _half_width(estimate: Estimate) -> float:
    return (
        0 if estimate.low is None or estimate.high is None else (estimate.high - estimate.low) / 2
    )


def featured(
    protocol: PilotProtocol, analysis: PilotAnalysis, records: Sequence[Record]
) -> dict[int, str]:
    """Both games of the first seed that each pilot did better on."""
    design, lines, trials = protocol["design"], benches.lines_of(records), layout(protocol)
    fields, reasons = len(design["field"]), dict[int, str]()
    for own, other in ((0, len(design["pilots"]) - 1), (len(design["pilots"]) - 1, 0)):
        for seed in (seed for seed in protocol["seeds"] if seed not in analysis["left_out"]):
            both = [lines[trials(seed)[(pilot + 1) * fields - 1].slot] for pilot in (own, other)]
            ahead, behind = (abs(seed % 2 - records[line]["result"]) for line in both)
            if ahead > behind:
                reasons[both[0]] = f"The first seed on which {design['pilots'][own]} did better"
                reasons[both[1]] = f"The same deal, piloted by {design['pilots'][other]}"
                break
    return reasons


def measures(analysis: PilotAnalysis) -> dict[str, Interval]:
    scores = {f"the score of {pilot['name']}": pilot["score"] for pilot in analysis["pilots"]}
    return scores | {f"the edge of {gap['name']}": gap["difference"] for gap in analysis["gaps"]}


def block_scores(protocol: PilotProtocol, records: Sequence[Record]) -> dict[str, list[float]]:
    design = protocol["design"]
    scores = _scores(design, BenchScores(protocol, records, layout(protocol)))
    return {name: scores[name].mean(axis=1).tolist() for name in design["pilots"]}


def _scores(design: PilotDesign, table: BenchScores) -> dict[str, Floats]:
    """Each pilot's, by seed and field."""
    seated = seated_pilots(design)
    return dict(zip(seated, np.hsplit(table.scores, len(seated)), strict=True))

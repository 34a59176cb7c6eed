"""From a panel and its rankings to metrics, gates and a verdict."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Literal

import numpy as np

from matchproof.kinds.panel import actor
from matchproof.kinds.panel.contents import Panel
from matchproof.kinds.panel.design import (
    METRICS,
    ActionValues,
    Gate,
    Gates,
    PanelDesign,
    PanelProtocol,
    PanelResults,
    RankerEntry,
    RankerResult,
    RankerScores,
    Ties,
    Verdict,
    panel_id,
)
from matchproof.kinds.panel.metrics import agreement, mark, overrides, picks
from matchproof.kinds.panel.public import comparable, public
from matchproof.stats.estimate import mean_interval
from matchproof.stats.interval import NOISE
from matchproof.stats.quantiles import Quantiles

Rankings = Mapping[str, Sequence[ActionValues]]
_BEST_FIRST: tuple[Verdict, ...] = ("passed", "inconclusive", "rejected")


def judge(
    protocol: PanelProtocol, panel: Panel, rankings: Rankings, quantiles: Quantiles
) -> PanelResults:
    design = protocol["design"]
    results = {
        entry["name"]: _measure(design, entry, panel, rankings) for entry in design["rankers"]
    }
    for name, result in results.items():
        reference = results[design["reference"]]
        for metric in METRICS if result is not reference else ():
            pairs = zip(result["folds"], reference["folds"], strict=True)
            gaps = [own[metric] - other[metric] for own, other in pairs]
            result["against_reference"][metric] = mean_interval(gaps, quantiles)
        if name in design["candidates"]:
            result["gates"] = list(gates_of(design["gates"], result, reference))
            passed = all(gate["passed"] for gate in result["gates"])
            # Whoever has seen a panel's labels could have shaped the candidate to them.
            accepted: Verdict = "inconclusive" if design["read_before"] else "passed"
            result["verdict"] = accepted if passed else "rejected"
    verdicts = {result["verdict"] for result in results.values()}
    verdict = next((each for each in _BEST_FIRST if each in verdicts), None)
    futures = range(design["recipe"]["futures"])
    return {
        "panel": panel_id(protocol),
        "positions": len(panel.positions),
        "labelled_actions": int((~np.isnan(panel.labels)).sum()),
        "label_stability": _stability(panel, (futures[::2], futures[1::2]), design["ties"]),
        "folds": [
            {"game": game, "seed": protocol["seeds"][game], "positions": len(panel.fold(game))}
            for game in panel.games
        ],
        "rankers": list(results.values()),
        "verdict": verdict,
        "labels": _labels(design, verdict),
    }


def _labels(design: PanelDesign, verdict: Verdict | None) -> dict[str, str]:
    status = "rejected" if verdict == "rejected" else "completed"
    peeks = any(entry["kind"] == "diagnostic" for entry in design["rankers"])
    return {
        "status": status if design["rankers"] else "support-only",
        "reads": "diagnostic" if peeks else "public",
    }


def _stability(panel: Panel, halves: Sequence[Sequence[int]], ties: Ties) -> float:
    first, second = (picks(panel.returns[:, :, list(half)].mean(axis=2), ties) for half in halves)
    return agreement(first, second)


def _measure(
    design: PanelDesign, entry: RankerEntry, panel: Panel, rankings: Rankings
) -> RankerResult:
    own, ties, recipe = rankings[entry["name"]], design["ties"], design["recipe"]
    legal = [public(position).legal for position in panel.positions]
    values = np.array(
        [comparable(each["values"], flags) for each, flags in zip(own, legal, strict=True)], float
    )
    played = [ranking["played"] for ranking in own]
    marks = mark(panel.labels, values, played, ties)
    usual = [ranking["played"] for ranking in rankings[recipe["continuation"]]]
    count, precision, recall = overrides(panel.labels, played, usual, ties)
    stability = None
    if entry["kind"] == "actor":
        stability = _stability(panel, actor.halves(entry["futures"], recipe["futures"]), ties)
    elif all("halves" in ranking for ranking in own):
        stability = agreement(*np.array([ranking["halves"] for ranking in own]).T)
    folds = [panel.fold(game) for game in panel.games]
    middle = math.ceil(len(folds) / 2)
    halves = [np.concatenate(half) for half in (folds[:middle], folds[middle:]) if half]
    return {
        "name": entry["name"],
        **marks.pooled(),
        "stability": stability,
        "overrides": count,
        "precision": precision,
        "recall": recall,
        "valued": float(np.mean(~np.isinf(values).any(axis=1))),
        "folds": [marks.pooled(fold) for fold in folds],
        "halves": [marks.pooled(half) for half in halves],
        "against_reference": {},
        "gates": [],
        "verdict": None,
    }


def gates_of(gates: Gates, own: RankerResult, reference: RankerResult) -> Iterator[Gate]:
    yield _gate("valued", own["valued"], 1)
    if "top1_gain" in gates:
        yield _gate("top1", own["top1"], reference["top1"] + gates["top1_gain"])
    if "pairwise_gain" in gates:
        yield _gate("pairwise", own["pairwise"], reference["pairwise"] + gates["pairwise_gain"])
    if "regret_ratio" in gates:
        yield _gate("regret", own["regret"], reference["regret"] * gates["regret_ratio"], "at most")
    for key in ("stability", "precision", "recall"):
        if key in gates:
            yield _gate(key, own[key], gates[key])
    if metrics := gates.get("no_worse"):
        folds = _no_worse(own["folds"], reference["folds"], metrics)
        yield _gate("folds", folds, gates.get("folds", len(own["folds"])))
        yield _gate("halves", _no_worse(own["halves"], reference["halves"], metrics), 2)
    if gates.get("played"):
        yield _gate("played", _no_worse(own["halves"], reference["halves"], ["played_label"]), 2)


def _gate(
    name: str, value: float | None, bar: float, needs: Literal["at least", "at most"] = "at least"
) -> Gate:
    passed = value is not None and (value - bar) * (1 if needs == "at least" else -1) >= -NOISE
    return {"gate": name, "value": value, "needs": needs, "bar": bar, "passed": passed}


def _no_worse(
    own: Sequence[RankerScores],
    reference: Sequence[RankerScores],
    metrics: Sequence[Literal["top1", "pairwise", "regret", "played_label"]],
) -> int:
    """In how many groups of positions all these metrics are as good as the reference's."""
    return sum(
        all((ours[key] - theirs[key]) * (-1 if key == "regret" else 1) >= -NOISE for key in metrics)
        for ours, theirs in zip(own, reference, strict=True)
    )

"""The tables of a panel study."""

from collections.abc import Mapping, Sequence
from typing import Any

from matchproof.kinds.panel.design import (
    METRICS,
    Gate,
    PanelAnalysis,
    PanelDesign,
    PanelProtocol,
    RankerResult,
)
from matchproof.kinds.panel.ratios import shown_results
from matchproof.pages.tables import Cell, Column, Table, amount, percent, rounded, signed

NAMES = {"top1": "Top-1", "pairwise": "Pairwise", "regret": "Regret"}
_RATIOS = ("pairwise", "precision", "recall")


def tables(protocol: PanelProtocol, analysis: PanelAnalysis) -> list[Table]:
    design = protocol["design"]
    if not analysis["rankers"]:
        return [_games(protocol, analysis)]
    return [
        _rankers(protocol, analysis),
        *([_gates(design, analysis)] if design["candidates"] else []),
        _differences(design, analysis),
        _folds(design, analysis),
        _games(protocol, analysis),
    ]


def finding(protocol: PanelProtocol, analysis: PanelAnalysis) -> str:
    design, results = protocol["design"], analysis["rankers"]
    if not results:
        return (
            f"{analysis['positions']:,} positions are locked, with every legal action labelled by "
            f"{design['recipe']['futures']:,} shared futures."
        )
    if design["candidates"]:
        return " ".join(_verdict(design, result) for result in results if result["verdict"])
    best = min(results, key=lambda result: result["regret"])
    return (
        f"{best['name']} has the least regret, and picks a best action in "
        f"{percent(best['top1'])} of {analysis['positions']:,} positions."
    )


def _verdict(design: PanelDesign, result: RankerResult) -> str:
    name, gates, reference = result["name"], result["gates"], design["reference"]
    if failed := sum(not gate["passed"] for gate in gates):
        return f"{name} is rejected: against {reference}, it fails {failed} of {len(gates)} gates."
    passes = f"{name} passes all {len(gates)} gates against {reference}"
    if result["verdict"] == "passed":
        return f"{passes}, and has earned whole games."
    return f"{passes}, but is not selected: the panel was spent, so it could only reject."


def _rankers(protocol: PanelProtocol, analysis: PanelAnalysis) -> Table:
    design = protocol["design"]
    columns = [
        Column("Ranker"),
        *(Column(name, percent) for name in (*NAMES.values(), "Stability")),
        Column("Overrides", rounded),
        Column("Precision", percent),
        Column("Recall", percent),
        Column("Verdict"),
    ]
    rows = [
        (
            result["name"],
            *(result[metric] for metric in METRICS),
            *(result["stability"], result["overrides"], result["precision"], result["recall"]),
            result["verdict"] or ("reference" if result["name"] == design["reference"] else None),
        )
        for result in shown_results(design, analysis)
    ]
    notes = [finding(protocol, analysis), noise(analysis)]
    return Table("rankers", "How each ranker does", columns, rows, notes)


def noise(analysis: PanelAnalysis) -> str:
    return (
        "Labels are noisy: the even and the odd futures pick the same action in "
        f"{percent(analysis['label_stability'])} of positions."
    )


def _gates(design: PanelDesign, analysis: PanelAnalysis) -> Table:
    rows = [
        (result["name"], *_gate(design, result, gate), "passed" if gate["passed"] else "FAILED")
        for result in shown_results(design, analysis)
        for gate in result["gates"]
    ]
    columns = [*map(Column, ("Candidate", "Gate", "Needs", "Has", "Result"))]
    return Table("gates", "Gates, frozen before this study read the labels", columns, rows)


def _gate(
    design: PanelDesign, result: Mapping[str, Any], gate: Gate
) -> tuple[str, str, str | None]:
    metrics = " and ".join(NAMES[metric].lower() for metric in design["gates"].get("no_worse", ()))
    counted = {
        "folds": f"Folds with {metrics} no worse",
        "halves": f"Halves with {metrics} no worse",
        "played": "Halves with the played action's label no worse",
    }
    words = {**NAMES, **counted, "valued": "Positions with every action valued"}
    show = rounded if gate["gate"] in counted else percent
    has = result[gate["gate"]] if gate["gate"] in _RATIOS else gate["value"]
    value = None if has is None else show(has)
    name = words.get(gate["gate"], gate["gate"].capitalize())
    return name, f"{gate['needs']} {show(gate['bar'])}", value


def _differences(design: PanelDesign, analysis: PanelAnalysis) -> Table:
    columns = [Column("Ranker"), Column("Metric")]
    columns += [Column(name, signed(percent)) for name in ("Difference", "Low", "High")]
    rows = [
        (result["name"], NAMES[metric], gap["value"], gap["low"], gap["high"])
        for metric in METRICS
        for result in analysis["rankers"]
        if (gap := result["against_reference"].get(metric))
    ]
    notes = [
        "Positions of one game are alike, so each origin game counts once, with a 95% t interval "
        "over games. Lower regret is better."
    ]
    return Table("differences", f"Against {design['reference']}", columns, rows, notes)


def _folds(design: PanelDesign, analysis: PanelAnalysis) -> Table:
    groups = [f"Seed {fold['seed']}" for fold in analysis["folds"]] + ["First half", "Second half"]
    columns = [Column("Ranker"), Column("Games"), *(Column(n, percent) for n in NAMES.values())]
    rows: list[Sequence[Cell]] = [
        (result["name"], group, *(scores[metric] for metric in METRICS), scores["played_label"])
        for result in shown_results(design, analysis)
        for group, scores in zip(groups, [*result["folds"], *result["halves"]], strict=False)
    ]
    columns.append(Column("Played label", amount))
    return Table("folds", "By origin game and ordered half", columns, rows)


def _games(protocol: PanelProtocol, analysis: PanelAnalysis) -> Table:
    columns = [Column("Seed"), Column("Positions", rounded)]
    rows = [(str(fold["seed"]), fold["positions"]) for fold in analysis["folds"]]
    notes = [] if analysis["rankers"] else [finding(protocol, analysis), noise(analysis)]
    return Table("games", "Where the positions come from", columns, rows, notes)

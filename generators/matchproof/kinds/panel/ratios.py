"""A panel's results as they are shown. The analysis stores a share of 0 out of 0 as 0."""

from typing import Any

from matchproof.kinds.panel.design import PanelAnalysis, PanelDesign, RankerScores


def pairwise(scores: RankerScores) -> float | None:
    """None where no pair of actions counts.

    Always picking a best action earns some credit from any pair that it is part of.
    """
    return None if scores["top1"] == 1 and not scores["pairwise"] else scores["pairwise"]


def shown_results(design: PanelDesign, analysis: PanelAnalysis) -> list[dict[str, Any]]:
    """Each ranker's result, with None for every share of nothing."""
    nothing_to_gain = any(
        result["name"] == design["recipe"]["continuation"] and result["top1"] == 1
        for result in analysis["rankers"]
    )
    return [
        {
            **result,
            "pairwise": pairwise(result),
            "precision": result["precision"] if result["overrides"] else None,
            "recall": None if nothing_to_gain else result["recall"],
            "folds": [{**one, "pairwise": pairwise(one)} for one in result["folds"]],
            "halves": [{**one, "pairwise": pairwise(one)} for one in result["halves"]],
        }
        for result in analysis["rankers"]
    ]

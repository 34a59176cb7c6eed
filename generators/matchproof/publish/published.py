"""A study's own figures beside those that its author quotes from elsewhere."""

import math
import statistics
from collections.abc import Mapping
from typing import Any

from matchproof.publish.blocks import Block, Heading, Paragraph
from matchproof.publish.markup import linked, listed
from matchproof.publish.study import Study
from matchproof.publish.table_view import TableView
from matchproof.publish.tables import Column, Table, amount, percent

_SHARES = {
    "top1": "Top-1",
    **{key: key.capitalize() for key in ("pairwise", "regret", "stability", "precision", "recall")},
}
_NAMES = {"mean": "Mean score", "mean_steps": "Mean moves", **_SHARES}
_NORMAL_975 = statistics.NormalDist().inv_cdf(0.975)


def published_blocks(study: Study) -> list[Block]:
    published = study.protocol.get("published")
    if not published:
        return []
    results = {
        row["name"]: row
        for row in study.analysis.get("rankers") or study.analysis.get("players", ())
    }
    quoted = {name: published["figures"][name] for name in results if name in published["figures"]}
    margins = {name: _margin(study, name, figures) for name, figures in quoted.items()}
    rows = []
    agreeing: list[str] = []
    differing: list[str] = []
    for name, figures in quoted.items():
        for key in sorted(
            figures.keys() - {"games"}, key=lambda key: ([*_NAMES, key].index(key), key)
        ):
            ours, show = _ours(results[name], key), percent if key in _SHARES else amount
            gap = None if ours is None else show(ours - figures[key])
            if key == "mean" and ours is not None and (margin := margins[name]):
                gap = f"{gap} ± {show(margin)}"
                (agreeing if abs(ours - figures[key]) <= margin else differing).append(name)
            label = _NAMES.get(key, key if key in results[name] else f"{key} per move")
            rows.append(
                (name, label, None if ours is None else show(ours), show(figures[key]), gap)
            )
    columns = [Column("Name"), Column("Figure")]
    columns += [Column(heading, amount) for heading in ("Here", "Published", "Difference")]
    notes = ["± is the 95% sampling error of the difference, taking their spread to be ours."]
    table = Table(
        "published", "Here and published", columns, rows, notes if any(margins.values()) else ()
    )
    return [
        Heading("Beside the published figures"),
        Paragraph(
            ["The author quotes these from ", linked(published["source"], published.get("url"))],
            ". They come from other games than those played here.",
            [" Mean scores agree within sampling error for ", listed(agreeing), "."]
            if agreeing
            else None,
            [" They differ by more than that for ", listed(differing), "."] if differing else None,
        ),
        TableView(table),
    ]


def _ours(result: Mapping[str, Any], key: str) -> float | None:
    value = result.get(key, result.get("metrics", {}).get(key))
    value = value.get("value", value.get("per_step")) if isinstance(value, dict) else value
    return value if isinstance(value, int | float) else None


def _margin(study: Study, name: str, figures: Mapping[str, float]) -> float | None:
    left_out = set(study.analysis["left_out"])
    own = (r for r in study.records if r["seats"] == [name] and r["seed"] not in left_out)
    scores = [record["points"][0] for record in own]
    if len(scores) < 2 or figures.get("games", 0) < 1:
        return None
    return (
        _NORMAL_975 * statistics.stdev(scores) * math.sqrt(1 / len(scores) + 1 / figures["games"])
    )

"""A study's own figures beside those that its author quotes from elsewhere."""

import math
import statistics
from collections.abc import Mapping, Sequence
from typing import Any

from markupsafe import Markup

from matchproof.pages.downloads import Downloads
from matchproof.pages.study import Study
from matchproof.pages.table_view import TableView
from matchproof.pages.tables import Cell, Column, Table, amount, percent, signed
from matchproof.pages.templates import render

_SHARES = {
    "top1": "Top-1",
    **{key: key.capitalize() for key in ("pairwise", "regret", "stability", "precision", "recall")},
}
_NAMES = {"mean": "Mean score", "mean_steps": "Mean moves", **_SHARES}
_MARGIN = "Sampling error"
_NORMAL_975 = statistics.NormalDist().inv_cdf(0.975)


def published_figures(
    study: Study, downloads: Downloads, results: Sequence[Mapping[str, Any]] = ()
) -> Markup:
    """`results` are those to compare, where they are not the analysis's players."""
    published = study.protocol.get("published")
    if not published:
        return Markup()
    rows: list[Sequence[Cell]] = []
    agrees: dict[str, bool] = {}
    keys: set[str] = set()
    for result in results or study.analysis.get("players", ()):
        name, figures = result["name"], published["figures"].get(result["name"], {})
        for key in sorted(figures.keys() - {"games"}, key=_order):
            ours = _ours(result, key)
            gap = None if ours is None else ours - figures[key]
            margin = _margin(study, name, figures) if key == "mean" else None
            if gap is not None and margin:
                agrees[name] = abs(gap) <= margin
            label = _NAMES.get(key, key if key in result else f"{key} per move")
            rows.append((name, label, ours, figures[key], gap, margin))
            keys.add(key)
    show = percent if keys <= _SHARES.keys() else amount
    columns = [Column("Name"), Column("Figure"), Column("Here", show), Column("Published", show)]
    columns += [Column("Difference", signed(show)), Column(_MARGIN, show)]
    notes = [f"{_MARGIN} is the 95% margin of the difference, taking their spread to be ours."]
    table = Table("published", "Here and published", columns, rows, notes if agrees else ())
    figure = downloads.show(TableView(table, hide=[] if agrees else [_MARGIN]))
    return render("pages/published.html", published=published, agrees=agrees, figure=figure)


def _order(key: str) -> tuple[int, str]:
    return [*_NAMES, key].index(key), key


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

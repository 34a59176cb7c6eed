"""Strength against simulations, for players that search."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from markupsafe import Markup

from matchproof.pages import links
from matchproof.pages.charts import Chart, Point, Series
from matchproof.pages.downloads import Downloads
from matchproof.pages.study import Study
from matchproof.pages.table_view import bounds
from matchproof.pages.tables import Column, Table, ends, interval_columns, rounded
from matchproof.pages.templates import render
from matchproof.players.entries import PlayerEntry, only
from matchproof.players.kind import kind_of

_HOW_IT_PLAYS = ("path", "mode", "temperature", "epsilon", "commit", "preprocessing")
_MOST_LINES = 7
Line = dict[int, str]
"""Players that differ only in their simulations, by how many they have."""


def simulations_section(
    study: Study,
    rows: Sequence[Mapping[str, Any]],
    key: str,
    show: Callable[[float], str],
    measure: str,
    downloads: Downloads,
) -> Markup:
    """The section on strength against simulations. Each row has a name, and an estimate under
    `key`."""
    scores = {row["name"]: ends(row[key]) for row in rows}
    lines = _lines([entry for name, entry in study.players.items() if name in scores])
    if not any(len(line) > 1 for line in lines.values()):
        return Markup()
    best = sorted(lines, key=lambda label: -max(scores[name][0] for name in lines[label].values()))
    places, ticks = _log_scale({budget for line in lines.values() for budget in line})

    def point(budget: int, name: str) -> Point:
        value, low, high = scores[name]
        words = f"{name}: {show(value)}, {bounds(low, high, show)}"
        return Point(places[budget], value, low, high, words)

    table = Table(
        "simulations",
        "Strength against simulations",
        [Column("Player"), Column("Simulations", rounded), *interval_columns(measure, show)],
        [[name, budget, *scores[name]] for line in lines.values() for budget, name in line.items()],
    )
    notes = ["Bars are 95% intervals. The scale of simulations is logarithmic."]
    if best[_MOST_LINES:]:
        notes.append(f"The best {_MOST_LINES} of {len(best):,} are drawn; the download has all.")
    others = scores.keys() - {name for line in lines.values() for name in line.values()}
    rival = max(sorted(others), key=lambda name: scores[name][0], default=None)
    if rival:
        notes.append(f"The dashed line is {rival}, the best of the other players.")
    chart = Chart(
        table.key,
        table.title,
        [Series(one, [point(*pair) for pair in lines[one].items()]) for one in best[:_MOST_LINES]],
        "Simulations for each move",
        measure,
        show,
        reference=scores[rival][0] if rival else None,
        notes=notes,
        table=table,
        x_ticks=ticks,
    )
    spans = [
        [(name, show(scores[name][0]), links.matches(name)) for name in (names[0], names[-1])]
        for label in best[:_MOST_LINES]
        if (names := [*lines[label].values()])[1:]
    ]
    return render("pages/simulations.html", spans=spans, chart=downloads.show(chart))


def has_one_checkpoint(study: Study) -> bool:
    """Whether the trained players are one network at several budgets, which says nothing of
    training."""
    trained = [entry for entry in study.players.values() if "method" in entry]
    paths = {entry.get("path", entry["name"]) for entry in trained}
    return len(paths) == 1 and any(map(_effort, trained))


def sparring_partner(study: Study, subject: str | None) -> str | None:
    """Whom a reader is invited to play: the finding's subject, unless it is too slow."""
    return subject if subject and study.is_fit_rival(subject) else study.best_rival


def _effort(entry: PlayerEntry) -> int:
    return kind_of(entry).effort(entry)


def _lines(entries: Sequence[PlayerEntry]) -> dict[str, Line]:
    """A network that also plays alone begins its line, at 0."""
    groups: dict[str, list[PlayerEntry]] = {}
    for entry in sorted(filter(_effort, entries), key=_effort):
        settings = sorted((entry["parameters"] | {"simulations": 0}).items())
        groups.setdefault(repr((only(entry, _HOW_IT_PLAYS), settings)), []).append(entry)
    lines: dict[str, Line] = {}
    for group in groups.values():
        first = group[0]
        alone = [
            entry
            for entry in entries
            if "path" in entry and entry["path"] == first.get("path") and not _effort(entry)
        ]
        alone.sort(key=lambda entry: only(entry, _HOW_IT_PLAYS) != only(first, _HOW_IT_PLAYS))
        label = first["name"].removesuffix(f"@{_effort(first)}")
        free = (label, *(f"{label} ({number})" for number in range(2, len(lines) + 2)))
        label = next(one for one in free if one not in lines)
        lines[label] = {_effort(entry): entry["name"] for entry in [*alone[:1], *group]}
    return lines


def _log_scale(budgets: set[int]) -> tuple[dict[int, float], dict[float, str]]:
    """Each budget's place, and the ticks. No search at all lies one step before the least."""
    places = {budget: round(math.log10(budget), 6) for budget in budgets if budget}
    low, high = math.floor(min(places.values())), math.ceil(max(places.values()))
    ticks: dict[float, str] = {power: f"{10**power:,}" for power in range(low, high + 1)}
    if 0 in budgets:
        places[0], ticks[low - 1] = low - 1, "none"
    return places, ticks

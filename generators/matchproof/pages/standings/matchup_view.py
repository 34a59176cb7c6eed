"""Direct matchups: the heat map, and the seed blocks behind each of its cells."""

from typing import Any, TypeAlias

from matchproof.pages import links
from matchproof.pages.benches import side_of
from matchproof.pages.grid import Grid, Shade
from matchproof.pages.markup import Link, Text, counted
from matchproof.pages.measures import shown_as
from matchproof.pages.standings.tables import field_notes, matchup_table, ranked_order
from matchproof.pages.study import StudyOf
from matchproof.pages.table_view import bounds
from matchproof.pages.tables import OfDrawing, amount, ends, percent
from matchproof.stats.interval import Interval
from matchproof.studies.matchups import Matchup, facing, lead_of
from matchproof.studies.results import RankBy, measure_of
from matchproof.studies.standings import Standings

MAX_HEAT_MAP = 150
Ranked: TypeAlias = StudyOf[Any, Standings]
"""A study of any kind whose analysis has standings."""


def spread(score: Interval, rank_by: RankBy) -> str:
    words = bounds(score["low"], score["high"], shown_as(rank_by))
    return words if score["low"] is None else f"95% interval {words}"


def score_in_words(value: float, rank_by: RankBy) -> str:
    return f"{amount(value)} points" if rank_by == "points" else percent(value)


def in_words(score: Interval, rank_by: RankBy) -> str:
    return f"{score_in_words(score['value'], rank_by)} ({spread(score, rank_by)})"


def tally_words(matchup: Matchup) -> str:
    wins, draws = counted(matchup["wins"], "win"), counted(matchup["draws"], "draw")
    return f"{wins}, {draws} and {counted(matchup['losses'], 'loss', 'losses')}"


def in_order(study: Ranked) -> list[str]:
    """The ranking, then everyone else."""
    return list(
        dict.fromkeys([*(row["name"] for row in ranked_order(study.analysis)), *study.players])
    )


def heat_map(study: Ranked) -> Grid:
    analysis = study.analysis
    everyone = in_order(study)
    rows = everyone[: len(analysis["ranking"])][:MAX_HEAT_MAP]
    met = {frozenset((one["first"], one["second"])): one for one in analysis["matchups"]}
    # In a gauntlet the ranked players never meet, so only the baselines have columns.
    faced = [name for name in everyone if any(frozenset((row, name)) in met for row in rows)]
    columns = faced[:MAX_HEAT_MAP]
    margins = (one["points"]["margin"]["value"] for one in met.values() if "points" in one)
    widest = max(map(abs, margins), default=0)
    cells = [
        [
            _shade(facing(found, row), widest)
            if (found := met.get(frozenset((row, column))))
            else None
            for column in columns
        ]
        for row in rows
    ]
    notes: list[Text] = [
        "Each cell is the row's score against the column, in percent.",
        "▲ and ▼ mark a win or loss whose 95% interval excludes a half.",
        ["Open a cell for its ", Link("matches", links.matches()), "."],
    ]
    if measure_of(analysis) == "points":
        notes[:2] = [
            "Each cell is the row's mean points against the column.",
            "▲ and ▼ mark a margin whose 95% interval excludes 0.",
            OfDrawing("Colour shows the margin."),
        ]
    notes += field_notes(analysis)
    if faced[MAX_HEAT_MAP:] or analysis["ranking"][MAX_HEAT_MAP:]:
        notes.append(f"The top {MAX_HEAT_MAP} are drawn; players' pages have every matchup.")
    table = matchup_table(analysis["matchups"])
    return Grid("matchups", "Who beats whom", rows, columns, cells, notes, table)


def _shade(matchup: Matchup, widest: float) -> Shade:
    score, first, second = matchup["score"], matchup["first"], matchup["second"]
    if points := matchup.get("points"):
        return Shade(
            amount(points["first"]["value"]),
            round(points["margin"]["value"] / (widest or 1), 6),
            f"{first} against {second}: {bounds(*ends(points['first'])[1:], amount)}",
            links.matchup(first, second),
            side_of(*lead_of(matchup)),
        )
    return Shade(
        f"{round(score['value'] * 100, 6):.0f}",
        2 * score["value"] - 1,
        f"{first} against {second}: {bounds(score['low'], score['high'], percent)}",
        links.matchup(first, second),
        side_of(score, 0.5),
    )


def matchups_of(study: Ranked, name: str) -> dict[str, Matchup]:
    """From its side, by opponent, in the ranking's order."""
    met = study.analysis["matchups"]
    own = (facing(one, name) for one in met if name in (one["first"], one["second"]))
    found = {one["second"]: one for one in own}
    return {other: found[other] for other in in_order(study) if other in found}


def seed_blocks(study: Ranked, name: str) -> dict[str, dict[int, list[tuple[int, int]]]]:
    """By opponent and then by seed, the player's seat and the line of each of their matches."""
    found: dict[str, dict[int, list[tuple[int, int]]]] = {}
    records = study.records
    seated = (
        (records[at]["seed"], records[at]["seats"].index(name), at) for at in study.lines[name]
    )
    for seed, seat, line in sorted(seated):
        opponent = records[line]["seats"][1 - seat]
        found.setdefault(opponent, {}).setdefault(seed, []).append((seat, line))
    return found

"""How sides, partners and free-for-alls are shown."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import TypeAlias

import numpy as np

from matchproof.kinds.seating import tables
from matchproof.kinds.seating.analysis import CrossPlay, RankedEntrant, SeatingAnalysis, SideRanking
from matchproof.kinds.seating.design import SeatingDesign
from matchproof.kinds.seating.lineups import lineups_a_seed
from matchproof.kinds.seating.scoring import Scoresheet, fields_of
from matchproof.pages import links, measures
from matchproof.pages.benches import in_words
from matchproof.pages.copies import first_place_falls
from matchproof.pages.grid import Grid, Shade
from matchproof.pages.kind import Counted, Groups, Headline, KindPages
from matchproof.pages.markup import Link, Text
from matchproof.pages.measures import HEADINGS, rank_range, shown_as
from matchproof.pages.planning import settling
from matchproof.pages.standings.matchup_view import MAX_HEAT_MAP
from matchproof.pages.standings.tables import REPEATED
from matchproof.pages.study import StudyOf
from matchproof.pages.table_view import Plot, TableView, bounds
from matchproof.pages.tables import OfDrawing, Table, amount
from matchproof.stats.interval import above, are_level
from matchproof.studies.results import other_measure

Seated: TypeAlias = StudyOf[SeatingDesign, SeatingAnalysis]


def _players(study: Seated, side: str) -> dict[str, str]:
    """The player that stands for each entrant in links: that of its first seat."""
    (field,) = (field for field in fields_of(study.protocol) if field.name == side)
    return {entrant["name"]: entrant["players"][0] for entrant in field.entrants}


def groups(study: Seated) -> Groups:
    """Each entrant's results as its ranking counts them: over the seats of its side."""
    lines = sorted({line for own in study.lines.values() for line in own})
    records = [study.records[line] for line in lines]
    sheet, sides = Scoresheet(study.protocol, records), study.protocol["design"]["sides"]
    found: dict[str, list[Counted]] = {}
    for field in sheet.fields:
        for (seed, lineup), row in np.ndenumerate(sheet.lines):
            for place in field.places:
                at = seed, lineup, place
                entrant, seats = field.entrants[sheet.seated[at]], records[row]["seats"]
                if study.protocol["kind"] == "partners":
                    seat = lineup % len(seats)
                else:
                    seat = sides[place]["seats"][0] if study.protocol["kind"] == "sides" else place
                share = None if sheet.shared else round(float(sheet.wins[at]), 9)
                result = Counted(lines[row], seat, round(float(sheet.points[at]), 9), share)
                found.setdefault(_group(study, field.name, entrant["name"]), []).append(result)
    return found


def _group(study: Seated, side: str, entrant: str) -> str:
    return f"{entrant} ({side})" if study.analysis["sides"][1:] else entrant


def results_link(study: Seated, side: str, entrant: str) -> str:
    """To the list of matches that gives an entrant's points and score."""
    return links.counted_for(_group(study, side, entrant))


def _cell_link(study: Seated, cross: CrossPlay, row: str, column: str) -> str:
    """To the matches of a cell. Where an entrant can meet itself, their totals are not the cell."""
    rival = _players(study, cross["other"])[column]
    if cross["side"] == cross["other"]:
        return links.matches(_players(study, cross["side"])[row], rival, note="statistic")
    return links.counted_for(_group(study, cross["side"], row), opponent=rival)


def headline(study: Seated) -> Headline:
    analysis, rank_by = study.analysis, study.protocol["design"]["rank_by"]
    contested = [side for side in analysis["sides"] if side["ranking"][1:]] or analysis["sides"]
    several, show = bool(analysis["sides"][1:]), shown_as(rank_by)
    sentence = " ".join(_finding(side, several) for side in contested[:3])
    detail: list[Text] = []
    for side in contested[:3]:
        leader = side["ranking"][0]
        score = in_words(leader["score"], show, " points" if rank_by == "points" else "")
        player = _players(study, side["side"])[leader["name"]]
        results = results_link(study, side["side"], leader["name"])
        detail += [f"{player} scores ", Link(score, results), "."]
        for rival in side["ranking"][1:2]:
            gap, count = leader["score"]["value"] - rival["score"]["value"], len(side["ranking"])
            lead = leader["name"], rival["name"], gap, rival["band"]
            detail.append(settling(*lead, analysis["blocks"], count))
        detail.append(" ")
    if losers := [one for one in analysis["partners"] if above(one["loss"], 0)]:
        worst = max(losers, key=lambda one: one["loss"]["value"])
        loss = in_words(worst["loss"], amount, " points")
        detail.append(f"Away from its own copy, {worst['name']} loses most: {loss}.")
    top = [
        _players(study, one["side"])[row["name"]]
        for one in contested[:1]
        for row in one["ranking"][:2]
    ]
    actions = (
        [Link("Test it on fresh seeds", links.experiment(*top))]
        if top[1:] and study.experiments_with(*top)
        else []
    )
    return Headline(sentence, REPEATED if analysis["repeats"] else detail, actions)


def _finding(side: SideRanking, several: bool) -> str:
    ranking, role = side["ranking"], f" as {side['side']}" if several else ""
    leader, tied = ranking[0], sum(entry["best_rank"] == 1 for entry in ranking)
    if not ranking[1:]:
        return f"Only {leader['name']} plays{role}."
    if tied == 1 and first_place_falls(side.get("copies"), ranking):
        return f"{leader['name']} scores most{role}, but its lead rests on copies."
    if leader["worst_rank"] == 1:
        return f"{leader['name']} clearly scores most{role}, in this field of {len(ranking)}."
    if tied == 1:
        return f"Only {leader['name']} could be the best of {len(ranking)}{role}."
    if are_level(leader["score"], ranking[1]["score"]):
        return f"Nobody leads{role}, and {tied} could each be first."
    return f"{leader['name']} leads{role}, but {tied} could each be first."


def entrant_view(study: Seated, side: SideRanking, table: Table, plot: Plot) -> TableView:
    """Names lead to players, and numbers to their matches."""
    players = _players(study, side["side"])
    own = [players[str(row[plot.label])] for row in table.rows]
    named = [_group(study, side["side"], str(row[plot.label])) for row in table.rows]
    totals = [links.counted_for(group) for group in named]
    derived = [links.counted_for(group, note="statistic") for group in named]
    targets = {
        column.heading: totals if column.heading in HEADINGS.values() else derived
        for column in table.columns
    }
    return TableView(table, plot, targets | {"Player": [*map(links.player, own)]}, ["Forfeits"])


def ranking_view(study: Seated, side: SideRanking) -> TableView:
    table = tables.ranking_table(study.protocol, study.analysis, side)
    leader, notes = None, [table.notes[0], *table.notes[2 + bool(side["disagreements"]) :]]
    if any(entry["band"] for entry in side["ranking"]):
        leader = side["ranking"][0]["score"]["value"]
        bar = "A pale bar that reaches the dashed line is not separated from the leader."
        notes.insert(1, OfDrawing(bar))
    title = table.title if study.analysis["sides"][1:] else "Ranking"
    heading = HEADINGS[study.protocol["design"]["rank_by"]]
    plot = Plot(heading, reference=leader, band="Band", label=1)
    return entrant_view(study, side, replace(table, title=title, notes=notes), plot)


def heat_map(study: Seated, cross: CrossPlay) -> Grid:
    analysis, kind = study.analysis, study.protocol["kind"]
    rank_by = study.protocol["design"]["rank_by"]
    orders = {side["side"]: [one["name"] for one in side["ranking"]] for side in analysis["sides"]}
    rows, columns = (orders[cross[key]][:MAX_HEAT_MAP] for key in ("side", "other"))
    own = _players(study, cross["side"])
    table, show = tables.cross_table(study.protocol, analysis, cross), shown_as(rank_by)
    values = [cell["score"]["value"] for cell in cross["cells"]]
    middle, reach = (max(values) + min(values)) / 2, (max(values) - min(values)) / 2
    beside = table.columns[1].heading.lower()
    shades = {
        (row, column): Shade(
            show(score["value"]),
            round((score["value"] - middle) / (reach or 1), 6),
            f"{row} {beside} {column}: {bounds(score['low'], score['high'], show)}",
            _cell_link(study, cross, row, column),
            0,
        )
        for cell in cross["cells"]
        for row, column, score in [(cell["row"], cell["column"], cell["score"])]
    }
    meaning = {
        "sides": f"The row's {HEADINGS[rank_by].lower()} as {cross['side']}, {beside} the column.",
        "partners": "Mean points where the row has one seat, and the column has the rest.",
        "tables": f"The row's {HEADINGS[rank_by].lower()} at tables where the column sits too.",
    }[kind]
    notes: list[Text] = [
        meaning,
        OfDrawing("Blue is the table's highest, and orange its lowest."),
        ["Open a cell for its ", Link("matches", links.matches()), "."],
    ]
    cells = [[shades.get((row, column)) for column in columns] for row in rows]
    homes = [own[row] for row in rows]
    return Grid(table.key, table.title, rows, columns, cells, notes, table, homes)


def standings_of(
    study: Seated, player: str
) -> Iterator[tuple[SideRanking, RankedEntrant, list[str]]]:
    """Where the entrant that this player is part of stands, and all of that entrant's players."""
    for field, side in zip(fields_of(study.protocol), study.analysis["sides"], strict=True):
        entries = {entry["name"]: entry for entry in side["ranking"]}
        for entrant in field.entrants:
            if player in entrant["players"]:
                yield side, entries[entrant["name"]], list(dict.fromkeys(entrant["players"]))


def meetings_view(study: Seated, cross: CrossPlay, name: str) -> TableView:
    """One entrant's row of a cross-play table."""
    table = tables.cross_table(study.protocol, study.analysis, cross)
    rows = [row for row in table.rows if row[0] == name]
    own, others = _players(study, cross["side"])[name], _players(study, cross["other"])
    met = [others[str(row[1])] for row in rows]
    beside, heading = (column.heading for column in table.columns[1:3])
    targets: Mapping[str, list[str]] = {
        beside: [*map(links.player, met)],
        heading: [_cell_link(study, cross, name, str(row[1])) for row in rows],
    }
    table = replace(table, key=f"{table.key}-of-{links.slug(own)}", rows=rows)
    return TableView(table, Plot(heading, label=1), targets, ["Player"])


_HELPERS = (
    *(
        entrant_view,
        ranking_view,
        heat_map,
        standings_of,
        meetings_view,
        lineups_a_seed,
        results_link,
    ),
    *(tables.key_of, measures.disagreement, other_measure, shown_as, rank_range, bounds),
)
PAGES = KindPages(tables.tables, headline, "kinds/seating/pages.html", _HELPERS, groups=groups)

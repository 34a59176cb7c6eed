"""How a ladder is shown."""

from collections.abc import Sequence

from matchproof.kinds.arena.ladder import ENOUGH_GAMES, LadderAnalysis, LadderDesign, Rung
from matchproof.kinds.arena.smoke_pages import smoke_table, smoke_view
from matchproof.pages import benches, links
from matchproof.pages.benches import probe_tables, run_tables, shown_elo
from matchproof.pages.kind import Headline, KindPages
from matchproof.pages.markup import Link
from matchproof.pages.standings.tables import matchup_table
from matchproof.pages.study import StudyOf
from matchproof.pages.table_view import TableView, derivation
from matchproof.pages.tables import Column, Table, amount, ends, interval_columns, percent, rounded
from matchproof.store.formats import Protocol
from matchproof.studies.matchups import facing


def tables(protocol: Protocol, analysis: LadderAnalysis) -> list[Table]:
    rungs = analysis["rungs"]
    # A mean of values that may not be shown may not be shown either.
    measured = not any(rung["prior_dependent"] for rung in rungs)
    return [
        *points_tables(rungs),
        ladder_table(rungs, analysis["games_a_pairing"]),
        *(run_tables(analysis, "Elo", rounded) if measured else ()),
        smoke_table(analysis["smoke"]),
        matchup_table(analysis["matchups"]),
        *probe_tables("Player", {rung["name"]: rung["probes"] for rung in rungs}),
    ]


def too_few(games: int) -> list[str]:
    warning = (
        f"Warning: {games} games a pairing are too few to rely on. Play {ENOUGH_GAMES} or more, "
        f"which is {ENOUGH_GAMES // 2} seeds."
    )
    return [warning] if games < ENOUGH_GAMES else []


def ladder_table(rungs: Sequence[Rung], games: int) -> Table:
    notes = [
        f"Elo above random play, from {games:,} games a pairing, with 95% intervals. Much of "
        "their width is common to all players, so two can overlap and yet differ."
    ]
    if any(rung["prior_dependent"] for rung in rungs):
        notes.append("Where one side hardly ever scores, the games give only a bound.")
    return Table(
        "ladder",
        "Elo ladder",
        [Column("Player"), *interval_columns("Elo", rounded), Column("Note")],
        [
            [rung["name"], *shown_elo(rung), "unreplicated" if rung["unreplicated"] else ""]
            for rung in rungs
        ],
        notes + too_few(games),
    )


def points_tables(rungs: Sequence[Rung]) -> list[Table]:
    scored = sorted(
        (one for one in rungs if "points" in one), key=lambda one: -one["points"]["value"]
    )
    table = Table(
        "points",
        "The ladder by points",
        [Column("Player"), *interval_columns("Points", amount)],
        [[rung["name"], *ends(rung["points"])] for rung in scored],
        ["Mean points over all opponents, with 95% intervals. Elo counts only wins."],
    )
    return [table] if scored else []


def headline(study: StudyOf[LadderDesign, LadderAnalysis]) -> Headline:
    top, second, *_ = rungs = study.analysis["rungs"]
    if "points" in top:
        top = max(rungs, key=lambda rung: rung["points"]["value"])
        mean = benches.in_words(top["points"], amount)
        return Headline(
            f"{top['name']} takes the most points: {mean} a match.", subject=top["name"]
        )
    met = next(
        m
        for m in study.analysis["matchups"]
        if {m["first"], m["second"]} == {top["name"], second["name"]}
    )
    score = facing(met, top["name"])["score"]
    height = ""
    if top["name"] != study.protocol["design"]["anchor"]:
        height = f", at {benches.elo_in_words(top)} above random"
    lead = {1: "a clear lead", 0: "no clear lead", -1: "so it loses that matchup"}[
        benches.side_of(score, 0.5)
    ]
    live = Link("Play them live", links.live(top["name"], second["name"]))
    return Headline(
        f"{top['name']} is rated highest{height}.",
        f"Against the next, {second['name']}, it scores "
        f"{benches.in_words(score, percent)}: {lead}.",
        [live] if study.plays_live(top["name"], second["name"]) else [],
        top["name"],
    )


def matchups_view(table: Table) -> TableView:
    def matches(column: Column) -> list[str]:
        note = derivation(column.heading) if column.show else None
        return [links.matches(str(row[0]), str(row[1]), note=note) for row in table.rows]

    return TableView(table, targets={column.heading: matches(column) for column in table.columns})


_HELPERS = (too_few, smoke_view, matchups_view, benches.runs_view)
PAGES = KindPages(tables, headline, "kinds/arena/ladder.html", _HELPERS)

"""How imported results are shown: as an arena's, with what their schedule leaves unsaid."""

from dataclasses import replace

from matchproof.kinds.imported.analysis import ImportedAnalysis
from matchproof.kinds.imported.design import ImportedDesign, ImportedProtocol
from matchproof.pages.kind import Headline, KindPages
from matchproof.pages.markup import counted
from matchproof.pages.standings import pages as standings_pages
from matchproof.pages.standings import tables as standings_tables
from matchproof.pages.standings.pages import HELPERS, TABS
from matchproof.pages.study import StudyOf
from matchproof.pages.table_view import Plot, TableView, player_view
from matchproof.pages.tables import Column, Table, percent, whole

_UNAUDITED = "Imported and unaudited: nothing here shows that these matches took place."
_COUNTS = ("Wins", "Draws", "Losses")


def limits(protocol: ImportedProtocol, analysis: ImportedAnalysis) -> list[str]:
    """Each way in which the schedule falls short of an arena's, and what follows from it."""
    support, found = analysis["support"], []
    if not support["complete"]:
        found.append(
            f"The schedule is incomplete: {counted(support['missing_pairings'], 'pairing')} never "
            "met. Scores rest on different opponents, so there are no ranks. Elo allows for that, "
            "if each player has one strength against all."
        )
    if support["unlinked"]:
        found.append(
            f"No chain of matches links {counted(len(support['unlinked']), 'player')} to "
            f"{analysis['ladders'][0]['anchor']}, which leaves them without an Elo."
        )
    if unseeded := analysis["matches"] - protocol["design"]["seeded"]:
        found.append(
            f"{counted(unseeded, 'match', 'matches')} came without a seed. Each counts as "
            "independent; if some shared their luck or repeated a game, intervals are too narrow."
        )
    if not support["paired"]:
        found.append(
            "Matches are unpaired: they were not all played from both seats of one seed, so an "
            "advantage of a seat may not cancel out. The player named first scored "
            f"{percent(support['first_seat_score'])}."
        )
    if analysis["blocks"] == 1:
        found.append("All the matches are one block, which gives no intervals.")
    return found


def tables(protocol: ImportedProtocol, analysis: ImportedAnalysis) -> list[Table]:
    first, *rest = standings_tables.tables(protocol, analysis)
    if not analysis["support"]["complete"]:
        first = _rating_table(protocol["title"], analysis)
    return [replace(first, notes=[*first.notes, *limits(protocol, analysis), _UNAUDITED]), *rest]


def _rating_table(title: str, analysis: ImportedAnalysis) -> Table:
    ladder = standings_tables.ladder_table("elo", analysis["ladders"][0])
    rated = {row[0]: row[1:] for row in ladder.rows}
    counts = (Column(heading, whole) for heading in _COUNTS)
    rows = [
        [
            *(row["name"], *rated.get(row["name"], [None] * 3)),
            *(row["wins"], row["draws"], row["losses"]),
        ]
        for row in analysis["ranking"]
    ]
    notes = [f"{ladder.title}.", *ladder.notes]
    return Table("ranking", title, [*ladder.columns, *counts], rows, notes)


def headline(study: StudyOf[ImportedDesign, ImportedAnalysis]) -> Headline:
    analysis = study.analysis
    if analysis["support"]["complete"]:
        return standings_pages.headline(study)
    met, count = analysis["support"]["pairings"], len(analysis["ranking"])
    total = met + analysis["support"]["missing_pairings"]
    return Headline(
        f"These results cannot rank all {count} players: {met:,} of {total:,} pairings met.",
        "Elo and the direct matchups are what such a schedule supports.",
    )


def ratings_view(analysis: ImportedAnalysis) -> TableView:
    return player_view(_rating_table("Ratings", analysis), Plot("Elo", reference=0), _COUNTS)


PAGES = KindPages(
    tables, headline, "kinds/imported/pages.html", [*HELPERS, limits, ratings_view], TABS
)

"""The recorded matches that play at once, and the pages that show matches."""

from matchproof.pages import links
from matchproof.pages.blocks import Block, Blocks, Element, Page, Paragraph
from matchproof.pages.markup import Attributes, Link, code, counted
from matchproof.pages.study import Study
from matchproof.pages.table_view import TableView
from matchproof.pages.tables import Column, Table, amount, whole
from matchproof.store.formats import MATCHES

_NEEDS_SCRIPTS = "Drawing a match needs JavaScript. "


def featured_match(study: Study) -> Block | None:
    """The catalog's first match, to stand beside a table."""
    if not study.watchable:
        return None
    fallback = Paragraph(_NEEDS_SCRIPTS, Link("The catalog", links.watch()), " has results.")
    return Element("match", {"study": study.folder}, [fallback])


def catalog_table(study: Study) -> Block | None:
    if not study.catalog or not study.watchable:
        return None
    entries = study.catalog["matches"]
    table = Table(
        "catalog",
        "The catalog: matches chosen by a fixed rule",
        [*map(Column, ("Match", "Why it is here", "Seed", "Points")), Column("Steps", whole)],
        [
            [
                *(" against ".join(record["seats"]), entry["reason"], str(record["seed"])),
                *(" : ".join(map(amount, record["points"])), record["steps"]),
            ]
            for entry in entries
            for record in [entry["record"]]
        ],
    )
    return TableView(
        table,
        lambda row, heading: links.watch(entries[row]["match"]) if heading == "Match" else None,
    )


def match_pages(study: Study) -> list[Page]:
    if MATCHES not in study.files:
        return []
    aimed: Attributes = {"study": study.folder, "url": True}
    records = Link(code(MATCHES), links.file(f"{study.folder}/{MATCHES}"))
    total = counted(len(study.records), "match", "matches")
    listing: Blocks = [
        Paragraph(f"Every number in this study comes from these {total}, kept in ", records, "."),
        Element(
            "matches",
            {"study": study.folder, "watch": study.watchable},
            [Paragraph("Searching them needs JavaScript."), catalog_table(study)],
        ),
    ]
    pages = [Page(links.matches(), "Matches", listing, "Matches")]
    if not study.watchable:
        return pages
    watching: Blocks = [
        Element("match", aimed, [Paragraph(_NEEDS_SCRIPTS)]),
        catalog_table(study),
        Paragraph("Any ", Link("other match", links.matches()), " replays from its actions."),
    ]
    testing: Blocks = [
        Paragraph(
            "Play these players on your own machine, on seeds that the author never saw. Your "
            "result stands beside the published one, and is never merged with it."
        ),
        Element("experiment", aimed, [Paragraph("An experiment needs JavaScript.")]),
    ]
    return [
        *pages,
        Page(links.watch(), "Watch and play", watching, "Watch"),
        Page("experiment/", "Run your own experiment", testing, "Experiment"),
    ]

"""How a panel study is shown."""

from matchproof.kinds.panel.design import POSITIONS, PanelAnalysis
from matchproof.kinds.panel.tables import finding, noise, tables
from matchproof.pages import links
from matchproof.pages.blocks import (
    Block,
    Blocks,
    Bullets,
    Element,
    Fact,
    Facts,
    Folded,
    Heading,
    Headline,
    Notice,
    Page,
    Paragraph,
)
from matchproof.pages.kind import KindPages
from matchproof.pages.markup import Link, Text, code, counted, listed, strong
from matchproof.pages.published import published_blocks
from matchproof.pages.study import Study
from matchproof.pages.table_view import Plot, TableView
from matchproof.pages.tables import percent

_EXPLORER = "positions/"


def headline(study: Study) -> Headline:
    analysis: PanelAnalysis = study.analysis
    design, detail = study.protocol["design"], noise(analysis)
    results = {result["name"]: result for result in analysis["rankers"]}
    if design["candidates"]:
        own, reference = results[design["candidates"][0]], results[design["reference"]]
        detail = (
            f"In {analysis['positions']:,} locked positions, {own['name']} puts "
            f"{percent(own['pairwise'])} of pairs of actions in the right order, and "
            f"{reference['name']} {percent(reference['pairwise'])}. Guessing gets half."
        )
    return Headline(finding(study.protocol, analysis), detail, [Link("Try a position", _EXPLORER)])


def overview(study: Study) -> Blocks:
    design = study.protocol["design"]
    found = {table.key: table for table in tables(study.protocol, study.analysis)}
    games = TableView(
        found["games"], lambda row, _: links.watch(study.analysis["folds"][row]["game"])
    )
    if not design["rankers"]:
        return [_standing(study), _explorer(study), games]
    return [
        _standing(study),
        *(
            Notice(
                f"{entry['name']} is a diagnostic.", f"{entry.get('about', '')} It may not play."
            )
            for entry in design["rankers"]
            if entry["kind"] == "diagnostic"
        ),
        TableView(found["differences"], plot=Plot("Difference", reference=0)),
        TableView(found["rankers"], lambda row, heading: _EXPLORER if heading == "Top-1" else None),
        TableView(found["gates"]) if "gates" in found else None,
        Folded("By origin game and ordered half", [TableView(found["folds"]), games]),
        Heading("Try a position"),
        _explorer(study),
        *published_blocks(study),
    ]


def pages(study: Study) -> list[Page]:
    return [Page(_EXPLORER, "Positions", [_explorer(study, url=True)], "Positions")]


def _explorer(study: Study, url: bool = False) -> Block:
    file = f"{study.protocol['design'].get('lent_by', study.folder)}/{POSITIONS}"
    held: Text = [
        "Drawing a position needs JavaScript. They are in ",
        Link(code(file), links.file(file)),
    ]
    return Element("positions", {"study": study.folder, "url": url}, [Paragraph(held, ".")])


def _standing(study: Study) -> Notice | None:
    """Whether the panel is spent."""
    design = study.protocol["design"]
    readers = [
        other
        for other in study.others.values()
        if other.analysis.get("panel") == study.analysis["panel"] and other.analysis["rankers"]
    ]
    if design["read_before"]:
        pages = {other.folder: _link(other) for other in readers}
        earlier = listed(
            pages.get(name, code(name)) for name in dict.fromkeys(design["read_before"])
        )
        text = [earlier, " had read it, so here it could reject a candidate but not select one."]
        return Notice("The panel was already spent.", text)
    if design["rankers"]:
        return Notice(
            "This study spent the panel.",
            "By the author's ledger it was the first to read it. Later ones can only reject.",
        )
    if not readers:
        return None
    read_by = listed(_link(other) for other in sorted(readers, key=lambda other: other.name))
    text = ["It can reject a candidate, but not select one. It has been read by ", read_by, "."]
    return Notice("This panel is spent.", text)


def _link(study: Study) -> Text:
    return Link(study.protocol["title"], links.study(study.name))


def method(study: Study) -> Blocks:
    design, analysis = study.protocol["design"], study.analysis
    recipe, ties, names = (
        design["recipe"],
        design["ties"],
        study.protocol["game"]["actions"]["names"],
    )
    tied_pair = "earns a half" if ties["tied_labels"] == "half" else "is left out"
    facts = [
        Fact(
            "Positions",
            f"{analysis['positions']:,}, evenly spaced over the decisions of {recipe['origin']} in "
            f"{counted(analysis['matches'], 'whole game')}",
            "checked",
        ),
        Fact(
            "Labels",
            f"The action is forced, then {recipe['continuation']} plays until the game ends or "
            f"{recipe['horizon']:,} steps have passed. The label is the mean return of "
            f"{recipe['futures']:,} futures, the same ones for every action.",
            "checked",
        ),
        Fact(
            "Ties",
            [
                f"Numbers within {ties['tolerance']:g} tie, and the pick is the first of ",
                listed((names[action] for action in ties["order"]), 64),
                f". A pair with tied labels {tied_pair}.",
            ],
            "checked",
        ),
        *(
            Fact(entry["name"], entry.get("about") or "A ranker.", "declared")
            for entry in design["rankers"]
        ),
    ]
    if design["rankers"]:
        facts.append(Fact("Earlier readings", str(len(design["read_before"])), "declared"))
    continuation = recipe["continuation"]
    return [
        Heading("The panel"),
        Facts(facts),
        Heading("The metrics"),
        Bullets(
            [
                [
                    strong("Top-1"),
                    ": the share of positions in which the pick's label ties the best.",
                ],
                [
                    strong("Pairwise"),
                    ": the share of pairs of legal actions put in the right order.",
                ],
                [
                    strong("Regret"),
                    ": how far the pick falls from the best label toward the worst.",
                ],
                [strong("Stability"), ": how often two halves of a ranker's samples pick alike."],
                [
                    strong("Precision"),
                    f": of the times it overrides {continuation}, the share that gain.",
                ],
                [
                    strong("Recall"),
                    f": of the chances to gain on {continuation}, the share it takes.",
                ],
            ]
        ),
        Paragraph(
            "A ranker is handed the position and nothing else. One that learns is fitted anew for "
            "each origin game, on the others."
        ),
        Heading("What a panel does not show"),
        Paragraph(
            f"A label is what an action is worth if {continuation} plays on, which need not be "
            f"its worth to a stronger player. {noise(analysis)} Only whole games show strength."
        ),
    ]


PAGES = KindPages(tables, headline, overview, method, pages=pages)

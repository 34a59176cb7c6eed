"""How a panel study is shown."""

from matchproof.kinds.panel.design import PanelAnalysis, PanelDesign
from matchproof.kinds.panel.ratios import pairwise, shown_results
from matchproof.kinds.panel.tables import finding, noise, tables
from matchproof.pages import links
from matchproof.pages.kind import Headline, KindPages
from matchproof.pages.markup import Link, Text, code
from matchproof.pages.study import StudyOf
from matchproof.pages.table_view import TableView
from matchproof.pages.tables import Table, percent

Panel = StudyOf[PanelDesign, PanelAnalysis]


def headline(study: Panel) -> Headline:
    analysis = study.analysis
    design, detail = study.protocol["design"], noise(analysis)
    results = {result["name"]: result for result in analysis["rankers"]}
    if design["candidates"] and pairwise(results[design["reference"]]) is not None:
        own, reference = results[design["candidates"][0]], results[design["reference"]]
        detail = (
            f"In {analysis['positions']:,} locked positions, {own['name']} puts "
            f"{percent(own['pairwise'])} of pairs of actions in the right order, and "
            f"{reference['name']} {percent(reference['pairwise'])}. Guessing gets half."
        )
    return Headline(
        finding(study.protocol, analysis), detail, [Link("Try a position", "positions/")]
    )


def games_view(table: Table, analysis: PanelAnalysis) -> TableView:
    games = [links.watch(fold["game"]) for fold in analysis["folds"]]
    return TableView(table, targets={"Seed": games, "Positions": games})


def readers(study: Panel) -> dict[str, Link]:
    """The site's studies that have read this panel, by folder."""
    return {
        other.folder: Link(other.protocol["title"], links.study(other.name))
        for other in sorted(study.others.values(), key=lambda other: other.name)
        if other.analysis.get("panel") == study.analysis["panel"] and other.analysis["rankers"]
    }


def earlier_readers(study: Panel) -> list[Text]:
    known, folders = readers(study), dict.fromkeys(study.protocol["design"]["read_before"])
    return [known.get(folder, code(folder)) for folder in folders]


def action_names(study: Panel, actions: list[int]) -> list[str]:
    return [study.protocol["game"]["actions"]["names"][action] for action in actions]


_HELPERS = (games_view, readers, earlier_readers, action_names, noise, shown_results)
PAGES = KindPages(tables, headline, "kinds/panel/pages.html", _HELPERS, {"positions": "Positions"})

"""How a promotion is shown: a walk through the decision."""

from collections.abc import Callable
from dataclasses import replace

from matchproof.kinds.gate.pages import gate_view
from matchproof.kinds.pilot import pages as pilot
from matchproof.kinds.promotion import decision
from matchproof.kinds.promotion.decision import tables as tables
from matchproof.pages import benches, links
from matchproof.pages.blocks import (
    Blocks,
    Bullets,
    Command,
    Element,
    Folded,
    Heading,
    Headline,
    Notice,
    Paragraph,
)
from matchproof.pages.kind import KindPages
from matchproof.pages.markup import counted, linked, strong
from matchproof.pages.study import Study
from matchproof.pages.table_view import Plot, TableView
from matchproof.pages.tables import Table, signed, whole


def headline(study: Study) -> Headline:
    protocol, analysis = study.protocol, study.analysis
    return Headline(
        f"{decision.verdict_in_words(protocol, analysis)}.",
        " ".join(decision.reasons(protocol, analysis)),
    )


def overview(study: Study) -> Blocks:
    protocol, analysis = study.protocol, study.analysis
    found, verdict = benches.by_key(tables(protocol, analysis)), decision.stage_rows(analysis)
    homes = [_within(study, stage)(links.OVERVIEW) for stage in verdict]
    return [
        TableView(
            replace(found["verdict"], title="The three stages", notes=()),
            lambda row, heading: homes[row] if heading in ("Stage", "Found") else None,
        ),
        *(Notice("Note.", caveat) for caveat in decision.caveats(analysis)),
        Heading("1. Does it still do the right things?"),
        Paragraph(
            "A policy can win more while it forgets a whole strategy. So the gate comes first, "
            "and no score makes up for failing it."
        ),
        *gate_view([analysis["gate"]], _within(study, "gate")),
        *_ladder(study, found),
        *_bench(study, found),
        *_reading(study),
    ]


def method(study: Study) -> Blocks:
    analysis = study.analysis
    return [
        Paragraph(
            "A promotion plays no matches of its own. It names three studies by hash, and "
            "verifying it verifies them. The rule is fixed before they are played:"
        ),
        Bullets(
            [
                [
                    strong("Reject"),
                    " if a blocking check fails, or if the interval of the ladder or of the "
                    "pilot bench lies wholly below 0.",
                ],
                [
                    strong("Promote"),
                    f" if the candidate's Elo is less than {analysis['elo_margin']:g} below the "
                    "incumbent's, and the pilot bench rules out a loss of "
                    f"{100 * analysis['margin']:g} points.",
                ],
                ["Anything else is ", strong("inconclusive"), "."],
            ]
        ),
        Paragraph(
            "A candidate that is worse by that margin is promoted at most 5% of the time. That "
            "is for each attempt: trying many candidates on the same seeds finds one that suits "
            "those seeds."
        ),
    ]


def _within(study: Study, stage: str) -> Callable[[str], str | None]:
    """From a target among a stage's pages to one from here; None if the site lacks that study."""
    other = study.others.get(study.protocol["uses"][study.protocol["design"]["studies"][stage]])
    return lambda target: links.study(other.name) + target if other else None


def _ladder(study: Study, found: dict[str, Table]) -> Blocks:
    analysis, design, within = study.analysis, study.protocol["design"], _within(study, "ladder")
    smoke = {row["name"]: row for row in analysis["smoke"]}
    both = [smoke[design[role]] for role in ("candidate", "incumbent") if design[role] in smoke]
    ceiling = (
        " That is saturated, so it cannot tell them apart."
        if all(row["saturated"] for row in both)
        else ""
    )
    scores = " and ".join(f"{row['name']} scores {row['score']['value']:.1%}" for row in both)

    def view(table: Table, plot: Plot) -> TableView:
        return TableView(
            table,
            lambda row, heading: (
                within(links.matches(str(table.rows[row][0]))) if heading == plot.value else None
            ),
            plot,
        )

    return [
        Heading("2. Is it stronger?"),
        Paragraph(
            f"Against random play, {scores}.{ceiling} On a ladder where all meet all, "
            f"{design['candidate']} is rated ",
            linked(
                benches.elo_in_words(analysis["elo"], signed(whole)),
                within(links.matches(design["candidate"], design["incumbent"])),
            ),
            f" relative to {design['incumbent']}.",
        ),
        view(found["ladder"], Plot("Elo", reference=0)),
        Folded("The smoke test", [view(found["smoke"], Plot("Score", reference=0.9))]),
    ]


def _bench(study: Study, found: dict[str, Table]) -> Blocks:
    analysis, incumbent, within = (
        study.analysis,
        study.protocol["design"]["incumbent"],
        _within(study, "pilot"),
    )
    dealt = f", with {benches.setups_in_words(analysis['featured'])}" * bool(
        study.protocol["setups"]
    )
    return [
        Heading("3. Does it do more with the same deal?"),
        Paragraph(
            f"Both play the same {counted(analysis['pilot_seeds'], 'seed')}{dealt}, against the "
            "same opponents. ",
            strong(pilot.gap_in_words(analysis["gap"], incumbent)),
        ),
        Paragraph(pilot.pairing_in_words(analysis["gap"], incumbent)),
        pilot.pairing_view([analysis["gap"]], lambda name: within(links.matches(name))),
        TableView(found["effects"], plot=Plot("Points", reference=0))
        if "effects" in found
        else None,
    ]


def _reading(study: Study) -> Blocks:
    protocol, match = study.protocol, study.analysis["gate"]["reading"]["match"]
    shown = {"study": protocol["design"]["studies"]["gate"], "match": match}
    return [
        Heading("4. Read a game"),
        Paragraph(decision.reading(protocol, study.analysis)),
        Element("match", shown) if _within(study, "gate")(links.OVERVIEW) else None,
        Command(decision.recap_command(protocol, match)),
    ]


PAGES = KindPages(tables, headline, overview, method)

"""How a pilot bench is shown."""

from collections.abc import Sequence
from itertools import product

from matchproof.kinds.pilot.analysis import Pilot, PilotAnalysis, PilotGap
from matchproof.kinds.pilot.design import PilotDesign, PilotProtocol, layout, seated_pilots
from matchproof.kinds.pilot.units import Units, units_of
from matchproof.pages import benches, links
from matchproof.pages.kind import Groups, Headline, KindPages
from matchproof.pages.markup import counted
from matchproof.pages.study import StudyOf
from matchproof.pages.table_view import Plot, TableView
from matchproof.pages.tables import Cell, Column, Table, ends, interval_columns, rounded
from matchproof.stats.experiments import Effects


def tables(protocol: PilotProtocol, analysis: PilotAnalysis) -> list[Table]:
    design, pilots = protocol["design"], analysis["pilots"]
    units = units_of(design)
    return [
        gap_table(
            units, analysis["gaps"], design["incumbent"], design["margin"], analysis["repeats"]
        ),
        _score_table(units, pilots, design["field"]),
        pairing_table(units, analysis["gaps"]),
        *effect_tables(units, analysis["effects"]),
        *_greedy_tables(units, pilots),
        *benches.run_tables(analysis, "Score", units.show_score),
        *_paired_run_tables(units, analysis),
        *benches.probe_tables("Pilot", {pilot["name"]: pilot["probes"] for pilot in pilots}),
    ]


def gap_table(
    units: Units, gaps: Sequence[PilotGap], incumbent: str, margin: float, repeats: bool
) -> Table:
    notes = [
        f'In {units.name}, with 95% intervals. "At least as good" rules out a loss of '
        f"{units.size(margin)}. "
        f'"Seeds needed" is how many it takes to detect an edge of {units.size(margin)}.'
    ]
    if any(gap["unreplicated"] for gap in gaps):
        notes.append(benches.UNREPLICATED)
    if repeats:
        notes.append(benches.REPEATS)
    return Table(
        "edges",
        f"Each pilot's edge over {incumbent}",
        [
            Column("Pilot"),
            *units.columns("Edge"),
            Column("At least as good"),
            Column("Seeds needed", rounded),
        ],
        [
            [
                gap["name"],
                *units.cells(gap["difference"]),
                "yes" if gap["at_least_as_good"] else "not shown",
                gap["seeds_needed"],
            ]
            for gap in gaps
        ],
        notes,
    )


def pairing_table(units: Units, gaps: Sequence[PilotGap]) -> Table:
    rows: list[list[Cell]] = []
    for gap in gaps:
        rows.append(
            [gap["name"], "paired", *units.cells(gap["difference"]), units.cell(gap["error"])]
        )
        rows.append(
            [
                gap["name"],
                "unpaired",
                *units.cells(gap["unpaired"]),
                units.cell(gap["unpaired_error"]),
            ]
        )
    return Table(
        "pairing",
        "What pairing buys",
        [
            Column("Pilot"),
            Column("Analysis"),
            *units.columns("Edge"),
            Column("Standard error", units.show_error),
        ],
        rows,
        ["Unpaired is the same games, counted as if each pilot had had seeds of its own."],
    )


def effect_tables(units: Units, effects: Effects | None) -> list[Table]:
    if effects is None:
        return []
    rows: list[list[Cell]] = [
        ["pilot", *units.cells(effects["pilot"]), "Above 0: the candidate pilots better"],
        ["field", *units.cells(effects["field"]), "Below 0: it is the tougher opponent"],
        [
            "interaction",
            *units.cells(effects["interaction"]),
            "Not 0: its edge depends on the opponent",
        ],
    ]
    columns = [Column("Effect"), *units.columns("Points"), Column("How to read it")]
    return [Table("effects", "The 2×2: pilot and field apart", columns, rows)]


def _score_table(units: Units, pilots: Sequence[Pilot], field: Sequence[str]) -> Table:
    against = [Column(f"Against {name}", units.show_score) for name in field]
    rows: list[list[Cell]] = [
        [pilot["name"], *ends(pilot["score"]), *(score["value"] for score in pilot["by_field"])]
        for pilot in pilots
    ]
    return Table(
        "scores",
        "Each pilot's score",
        [Column("Pilot"), *interval_columns("Score", units.show_score), *against],
        rows,
    )


def _greedy_tables(units: Units, pilots: Sequence[Pilot]) -> list[Table]:
    rows: list[list[Cell]] = [
        [
            pilot["name"],
            pilot["score"]["value"],
            greedy["score"]["value"],
            *units.cells(greedy["gap"]),
        ]
        for pilot in pilots
        if (greedy := pilot["greedy"])
    ]
    columns = [
        Column("Pilot"),
        Column("Sampled", units.show_score),
        Column("Greedy", units.show_score),
    ]
    note = "Greedy minus sampled, on the same seeds and against the same field."
    table = Table("greedy", "The greedy gap", columns + units.columns("Gap"), rows, [note])
    return [table] if rows else []


def _paired_run_tables(units: Units, analysis: PilotAnalysis) -> list[Table]:
    rows: list[list[Cell]] = [
        [
            f"{gap['first']} minus {gap['second']}",
            *units.cells(gap["difference"]),
            ", ".join(f"{run}: {units.gap(value)}" for run, value in gap["runs"].items()),
            "unreplicated" if len(gap["runs"]) < 2 else "",
        ]
        for gap in analysis["paired_runs"]
    ]
    columns = [
        Column("Methods"),
        *units.columns("Edge"),
        Column("Each run"),
        Column("Note"),
    ]
    note = "The interval allows both for the spread of the runs and for the seeds that they share."
    return [Table("paired-runs", "Methods, run by run", columns, rows, [note])] if rows else []


def gap_in_words(units: Units, gap: PilotGap, incumbent: str) -> str:
    unsure = (
        "at least as well as"
        if gap["at_least_as_good"]
        else "neither clearly better nor worse than"
    )
    verdict = {1: "better than", 0: unsure, -1: "worse than"}[benches.side_of(gap["difference"])]
    return f"{gap['name']} pilots {verdict} {incumbent}: {units.in_words(gap['difference'])}."


def pairing_in_words(units: Units, gap: PilotGap, incumbent: str) -> str:
    same = (
        f"In {gap['same_result']:.0%} of the deals, the result was the same whether {gap['name']} "
        f"or {incumbent} piloted."
    )
    error, unpaired = gap["error"], gap["unpaired_error"]
    if not error or not unpaired:
        return same
    paired, apart = (units.show_error(units.scale * value) for value in (error, unpaired))
    return (
        f"{same} Comparing deal by deal gives a standard error of {paired} points. The same "
        f"games would give {apart} unpaired, and it would take "
        f"{(unpaired / error) ** 2:.1f} "
        "times as many to be as sure."
    )


def deal_in_words(protocol: PilotProtocol) -> str:
    design = protocol["design"]
    if not protocol["setups"]:
        return "Every pilot plays the same seeds from the same seats, against the same opponents."
    return (
        "Every pilot plays the same seeds from the same seats, with "
        f"{benches.setups_in_words(design['featured'])}, "
        f"against the same opponents with {benches.setups_in_words(design['field_setups'])}."
    )


def _group(pilot: object, rival: str | None = None) -> str:
    return f"{pilot} as pilot" + (f" against {rival}" if rival else "")


def groups(study: StudyOf[PilotDesign, PilotAnalysis]) -> Groups:
    """A player's matches as the field are not its own."""
    design = study.protocol["design"]
    pairings = product(seated_pilots(design), design["field"])
    names = [[_group(pilot), _group(pilot, rival)] for pilot, rival in pairings]
    return benches.trial_groups(study, layout(study.protocol), names)


def _edges(table: Table, incumbent: str) -> list[str]:
    return [links.counted_for(_group(row[0]), _group(incumbent)) for row in table.rows]


def _pilots(table: Table) -> dict[str, list[str]]:
    return {"Pilot": [links.player(str(row[0])) for row in table.rows]}


def edges_view(table: Table, design: PilotDesign) -> TableView:
    targets = {**_pilots(table), "Edge": _edges(table, design["incumbent"])}
    return TableView(table, Plot("Edge", reference=0), targets)


def scores_view(table: Table, design: PilotDesign) -> TableView:
    rivals = {"Score": None, **{f"Against {name}": name for name in design["field"]}}
    targets = {
        heading: [links.counted_for(_group(row[0], rival)) for row in table.rows]
        for heading, rival in rivals.items()
    }
    return TableView(table, Plot("Score"), _pilots(table) | targets)


def pairing_view(
    units: Units, gaps: Sequence[PilotGap], incumbent: str, home: str | None = ""
) -> TableView:
    """The table of edges by pairing. `home` is where the bench's own pages are, if the site has
    them."""
    table = pairing_table(units, gaps)
    targets = {"Edge": [links.within(home, one) for one in _edges(table, incumbent)]}
    hide = [] if gaps[1:] else ["Pilot"]
    return TableView(table, Plot("Edge", reference=0, label=1), targets, hide)


def headline(study: StudyOf[PilotDesign, PilotAnalysis]) -> Headline:
    units = units_of(study.protocol["design"])
    if paired := study.analysis["paired_runs"]:
        top = paired[0]
        lead = "is clearly" if benches.side_of(top["difference"]) > 0 else "is not clearly"
        return Headline(
            f"Over {counted(len(top['runs']), 'training seed')}, {top['first']} {lead} ahead of "
            f"{top['second']}: {units.in_words(top['difference'])}.",
            deal_in_words(study.protocol),
        )
    gaps, incumbent = study.analysis["gaps"], study.protocol["design"]["incumbent"]
    best = max(gaps, key=lambda gap: gap["difference"]["value"])
    picked = f" It is the best of {len(gaps)} rivals, which flatters it." if len(gaps) > 1 else ""
    return Headline(
        gap_in_words(units, best, incumbent),
        deal_in_words(study.protocol) + picked,
        subject=best["name"],
    )


def greedy_view(table: Table, design: PilotDesign) -> TableView:
    pairs = [(_group(design["greedy"][str(row[0])]), _group(row[0])) for row in table.rows]
    targets = {
        "Sampled": [links.counted_for(own) for _, own in pairs],
        "Greedy": [links.counted_for(twin) for twin, _ in pairs],
        "Gap": [links.counted_for(*pair) for pair in pairs],
    }
    return TableView(table, Plot("Gap", reference=0), targets)


def paired_runs_view(units: Units, table: Table, analysis: PilotAnalysis) -> TableView:
    dots = [[units.scale * run for run in gap["runs"].values()] for gap in analysis["paired_runs"]]
    return TableView(table, Plot("Edge", reference=0, dots=dots))


_HELPERS = (
    *(edges_view, scores_view, pairing_view, greedy_view, paired_runs_view, benches.runs_view),
    *(units_of, pairing_in_words, deal_in_words),
)
PAGES = KindPages(tables, headline, "kinds/pilot/pages.html", _HELPERS, groups=groups)

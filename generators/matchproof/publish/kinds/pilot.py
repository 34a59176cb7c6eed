"""How a pilot bench is shown."""

from collections.abc import Sequence

from matchproof.publish import benches
from matchproof.publish.benches import bounded, cells, points, score_columns, spread
from matchproof.publish.tables import Cell, Column, Table, percent, whole
from matchproof.store.formats import Protocol
from matchproof.studies.kinds.pilot import Effects, Pilot, PilotAnalysis, PilotGap


def tables(protocol: Protocol, analysis: PilotAnalysis) -> list[Table]:
    design, pilots = protocol["design"], analysis["pilots"]
    return [
        gap_table(analysis["gaps"], design["incumbent"], design["margin"], analysis["repeats"]),
        _score_table(pilots, design["field"]),
        pairing_table(analysis["gaps"]),
        *effect_tables(analysis["effects"]),
        *_greedy_tables(pilots),
        *benches.run_tables(analysis, "Score", percent),
        *_paired_run_tables(analysis),
        *benches.probe_tables("Pilot", {pilot["name"]: pilot["probes"] for pilot in pilots}),
    ]


def gap_table(gaps: Sequence[PilotGap], incumbent: str, margin: float, repeats: bool) -> Table:
    notes = [
        f'In points of score, with 95% intervals. "At least as good" rules out a loss of '
        f"{100 * margin:g} points; the last column is what detecting an edge of that size takes."
    ]
    notes += [benches.UNREPLICATED] * any(gap["unreplicated"] for gap in gaps)
    return Table(
        "edges",
        f"Each pilot's edge over {incumbent}",
        [
            Column("Pilot"),
            *bounded("Edge", points),
            Column("At least as good"),
            Column("Seeds needed", whole),
        ],
        [
            [
                gap["name"],
                *cells(gap["difference"]),
                "yes" if gap["at_least_as_good"] else "not shown",
                gap["seeds_needed"],
            ]
            for gap in gaps
        ],
        notes + [benches.REPEATS] * repeats,
    )


def pairing_table(gaps: Sequence[PilotGap]) -> Table:
    rows: list[list[Cell]] = []
    for gap in gaps:
        rows.append([gap["name"], "paired", *cells(gap["difference"]), gap["error"]])
        rows.append([gap["name"], "unpaired", *cells(gap["unpaired"]), gap["unpaired_error"]])
    return Table(
        "pairing",
        "What pairing buys",
        [
            Column("Pilot"),
            Column("Analysis"),
            *bounded("Edge", points),
            Column("Standard error", spread),
        ],
        rows,
        ["Unpaired is the same games, counted as if each had been dealt afresh."],
    )


def effect_tables(effects: Effects | None) -> list[Table]:
    if effects is None:
        return []
    rows: list[list[Cell]] = [
        ["pilot", *cells(effects["pilot"]), "Above 0: the candidate pilots better"],
        ["field", *cells(effects["field"]), "Below 0: it is the tougher opponent"],
        ["interaction", *cells(effects["interaction"]), "Not 0: its edge depends on the opponent"],
    ]
    columns = [Column("Effect"), *bounded("Points", points), Column("How to read it")]
    return [Table("effects", "The 2×2: pilot and field apart", columns, rows)]


def _score_table(pilots: Sequence[Pilot], field: Sequence[str]) -> Table:
    against = [Column(f"Against {name}", percent) for name in field]
    rows: list[list[Cell]] = [
        [pilot["name"], *cells(pilot["score"]), *(score["value"] for score in pilot["by_field"])]
        for pilot in pilots
    ]
    return Table(
        "scores", "Each pilot's score", [Column("Pilot"), *score_columns(), *against], rows
    )


def _greedy_tables(pilots: Sequence[Pilot]) -> list[Table]:
    rows: list[list[Cell]] = [
        [pilot["name"], pilot["score"]["value"], greedy["score"]["value"], *cells(greedy["gap"])]
        for pilot in pilots
        if (greedy := pilot["greedy"])
    ]
    columns = [Column("Pilot"), Column("Sampled", percent), Column("Greedy", percent)]
    note = "Greedy less sampled, on the same seeds and against the same field."
    table = Table("greedy", "The greedy gap", columns + bounded("Gap", points), rows, [note])
    return [table] if rows else []


def _paired_run_tables(analysis: PilotAnalysis) -> list[Table]:
    rows: list[list[Cell]] = [
        [
            f"{gap['first']} less {gap['second']}",
            *cells(gap["difference"]),
            ", ".join(f"{run}: {points(value)}" for run, value in gap["runs"].items()),
            "unreplicated" * (len(gap["runs"]) < 2),
        ]
        for gap in analysis["paired_runs"]
    ]
    columns = [Column("Methods"), *bounded("Edge", points), Column("Each run"), Column("Note")]
    note = "The interval allows both for the spread of the runs and for the seeds that they share."
    return [Table("paired-runs", "Methods, run by run", columns, rows, [note])] if rows else []

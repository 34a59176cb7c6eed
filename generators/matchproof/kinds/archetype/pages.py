"""How an archetype bench is shown."""

from matchproof.kinds.archetype.analysis import ArchetypeAnalysis, ColumnGaps
from matchproof.kinds.archetype.design import (
    STANCES,
    ArchetypeDesign,
    ArchetypeProtocol,
    Encounter,
    Stance,
    layout,
)
from matchproof.pages import benches, links
from matchproof.pages.benches import gap_cells, in_words, score_columns
from matchproof.pages.grid import Grid, Shade
from matchproof.pages.kind import Groups, Headline, KindPages
from matchproof.pages.study import StudyOf
from matchproof.pages.table_view import Plot, TableView
from matchproof.pages.tables import (
    Cell,
    Column,
    Table,
    ends,
    interval_columns,
    percent,
    points,
    tenths,
)
from matchproof.stats.interval import Interval

ANY = "any setup"


def tables(protocol: ArchetypeProtocol, analysis: ArchetypeAnalysis) -> list[Table]:
    labels, rows = list(map(label, analysis["columns"])), analysis["rows"]
    scores: list[list[Cell]] = [
        [row["name"], name, *ends(score)]
        for row in rows
        for name, score in zip(labels, row["scores"], strict=True)
    ]
    probes = {
        f"{row['name']}, {name}": own
        for row in rows
        for name, own in zip(labels, row["probes"], strict=True)
    }
    return [
        _grid(protocol, analysis),
        *([_gap_table(labels, analysis["comparison"])] if analysis["comparison"] else []),
        Table(
            "scores", "Every score", [Column("Policy"), Column("Column"), *score_columns()], scores
        ),
        *benches.probe_tables("Policy and column", probes),
    ]


def label(column: Encounter) -> str:
    return f"{'with' if column['stance'] == 'attack' else 'against'} {column['archetype'] or ANY}"


def finding(analysis: ArchetypeAnalysis) -> list[str]:
    gaps = analysis["comparison"]
    if analysis["repeats"]:
        return [benches.REPEATS]
    if not gaps:
        return []
    first, second = (row["name"] for row in analysis["rows"])
    standing = {1: "ahead of", 0: "not clearly apart from", -1: "behind"}[
        benches.side_of(gaps["overall"])
    ]
    overall = (
        f"{first} is {standing} {second}: {in_words(gaps['overall'], points, ' points')} overall."
    )
    spots = [
        f"{spot['policy']} has a blind spot {label(analysis['columns'][spot['column']])}: there "
        "the gap "
        "departs from the overall one by "
        f"{in_words(gaps['excesses'][spot['column']], points, ' points')}."
        for spot in gaps["blind_spots"]
    ]
    uniform = "No column stands out: as far as these games show, the gap is uniform."
    sentences = [overall, *(spots or [uniform])]
    if gaps["unreplicated"]:
        sentences.append(benches.UNREPLICATED)
    return sentences


def _grid(protocol: ArchetypeProtocol, analysis: ArchetypeAnalysis) -> Table:
    design = protocol["design"]
    tags = [*design["archetypes"], ANY]
    rows: list[list[Cell]] = [
        [
            row["name"],
            stance,
            *(score["value"] for score in row["scores"][at * len(tags) :][: len(tags)]),
        ]
        for at, stance in enumerate(STANCES)
        for row in analysis["rows"]
    ]
    method = (
        f"Scores against {design['field']}. In attack a policy pilots the archetype; in defend it "
        "faces it."
    )
    forced = []
    if design["committed"]:
        forced = ["The archetype's side is made to play its key move, where the game names one."]
    columns = [Column("Policy"), Column("Stance"), *(Column(tag, percent) for tag in tags)]
    return Table(
        "archetypes", "Scores by archetype", columns, rows, [*finding(analysis), method, *forced]
    )


def _gap_table(labels: list[str], gaps: ColumnGaps) -> Table:
    spots = {spot["column"]: f"blind spot of {spot['policy']}" for spot in gaps["blind_spots"]}
    rows: list[list[Cell]] = [
        [
            name,
            *gap_cells(gaps["differences"][at]),
            *gap_cells(gaps["excesses"][at]),
            spots.get(at, ""),
        ]
        for at, name in enumerate(labels)
    ]
    excess = [Column(name, tenths) for name in ("Excess", "Excess low", "Excess high")]
    note = "The excess is a column's gap minus the overall gap. Its intervals hold together."
    columns = [Column("Column"), *interval_columns("Gap", tenths), *excess, Column("Note")]
    return Table("gaps", "The first policy minus the second", columns, rows, [note])


def headline(study: StudyOf[ArchetypeDesign, ArchetypeAnalysis]) -> Headline:
    analysis = study.analysis
    row = analysis["rows"][0]
    if sentences := finding(analysis):
        return Headline(sentences[0], " ".join(sentences[1:]), subject=row["name"])
    scored = sorted(
        zip(row["scores"], analysis["columns"], strict=True), key=lambda one: one[0]["value"]
    )
    (low, worst), (high, best) = scored[0], scored[-1]
    return Headline(
        f"{row['name']} scores from {percent(low['value'])} {label(worst)} to "
        f"{percent(high['value'])} {label(best)}.",
        "Archetypes differ in strength, so only a second policy can show which of that is the "
        "pilot's doing.",
        subject=row["name"],
    )


def gaps_view(study: StudyOf[ArchetypeDesign, ArchetypeAnalysis], gaps: ColumnGaps) -> TableView:
    columns, (first, second) = study.analysis["columns"], study.protocol["design"]["policies"]
    return TableView(
        _gap_table(list(map(label, columns)), gaps),
        Plot("Gap", reference=100 * gaps["overall"]["value"], span=(0,)),
        {"Gap": [links.counted_for(_group(first, one), _group(second, one)) for one in columns]},
    )


def _group(policy: str, column: Encounter) -> str:
    return f"{policy} {label(column)}"


def groups(study: StudyOf[ArchetypeDesign, ArchetypeAnalysis]) -> Groups:
    policies, columns = study.protocol["design"]["policies"], study.analysis["columns"]
    names = [[_group(policy, column)] for policy in policies for column in columns]
    return benches.trial_groups(study, layout(study.protocol), names)


def heat_map(study: StudyOf[ArchetypeDesign, ArchetypeAnalysis], stance: Stance) -> Grid:
    columns, rows = study.analysis["columns"], study.analysis["rows"]
    shown = [at for at, column in enumerate(columns) if column["stance"] == stance]

    def shade(policy: str, column: Encounter, score: Interval) -> Shade:
        return Shade(
            f"{score['value']:.0%}",
            4 * (score["value"] - 0.5),
            f"{policy} {label(column)}: {in_words(score, percent)}",
            links.counted_for(_group(policy, column)),
            benches.side_of(score, 0.5),
        )

    return Grid(
        stance,
        "Attack: the policy pilots the archetype"
        if stance == "attack"
        else "Defend: the policy faces it",
        [row["name"] for row in rows],
        [columns[at]["archetype"] or ANY for at in shown],
        [[shade(row["name"], columns[at], row["scores"][at]) for at in shown] for row in rows],
        [
            f"Scores against {study.protocol['design']['field']}. An arrow marks one that is "
            "clearly above or below a half."
        ],
    )


PAGES = KindPages(
    tables, headline, "kinds/archetype/pages.html", [heat_map, gaps_view], groups=groups
)

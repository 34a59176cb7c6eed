"""How an archetype bench is shown."""

from matchproof.publish import benches
from matchproof.publish.benches import bounded, cells, in_words, points, score_columns
from matchproof.publish.tables import Cell, Column, Table, percent
from matchproof.store.formats import Protocol
from matchproof.studies.kinds.archetype import STANCES, ArchetypeAnalysis, ColumnGaps
from matchproof.studies.kinds.archetype import Column as Matchup

ANY = "any setup"


def tables(protocol: Protocol, analysis: ArchetypeAnalysis) -> list[Table]:
    labels, rows = list(map(label, analysis["columns"])), analysis["rows"]
    scores: list[list[Cell]] = [
        [row["name"], name, *cells(score)]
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


def label(column: Matchup) -> str:
    return f"{'with' if column['stance'] == 'attack' else 'against'} {column['archetype'] or ANY}"


def finding(analysis: ArchetypeAnalysis) -> list[str]:
    gaps = analysis["comparison"]
    if analysis["repeats"] or not gaps:
        return [benches.REPEATS] * analysis["repeats"]
    first, second = (row["name"] for row in analysis["rows"])
    overall = (
        f"Over all columns, {first} less {second} is "
        f"{in_words(gaps['overall'], points, ' points')}."
    )
    spots = [
        f"{spot['policy']} has a blind spot {label(analysis['columns'][spot['column']])}: there "
        "the gap "
        "departs from the overall one by "
        f"{in_words(gaps['excesses'][spot['column']], points, ' points')}."
        for spot in gaps["blind_spots"]
    ]
    uniform = "No column stands out: as far as these games show, the gap is uniform."
    return [overall, *(spots or [uniform]), *[benches.UNREPLICATED] * gaps["unreplicated"]]


def _grid(protocol: Protocol, analysis: ArchetypeAnalysis) -> Table:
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
    forced = ["The archetype's side is made to play its key move."] * bool(design["committed"])
    columns = [Column("Policy"), Column("Stance"), *(Column(tag, percent) for tag in tags)]
    return Table(
        "archetypes", "Scores by archetype", columns, rows, [*finding(analysis), method, *forced]
    )


def _gap_table(labels: list[str], gaps: ColumnGaps) -> Table:
    spots = {spot["column"]: f"blind spot of {spot['policy']}" for spot in gaps["blind_spots"]}
    rows: list[list[Cell]] = [
        [name, *cells(gaps["differences"][at]), *cells(gaps["excesses"][at]), spots.get(at, "")]
        for at, name in enumerate(labels)
    ]
    excess = [Column(name, points) for name in ("Excess", "Excess low", "Excess high")]
    note = "The excess is a column's gap less the overall gap. Its intervals hold together."
    columns = [Column("Column"), *bounded("Gap", points), *excess, Column("Note")]
    return Table("gaps", "The first policy less the second", columns, rows, [note])

"""How a team bench is shown."""

from matchproof.publish.benches import REPEATS, cells, probe_tables, score_columns
from matchproof.publish.tables import Cell, Column, Table
from matchproof.store.formats import Protocol
from matchproof.studies.kinds.team import TeamAnalysis


def tables(protocol: Protocol, analysis: TeamAnalysis) -> list[Table]:
    ranking = analysis["ranking"]
    rows: list[list[Cell]] = [
        [
            "–".join(map(str, sorted({team["best_rank"], team["worst_rank"]}))),
            team["name"],
            ", ".join(team["tags"]),
            *cells(team["score"]),
        ]
        for team in ranking
    ]
    note = (
        f"{protocol['design']['policy']} plays both sides. The ranges of rank hold together, with "
        "95% confidence."
    )
    columns = [Column("Rank"), Column("Team"), Column("Tags"), *score_columns()]
    return [
        Table("ranking", "Teams", columns, rows, [REPEATS if analysis["repeats"] else note]),
        *probe_tables("Team", {team["name"]: team["probes"] for team in ranking}),
    ]

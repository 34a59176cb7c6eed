"""How a team bench is shown."""

from matchproof.kinds.team.analysis import TeamAnalysis
from matchproof.kinds.team.design import TeamDesign, TeamProtocol, layout
from matchproof.pages import links
from matchproof.pages.benches import REPEATS, probe_tables, score_columns, trial_groups
from matchproof.pages.kind import Groups, Headline, KindPages
from matchproof.pages.markup import counted
from matchproof.pages.measures import rank_range
from matchproof.pages.study import StudyOf
from matchproof.pages.table_view import Plot, TableView
from matchproof.pages.tables import Cell, Column, Table, ends, percent
from matchproof.stats.interval import are_level


def tables(protocol: TeamProtocol, analysis: TeamAnalysis) -> list[Table]:
    ranking = analysis["ranking"]
    rows: list[list[Cell]] = [
        [
            rank_range(team),
            team["name"],
            *ends(team["score"]),
            ", ".join(team["tags"]),
        ]
        for team in ranking
    ]
    note = (
        f"{protocol['design']['policy']} plays both sides. The ranges of rank hold together, with "
        "95% confidence."
    )
    columns = [Column("Rank"), Column("Team"), *score_columns(), Column("Tags")]
    return [
        Table("ranking", "Teams", columns, rows, [REPEATS if analysis["repeats"] else note]),
        *probe_tables("Team", {team["name"]: team["probes"] for team in ranking}),
    ]


def headline(study: StudyOf[TeamDesign, TeamAnalysis]) -> Headline:
    analysis, ranking = study.analysis, study.analysis["ranking"]
    contenders = sum(team["best_rank"] == 1 for team in ranking)
    doubt = f"{contenders} could each be first." if contenders > 1 else "No other could be first."
    is_shared = any(are_level(ranking[0]["score"], team["score"]) for team in ranking[1:])
    return Headline(
        f"In the hands of {study.protocol['design']['policy']}, teams score from "
        f"{percent(ranking[-1]['score']['value'])} to {percent(ranking[0]['score']['value'])}, "
        f"and {ranking[0]['name']} {'shares first place' if is_shared else 'scores most'}.",
        f"{doubt} Of {counted(analysis['ranked_pairs'], 'pair')} of teams, "
        f"{analysis['separated_pairs']:,} clearly differ.",
        subject=study.protocol["design"]["policy"],
    )


def teams_view(table: Table) -> TableView:
    matches = [links.counted_for(str(row[1])) for row in table.rows]
    plot = Plot("Score", reference=0.5, span=(0, 1), label=1)
    return TableView(table, plot, {"Team": matches, "Score": matches})


def groups(study: StudyOf[TeamDesign, TeamAnalysis]) -> Groups:
    design = study.protocol["design"]
    names = [[team] for team in design["teams"] for _ in range(2 * design["opponents"])]
    return trial_groups(study, layout(study.protocol), names)


PAGES = KindPages(tables, headline, "kinds/team/pages.html", [teams_view], groups=groups)

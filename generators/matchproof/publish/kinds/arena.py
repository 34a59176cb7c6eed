"""How an arena is shown."""

from collections.abc import Sequence

from matchproof.publish.tables import Column, Table, amount, percent, whole
from matchproof.store.formats import Protocol
from matchproof.studies.kinds.arena import ArenaAnalysis
from matchproof.studies.standings import Matchup


def tables(protocol: Protocol, analysis: ArenaAnalysis) -> list[Table]:
    ranking = Table(
        "ranking",
        protocol["title"],
        [
            Column("Rank"),
            Column("Player"),
            *(Column(name, percent) for name in ("Score", "Low", "High")),
        ],
        [
            [f"{row['best_rank']}–{row['worst_rank']}", row["name"], *row["score"].values()]  # type: ignore[list-item]
            for row in analysis["ranking"]
        ],
    )
    return [ranking, matchup_table(analysis["matchups"])]


def matchup_table(matchups: Sequence[Matchup]) -> Table:
    return Table(
        "matchups",
        "Direct matchups",
        [
            Column("Player"),
            Column("Opponent"),
            *(Column(name, percent) for name in ("Score", "Low", "High")),
            *(Column(name, whole) for name in ("Pairs", "Wins", "Draws", "Losses")),
            Column("Mean margin", amount),
            Column("Distinct games", whole),
        ],
        [
            [
                *(row["first"], row["second"]),
                *(row["score"]["value"], row["score"]["low"], row["score"]["high"]),
                *(row["pairs"], row["wins"], row["draws"], row["losses"]),
                *(row["mean_margin"], row["distinct_games"]),
            ]
            for row in matchups
        ],
    )

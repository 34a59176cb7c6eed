"""The tables of two-seat results."""

from collections.abc import Mapping, Sequence
from typing import cast

from matchproof.pages.tables import (
    Cell,
    Column,
    Table,
    amount,
    ends,
    interval_columns,
    percent,
    signed,
    whole,
)
from matchproof.pages.training import training_tables
from matchproof.stats.ranking import Place
from matchproof.store.formats import Protocol
from matchproof.studies.standings import Ladder, Matchup, Standing, Standings

PROFILE = {
    "against_ranked": "Against ranked players",
    "against_baselines": "Against baselines",
    "against_top_quarter": "Against the top quarter",
    "worst_opponent": "Worst opponent",
    "weaker_side": "Weaker seat",
    "worst_block": "Worst seed",
}
DESCRIPTIVE = "These describe, have no intervals, and never change the ranking. Higher is better."
REPEATED = (
    "Where every seed gave the same games, that is one observation and gets no interval. "
    "Seeded openings or sampled play would vary them."
)
UNEVEN = "Not every pair met, so scores rest on different opponents. Compare players by Elo too."


def tables(protocol: Protocol, analysis: Standings) -> list[Table]:
    ladders = zip(("elo", "elo-middle"), analysis["ladders"], strict=False)
    found = [
        ranking_table(protocol["title"], analysis),
        matchup_table(analysis["matchups"]),
        *(ladder_table(key, ladder) for key, ladder in ladders),
        profile_table(analysis),
        cycle_table(analysis),
        without_table(analysis),
        *training_tables(analysis, percent),
    ]
    return [table for table in found if table.rows]


def rank_range(place: Place) -> str:
    best, worst = place["best_rank"], place["worst_rank"]
    return str(best) if best == worst else f"{best}–{worst}"


def ranking_table(title: str, analysis: Standings) -> Table:
    notes = [
        "Score is the share of games won, a draw counting half, with its 95% interval. "
        "Rank ranges hold for all players at once.",
        "Band is the gap to the leader that chance could explain.",
    ]
    notes += [UNEVEN] * (0 < analysis["ranked_matchups"] < analysis["ranked_pairs"])
    notes += [REPEATED] * any(matchup["repeats"] for matchup in analysis["matchups"])
    return Table(
        "ranking",
        title,
        [
            *(Column("Rank"), Column("Player"), *interval_columns("Score", percent)),
            Column("Band", percent),
            *(Column(heading, whole) for heading in ("Wins", "Draws", "Losses", "Forfeits")),
        ],
        [
            [
                *(rank_range(row), row["name"], *ends(row["score"])),
                row["band"][0] if at else None,
                *(row["wins"], row["draws"], row["losses"], row["forfeits"]),
            ]
            for at, row in enumerate(analysis["ranking"])
        ],
        notes,
    )


def matchup_table(matchups: Sequence[Matchup]) -> Table:
    return Table(
        "matchups",
        "Direct matchups",
        [
            *(Column("Player"), Column("Opponent"), *interval_columns("Score", percent)),
            *(Column(heading, whole) for heading in ("Pairs", "Wins", "Draws", "Losses")),
            *(Column("Mean margin", signed(amount)), Column("Distinct games", whole)),
        ],
        [
            [
                *(row["first"], row["second"], *ends(row["score"])),
                *(row["pairs"], row["wins"], row["draws"], row["losses"]),
                *(row["mean_margin"], row["distinct_games"] or None),
            ]
            for row in matchups
        ],
    )


def ladder_table(key: str, ladder: Ladder) -> Table:
    ratings = ladder["ratings"]
    bounded = (
        "Where one bound alone is given, the games leave the rating open on the other side, "
        "and any single figure would come from the prior."
    )
    return Table(
        key,
        f"Elo, with {ladder['anchor']} at 0",
        [Column("Player"), *interval_columns("Elo", whole)],
        [
            [one["name"], None if one["prior_dependent"] else value, low, high]
            for one in ratings
            for value, low, high in [ends(one["elo"])]
        ],
        ["Intervals are 95%.", *[bounded] * any(one["prior_dependent"] for one in ratings)],
    )


def profile_values(standing: Standing) -> list[float | None]:
    profile = cast(Mapping[str, float | None], standing["profile"])
    return [profile[key] for key in PROFILE]


def profile_table(analysis: Standings) -> Table:
    return Table(
        "profiles",
        "Six views of each player's score",
        [Column("Player"), *(Column(heading, percent) for heading in PROFILE.values())],
        [[row["name"], *profile_values(row)] for row in analysis["ranking"]],
        [DESCRIPTIVE],
    )


def cycle_table(analysis: Standings) -> Table:
    columns = [Column("Player"), Column("Beats"), Column("Which beats")]
    notes = ["The third beats the first. Each win has its whole interval above a half."]
    return Table("cycles", "Cycles", columns, analysis["cycles"], notes)


def without_table(analysis: Standings) -> Table:
    opinions = [
        {place["name"]: rank_range(place) for place in opinion["ranking"]}
        for opinion in analysis["without"]
    ]
    rows: list[list[Cell]] = [
        [row["name"], rank_range(row), *(ranks.get(row["name"]) for ranks in opinions)]
        for row in analysis["ranking"]
    ]
    headings = [f"Without {opinion['method']}" for opinion in analysis["without"]]
    return Table(
        "without",
        "Rank ranges with each training method left out",
        [*map(Column, ("Player", "With all", *headings))],
        rows if opinions else [],
    )

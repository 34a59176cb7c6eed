"""The tables of two-seat results."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import cast

from matchproof.pages.copies import copies_in_words
from matchproof.pages.markup import counted
from matchproof.pages.measures import (
    FORFEITS,
    HEADINGS,
    disagreement,
    places_table,
    rank_range,
    shown_as,
)
from matchproof.pages.standings.duel import duel_of
from matchproof.pages.tables import (
    Cell,
    Column,
    Table,
    amount,
    ends,
    interval_columns,
    percent,
    rounded,
    signed,
)
from matchproof.pages.training import training_tables
from matchproof.stats.interval import NOISE
from matchproof.store.formats import Protocol
from matchproof.studies.matchups import Matchup, facing, lead_of, score_of
from matchproof.studies.results import RankBy, measure_of, other_measure
from matchproof.studies.standings import Ladder, Standing, Standings, missing_pairings

PROFILE = {
    "against_ranked": "Against ranked players",
    "against_baselines": "Against baselines",
    "against_top_quarter": "Against the top quarter",
    "worst_opponent": "Worst opponent",
    "weaker_side": "Weaker seat",
    "worst_block": "Worst seed",
}
DESCRIPTIVE = "These describe, have no intervals, and never change the ranking. Higher is better."
BAND = "Band is the gap to the leader that chance could explain."
REPEATED = (
    "Where every seed gave the same games, that is one observation and gets no interval. "
    "Seeded openings or sampled play would vary them."
)
UNEVEN = "Scores rest on different opponents, so they do not compare."
FIELD = "A higher score means only that a player scores more against this field."
RATED_COUNTS = ("Wins", "Draws", "Losses")


def ranked_order(analysis: Standings) -> list[Standing]:
    """A score against easier opponents is no better for being higher, so Elo may set the order."""
    ratings = analysis["ladders"][0]["ratings"] if missing_pairings(analysis) else []
    place = {rating["name"]: at for at, rating in enumerate(ratings)}
    return sorted(analysis["ranking"], key=lambda row: place.get(row["name"], len(place)))


def contrary(analysis: Standings, player: str | None = None) -> list[Matchup]:
    """The matchups in which the player with the higher score trails, from that player's side.

    They go by its rank, the deepest deficit first. Unlike upsets, they need not be clear.
    With a `player`, only its own matchups are given.
    """
    if missing_pairings(analysis):
        return []
    scores = {row["name"]: row["score"]["value"] for row in analysis["ranking"]}
    found: list[tuple[float, float, Matchup]] = []
    for met in analysis["matchups"]:
        pair = met["first"], met["second"]
        if player in (None, *pair) and pair[0] in scores and pair[1] in scores:
            own = facing(met, max(pair, key=scores.__getitem__))
            lead, level = lead_of(own)
            if (
                scores[own["first"]] > scores[own["second"]] + 1e-9
                and lead["value"] < level - NOISE
            ):
                found.append((-round(scores[own["first"]], 9), round(lead["value"], 9), own))
    return [own for _, _, own in sorted(found, key=lambda row: row[:2])]


def field_notes(analysis: Standings) -> list[str]:
    """What goes beside scores and matchups where the two point different ways."""
    if not (found := contrary(analysis)):
        return []
    others = f", as the higher player does in {counted(len(found) - 1, 'other pairing')}"
    first, second = found[0]["first"], found[0]["second"]
    return [f"{FIELD} Head to head, {first} trails {second}{others if found[1:] else ''}."]


def copies_notes(analysis: Standings) -> list[str]:
    copies = analysis.get("copies")
    return [copies_in_words(copies, analysis["ranking"])] if copies else []


def duel_notes(analysis: Standings) -> list[str]:
    if not (duel := duel_of(analysis)):
        return []
    return [f"{duel.matchup['first']} against {duel.matchup['second']}: {duel.in_words()}"]


def _meaning(analysis: Standings) -> str:
    if measure_of(analysis) == "points":
        return "Points are the mean of a match, over all opponents"
    for row in analysis["ranking"]:
        share = (row["wins"] + row["draws"] / 2) / (row["wins"] + row["draws"] + row["losses"])
        if abs(share - row["score"]["value"]) > 1e-9:
            # Some opponents were met more often than others, or some blocks were larger.
            alike = "opponent" if analysis["matchups"][1:] else "block of games"
            return f"Score is the mean result, a draw counting half and every {alike} the same"
    return "Score is the share of games won, a draw counting half"


def schedule_limits(analysis: Standings) -> list[str]:
    found, ladder = [], analysis["ladders"][0]
    if missing := missing_pairings(analysis):
        found.append(
            f"The schedule is incomplete: {counted(missing, 'pairing')} never "
            "met. Scores rest on different opponents, so there are no ranks. Elo allows for that, "
            "if each player has one strength against all."
        )
    played = {one[side] for one in analysis["matchups"] for side in ("first", "second")}
    if unlinked := played - {rating["name"] for rating in ladder["ratings"]}:
        found.append(
            f"No chain of matches links {counted(len(unlinked), 'player')} to "
            f"{ladder['anchor']}, which leaves them without an Elo."
        )
    return found


def tables(protocol: Protocol, analysis: Standings) -> list[Table]:
    ladders = zip(("elo", "elo-middle"), analysis["ladders"], strict=False)
    uneven = missing_pairings(analysis) > 0
    first = (rating_table if uneven else ranking_table)(protocol["title"], analysis)
    found = [
        replace(first, notes=[*first.notes, *schedule_limits(analysis)]),
        replace(matchup_table(analysis["matchups"]), notes=field_notes(analysis)),
        *(ladder_table(key, ladder) for key, ladder in ladders),
        profile_table(analysis),
        cycle_table(analysis),
        without_table(analysis),
        places_table(other_measure(measure_of(analysis)), analysis.get("other_ranking", [])),
        *(
            replace(table, notes=[*table.notes, UNEVEN]) if uneven else table
            for table in training_tables(analysis, shown_as(measure_of(analysis)))
        ),
    ]
    return [table for table in found if table.rows]


def ranking_table(title: str, analysis: Standings) -> Table:
    rank_by = measure_of(analysis)
    notes = [
        *duel_notes(analysis),
        f"{_meaning(analysis)}, with its 95% interval. Rank ranges hold for all players at once.",
        BAND,
        *field_notes(analysis),
        *copies_notes(analysis),
    ]
    if any(matchup["repeats"] for matchup in analysis["matchups"]):
        notes.append(REPEATED)
    if rank_by == "points" and any(row["forfeits"] for row in analysis["ranking"]):
        notes.append(FORFEITS)
    if pairs := analysis.get("disagreements"):
        notes.append(disagreement(rank_by, pairs))
    return Table(
        "ranking",
        title,
        [
            *(Column("Rank"), Column("Player")),
            *interval_columns(HEADINGS[rank_by], shown_as(rank_by)),
            Column("Band", shown_as(rank_by)),
            *(Column(heading, rounded) for heading in ("Wins", "Draws", "Losses", "Forfeits")),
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


def rating_table(title: str, analysis: Standings) -> Table:
    """In place of the ranking, where players met different opponents."""
    ladder = ladder_table("elo", analysis["ladders"][0])
    rated = {row[0]: row[1:] for row in ladder.rows}
    counts = (Column(heading, rounded) for heading in RATED_COUNTS)
    rows = [
        [
            *(row["name"], *rated.get(row["name"], [None] * 3)),
            *(row["wins"], row["draws"], row["losses"]),
        ]
        for row in ranked_order(analysis)
    ]
    notes = [f"{ladder.title}.", *ladder.notes, *copies_notes(analysis)]
    if any(matchup["repeats"] for matchup in analysis["matchups"]):
        notes.append(REPEATED)
    return Table("ranking", title, [*ladder.columns, *counts], rows, notes)


def matchup_table(matchups: Sequence[Matchup]) -> Table:
    by_points = any("points" in matchup for matchup in matchups)
    scores = interval_columns("Points", amount) if by_points else interval_columns("Score", percent)
    return Table(
        "matchups",
        "Direct matchups",
        [
            *(Column("Player"), Column("Opponent"), *scores),
            *(Column(heading, rounded) for heading in ("Pairs", "Wins", "Draws", "Losses")),
            *(Column("Mean margin", signed(amount)), Column("Distinct games", rounded)),
        ],
        [
            [
                *(row["first"], row["second"], *ends(score_of(row))),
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
        [Column("Player"), *interval_columns("Elo", rounded)],
        [
            [one["name"], None if one["prior_dependent"] else value, low, high]
            for one in ratings
            for value, low, high in [ends(one["elo"])]
        ],
        [
            "Intervals are 95%.",
            *([bounded] if any(one["prior_dependent"] for one in ratings) else []),
        ],
    )


def profile_values(analysis: Standings, standing: Standing) -> list[float | None]:
    profile = cast(Mapping[str, float | None], standing["profile"])
    if missing_pairings(analysis):
        profile = {**profile, "against_top_quarter": None}
    return [profile[key] for key in PROFILE]


def profile_measure(analysis: Standings) -> RankBy:
    """Before version 3 of the analysis, profiles count wins whatever the study ranks by."""
    return analysis.get("profile_by", "wins")


def profile_notes(analysis: Standings) -> list[str]:
    if measure_of(analysis) == "wins":
        return [DESCRIPTIVE]
    return [DESCRIPTIVE, f"They count {profile_measure(analysis)}."]


def profile_table(analysis: Standings) -> Table:
    show, notes = shown_as(profile_measure(analysis)), profile_notes(analysis)
    return Table(
        "profiles",
        "Six views of each player's score",
        [Column("Player"), *(Column(heading, show) for heading in PROFILE.values())],
        [[row["name"], *profile_values(analysis, row)] for row in ranked_order(analysis)],
        [*notes, UNEVEN] if missing_pairings(analysis) else notes,
    )


def cycle_table(analysis: Standings) -> Table:
    columns = [Column("Player"), Column("Beats"), Column("Which beats")]
    clear = "its whole interval above a half"
    if measure_of(analysis) == "points":
        clear = "a margin of points whose whole interval is above 0"
    notes = [f"The third beats the first. Each win has {clear}."]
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
        rows if opinions and not missing_pairings(analysis) else [],
    )

"""Wins and points as two ways to rank: how each reads, and what to say where they disagree."""

from collections.abc import Callable, Sequence

from matchproof.pages.tables import Column, Table, amount, ends, interval_columns, percent
from matchproof.stats.ranking import Place
from matchproof.studies.results import RankBy, other_measure

HEADINGS = {"wins": "Score", "points": "Points"}
FORFEITS = (
    "Whoever forfeits takes the fewest points that the study saw in that seat, and its rivals take "
    "the most."
)


def shown_as(rank_by: RankBy) -> Callable[[float], str]:
    return amount if rank_by == "points" else percent


def rank_range(place: Place) -> str:
    best, worst = place["best_rank"], place["worst_rank"]
    return str(best) if best == worst else f"{best}–{worst}"


def places_table(measure: RankBy, places: Sequence[Place]) -> Table:
    """The ranking by the measure that does not count."""
    scores = interval_columns(HEADINGS[measure], shown_as(measure))
    return Table(
        f"by-{measure}",
        f"Ranked by {measure}",
        [Column("Rank"), Column("Player"), *scores],
        [[rank_range(row), row["name"], *ends(row["score"])] for row in places],
    )


def disagreement(
    rank_by: RankBy, pairs: Sequence[Sequence[str]], remedy: str = 'set rank_by = "{}"'
) -> str:
    (ahead, behind), other = pairs[0], other_measure(rank_by)
    words = (
        f"Wins and points disagree. {ahead} is clearly ahead of {behind} by {rank_by}, and clearly "
        f"behind it by {other}."
    )
    if pairs[1:]:
        words += f" So it is for {len(pairs):,} pairs in all."
    return f"{words} If {other} are what the game is played for, {remedy.format(other)}."

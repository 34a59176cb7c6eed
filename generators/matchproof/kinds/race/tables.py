"""A race's finding in words, and its tables. `compare --find` shares them."""

from collections.abc import Callable, Sequence

from matchproof.kinds.race.analysis import Racer, RaceResults
from matchproof.pages.measures import shown_as
from matchproof.pages.table_view import bounds
from matchproof.pages.tables import (
    Caveat,
    Column,
    Table,
    amount,
    bounded_columns,
    ends,
    interval_columns,
    points,
    rounded,
    signed,
)
from matchproof.studies.results import measure_of

LEAD, UNTIL = "Could lead by", "Until match"
OUTCOMES = {
    "found": "best",
    "in": "still in",
    "out": "out",
    "baseline": "baseline",
}
_FLATTERED = Caveat(
    "Scores in the race chose the leaders, and so flatter them. Quote the score on fresh seeds."
)
_UNSETTLED = {
    "budget": "Its budget of {budget:,} matches ran out. A larger budget or margin would go on.",
    "seeds": "Its seeds ran out. A longer range of seeds, or a larger margin, would go on.",
    "paused": "It stopped early, because some matches failed or were not played.",
    "settled": "These results do not rule out every player that the race dropped.",
}


def score_format(results: RaceResults) -> Callable[[float], str]:
    return shown_as(measure_of(results))


def margin_in_words(results: RaceResults) -> str:
    by_wins = measure_of(results) == "wins"
    size = f"{100 * results['within']:.4g}" if by_wins else f"{results['within']:,.10g}"
    return f"{size} {'percentage ' if by_wins else ''}point{'' if size == '1' else 's'}"


def names_in_words(names: Sequence[str]) -> str:
    if len(names) > 6:
        return f"{', '.join(names[:5])} and {len(names) - 5:,} more"
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def still_in(results: RaceResults) -> list[str]:
    return [one["name"] for one in results["racers"] if one["outcome"] in ("found", "in")]


def finding(results: RaceResults) -> str:
    found, count = results["found"], len(results["order"])
    names, several = names_in_words(found), len(found) > 1
    if not results["settled"]:
        return (
            f"{names} lead{'' if several else 's'}, but the race is not settled: "
            f"{len(still_in(results)):,} of {count:,} players are still in."
        )
    best = f"are the best {len(found):,}" if several else "is the best"
    return f"{names} {best} of {count:,} players, to within {margin_in_words(results)}."


def how_sure(results: RaceResults) -> str:
    if not results["settled"]:
        return _UNSETTLED[results["ending"]].format(**results)
    found = results["found"]
    whom = f"any of the best {len(found):,}" if found[1:] else found[0]
    return (
        f"With 95% confidence, no other player is ahead of {whom} by {margin_in_words(results)} "
        "or more. That holds although the scores were checked after every round."
    )


def cost_in_words(results: RaceResults) -> str:
    count, taken = len(results["rounds"]), results["rounds"][-1]["matches"]
    words = f"The race itself took {taken:,} matches in {count:,} round{'s' if count > 1 else ''}."
    if results["round_robin"] == taken:
        return words
    return (
        f"{words} A round robin that measured the leaders as closely would have needed "
        f"{results['round_robin']:,}."
    )


def fresh_in_words(results: RaceResults) -> list[str]:
    show = score_format(results)
    return [
        f"On {one['seeds']:,} fresh seeds, {one['name']} scores {show(one['score']['value'])} "
        f"({bounds(one['score']['low'], one['score']['high'], show)})."
        for one in results["fresh"]
    ]


def outcome_in_words(results: RaceResults, racer: Racer) -> str:
    leading = racer["outcome"] == "found" and not results["settled"]
    return "leading" if leading else OUTCOMES[racer["outcome"]]


def _lead_column(results: RaceResults) -> Column:
    return Column(LEAD, points if measure_of(results) == "wins" else signed(amount))


def _finding_table(results: RaceResults) -> Table:
    columns = [Column("Player"), Column("Outcome"), Column(UNTIL, rounded)]
    columns += [*bounded_columns("Score in the race", score_format(results)), _lead_column(results)]
    rows = [
        (
            *(one["name"], outcome_in_words(results, one)),
            *(results["rounds"][one["rounds"] - 1]["matches"], *ends(one["score"])),
            one["most_ahead"],
        )
        for one in results["racers"]
    ]
    notes = [how_sure(results), *fresh_in_words(results), cost_in_words(results), _FLATTERED]
    return Table("race", finding(results).removesuffix("."), columns, rows, notes)


def _scores_table(results: RaceResults) -> Table:
    unit = "percentage points" if measure_of(results) == "wins" else "points"
    scores = interval_columns("Score", score_format(results))
    return Table(
        "scores",
        "Scores in the race",
        [Column("Player"), *scores, _lead_column(results), Column("Rounds", rounded)],
        [
            (one["name"], *ends(one["score"]), one["most_ahead"], one["rounds"])
            for one in results["racers"]
        ],
        [
            "Each interval is 95% for that player alone, and holds whenever it left.",
            f"“{LEAD}” is the most, in {unit}, by which it could be ahead of those that stayed. "
            "Below 0, it is clearly behind.",
            _FLATTERED,
        ],
    )


def race_tables(results: RaceResults) -> list[Table]:
    """The fresh scores come before the others, so that a winner's model card quotes them."""
    rounds = Table(
        "rounds",
        "The rounds",
        [Column(one, rounded) for one in ("Round", "Contenders", "Sweeps", "Matches so far")],
        [
            (number, one["contenders"], one["sweeps"], one["matches"])
            for number, one in enumerate(results["rounds"], 1)
        ],
        ["In a sweep, each contender plays the whole field once, or one game if it plays alone."],
    )
    fresh = Table(
        "fresh",
        "On fresh seeds",
        [
            Column("Player"),
            *interval_columns("Score", score_format(results)),
            Column("Seeds", rounded),
        ],
        [(one["name"], *ends(one["score"]), one["seeds"]) for one in results["fresh"]],
        ["These seeds were played after the race ended, and had no part in its result."],
    )
    tables = [_finding_table(results), fresh, _scores_table(results), rounds]
    return [table for table in tables if table.rows]

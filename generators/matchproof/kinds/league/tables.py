"""A league's tables, and the words for its numbers."""

from collections.abc import Callable

from matchproof.kinds.league.analysis import CheckpointRating, LeagueAnalysis, RunProgress
from matchproof.kinds.league.design import LeagueProtocol
from matchproof.kinds.league.schedule import Fixtures
from matchproof.pages.benches import REPEATS
from matchproof.pages.planning import unseen
from matchproof.pages.table_view import bounds
from matchproof.pages.tables import (
    Cell,
    Column,
    Table,
    amount,
    ends,
    interval_columns,
    percent,
    printable,
    rounded,
    signed,
)
from matchproof.stats.estimate import best_first
from matchproof.stats.interval import Interval, above, below
from matchproof.studies.claims import ENOUGH_SEEDS, TOO_FEW_SEEDS

Show = Callable[[float], str]
PRIOR = (
    "An Elo with one bound rests on the prior, because one side of some meeting hardly ever "
    "scores. Set anchor to a closer rival to measure it."
)


class Wording:
    """What a league's numbers are, which depends on its seating and on what it counts."""

    def __init__(self, protocol: LeagueProtocol) -> None:
        fixtures, design = Fixtures(protocol), protocol["design"]
        self.rivals, self.alone, self.anchor = fixtures.rivals, fixtures.alone, design.get("anchor")
        self.by_wins = by_wins = design["rank_by"] == "wins"
        self.score: Show = percent if by_wins else signed(amount) if self.alone else amount
        """Against a baseline."""
        self.strength = "Elo" if self.anchor else "Score" if by_wins else "Points"
        self.show: Show = rounded if self.anchor else percent if by_wins else amount
        self.measure = f"Mean {self.strength.lower()}" + (
            "" if self.alone else " against the baselines"
        )
        if self.anchor:
            self.measure = f"Elo above {self.anchor}"
        direct = "Score" if by_wins else "Margin"
        self.versus = direct if self.rivals else "Lead"
        """Beside another checkpoint."""
        self.show_versus: Show = (
            percent if self.versus == "Score" else signed(percent if by_wins else amount)
        )
        self.even = 0.5 if self.versus == "Score" else 0

    def against(self, baseline: str) -> str:
        if self.alone:
            return f"Lead over {baseline}"
        return f"{'Score' if self.by_wins else 'Points'} against {baseline}"

    def gap(self, value: float) -> str:
        unit = {"Elo": " Elo", "Points": " points"}.get(self.strength, "")
        return self.show(abs(value)) + unit


def steps_of(protocol: LeagueProtocol) -> dict[str, int | None]:
    return {entry["name"]: entry.get("step") for entry in protocol["players"]}


def in_words(estimate: Interval, show: Show) -> str:
    return f"{show(estimate['value'])} ({bounds(estimate['low'], estimate['high'], show)})"


def trend(run: RunProgress) -> str:
    if run["gain"] is None:
        return "one checkpoint"
    if above(run["gain"], 0):
        return "gained"
    return "fell back" if below(run["gain"], 0) else "no clear change"


def contenders(analysis: LeagueAnalysis) -> list[CheckpointRating]:
    """The best-rated first; of equals, the latest."""
    rows = [row for row in reversed(analysis["checkpoints"]) if row["could_be_best"]]
    return [rows[at] for at in best_first([round(row["strength"]["value"], 6) for row in rows])]


def finalists(analysis: LeagueAnalysis, fewest: int) -> list[str]:
    """Those that could be best, with the next best-rated if that makes too few to race."""
    rows = analysis["checkpoints"][::-1]
    rows.sort(key=lambda row: (not row["could_be_best"], -round(row["strength"]["value"], 6)))
    return [row["name"] for row in rows[: max(len(contenders(analysis)), fewest)]]


def arrival_line(protocol: LeagueProtocol, analysis: LeagueAnalysis, name: str) -> str:
    wording, step = Wording(protocol), steps_of(protocol)[name]
    row = next(row for row in analysis["checkpoints"] if row["name"] == name)
    parts = [name, *([] if step is None else [f"step {step:,}"])]
    parts.append(f"{wording.strength} {in_words(row['strength'], wording.show)}")
    word = "over" if wording.alone else "against"
    for one in row["baselines"]:
        parts.append(f"{wording.score(one['score']['value'])} {word} {one['name']}")
    if row["loses_to"]:
        parts.append(f"loses to its ancestors: {', '.join(row['loses_to'])}")
    elif name == analysis["best"] and analysis["checkpoints"][1:]:
        parts.append("best so far")
    return printable("  ".join(parts))


def checkpoints_table(protocol: LeagueProtocol, analysis: LeagueAnalysis) -> Table:
    wording, steps, rows = Wording(protocol), steps_of(protocol), analysis["checkpoints"]

    def note(row: CheckpointRating) -> str | None:
        found = {"could be best": row["could_be_best"], "loses to an ancestor": row["loses_to"]}
        return ", ".join(words for words in found if found[words]) or None

    columns = [Column("Checkpoint"), Column("Step", rounded)]
    columns += interval_columns(wording.strength, wording.show)
    columns += [Column(wording.against(one["name"]), wording.score) for one in rows[0]["baselines"]]
    cells: list[list[Cell]] = [
        [
            *(row["name"], steps[row["name"]], *ends(row["strength"])),
            *(one["score"]["value"] for one in row["baselines"]),
            note(row),
        ]
        for row in reversed(rows)
    ]
    title = "Every checkpoint, the latest first"
    return Table("checkpoints", title, [*columns, Column("Note")], cells, notes(wording, analysis))


def notes(wording: Wording, analysis: LeagueAnalysis) -> list[str]:
    found = [f"{wording.measure}, with 95% intervals that each hold alone."]
    strengths = (row["strength"] for row in analysis["checkpoints"])
    if any((one["low"] is None) != (one["high"] is None) for one in strengths):
        found.append(PRIOR)
    if wording.alone:
        found.append(unseen(analysis["blocks"]))
        if analysis["blocks"] < ENOUGH_SEEDS:
            found.append(TOO_FEW_SEEDS)
    return [*found, REPEATS] if analysis["repeats"] else found


def runs_table(protocol: LeagueProtocol, analysis: LeagueAnalysis) -> Table:
    wording = Wording(protocol)
    columns = [*map(Column, ("Run", "Latest", "Since"))]
    columns += [*interval_columns("Gain", signed(wording.show)), Column("Verdict")]
    rows = [
        (run["name"], run["checkpoints"][-1], run["since"], *gain, trend(run))
        for run in analysis["runs"]
        for gain in [ends(run["gain"]) if run["gain"] else (None, None, None)]
    ]
    words = "Elo" if wording.anchor else wording.measure.lower()
    note = f"In {words}, with a 95% interval. A stretch is an eighth to a quarter of its run."
    return Table("stretches", "What the last stretch gained", columns, rows, [note])


def contenders_table(protocol: LeagueProtocol, analysis: LeagueAnalysis) -> Table:
    wording, steps = Wording(protocol), steps_of(protocol)
    columns = [Column("Checkpoint"), Column("Step", rounded)]
    columns += interval_columns(wording.strength, wording.show)
    rows = [
        (one["name"], steps[one["name"]], *ends(one["strength"])) for one in contenders(analysis)
    ]
    note = "Every other checkpoint is clearly behind the first of these."
    return Table("contenders", "Checkpoints that could be best", columns, rows, [note])


def regressions_table(protocol: LeagueProtocol, analysis: LeagueAnalysis) -> Table:
    wording = Wording(protocol)
    columns = [Column("Checkpoint"), Column("Ancestor")]
    rows = [
        (row["name"], one["name"], *ends(one["score"]))
        for row in reversed(analysis["checkpoints"])
        for one in row["earlier"]
        if one["name"] in row["loses_to"]
    ]
    return Table(
        "regressions",
        "Checkpoints that lose to their ancestors",
        [*columns, *interval_columns(wording.versus, wording.show_versus)],
        rows,
        ["Only losses too clear for chance are listed, allowing for every comparison made."],
    )


def tables(protocol: LeagueProtocol, analysis: LeagueAnalysis) -> list[Table]:
    makers = (checkpoints_table, runs_table, contenders_table, regressions_table)
    return [table for make in makers if (table := make(protocol, analysis)).rows]

"""A suite's tables. An unaudited method is marked in its name, which every view shows."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from matchproof.kinds.suite.analysis import AGGREGATES, Aggregate, MethodResult, SuiteAnalysis
from matchproof.kinds.suite.design import SuiteProtocol
from matchproof.kinds.suite.wording import (
    HEADINGS,
    caveats,
    credit_note,
    fewest_runs,
    interval_note,
    is_human_normalised,
    is_raw,
    label,
    labels,
    methods_with_every_task,
    mode_notes,
    omissions,
    reference_note,
    runs_in_words,
)
from matchproof.pages.tables import (
    Cell,
    Column,
    Table,
    amount,
    bounded_columns,
    ends,
    interval_columns,
    percent,
    rounded,
    signed,
)
from matchproof.stats.interval import Interval

_TASKS_ACROSS = 5
_MEANINGS = {
    "iqm": "IQM is the mean of the middle half of all runs' normalised scores.",
    "mean": "The mean of the tasks' mean normalised scores.",
    "median": "The median of the tasks' mean normalised scores.",
    "optimality_gap": "How far the mean run falls short of the high reference. Less is better.",
}


def tables(protocol: SuiteProtocol, analysis: SuiteAnalysis) -> list[Table]:
    found = [
        _results(analysis),
        _aggregates(analysis),
        *(_aggregate(analysis, key) for key in AGGREGATES),
        _improvement(analysis),
        _differences(analysis),
        _profiles(analysis),
        _curves(analysis),
        _tasks(analysis),
        _references(analysis),
        _runs(analysis),
    ]
    said = [*caveats(analysis), *mode_notes(analysis)]
    return [replace(table, notes=[*table.notes, *said]) for table in found if table.rows]


def tasks_go_across(analysis: SuiteAnalysis) -> bool:
    """A page is taller than it is wide."""
    return len(analysis["tasks"]) <= max(_TASKS_ACROSS, len(analysis["methods"]))


def _cells(estimates: Sequence[Interval | None]) -> Iterator[Cell]:
    for estimate in estimates:
        yield from ends(estimate) if estimate else (None, None, None)


def _best_note(marked: bool, analysis: SuiteAnalysis) -> list[str]:
    if marked:
        return ["* marks a method whose lead over every other has an interval that excludes 0."]
    several = analysis["methods"][1:] and fewest_runs(analysis["methods"]) > 1
    return ["No method is clearly ahead of all the others, so none is marked."] if several else []


def _results(analysis: SuiteAnalysis) -> Table:
    methods, tasks = analysis["methods"], analysis["tasks"]
    grid = [[one and one["score"] for one in method["tasks"]] for method in methods]
    places, bests = [task["name"] for task in tasks], [task["best"] for task in tasks]
    notes = [f"Mean score over {runs_in_words(methods)}.", interval_note(methods)]
    if methods_with_every_task(analysis):
        places, bests = [*places, "IQM"], [*bests, analysis["best"]["iqm"]]
        grid = [[*row, method["iqm"]] for row, method in zip(grid, methods, strict=True)]
        notes += [_MEANINGS["iqm"], reference_note(analysis)]
    names = [method["name"] for method in methods]
    marked = [(names.index(best), at) for at, best in enumerate(bests) if best is not None]
    corner, down, across = "Method", [*map(label, methods)], places
    if not tasks_go_across(analysis):
        corner, down, across = "Task", across, down
        grid, marked = [*map(list, zip(*grid, strict=True))], [one[::-1] for one in marked]
    return Table(
        "results",
        "Methods by tasks",
        [Column(corner), *(one for heading in across for one in bounded_columns(heading, amount))],
        [[name, *_cells(row)] for name, row in zip(down, grid, strict=True)],
        [*notes, *_best_note(bool(marked), analysis), *omissions(analysis)],
        {(row, 1 + 3 * column) for row, column in marked},
    )


def _aggregates(analysis: SuiteAnalysis) -> Table:
    methods = methods_with_every_task(analysis)
    marked = {
        (row, 1 + 3 * at)
        for row, method in enumerate(methods)
        for at, key in enumerate(AGGREGATES)
        if analysis["best"][key] == method["name"]
    }
    scale = "Human-normalised" if is_human_normalised(analysis) else "Normalised"
    columns = [one for key in AGGREGATES for one in bounded_columns(HEADINGS[key], amount)]
    return Table(
        "aggregates",
        f"{scale} scores over all tasks",
        [Column("Method"), *columns],
        [[label(method), *_cells([method[key] for key in AGGREGATES])] for method in methods],
        [
            *(interval_note(methods), reference_note(analysis), "A smaller gap is better."),
            *(*_best_note(bool(marked), analysis), *omissions(analysis)),
        ],
        marked,
    )


def _aggregate(analysis: SuiteAnalysis, key: Aggregate) -> Table:
    methods = methods_with_every_task(analysis)
    notes = [_MEANINGS[key], interval_note(methods)]
    return Table(
        key.replace("_", "-"),
        f"{HEADINGS[key]} over all tasks",
        [Column("Method"), *interval_columns(HEADINGS[key], amount)],
        [[label(method), *_cells([method[key]])] for method in methods],
        [*notes, reference_note(analysis)] if key == "iqm" else notes,
    )


def _improvement(analysis: SuiteAnalysis) -> Table:
    name = labels(analysis)
    return Table(
        "improvement",
        "Probability of improvement",
        [Column("Pair"), *interval_columns("Probability", percent)],
        [
            [f"{name[pair['first']]} over {name[pair['second']]}", *ends(pair["improvement"])]
            for pair in analysis["pairs"]
        ],
        [
            "The chance that a run of the first beats one of the second on a task, however "
            "narrowly. A tie counts half.",
            interval_note(methods_with_every_task(analysis)),
        ],
    )


def _differences(analysis: SuiteAnalysis) -> Table:
    name = labels(analysis)
    return Table(
        "differences",
        "Differences in IQM",
        [Column("Pair"), *interval_columns("Difference", signed(amount))],
        [
            [f"{name[pair['first']]} minus {name[pair['second']]}", *ends(pair["iqm_difference"])]
            for pair in analysis["pairs"]
        ],
        ["Each interval holds alone; among many, expect a few to miss."],
    )


def _profiles(analysis: SuiteAnalysis) -> Table:
    return Table(
        "profiles",
        "Performance profiles",
        [Column("Method"), Column("Above", amount), *interval_columns("Runs", percent)],
        [
            [label(method), threshold, *ends(share)]
            for method in methods_with_every_task(analysis)
            for threshold, share in zip(analysis["thresholds"], method["profile"], strict=True)
        ],
        ["The share of runs, over all tasks, whose normalised score is above each level."],
    )


def _curves(analysis: SuiteAnalysis) -> Table:
    return Table(
        "curves",
        "Sample efficiency",
        [Column("Method"), Column("Step", rounded), *interval_columns("IQM", amount)],
        [
            [label(method), stage["step"], *ends(stage["iqm"])]
            for method in analysis["methods"]
            if method["curve"][1:]
            for stage in method["curve"]
        ],
        ["The IQM at steps where all of a method's runs, on all tasks, have a checkpoint."],
    )


def _tasks(analysis: SuiteAnalysis) -> Table:
    return Table(
        "tasks",
        "Each method on each task",
        [
            Column("Task"),
            Column("Method"),
            *interval_columns("Mean", amount),
            Column("Runs", rounded),
        ],
        [
            [task["name"], label(method), *ends(own["score"]), len(own["runs"])]
            for at, task in enumerate(analysis["tasks"])
            for method in analysis["methods"]
            if (own := method["tasks"][at])
        ],
        [interval_note(analysis["methods"])],
    )


def _references(analysis: SuiteAnalysis) -> Table:
    ends_ = [Column("Low", amount), Column("Low is"), Column("High", amount), Column("High is")]
    return Table(
        "references",
        "What counts as 0 and as 1",
        [Column("Task"), *ends_, Column("Baselines")],
        [
            [
                task["name"],
                *(task["low"]["score"], task["low"]["source"]),
                *(task["high"]["score"], task["high"]["source"]),
                ", ".join(f"{name} {amount(one)}" for name, one in task["baselines"].items())
                or None,
            ]
            for task in analysis["tasks"]
            if not is_raw(analysis)
        ],
        ["A normalised score is (score − low) / (high − low).", *credit_note(analysis)],
    )


def _runs(analysis: SuiteAnalysis) -> Table:
    def rows(method: MethodResult) -> Iterator[list[Cell]]:
        for task, own in zip(analysis["tasks"], method["tasks"], strict=True):
            for run in own["runs"] if own else ():
                place = [label(method), task["name"], run["run"]]
                yield [*place, run["step"], run["score"], run["normalised"]][: 3 + len(numbers)]

    numbers = [Column("Step", rounded), Column("Score", amount)]
    if not is_raw(analysis):
        numbers.append(Column("Normalised", amount))
    return Table(
        "runs",
        "Each run, at its last checkpoint",
        [*map(Column, ("Method", "Task", "Run")), *numbers],
        [row for method in analysis["methods"] for row in rows(method)],
    )

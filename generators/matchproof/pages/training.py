"""Training methods over their runs, and strength against steps."""

from collections.abc import Callable
from dataclasses import replace

from markupsafe import Markup

from matchproof.pages.charts import Chart, Point, Series
from matchproof.pages.downloads import Downloads
from matchproof.pages.table_view import Plot, TableView, bounds
from matchproof.pages.tables import (
    Column,
    OfDrawing,
    Table,
    ends,
    interval_columns,
    rounded,
    signed,
)
from matchproof.pages.templates import render
from matchproof.studies.methods import Method, Methods

Show = Callable[[float], str]


def training_tables(analysis: Methods, show: Show) -> list[Table]:
    methods = analysis["methods"]
    if not methods:
        return []
    scores = Table(
        "methods",
        "Training methods, over their runs",
        [Column("Method"), *interval_columns("Mean", show), Column("Runs", rounded)],
        [[method["name"], *ends(method["score"]), len(method["runs"])] for method in methods],
        ["Each run counts once, at its last checkpoint. Intervals are 95%, over runs."],
    )
    gaps = Table(
        "method-gaps",
        "Differences between methods",
        [Column("Method"), Column("Less"), *interval_columns("Difference", signed(show))],
        [
            [gap["first"], gap["second"], *ends(gap["difference"])]
            for gap in analysis["method_gaps"]
        ],
        ["95% intervals over unpaired runs. Each holds alone; among many, expect a few to miss."],
    )
    return [table for table in (scores, gaps, _runs_by_steps(methods, show)) if table.rows]


def _runs_by_steps(methods: list[Method], show: Show) -> Table:
    runs: dict[tuple[str, str], dict[int | None, float]] = {}
    for method in methods:
        for point in method["checkpoints"]:
            runs.setdefault((method["name"], point["run"]), {})[point["step"]] = point["score"]
    found = {step for scores in runs.values() for step in scores}
    steps = sorted(found, key=lambda step: -1 if step is None else step)
    headings = ["No step" if step is None else str(step) for step in steps]
    return Table(
        "runs",
        "Score of each run at each training step",
        [Column("Method"), Column("Run"), *(Column(heading, show) for heading in headings)],
        [[*run, *map(scores.get, steps)] for run, scores in runs.items()],
    )


def training_section(analysis: Methods, show: Show, measure: str, downloads: Downloads) -> Markup:
    methods = analysis["methods"]
    if sum(len(method["checkpoints"]) for method in methods) < 2:
        return Markup()
    tables = {table.key: table for table in training_tables(analysis, show)}
    dots = [[run["score"] for run in method["runs"]] for method in methods]
    noted = replace(
        tables["methods"], notes=[*tables["methods"].notes, OfDrawing("Rings are single runs.")]
    )
    scores = TableView(noted, plot=Plot("Mean", dots=dots))
    curves = [_curve(method, show) for method in methods if method["curve"]]
    chart = None
    if len({point.x for series in curves for point in series.points}) > 1:
        styles = {series.style for series in curves}
        notes = []
        if any(point.low is not None for series in curves for point in series.points):
            notes.append("A line is the mean over runs, with its 95% interval.")
        elif "line" in styles:
            notes.append("A line has no interval, because that takes several runs that differ.")
        if "dots" in styles:
            notes.append("A mark on no line is one checkpoint of one run.")
        chart = Chart(
            *("runs", "Strength against training steps", curves, "Training steps", measure, show),
            notes=notes,
            table=tables["runs"],
        )
    gaps = tables.get("method-gaps")
    return render(
        "pages/training.html",
        analysis=analysis,
        as_score=show,
        scores=downloads.show(scores),
        chart=downloads.show(chart),
        gaps=downloads.show(TableView(gaps, Plot("Difference", reference=0)) if gaps else None),
    )


def _curve(method: Method, show: Show) -> Series:
    name, stages = method["name"], method["curve"]
    runs, shared = len(method["runs"]), sum(stage["runs"] > 1 for stage in stages)
    if runs > 1 and 2 * shared <= len(stages):
        # Runs that share few steps have no mean, and a line would zigzag between them.
        dots = [
            Point(step, one["score"], description=f"{one['player']}: {show(one['score'])}")
            for one in method["checkpoints"]
            if (step := one["step"]) is not None
        ]
        return Series(name, dots, "dots")
    points = [
        Point(step, value, low, high, f"{name} at {step:,}: {show(value)}, {spread}")
        for stage in stages
        for step, (value, low, high) in [(stage["step"], ends(stage["score"]))]
        for spread in [bounds(low, high, show)]
    ]
    return Series(name, points)

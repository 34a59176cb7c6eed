"""Training methods over their runs, and strength against steps."""

from collections.abc import Callable, Iterable, Sequence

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
    is_bounded,
    rounded,
    signed,
)
from matchproof.pages.templates import render
from matchproof.stats.interval import Interval
from matchproof.studies.methods import Method, Methods

Show = Callable[[float], str]
_FEW_RUNS = 3
_RUNS_OFF = OfDrawing("An interval that reaches the edge of the plot goes on beyond it.")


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
    wide = _few_runs_note(((len(one["runs"]), one["score"]) for one in methods), show)
    tables = (scores.with_note(wide), gaps.with_note(wide), _runs_by_steps(methods, show))
    return [table for table in tables if table.rows]


def _few_runs_note(scores: Iterable[tuple[int, Interval]], show: Show) -> str | None:
    """Why intervals are wide, if one of these rests on few runs. Each comes with its number."""
    runs = min((runs for runs, score in scores if score["low"] is not None), default=None)
    if runs is None or runs > _FEW_RUNS:
        return None
    past = "" if is_bounded(show) else ", which can reach past any possible score"
    return f"With only {runs} runs, a method has a wide interval{past}. More runs narrow it."


def _readable_range(
    seen: Sequence[float], intervals: Iterable[Interval], show: Show
) -> tuple[float, float] | None:
    """Where to end an axis on which these intervals would squeeze the `seen` values into less than
    a quarter. None if they would not, or if the scale has ends of its own."""
    least, most = min(seen), max(seen)
    reached = [*seen, *(end for one in intervals for end in ends(one) if end is not None)]
    span = most - least
    if is_bounded(show) or not span or max(reached) - min(reached) <= 4 * span:
        return None
    return least - span / 2, most + span / 2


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
    seen = [one["score"] for method in methods for one in method["checkpoints"]]
    within = _readable_range(seen, (method["score"] for method in methods), show)
    noted = tables["methods"].with_note(
        OfDrawing("Rings are single runs."), _RUNS_OFF if within else None
    )
    scores = TableView(noted, plot=Plot("Mean", dots=dots, within=within))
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
        stages = [
            (stage["runs"], stage["score"])
            for method in methods
            if _has_line(method)
            for stage in method["curve"]
        ]
        within = _readable_range(seen, (score for _, score in stages), show)
        notes += filter(None, [_few_runs_note(stages, show), _RUNS_OFF if within else None])
        chart = Chart(
            *("runs", "Strength against training steps", curves, "Training steps", measure, show),
            notes=notes,
            table=tables["runs"],
            within=within,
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


def _has_line(method: Method) -> bool:
    """Runs that share few steps have no mean, and a line would zigzag between them."""
    shared = sum(stage["runs"] > 1 for stage in method["curve"])
    return len(method["runs"]) == 1 or 2 * shared > len(method["curve"])


def _curve(method: Method, show: Show) -> Series:
    name, stages = method["name"], method["curve"]
    if not _has_line(method):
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

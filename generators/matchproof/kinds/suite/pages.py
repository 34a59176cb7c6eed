"""How a suite is shown. Every number leads to its runs, and every run to its matches."""

from dataclasses import replace

from matchproof.kinds.suite import wording
from matchproof.kinds.suite.analysis import MethodResult, SuiteAnalysis, TaskResult
from matchproof.kinds.suite.design import SuiteDesign
from matchproof.kinds.suite.tables import tables, tasks_go_across
from matchproof.kinds.suite.wording import label, methods_with_every_task
from matchproof.pages import links
from matchproof.pages.cautions import cautions
from matchproof.pages.charts import Chart, Point, Series
from matchproof.pages.kind import Headline, KindPages
from matchproof.pages.markup import Link
from matchproof.pages.study import Study, StudyOf
from matchproof.pages.table_view import Plot, TableView, bounds
from matchproof.pages.tables import Table, amount, ends, percent

Suite = StudyOf[SuiteDesign, SuiteAnalysis]
_RUNS = "runs/"


def headline(study: Suite) -> Headline:
    return Headline(*wording.finding(study.analysis), [Link("See every run", _RUNS)])


def _part(study: Suite, folder: str | None) -> Study | None:
    return study.others.get(study.protocol["uses"][folder]) if folder else None


def home_of(study: Suite, folder: str | None) -> str | None:
    """Where a part's pages are; None if the site lacks it."""
    part = _part(study, folder)
    return links.study(part.name) if part else None


def with_cautions(study: Suite) -> list[Link]:
    return [
        Link(task["name"], links.study(part.name))
        for task in study.analysis["tasks"]
        if (part := _part(study, task["study"])) and cautions(part)
    ]


def matches_of(study: Suite, task: TaskResult, player: str | None) -> str | None:
    return links.within(home_of(study, task["study"]), links.matches(player)) if player else None


def anchor(method: MethodResult, task: int | None = None) -> str:
    return f"method-{links.slug(method['name'])}" + ("" if task is None else f"---{task + 1}")


def _behind(study: Suite, method: MethodResult, at: int) -> str:
    """The matches of a cell's only run, or else its list of runs. The last place is the IQM."""
    if at == len(method["tasks"]):
        return f"{_RUNS}#{anchor(method)}"
    own, listed = method["tasks"][at], f"{_RUNS}#{anchor(method, at)}"
    if own and len(own["runs"]) == 1:
        return matches_of(study, study.analysis["tasks"][at], own["runs"][0]["player"]) or listed
    return listed


def results_view(study: Suite, table: Table) -> TableView:
    methods, tasks = study.analysis["methods"], study.analysis["tasks"]
    places = range(len(tasks) + bool(methods_with_every_task(study.analysis)))
    grid: list[list[str | None]] = [[_behind(study, one, at) for at in places] for one in methods]
    names: list[str | None] = [f"{_RUNS}#{anchor(method)}" for method in methods]
    if tasks_go_across(study.analysis):
        grid = [*map(list, zip(*grid, strict=True))]
    else:
        names = [*(home_of(study, task["study"]) for task in tasks), None]
    headings = [table.columns[at].heading for at in table.visible()]
    return TableView(table, targets=dict(zip(headings, [names, *grid], strict=True)))


def aggregate_view(study: Suite, table: Table) -> TableView:
    runs = [f"{_RUNS}#{anchor(method)}" for method in methods_with_every_task(study.analysis)]
    plot = None if table.columns[1].bounded else Plot(table.columns[1].heading)
    return TableView(table, plot, {column.heading: runs for column in table.columns})


def pairs_view(study: Suite, table: Table, even: float) -> TableView:
    methods = {method["name"]: method for method in study.analysis["methods"]}
    runs = [f"{_RUNS}#{anchor(methods[pair['first']])}" for pair in study.analysis["pairs"]]
    heading = table.columns[1].heading
    return TableView(table, Plot(heading, reference=even), {heading: runs})


def references_view(study: Suite, table: Table) -> TableView:
    homes = [home_of(study, task["study"]) for task in study.analysis["tasks"]]
    hide = [] if any(row[-1] for row in table.rows) else ["Baselines"]
    return TableView(table, targets={"Task": homes}, hide=hide)


def _chart(table: Table, series: list[Series], x: str, y: str, notes: list[str]) -> Chart:
    if len(series) == 1:
        # A lone line has no legend.
        notes = [f"The line is {series[0].name}.", *notes]
    if any(point.low is not None for one in series for point in one.points):
        notes = ["Bands are 95% intervals, point by point.", *notes]
    return Chart(table.key, table.title, series, x, y, notes=[*table.notes, *notes], table=table)


def profile_chart(analysis: SuiteAnalysis, table: Table) -> Chart:
    def points(method: MethodResult) -> list[Point]:
        return [
            Point(
                at, *ends(share), f"{label(method)} above {amount(at)}: {percent(share['value'])}"
            )
            for at, share in zip(analysis["thresholds"], method["profile"], strict=True)
        ]

    series = [
        Series(label(method), points(method), "band")
        for method in methods_with_every_task(analysis)
    ]
    chart = _chart(table, series, "Normalised score", "Runs above it", [])
    return replace(chart, show=percent)


def curve_chart(analysis: SuiteAnalysis, table: Table) -> Chart:
    def points(method: MethodResult) -> list[Point]:
        return [
            Point(step, value, low, high, f"{label(method)} at {step:,}: {words}")
            for stage in method["curve"]
            for step, (value, low, high) in [(stage["step"], ends(stage["iqm"]))]
            for words in [f"{amount(value)}, {bounds(low, high, amount)}"]
        ]

    methods = methods_with_every_task(analysis)
    series = [Series(label(one), points(one), "band") for one in methods if one["curve"][1:]]
    lacking = ", ".join(label(one) for one in methods if not one["curve"][1:])
    notes = [f"Too few shared steps for a curve: {lacking}."] if lacking else []
    return _chart(table, series, "Training steps", "IQM", notes)


def has_unshared_steps(analysis: SuiteAnalysis) -> bool:
    """Whether some method has more steps than runs, and so a series of checkpoints."""
    return any(
        method["steps"] > sum(len(task["runs"]) for task in method["tasks"] if task)
        for method in methods_with_every_task(analysis)
    )


_HELPERS = (
    *(home_of, with_cautions, matches_of, anchor, label, has_unshared_steps),
    wording.caveats,
    *(results_view, aggregate_view, pairs_view, references_view, profile_chart, curve_chart),
)
PAGES = KindPages(tables, headline, "kinds/suite/pages.html", _HELPERS, {"runs": "Runs"})

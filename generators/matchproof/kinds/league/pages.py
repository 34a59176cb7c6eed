"""How a league is shown."""

import shlex
from collections.abc import Sequence
from dataclasses import replace

from matchproof.kinds.league.analysis import CheckpointRating, LeagueAnalysis, RunProgress
from matchproof.kinds.league.design import LeagueDesign
from matchproof.kinds.league.tables import (
    Wording,
    contenders,
    in_words,
    notes,
    steps_of,
    tables,
    trend,
)
from matchproof.pages import links
from matchproof.pages.charts import Chart, Point, Series
from matchproof.pages.kind import Headline, KindPages
from matchproof.pages.markup import Link, Text, counted, player_link
from matchproof.pages.study import StudyOf
from matchproof.pages.table_view import Plot, TableView, bounds
from matchproof.pages.tables import Column, Table, ends, interval_columns
from matchproof.stats.interval import Interval
from matchproof.studies.claims import ENOUGH_SEEDS, withholds_leads

League = StudyOf[LeagueDesign, LeagueAnalysis]
_MOST_LINES = 7
_MOST_CONTENDERS = 10


def wording(study: League) -> Wording:
    return Wording(study.protocol)


def headline(study: League) -> Headline:
    analysis, words = study.analysis, wording(study)
    rows, runs = analysis["checkpoints"], analysis["runs"]
    best, *others = contenders(analysis)
    run = next(run for run in runs if rows[-1]["name"] in run["checkpoints"])
    if rows[1:] and withholds_leads(study.protocol, analysis["blocks"]):
        sentence = (
            f"A clear gain takes {ENOUGH_SEEDS} seeds, and this league has {analysis['blocks']}."
        )
    elif runs[1:]:
        gaining = sum(trend(run) == "gained" for run in runs)
        sentence = f"{gaining or 'None'} of {len(runs):,} runs clearly gained in the last stretch."
    else:
        sentence = _progress(study, run)
    detail: list[Text] = [
        *(player_link(best["name"]), f" rates best of {counted(len(rows), 'checkpoint')}, at "),
        Link(in_words(best["strength"], words.show), strength_link(study, best["name"])),
        f" in {words.measure if words.anchor else words.measure.lower()}.",
    ]
    if others:
        detail.append(f" The evidence cannot separate it from {counted(len(others), 'other')}.")
    if worse := sum(bool(row["loses_to"]) for row in rows):
        verb = "lose to their ancestors" if worse > 1 else "loses to an ancestor"
        detail += [" ", Link(f"{counted(worse, 'checkpoint')} {verb}", _section("Ancestors")), "."]
    actions = [Link("Confirm the pick", _section("Which is best"))] if rows[1:] else []
    return Headline(sentence, detail, actions, best["name"])


def _section(heading: str) -> str:
    """A link to a section of the overview that works from any page, as a bare #anchor would not."""
    return f"./#{heading.lower().replace(' ', '-')}"


def _progress(study: League, run: RunProgress) -> str:
    if run["gain"] is None or run["since"] is None:
        return f"{run['checkpoints'][0]} is the only checkpoint so far."
    step, size = steps_of(study.protocol)[run["since"]], wording(study).gap(run["gain"]["value"])
    since = run["since"] if step is None else f"step {step:,}"
    return {
        "gained": f"Training has gained {size} since {since}.",
        "fell back": f"Training has lost {size} since {since}.",
    }.get(trend(run), f"Training shows no clear gain since {since}.")


def _places(study: League) -> tuple[dict[str, int], str]:
    """Each checkpoint's place along a chart's axis, and what the axis measures."""
    steps, runs = steps_of(study.protocol), study.analysis["runs"]
    order = {name: at for run in runs for at, name in enumerate(run["checkpoints"], 1)}
    known = {name: step for name in order if (step := steps[name]) is not None}
    return (known, "Training steps") if len(known) == len(order) else (order, "Checkpoint")


def _point(place: int, name: str, estimate: Interval, words: str) -> Point:
    return Point(place, *ends(estimate), f"{name}: {words}")


def _longest(runs: Sequence[RunProgress]) -> list[RunProgress]:
    kept = sorted(runs, key=lambda run: -len(run["checkpoints"]))[:_MOST_LINES]
    return [run for run in runs if run in kept]


def strength_chart(study: League, table: Table) -> Chart:
    analysis, words, (places, across) = study.analysis, wording(study), _places(study)
    rows = {row["name"]: row for row in analysis["checkpoints"]}

    def points(names: Sequence[str]) -> list[Point]:
        found = ((name, rows[name]["strength"]) for name in names)
        return [_point(places[name], name, one, in_words(one, words.show)) for name, one in found]

    runs, said = _longest(analysis["runs"]), notes(words, analysis)
    series = [Series(run["name"], points(run["checkpoints"])) for run in runs]
    drawn = (name for run in runs for name in run["checkpoints"])
    if worse := [name for name in drawn if rows[name]["loses_to"]]:
        series.append(Series("loses to an ancestor", points(worse), "dots"))
    if len(runs) < len(analysis["runs"]):
        said.append(f"The {len(runs)} longest runs are drawn; the download has all.")
    rival = max(
        analysis["baselines"], key=lambda one: round(one["score"]["value"], 6), default=None
    )
    if rival:
        best = ", the best of the baselines" if analysis["baselines"][1:] else ""
        said.append(f"The dashed line is {rival['name']}{best}.")
    return Chart(
        *("strength", f"Strength against {across.lower()}", series, across, words.measure),
        show=words.show,
        reference=rival["score"]["value"] if rival else None,
        notes=said,
        table=replace(table, key="strength"),
    )


def baseline_charts(study: League) -> list[Chart]:
    """A chart of each run's scores against the baselines.

    There is none where the strength is itself the score against one baseline.
    """
    analysis, words, (places, across) = study.analysis, wording(study), _places(study)
    rows = {row["name"]: row["baselines"] for row in analysis["checkpoints"]}
    baselines = [one["name"] for one in study.protocol["design"]["baselines"]]
    if words.alone or not (words.anchor or baselines[1:]):
        return []
    charts = []
    for at, run in enumerate(_longest(analysis["runs"]), 1):
        scores = [(name, one) for name in run["checkpoints"] for one in rows[name]]
        series = [
            Series(
                baseline,
                [
                    _point(places[name], name, one["score"], in_words(one["score"], words.score))
                    for name, one in scores
                    if one["name"] == baseline
                ],
            )
            for baseline in baselines[:_MOST_LINES]
        ]
        heading = "Score" if words.by_wins else "Points"
        title = f"{heading} against {'each baseline' if baselines[1:] else baselines[0]}"
        title += f": {run['name']}" if analysis["runs"][1:] else ""
        columns = [
            Column("Checkpoint"),
            Column("Baseline"),
            *interval_columns(heading, words.score),
        ]
        cells = [(name, one["name"], *ends(one["score"])) for name, one in scores]
        charts.append(
            Chart(
                *(f"baselines-{at}", title, series, across, heading, words.score),
                notes=["Bars are 95% intervals. Each point is one meeting, on the same seeds."],
                table=Table(f"baselines-{at}", title, columns, cells),
            )
        )
    return charts


def _matches(study: League, name: str, other: str | None) -> str:
    """A link to a player's matches: only those against `other`, if the two met."""
    words, baselines = wording(study), study.protocol["design"]["baselines"]
    players = {one["name"]: one["players"][0] for one in baselines}
    met = other is not None and not words.alone and (words.rivals or other in players)
    if not met:
        return strength_link(study, name, players.get(other or "", other))
    return links.matches(name, players.get(other or "", other))


def strength_link(study: League, name: str, less: str | None = None) -> str:
    """A link to the matches that give a checkpoint's strength, or its gain over another."""
    words, baselines = wording(study), study.protocol["design"]["baselines"]
    if words.anchor:
        return links.matches(name, note="elo")
    # A list's totals are of one seat, and a league's are of all that a checkpoint fills.
    is_total = len(study.protocol["game"]["seats"]) <= (1 if words.alone else 2)
    note: links.Derivation | None = None if words.by_wins else "points"
    met = None if words.alone else "\n".join(one["players"][0] for one in baselines)
    return links.matches(name, met, less=less, note=note if is_total else "statistic")


def _rated_view(study: League, table: Table) -> TableView:
    """Names lead to checkpoints, and strengths to their matches."""
    strength, names = wording(study).strength, [str(row[0]) for row in table.rows]
    targets = {
        "Checkpoint": [*map(links.player, names)],
        strength: [strength_link(study, name) for name in names],
    }
    return TableView(table, Plot(strength), targets)


def checkpoints_view(study: League, table: Table) -> TableView:
    words = wording(study)
    view = _rated_view(study, table)
    names = [str(row[0]) for row in table.rows]
    targets = dict(view.targets)
    for one in study.protocol["design"]["baselines"]:
        target = None if words.alone else one["players"][0]
        targets[words.against(one["name"])] = [links.matches(name, target) for name in names]
    return replace(view, targets=targets)


def contenders_view(study: League, table: Table) -> TableView:
    if table.rows[_MOST_CONTENDERS:]:
        note = (
            f"The first {_MOST_CONTENDERS} of {len(table.rows):,}. The list of all marks the rest."
        )
        table = replace(table, rows=table.rows[:_MOST_CONTENDERS], notes=[note])
    return _rated_view(study, table)


def stretches_view(study: League, table: Table) -> TableView:
    starts = [links.player(str(row[2])) if row[2] else None for row in table.rows]
    gains = [strength_link(study, str(row[1]), str(row[2])) for row in table.rows]
    targets: dict[str, Sequence[str | None]] = {"Since": starts, "Gain": gains}
    return TableView(table, Plot("Gain", reference=0), targets, hide=["Latest"])


def regressions_view(study: League, table: Table) -> TableView:
    words, pairs = wording(study), [(str(row[0]), str(row[1])) for row in table.rows]
    targets: dict[str, Sequence[str | None]] = {
        "Checkpoint": [links.player(name) for name, _ in pairs],
        "Ancestor": [links.player(other) for _, other in pairs],
        words.versus: [_matches(study, *pair) for pair in pairs],
    }
    return TableView(table, Plot(words.versus, reference=words.even), targets)


def meetings_views(study: League, row: CheckpointRating) -> list[TableView]:
    words, name, views = wording(study), row["name"], []
    against = "Lead" if words.alone else "Score" if words.by_wins else "Points"
    for key, title, heading, show, met in (
        ("earlier", "Beside earlier checkpoints", words.versus, words.show_versus, row["earlier"]),
        ("baselines", "Beside the baselines", against, words.score, row["baselines"]),
    ):
        columns = [Column("Player"), *interval_columns(heading, show)]
        cells = [(one["name"], *ends(one["score"])) for one in met]
        targets: dict[str, Sequence[str | None]] = {
            "Player": [
                links.player(one["name"]) if one["name"] in study.players else None for one in met
            ],
            heading: [_matches(study, name, one["name"]) for one in met],
        }
        even = {"Score": 0.5, "Points": None}.get(heading, 0)
        table = Table(f"{key}-of-{links.slug(name)}", title, columns, cells, ["Intervals are 95%."])
        views.append(TableView(table, Plot(heading, reference=even), targets))
    return [view for view in views if view.table.rows]


def confirming_command(study: League) -> str:
    return shlex.join(["matchproof", "compare", "--league", study.folder, "--find", "1"])


_VIEWS = (checkpoints_view, contenders_view, stretches_view, regressions_view, meetings_views)
_HELPERS = (
    wording,
    strength_link,
    strength_chart,
    baseline_charts,
    confirming_command,
    bounds,
    *_VIEWS,
)
PAGES = KindPages(tables, headline, "kinds/league/pages.html", _HELPERS)

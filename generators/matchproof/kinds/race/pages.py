"""How a race is shown."""

from collections import defaultdict
from dataclasses import replace
from itertools import pairwise

from matchproof.kinds.race import tables as words
from matchproof.kinds.race.analysis import RaceAnalysis, Racer
from matchproof.kinds.race.design import RaceDesign
from matchproof.kinds.race.tables import UNTIL
from matchproof.pages import links
from matchproof.pages.kind import Counted, Groups, Headline, KindPages
from matchproof.pages.markup import Link, Text, counted, listed, player_link
from matchproof.pages.study import StudyOf
from matchproof.pages.table_view import Plot, TableView, bounds
from matchproof.pages.tables import Table
from matchproof.studies.results import counted_points, measure_of

Raced = StudyOf[RaceDesign, RaceAnalysis]


def _in_the_race(name: str) -> str:
    return f"{name} in the race"


def _on_fresh_seeds(name: str) -> str:
    return f"{name} on fresh seeds"


def race_link(name: str, note: links.Derivation | None = None) -> str:
    return links.counted_for(_in_the_race(name), note=note)


def fresh_link(name: str, note: links.Derivation | None = None) -> str:
    return links.counted_for(_on_fresh_seeds(name), note=note)


def groups(study: Raced) -> Groups:
    """A player that has left still plays as an opponent, and those matches are not its score's."""
    analysis, found = study.analysis, defaultdict[str, list[Counted]](list)
    ends = [one["matches"] for one in analysis["rounds"]]
    until = {one["name"]: ends[one["rounds"] - 1] for one in analysis["racers"]}
    fresh = {one["name"] for one in analysis["fresh"]}
    for start, end in pairwise([0, *ends, *([len(study.records)] if fresh else [])]):
        records = study.records[start:end]
        points = counted_points(records).tolist()
        for line, record in enumerate(records, start):
            forfeited = "forfeits" in record and measure_of(analysis) == "points"
            for seat, name in enumerate(record["seats"]):
                result = Counted(line, seat, points[line - start][seat] if forfeited else None)
                if line < until.get(name, 0):
                    found[_in_the_race(name)].append(result)
                elif name in fresh:
                    found[_on_fresh_seeds(name)].append(result)
    return found


def headline(study: Raced) -> Headline:
    analysis, show = study.analysis, words.score_format(study.analysis)
    best, rival = analysis["order"][0], analysis["order"][len(analysis["found"])]
    detail: list[Text] = [words.how_sure(analysis)]
    if analysis["fresh"]:
        scores: list[Text] = [
            [
                *(player_link(one["name"]), " scores "),
                Link(show(one["score"]["value"]), fresh_link(one["name"])),
                f" ({bounds(one['score']['low'], one['score']['high'], show)})",
            ]
            for one in analysis["fresh"]
        ]
        seeds = counted(analysis["fresh"][0]["seeds"], "fresh seed")
        field = " against the whole field" if study.protocol["game"]["seats"][1:] else ""
        detail += [f" On {seeds}{field}, ", listed(scores, 4), "."]
    detail += [" ", words.cost_in_words(analysis)]
    actions = []
    if study.experiments_with(best, rival):
        actions.append(Link(f"Test it against {rival}", links.experiment(best, rival)))
    return Headline(words.finding(analysis), detail, actions, best)


def _linked(table: Table, plot: Plot) -> TableView:
    names = [str(row[0]) for row in table.rows]
    link = fresh_link if table.key == "fresh" else race_link
    numbers = {
        heading: [link(name, None if heading == "Score" else "statistic") for name in names]
        for heading in (column.heading for column in table.columns if column.show)
    }
    return TableView(table, plot, {**numbers, "Player": [*map(links.player, names)]})


def departures_view(study: Raced, table: Table) -> TableView:
    leaders = "leaders" if study.analysis["found"][1:] else "leader"
    margin = words.margin_in_words(study.analysis)
    notes = [
        "Each line ends at the number of matches that the race had played when that player left.",
        f"A player leaves once it cannot be ahead of the {leaders} by {margin}.",
    ]
    table = replace(table.pick(["Player", "Outcome", UNTIL]), title="Who left when", notes=notes)
    return _linked(table, Plot(UNTIL, stem=True))


def scores_view(table: Table) -> TableView:
    return _linked(table, Plot("Score"))


def racer_of(study: Raced, name: str) -> Racer | None:
    return next((one for one in study.analysis["racers"] if one["name"] == name), None)


_HELPERS = (
    *(departures_view, scores_view, racer_of, race_link, fresh_link, bounds),
    *(words.margin_in_words, words.outcome_in_words, words.score_format),
)
PAGES = KindPages(
    lambda _protocol, analysis: words.race_tables(analysis),
    headline,
    "kinds/race/pages.html",
    _HELPERS,
    groups=groups,
)

"""How a solo study is shown."""

from dataclasses import replace

from matchproof.games.contract import GameEntry
from matchproof.games.time_limits import is_own_limit
from matchproof.kinds.solo.analysis import Difference, Scores, SoloAnalysis, block_scores, paired
from matchproof.kinds.solo.design import SoloDesign
from matchproof.kinds.solo.tables import (
    best_first,
    difference_table,
    tables,
)
from matchproof.pages import links
from matchproof.pages.charts import Chart, Point, Series
from matchproof.pages.kind import Headline, KindPages
from matchproof.pages.markup import Link, Text, counted, player_link
from matchproof.pages.planning import settling
from matchproof.pages.study import StudyOf
from matchproof.pages.table_view import Plot, TableView, bounds, player_view
from matchproof.pages.tables import Column, Table, amount, rounded, signed
from matchproof.stats.interval import NOISE, Interval, above
from matchproof.stats.native import NativeQuantiles
from matchproof.studies.claims import ENOUGH_SEEDS, too_few_seeds
from matchproof.studies.results import complete_blocks

Solo = StudyOf[SoloDesign, SoloAnalysis]
_MAX_STEMS = 300


def spread(interval: Interval) -> str:
    if interval["low"] is None:
        return "no variation observed"
    return f"95% interval {bounds(interval['low'], interval['high'], amount)}"


def headline(study: Solo) -> Headline:
    analysis = study.analysis
    best, lead = best_first(analysis)[0], analysis["lead"]
    name, mean, seeds = best["name"], amount(best["mean"]["value"]), counted(best["games"], "seed")
    pair = name, lead["against"] if lead else None
    fresh = Link("Test it on fresh seeds", links.experiment(*pair))
    actions = [fresh] if study.experiments_with(*pair) else []
    if best["games"] == 1:
        sentence = f"{name} scores {mean} on the only seed."
        return Headline(sentence, "One game gives no interval. More seeds would.", actions)
    if lead is None:
        detail: Text = [Link(f"Over {seeds}", links.matches(name)), f": {spread(best['mean'])}."]
        return Headline(f"{name} scores {mean} on average.", detail, actions)
    rival, gap = lead["against"], lead["difference"]
    sentence = f"The evidence cannot separate {name} from {rival}."
    if "too_few_seeds" in analysis:
        sentence = f"{seeds} are too few to say whether {name} outscores {rival}."
    elif above(gap, 0):
        sentence = f"{name} outscores {rival} by {amount(gap['value'])} a game."
    elif gap["low"] is None and gap["value"]:
        sentence = f"{name} outscores {rival} by {amount(gap['value'])} on every seed."
    reach = None if gap["low"] is None else gap["value"] - gap["low"]
    picked = f" They are the top two of {len(study.players)}, picked after seeing the results."
    versus: Text = ["leads ", player_link(rival), f" by {amount(gap['value'])}"]
    if abs(gap["value"]) <= NOISE:
        versus = ["is level with ", player_link(rival)]
    detail = [
        *(player_link(name), " averages ", Link(mean, links.matches(name)), ", and ", versus),
        f" on the same {seeds} ({spread(gap)}): ",
        f"ahead on {lead['wins']:,}, level on {lead['ties']:,}, behind on {lead['losses']:,}.",
        (picked if len(study.players) > 2 else ""),
        _more_seeds(study, settling(name, rival, gap["value"], reach, best["games"])),
    ]
    return Headline(sentence, detail, actions)


def _more_seeds(study: Solo, plan: str) -> str:
    """A plan from too few seeds could ask for fewer than a clear lead takes."""
    if not too_few_seeds(study.protocol, study.analysis["blocks"]):
        return plan
    return f" A clear lead takes {ENOUGH_SEEDS} seeds or more; fewer can miss a rare collapse."


def means_view(scores: Table) -> TableView:
    rest = [column.heading for column in scores.columns[4:]]
    return player_view(replace(scores, title="Mean score"), Plot("Mean"), rest)


def spread_view(study: Solo, scores: Table) -> TableView:
    note = "P10 and P90 are percentiles; Middle half is the mean of the middle half of the games."
    notes = [note, _capped_note(study.protocol["game"])]
    table = replace(scores, key="spread", title="The spread of scores", notes=notes)
    view = player_view(table, hide=("Low", "High"))
    capped = [links.matches(str(row[0]), ending="cap") for row in table.rows]
    return replace(view, targets={**view.targets, "Capped": capped})


def _capped_note(game: GameEntry) -> str:
    cap = game["cap"]
    limit = f"limit of {counted(cap, 'step')}" if cap else "limit on steps"
    if cap and is_own_limit(game["title"], cap):
        return f"Capped counts the games that reached {game['title']}'s own {limit}."
    return (
        f"Capped counts the games that reached the {limit}, whether the game or the study set it."
    )


def gaps(study: Solo) -> list[Difference]:
    """Each player minus the study's first baseline, or else the leader. The largest is first.

    The analysis compares with the first player, which a pattern of files picks by its name.
    """
    protocol, stored = study.protocol, study.analysis["differences"]
    if not stored:
        return []
    against = [*protocol["design"]["baselines"], *study.analysis["order"]][0]
    if against != stored[0]["against"]:
        scores = block_scores(protocol, complete_blocks(study.records))
        stored = [
            paired(name, against, scores, NativeQuantiles(), protocol["analysis_version"])
            for name in scores
            if name != against
        ]
    return sorted(stored, key=lambda row: -row["difference"]["value"])


def gaps_view(study: Solo, differences: list[Difference]) -> TableView:
    table = replace(difference_table(study.protocol, differences), key="gaps")
    view = player_view(table, Plot("Difference", reference=0), ["Pairs"])

    def behind(heading: str) -> list[str]:
        note: links.Derivation | None = None if heading == "Difference" else "statistic"
        return [links.matches(row["name"], less=row["against"], note=note) for row in differences]

    numbers = {one.heading: behind(one.heading) for one in view.table.columns if one.show}
    return replace(view, targets={**view.targets, **numbers})


def difference_chart(study: Solo, row: Difference) -> Chart:
    name, other, gap = row["name"], row["against"], row["difference"]
    own, theirs = (
        {study.records[at]["seed"]: study.records[at]["points"][0] for at in study.lines[one]}
        for one in (name, other)
    )
    ordered = sorted((own[seed] - theirs[seed], seed) for seed in own)
    count = min(len(ordered), _MAX_STEMS)
    places = [at * (len(ordered) - 1) // max(count - 1, 1) for at in range(count)]
    points = [
        Point(at + 1, value, description=f"Seed {seed}: {signed(amount)(value)}")
        for at in places
        for value, seed in [ordered[at]]
    ]
    title, key = f"{name} minus {other}, on each seed", f"differences-of-{links.slug(name)}"
    columns = [Column("Seed"), *(Column(one, amount) for one in ("Score", "Other", "Difference"))]
    rows = [(str(seed), own[seed], theirs[seed], value) for value, seed in ordered]
    shaded = None if gap["low"] is None or gap["high"] is None else (gap["low"], gap["high"])
    reach = f"{spread(gap)}, shaded" if shaded else spread(gap)
    notes = [f"The mean difference is {signed(amount)(gap['value'])} ({reach})."]
    if count < len(ordered):
        notes.append(f"{count} evenly spaced seeds of {len(ordered):,} are drawn.")
    return Chart(
        *(key, title, [Series(name, points, "stems")], "Seeds, from worst to best", "Difference"),
        reference=0,
        shaded=shaded,
        notes=notes,
        table=Table(key, title, columns, rows),
    )


def games_view(study: Solo, name: str) -> TableView:
    lines = study.lines[name]
    games = Table(
        f"games-of-{links.slug(name)}",
        f"Games of {name}",
        [Column("Seed"), Column("Score", amount), Column("Steps", rounded), Column("Ended by")],
        [
            (str(record["seed"]), record["points"][0], record["steps"], record["ending"])
            for record in (study.records[line] for line in lines)
        ],
    )
    return TableView(
        games, targets={"Score": [*map(links.watch, lines)]} if study.watchable else {}
    )


def metrics_view(scores: Scores) -> TableView | None:
    rows = [(name, one["per_match"], one["per_step"]) for name, one in scores["metrics"].items()]
    columns = [Column("Metric"), Column("Per match", amount), Column("Per step", amount)]
    name = scores["name"]
    table = Table(f"metrics-of-{links.slug(name)}", f"Metrics of {name}", columns, rows)
    return TableView(table) if rows else None


_VIEWS = (means_view, spread_view, gaps_view, difference_chart, games_view, metrics_view)
PAGES = KindPages(tables, headline, "kinds/solo/pages.html", [*_VIEWS, gaps, spread])

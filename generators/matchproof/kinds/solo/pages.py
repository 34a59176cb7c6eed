"""How a solo study is shown."""

from dataclasses import replace

from matchproof.kinds.solo.analysis import Difference, SoloAnalysis
from matchproof.kinds.solo.tables import (
    best_first,
    difference_table,
    metric_tables,
    score_table,
    tables,
)
from matchproof.pages import links
from matchproof.pages.blocks import (
    Beside,
    Block,
    Blocks,
    Bullets,
    Figure,
    Figures,
    Heading,
    Headline,
    Paragraph,
)
from matchproof.pages.catalog_view import featured_match
from matchproof.pages.cautions import player_link
from matchproof.pages.charts import Chart, Point, Series
from matchproof.pages.kind import KindPages
from matchproof.pages.markup import Link, Text, counted, strong
from matchproof.pages.published import published_blocks
from matchproof.pages.study import Study
from matchproof.pages.table_view import Plot, TableView, bounds
from matchproof.pages.tables import Column, Table, amount, signed, whole
from matchproof.pages.training import training_blocks
from matchproof.stats.interval import Interval, above

_MAX_STEMS = 300


def _spread(interval: Interval) -> str:
    if interval["low"] is None:
        return "no variation observed"
    return f"95% interval {bounds(interval['low'], interval['high'], amount)}"


def headline(study: Study) -> Headline:
    analysis: SoloAnalysis = study.analysis
    best, lead = best_first(analysis)[0], analysis["lead"]
    name, mean, seeds = best["name"], amount(best["mean"]["value"]), counted(best["games"], "seed")
    fresh = links.experiment(name, lead["against"] if lead else None)
    actions = [Link("Test it on fresh seeds", fresh)] * study.watchable
    if best["games"] == 1:
        sentence = f"{name} scores {mean} on the only seed."
        return Headline(sentence, "One game gives no interval. More seeds would.", actions)
    if lead is None:
        detail: Text = [Link(f"Over {seeds}", links.matches(name)), f": {_spread(best['mean'])}."]
        return Headline(f"{name} scores {mean} on average.", detail, actions)
    rival, gap = lead["against"], lead["difference"]
    sentence = f"The evidence cannot separate {name} from {rival}."
    if above(gap, 0):
        sentence = f"{name} outscores {rival} by {amount(gap['value'])} a game."
    elif gap["low"] is None and gap["value"]:
        sentence = f"{name} outscores {rival} by {amount(gap['value'])} on every seed."
    picked = f" They are the top two of {len(study.players)}, picked after seeing the results."
    detail = [
        *(player_link(name), " averages ", Link(mean, links.matches(name)), ", and leads "),
        *(player_link(rival), f" by {amount(gap['value'])} on the same {seeds} ({_spread(gap)}): "),
        f"ahead on {lead['wins']:,}, level on {lead['ties']:,}, behind on {lead['losses']:,}.",
        picked * (len(study.players) > 2),
    ]
    return Headline(sentence, detail, actions)


def _linked(table: Table, plot: Plot | None = None, hide: tuple[str, ...] = ()) -> TableView:
    def target(row: int, heading: str) -> str:
        name = str(table.rows[row][0])
        if heading in ("Player", "Difference"):
            return links.player(name)
        return links.matches(name, ending="cap" if heading == "Capped" else None)

    return TableView(table, target, plot, hide)


def overview(study: Study) -> Blocks:
    analysis: SoloAnalysis = study.analysis
    scores = replace(score_table(study.protocol, analysis), title="Mean score")
    rest = tuple(column.heading for column in scores.columns[4:])
    means, match = _linked(scores, Plot("Mean"), rest), featured_match(study)
    note = "P10 and P90 are percentiles; IQM is the mean of the middle half of the games."
    spread = replace(scores, key="spread", title="The spread of scores", notes=[note])
    metrics = metric_tables(best_first(analysis))
    return [
        Beside([means], [match]) if match else means,
        _linked(spread, hide=("Low", "High")),
        *_paired(study, analysis),
        *training_blocks(analysis, amount, "Mean score"),
        Heading("Metrics") if metrics else None,
        *map(_linked, metrics),
        *published_blocks(study),
    ]


def _paired(study: Study, analysis: SoloAnalysis) -> Blocks:
    differences = sorted(analysis["differences"], key=lambda row: -row["difference"]["value"])
    if not differences:
        return []
    return [
        Heading("Seed by seed"),
        Paragraph(
            "Everyone plays the same seeds, so a difference on one seed leaves out much of the "
            "luck. Each player's own page plots its differences."
        ),
        _linked(difference_table(differences), Plot("Difference", reference=0), ("Pairs",)),
        _difference_chart(study, differences[0]),
    ]


def _difference_chart(study: Study, row: Difference) -> Block:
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
    title, key = f"{name} less {other}, on each seed", f"differences-of-{links.slug(name)}"
    columns = [Column("Seed"), *(Column(one, amount) for one in ("Score", "Other", "Difference"))]
    rows = [(str(seed), own[seed], theirs[seed], value) for value, seed in ordered]
    shaded = None if gap["low"] is None or gap["high"] is None else (gap["low"], gap["high"])
    spread = _spread(gap) + ", shaded" * bool(shaded)
    notes = [f"The mean difference is {signed(amount)(gap['value'])} ({spread})."]
    notes += [f"{count} evenly spaced seeds of {len(ordered):,} are drawn."] * (
        count < len(ordered)
    )
    return Chart(
        *(key, title, [Series(name, points, "stems")], "Seeds, from worst to best", "Difference"),
        reference=0,
        shaded=shaded,
        notes=notes,
        table=Table(key, title, columns, rows),
    )


def player(study: Study, name: str) -> Blocks:
    analysis: SoloAnalysis = study.analysis
    scores = next(row for row in analysis["players"] if row["name"] == name)
    difference = next((row for row in analysis["differences"] if row["name"] == name), None)
    behind, key, lines = links.matches(name), links.slug(name), study.lines[name]
    spread = _spread(scores["mean"]) if scores["games"] > 1 else "one game"
    figures = [
        Figure(amount(scores["mean"]["value"]), f"mean, {spread}", behind),
        Figure(amount(scores["median"]), "median", behind),
        Figure(amount(scores["mean_steps"]), "steps a game", behind),
    ]
    games = Table(
        f"games-of-{key}",
        "Its games",
        [Column("Seed"), Column("Score", amount), Column("Steps", whole), Column("Ended by")],
        [
            (str(record["seed"]), record["points"][0], record["steps"], record["ending"])
            for record in (study.records[line] for line in lines)
        ],
    )
    metrics = Table(
        f"metrics-of-{key}",
        "Metrics",
        [Column("Metric"), Column("Per match", amount), Column("Per step", amount)],
        [(metric, one["per_match"], one["per_step"]) for metric, one in scores["metrics"].items()],
    )

    def replay(row: int, heading: str) -> str | None:
        return links.watch(lines[row]) if heading == "Score" and study.watchable else None

    return [
        Figures(figures),
        _difference_chart(study, difference) if difference else None,
        Beside(
            [TableView(games, replay)],
            [TableView(metrics) if metrics.rows else None],
        ),
    ]


def method(study: Study) -> Blocks:
    return [
        Heading("The schedule"),
        Paragraph(
            f"Every player plays one game on each of {counted(study.analysis['blocks'], 'seed')}. "
            "A game that reaches the cap keeps its score so far, and is never dropped."
        ),
        Heading("What each interval covers"),
        Bullets(
            [
                [
                    strong("A mean's interval"),
                    " is Student's t over seeds. It is approximate: where rare games score far "
                    "above the rest, it covers less often than 95 times in 100.",
                ],
                [
                    strong("A difference's interval"),
                    " is the same, over seed-by-seed differences. Each holds alone, and none "
                    "allows for picking the best of several players.",
                ],
                [
                    strong("The typical ratio"),
                    " is the same on log(1 + score), which a jackpot sways less.",
                ],
            ]
        ),
    ]


PAGES = KindPages(tables, headline, overview, method, player=player)

"""The pages of two-seat results, for any kind whose analysis is a `Standings`."""

from dataclasses import replace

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
    Page,
    Paragraph,
)
from matchproof.pages.catalog_view import featured_match
from matchproof.pages.cautions import player_link
from matchproof.pages.markup import Link, Text, counted, listed, strong
from matchproof.pages.standings.matchup_view import (
    MatchupCard,
    heat_map,
    in_order,
    in_words,
    spread,
    tally_words,
)
from matchproof.pages.standings.tables import (
    DESCRIPTIVE,
    PROFILE,
    REPEATED,
    cycle_table,
    ladder_table,
    matchup_table,
    profile_table,
    profile_values,
    rank_range,
    ranking_table,
    without_table,
)
from matchproof.pages.study import Study
from matchproof.pages.table_view import Plot, TableView
from matchproof.pages.tables import Column, Table, interval_columns, percent, signed
from matchproof.pages.training import training_blocks
from matchproof.studies.standings import Matchup, Standing, Standings, facing

_MATCHUPS, _OPINIONS = "matchups/", "second-opinions/"
_MAX_ON_OVERVIEW = 30


def _matchups_of(analysis: Standings, name: str) -> dict[str, Matchup]:
    own = (
        facing(one, name) for one in analysis["matchups"] if name in (one["first"], one["second"])
    )
    return {one["second"]: one for one in own}


def _has_ranks(study: Study) -> bool:
    """Imported results with an uneven schedule have none."""
    return bool(study.analysis.get("support", {}).get("complete", True))


def _fresh_seeds(study: Study, first: str, second: str) -> list[Link]:
    return [Link("Test it on fresh seeds", links.experiment(first, second))] * study.watchable


def headline(study: Study) -> Headline:
    """The clearest upset; else how many players the evidence cannot separate."""
    analysis: Standings = study.analysis
    if analysis["upsets"]:
        return _upset(study, analysis)
    ranking = analysis["ranking"]
    leader, count = ranking[0], len(ranking)
    rivals = _matchups_of(analysis, leader["name"])
    rival = next(name for name in in_order(study) if name in rivals)
    actions = _fresh_seeds(study, leader["name"], rival)
    score = Link(in_words(leader["score"]), links.matches(leader["name"]))
    if count == 1:
        sentence = f"{leader['name']} scores {percent(leader['score']['value'])} against the rest."
        return Headline(sentence, ["It is the only ranked player, at ", score, "."], actions)
    if leader["score"]["low"] is None:
        repeats = all(matchup["repeats"] for matchup in analysis["matchups"])
        why = REPEATED if repeats else "One block of games gives no interval. More seeds would."
        return Headline(f"This evidence cannot separate any of the {count} players.", why, actions)
    pairs = (
        f"The evidence separates {analysis['separated_pairs']:,} of "
        f"{counted(analysis['ranked_pairs'], 'pair')} of players, with 95% confidence."
    )
    tied = [row["name"] for row in ranking if row["best_rank"] == 1]
    if tied[1:]:
        sentence = f"The evidence cannot say which of the top {len(tied)} players is best."
        if tied != [row["name"] for row in ranking[: len(tied)]] or len(tied) == count:
            sentence = f"The evidence cannot say which of {len(tied)} players is best."
        who: Text = [listed(map(player_link, tied), 6), " could each be first. "]
        return Headline(sentence, [who, f"{leader['name']} leads at ", score, ". ", pairs], actions)
    sentence = f"{leader['name']} is the only one of {count} players that could be first."
    if count == 2:
        sentence = f"{leader['name']} is clearly stronger than {ranking[1]['name']}."
        return Headline(sentence, ["It scores ", score, "."], actions)
    if leader["worst_rank"] == 1:
        sentence = f"{leader['name']} is clearly the strongest of {count} players."
    return Headline(sentence, ["It scores ", score, ". ", pairs], actions)


def _upset(study: Study, analysis: Standings) -> Headline:
    higher, lower = analysis["upsets"][0]["higher"], analysis["upsets"][0]["lower"]
    matchup, count = _matchups_of(analysis, higher)[lower], len(analysis["upsets"])
    picked = f"the clearest of {count:,} upsets" if count > 1 else "the only upset"
    detail: Text = [
        *(player_link(higher), " scores "),
        Link(in_words(matchup["score"]), links.matchup(higher, lower)),
        *(" against ", player_link(lower), f": {tally_words(matchup)}. This is {picked} among "),
        f"{counted(analysis['ranked_matchups'], 'pairing')}, picked after seeing them all.",
    ]
    sentence = f"{higher} ranks above {lower}, yet loses to it head to head."
    return Headline(sentence, detail, _fresh_seeds(study, higher, lower))


def _by_player(table: Table, column: int = 0, plot: Plot | None = None) -> TableView:
    """Names lead to players, and numbers to their matches."""

    def target(row: int, heading: str) -> str:
        name = str(table.rows[row][column])
        return links.player(name) if heading in ("Player", "Rank") else links.matches(name)

    return TableView(table, target, plot)


def overview(study: Study) -> Blocks:
    analysis: Standings = study.analysis
    table = ranking_table("Ranking", analysis)
    leader, notes = analysis["ranking"][0]["score"], [table.notes[0], *table.notes[2:]]
    banded = bool(analysis["critical_value"] and table.rows[1:])
    if banded:
        notes.insert(
            1,
            "A pale bar is the simultaneous band: if it reaches the dashed line, the evidence "
            "cannot separate that player from the leader.",
        )
    plot = Plot("Score", reference=leader["value"] if banded else None, band="Band", label=1)
    view = replace(
        _by_player(replace(table, notes=notes), 1, plot),
        hide=("Wins", "Draws", "Losses", "Forfeits"),
    )
    match = featured_match(study)
    return [
        Beside([view], [match]) if match else view,
        heat_map(study) if len(study.players) <= _MAX_ON_OVERVIEW else None,
        *training_blocks(analysis, percent, "Score"),
    ]


def pages(study: Study) -> list[Page]:
    analysis: Standings = study.analysis
    return [
        Page(_MATCHUPS, "Matchups", _matchup_blocks(study, analysis), "Matchups"),
        Page(_OPINIONS, "Second opinions", _opinion_blocks(analysis), "Second opinions"),
    ]


def _matchup_blocks(study: Study, analysis: Standings) -> Blocks:
    upsets: list[Text] = [
        [
            *(player_link(one["higher"]), " scores "),
            Link(in_words(one["score"]), links.matchup(one["higher"], one["lower"])),
            *(" against ", player_link(one["lower"]), "."),
        ]
        for one in analysis["upsets"]
    ]
    if not _has_ranks(study):
        return [heat_map(study)]
    return [
        heat_map(study),
        Heading("Upsets"),
        Paragraph(
            "An upset is a clear loss to a lower-ranked player. ",
            f"{counted(analysis['ranked_matchups'], 'pairing')} of ranked players gave ",
            counted(len(upsets), "upset") if upsets else "none",
            ". The clearest come first." if upsets[1:] else ".",
        ),
        Bullets(upsets[:100]),
    ]


def _opinion_blocks(analysis: Standings) -> Blocks:
    ladders = zip(("elo", "elo-middle"), analysis["ladders"], strict=False)
    cycles, without = cycle_table(analysis), without_table(analysis)
    left_out: Blocks = [
        Heading("With a method left out"),
        Paragraph("A score depends on the field. Would the order hold in another one?"),
        _by_player(without),
    ]

    def edge(row: int, heading: str) -> str:
        at = [column.heading for column in cycles.columns].index(heading)
        return links.matchup(analysis["cycles"][row][at], analysis["cycles"][row][(at + 1) % 3])

    return [
        Paragraph("Other ways to read the same matches. None of them changes the ranking."),
        Heading("Elo"),
        Paragraph(
            "One rating per player, fitted to all games at once, so their order does not matter. "
            "A lead of 200 predicts a score of 76%."
        ),
        *(_by_player(ladder_table(*one), plot=Plot("Elo", reference=0)) for one in ladders),
        Heading("Cycles"),
        Paragraph(
            "In a cycle, A beats B, B beats C and C beats A, so that no order is right. ",
            f"The evidence shows {counted(analysis['cycle_count'], 'cycle')}."
            if cycles.rows
            else "The evidence shows none, though with few seeds only a lopsided one would show.",
        ),
        TableView(cycles, edge) if cycles.rows else None,
        *(left_out if without.rows else []),
        Heading("Profiles"),
        _by_player(profile_table(analysis)),
    ]


def player(study: Study, name: str) -> Blocks:
    analysis: Standings = study.analysis
    standing = next((row for row in analysis["ranking"] if row["name"] == name), None)
    met, key = _matchups_of(analysis, name), links.slug(name)
    matchups = [met[other] for other in in_order(study) if other in met]
    lines: dict[str, list[int]] = {}
    for line in study.lines[name]:
        seats = study.records[line]["seats"]
        lines.setdefault(seats[seats[0] == name], []).append(line)
    direct = TableView(
        replace(matchup_table(matchups), key=f"matchups-of-{key}", title="Against each opponent"),
        lambda row, _heading: f"#{links.versus(matchups[row]['second'])}",
        Plot("Score", reference=0.5, span=(0, 1), label=1),
        hide=("Player", "Pairs", "Wins", "Draws", "Losses", "Mean margin", "Distinct games"),
    )
    cards = [MatchupCard(study, one, lines[one["second"]]) for one in matchups]
    blocks: Blocks = [Heading("Seed by seed"), *cards]
    if standing is None:
        return [Paragraph("A baseline: it meets the others, and is not ranked."), direct, *blocks]
    record = " – ".join(f"{count:,}" for count in _record(standing))
    figures = [
        Figure(rank_range(standing), f"rank, of {len(analysis['ranking'])}", links.OVERVIEW),
        Figure(percent(standing["score"]["value"]), spread(standing["score"]), links.matches(name)),
        Figure(record, "wins, draws and losses", links.matches(name)),
    ]
    gaps = _gaps(analysis, standing)
    figures = figures if _has_ranks(study) else figures[1:]
    return [Figures(figures), Beside([direct], [_profile(standing), gaps]), *blocks]


def _record(standing: Standing) -> tuple[int, int, int]:
    return standing["wins"], standing["draws"], standing["losses"]


def _profile(standing: Standing) -> Block:
    name, values = standing["name"], profile_values(standing)
    table = Table(
        f"profile-of-{links.slug(name)}",
        "Profile",
        [Column("View"), Column("Score", percent)],
        [row for row in zip(PROFILE.values(), values, strict=True) if row[1] is not None],
        [DESCRIPTIVE],
    )
    return TableView(
        table,
        lambda _row, heading: links.matches(name) if heading == "Score" else None,
        Plot("Score", span=(0, 1)),
    )


def _gaps(analysis: Standings, standing: Standing) -> Block | None:
    rows = [
        (other["name"], gap, max(gap - width, -1), min(gap + width, 1))
        for other, width in zip(analysis["ranking"], standing["band"], strict=True)
        for gap in [standing["score"]["value"] - other["score"]["value"]]
        if width is not None and other is not standing
    ]
    table = Table(
        f"band-of-{links.slug(standing['name'])}",
        "Its lead in the ranking over each player",
        [Column("Player"), *interval_columns("Lead", signed(percent))],
        rows,
        ["The simultaneous band: these all hold at once, with 95% confidence."],
    )
    return _by_player(table, plot=Plot("Lead", reference=0)) if rows else None


def method(study: Study) -> Blocks:
    analysis: Standings = study.analysis
    critical = analysis["critical_value"]
    width = f" Its critical value here is {critical:.3f}." if critical else ""
    covers: list[Text] = [
        [
            strong("A score's interval"),
            " covers that one player's long-run score against this field, 95 times in 100. "
            "Overlapping intervals do not show that two players are level.",
        ],
        [
            strong("The band and the rank ranges"),
            f" cover all {counted(analysis['ranked_pairs'], 'difference')} at once, so you may "
            f"choose a comparison after seeing the table.{width}",
        ],
        [
            strong("A matchup's interval"),
            f" holds alone. Among {len(analysis['matchups']):,}, a few may miss. It is padded with "
            "two imaginary results at each end, so that a clean sweep is not taken for certainty.",
        ],
        [strong("Elo's interval"), " comes from leaving out one block at a time."],
        [strong("A training method's interval"), " is over its runs."]
        if analysis["methods"]
        else None,
    ]
    return [
        Heading("What each interval covers"),
        Paragraph(
            "Matches on one seed share their luck, so the unit of evidence is the block: all the "
            f"matches of one seed. This study has {counted(study.analysis['blocks'], 'block')}. A "
            "win scores 1, a draw ½, and a loss or forfeit 0. Every opponent weighs the same."
        ),
        Bullets([item for item in covers if item]),
        Paragraph(
            "A sample that misses a rare failure cannot allow for it. If a player collapses on a "
            "few seeds in a hundred, these intervals can be too narrow."
        ),
    ]

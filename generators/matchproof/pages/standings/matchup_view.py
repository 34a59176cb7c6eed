"""Direct matchups: the heat map, and the seed blocks behind each of its cells."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby, islice

from matchproof.pages import links
from matchproof.pages.blocks import Sheet
from matchproof.pages.cautions import player_link
from matchproof.pages.grid import Grid, Shade
from matchproof.pages.markup import Html, Link, Text, address, counted, name, strong, tag
from matchproof.pages.standings.tables import REPEATED, matchup_table
from matchproof.pages.study import Study
from matchproof.pages.table_view import bounds
from matchproof.pages.tables import amount, percent, signed
from matchproof.stats.interval import Interval, above, below
from matchproof.studies.standings import Matchup, Standings, facing

MAX_HEAT_MAP = 150
_MAX_BLOCKS, _MAX_IN_BLOCK = 30, 4
_RESULTS = {1: ("won", "W"), 0.5: ("drew", "D"), 0: ("lost", "L")}


def spread(score: Interval) -> str:
    words = bounds(score["low"], score["high"], percent)
    return words if score["low"] is None else f"95% interval {words}"


def in_words(score: Interval) -> str:
    return f"{percent(score['value'])} ({spread(score)})"


def tally_words(matchup: Matchup) -> str:
    wins, draws = counted(matchup["wins"], "win"), counted(matchup["draws"], "draw")
    return f"{wins}, {draws} and {counted(matchup['losses'], 'loss', 'losses')}"


def in_order(study: Study) -> list[str]:
    """The ranking, then everyone else."""
    return list(
        dict.fromkeys([*(row["name"] for row in study.analysis["ranking"]), *study.players])
    )


def heat_map(study: Study) -> Grid:
    analysis: Standings = study.analysis
    everyone = in_order(study)
    rows, columns = everyone[: len(analysis["ranking"])][:MAX_HEAT_MAP], everyone[:MAX_HEAT_MAP]
    met = {frozenset((one["first"], one["second"])): one for one in analysis["matchups"]}
    cells = [
        [
            _shade(facing(found, row)) if (found := met.get(frozenset((row, column)))) else None
            for column in columns
        ]
        for row in rows
    ]
    notes: list[Text] = [
        "Each cell is the row's score against the column, in percent.",
        "▲ and ▼ mark a win or loss whose 95% interval excludes a half.",
        ["Open a cell for its ", Link("matches", links.matches()), "."],
    ]
    if everyone[MAX_HEAT_MAP:]:
        notes.append(f"The top {MAX_HEAT_MAP} are drawn; players' pages have every matchup.")
    labels = [Link(row, links.player(row)) for row in rows]
    table = matchup_table(analysis["matchups"])
    return Grid("matchups", "Who beats whom", labels, columns, cells, notes, table)


def _shade(matchup: Matchup) -> Shade:
    score, first, second = matchup["score"], matchup["first"], matchup["second"]
    return Shade(
        f"{round(score['value'] * 100, 6):.0f}",
        2 * score["value"] - 1,
        f"{first} against {second}: {bounds(score['low'], score['high'], percent)}",
        links.matchup(first, second),
        "above" if above(score, 0.5) else "below" if below(score, 0.5) else None,
    )


@dataclass(frozen=True)
class MatchupCard:
    study: Study
    matchup: Matchup
    lines: Sequence[int]
    """Of the records of its matches."""

    def render(self, sheet: Sheet) -> Html:
        matchup, first, second = self.matchup, self.matchup["first"], self.matchup["second"]
        everything = Link(
            counted(len(self.lines), "match", "matches"), links.matches(first, second)
        )
        onward: list[Text] = [everything]
        if self.study.watchable:
            onward += [" · ", Link("Play live", links.live(first, second)), " · "]
            onward.append(Link("Test it on fresh seeds", links.experiment(first, second)))
        margin = signed(amount)(matchup["mean_margin"])
        summary = [strong(in_words(matchup["score"])), f": {tally_words(matchup)}"]
        if self.study.watchable:
            distinct = counted(matchup["distinct_games"], "distinct game")
            summary.append(f", mean margin {margin}, {distinct}")
        seat = self.study.protocol["game"]["seats"][0]
        seating = f"Upper row: {first} plays {seat}. " if self.study.watchable else None
        return tag(
            "section",
            tag("h3", name(first), " against ", player_link(second)),
            tag("p", summary, ". ", REPEATED if matchup["repeats"] else None),
            self._blocks(),
            tag("p", seating, self._pentanomial(), onward, css="notes"),
            id=links.versus(second),
            css="matchup",
        )

    def _pentanomial(self) -> Text:
        if not (counts := self.matchup["pentanomial"]):
            return None
        return f"Pairs that scored 0, ¼, ½, ¾ and 1: {', '.join(map(str, counts))}. "

    def _seat(self, line: int) -> int:
        return self.study.records[line]["seats"].index(self.matchup["first"])

    def _blocks(self) -> Html:
        records = self.study.records
        in_seed_order = sorted(
            self.lines, key=lambda line: (records[line]["seed"], self._seat(line))
        )
        blocks = groupby(in_seed_order, lambda line: records[line]["seed"])
        tiles = [self._block(seed, list(lines)) for seed, lines in islice(blocks, _MAX_BLOCKS + 1)]
        more = tag("li", f"The first {_MAX_BLOCKS} blocks") if tiles[_MAX_BLOCKS:] else None
        return tag("ul", tiles[:_MAX_BLOCKS], more, css="blocks")

    def _block(self, seed: int, lines: list[int]) -> Html:
        # Written out, because a large arena has a hundred thousand of these.
        watchable, shown = self.study.watchable, lines[:_MAX_IN_BLOCK]
        both = f'<a href="{address(links.watch(lines[0], pair=True))}">Seed {seed}</a>'
        parts = [both if watchable else f"<span>Block {seed}</span>"]
        for line in shown:
            record, seat = self.study.records[line], self._seat(line)
            css, letter = _RESULTS[1 - record["result"] if seat else record["result"]]
            points = f"{amount(record['points'][seat])}:{amount(record['points'][1 - seat])}"
            text = f"{letter} {record['ending'] if 'forfeits' in record else points}"
            opening = f'a href="{address(links.watch(line))}"' if watchable else "span"
            parts.append(f' <{opening} class="{css}">{text}</{"a" if watchable else "span"}>')
        if rest := len(lines) - len(shown):
            parts.append(f" <span>{rest:,} more</span>")
        return Html(f"<li>{''.join(parts)}</li>")

"""A table on a page: sortable, linked to its matches, and with its intervals drawn in it."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

from markupsafe import Markup

from matchproof.pages import links
from matchproof.pages.axis import Axis, chart_file, fit_axis, labels_along, text_width
from matchproof.pages.downloads import Downloads
from matchproof.pages.markup import Attributes, join, tag
from matchproof.pages.tables import Table, amount, possible
from matchproof.pages.templates import render

MAX_ROWS = 500
_LONG_NAME = 14
_DERIVATIONS: dict[str, links.Derivation] = {"Elo": "elo", "Points": "points"}
_IN_THE_LIST = {
    *("Score", "Wins", "Draws", "Losses"),
    *("Mean", "Median", "Min", "Max", "Mean steps", "Games"),
}


@dataclass(frozen=True)
class Plot:
    """Draws three columns, named by heading, as a dot and whisker."""

    value: str
    low: str = "Low"
    high: str = "High"
    reference: float | None = None
    """Where a dashed line runs."""
    span: Sequence[float] = ()
    """Values that the axis must reach, such as (0, 1)."""
    band: str | None = None
    """A column of half-widths, drawn as a pale bar."""
    dots: Sequence[Sequence[float]] = ()
    """For each row, the single values behind it."""
    label: int = 0
    """The column that names a row."""
    stem: bool = False
    """Whether a line runs from 0 to each value, in place of an interval."""
    within: tuple[float, float] | None = None
    """The range beyond which intervals run off the axis."""


@dataclass(frozen=True)
class TableView:
    table: Table
    plot: Plot | None = None
    targets: Mapping[str, Sequence[str | None]] = field(default_factory=dict)
    """Where each row's cell leads, by the column's heading."""
    hide: Collection[str] = ()
    """Columns that only the downloads have. So it is, too, with those that are empty."""

    def render(self, downloads: Downloads) -> Markup:
        table, plot = self.table, self.plot
        read = replace(table, rows=table.rows[:MAX_ROWS]).with_even_decimals()
        shown, label = read.shown(), plot.label if plot else 0
        if any(column.show for column in table.columns):
            table = table.with_note(*downloads.play_notes)
        left_out = self._empty()
        visible = [(at, table.columns[at]) for at in table.visible() if at not in left_out]
        hidden = {*self.hide, *((plot.low, plot.high, plot.band) if plot else ())}
        drawing = Whiskers(table, plot) if plot else None
        chart = drawing.file(downloads, read, self.hide, left_out) if drawing else None
        files = downloads.offer(table.key, table, chart)
        return render(
            "pages/table.html",
            view=_with_limit(table),
            study=downloads.study,
            files=files,
            columns=[one for one in visible if one[1].heading not in hidden],
            shown=shown,
            printed=read.printed(),
            targets=self.targets,
            plot=drawing,
            label=label,
            long_names=any(len(words[label]) > _LONG_NAME for words in shown),
            breakable=_breakable,
        )

    def _empty(self) -> set[int]:
        """The empty columns, but for the one that is drawn."""
        drawn = self.plot.value if self.plot else None
        return {at for at in self.table.empty() if self.table.columns[at].heading != drawn}


def player_view(
    table: Table, plot: Plot | None = None, hide: Collection[str] = (), opponent: str | None = None
) -> TableView:
    """For a table with a row for each player. Names lead to players, numbers to their matches."""
    label = plot.label if plot else 0
    names = [str(row[label]) for row in table.rows]
    targets = {
        heading: [links.matches(name, opponent, note=derivation(heading)) for name in names]
        for heading in (column.heading for column in table.columns if column.show)
    }
    for column in table.columns[: label + 1]:
        targets[column.heading] = list(map(links.player, names))
    return TableView(table, plot, targets, hide)


def derivation(heading: str) -> links.Derivation | None:
    """None where a list of the player's matches gives the column's number."""
    return None if heading in _IN_THE_LIST else _DERIVATIONS.get(heading, "statistic")


class Whiskers:
    """The dots and whiskers of a table, on one axis."""

    def __init__(self, table: Table, plot: Plot) -> None:
        self.table, self.plot = table, plot
        self.headings = [column.heading for column in table.columns]
        self.value = self.headings.index(plot.value)
        self.show = table.columns[self.value].show or amount
        drawn = [value for row in range(len(table.rows)) for value in self.interval(row)]
        dots = [dot for row in plot.dots for dot in row]
        for row in range(len(table.rows)):
            value, band = self.number(row, plot.value), self.number(row, plot.band)
            drawn += [value - band, value + band] if value is not None and band else []
        reached = (one for one in (*drawn, *dots, *plot.span, plot.reference) if one is not None)
        self.axis: Axis = fit_axis(reached, snug=True, show=self.show, within=plot.within)
        rules = join(self._upright(tick, "rule") for tick in self.axis.ticks)
        rows = range(min(len(table.rows), MAX_ROWS))
        self.marks = [self._marks(row, rules) for row in rows]
        ranged = plot.low in self.headings
        self.bounds = [bounds(*self.interval(row)[1:], self.show) if ranged else "" for row in rows]

    def number(self, row: int, heading: str | None) -> float | None:
        if heading not in self.headings:
            return None
        cell = self.table.rows[row][self.headings.index(heading)]
        return None if isinstance(cell, str) else cell

    def interval(self, row: int) -> tuple[float | None, float | None, float | None]:
        keys = (self.plot.value, self.plot.low, self.plot.high)
        value, low, high = (self.number(row, key) for key in keys)
        return (value, 0, value) if self.plot.stem else (value, low, high)

    def _at(self, value: float) -> str:
        return f"{self.axis.place(value):g}%"

    def ticks(self, y: int) -> Markup:
        labels = {tick: self.axis.label(tick, self.show) for tick in self.axis.ticks}
        return labels_along(self.axis, labels, y)

    def _upright(self, value: float, css: str) -> Markup:
        return tag("line", x1=self._at(value), x2=self._at(value), y2="100%", css=css)

    def _marks(self, row: int, rules: Markup) -> Markup:
        def level(start: float, end: float, css: str) -> Markup:
            return tag("line", x1=self._at(start), x2=self._at(end), y1="50%", y2="50%", css=css)

        value, low, high = self.interval(row)
        band = self.number(row, self.plot.band)
        parts = [rules]
        if value is not None and band:
            parts.append(level(value - band, value + band, "band"))
        if self.plot.reference is not None:
            parts.append(self._upright(self.plot.reference, "reference"))
        if low is not None or high is not None:
            start = self.axis.low if low is None else low
            parts.append(level(start, self.axis.high if high is None else high, "whisker"))
        # Bars that are taller than the dot show an interval that the dot would cover.
        for end in () if self.plot.stem else (low, high):
            if end is not None and self.axis.low <= possible(end, self.show) <= self.axis.high:
                bar = tag("path", d="M0-5.5v11", css="end")
                parts.append(tag("svg", bar, x=self._at(end), y="50%", overflow="visible"))
        dots = self.plot.dots[row] if self.plot.dots else ()
        if value is not None:
            parts.append(tag("circle", cx=self._at(value), cy="50%", r=3.5, css="mark"))
        parts += [tag("circle", cx=self._at(dot), cy="50%", r=3, css="dot") for dot in dots]
        return join(parts)

    def naming_columns(self, hidden: Collection[object]) -> list[int]:
        """The columns of words that come before the drawing."""
        return [
            at
            for at, column in enumerate(self.table.columns[: self.value])
            if at == self.plot.label or not (column.show or column.heading in hidden)
        ]

    def file(
        self, downloads: Downloads, read: Table, hidden: Collection[object], empty: Collection[int]
    ) -> str:
        """With every column that the page shows. `read` is the table as the page prints it."""
        pitch, width, body = 24, 400, list[Markup]()

        def write(heading: str, texts: Sequence[str], x: int) -> int:
            body.append(tag("text", heading, x=x, y=16, css="tick"))
            body.extend(tag("text", one, x=x, y=pitch * at + 40) for at, one in enumerate(texts))
            return x + 20 + text_width([heading, *texts])

        shown, printed = read.shown(), read.printed()
        drawn = {*hidden, self.plot.low, self.plot.high, self.plot.band}

        def write_columns(places: range, x: int) -> int:
            for at in self.table.visible():
                texts = [str(row[at]) for row in printed]
                if (
                    at in places
                    and at not in empty
                    and self.headings[at] not in drawn
                    and any(texts)
                ):
                    x = write(self.headings[at], texts, x)
            return x

        left = write_columns(range(self.value), 16)
        area: Attributes = {"x": left, "width": width, "overflow": "visible", "height": pitch}
        body.append(tag("svg", self.ticks(16), **area))
        body += [tag("svg", one, y=pitch * (at + 1), **area) for at, one in enumerate(self.marks)]
        values = [
            f"{words[self.value]} ({self.bounds[row]})".removesuffix(" ()")
            for row, words in enumerate(shown)
        ]
        right = write(self.plot.value, values, left + width + 32)
        right = write_columns(range(self.value + 1, len(self.headings)), right)
        title, height = self.table.title, pitch * (len(shown) + 1)
        return chart_file(title, downloads, right, height, body, _with_limit(self.table).notes)


def _breakable(name: str) -> Markup:
    """A browser breaks a line after a hyphen, but would rather split a word than follow a _."""
    return Markup("_<wbr>").join(map(join, name.split("_")))


def _with_limit(table: Table) -> Table:
    if len(table.rows) <= MAX_ROWS:
        return table
    note = f"The first {MAX_ROWS} of {len(table.rows):,} rows; the CSV has all."
    return replace(table, notes=[*table.notes, note])


def bounds(low: float | None, high: float | None, show: Callable[[float], str]) -> str:
    """An interval in words."""
    low, high = (None if end is None else possible(end, show) for end in (low, high))
    if low is None:
        return "no interval" if high is None else f"at most {show(high)}"
    return f"at least {show(low)}" if high is None else f"{show(low)} to {show(high)}"

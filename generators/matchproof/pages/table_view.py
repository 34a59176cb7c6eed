"""A table on a page: sortable, linked to its matches, and with its intervals drawn in it."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

from matchproof.pages.axis import Axis, chart_file, fit_axis, text_width, tick_label
from matchproof.pages.blocks import Sheet
from matchproof.pages.links import slug
from matchproof.pages.markup import Attributes, Html, Text, join, linked, tag
from matchproof.pages.tables import Table, amount

MAX_ROWS = 500
_LONG = 30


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


def _no_link(row: int, heading: str) -> None:
    return None


@dataclass(frozen=True)
class TableView:
    table: Table
    link: Callable[[int, str], str | None] = _no_link
    """The target of a cell, given its row and its column's heading."""
    plot: Plot | None = None
    hide: Collection[str] = ()
    """Columns that only the downloads have."""

    def render(self, sheet: Sheet) -> Html:
        table, drawing = self.table, _Drawing(self.table, self.plot) if self.plot else None
        hidden = {*self.hide}
        if self.plot:
            hidden |= {self.plot.low, self.plot.high, self.plot.band or ""}
        columns = [at for at, column in enumerate(table.columns) if column.heading not in hidden]
        shown = table.shown()[:MAX_ROWS]
        head = tag("tr", (self._heading(at, drawing) for at in columns))
        body = (
            tag("tr", (self._cell(row, at, words, drawing) for at in columns))
            for row, words in enumerate(shown)
        )
        notes = list(table.notes)
        if len(table.rows) > MAX_ROWS:
            notes.append(f"The first {MAX_ROWS} of {len(table.rows):,} rows; the CSV has all.")
        # Intervals are padded to one width, so that the values before them line up.
        widest = max(map(len, map(drawing.bounds, range(len(shown)))), default=0) if drawing else 0
        grid = tag("table", tag("thead", head), tag("tbody", body), style=f"--spread:{widest}ch")
        css = "scroll long" if len(shown) > _LONG else "scroll"
        chart = drawing.file(sheet.digest, shown) if drawing else None
        return figure(
            table.key,
            table.title,
            sheet.offer(table.key, table.title, table, chart),
            tag("matchproof-sortable", scrolling(table.title, grid, css), name=slug(table.key)),
            notes,
        )

    def _heading(self, at: int, drawing: "_Drawing | None") -> Text:
        column = self.table.columns[at]
        heading = tag("th", column.heading, scope="col", css="number" if column.show else None)
        if not drawing or at != drawing.value:
            return heading
        return [tag("td", drawing.inline(drawing.ticks(14)), css="plot"), heading]

    def _cell(self, row: int, at: int, words: list[str], drawing: "_Drawing | None") -> Text:
        column, value = self.table.columns[at], self.table.rows[row][at]
        text = linked(words[at], None if value is None else self.link(row, column.heading))
        if at == (self.plot.label if self.plot else 0) and not column.show:
            return tag("th", text, scope="row")
        order = f"{value:.10g}" if isinstance(value, int | float) else None
        css = "number" if column.show else "prose" if len(words[at]) > 40 else None
        if not drawing or at != drawing.value:
            return tag("td", text, css=css, data_order=order)
        return [
            tag("td", drawing.inline(drawing.marks[row]), css="plot"),
            tag("td", text, " ", tag("small", drawing.bounds(row)), css=css, data_order=order),
        ]


def scrolling(label: str, content: Text, css: str = "scroll") -> Html:
    """A keyboard can reach it, to scroll what does not fit."""
    return tag("div", content, css=css, tabindex=0, role="group", aria_label=label)


def figure(key: str, title: str, downloads: Text, body: Text, notes: Sequence[Text]) -> Html:
    caption = tag("figcaption", tag("span", title), " ", downloads)
    footer = tag("p", ([note, " "] for note in notes), css="notes") if notes else None
    return tag("figure", caption, body, footer, id=f"figure-{slug(key)}")


class _Drawing:
    def __init__(self, table: Table, plot: Plot) -> None:
        self.table, self.plot = table, plot
        self.headings = [column.heading for column in table.columns]
        self.value = self.headings.index(plot.value)
        self.show = table.columns[self.value].show or amount
        drawn = [value for row in range(len(table.rows)) for value in self._interval(row)]
        dots = [dot for row in plot.dots for dot in row]
        for row in range(len(table.rows)):
            value, band = self._number(row, plot.value), self._number(row, plot.band)
            drawn += [value - band, value + band] if value is not None and band else []
        self.axis: Axis = fit_axis([*drawn, *dots, *plot.span, plot.reference], snug=True)
        rules = join(self._upright(tick, "rule") for tick in self.axis.ticks)
        self.marks = [self._marks(row, rules) for row in range(min(len(table.rows), MAX_ROWS))]

    def _number(self, row: int, heading: str | None) -> float | None:
        if heading not in self.headings:
            return None
        cell = self.table.rows[row][self.headings.index(heading)]
        return None if isinstance(cell, str) else cell

    def _interval(self, row: int) -> list[float | None]:
        return [self._number(row, key) for key in (self.plot.value, self.plot.low, self.plot.high)]

    def _at(self, value: float) -> str:
        return f"{self.axis.place(value):g}%"

    def bounds(self, row: int) -> str:
        _, low, high = self._interval(row)
        return bounds(low, high, self.show) if self.plot.low in self.headings else ""

    def inline(self, content: Text) -> Html:
        return tag("svg", content, aria_hidden="true")

    def ticks(self, y: int) -> Html:
        return join(
            tag(
                "text",
                tick_label(tick, self.show),
                x=self._at(tick),
                y=y,
                text_anchor="middle",
                css="tick",
            )
            for tick in self.axis.ticks
        )

    def _upright(self, value: float, css: str) -> Html:
        return tag("line", x1=self._at(value), x2=self._at(value), y2="100%", css=css)

    def _marks(self, row: int, rules: Html) -> Html:
        def level(start: float, end: float, css: str) -> Html:
            return tag("line", x1=self._at(start), x2=self._at(end), y1="50%", y2="50%", css=css)

        value, low, high = self._interval(row)
        band = self._number(row, self.plot.band)
        parts = [rules]
        if value is not None and band:
            parts.append(level(value - band, value + band, "band"))
        if self.plot.reference is not None:
            parts.append(self._upright(self.plot.reference, "reference"))
        if low is not None or high is not None:
            start = self.axis.low if low is None else low
            parts.append(level(start, self.axis.high if high is None else high, "whisker"))
        dots = self.plot.dots[row] if self.plot.dots else ()
        if value is not None:
            parts.append(tag("circle", cx=self._at(value), cy="50%", r=4.5, css="mark"))
        parts += [tag("circle", cx=self._at(dot), cy="50%", r=3, css="dot") for dot in dots]
        return join(parts)

    def file(self, digest: str, shown: list[list[str]]) -> str:
        labels = [words[self.plot.label] for words in shown]
        values = [
            f"{words[self.value]} ({self.bounds(row)})".removesuffix(" ()")
            for row, words in enumerate(shown)
        ]
        left, width, pitch = 40 + text_width(labels), 400, 24
        area: Attributes = {"x": left, "width": width, "overflow": "visible"}
        rows = [
            [
                tag("text", labels[row], x=16, y=pitch * (row + 1) + 16),
                tag("svg", self.marks[row], y=pitch * (row + 1), height=pitch, **area),
                tag("text", values[row], x=left + width + 24, y=pitch * (row + 1) + 16),
            ]
            for row in range(len(shown))
        ]
        body = [tag("svg", self.ticks(16), height=pitch, **area), rows]
        full = left + width + 32 + text_width(values)
        return chart_file(
            self.table.title, digest, full, pitch * (len(rows) + 1), body, self.table.notes
        )


def bounds(low: float | None, high: float | None, show: Callable[[float], str]) -> str:
    """An interval in words."""
    if low is None:
        return "no interval" if high is None else f"at most {show(high)}"
    return f"at least {show(low)}" if high is None else f"{show(low)} to {show(high)}"

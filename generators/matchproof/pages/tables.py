"""Tables of results, and the forms in which they are printed. Users' text stays text in each."""

import csv
import html
import io
import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import product
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from matchproof.errors import InputError, suggest

if TYPE_CHECKING:
    from matchproof.stats.interval import Interval

Cell: TypeAlias = str | float | None
_REACH = re.compile(r"^(Low|High|Band)$| (low|high)$")
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def percent(value: float) -> str:
    return f"{value:z.1%}".replace("-", "−")


def amount(value: float) -> str:
    """About four significant digits, with no exponent."""
    size = abs(value)
    digits = (
        0 if value == int(value) or size >= 1000 else 1 if size >= 100 else 2 if size >= 1 else 3
    )
    if 1e-9 < size < 0.01:
        digits = 1 - int(f"{size:e}".partition("e")[2])
    return _with_decimals(digits)(value)


def rounded(value: float) -> str:
    return f"{round(value):,}".replace("-", "−")


@cache
def signed(show: Callable[[float], str]) -> Callable[[float], str]:
    return lambda value: f"+{show(value)}" if value > 0 else show(value)


def tenths(value: float) -> str:
    """For a difference of shares that is already in percentage points."""
    return f"{value:+z,.1f}".replace("-", "−")


def points(value: float) -> str:
    """A difference of shares, in percentage points."""
    return tenths(100 * value)


_SCALES = {percent: (0, 1), signed(percent): (-1, 1), points: (-1, 1), tenths: (-100, 100)}


def possible(value: float, show: Callable[[float], str] | None) -> float:
    """The nearest that a true value of this sort can be. An interval may reach past it."""
    least, most = _SCALES.get(show or amount, (value, value))
    return float(min(max(value, least), most)) if not least <= value <= most else value


def is_bounded(show: Callable[[float], str]) -> bool:
    """Whether numbers of this sort have a least and a greatest, as shares do."""
    return show in _SCALES


class OfDrawing(str):
    """A note about marks or colours, which a table of the same numbers leaves out."""


class Caveat(str):
    """A note without which the numbers mislead. It goes into CSV too, where other notes do not."""


@dataclass(frozen=True)
class Column:
    heading: str
    show: Callable[[float], str] | None = None
    """How its numbers read. None for a column of text."""
    bounded: bool = False
    """The next two columns are the ends of its interval, and are shown within its cells."""


class Printed(NamedTuple):
    """A cell as it is read."""

    text: str
    spread: tuple[str, str] | None = None
    best: bool = False

    def __str__(self) -> str:
        return (
            self.text
            + ("*" if self.best else "")
            + (" ({} to {})".format(*self.spread) if self.spread else "")
        )


@dataclass(frozen=True)
class Table:
    key: str
    """Names it in `report --table` and in downloads."""
    title: str
    columns: Sequence[Column]
    rows: Sequence[Sequence[Cell]]
    notes: Sequence[str] = ()
    best: Collection[tuple[int, int]] = ()
    """The row and column of each cell that is marked as the best."""

    def __post_init__(self) -> None:
        reaches = [
            (at, column.show)
            for at, column in enumerate(self.columns)
            if column.show in _SCALES and _REACH.search(column.heading)
        ]
        if reaches:
            rows = [list(row) for row in self.rows]
            for row, (at, show) in product(rows, reaches):
                if isinstance(cell := row[at], float):
                    row[at] = possible(cell, show)
            object.__setattr__(self, "rows", rows)

    def with_note(self, *notes: str | None) -> "Table":
        """With these notes too, unless it has them already."""
        new = [note for note in notes if note and note not in self.notes]
        return replace(self, notes=[*self.notes, *new]) if new else self

    def visible(self) -> list[int]:
        """The columns that are not shown within another."""
        bounded = [at for at, column in enumerate(self.columns) if column.bounded]
        ends = {at + step for at in bounded for step in (1, 2)}
        return [at for at in range(len(self.columns)) if at not in ends]

    def empty(self) -> list[int]:
        """The columns that have nothing in any row."""
        places = range(len(self.columns) if self.rows else 0)
        return [at for at in places if all(row[at] is None for row in self.rows)]

    def with_even_decimals(self) -> "Table":
        """With one number of decimals in each column of amounts where zeros alone can give that.

        −87.90, −79 and −101.9 become −87.9, −79.0 and −101.9. But 127.3 and 73.72 stay, since one
        of them would then differ from the same number in a sentence or in another table.
        """
        columns = list(self.columns)
        for at, column in enumerate(self.columns):
            if column.show in (amount, signed(amount)):
                values = [cell for row in self.rows if isinstance(cell := row[at], int | float)]
                if even := _even_decimals(values):
                    show = even if column.show is amount else signed(even)
                    columns[at] = replace(column, show=show)
        return replace(self, columns=columns)

    def printed(self) -> list[dict[int, Printed]]:
        """Each row's visible cells, by column."""
        visible = self.visible()

        def cell(row: int, words: Sequence[str], at: int) -> Printed:
            bounded = self.columns[at].bounded and self.rows[row][at + 1] is not None
            spread = (words[at + 1], words[at + 2]) if bounded else None
            return Printed(words[at], spread, (row, at) in self.best)

        rows = enumerate(self.shown())
        return [{at: cell(row, words, at) for at in visible} for row, words in rows]

    def pick(self, headings: Sequence[str]) -> "Table":
        """These columns, in this order. Of two with one heading, the next to the right is meant."""
        kept: list[int] = []
        for heading in headings:
            fits = [
                at for at in self.visible() if _plain(self.columns[at].heading) == _plain(heading)
            ]
            if not fits:
                known = dict.fromkeys(self.columns[at].heading for at in self.visible())
                raise InputError(
                    f'The table {self.key} has no column "{heading}". {suggest(heading, known)}'
                )
            at = next((at for at in fits if kept and at > kept[-1]), fits[0])
            kept += range(at, at + (3 if self.columns[at].bounded else 1))
        return replace(
            self,
            columns=[self.columns[at] for at in kept],
            rows=[[row[at] for at in kept] for row in self.rows],
            best={(row, kept.index(at)) for row, at in self.best if at in kept},
        )

    def shown(self) -> list[list[str]]:
        return [
            [_show(cell, column) for cell, column in zip(row, self.columns, strict=True)]
            for row in self.rows
        ]


def _even_decimals(values: Sequence[float]) -> Callable[[float], str] | None:
    def read(text: str) -> float:
        return float(text.replace(",", "").replace("−", "-"))

    usual = [*map(amount, values)]
    if len({len(text.partition(".")[2]) for text in usual}) > 1:
        for show in map(_with_decimals, (1, 2)):
            if [*map(read, map(show, values))] == [*map(read, usual)]:
                return show
    return None


@cache
def _with_decimals(digits: int) -> Callable[[float], str]:
    return lambda value: f"{value:z,.{digits}f}".replace("-", "−")


def _plain(heading: str) -> str:
    return " ".join(heading.casefold().split())


def bounded_columns(heading: str, show: Callable[[float], str]) -> list[Column]:
    return [
        Column(heading, show, True),
        *(Column(f"{heading} {end}", show) for end in ("low", "high")),
    ]


def interval_columns(heading: str, show: Callable[[float], str]) -> list[Column]:
    return [Column(heading, show), Column("Low", show), Column("High", show)]


def ends(interval: "Interval") -> tuple[float, float | None, float | None]:
    return interval["value"], interval["low"], interval["high"]


def _show(cell: Cell, column: Column) -> str:
    if cell is None:
        return "–"
    return printable(cell) if isinstance(cell, str) else (column.show or amount)(cell)


def printable(text: str) -> str:
    """Without the characters by which text could command a terminal or reorder a line."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)


def as_json(table: Table) -> dict[str, object]:
    return {
        "title": table.title,
        "columns": [column.heading for column in table.columns],
        "rows": [list(row) for row in table.rows],
        "notes": list(table.notes),
        **({"best": sorted(map(list, table.best))} if table.best else {}),
    }


def as_csv(table: Table, protocol: str | None, caveat: str | None = None) -> str:
    """Numbers are unrounded, and every row carries the protocol's hash and any caveat."""
    out = io.StringIO()
    rows: list[list[Cell]] = [[*(column.heading for column in table.columns), "Protocol"]]
    rows += [[*row, protocol] for row in table.rows]
    rows = rows if protocol else [row[:-1] for row in rows]
    notes = (note for note in table.notes if isinstance(note, Caveat))
    if caveat := " ".join(dict.fromkeys(filter(None, [*notes, caveat]))):
        rows = [[*row, caveat if at else "Caveat"] for at, row in enumerate(rows)]
    csv.writer(out, lineterminator="\n").writerows(map(_inert, row) for row in rows)
    return out.getvalue()


def _inert(cell: Cell) -> Cell:
    """A spreadsheet would run text that starts like a formula."""
    is_formula = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{cell}" if is_formula else cell


def as_html(table: Table) -> str:
    """For notebooks."""

    def line(tag: str, cells: Sequence[str]) -> str:
        return f"<tr>{''.join(f'<{tag}>{html.escape(cell)}</{tag}>' for cell in cells)}</tr>"

    head = line("th", [table.columns[at].heading for at in table.visible()])
    body = "".join(line("td", [*map(str, row.values())]) for row in table.printed())
    notes = "".join(f"<p>{html.escape(note)}</p>" for note in table.notes)
    return f"<table><caption>{html.escape(table.title)}</caption>{head}{body}</table>{notes}"


def as_text(table: Table) -> str:
    """Never cuts a name short to fit a terminal."""
    import rich.console
    import rich.rule
    import rich.table

    grid = rich.table.Table.grid(padding=(0, 2))
    columns = [table.columns[at] for at in table.visible()]
    for column in columns:
        grid.add_column(justify="right" if column.show else "left", no_wrap=True)
    grid.add_row(*(printable(column.heading) for column in columns))
    grid.add_row(*(rich.rule.Rule() for _ in columns))
    for row in table.printed():
        grid.add_row(*map(str, row.values()))
    console = rich.console.Console(width=10**6, file=io.StringIO(), markup=False, emoji=False)
    rendered = console.render_lines(grid, pad=False)
    lines = ["".join(piece.text for piece in line).rstrip() for line in rendered]
    notes = ["", *map(printable, table.notes)] if table.notes else []
    return "\n".join([printable(table.title), "", *lines, *notes]) + "\n"

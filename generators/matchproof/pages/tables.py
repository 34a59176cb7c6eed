"""Tables of results, and the forms in which they are printed. Users' text stays text in each."""

import csv
import html
import io
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeAlias

if TYPE_CHECKING:
    from matchproof.stats.interval import Interval

Cell: TypeAlias = str | float | None
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_LATEX = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\texttt{\char34}",
    "`": r"\textasciigrave{}",
    "[": "{[}",
    "*": "{*}",
    "−": "$-$",
    "–": "--",
    "×": r"$\times$",
}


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
    return f"{value:z,.{digits}f}".replace("-", "−")


def whole(value: float) -> str:
    return f"{round(value):,}".replace("-", "−")


def signed(show: Callable[[float], str]) -> Callable[[float], str]:
    return lambda value: "+" * (value > 0) + show(value)


@dataclass(frozen=True)
class Column:
    heading: str
    show: Callable[[float], str] | None = None
    """How its numbers read. None for a column of text."""


@dataclass(frozen=True)
class Table:
    key: str
    """Names it in `report --table` and in downloads."""
    title: str
    columns: Sequence[Column]
    rows: Sequence[Sequence[Cell]]
    notes: Sequence[str] = ()

    def shown(self) -> list[list[str]]:
        return [
            [_show(cell, column) for cell, column in zip(row, self.columns, strict=True)]
            for row in self.rows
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
    }


def as_csv(table: Table, protocol: str, caveat: str | None = None) -> str:
    """Numbers are unrounded, and every row carries the protocol's hash and any caveat."""
    out = io.StringIO()
    rows: list[list[Cell]] = [[*(column.heading for column in table.columns), "Protocol"]]
    rows += [[*row, protocol] for row in table.rows]
    if caveat:
        rows = [[*row, caveat if at else "Caveat"] for at, row in enumerate(rows)]
    csv.writer(out, lineterminator="\n").writerows(map(_inert, row) for row in rows)
    return out.getvalue()


def _inert(cell: Cell) -> Cell:
    """A spreadsheet would run text that starts like a formula."""
    is_formula = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{cell}" if is_formula else cell


def latex_text(text: str) -> str:
    plain = printable(" ".join(text.split())).replace("--", "-\0-")
    return "".join(_LATEX.get(character, character) for character in plain).replace("\0", "{}")


def as_latex(table: Table, protocol: str) -> str:
    """Needs the booktabs package."""

    def line(cells: Sequence[str]) -> str:
        return " & ".join(map(latex_text, cells)) + r" \\"

    alignment = "".join("r" if column.show else "l" for column in table.columns)
    lines = [
        r"\begin{table}",
        r"\centering",
        rf"\caption{{{latex_text(' '.join([f'{table.title}.', *table.notes]))}}}",
        rf"\begin{{tabular}}{{{alignment}}}",
        r"\toprule",
        line([column.heading for column in table.columns]),
        r"\midrule",
        *map(line, table.shown()),
        r"\bottomrule",
        r"\end{tabular}",
        "",
        rf"{{\scriptsize Protocol \texttt{{{protocol}}}}}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"


def as_html(table: Table) -> str:
    """For notebooks."""

    def line(tag: str, cells: Sequence[str]) -> str:
        return f"<tr>{''.join(f'<{tag}>{html.escape(cell)}</{tag}>' for cell in cells)}</tr>"

    head = line("th", [column.heading for column in table.columns])
    body = "".join(line("td", row) for row in table.shown())
    notes = "".join(f"<p>{html.escape(note)}</p>" for note in table.notes)
    return f"<table><caption>{html.escape(table.title)}</caption>{head}{body}</table>{notes}"


def as_text(table: Table) -> str:
    """Never cuts a name short to fit a terminal."""
    import rich.console
    import rich.rule
    import rich.table

    grid = rich.table.Table.grid(padding=(0, 2))
    for column in table.columns:
        grid.add_column(justify="right" if column.show else "left", no_wrap=True)
    grid.add_row(*(printable(column.heading) for column in table.columns))
    grid.add_row(*(rich.rule.Rule() for _ in table.columns))
    for row in table.shown():
        grid.add_row(*row)
    console = rich.console.Console(width=10**6, file=io.StringIO(), markup=False, emoji=False)
    rendered = console.render_lines(grid, pad=False)
    lines = ["".join(piece.text for piece in line).rstrip() for line in rendered]
    notes = ["", *map(printable, table.notes)] if table.notes else []
    return "\n".join([printable(table.title), "", *lines, *notes]) + "\n"

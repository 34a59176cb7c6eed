"""A heat map. Each cell prints its value, so that colour carries nothing alone."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from matchproof.pages.axis import chart_file, text_width
from matchproof.pages.blocks import Sheet
from matchproof.pages.markup import Html, Link, Text, address, escape, tag
from matchproof.pages.table_view import figure, scrolling
from matchproof.pages.tables import Table

_FILLS = ("#f0a071", "#f5bd9b", "#fadcc8", "#f1f1ee", "#cfe1f7", "#a5c7f1", "#79abea")
_FEW = 8
_MARKS = {"above": "▲", "below": "▼", None: ""}


class Shade(NamedTuple):
    text: str
    lean: float
    """From −1 through 0, which is even, to 1."""
    description: str
    """The cell in words, with its interval."""
    target: str | None = None
    clear: Literal["above", "below"] | None = None
    """Set where the interval excludes even."""

    @property
    def step(self) -> int:
        return 3 + round(3 * min(max(self.lean, -1), 1))


@dataclass(frozen=True)
class Grid:
    key: str
    title: str
    rows: Sequence[str | Link]
    columns: Sequence[str]
    cells: Sequence[Sequence[Shade | None]]
    notes: Sequence[Text] = ()
    table: Table | None = None
    """The same numbers, to download."""

    def render(self, sheet: Sheet) -> Html:
        headings = (tag("th", tag("span", label), scope="col") for label in self.columns)
        body = (
            tag("tr", tag("th", label, scope="row"), Html("".join(map(_cell, cells))))
            for label, cells in zip(self.rows, self.cells, strict=True)
        )
        table = tag("table", tag("thead", tag("tr", tag("td"), headings)), tag("tbody", body))
        css = "scroll grid" if self.columns[_FEW:] else "scroll grid few"
        return figure(
            self.key,
            self.title,
            sheet.offer(self.key, self.title, self.table, self._file(sheet.digest)),
            tag("matchproof-heat-map", scrolling(self.title, table, css)),
            self.notes,
        )

    def _file(self, digest: str) -> str:
        labels = [row if isinstance(row, str) else str(row.text) for row in self.rows]
        left, top = 28 + text_width(labels), 8 + text_width(self.columns)
        wide = 20 + text_width(cell.text for cells in self.cells for cell in cells if cell)
        parts: list[Text] = [
            tag("text", label, transform=f"translate({left + wide * (at + 0.6)} {top}) rotate(-90)")
            for at, label in enumerate(self.columns)
        ]
        for row, (label, cells) in enumerate(zip(labels, self.cells, strict=True)):
            y = top + 6 + 26 * row
            parts.append(tag("text", label, x=16, y=y + 17))
            parts += [
                Html(
                    f'<rect x="{left + wide * at}" y="{y}" width="{wide - 1}" height="25" '
                    f'fill="{_FILLS[cell.step]}"/><text x="{left + wide * at + 3}" y="{y + 17}">'
                    f"{escape(cell.text)}{_MARKS[cell.clear]}</text>"
                )
                for at, cell in enumerate(cells)
                if cell
            ]
        width, height = left + wide * len(self.columns) + 16, top + 6 + 26 * len(labels)
        notes = (note for note in self.notes if type(note) is str)
        return chart_file(self.title, digest, width, height, parts, notes)


def _cell(cell: Shade | None) -> str:
    # Written out, because a large arena has ten thousand of them.
    if cell is None:
        return "<td></td>"
    opening = f'<td class="heat{cell.step} {cell.clear or "open"}"'
    title, text = f'title="{escape(cell.description)}"', escape(cell.text)
    if cell.target is None:
        return f"{opening} {title}>{text}</td>"
    return f'{opening}><a href="{address(cell.target)}" {title}>{text}</a></td>'

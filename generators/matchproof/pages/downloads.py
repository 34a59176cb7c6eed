"""Each table and chart on a page can be downloaded."""

import typing
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from markupsafe import Markup

from matchproof.pages.latex import as_latex
from matchproof.pages.links import slug
from matchproof.pages.tables import Table, as_csv

_Note = typing.TypeVar("_Note")


def for_spreadsheets(csv: str) -> str:
    """The text of a CSV file. Excel garbles all but ASCII, unless a byte order mark comes first."""
    return csv if csv.isascii() else f"\ufeff{csv}"


class View(typing.Protocol):
    """A `TableView`, a `Grid` or a `Chart`."""

    def render(self, downloads: "Downloads") -> Markup: ...


@dataclass
class Downloads:
    """Gathers those of one study's pages."""

    digest: str
    """Of the study's protocol. Empty, like the title, for results that are not stored."""
    title: str
    """Of the study."""
    caveat: str | None = None
    """What a reader must know even of one table that has left its page."""
    play_notes: Sequence[str] = ()
    """How the matches were played. They stand under each table of numbers too."""
    study: str = ""
    """The name of its folder."""
    files: dict[str, str] = field(default_factory=dict)
    shown: list[View] = field(default_factory=list)

    def show(self, view: View | None) -> Markup:
        if not view:
            return Markup()
        self.shown.append(view)
        return view.render(self)

    def noted(self, notes: Sequence[_Note]) -> list[_Note | str]:
        caveats = [one for one in (*self.play_notes, self.caveat) if one and one not in notes]
        source = [f"Study: {self.title.removesuffix('.')}."] if self.digest else []
        return [*notes, *caveats, *source]

    def offer(
        self, key: str, table: Table | None, chart: str | None, printed: Table | None = None
    ) -> dict[str, str]:
        """The path of each form, by its name. LaTeX has the table as `printed`, if that differs."""
        forms = [("SVG", "svg", chart)] if chart else []
        if table:
            printed = printed or table
            latex = as_latex(replace(printed, notes=self.noted(printed.notes)), self.digest)
            csv = as_csv(table.with_note(*self.play_notes), self.digest, self.caveat)
            forms = [("CSV", "csv", for_spreadsheets(csv)), ("LaTeX", "tex", latex), *forms]
        paths = {}
        for label, ending, text in forms:
            paths[label] = f"downloads/{slug(key)}.{ending}"
            if self.files.setdefault(paths[label], text) != text:
                raise ValueError(f'Two different tables or charts have the key "{key}".')
        return paths

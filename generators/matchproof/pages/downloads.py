"""Each table and chart on a page can be downloaded."""

import typing
from dataclasses import dataclass, field

from markupsafe import Markup

from matchproof.pages.links import slug
from matchproof.pages.tables import Table, as_csv, as_latex


class View(typing.Protocol):
    """A `TableView`, a `Grid` or a `Chart`."""

    def render(self, downloads: "Downloads") -> Markup: ...


@dataclass
class Downloads:
    """Gathers those of one study's pages."""

    digest: str
    files: dict[str, str] = field(default_factory=dict)

    def show(self, view: View | None) -> Markup:
        return view.render(self) if view else Markup()

    def offer(self, key: str, table: Table | None, chart: str | None) -> dict[str, str]:
        """The path of each form, by its name."""
        forms = [("SVG", "svg", chart)] if chart else []
        if table:
            csv, latex = as_csv(table, self.digest), as_latex(table, self.digest)
            forms = [("CSV", "csv", csv), ("LaTeX", "tex", latex), *forms]
        paths = {}
        for label, ending, text in forms:
            paths[label] = f"downloads/{slug(key)}.{ending}"
            if self.files.setdefault(paths[label], text) != text:
                raise ValueError(f'Two different tables or charts have the key "{key}".')
        return paths

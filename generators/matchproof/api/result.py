"""What every public function returns."""

import html
import importlib.util
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from matchproof.errors import InputError, suggest
from matchproof.pages.tables import Table, as_html, as_text

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from pandas import DataFrame

    from matchproof.publish.exhibits import Exhibit


class Result:
    """What a function found, as data, as tables and as charts.

    It prints as tables. A notebook shows the finding, the tables and the chart.

    Attributes:
        data: What the command prints with `--format json`. `result["key"]` reads from it.
        ok: False for a negative verdict, where the command would exit with 1 or 3. The result
            itself is then false too.

    Example:
        ```python
        result = matchproof.report_study("evidence/main")
        print(result.ok, result["matches"], result.charts)
        ```
    """

    def __init__(
        self,
        data: Mapping[str, Any],
        tables: Sequence[Table],
        ok: bool = True,
        failure: int = 1,
        exhibit: "Exhibit | None" = None,
    ) -> None:
        self.data = dict(data)
        self.ok = ok
        self._exit_status = 0 if ok else failure
        self._tables = tables
        if exhibit:
            self._exhibit = exhibit

    @cached_property
    def _exhibit(self) -> "Exhibit":
        from matchproof.publish.exhibits import Exhibit

        return Exhibit(self._tables)

    def __getitem__(self, key: str) -> Any:
        return self.data[key]

    def __bool__(self) -> bool:
        return self.ok

    def __repr__(self) -> str:
        return "\n".join(map(as_text, self._tables))

    def _repr_html_(self) -> str:
        finding = self._exhibit.finding
        parts = [f"<p><strong>{html.escape(finding)}</strong></p>"] if finding else []
        charts = self._exhibit.own_charts
        return "".join([*parts, *map(as_html, self._tables), *map(self._exhibit.image, charts)])

    @property
    def charts(self) -> list[str]:
        """The names that `plot` takes."""
        return self._exhibit.names()

    def plot(self, table: str | None = None, *, ax: "Axes | None" = None) -> "Figure":
        """Draw a chart with matplotlib, and return the figure. It needs the extra `plot`.

        Args:
            table: One of the names in `charts`. The default is the result's first.
            ax: Draw on these axes. Of the chart's notes, only the caveats are then kept.

        Raises:
            InputError: There is no such chart, or matplotlib is not installed.

        Example:
            ```python
            matchproof.report_study("evidence/main").plot("matchups").savefig("matchups.png")
            ```
        """
        require_library("matplotlib", "plot", "A chart")
        from matplotlib import pyplot
        from matplotlib.axes import Axes

        from matchproof.pages import figures

        if not isinstance(table, str | None) or not isinstance(ax, Axes | None):
            raise InputError("plot takes a chart's name, and one matplotlib Axes as ax=.")
        view = self._exhibit.chart(table)
        if ax is not None:
            figures.draw(ax, view, self._exhibit.caveats(view))
            return ax.figure.figure
        figure = pyplot.figure()
        figures.fill(figure, view, self._exhibit.notes(view))
        if "inline" in pyplot.get_backend():
            # A notebook would show it twice: as the cell's value, and as an open figure.
            pyplot.close(figure)
        return figure

    def to_pandas(self, table: str | None = None) -> "DataFrame":
        """Give a table as a DataFrame of unrounded numbers. It needs the extra `pandas`.

        The frame's `attrs` hold the table's `title` and `notes`. A heading that repeats, such as a
        second Low, is prefixed with that of the number which it belongs to.

        Args:
            table: A table's name. The default is the result's first.

        Raises:
            InputError: There is no such table, or pandas is not installed.

        Example:
            ```python
            frame = matchproof.report_study("evidence/main").to_pandas("elo")
            ```
        """
        require_library("pandas", "pandas", "A DataFrame")
        import pandas

        if table is None and not self._tables:
            raise InputError("This result has no table. Its `data` holds what it found.")
        if table is not None and table not in (known := self._exhibit.all_tables):
            raise InputError(f'This result has no table "{table}". {suggest(str(table), known)}')
        chosen = self._tables[0] if table is None else self._exhibit.all_tables[table]
        frame = pandas.DataFrame([*map(list, chosen.rows)], columns=_distinct_headings(chosen))
        for at, column in enumerate(chosen.columns):
            # pandas would take a column of nothing but None for one of objects.
            if column.show and all(row[at] is None for row in chosen.rows):
                frame.isetitem(at, frame.iloc[:, at].astype(float))
        frame.attrs = {"title": chosen.title, "notes": [*map(str, chosen.notes)]}
        return frame


def require_library(module: str, extra: str, purpose: str) -> None:
    """Stop, and name the extra that brings an optional library, if it is not installed."""
    if importlib.util.find_spec(module) is None:
        raise InputError(f"{purpose} needs {module}: pip install 'matchproof[{extra}]'")


def _distinct_headings(table: Table) -> list[str]:
    headings: list[str] = []
    owner = ""
    for column in table.columns:
        owner = owner if column.heading in ("Low", "High") else column.heading
        repeats = column.heading in headings and column.heading != owner
        headings.append(f"{owner} {column.heading.lower()}" if repeats else column.heading)
    return headings

"""Draws a page's charts with matplotlib, for scripts, notebooks and papers.

matplotlib is optional, so import this module only when a figure is asked for.
"""

import io
import textwrap
import warnings
from collections.abc import Callable, Iterable, Sequence
from itertools import cycle
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis as Ruler
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure

from matchproof.errors import InputError
from matchproof.pages.axis import Axis, text_width
from matchproof.pages.charts import Chart
from matchproof.pages.grid import FILLS, MARKS, Grid
from matchproof.pages.table_view import MAX_ROWS, TableView, Whiskers
from matchproof.pages.tables import possible, printable

_INK, _GREY, _RULE, _GREEN, _PALE = "#1b2430", "#566171", "#e1e4e8", "#0b7a6b", "#cde8e3"
_COLOURS = ("#1f63c6", "#b8480a", _GREEN, "#8a3fb5", "#8a6d00", _GREY)
_SHAPES = "os^DvP>"
_MARKS_ON_A_BAND = 8
_LONGEST_REMARK = 40
_DASHED = {"color": _GREY, "linestyle": "--", "linewidth": 1}
_PIXELS_AN_INCH = 96
_NOTE_LETTERS_AN_INCH, _NOTE_LINE_INCHES = 16, 0.135
_DOTS_AN_INCH, _MOST_DOTS = 200, 12_000

Drawable = TableView | Chart | Grid


def fill(figure: Figure, view: Drawable, notes: Iterable[str]) -> None:
    """Size an empty figure for the chart, and draw it there with the notes below."""
    width, height = _inches(view)
    lines = _wrapped(notes, width - 0.2)
    foot = _NOTE_LINE_INCHES * len(lines) + 0.15
    figure.set_size_inches(width, height + foot)
    share = foot / (height + foot)
    figure.set_layout_engine("constrained", rect=(0, share, 1, 1 - share))
    corner = 0.1 / width, 0.1 / (height + foot)
    figure.text(*corner, _literal_lines(lines), va="bottom", size=7, color=_GREY)
    draw(figure.add_subplot(), view, ())


def draw(ax: Axes, view: Drawable, caveats: Iterable[str]) -> None:
    """Draw the chart on these axes, with the caveats under its horizontal axis."""
    if isinstance(view, Chart):
        _lines(ax, view)
    elif isinstance(view, Grid):
        _heat_map(ax, view)
    elif view.plot:
        _whiskers(ax, Whiskers(view.table, view.plot), view)
    title = view.table.title if isinstance(view, TableView) else view.title
    ax.set_title(_literal_lines(textwrap.wrap(title, 60)))
    if lines := _wrapped(caveats, ax.bbox.width / ax.figure.dpi):
        under = {"xy": (0.5, 0), "xycoords": ax.xaxis.label, "xytext": (0, -4)}
        style = {"ha": "center", "va": "top", "size": 7, "color": _GREY}
        ax.annotate(_literal_lines(lines), textcoords="offset points", **under, **style)  # type: ignore[arg-type]


def as_file(view: Drawable, notes: Iterable[str], form: str) -> bytes:
    """The chart as "svg", "png" or "pdf". It holds no date, so it comes out the same again."""
    figure, file = Figure(), io.BytesIO()
    undated = {"pdf": {"CreationDate": None}, "svg": {"Date": None}}.get(form)
    # Publishers refuse the Type 3 fonts that matplotlib embeds by default. Type 42 is TrueType.
    settings: dict[Any, Any] = {"pdf.fonttype": 42, "svg.hashsalt": "", "text.usetex": False}
    with matplotlib.rc_context(settings), warnings.catch_warnings():
        # matplotlib would draw a box for the letter, and go on.
        warnings.filterwarnings("error", "Glyph .* missing", UserWarning)
        fill(figure, view, notes)
        dpi = min(_DOTS_AN_INCH, _MOST_DOTS / max(figure.get_size_inches()))
        try:
            figure.savefig(file, format=form, dpi=dpi, metadata=undated)
        except UserWarning as missing:
            raise InputError(
                f"The chart's font lacks a letter: {missing} Set font.family to a font that has "
                "it, in a file named matplotlibrc in this folder."
            ) from None
    return file.getvalue()


def _inches(view: Drawable) -> tuple[float, float]:
    def room(labels: Iterable[str]) -> float:
        return text_width(labels) / _PIXELS_AN_INCH

    if isinstance(view, Chart):
        names = [series.name for series in view.series]
        return 6.4 + (room(names) + 0.5 if names[1:] else 0), max(3.6, 0.22 * len(names) + 0.6)
    if isinstance(view, Grid):
        cell = 0.2 + room(one.text for row in view.cells for one in row if one)
        width = room(view.rows) + cell * len(view.columns) + 0.4
        return max(width, 6.4), 0.75 * room(view.columns) + 0.3 * len(view.rows) + 0.8
    labels = _row_labels(view)
    return max(6.4, 4.8 + room(labels) + room(_row_remarks(view))), 1.1 + 0.28 * max(len(labels), 2)


def _row_labels(view: TableView) -> list[str]:
    """Each row's words before the drawn number, as in the chart that a page offers."""
    assert view.plot
    named = Whiskers(view.table, view.plot).naming_columns(view.hide)
    return ["  ·  ".join(words[at] for at in named) for words in view.table.shown()[:MAX_ROWS]]


def _row_remarks(view: TableView) -> list[str]:
    """Each row's few words after the drawn number, such as a verdict."""
    assert view.plot
    table, shown = view.table, view.table.shown()[:MAX_ROWS]
    after = range(Whiskers(table, view.plot).value + 1, len(table.columns))
    worded = [
        at
        for at in after
        if not table.columns[at].show and table.columns[at].heading not in view.hide
        if all(len(words[at]) <= _LONGEST_REMARK for words in shown)
    ]
    rows = zip(table.rows, shown, strict=False)
    return ["  ·  ".join(words[at] for at in worded if row[at]) for row, words in rows]


def _whiskers(ax: Axes, drawing: Whiskers, view: TableView) -> None:
    plot, axis, labels = drawing.plot, drawing.axis, _row_labels(view)
    for row in range(len(labels)):
        value, low, high = drawing.interval(row)
        if value is not None and (band := drawing.number(row, plot.band)):
            ax.hlines(row, value - band, value + band, color=_PALE, linewidth=9)
        if low is not None or high is not None:
            start, end = axis.low if low is None else low, axis.high if high is None else high
            ax.hlines(row, possible(start, drawing.show), possible(end, drawing.show), _GREEN)
        if value is not None:
            ax.plot([value], [row], "o", color=_GREEN, clip_on=False)
        if dots := plot.dots[row] if plot.dots else ():
            ax.plot(dots, [row] * len(dots), "o", color=_INK, fillstyle="none", markersize=4)
    if plot.reference is not None:
        ax.axvline(plot.reference, **_DASHED)  # type: ignore[arg-type]
    _scale(ax.xaxis, axis, drawing.show)
    ax.set_xlim(*_padded(axis))
    ax.set_xlabel(_literal(plot.value))
    ax.set_yticks(range(len(labels)), [*map(_literal, labels)])
    ax.set_ylim(len(labels) - 0.5, -0.5)
    ax.tick_params(axis="y", length=0)
    if any(remarks := _row_remarks(view)):
        beside = ax.secondary_yaxis("right")
        beside.set_yticks(range(len(remarks)), [*map(_literal, remarks)])
        beside.tick_params(length=0)
        beside.spines[:].set_visible(False)
    ax.spines[["left", "top", "right"]].set_visible(False)


def _lines(ax: Axes, chart: Chart) -> None:
    handles = []
    for series, colour, shape in zip(chart.series, cycle(_COLOURS), cycle(_SHAPES)):
        x, y, low, high = np.array([one[:4] for one in series.points], float).reshape(-1, 4).T
        low, high = ([possible(end, chart.show) for end in ends] for ends in (low, high))
        if series.style == "band":
            bottom, top = (np.where(np.isnan(ends), y, ends) for ends in (low, high))
            ax.fill_between(x, bottom, top, color=colour, alpha=0.14, linewidth=0)
        else:
            ax.vlines(x, low, high, colour)
        if series.style == "stems":
            ax.vlines(x, chart.reference or 0, y, colour, linewidth=1)
        handles += ax.plot(
            x,
            y,
            color=colour,
            linestyle="-" if series.style in ("line", "band") else "none",
            marker=shape,
            markersize=3 if series.style == "stems" else 5,
            markevery=len(x) // _MARKS_ON_A_BAND + 1 if series.style == "band" else 1,
            label=_literal(series.name),
        )
    if chart.shaded:
        ax.axhspan(*chart.shaded, color=_GREEN, alpha=0.14, linewidth=0)
    if chart.reference is not None:
        ax.axhline(chart.reference, **_DASHED)  # type: ignore[arg-type]
    points = [point for series in chart.series for point in series.points]
    up = chart.up()
    _scale(ax.yaxis, up, chart.show)
    ax.set_ylim(*_padded(up))
    ticks = chart.across([point.x for point in points])[1]
    ax.set_xticks([*ticks], [*map(_literal, ticks.values())])
    ax.set(xlabel=_literal(chart.x_label), ylabel=_literal(chart.y_label))
    ax.spines[["top", "right"]].set_visible(False)
    if handles[1:]:
        names = [_literal(series.name) for series in chart.series]
        ax.legend(handles, names, loc="upper left", bbox_to_anchor=(1, 1), frameon=False)


def _heat_map(ax: Axes, grid: Grid) -> None:
    steps = [[cell.step if cell else np.nan for cell in row] for row in grid.cells]
    shades = ListedColormap(FILLS)
    ax.pcolormesh(steps, cmap=shades, vmin=-0.5, vmax=len(FILLS) - 0.5, edgecolors="w")
    for y, row in enumerate(grid.cells):
        for x, cell in enumerate(row):
            if cell:
                words, place = cell.text + MARKS[cell.side], (x + 0.5, y + 0.5)
                ax.text(*place, words, ha="center", va="center", size=8, in_layout=False)
    columns, rows = [*map(_literal, grid.columns)], [*map(_literal, grid.rows)]
    across = np.arange(len(columns)) + 0.5
    ax.set_xticks(across, columns, rotation=45, ha="right", rotation_mode="anchor")
    ax.set_yticks(np.arange(len(rows)) + 0.5, rows)
    ax.set_ylim(len(rows), 0)
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)


def _scale(ruler: Ruler, axis: Axis, show: Callable[[float], str]) -> None:
    ruler.set_major_formatter(lambda value, _: axis.label(round(float(value), 12), show))
    ruler.set_ticks(axis.ticks)
    ruler.grid(color=_RULE)
    ruler.axes.set_axisbelow(True)


def _padded(axis: Axis) -> tuple[float, float]:
    margin = (axis.high - axis.low) / 40
    return axis.low - margin, axis.high + margin


def _wrapped(notes: Iterable[str], inches: float) -> list[str]:
    letters = max(int(inches * _NOTE_LETTERS_AN_INCH), 20)
    return textwrap.wrap(" ".join(notes), letters)


def _literal_lines(lines: Sequence[str]) -> str:
    return "\n".join(map(_literal, lines))


def _literal(text: str) -> str:
    """matplotlib would read what stands between two dollar signs as a formula."""
    return printable(text).replace("$", r"\$")

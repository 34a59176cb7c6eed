"""Charts of one number against another. Widths are percentages, so text keeps its size."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal, NamedTuple

from markupsafe import Markup

from matchproof.pages.axis import Axis, chart_file, fit_axis, labels_along, text_width
from matchproof.pages.downloads import Downloads
from matchproof.pages.markup import Attributes, Text, join, tag
from matchproof.pages.tables import Table, amount
from matchproof.pages.templates import render

_HEIGHT = 240
_COLOURS = 6
_MARKS = 8
# Seven shapes and six colours, so that neither alone has to tell many series apart.
_SHAPES = (
    "M-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0",
    "M-4-4h8v8h-8z",
    "M0-5 5 4H-5z",
    "M0-5.5 5.5 0 0 5.5-5.5 0z",
    "M0 5 5-4H-5z",
    "M-1.5-5h3v3.5H5v3H1.5V5h-3V1.5H-5v-3h3.5z",
    "M-4-5 5 0-4 5z",
)


class Point(NamedTuple):
    x: float
    y: float
    low: float | None = None
    high: float | None = None
    description: str = ""


@dataclass(frozen=True)
class Series:
    name: str
    points: Sequence[Point]
    style: Literal["line", "dots", "stems", "band"] = "line"
    """Stems rise from the chart's reference. A band is a line with its intervals shaded."""


@dataclass(frozen=True)
class Chart:
    key: str
    title: str
    series: Sequence[Series]
    x_label: str
    y_label: str
    show: Callable[[float], str] = amount
    reference: float | None = None
    """The height of a dashed line."""
    shaded: tuple[float, float] | None = None
    """A range of heights, such as the interval of a mean."""
    notes: Sequence[Text] = ()
    table: Table | None = None
    """The same numbers, to download."""
    x_ticks: Mapping[float, str] | None = None
    """Labels by place, for a scale of one's own."""
    within: tuple[float, float] | None = None
    """The heights beyond which intervals run off the chart."""

    def render(self, downloads: Downloads) -> Markup:
        drawing, named = self._drawing(), self.series if len(self.series) > 1 else ()
        area = tag("svg", drawing, x=72, y=28, width=600, height=_HEIGHT, overflow="visible")
        legend = [
            [_marker(at, 704, 32 + 20 * at), tag("text", series.name, x=716, y=36 + 20 * at)]
            for at, series in enumerate(named)
        ]
        width = 732 + text_width(series.name for series in named)
        height = max(_HEIGHT + 72, 32 + 20 * len(named))
        file = chart_file(self.title, downloads, width, height, [area, legend], self.notes)
        files = downloads.offer(self.key, self.table, file)
        keys = [(_marker(at, 7, 7), series.name) for at, series in enumerate(named)]
        return render(
            "pages/chart.html",
            view=self,
            study=downloads.study,
            files=files,
            keys=keys,
            drawing=drawing,
        )

    def _drawing(self) -> Markup:
        points = [point for series in self.series for point in series.points]
        across, x_ticks = self.across([point.x for point in points])
        up = self.up()
        parts: list[Text] = [tag("text", self.y_label, x=-48, y=-14, css="tick")]
        for tick in up.ticks:
            y, label = _y(up, tick), up.label(tick, self.show)
            parts.append(tag("line", x2="100%", y1=y, y2=y, css="rule"))
            parts.append(tag("text", label, x=-10, y=y + 4, text_anchor="end", css="tick"))
        parts.append(labels_along(across, x_ticks, _HEIGHT + 18))
        below = {"text_anchor": "middle", "css": "tick"}
        parts.append(tag("text", self.x_label, x="50%", y=_HEIGHT + 36, **below))
        if self.shaded:
            bottom, top = (_y(up, value) for value in self.shaded)
            parts.append(tag("rect", y=top, width="100%", height=f"{bottom - top:.1f}", css="span"))
        if self.reference is not None:
            y = _y(up, self.reference)
            parts.append(tag("line", x2="100%", y1=y, y2=y, css="reference"))
        return join(parts, (self._series(at, across, up) for at in range(len(self.series))))

    def up(self) -> Axis:
        points = (point for series in self.series for point in series.points)
        heights = [value for point in points for value in (point.y, point.low, point.high)]
        reached = [*heights, self.reference, *(self.shaded or ())]
        return fit_axis(reached, show=self.show, within=self.within)

    def across(self, places: Sequence[float]) -> tuple[Axis, Mapping[float, str]]:
        if self.x_ticks:
            every = [*places, *self.x_ticks]
            return Axis(min(every), max(every), tuple(self.x_ticks)), self.x_ticks
        axis, integers = fit_axis(places, snug=True), all(x == int(x) for x in places)
        ticks = (tick for tick in axis.ticks if tick == int(tick) or not integers)
        return axis, {tick: axis.label(tick, amount) for tick in ticks}

    def _series(self, at: int, across: Axis, up: Axis) -> Markup:
        def line(start: tuple[float, float], end: tuple[float, float], css: str) -> Markup:
            ends: Attributes = {"x1": _x(across, start[0]), "y1": _y(up, start[1])}
            return tag("line", **ends, x2=_x(across, end[0]), y2=_y(up, end[1]), css=css)

        series, parts = self.series[at], []
        if series.style == "band":
            parts.append(_band(series.points, across, up, f"series{at % _COLOURS}"))
        if series.style in ("line", "band"):
            parts += [line(one[:2], two[:2], "curve") for one, two in pairwise(series.points)]
        # On a dense line a few marks tell it from others, and are staggered so as not to hide them.
        every = len(series.points) // _MARKS + 1 if series.style == "band" else 1
        for point in series.points[2 * at % every :: every]:
            if series.style == "stems":
                parts.append(line((point.x, self.reference or 0), point[:2], "curve"))
            if series.style != "band" and point.low is not None and point.high is not None:
                parts.append(line((point.x, point.low), (point.x, point.high), "whisker"))
            parts.append(_marker(at, _x(across, point.x), _y(up, point.y), point.description))
        return tag("g", parts, css=f"series{at % _COLOURS}")


def _band(points: Sequence[Point], across: Axis, up: Axis, css: str) -> Markup:
    tops = [(one.x, one.y if one.high is None else one.high) for one in points]
    bottoms = [(one.x, one.y if one.low is None else one.low) for one in reversed(points)]
    corners = " ".join(f"{across.place(x):g},{_y(up, y):g}" for x, y in tops + bottoms)
    stretched: Attributes = {"viewBox": f"0 0 100 {_HEIGHT}", "preserveAspectRatio": "none"}
    shape = tag("polygon", points=corners, css="shade")
    return tag("svg", shape, width="100%", height=_HEIGHT, css=css, **stretched)


def _x(axis: Axis, value: float) -> str:
    return f"{axis.place(value):g}%"


def _y(axis: Axis, value: float) -> float:
    return round(_HEIGHT * (1 - axis.place(value) / 100), 1)


def _marker(series: int, x: str | float, y: float, description: str = "") -> Markup:
    title = tag("title", description) if description else None
    shape = tag("path", title, d=_SHAPES[series % len(_SHAPES)], css="mark")
    return tag("svg", shape, x=x, y=y, overflow="visible", css=f"series{series % _COLOURS}")

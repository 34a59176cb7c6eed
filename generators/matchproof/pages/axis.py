"""Scales with round ticks, and the frame of a chart that is downloaded."""

import math
import textwrap
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from markupsafe import Markup

from matchproof.pages.downloads import Downloads
from matchproof.pages.markup import Attributes, Text, join, tag
from matchproof.pages.tables import Caveat, OfDrawing, possible

_GAPS = 5
_TICK_LETTER, _TICK_GAP = 7, 8
_STYLE = Markup(
    "text{font:13px system-ui,sans-serif;fill:#1b2430}.tick,.small{font-size:11px;fill:#566171}"
    ".title{font-size:16px;font-weight:600}.rule{stroke:#e1e4e8}"
    ".reference{stroke:#566171;stroke-dasharray:3 3}.band{stroke:#cde8e3;stroke-width:12}"
    ".span{fill:#0b7a6b;opacity:.14}svg{color:#0b7a6b}.whisker,.curve{stroke:currentColor;"
    "stroke-width:2;fill:none}.mark{fill:currentColor}.dot{fill:none;stroke:#1b2430}"
    ".end{stroke:currentColor}"
    ".series0{color:#1f63c6}.series1{color:#b8480a}.series2{color:#0b7a6b}"
    ".shade{fill:currentColor;opacity:.14}"
    ".series3{color:#8a3fb5}.series4{color:#8a6d00}.series5{color:#566171}"
)


@dataclass(frozen=True)
class Axis:
    low: float
    high: float
    ticks: tuple[float, ...]

    def place(self, value: float) -> float:
        """Where a value lies along the axis, from 0 to 100."""
        return round(min(max((value - self.low) / (self.high - self.low), 0), 1) * 100, 2)

    def label(self, value: float, show: Callable[[float], str]) -> str:
        """Every tick has the unit of the largest, as in 7.5k, 10k and 12.5k."""
        if show(value).endswith("%"):
            return f"{value * 100:.6g}%".replace("-", "−")
        largest = max(map(abs, self.ticks), default=0) if value else 0
        units = ((1e12, "T"), (1e9, "B"), (1e6, "M"), (1e3, "k"))
        size, unit = next((pair for pair in units if largest >= max(pair[0], 1e4)), (1, ""))
        return f"{value / size:.6g}{unit}".replace("-", "−")


def fit_axis(
    values: Iterable[float | None],
    snug: bool = False,
    show: Callable[[float], str] | None = None,
    within: tuple[float, float] | None = None,
) -> Axis:
    """An axis that holds these values.

    It ends on ticks, unless it is `snug` and a tick would lie far beyond the values.

    It stays within what numbers that are shown by `show` can be. It does not follow values beyond
    the range `within`.
    """
    known = [possible(value, show) for value in values if value is not None] or [0]
    if within:
        known = [min(max(value, within[0]), within[1]) for value in known]
    low, high = min(known), max(known)
    if high - low <= 1e-9 * max(abs(low), abs(high), 1e-9):
        low, high = low - (abs(low) or 1) / 2, high + (abs(high) or 1) / 2
        low, high = possible(low, show), possible(high, show)
    # From the printed exponent, since log10 and powers differ in the last bit between platforms.
    exponent = int(f"{(high - low) / _GAPS:e}".partition("e")[2])
    steps = (float(f"{digits}e{exponent}") for digits in (1, 2, 2.5, 5, 10))
    step = next(step for step in steps if step * _GAPS >= (high - low) * (1 - 1e-6))
    first, last = math.floor(low / step + 1e-9), math.ceil(high / step - 1e-9)
    ticks = tuple(float(f"{count * step:.12g}") for count in range(first, last + 1))
    if snug:
        ticks = tuple(tick for tick in ticks if low - step / 3 <= tick <= high + step / 3)
    return Axis(min(low, ticks[0]), max(high, ticks[-1]), ticks)


def labels_along(axis: Axis, labels: Mapping[float, str], y: int) -> Markup:
    """The labels of a horizontal axis, whose width only the browser knows.

    Every second label says in `--room` how wide the axis must be for it to touch no neighbour, and
    the page hides it on a narrower one. So does every second one of the rest, and so on.
    """
    room: dict[float, int] = {}
    kept = sorted(labels)
    while kept[2:]:
        needed = max(
            (_TICK_LETTER * len(labels[one] + labels[two]) / 2 + _TICK_GAP) / (two - one)
            for one, two in pairwise(kept)
        )
        first = kept.index(0) % 2 if 0 in kept else 0
        room |= dict.fromkeys(kept[1 - first :: 2], math.ceil(needed * (axis.high - axis.low)))
        kept = kept[first::2]

    def text(tick: float) -> Markup:
        optional: Attributes = {"style": f"--room:{room[tick]}px"} if tick in room else {}
        x = f"{axis.place(tick):g}%"
        return tag("text", labels[tick], x=x, y=y, text_anchor="middle", css="tick", **optional)

    return join(map(text, labels))


def text_width(labels: Iterable[str]) -> int:
    """Room enough for the longest, in pixels."""
    widths = (sum(8 if ord(letter) < 0x1100 else 14 for letter in label) for label in labels)
    return max(widths, default=0)


def chart_file(
    title: str,
    downloads: Downloads,
    width: int,
    height: int,
    body: Text,
    notes: Sequence[Text] = (),
) -> str:
    """A chart as an SVG file to download.

    `body` is drawn below the title, in an area of this size. Notes with links are left out.
    """
    width = max(width, 520, text_width([title]) * 5 // 4)
    unlinked = (one for one in downloads.noted(notes) if type(one) in (str, OfDrawing, Caveat))
    plain = " ".join(map(str, unlinked))
    lines = textwrap.wrap(plain, (width - 32) // 7)
    if downloads.digest:
        lines.append(f"Protocol {downloads.digest}")
    full = height + 60 + 16 * len(lines)
    footer = (
        tag("text", line, x=16, y=height + 64 + 16 * at, css="small")
        for at, line in enumerate(lines)
    )
    return str(
        tag(
            "svg",
            tag("title", title),
            tag("style", _STYLE),
            tag("rect", width=width, height=full, fill="#fff"),
            tag("text", title, x=16, y=26, css="title"),
            tag("g", body, transform="translate(0 44)"),
            footer,
            xmlns="http://www.w3.org/2000/svg",
            width=width,
            height=full,
            viewBox=f"0 0 {width} {full}",
        )
    )

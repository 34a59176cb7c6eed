"""A surface that keeps a list of what was drawn on it, in place of pixels."""

from collections.abc import Iterable
from itertools import islice
from typing import Any, NamedTuple, TypeAlias

from matchproof.games.pygame_stand_in.geometry import Rect
from matchproof.games.pygame_stand_in.nothing import Drawable, Nothing

SRCALPHA = 0x10000
Matrix: TypeAlias = tuple[float, float, float, float, float, float]
"""In SVG's order."""
IDENTITY: Matrix = (1, 0, 0, 1, 0, 0)
# A game that never clears its surface keeps only its latest marks.
_MOST_MARKS = 4000
_NAMED = {"green": "lime", "grey": "#bebebe", "gray": "#bebebe", "purple": "#a020f0"}


class Mark(NamedTuple):
    kind: str
    """path, sprite or lettering."""
    text: str
    """A path's outline as in SVG, a sprite's name, or the words."""
    color: str = "#000000"
    opacity: float = 1
    size: float = 0
    """A path's thickness, or 0 to fill it. The height of lettering. 1 for a sprite to be smooth."""
    matrix: Matrix = IDENTITY

    def moved(self, by: Matrix) -> "Mark":
        (a, b, c, d, e, f), (g, h, i, j, k, m) = by, self.matrix
        across = a * g + c * h, b * g + d * h, a * i + c * j, b * i + d * j
        return self._replace(matrix=(*across, a * k + c * m + e, b * k + d * m + f))


def paint(color: Any) -> tuple[str, float]:
    """As CSS has it, and its opacity."""
    if isinstance(color, str):
        return _NAMED.get(color.lower(), color.lower()), 1
    red, green, blue, alpha, *_ = (*map(int, color), 255)
    return f"#{red:02x}{green:02x}{blue:02x}", alpha / 255


def box(x: float, y: float, width: float, height: float) -> str:
    return f"M{x:g} {y:g}h{width:g}v{height:g}h{-width:g}z"


class Surface(Drawable):
    def __init__(self, size: Any = (0, 0), flags: Any = 0, *_format: object) -> None:
        self.width, self.height = int(size[0]), int(size[1])
        self.clear = isinstance(flags, int) and bool(flags & SRCALPHA)
        """Whether it can be seen through where nothing is drawn."""
        self.marks: dict[Mark, None] = {}
        self._alpha = 1.0
        if not self.clear:
            self.fill((0, 0, 0))

    def __getattr__(self, name: str) -> Any:
        unknown = getattr(Nothing(), name)
        return unknown and (lambda *given, **options: unknown(self, *given, **options))

    def add(self, marks: Iterable[Mark]) -> None:
        """What is drawn again in the same place is kept once, on top."""
        for mark in marks:
            if mark.opacity == 1:
                self.marks.pop(mark, None)
            self.marks[mark] = None
        for oldest in [*islice(self.marks, 1, max(1, len(self.marks) - _MOST_MARKS))]:
            del self.marks[oldest]

    def trace(self, outline: str, color: Any, thickness: float = 0, blend: bool = False) -> None:
        css, opacity = paint(color)
        self.add([Mark("path", outline, css, opacity if blend or self.clear else 1, thickness)])

    def transformed(self, width: float, height: float, matrix: Matrix) -> "Surface":
        new = Surface((width, height), SRCALPHA)
        new.add(mark.moved(matrix) for mark in self.marks)
        new.clear, new.spoilt, new._alpha = self.clear, self.spoilt, self._alpha
        return new

    def fill(self, color: Any, rect: Any = None, special_flags: Any = 0) -> Rect:
        area = self.get_rect() if rect is None else Rect(rect)
        if rect is None and not special_flags:
            self.marks, self.spoilt = {}, False
        if special_flags or isinstance(color, Nothing):
            self.spoilt = True
        else:
            self.trace(box(area.x, area.y, area.w, area.h), color)
        return area

    def blit(
        self, source: Any, dest: Any = (0, 0), area: Any = None, special_flags: Any = 0
    ) -> Rect:
        if not isinstance(source, Surface) or isinstance(dest, Nothing):
            self.spoilt = True
            return self.get_rect()
        placed = Rect(dest[0], dest[1], source.width, source.height)
        covers = max(placed.topleft) <= 0 and placed.right >= self.width
        if covers and placed.bottom >= self.height and not source.clear and source._alpha == 1:
            self.marks, self.spoilt = {}, False
        self.spoilt |= source.spoilt or area is not None or bool(special_flags)
        moved = [mark.moved((1, 0, 0, 1, placed.x, placed.y)) for mark in source.marks]
        self.add(mark._replace(opacity=mark.opacity * source._alpha) for mark in moved)
        return placed

    def set_alpha(self, value: float | None, _flags: object = 0) -> None:
        self._alpha = 1 if value is None else value / 255

    def copy(self, *_format: object) -> "Surface":
        return self.transformed(self.width, self.height, IDENTITY)

    convert = convert_alpha = copy

    def get_size(self) -> tuple[int, int]:
        return self.width, self.height

    def get_width(self) -> int:
        return self.width

    def get_height(self) -> int:
        return self.height

    def get_rect(self, **places: Any) -> Rect:
        rect = Rect(0, 0, self.width, self.height)
        for name, value in places.items():
            setattr(rect, name, value)
        return rect

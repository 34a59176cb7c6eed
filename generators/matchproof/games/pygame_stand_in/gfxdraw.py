"""pygame.gfxdraw, whose colours blend with what is beneath."""

from typing import Any

from matchproof.games.pygame_stand_in import draw
from matchproof.games.pygame_stand_in.surface import Surface

__all__ = [
    "aacircle",
    "aapolygon",
    "box",
    "circle",
    "filled_circle",
    "filled_polygon",
    "hline",
    "line",
    "polygon",
    "vline",
]


def polygon(surface: Surface, points: Any, color: Any) -> None:
    surface.trace(draw.through(points, True), color, 1, blend=True)


def filled_polygon(surface: Surface, points: Any, color: Any) -> None:
    surface.trace(draw.through(points, True), color, blend=True)


def circle(surface: Surface, x: int, y: int, radius: int, color: Any) -> None:
    surface.trace(draw.oval(x + 0.5, y + 0.5, radius, radius), color, 1, blend=True)


def filled_circle(surface: Surface, x: int, y: int, radius: int, color: Any) -> None:
    surface.trace(draw.oval(x + 0.5, y + 0.5, radius + 0.5, radius + 0.5), color, blend=True)


aapolygon, aacircle = polygon, circle


def line(surface: Surface, x1: int, y1: int, x2: int, y2: int, color: Any) -> None:
    surface.trace(draw.through(((x1, y1), (x2, y2)), False), color, 1, blend=True)


def hline(surface: Surface, x1: int, x2: int, y: int, color: Any) -> None:
    line(surface, x1, y, x2, y, color)


def vline(surface: Surface, x: int, y1: int, y2: int, color: Any) -> None:
    line(surface, x, y1, x, y2, color)


def box(surface: Surface, rect: Any, color: Any) -> None:
    draw.rect(surface, color, rect)

"""pygame.transform."""

import math
from typing import Any

from matchproof.games.pygame_stand_in.surface import Surface

__all__ = ["flip", "rotate", "scale", "scale_by", "smoothscale"]


def flip(surface: Surface, flip_x: bool, flip_y: bool) -> Surface:
    (width, height), x, y = surface.get_size(), bool(flip_x), bool(flip_y)
    return surface.transformed(width, height, (1 - 2 * x, 0, 0, 1 - 2 * y, width * x, height * y))


def scale(surface: Surface, size: Any) -> Surface:
    width, height = int(size[0]), int(size[1])
    across, down = width / (surface.width or 1), height / (surface.height or 1)
    return surface.transformed(width, height, (across, 0, 0, down, 0, 0))


def scale_by(surface: Surface, factor: float) -> Surface:
    return scale(surface, (surface.width * factor, surface.height * factor))


def smoothscale(surface: Surface, size: Any) -> Surface:
    new = scale(surface, size)
    new.marks = {m._replace(size=1) if m.kind == "sprite" else m: None for m in new.marks}
    return new


def rotate(surface: Surface, angle: float) -> Surface:
    cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
    w, h = surface.get_size()
    width, height = round(abs(w * cos) + abs(h * sin)), round(abs(w * sin) + abs(h * cos))
    x, y = (width - w * cos - h * sin) / 2, (height + w * sin - h * cos) / 2
    new = surface.transformed(width, height, (cos, -sin, sin, cos, x, y))
    new.clear = True
    return new

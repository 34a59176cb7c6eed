"""pygame's Rect and Vector2, as far as drawing uses them."""

import math
from collections.abc import Iterator
from typing import Any

# Each name is a place along each side: 0 at its start, 1 in the middle and 2 at its end.
_ACROSS = {"left": 0, "centerx": 1, "right": 2}
_DOWN = {"top": 0, "centery": 1, "bottom": 2}
_PAIRS = {
    "topleft": ("left", "top"),
    "midtop": ("centerx", "top"),
    "topright": ("right", "top"),
    "midleft": ("left", "centery"),
    "center": ("centerx", "centery"),
    "midright": ("right", "centery"),
    "bottomleft": ("left", "bottom"),
    "midbottom": ("centerx", "bottom"),
    "bottomright": ("right", "bottom"),
    "size": ("w", "h"),
}
_ALIASES = {"width": "w", "height": "h"}


def _flat(values: Any) -> Iterator[float]:
    for value in values:
        if hasattr(value, "__len__"):
            yield from _flat(value)
        else:
            yield float(value)


class Rect:
    x: int
    y: int
    w: int
    h: int

    def __init__(self, *values: Any) -> None:
        self.x, self.y, self.w, self.h = _flat(values)  # type: ignore[assignment]

    def __getattr__(self, name: str) -> Any:
        if name in _PAIRS:
            return tuple(getattr(self, part) for part in _PAIRS[name])
        if name in _ACROSS:
            return self.x + self.w * _ACROSS[name] // 2
        if name in _DOWN:
            return self.y + self.h * _DOWN[name] // 2
        if name in _ALIASES:
            return getattr(self, _ALIASES[name])
        raise AttributeError(name)

    def __setattr__(self, name: str, value: Any) -> None:
        if name in _PAIRS:
            for part, number in zip(_PAIRS[name], value, strict=True):
                setattr(self, part, number)
        elif name in _ACROSS:
            self.x = int(value) - self.w * _ACROSS[name] // 2
        elif name in _DOWN:
            self.y = int(value) - self.h * _DOWN[name] // 2
        else:
            vars(self)[_ALIASES.get(name, name)] = int(value)

    def __len__(self) -> int:
        return 4

    def __getitem__(self, at: int) -> int:
        return (self.x, self.y, self.w, self.h)[at]

    def copy(self) -> "Rect":
        return Rect(self)

    def move(self, *offset: Any) -> "Rect":
        right, down = map(int, _flat(offset))
        return Rect(self.x + right, self.y + down, self.w, self.h)

    def inflate(self, *growth: Any) -> "Rect":
        wider, taller = map(int, _flat(growth))
        left, top = self.x - int(wider / 2), self.y - int(taller / 2)
        return Rect(left, top, self.w + wider, self.h + taller)


class Vector2:
    def __init__(self, *values: Any) -> None:
        numbers = [*_flat(values)] or [0.0]
        self.x, self.y = numbers[0], numbers[-1]

    def __len__(self) -> int:
        return 2

    def __getitem__(self, at: int) -> float:
        return (self.x, self.y)[at]

    def __add__(self, other: Any) -> "Vector2":
        return Vector2(self.x + other[0], self.y + other[1])

    __radd__ = __add__

    def __sub__(self, other: Any) -> "Vector2":
        return Vector2(self.x - other[0], self.y - other[1])

    def __mul__(self, factor: float) -> "Vector2":
        return Vector2(self.x * factor, self.y * factor)

    __rmul__ = __mul__

    def length(self) -> float:
        return math.hypot(self.x, self.y)

    def rotate_rad(self, angle: float) -> "Vector2":
        cos, sin = math.cos(angle), math.sin(angle)
        return Vector2(cos * self.x - sin * self.y, sin * self.x + cos * self.y)

    def rotate(self, degrees: float) -> "Vector2":
        return self.rotate_rad(math.radians(degrees))

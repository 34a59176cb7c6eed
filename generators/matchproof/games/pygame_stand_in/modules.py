"""What each of pygame's modules holds. Whatever else is asked of one is `Nothing`."""

from typing import Any

from matchproof.games.pygame_stand_in import (
    draw,
    font,
    freetype,
    gfxdraw,
    image,
    surfarray,
    transform,
)
from matchproof.games.pygame_stand_in.geometry import Rect, Vector2
from matchproof.games.pygame_stand_in.surface import SRCALPHA, Surface


def _color(*given: Any) -> Any:
    return given[0] if len(given) == 1 else given


def _set_mode(size: Any = (0, 0), *_more: object, **_named: object) -> Surface:
    return Surface(size)


MEMBERS: dict[str, dict[str, Any]] = {
    "pygame": {
        "Color": _color,
        "Rect": Rect,
        "SRCALPHA": SRCALPHA,
        "Surface": Surface,
        "Vector2": Vector2,
    },
    "pygame.display": {"set_mode": _set_mode},
    "pygame.math": {"Vector2": Vector2},
    **{
        f"pygame.{module.__name__.rpartition('.')[2]}": {
            name: getattr(module, name) for name in module.__all__
        }
        for module in (draw, font, freetype, gfxdraw, image, surfarray, transform)
    },
}

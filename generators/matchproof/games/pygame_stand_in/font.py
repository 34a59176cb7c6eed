"""pygame.font. Words are set in the browser's own face, and their width is an estimate."""

from typing import Any

from matchproof.games.pygame_stand_in.surface import SRCALPHA, Mark, Surface, paint

__all__ = ["Font", "SysFont"]

_LETTER_WIDTH, _LINE_HEIGHT = 0.55, 1.15
# pygame draws its default font this much smaller than asked.
_DEFAULT_SCALE = 0.6875


class Font:
    def __init__(self, filename: Any = None, size: float = 20) -> None:
        self.height = size * (_DEFAULT_SCALE if filename is None else 1)

    def size(self, text: str) -> tuple[int, int]:
        return round(_LETTER_WIDTH * self.height * len(text)), self.get_height()

    def get_height(self) -> int:
        return round(_LINE_HEIGHT * self.height)

    get_linesize = get_height

    def render(self, text: str, antialias: bool, color: Any, bgcolor: Any = None) -> Surface:
        surface = Surface(self.size(text), SRCALPHA)
        if bgcolor is not None:
            surface.fill(bgcolor)
        middle = (1, 0, 0, 1, 0, surface.height / 2)
        surface.add([Mark("lettering", text, *paint(color), self.height, middle)])
        return surface


def SysFont(name: Any, size: float, *_style: object, **_named: object) -> Font:  # noqa: N802
    return Font(name, size)

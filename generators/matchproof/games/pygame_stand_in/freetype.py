"""pygame.freetype, whose text is placed by the top of its letters."""

from typing import Any

from matchproof.games.pygame_stand_in import font
from matchproof.games.pygame_stand_in.surface import Surface

__all__ = ["Font", "SysFont"]

_SPACE_ABOVE = 0.2


class FreeFont:
    def __init__(self, file: Any = None, size: float = 20, *_more: object, **_named: object):
        self.size = size

    def render_to(
        self, surf: Surface, dest: Any, text: str, fgcolor: Any = (0, 0, 0), **named: Any
    ) -> None:
        size = named.get("size") or self.size
        words = font.Font("", size).render(text, True, fgcolor, named.get("bgcolor"))
        surf.blit(words, (dest[0], dest[1] - _SPACE_ABOVE * size))


Font = SysFont = FreeFont

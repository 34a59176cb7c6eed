"""pygame.image. A PNG is never decoded here: the browser draws it."""

import base64
import struct
import zlib
from functools import cache
from pathlib import Path
from typing import Any

from matchproof.games.pygame_stand_in.surface import SRCALPHA, Mark, Surface

__all__ = ["load"]

sprites: dict[str, str] = {}
"""Each PNG that has been loaded, in base64, by its name in marks."""
asked: set[Path] = set()
"""Each file that a game has asked for."""
_SIGNATURE, _HAS_ALPHA = b"\x89PNG\r\n\x1a\n", 4


def load(file: Any, _hint: str = "") -> Surface:
    """A file that is missing, or no PNG, costs the game only its picture."""
    try:
        return _read(str(file)).copy()
    except (OSError, ValueError, struct.error):
        blank = Surface((1, 1))
        blank.spoilt = True
        return blank


@cache
def _read(file: str) -> Surface:
    asked.add(Path(file).absolute())
    data = Path(file).read_bytes()
    if not data.startswith(_SIGNATURE):
        raise ValueError(f"{file} is no PNG")
    width, height, _, colours = struct.unpack_from(">IIBB", data, 16)
    name = f"sprite-{zlib.crc32(data):08x}"
    sprites[name] = base64.b64encode(data).decode()
    surface = Surface((width, height), SRCALPHA)
    surface.add([Mark("sprite", name, matrix=(width, 0, 0, height, 0, 0))])
    surface.clear = bool(colours & _HAS_ALPHA) or b"tRNS" in data
    return surface

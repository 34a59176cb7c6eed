"""pygame.surfarray. A game asks it for pixels as `render` ends, and then its scene is taken."""

from collections.abc import Callable
from typing import Any, cast

from matchproof.games.pygame_stand_in.image import sprites
from matchproof.games.pygame_stand_in.surface import IDENTITY, Mark, Surface
from matchproof.games.scene import Scene

__all__ = ["array3d", "pixels3d"]

# Handed out in place of pixels. Only if it comes back transposed, and otherwise untouched, is the
# game's frame the surface as it was drawn.
_TOKEN = [[[18 * x + 3 * y + channel for channel in range(3)] for y in range(3)] for x in range(2)]
_watching: list[list[Surface]] = []


def pixels3d(surface: Surface) -> Any:
    if not _watching:
        raise RuntimeError("pygame has no pixels in a browser")
    import numpy as np

    _watching[-1].append(surface)
    return np.array(_TOKEN, np.uint8)


array3d = pixels3d


def record(render: Callable[[], Any]) -> tuple[Any, Scene | None]:
    """The frame that `render` gives; and, if it drew that on the stand-in, the scene."""
    read: list[Surface] = []
    _watching.append(read)
    try:
        frame = render()
    finally:
        _watching.pop()
    if not read:
        return frame, None
    surface = read[-1]
    if surface.spoilt or frame.swapaxes(0, 1).tolist() != _TOKEN:
        raise ValueError("the game draws in ways that are not recorded")
    shapes = [*map(_shape, surface.marks)]
    scene = {"width": surface.width, "height": surface.height, "shapes": shapes, **sprites}
    return frame, cast(Scene, scene)


def _shape(mark: Mark) -> dict[str, Any]:
    matrix = "" if mark.matrix == IDENTITY else " ".join(f"{value:.6g}" for value in mark.matrix)
    return {**mark._asdict(), "size": float(mark.size), "matrix": matrix, "x": 0, "y": 0}

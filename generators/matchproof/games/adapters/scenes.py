"""Draws an outside game: by its own `scene`, else its pictures, its text, or a readout."""

import base64
import os
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from matchproof.games.adapters.adaptation import Replayable
from matchproof.games.adapters.drivers import Driver
from matchproof.games.adapters.pictures import encode_png, shrink
from matchproof.games.adapters.pieces import with_pieces
from matchproof.games.adapters.readouts import read_out
from matchproof.games.adapters.wrappers import find_method
from matchproof.games.pygame_stand_in.surfarray import record
from matchproof.games.scene import Scene, Shape, readout

_TERMINAL_CODES = re.compile(r"\x1b\[([0-9;]*)m")


class Painter:
    """Replays the match in a second environment, so drawing can neither slow nor change it."""

    def __init__(self, board: Replayable) -> None:
        self._board = board
        self._modes = [mode for mode in ("rgb_array", "ansi") if mode in board.game.render_modes]
        self._twin: Driver | None = None
        self._steps = 0

    def scene(self) -> Scene:
        if self._board.game.draws_itself:
            own: Scene = find_method(self._caught_up(None).env, "scene")()
            return own
        while self._modes:
            # Rendering fails in as many ways as there are ways to lack pygame or a display.
            with suppress(Exception), _off_screen():
                mode = self._modes[0]
                frame, recorded = record(self._caught_up(mode).env.render)
                if recorded:
                    return with_pieces(recorded, self._board)
                return (_text if mode == "ansi" else _picture)(frame)
            self._modes.pop(0)
            self.close()
        return read_out(self._board, self._caught_up(None))

    def close(self) -> None:
        if self._twin:
            with suppress(Exception):
                self._twin.env.close()
        self._twin, self._steps = None, 0

    def _caught_up(self, mode: str | None) -> Driver:
        self._twin = self._twin or self._board.begin(mode)
        for actions in self._board.history[self._steps :]:
            self._twin.step(actions, self._board.game.codecs)
            self._steps += 1
        return self._twin


@contextmanager
def _off_screen() -> Iterator[None]:
    """pygame otherwise looks for a screen and a speaker, and complains where there are none."""
    unset = [name for name in ("SDL_VIDEODRIVER", "SDL_AUDIODRIVER") if name not in os.environ]
    os.environ.update(dict.fromkeys(unset, "dummy"))
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        for name in unset:
            del os.environ[name]


def _picture(frame: Any) -> Scene:
    if len(frame.shape) not in (2, 3):
        raise ValueError("the frame is no picture")
    pixels = shrink(frame)
    height, width, _ = pixels.shape
    png = base64.b64encode(encode_png(pixels)).decode()
    image: Shape = {"kind": "image", "x": 0, "y": 0, "width": width, "height": height, "text": png}
    return {"width": width, "height": height, "shapes": [image]}


def _text(rendered: Any) -> Scene:
    """Terminals mark a position by colour alone, so coloured text gets a panel behind it."""
    text = rendered.getvalue() if hasattr(rendered, "getvalue") else rendered
    lines = text.expandtabs().strip("\n").splitlines()
    scene = readout([_TERMINAL_CODES.sub("", line) for line in lines], columns=1000)
    marks: list[Shape] = []
    for row, line in enumerate(lines):
        plain, *pieces = _TERMINAL_CODES.split(line)
        column = len(plain)
        for code, piece in zip(pieces[::2], pieces[1::2], strict=True):
            if piece and code.strip("0"):
                left, top, width = 1 + 0.6 * column, 1.3 * row + 0.7, 0.6 * len(piece)
                mark: Shape = {"kind": "rect", "x": left, "y": top, "width": width, "height": 1.2}
                marks.append({**mark, "color": "accent", "opacity": 0.4})
            column += len(piece)
    return {**scene, "shapes": scene["shapes"] + marks}

"""Has a game drawn in another process, and finds a way of drawing it that works on this machine."""

import os
import sys
from collections.abc import Sequence

from matchproof.drawing.requests import Done, Draw, Film, Loaded, Way
from matchproof.engine.workers.child import Child
from matchproof.engine.workers.spec import WorkerSpec

_LOADING_SECONDS = 300
_LEAST_SECONDS, _SECONDS_A_STEP, _MOST_SECONDS = 120, 0.5, 3600
_POSES = Way("poses", "disable")
_GRAPHICS = (
    ". With no display, MuJoCo needs EGL or OSMesa. On Debian or Ubuntu: apt install libegl1 "
    "libgl1-mesa-dri"
)


def ways_to_draw(as_a_browser: bool = False) -> list[Way]:
    """Best first. A game that a browser runs is drawn as it looks there, if that can be done."""
    graphics: list[str | None] = [None]
    if sys.platform == "linux" and "MUJOCO_GL" not in os.environ:
        graphics = ["egl", "osmesa", "glfw"] if "DISPLAY" in os.environ else ["egl", "osmesa"]
    first = [Way("browser")] if as_a_browser else []
    return [*first, *(Way("pixels", one) for one in graphics), Way("text")]


class Artist:
    """Tries its ways in turn, and keeps to the first that draws a match."""

    def __init__(self, spec: WorkerSpec, ways: Sequence[Way]) -> None:
        self.spec, self.ways = spec, list(ways)
        self.without_pixels: str | None = None
        """Why the game's own pictures could not be had, if that was tried."""
        self._child: Child | None = None
        self._loaded, self._interrupted, self._has_begun = Loaded(), False, False

    def ask(self, request: Draw | Film) -> Done:
        """Whatever the game does, this returns: any trouble is in the answer."""
        if isinstance(request, Draw) and not self._has_begun:
            self._prefer_poses()
        while True:
            done, way = self._ask(request), self.ways[0]
            if not done.trouble:
                self.ways = [way]
            if not done.trouble or done.strayed:
                return done
            self.close()
            if way.style == "pixels" and not self.without_pixels:
                lacks_graphics = self._loaded.uses_mujoco and "pip install" not in done.trouble
                self.without_pixels = done.trouble + (_GRAPHICS if lacks_graphics else "")
            others = [other for other in self.ways[1:] if self._could_help(way, other)]
            if not others or self._interrupted:
                return done._replace(trouble=self.without_pixels or done.trouble)
            self.ways = others

    def close(self) -> None:
        """The next request starts another process."""
        child, self._child = self._child, None
        if child:
            child.stop()

    def interrupt(self) -> None:
        """From another thread: ends the request in hand, and tries no other way."""
        self._interrupted = True
        if child := self._child:
            child.process.kill()

    def _prefer_poses(self) -> None:
        """Only loading a game shows that it uses MuJoCo. Its poses then come before any video."""
        self._has_begun = True
        self._start()
        if self._loaded.uses_mujoco and self.ways[0] != _POSES:
            self.close()
            self.ways.insert(0, _POSES)

    def _could_help(self, failed: Way, other: Way) -> bool:
        loaded = self._loaded
        if failed.style in ("browser", "poses"):
            return True
        return (
            loaded.uses_mujoco if other.style == "pixels" else loaded.has_pixels and loaded.has_text
        )

    def _start(self) -> Child:
        if (child := self._child) is None:
            child = Child("Drawing", "matchproof.drawing.process", self.spec.root, patient=True)
            self._child = child
            child.send((self.spec, self.ways[0]), _LOADING_SECONDS)
            self._loaded = child.receive() or Loaded(trouble=_ending(child))
        return child

    def _ask(self, request: Draw | Film) -> Done:
        child = self._start()
        if self._loaded.trouble:
            return Done(0, self._loaded.trouble)
        matches = [request.match] if isinstance(request, Draw) else request.matches
        steps = sum(match.record["steps"] for match in matches)
        child.send(request, min(_LEAST_SECONDS + _SECONDS_A_STEP * steps, _MOST_SECONDS))
        done: Done | None = child.receive()
        return done or Done(0, _ending(child))


def _ending(child: Child) -> str:
    child.stop()
    return "drawing it took too long" if child.overdue else f"{child.death().trouble} while drawing"

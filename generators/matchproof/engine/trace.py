"""A match as positions, which plays without rules or models."""

import math
from collections.abc import Iterator, Sequence
from itertools import repeat
from typing import Any, TypeAlias, TypedDict, cast

from matchproof.bounds import Steps
from matchproof.engine.match import Slot
from matchproof.engine.play import Engine
from matchproof.engine.referee import Referee
from matchproof.games.rules_file import RulesGame
from matchproof.games.scene import Shape
from matchproof.games.world import Motion, World, motion_of

Value: TypeAlias = float | str | bool | None
Track: TypeAlias = Value | list[Value]
"""One value per frame, or a single value where it never changes."""

_MAX_FRAMES = 3000
_MAX_PICTURES = 150
_MAX_SHAPES = 300_000
_MAX_EVENTS = 10_000


class Event(TypedDict):
    step: Steps
    text: str


class Positions(TypedDict):
    steps: Steps
    stride: Steps
    """Frame n shows the position after n × stride steps; the last frame shows the end."""
    frames: Steps
    scene: dict[str, Track]
    """The width, height and caption. Empty where the match is not drawn as shapes."""
    shapes: list[dict[str, Track]]
    """Each shape's attributes, to two decimals. Where `kind` is null the shape is absent."""
    points: list[Track]
    events: list[Event]


class Robot(TypedDict):
    world: World
    motion: Motion


class Tracer:
    """Collects a match's positions while its logs are walked. Unless they are `drawn`, it keeps
    only the points and the events, and never asks the game for a scene."""

    def __init__(self, steps: int, drawn: bool) -> None:
        self._steps, self._drawn, self._stride = steps, drawn, 1
        self._scenes: list[dict[str, Any]] = []
        self._points: list[list[float]] = []
        self._events: list[Event] = []

    def walk(self, engine: Engine, slot: Slot, logs: Sequence[bytes]) -> Iterator[Referee]:
        """Replay a match as `Engine.walk` does, and keep its scenes and events on the way."""
        told: list[str] = []
        for referee in engine.walk(slot, logs, told):
            self._events += [{"step": referee.steps, "text": text} for text in told]
            told.clear()
            if referee.steps % self._stride == 0 or referee.steps == self._steps:
                self._scenes.append(dict(referee.board.scene()) if self._drawn else {"shapes": []})
                self._points.append(referee.board.points())
            if referee.steps == 0:
                most = _most_frames(self._scenes[0]["shapes"])
                self._stride = max(1, math.ceil(self._steps / most))
            yield referee

    def positions(self) -> Positions:
        """A robot has no shapes here. Its poses are in `robot`."""
        scenes = [{"shapes": []} if "pose" in scene else scene for scene in self._scenes]
        drawn: list[Any] = [scene["shapes"] for scene in scenes]
        layers = range(max(map(len, drawn)))
        around = [{key: one[key] for key in one if key != "shapes"} for one in scenes]
        return {
            "steps": self._steps,
            "stride": self._stride,
            "frames": len(self._scenes),
            "scene": _tracks(around),
            "shapes": [
                _tracks([row[at] if at < len(row) else {} for row in drawn]) for at in layers
            ],
            "points": [_track(list(seat)) for seat in zip(*self._points, strict=True)],
            "events": self._events[:_MAX_EVENTS],
        }

    def robot(self) -> Robot | None:
        if world := self._scenes[0].get("world"):
            poses = [scene["pose"] for scene in self._scenes]
            return {"world": world, "motion": motion_of(world, poses)}
        return None


def positions(
    engine: Engine, slot: Slot, logs: Sequence[bytes], steps: int, drawn: bool = True
) -> Positions:
    """A robot that is `drawn` also has the members of `Robot`."""
    tracer = Tracer(steps, drawn)
    *_, referee = tracer.walk(engine, slot, logs)
    referee.board.close()
    return cast(Positions, {**tracer.positions(), **(tracer.robot() or {})})


def traced(engine: Engine, slot: Slot, logs: Sequence[bytes], steps: int) -> Positions:
    """The positions that evidence keeps. Only a rules file is drawn there: it draws the same on
    every machine, while another game's drawing may need a display, or end the process."""
    return positions(engine, slot, logs, steps, drawn=isinstance(engine.game, RulesGame))


def _most_frames(shapes: Sequence[Shape]) -> int:
    if any(shape["kind"] == "image" for shape in shapes):
        return _MAX_PICTURES
    return max(1, min(_MAX_FRAMES, _MAX_SHAPES // max(1, len(shapes))))


def _tracks(frames: Sequence[dict[str, Any]]) -> dict[str, Track]:
    if _never_changes(frames):
        frames = frames[:1]
    names = sorted(set().union(*frames))
    return {name: _track([*map(dict.get, frames, repeat(name))]) for name in names}


def _never_changes(values: Sequence[object]) -> bool:
    return values[0] == values[-1] and values.count(values[0]) == len(values)


def _track(values: list[Any]) -> Track:
    if _never_changes(values):
        values = values[:1]
    rounded = {value: round(value, 2) if type(value) is float else value for value in set(values)}
    if len(set(rounded.values())) == 1:
        only: Value = rounded[values[0]]
        return only
    return [*map(rounded.__getitem__, values)]

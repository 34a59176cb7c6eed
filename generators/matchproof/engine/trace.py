"""A match as positions, which plays without rules or models."""

import math
from collections.abc import Sequence
from itertools import repeat
from typing import Any, TypeAlias, TypedDict

from matchproof.bounds import Steps
from matchproof.engine.match import Slot
from matchproof.engine.play import Engine
from matchproof.games.scene import Shape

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
    """The width, height and caption."""
    shapes: list[dict[str, Track]]
    """Each shape's attributes, to two decimals. Where `kind` is null the shape is absent."""
    points: list[Track]
    events: list[Event]


def positions(engine: Engine, slot: Slot, logs: Sequence[bytes], steps: int) -> Positions:
    scenes: list[dict[str, Any]] = []
    points: list[list[float]] = []
    events: list[Event] = []
    told: list[str] = []
    stride = 1
    for referee in engine.walk(slot, logs, told):
        events += [{"step": referee.steps, "text": text} for text in told]
        told.clear()
        if referee.steps % stride == 0 or referee.steps == steps:
            scenes.append(dict(referee.board.scene()))
            points.append(referee.board.points())
        if referee.steps == 0:
            stride = max(1, math.ceil(steps / _most_frames(scenes[0]["shapes"])))
    referee.board.close()
    drawn = [scene.pop("shapes") for scene in scenes]
    layers = range(max(map(len, drawn)))
    return {
        "steps": steps,
        "stride": stride,
        "frames": len(scenes),
        "scene": _tracks(scenes),
        "shapes": [_tracks([row[at] if at < len(row) else {} for row in drawn]) for at in layers],
        "points": [_track(list(seat)) for seat in zip(*points, strict=True)],
        "events": events[:_MAX_EVENTS],
    }


def _most_frames(shapes: Sequence[Shape]) -> int:
    if any(shape["kind"] == "image" for shape in shapes):
        return _MAX_PICTURES
    return max(1, min(_MAX_FRAMES, _MAX_SHAPES // max(1, len(shapes))))


def _tracks(frames: Sequence[dict[str, Any]]) -> dict[str, Track]:
    names = sorted(set().union(*frames))
    return {name: _track([*map(dict.get, frames, repeat(name))]) for name in names}


def _track(values: list[Any]) -> Track:
    rounded = {value: round(value, 2) if type(value) is float else value for value in set(values)}
    if len(set(rounded.values())) == 1:
        only: Value = rounded[values[0]]
        return only
    return [rounded[value] for value in values]

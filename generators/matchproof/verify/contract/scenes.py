"""Whether a scene is one that the renderer can draw, and a trace can hold."""

import math
import re
from typing import Any, get_args

from matchproof.errors import suggest
from matchproof.games.scene import Scene, Shape

_KINDS = get_args(Shape.__annotations__["kind"])
_NEEDS = {"circle": ["radius"], "dome": ["radius"], "text": ["text"], "line": []}
_TEXTS = ("kind", "color", "text", "align", "caption")
_COLOUR = re.compile(r"#[0-9a-fA-F]{6}|seat0|seat1|ink|muted|paper|panel|accent")


def scene_problem(scene: Any, actions: int) -> str | None:
    """Words that read on from "the scene"."""
    if not isinstance(scene, dict) or not isinstance(scene.get("shapes"), list):
        return "must be a dictionary with a width, a height and a list of shapes."
    frame = {key: value for key, value in scene.items() if key != "shapes"}
    if problem := _member_problem(frame, Scene, ["width", "height"]):
        return problem
    for at, shape in enumerate(scene["shapes"]):
        if problem := _shape_problem(shape, actions):
            return f"has a shape, number {at}, that {problem}"
    return None


def _shape_problem(shape: Any, actions: int) -> str | None:
    kind = str(shape.get("kind") if isinstance(shape, dict) else None)
    if kind not in _KINDS:
        return f"is of no known kind. {suggest(kind, _KINDS)}"
    if problem := _member_problem(shape, Shape, ["x", "y", *_NEEDS.get(kind, ["width", "height"])]):
        return problem
    if not _COLOUR.fullmatch(shape.get("color", "ink")):
        roles = _COLOUR.pattern.split("|")[1:]
        return f'has the color "{shape["color"]}". Use #rrggbb, or one of {", ".join(roles)}.'
    if not 0 <= shape.get("action", 0) < actions:
        return f"plays the action {shape['action']}, which the game does not have."
    return None


def _member_problem(members: dict[str, Any], form: type, needed: list[str]) -> str | None:
    for key in needed:
        if key not in members:
            return f'lacks "{key}".'
    for key, value in members.items():
        if key not in form.__annotations__:
            return f'has an unknown key "{key}". {suggest(str(key), form.__annotations__)}'
        is_number = isinstance(value, int | float) and math.isfinite(value)
        if not (isinstance(value, str) if key in _TEXTS else is_number):
            wanted = "text" if key in _TEXTS else "a finite Python int or float"
            return f'has {value!r:.40} as "{key}", which must be {wanted}.'
    return None

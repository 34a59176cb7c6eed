"""What a seat sees and may do.

An observation is one flat row of float32, its parts laid end to end. A discrete action is one
integer, whose digits are its components, lowest first. A continuous action is a tuple of float32.
"""

import math
from collections.abc import Sequence
from typing import Literal, NotRequired, TypeAlias, TypedDict

from matchproof.bounds import Size

Action: TypeAlias = int | tuple[float, ...]


class Part(TypedDict):
    """One array of an observation. `key` is empty unless the game observes a dictionary."""

    key: str
    shape: list[Size]
    dtype: str
    choices: NotRequired[Size]
    """Set where the part is one of this many categories."""


class ActionSpace(TypedDict):
    kind: Literal["discrete", "buttons", "box"]
    sizes: list[Size]
    """The choices of each component: 2 for a button, 1 for each number of a box."""
    low: NotRequired[list[float]]
    high: NotRequired[list[float]]
    names: NotRequired[list[str]]
    """One name per button, or per choice."""


def observation_size(parts: Sequence[Part]) -> int:
    return sum(math.prod(part["shape"]) for part in parts)


def mask_size(space: ActionSpace) -> int:
    """A mask has a flag for each choice of each component. Buttons and boxes have none."""
    return sum(space["sizes"]) if space["kind"] == "discrete" else 0


def action_count(space: ActionSpace) -> int:
    return math.prod(space["sizes"])


def is_plain(space: ActionSpace) -> bool:
    """Whether each action has one flag in a mask, or there is no mask."""
    return space["kind"] == "buttons" or (space["kind"] == "discrete" and len(space["sizes"]) == 1)


def pack(space: ActionSpace, components: Sequence[float]) -> Action:
    if space["kind"] == "box":
        return tuple(map(float, components))
    action = 0
    for size, component in zip(reversed(space["sizes"]), reversed(components), strict=True):
        action = action * size + int(component)
    return action


def unpack(space: ActionSpace, action: Action) -> list[float]:
    if isinstance(action, tuple):
        return list(action)
    components: list[float] = []
    for size in space["sizes"]:
        action, component = divmod(action, size)
        components.append(component)
    return components


def allows(space: ActionSpace, legal: Sequence[int], action: Action) -> bool:
    if isinstance(action, tuple):
        bounds = zip(space["low"], action, space["high"], strict=True)
        return all(low <= value <= high for low, value, high in bounds)
    if not 0 <= action < action_count(space):
        return False
    if space["kind"] == "buttons":
        return True
    start = 0
    for size in space["sizes"]:
        action, component = divmod(action, size)
        if not legal[start + component]:
            return False
        start += size
    return True


def name_action(space: ActionSpace, action: Action) -> str:
    names, components = space.get("names"), unpack(space, action)
    if names and space["kind"] == "buttons":
        held = [name for name, down in zip(names, components, strict=True) if down]
        return " + ".join(held) or "nothing"
    if names and len(components) == 1:
        return names[int(components[0])]
    return ", ".join(f"{component:g}" for component in components)

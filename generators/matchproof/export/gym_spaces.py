"""A game's spaces as Gymnasium writes them, which is what training code expects."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import spaces

from matchproof.games.spaces import ActionSpace, Part
from matchproof.players.continuous import UNBOUNDED


def observation_space(parts: Sequence[Part]) -> spaces.Space[Any]:
    found = {part["key"]: _part_space(part) for part in parts}
    return found[""] if "" in found else spaces.Dict(list(found.items()))


def action_space(space: ActionSpace) -> spaces.Space[Any]:
    sizes = space["sizes"]
    if space["kind"] == "box":
        bounds = np.array([space["low"], space["high"]], np.float32)
        low, high = np.where(abs(bounds) < UNBOUNDED, bounds, np.copysign(np.inf, bounds))
        return spaces.Box(low, high)
    if space["kind"] == "buttons":
        return spaces.MultiBinary(len(sizes))
    return spaces.Discrete(sizes[0]) if len(sizes) == 1 else spaces.MultiDiscrete(sizes)


def _part_space(part: Part) -> spaces.Space[Any]:
    if "choices" in part:
        return spaces.Discrete(part["choices"])
    if part["dtype"] == "uint8":
        return spaces.Box(0, 255, part["shape"], np.uint8)
    return spaces.Box(-np.inf, np.inf, part["shape"], np.float32)

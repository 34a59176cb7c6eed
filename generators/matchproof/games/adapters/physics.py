"""What an environment that MuJoCo simulates allows: naming its release, and a push."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypedDict

import numpy as np

from matchproof.errors import InputError
from matchproof.games.adapters.bodies import moving_masses

_PUSH_SECONDS = 0.1


class Push(TypedDict):
    body: int
    force: list[float]
    """In newtons along the world's axes, at the body's centre of mass."""
    step: int
    """How many steps are played before it."""
    steps: int
    """How many it lasts."""


def mujoco_release(env: Any) -> str | None:
    """None unless MuJoCo simulates the environment."""
    held = {type(value).__name__ for value in vars(env.unwrapped).values()}
    return getattr(sys.modules.get("mujoco"), "__version__", None) if "MjData" in held else None


def seconds_a_step(env: Any) -> float:
    """Of a robot: the simulated time that one action lasts."""
    own = env.unwrapped
    return float(getattr(own, "dt", None) or own.model.opt.timestep * getattr(own, "frame_skip", 1))


def plan_push(env: Any, body: int, force: Sequence[float], step: int) -> Push:
    if body not in np.flatnonzero(moving_masses(env.unwrapped.model)):
        raise InputError(f"This robot has no body number {body} that could be pushed.")
    if np.shape(force) != (3,) or not np.isfinite(np.asarray(force, float)).all():
        raise InputError("A push needs a force of three finite numbers.")
    steps = max(1, round(_PUSH_SECONDS / seconds_a_step(env)))
    return {"body": body, "force": [*force], "step": step, "steps": steps}


@contextmanager
def pushed(env: Any, pushes: Sequence[Push], step: int) -> Iterator[None]:
    """Add the pushes that act in this step to whatever forces the game applies itself."""
    forces = env.unwrapped.data.xfrc_applied
    before = forces.copy()
    for push in pushes:
        if 0 <= step - push["step"] < push["steps"]:
            forces[push["body"], :3] += push["force"]
    during = forces.copy()
    yield
    # A force that the game set during the step stays.
    np.copyto(forces, before, where=forces == during)

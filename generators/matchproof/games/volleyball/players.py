"""Scripted players for volleyball, weakest first.

Observations are mirrored, so each plays as if on the right, with the net at x = 0.
"""

from collections.abc import Sequence
from math import sqrt

from matchproof.games.scripts import Script
from matchproof.games.volleyball.rules import (
    BACKWARD,
    BALL_RADIUS,
    BALL_SPEED,
    DT,
    FORWARD,
    GRAVITY,
    JUMP,
    RUN_SPEED,
    WALL,
)

OWN_X, BALL_X, BALL_Y, BALL_VX, BALL_VY = 0, 4, 5, 6, 7
SCALE = 10.0
HOME = 11.0
HEAD_HEIGHT = 4.0
LONGEST_FLIGHT = 90


def idle(
    observation: Sequence[float], legal: Sequence[int], luck: float, memory: list[float]
) -> int:
    return 0


def chaser(
    observation: Sequence[float], legal: Sequence[int], luck: float, memory: list[float]
) -> int:
    ball_x = SCALE * observation[BALL_X]
    return _run_to(observation, ball_x + 0.5 if ball_x > 0 else HOME)


def jumper(
    observation: Sequence[float], legal: Sequence[int], luck: float, memory: list[float]
) -> int:
    ahead = SCALE * (observation[BALL_X] + 0.03 * observation[BALL_VX])
    if ahead <= 0:
        return _run_to(observation, HOME)
    near = abs(ahead - SCALE * observation[OWN_X]) < 1.5 and SCALE * observation[BALL_Y] < 4.0
    return _run_to(observation, ahead + 0.6) + (JUMP if near and observation[BALL_VY] < 0 else 0)


def predictor(
    observation: Sequence[float], legal: Sequence[int], luck: float, memory: list[float]
) -> int:
    x, y = SCALE * observation[BALL_X], SCALE * observation[BALL_Y]
    vx, vy = SCALE * observation[BALL_VX], SCALE * observation[BALL_VY]
    steps = 0
    while steps < LONGEST_FLIGHT and (y > HEAD_HEIGHT or vy > 0):
        vy += GRAVITY * DT
        brake = BALL_SPEED / max(sqrt(vx * vx + vy * vy), BALL_SPEED)
        vx, vy = vx * brake, vy * brake
        x, y = x + vx * DT, y + vy * DT
        if abs(x) >= WALL - BALL_RADIUS:
            x, vx = (WALL - BALL_RADIUS) * x / abs(x), -vx
        steps += 1
    if x <= 0:
        return _run_to(observation, HOME)
    # Standing a little behind the ball sends it toward the net, and a jump adds pace.
    return _run_to(observation, x + 0.5 + 0.03 * vx) + (JUMP if steps <= 2 else 0)


def _run_to(observation: Sequence[float], target: float) -> int:
    gap = target - SCALE * observation[OWN_X]
    if abs(gap) <= RUN_SPEED * DT / 2:
        return 0
    return BACKWARD if gap > 0 else FORWARD


PLAYERS = (
    Script("idle", "Never moves.", idle),
    Script("chaser", "Runs under the ball, and never jumps.", chaser),
    Script("jumper", "Runs under the ball, and jumps to meet it.", jumper),
    Script("predictor", "Works out where the ball will fall, and waits there.", predictor),
)

"""The compiled inner loops of training. They call the game's own rules and scripts.

A player is a flat float32 array: a network's weights, or one number that picks a script.
"""

from math import exp
from typing import Any

import numpy as np

from matchproof.games.draws import SEAT_STREAM, draw_from, stream_key
from matchproof.games.volleyball import players, rules

__all__ = ["advantages", "collect", "label", "play"]

INPUTS, OUTPUTS = rules.OBSERVATION_SIZE, len(rules.BUTTONS)
NARROW, WIDE = 16, 32
NARROW_SIZE = (INPUTS + 1) * NARROW + (NARROW + 1) * (NARROW + OUTPUTS)
CHASER, JUMPER, PREDICTOR = range(3)


def play(left: Any, right: Any, first_seed: int, matches: int) -> tuple[int, int, float]:
    """Over consecutive seeds: the left's point margin, the steps, and how far it missed by."""
    state: Any = np.zeros(rules.STATE_SIZE)
    seen: Any = np.zeros(INPUTS, np.float32)
    scratch = np.zeros(3 * WIDE, np.float32)
    margin, steps, missed = 0, 0, 0.0
    for seed in range(first_seed, first_seed + matches):
        _reset(state, seed)
        for step in range(rules.CAP):
            rules.observe(state, 0, seen)
            action = _choose(left, seen, scratch, seed, 0, step)
            rules.observe(state, 1, seen)
            gap, lost = abs(state[rules.BALL] - state[rules.X]), state[rules.POINTS + 1]
            rules.step(state, (action, _choose(right, seen, scratch, seed, 1, step)), seed)
            missed += gap * (state[rules.POINTS + 1] - lost)
            steps += 1
            if not rules.decides(state, 0):
                break
        margin += int(state[rules.POINTS] - state[rules.POINTS + 1])
    return margin, steps, missed


def collect(
    learner: Any, rival: Any, state: Any, seed: int, seen: Any, actions: Any, rewards: Any
) -> None:
    """Play on from `state`, filling the last three arrays. `seen` has one row more."""
    rival_sees: Any = np.zeros(INPUTS, np.float32)
    scratch = np.zeros(3 * WIDE, np.float32)
    for step in range(len(actions)):
        if state[rules.Y] == 0 or not rules.decides(state, 0):
            _reset(state, seed + step)
        rules.observe(state, 0, seen[step])
        rules.observe(state, 1, rival_sees)
        actions[step] = _choose(learner, seen[step], scratch, seed, 0, step)
        reply = _choose(rival, rival_sees, scratch, seed, 1, step)
        lead = state[rules.POINTS] - state[rules.POINTS + 1]
        rules.step(state, (actions[step], reply), seed)
        rewards[step] = state[rules.POINTS] - state[rules.POINTS + 1] - lead
    rules.observe(state, 0, seen[len(actions)])


def label(teacher: Any, seen: Any) -> Any:
    """What the teacher does on each observation."""
    actions, scratch = np.zeros(len(seen), np.int64), np.zeros(3 * WIDE, np.float32)
    for row in range(len(seen)):
        actions[row] = _choose(teacher, seen[row], scratch, 0, 0, row)
    return actions


def advantages(rewards: Any, values: Any, discount: float, trace: float) -> Any:
    """Generalised advantage estimates (Schulman et al., 2016), where a point ends an episode."""
    estimates = np.zeros_like(rewards)
    for court in range(len(rewards)):
        running = 0.0
        for step in range(rewards.shape[1] - 1, -1, -1):
            onward = discount if rewards[court, step] == 0 else 0.0
            surprise = rewards[court, step] + onward * values[court, step + 1] - values[court, step]
            running = surprise + onward * trace * running
            estimates[court, step] = running
    return estimates


def _reset(state: Any, seed: int) -> None:
    for index in range(rules.STATE_SIZE):
        state[index] = 0.0
    rules.reset(state, seed, (0,))


def _choose(player: Any, seen: Any, scratch: Any, seed: int, seat: int, step: int) -> int:
    if len(player) == 1:
        if player[0] == CHASER:
            return players.chaser(seen, (1,), 0.0, scratch)
        if player[0] == JUMPER:
            return players.jumper(seen, (1,), 0.0, scratch)
        return players.predictor(seen, (1,), 0.0, scratch)
    # A width that the compiler can see lets it unroll and vectorise the layers.
    if len(player) == NARROW_SIZE:
        _forward(player, seen, scratch, NARROW)
    else:
        _forward(player, seen, scratch, WIDE)
    key, action = stream_key(seed, SEAT_STREAM + seat), 0
    for button in range(OUTPUTS):
        if draw_from(key, OUTPUTS * step + button) * (1 + exp(-scratch[2 * WIDE + button])) < 1:
            action += 1 << button
    return action


def _forward(weights: Any, seen: Any, scratch: Any, width: int) -> None:
    """Leaves the logits at `scratch[2 * WIDE:]`. Each unit is a row of weights, then biases."""
    second = (INPUTS + 1) * width
    third = second + (width + 1) * width
    for unit in range(width):
        total = weights[INPUTS * width + unit]
        for source in range(INPUTS):
            total += weights[unit * INPUTS + source] * seen[source]
        scratch[unit] = total
    for unit in range(width):
        scratch[unit] = _tanh(scratch[unit])
    for unit in range(width):
        total = weights[second + width * width + unit]
        for source in range(width):
            total += weights[second + unit * width + source] * scratch[source]
        scratch[WIDE + unit] = total
    for unit in range(width):
        scratch[WIDE + unit] = _tanh(scratch[WIDE + unit])
    for unit in range(OUTPUTS):
        total = weights[third + OUTPUTS * width + unit]
        for source in range(width):
            total += weights[third + unit * width + source] * scratch[WIDE + source]
        scratch[2 * WIDE + unit] = total


def _tanh(value: Any) -> Any:
    """Lambert's continued fraction, within 1e-4. Unlike the C library's, it vectorises."""
    single = np.float32
    value = min(max(value, single(-4.97)), single(4.97))
    square = value * value
    above = single(135135) + square * (single(17325) + square * (single(378) + square))
    below = single(135135) + square * (
        single(62370) + square * (single(3150) + square * single(28))
    )
    return value * above / below


_FAST = {"fastmath": True, "error_model": "numpy", "_nrt": False}
for _function in (_forward, _tanh):
    vars(_function)["numba_options"] = {**_FAST, "forceinline": True}
vars(_choose)["numba_options"] = _FAST

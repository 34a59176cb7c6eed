"""The compiled inner loop: a linear policy's matches. Each task links in its rules and rival."""

from collections.abc import Sequence
from math import exp
from typing import Any

import numpy as np

from matchproof.games.connect_four.rules import decides, legal, observe, points, reset, step
from matchproof.games.draws import SEAT_STREAM, draw

__all__ = ["play"]


def rival(seen: Sequence[float], allowed: Sequence[int], luck: float, memory: Any) -> int:
    """Random play, with a script's signature."""
    left = int(luck * sum(allowed))
    for action in range(len(allowed)):
        left -= allowed[action]
        if left < 0:
            return action
    return 0


def play(
    weights: Any, seeds: Any, setups: Any, shape: tuple[int, int, int], slopes: Any
) -> tuple[Any, int]:
    """Each match's result, and the steps of all. `weights` is actions × inputs, and then a bias.

    `shape` is the size of the state, the seats and the random opening. If there are `slopes`,
    each gets the gradient of the log-probability of its match's actions.
    """
    size, seats, opening = shape
    results, steps = np.zeros(len(seeds)), 0
    seen: Any = np.ones(weights.shape[1], np.float32)
    allowed: Any = np.zeros(len(weights), np.int64)
    actions: Any = np.zeros(2, np.int64)
    odds = np.zeros(len(weights))
    for match, seed in enumerate(seeds):
        state: Any = np.zeros(size, np.int64)
        reset(state, seed, setups[match])
        own, turn = match % seats, 0
        while decides(state, 0) or decides(state, seats - 1):
            actions[:] = -1
            for seat in range(seats):
                if not decides(state, seat):
                    continue
                observe(state, seat, seen[:-1])
                for action in range(len(allowed)):
                    allowed[action] = legal(state, seat, action)
                luck = draw(seed, SEAT_STREAM + seat, turn)
                if turn < opening:
                    actions[seat] = int(luck * len(allowed))
                elif seat != own:
                    actions[seat] = rival(seen, allowed, luck, seen)
                else:
                    actions[seat] = _choose(weights, seen, allowed, luck, odds)
                    if len(slopes):
                        _add_slope(slopes[match], seen, odds, actions[seat])
            step(state, actions, seed)
            turn += 1
        steps += turn
        results[match] = points(state, own)
        if seats == 2:
            results[match] = np.sign(results[match] - points(state, 1 - own))
    return results, steps


def _choose(weights: Any, seen: Any, allowed: Any, luck: float, odds: Any) -> int:
    """Leaves each action's probability in `odds`."""
    for action in range(len(odds)):
        total = np.float32(0)
        for at in range(len(seen)):
            total += weights[action, at] * seen[at]
        odds[action] = total if allowed[action] else -1e30
    most = odds.max()
    for action in range(len(odds)):
        odds[action] = exp(odds[action] - most)
    odds /= odds.sum()
    for action in range(len(odds)):
        luck -= odds[action]
        if luck < 0:
            return action
    return int(odds.argmax())


def _add_slope(slope: Any, seen: Any, odds: Any, chosen: int) -> None:
    for action in range(len(odds)):
        surprise = np.float32((action == chosen) - odds[action])
        for at in range(len(seen)):
            slope[action, at] += surprise * seen[at]


vars(_choose)["numba_options"] = {"fastmath": True}

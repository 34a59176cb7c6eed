"""The compiled inner loops of training: many battles side by side, on the game's own rules."""

from typing import Any

import numpy as np

from matchproof.games.battler import players, rules

__all__ = ["advance", "deal", "look"]

ACTIONS = len(rules.ACTIONS)


def deal(seeds: Any, setups: Any) -> Any:
    states = np.zeros((len(seeds), rules.STATE_SIZE), np.int64)
    for battle in range(len(seeds)):
        rules.reset(states[battle], seeds[battle], setups[battle])
    return states


def look(states: Any) -> tuple[Any, Any, Any, Any]:
    """Per deciding seat: 2 × battle + seat, its view, its mask and the planner's choice."""
    deciders, count = np.empty(2 * len(states), np.int64), 0
    for at in range(len(deciders)):
        if rules.decides(states[at // 2], at % 2):
            deciders[count] = at
            count += 1
    seen = np.empty((count, rules.OBSERVATION_SIZE), np.float32)
    legal, planned = np.empty((count, ACTIONS), np.bool_), np.empty(count, np.int64)
    for row in range(count):
        state, seat = states[deciders[row] // 2], deciders[row] % 2
        rules.observe(state, seat, seen[row])
        for action in range(ACTIONS):
            legal[row, action] = rules.legal(state, seat, action)
        planned[row] = players.planner(seen[row], legal[row], 0.0, seen[row])
    return deciders[:count], seen, legal, planned


def advance(states: Any, actions: Any, seeds: Any, results: Any) -> None:
    """Steps each battle in which a seat acts, and notes who leads: 1 for seat 0, -1 for seat 1."""
    for battle in range(len(states)):
        if actions[battle, 0] >= 0 or actions[battle, 1] >= 0:
            state = states[battle]
            rules.step(state, actions[battle], seeds[battle])
            results[battle] = np.sign(rules.points(state, 0) - rules.points(state, 1))

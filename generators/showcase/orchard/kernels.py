"""The compiled inner loops of training: many matches side by side, on the game's own rules."""

from typing import Any

import numpy as np

from matchproof.games.orchard import rules

__all__ = ["advance", "deal", "look"]


def deal(seeds: Any) -> Any:
    states = np.zeros((len(seeds), rules.STATE_SIZE), np.int64)
    for match in range(len(seeds)):
        rules.reset(states[match], seeds[match], seeds[:0])
    return states


def look(states: Any, running: Any) -> tuple[Any, Any]:
    """By seat and running match: its view, and its mask."""
    seen = np.empty((3, len(running), rules.OBSERVATION_SIZE), np.float32)
    legal = np.empty((3, len(running), 5), np.bool_)
    for row in range(len(running)):
        for seat in range(3):
            rules.observe(states[running[row]], seat, seen[seat, row])
            for action in range(5):
                legal[seat, row, action] = rules.legal(states[running[row]], seat, action)
    return seen, legal


def advance(states: Any, running: Any, actions: Any, seeds: Any) -> tuple[Any, Any]:
    """For each running match, what the fox gained and whether play goes on."""
    gained, goes_on = np.empty(len(running), np.float32), np.empty(len(running), np.bool_)
    for row in range(len(running)):
        state = states[running[row]]
        before = rules.points(state, rules.FOX)
        rules.step(state, actions[row], seeds[running[row]])
        gained[row], goes_on[row] = rules.points(state, rules.FOX) - before, rules.decides(state, 0)
    return gained, goes_on

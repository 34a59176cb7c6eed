"""Calls a rules file for each match of a batch. Numba compiles this file together with the rules,
whose functions take the place of the placeholders below."""

from typing import Any

__all__ = ["key_moves", "observe_rows", "start", "step_all"]
MAKES_NO_ARRAYS = True

Array = Any

reset: Any = None
decides: Any = None
observe: Any = None
step: Any = None


def legal(state: Array, seat: int, action: int) -> bool:
    return True


def key_move(state: Array, seat: int) -> int:
    return -1


def start(states: Array, seeds: Array, deciding: Array, matches: Array, setups: Array) -> None:
    for at in range(len(matches)):
        match = matches[at]
        reset(states[match], seeds[match], setups[at])
        for seat in range(deciding.shape[1]):
            deciding[match, seat] = decides(states[match], seat)


def observe_rows(
    states: Array, matches: Array, seats: Array, observations: Array, masks: Array
) -> None:
    # Rules may leave the zeros of an observation unwritten.
    observations.fill(0.0)
    for row in range(len(matches)):
        state, seat = states[matches[row]], seats[row]
        for action in range(masks.shape[1]):
            masks[row, action] = legal(state, seat, action)
        observe(state, seat, observations[row])


def step_all(states: Array, seeds: Array, deciding: Array, actions: Array, moves: Array) -> None:
    """`moves` is room for one match's actions."""
    for match in range(len(states)):
        in_play = False
        for seat in range(len(moves)):
            moves[seat] = actions[match, seat] if deciding[match, seat] else -1
            in_play |= deciding[match, seat]
        if in_play:
            state = states[match]
            step(state, moves, seeds[match])
            for seat in range(len(moves)):
                deciding[match, seat] = decides(state, seat)


def key_moves(states: Array, matches: Array, seats: Array, moves: Array) -> None:
    for row in range(len(matches)):
        moves[row] = key_move(states[matches[row]], seats[row])

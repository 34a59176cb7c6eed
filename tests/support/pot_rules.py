"""Each seat bets small or large, unseen. A small bet usually wins a chip, and else loses eight."""

from matchproof import draw

TITLE = "Pot"
SEATS = ("first", "second")
STATE_SIZE = 2
OBSERVATION_SIZE = 1
ACTIONS = ("small", "large")
CAP = 1


def reset(state, chance, setups):
    pass


def decides(state, seat):
    return state[0] == 0


def observe(state, seat, out):
    out[0] = 0.0


def step(state, actions, chance):
    for_small = 1 if draw(chance, 0, 0) < 0.75 else -8
    state[0], state[1] = 1, for_small * (actions[1] - actions[0])


def points(state, seat):
    return -state[1] if seat else state[1]

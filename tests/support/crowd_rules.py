"""Sixteen like seats. Each scores the numbers that it names, and seat n leaves after n + 1."""

TITLE = "Crowd"
SEATS = tuple(f"seat_{number}" for number in range(16))
STATE_SIZE = 17
OBSERVATION_SIZE = 2
ACTIONS = ("0", "1", "2")
CAP = 16


def reset(state, chance, setups):
    state[16] = 0


def decides(state, seat):
    return state[16] <= seat


def observe(state, seat, out):
    out[0] = state[16] / 16
    out[1] = state[seat] / 16


def step(state, actions, chance):
    for seat in range(len(actions)):
        state[seat] += max(actions[seat], 0)
    state[16] += 1


def points(state, seat):
    return state[seat]

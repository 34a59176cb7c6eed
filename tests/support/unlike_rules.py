"""Three seats that share no space. The middle one holds buttons, and the last leaves early."""

from matchproof import draw

TITLE = "Unlike"
SEATS = ("wide", "pad", "guest")
STATE_SIZE = 4
OBSERVATION_SIZE = (5, 2, 3)
ACTIONS = (tuple(map(str, range(300))), (), ("a", "b", "c"))
BUTTONS = ((), ("x", "y"), ())
CAP = 50


def reset(state, chance, setups):
    state[0] = 0


def decides(state, seat):
    return state[0] < (3 if seat == 2 else 8)


def observe(state, seat, out):
    for at in range(len(out)):
        out[at] = (state[at % 4] + at + len(out)) % 5 - 2


def legal(state, seat, action):
    return (action + state[0]) % 3 != 0


def step(state, actions, chance):
    for seat in range(3):
        if actions[seat] >= 0:
            state[1 + seat] += actions[seat] + int(3 * draw(chance, seat, int(state[0])))
    state[0] += 1


def points(state, seat):
    return state[1 + seat]

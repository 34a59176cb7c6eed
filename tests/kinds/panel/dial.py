"""A game in which no action changes the future, so labels differ by what each pays now."""

from matchproof import draw

TITLE = "Dial"
SEATS = ("player",)
ACTIONS = ("a", "b", "c")
STATE_TYPE = int
DIAL, SCORE, MOVES, STATE_SIZE = 0, 1, 2, 3
OBSERVATION_SIZE = 1
CAP = 12


def reset(state, chance, setups):
    state[DIAL] = int(40 * draw(chance, 0, 0))


def decides(state, seat):
    return True


def observe(state, seat, out):
    out[0] = state[DIAL]


def legal(state, seat, action):
    return action < 2 or state[DIAL] % 5 != 0


def step(state, actions, chance):
    state[MOVES] += 1
    state[SCORE] += 10 * ((state[DIAL] + actions[0]) % 3)
    state[DIAL] = int(40 * draw(chance, 0, state[MOVES]))


def points(state, seat):
    return state[SCORE]


def restore(observation, state):
    state[DIAL] = int(observation[0])

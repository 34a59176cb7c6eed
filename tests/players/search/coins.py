"""A rules file of pure chance: call ten tosses of a coin. Tests copy it into a project."""

from matchproof.games.draws import draw

TITLE = "Coins"
SEATS = ("caller",)
ACTIONS = ("heads", "tails")
OBSERVATION_SIZE, STATE_SIZE, STATE_TYPE, CAP = 2, 3, int, 10
PERFECT_INFORMATION = True
TOSSES, RIGHT, SECRET = range(3)


def reset(state, chance, setups):
    state[SECRET] = 0


def decides(state, seat):
    return state[TOSSES] < CAP


def observe(state, seat, out):
    out[0], out[1] = state[TOSSES], state[RIGHT]


def step(state, actions, chance):
    toss = int(2 * draw(chance, 0, state[TOSSES]))
    state[RIGHT] += actions[0] == toss
    state[TOSSES] += 1


def points(state, seat):
    return 1.0 * state[RIGHT]


def scene(state):
    return {"width": 1, "height": 1, "shapes": []}

"""Connect four on seven columns and six rows."""

from collections.abc import Sequence

from matchproof.games.scene import Scene, Shape

COLUMNS, ROWS = 7, 6
CELLS = COLUMNS * ROWS

TITLE = "Connect four"
GUIDE = """
Be the first with four discs in a row, a column or a diagonal.
Take turns to drop a disc into a column, by clicking it. The disc falls to the lowest empty cell.
A full board with no line of four is a draw.
"""
VERSION = 1
SEATS = ("first", "second")
ACTIONS = tuple(f"column {column + 1}" for column in range(COLUMNS))
OBSERVATION_SIZE = 2 * CELLS
OBSERVATION_SHAPE = (ROWS, COLUMNS, 2)
CAP = CELLS
OPENING = 2
PERFECT_INFORMATION = True

# The cells come first, top row first. A cell and WINNER hold 0 for nobody, else the seat plus one.
STATE_TYPE = int
MOVES, WINNER, STATE_SIZE = CELLS, CELLS + 1, CELLS + 2


def reset(state: list[int], chance: int, setups: Sequence[int]) -> None:
    pass


def decides(state: list[int], seat: int) -> bool:
    return state[WINNER] == 0 and state[MOVES] < CELLS and state[MOVES] % 2 == seat


def observe(state: list[int], seat: int, out: list[float]) -> None:
    """Two flags per cell, one's own disc then the opponent's, as PettingZoo lays them out."""
    for cell in range(CELLS):
        out[2 * cell] = 1.0 if state[cell] == 1 + seat else 0.0
        out[2 * cell + 1] = 1.0 if state[cell] == 2 - seat else 0.0


def legal(state: list[int], seat: int, action: int) -> bool:
    return state[action] == 0


def step(state: list[int], actions: Sequence[int], chance: int) -> None:
    seat = state[MOVES] % 2
    column = actions[seat]
    if completes_four(state, column, seat + 1):
        state[WINNER] = seat + 1
    state[landing_row(state, column) * COLUMNS + column] = seat + 1
    state[MOVES] += 1


def points(state: list[int], seat: int) -> float:
    return 1.0 if state[WINNER] == seat + 1 else 0.0


def restore(observation: Sequence[float], state: list[int]) -> None:
    """Rebuild a position from what the seat to move observes."""
    moves = 0
    for at in range(OBSERVATION_SIZE):
        moves += int(observation[at])
    seat = moves % 2
    for cell in range(CELLS):
        state[cell] = int(
            observation[2 * cell] * (1 + seat) + observation[2 * cell + 1] * (2 - seat)
        )
    state[MOVES] = moves
    state[WINNER] = 0


def landing_row(state: list[int], column: int) -> int:
    row = ROWS - 1
    while state[row * COLUMNS + column] != 0:
        row -= 1
    return row


def completes_four(state: list[int], column: int, disc: int) -> bool:
    row = landing_row(state, column)
    for down, right in ((0, 1), (1, 0), (1, 1), (1, -1)):
        ahead = _run(state, row, column, down, right, disc)
        if ahead + _run(state, row, column, -down, -right, disc) >= 3:
            return True
    return False


def _run(state: list[int], row: int, column: int, down: int, right: int, disc: int) -> int:
    length = 0
    row, column = row + down, column + right
    while 0 <= row < ROWS and 0 <= column < COLUMNS and state[row * COLUMNS + column] == disc:
        length += 1
        row, column = row + down, column + right
    return length


def narrate(before: list[int], actions: Sequence[int], chance: int, after: list[int]) -> list[str]:
    seat = before[MOVES] % 2
    ending = " and has four in a line" if after[WINNER] else ""
    return [f"The {SEATS[seat]} player drops in {ACTIONS[actions[seat]]}{ending}."]


def scene(state: list[int]) -> Scene:
    shapes: list[Shape] = [
        {
            "kind": "rect",
            "x": column + 0.02,
            "y": 0,
            "width": 0.96,
            "height": ROWS,
            "radius": 0.2,
            "color": "panel",
            "action": column,
        }
        for column in range(COLUMNS)
    ]
    for cell in range(CELLS):
        x, y = cell % COLUMNS + 0.5, cell // COLUMNS + 0.5
        color = ("paper", "seat0", "seat1")[state[cell]]
        shapes.append({"kind": "circle", "x": x, "y": y, "radius": 0.4, "color": color})
        # The second seat's discs are rings, so that colour is not all that tells them apart.
        hole = 0.16 if state[cell] == 2 else 0.0
        shapes.append({"kind": "circle", "x": x, "y": y, "radius": hole, "color": "paper"})
    if state[WINNER]:
        caption = f"The {SEATS[state[WINNER] - 1]} player has won"
    else:
        caption = f"{state[MOVES]} discs played"
    return {"width": COLUMNS, "height": ROWS, "shapes": shapes, "caption": caption}

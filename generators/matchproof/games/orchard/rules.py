"""Two hounds guard an orchard from a fox that steals its apples. All three move at once."""

from collections.abc import Sequence

from matchproof.games.draws import draw
from matchproof.games.scene import Scene, Shape

SIZE, STEPS, FOX = 7, 60, 2
SLIP, CAUGHT_COSTS = 0.25, 3
RIGHT, DOWN = (0, 0, 0, -1, 1), (0, -1, 1, 0, 0)

TITLE = "Orchard"
GUIDE = """
As the fox, gather apples and stay free. As a hound, catch the fox.
All three move at once, one cell a step, around the trees. One time in four, a hound slips.
The fox is caught if it shares a cell with a hound, or changes places with one. That ends the match.
The fox scores 1 for each apple, and loses 3 if it is caught. Each hound scores the opposite.
"""
VERSION = 1
SEATS = ("hound_1", "hound_2", "fox")
ACTIONS = ("wait", "up", "down", "left", "right")
KEYS = ({" ": 0, "ArrowUp": 1, "ArrowDown": 2, "ArrowLeft": 3, "ArrowRight": 4},) * 3
OBSERVATION_SIZE = 14
CAP = STEPS

# Each seat's cell comes first. Cells are numbered along the rows, from the top.
STATE_TYPE = int
APPLE, EATEN, CAUGHT, CLOCK, STATE_SIZE = 3, 4, 5, 6, 7
SLIPS, APPLES, STARTS = 0, 1, 2


def reset(state: list[int], chance: int, setups: Sequence[int]) -> None:
    """The hounds start in the top row, and the fox in the bottom one."""
    for seat in range(3):
        state[seat] = int(draw(chance, STARTS, seat) * SIZE)
    state[FOX] += SIZE * (SIZE - 1)
    _drop_apple(state, chance)


def decides(state: list[int], seat: int) -> bool:
    return state[CAUGHT] == 0 and state[CLOCK] < STEPS


def observe(state: list[int], seat: int, out: list[float]) -> None:
    """The way to the other two and to the apple, then its own place, role, time and open paths."""
    x, y = state[seat] % SIZE, state[seat] // SIZE
    at = 0
    for other in range(4):
        if other != seat:
            out[at] = (state[other] % SIZE - x) / 4
            out[at + 1] = (state[other] // SIZE - y) / 4
            at += 2
    out[6], out[7] = (x - 3) / 4, (y - 3) / 4
    out[8], out[9] = 1.0 if seat == FOX else 0.0, state[CLOCK] / 64
    for action in range(1, 5):
        out[9 + action] = 1.0 if legal(state, seat, action) else 0.0


def legal(state: list[int], seat: int, action: int) -> bool:
    return is_open(state[seat] % SIZE + RIGHT[action], state[seat] // SIZE + DOWN[action])


def is_open(x: int, y: int) -> bool:
    """A tree stands wherever both are odd."""
    return 0 <= x < SIZE and 0 <= y < SIZE and (x % 2 == 0 or y % 2 == 0)


def step(state: list[int], actions: Sequence[int], chance: int) -> None:
    fox_was = state[FOX]
    state[FOX] += RIGHT[actions[FOX]] + SIZE * DOWN[actions[FOX]]
    for hound in range(FOX):
        was = state[hound]
        if draw(chance, SLIPS, 2 * state[CLOCK] + hound) >= SLIP:
            state[hound] += RIGHT[actions[hound]] + SIZE * DOWN[actions[hound]]
        if state[hound] == state[FOX] or (state[hound] == fox_was and was == state[FOX]):
            state[CAUGHT] = 1
    state[CLOCK] += 1
    if state[FOX] == state[APPLE] and state[CAUGHT] == 0:
        state[EATEN] += 1
        _drop_apple(state, chance)


def _drop_apple(state: list[int], chance: int) -> None:
    """On one of the sixteen crossings, but not under the fox."""
    crossing = int(draw(chance, APPLES, state[EATEN]) * 16)
    if _cell_of(crossing) == state[FOX]:
        crossing = 15 - crossing
    state[APPLE] = _cell_of(crossing)


def _cell_of(crossing: int) -> int:
    return 2 * (crossing % 4) + 2 * SIZE * (crossing // 4)


def points(state: list[int], seat: int) -> float:
    haul = state[EATEN] - CAUGHT_COSTS * state[CAUGHT]
    return float(haul if seat == FOX else -haul)


def metrics(state: list[int], seat: int) -> dict[str, float]:
    return {"apples": state[EATEN], "caught": state[CAUGHT]}


def narrate(before: list[int], actions: Sequence[int], chance: int, after: list[int]) -> list[str]:
    if after[CAUGHT]:
        return ["The fox is caught."]
    return [f"The fox takes apple {after[EATEN]}."] if after[EATEN] > before[EATEN] else []


def scene(state: list[int]) -> Scene:
    shapes = [_square(cell, "panel") for cell in range(SIZE * SIZE) if _is_path(cell)]
    shapes += [_disc(cell, 0.3, "muted") for cell in range(SIZE * SIZE) if not _is_path(cell)]
    shapes.append(_disc(state[APPLE], 0.18, "#3f9b4f"))
    for seat, letter in enumerate("12F"):
        body = _disc(state[seat], 0.38, "seat1" if seat == FOX else "seat0")
        label: Shape = {
            "kind": "text",
            "x": body["x"],
            "y": body["y"],
            "text": letter,
            "size": 0.45,
        }
        shapes += [body, {**label, "align": "center", "color": "paper"}]
    for seat in range(3):
        for action in range(5):
            # One for every action, so that a shape keeps its place in the list from step to step.
            way = RIGHT[action] + SIZE * DOWN[action] if legal(state, seat, action) else 0
            target = _square(state[seat] + way, "panel")
            shapes.append({**target, "opacity": 0, "action": action if way else 0, "seat": seat})
    ending = "caught" if state[CAUGHT] else f"{STEPS - state[CLOCK]} steps left"
    caption = f"Apples taken: {state[EATEN]}; {ending}"
    return {"width": SIZE, "height": SIZE, "shapes": shapes, "caption": caption}


def _is_path(cell: int) -> bool:
    return is_open(cell % SIZE, cell // SIZE)


def _square(cell: int, color: str) -> Shape:
    x, y = cell % SIZE + 0.03, cell // SIZE + 0.03
    return {"kind": "rect", "x": x, "y": y, "width": 0.94, "height": 0.94, "color": color}


def _disc(cell: int, radius: float, color: str) -> Shape:
    x, y = cell % SIZE + 0.5, cell // SIZE + 0.5
    return {"kind": "circle", "x": x, "y": y, "radius": radius, "color": color}

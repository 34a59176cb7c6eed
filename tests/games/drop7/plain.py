"""Drop7 a second time, cell by cell and with no care for speed, to hold the fast one to.

A board is seven lists, bottom first, of numbers, "#" and "+".
"""

import math
from itertools import groupby

from hypothesis import strategies as st

from matchproof.games.drop7 import rules

CODES = {"#": 8, "+": 9}


def parse(picture):
    rows = picture.split("/")[::-1]
    cells = [[row[x] for row in rows if row and row[x] != "."] for x in range(7)]
    return [[int(cell) if cell.isdigit() else cell for cell in column] for column in cells]


def observation(board, disc, clock):
    cells = [at(board, x, y) or 0 for y in range(6, -1, -1) for x in range(7)]
    return [float(CODES.get(cell, cell)) for cell in [*cells, disc, clock]]


def grid(board):
    return rules.read_grid(observation(board, 1, 1))


def at(board, x, y):
    return board[x][y] if 0 <= x < 7 and 0 <= y < len(board[x]) else None


def cells(board):
    return [(x, y) for y in range(6, -1, -1) for x in range(7) if at(board, x, y)]


def numbers(board):
    return [(x, y) for x, y in cells(board) if board[x][y] not in CODES]


def around(x, y):
    return [(x - 1, y), (x + 1, y), (x, y - 1), (x, y + 1)]


def row_run(board, x, y):
    left = right = x
    while at(board, left - 1, y):
        left -= 1
    while at(board, right + 1, y):
        right += 1
    return [(column, y) for column in range(left, right + 1)]


def column_run(board, x, y):
    return [(x, row) for row in range(len(board[x]))]


def settle(board, wave, draw):
    points = 0
    while popping := {
        (x, y)
        for x, y in numbers(board)
        if board[x][y] in (len(row_run(board, x, y)), len(board[x]))
    }:
        wave += 1
        points += len(popping) * math.isqrt(49 * wave**5)
        for x, y in cells(board):
            hits = len(popping.intersection(around(x, y)))
            if hits and board[x][y] in CODES:
                board[x][y] = "+" if (board[x][y], hits) == ("#", 1) else draw()
        for x in range(7):
            board[x] = [cell for y, cell in enumerate(board[x]) if (x, y) not in popping]
    return points + (0 if any(board) else 70_000), wave


def play(board, disc, clock, column, draw):
    board = [list(stack) for stack in board]
    board[column].append(disc)
    points, wave = settle(board, 0, draw)
    clock -= 1
    if clock == 0:
        if any(len(stack) == 7 for stack in board):
            return board, 0, points, True
        board, clock = [["#", *stack] for stack in board], 5
        points += 17_000 + settle(board, wave, draw)[0]
    return board, clock, points, len(cells(board)) == 49


def rarity(discs):
    return 2.0 ** (1 - discs) if discs >= 1 else 0.0


def either(*chances):
    return 1 - math.prod(1 - chance for chance in chances)


def horizontal_add(board, x, y):
    value, run, costs = board[x][y], row_run(board, x, y), []
    for start in range(8 - value):
        window = range(start, start + value)
        flanked = not at(board, start - 1, y) and not at(board, start + value, y)
        if flanked and len(run) < value and all(column in window for column, _ in run):
            costs.append(sum(max(0, y + 1 - len(board[column])) for column in window))
    return rarity(min(costs, default=0))


def features(board, disc=1, clock=5):
    value = {(x, y): board[x][y] for x, y in numbers(board)}
    heights = [len(stack) for stack in board]
    up = {cell: rarity(value[cell] - heights[cell[0]]) for cell in value}
    across = {cell: horizontal_add(board, *cell) for cell in value}
    add = {cell: either(up[cell], across[cell]) for cell in value}

    def released(cell, run):
        others = sorted(add[other] for other in run if other in add and other != cell)[::-1]
        surplus = len(run) - value[cell]
        return rarity(surplus) * others[surplus - 1] if 0 < surplus <= len(others) else 0

    down = {cell: released(cell, column_run(board, *cell)) for cell in value}
    along = {cell: released(cell, row_run(board, *cell)) for cell in value}
    ready = {cell: either(add[cell], down[cell], along[cell]) for cell in value}
    lengths = {cell: (len(row_run(board, *cell)), heights[cell[0]]) for cell in value}
    low = [cell for cell in value if value[cell] <= 2]
    covers = [(x, y, board[x][y]) for x, y in cells(board) if (x, y) not in value]

    exposure = 0
    for x, y, kind in covers:
        near = sorted(ready.get(cell, 0) for cell in around(x, y))
        exposure += 100 * either(*near) if kind == "+" else 40 * (0.35 * near[3] + 0.65 * near[2])
    clog = -120 * sum(1 - ready[cell] for cell in low if min(lengths[cell]) > value[cell])
    lines = [([(x, y) for x in range(7)], up, down) for y in range(7)]
    lines += [([(x, y) for y in range(7)], across, along) for x in range(7)]
    for line, adds, releases in lines:
        for number, group in groupby(line, key=value.get):
            escapes = [either(adds[cell], releases[cell]) for cell in group if number]
            if number == 1:
                clog -= 550 * sum(1 - max(escapes[i : i + 2]) for i in range(len(escapes) - 1))
            if number == 2 and len(escapes) >= 3:
                clog -= 750 * (len(escapes) - 2) ** 2 * (1 - max(escapes))
    buried = sum(
        (y + 1) ** 2 * (1.65 if x in (0, 6) else 1) * (0.72 if kind == "+" else 1)
        for x, y, kind in covers
    )
    return {
        "base": 180 * sum(height < 7 for height in heights)
        - sum(620 if kind == "#" else 220 for _, _, kind in covers)
        - 18 * len(value)
        - 90 * sum(y >= 4 for _, y in low),
        "load": sum((y + 1) ** 2 for _, y in cells(board)),
        "near": sum(min(abs(n - value[cell]) for n in lengths[cell]) == 1 for cell in value),
        "direct": sum(add.values()),
        "latent": sum(either(down[cell], along[cell]) for cell in value),
        "exposure": exposure,
        "clog": clog,
        "fair": -95 * buried
        - 85 * sum(max(0, y - 1) ** 2 for _, y in low)
        - 1250 * max(0, max(heights) - 4) ** 2
        - 35 * sum(height**3 for height in heights) / clock
        + 220 * heights.count(disc - 1),
    }


def weigh(found, **weights):
    return sum(found[name] * weight for name, weight in weights.items())


def profile_value(board, near, potential, clog):
    found = features(board)
    potentials = weigh(found, direct=140, latent=360, exposure=1)
    return weigh(found, base=1, load=-10, near=55 * near, clog=clog) + potential * potentials


def fair_value(board, disc, clock):
    found = features(board, disc, clock)
    return weigh(found, base=1, load=-20, direct=1600, latent=700, exposure=1, clog=1, fair=1)


def outcomes(board, disc, clock, column, tape=()):
    """Every result of a move, with its probability."""
    try:
        yield 7.0 ** -len(tape), play(board, disc, clock, column, list(tape[::-1]).pop)
    except IndexError:
        for number in range(1, 8):
            yield from outcomes(board, disc, clock, column, (*tape, number))


@st.composite
def boards(draw, contents=(1, 1, 1, 2, 2, 2, 2, 3, 4, 5, 6, 7, "#", "#", "+", "+")):
    """A board at rest."""
    chance = draw(st.randoms(use_true_random=True))
    tallest = chance.randint(1, 7)
    heights = [chance.randint(max(0, tallest - 4), tallest) for _ in range(7)]
    board = [chance.choices(contents, k=height) for height in heights]
    settle(board, 0, lambda: chance.randint(1, 7))
    return board

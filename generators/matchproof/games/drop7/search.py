"""Iterative-deepening expectimax, over every outcome of a move or over a stratified sample.

It runs from an explicit stack, because compiled code of this kind cannot call itself.
"""

import time
from collections.abc import Sequence
from typing import TypeAlias

from matchproof.games.draws import mix
from matchproof.games.drop7 import cache
from matchproof.games.drop7.evaluation import NOTES_SIZE, fair_value, fit, profile_value
from matchproof.games.drop7.rules import (
    CELLS,
    SIZE,
    TAPE_LENGTH,
    Grid,
    deal,
    has_room,
    play,
    read_grid,
)
from matchproof.games.strata import MOST_FUTURES, future

Node: TypeAlias = tuple[Grid, int, int]
"""A board, the disc in hand and the clock."""

ORDER = (3, 2, 4, 1, 5, 0, 6)
DEEPEST = 12
SAMPLED_DEATH, EXACT_DEATH = -1_000_000.0, -250_000.0

PARAMETERS = ("depth", "samples", "work", "seconds", "cache", "near", "potential", "clog")
METRICS = ("depth", "exhausted", "depth_zero", "work", "cache_hits")

# A script's memory: its parameters, its metrics, then what one search needs.
DEPTH, SAMPLES, WORK_LIMIT, SECONDS, CACHE, NEAR, POTENTIAL, CLOG = range(8)
DEPTHS, EXHAUSTED, DEPTH_ZERO, WORK, HITS = range(8, 13)
_LAST_WORK, _DEADLINE, _NEXT_LOOK = range(13, 16)
VALUES, _DRAFT, _NOTES = 16, 24, 32
SCRATCH = _NOTES + NOTES_SIZE - len(PARAMETERS) - len(METRICS)

_NEVER = -1e300
_DONE = -1
_ALL_ONES = (8**TAPE_LENGTH - 1) // 7
_WORK_BETWEEN_LOOKS = 2000


def choose(
    observation: Sequence[float], legal: Sequence[int], luck: float, memory: list[float]
) -> int:
    """Also leaves each open column's value in the memory, from VALUES on."""
    grid, disc, clock = read_grid(observation), int(observation[CELLS]), int(observation[CELLS + 1])
    root = (canonical(grid), disc, clock)
    memory[_LAST_WORK] = memory[WORK] + memory[WORK_LIMIT]
    if memory[SECONDS] > 0:
        memory[_DEADLINE] = time.monotonic() + memory[SECONDS]
        memory[_NEXT_LOOK] = memory[WORK]
    wanted, finished = max(1, int(min(memory[DEPTH], DEEPEST))), 0
    store = cache.create(_nodes_to_keep(wanted, memory))
    mirrored = root[0] != grid
    while finished < wanted and _search(root, finished + 1, store, memory):
        finished += 1
        _adopt_draft(mirrored, memory)
    if finished == 0:
        _guess(root, memory)
        _adopt_draft(mirrored, memory)
    memory[DEPTHS] += finished
    memory[EXHAUSTED] += finished < wanted
    memory[DEPTH_ZERO] += finished == 0
    best = -1
    for turn in range(SIZE):
        # Ties are settled on the canonical board, so that mirror images get mirror moves.
        column = SIZE - 1 - ORDER[turn] if mirrored else ORDER[turn]
        if has_room(grid, column) and (best < 0 or memory[VALUES + column] > memory[VALUES + best]):
            best = column
    return best


def canonical(grid: Grid) -> Grid:
    """The same one of a board and its mirror image, whichever is given."""
    image = (_flip(grid[0]), _flip(grid[1]), _flip(grid[2]), _flip(grid[3]), _flip(grid[4]))
    return image if image < grid else grid


def _flip(cells: int) -> int:
    image = 0
    for column in range(SIZE):
        image = image << 8 | cells >> 8 * column & 0xFF
    return image


def _nodes_to_keep(depth: int, memory: list[float]) -> int:
    """A sampled search keeps no leaves, so one move deep it keeps nothing."""
    if memory[SAMPLES] < 1:
        return int(max(0.0, min(memory[CACHE], memory[WORK_LIMIT])))
    nodes = 0.0
    for _ in range(depth - 1):
        nodes = (nodes + 2) * SIZE * memory[SAMPLES]
    return int(max(0.0, min(memory[CACHE], memory[WORK_LIMIT], nodes)))


def _adopt_draft(mirrored: bool, memory: list[float]) -> None:
    for column in range(SIZE):
        memory[VALUES + column] = memory[_DRAFT + (SIZE - 1 - column if mirrored else column)]


def _spent(memory: list[float]) -> bool:
    if memory[SECONDS] > 0 and memory[WORK] >= memory[_NEXT_LOOK]:
        memory[_NEXT_LOOK] = memory[WORK] + _WORK_BETWEEN_LOOKS
        if time.monotonic() > memory[_DEADLINE]:
            return True
    return memory[WORK] > memory[_LAST_WORK]


def _search(root: Node, depth: int, store: cache.Store, memory: list[float]) -> bool:
    """Draft each column's value, `depth` moves deep. False if the budget runs out first."""
    sampled = memory[SAMPLES] >= 1
    if sampled and depth == 1:
        _last_move(root, True, memory)
        return not _spent(memory)
    # `cursor` counts a column's outcomes, and `total` is their weighted sum so far.
    node, column, cursor, total, best, weight = root, 0, 0, 0.0, _NEVER, 0.0
    stack = [(node, column, cursor, total, best, weight)]
    while not _spent(memory):
        left = depth + 1 - len(stack)
        if column == SIZE:
            if left == depth:
                return True
            value = best
            cache.put(store, _key(node, left), value)
            node, column, cursor, total, best, weight = stack.pop()
            total += weight * value
        elif cursor == _DONE or not has_room(node[0], column):
            if cursor == _DONE:
                best = max(best, total)
            if left == depth:
                memory[_DRAFT + column] = total
            column, cursor, total = column + 1, 0, 0.0
        else:
            if sampled:
                child, gain, over, weight, cursor = _sample(node, left, column, cursor, memory)
            else:
                child, gain, over, weight, cursor = _enumerate(node, left, column, cursor, memory)
            total += weight * gain
            if over:
                total += weight * (SAMPLED_DEATH if sampled else EXACT_DEATH)
                continue
            child = (canonical(child[0]), child[1], child[2])
            found, value = cache.get(store, _key(child, left - 1))
            if found:
                memory[HITS] += 1
            elif left == (2 if sampled else 1):
                value = _last_move(child, False, memory) if sampled else _leaf(child[0], memory)
                cache.put(store, _key(child, left - 1), value)
            else:
                stack.append((node, column, cursor, total, best, weight))
                node, column, cursor, total, best = child, 0, 0, 0.0, _NEVER
                continue
            total += weight * value
    return False


def _key(node: Node, left: int) -> cache.Key:
    grid, disc, clock = node
    return grid[0] | grid[3], grid[1], grid[2], grid[3] | grid[4], disc | clock << 3 | left << 6


def seed_of(node: Node, salt: int) -> int:
    """Nothing hidden goes in. The search salts with depth, so all columns meet the same luck."""
    return mix(cache.digest(_key(node, salt)) + 0x5BE0CD19)


def _samples(memory: list[float]) -> int:
    return int(min(memory[SAMPLES], MOST_FUTURES))


def _sample(
    node: Node, left: int, column: int, cursor: int, memory: list[float]
) -> tuple[Node, int, bool, float, int]:
    """An outcome: its position, points, whether the game ends, its weight and the next cursor."""
    samples = _samples(memory)
    chance = future(seed_of(node, left), cursor, samples)
    grid, clock, gain, over, _, _ = play(node[0], node[1], node[2], column, chance, 0)
    memory[WORK] += 1
    following = cursor + 1 if cursor + 1 < samples else _DONE
    return (grid, deal(chance, 1), clock), gain, over, 1.0 / samples, following


def _enumerate(
    node: Node, left: int, column: int, cursor: int, memory: list[float]
) -> tuple[Node, int, bool, float, int]:
    """The cursor's octal digits are the next disc, then each reveal, all less one."""
    tape, disc = cursor >> 3, (cursor & 7) + 1
    grid, clock, gain, over, waves, reveals = play(
        node[0], node[1], node[2], column, ~(tape + _ALL_ONES), 0
    )
    # One unit for the outcome and one for visiting it. A cascade is paid for once, not per disc.
    memory[WORK] += 2 + (waves + reveals if disc == 1 else 0)
    if reveals >= TAPE_LENGTH:
        memory[_LAST_WORK] = -1.0
        return node, 0, True, 0.0, _DONE
    weight = 1.0
    for _ in range(reveals):
        weight /= SIZE
    if over or left == 1:
        disc = 0
    else:
        weight /= SIZE
        if disc < SIZE:
            return (grid, disc, clock), gain, over, weight, cursor + 1
    # Later reveals depend on earlier ones, so the last one turns fastest.
    while reveals and tape >> 3 * (reveals - 1) == SIZE - 1:
        reveals -= 1
        tape &= (1 << 3 * reveals) - 1
    following = (tape + (1 << 3 * (reveals - 1))) << 3 if reveals else _DONE
    return (grid, disc, clock), gain, over, weight, following


def _last_move(node: Node, draft: bool, memory: list[float]) -> float:
    """The sampled value of a position one move from the horizon, where nearly all time goes."""
    samples, seed, notes = _samples(memory), seed_of(node, 1), memory[_NOTES:]
    best = _NEVER
    for column in range(SIZE):
        if not has_room(node[0], column):
            continue
        grid, gain, over, reveals = node[0], 0, False, 1
        total = worth = 0.0
        for number in range(samples):
            chance = future(seed, number, samples)
            # A move that reveals nothing ends the same way in every sample.
            if reveals:
                grid, clock, gain, over, _, reveals = play(
                    node[0], node[1], node[2], column, chance, 0
                )
                worth = SAMPLED_DEATH if over else fair_value(grid, clock, notes)
            total += gain + worth + (0.0 if over else fit(grid, deal(chance, 1)))
            memory[WORK] += 1 if over else 2
        best = max(best, total / samples)
        if draft:
            memory[_DRAFT + column] = total / samples
    return best


def _leaf(grid: Grid, memory: list[float]) -> float:
    return profile_value(grid, memory[NEAR], memory[POTENTIAL], memory[CLOG], memory[_NOTES:])


def _guess(root: Node, memory: list[float]) -> None:
    """With no search finished, try each column once, taking every draw for a 4."""
    for column in range(SIZE):
        if has_room(root[0], column):
            grid, clock, gain, over, _, _ = play(root[0], root[1], root[2], column, ~0, 0)
            if memory[SAMPLES] < 1:
                worth = EXACT_DEATH if over else _leaf(grid, memory)
            elif over:
                worth = SAMPLED_DEATH
            else:
                worth = fair_value(grid, clock, memory[_NOTES:]) + fit(grid, 4)
            memory[_DRAFT + column] = gain + worth

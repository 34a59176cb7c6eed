"""Martingale-dual B0: plan with the future in view, less a penalty for each piece of luck.

The method is information relaxation (Brown, Smith and Sun, 2010), as keshavsaharia/drop7-bench
(MIT) applies it. Its plans see the outcomes that they will meet, so it measures and never plays.
"""

from collections.abc import Sequence
from typing import TypeAlias

from matchproof.games.draws import mix
from matchproof.games.drop7.evaluation import NOTES_SIZE, fair_value, fit
from matchproof.games.drop7.rules import CELLS, SIZE, deal, has_room, play, read_grid
from matchproof.games.drop7.search import Node, canonical, seed_of
from matchproof.games.strata import future

Path: TypeAlias = tuple[float, int, float, bool, Node]
"""Penalised points plus the last position's value; raw points; penalised points; dead; position."""

SCENARIOS = 7
DEATH = -2_500_000.0

# Its memory: two parameters, then each column's value over all, even and odd scenarios.
HORIZON, BEAM, VALUES, EVEN, ODD, _NOTES = 0, 1, 2, 9, 16, 23
SCRATCH = _NOTES + NOTES_SIZE - VALUES


def measure(
    observation: Sequence[float], legal: Sequence[int], luck: float, memory: list[float]
) -> int:
    """The board must be canonical, as a panel's are."""
    root = (read_grid(observation), int(observation[CELLS]), int(observation[CELLS + 1]))
    for column in range(SIZE):
        even = odd = 0.0
        for scenario in range(SCENARIOS if has_room(root[0], column) else 0):
            value = _best_plan(root, column, scenario, memory)
            even, odd = (even, odd + value) if scenario % 2 else (even + value, odd)
        memory[VALUES + column] = (even + odd) / SCENARIOS
        memory[EVEN + column] = even / (SCENARIOS - SCENARIOS // 2)
        memory[ODD + column] = odd / (SCENARIOS // 2)
    return 0


def _best_plan(root: Node, first: int, scenario: int, memory: list[float]) -> float:
    beam = [(0.0, 0, 0.0, False, root)]
    for step in range(max(1, int(memory[HORIZON]))):
        earlier, beam = beam, beam[:0]
        for path in earlier:
            if path[3]:
                _offer(beam, path, memory[BEAM])
                continue
            for column in range(SIZE):
                if has_room(path[4][0], column) and (step > 0 or column == first):
                    salt = mix(seed_of(root, 0) ^ mix(seed_of(path[4], column) + step))
                    longer = _extend(path, column, (scenario + salt) % SCENARIOS, memory[_NOTES:])
                    _offer(beam, longer, memory[BEAM])
    return beam[0][0]


def _extend(path: Path, column: int, taken: int, notes: list[float]) -> Path:
    _, raw, penalised, dead, node = path
    seed, following = seed_of(node, column), node
    grid, clock, gain, over, reveals = node[0], 0, 0, False, 1
    total = worth = met = 0.0
    for number in range(SCENARIOS):
        chance = future(seed, number, SCENARIOS)
        if reveals:
            grid, clock, gain, over, _, reveals = play(node[0], node[1], node[2], column, chance, 0)
            worth = DEATH if over else fair_value(grid, clock, notes)
        disc = deal(chance, 1)
        value = worth if over else worth + fit(grid, disc)
        total += gain + value
        if number == taken:
            met, raw, dead, following = value, raw + gain, over, (canonical(grid), disc, clock)
    # The penalty is gain + met − mean, so the move adds mean − met.
    promise = penalised + total / SCENARIOS
    return promise, raw, promise - met, dead, following


def _offer(beam: list[Path], path: Path, width: float) -> None:
    """Keep the best paths to distinct positions, best first."""
    for at in range(len(beam)):
        if beam[at][3] == path[3] and beam[at][4] == path[4]:
            if beam[at][:2] >= path[:2]:
                return
            beam.pop(at)
            break
    at = 0
    while at < len(beam) and beam[at][:2] >= path[:2]:
        at += 1
    beam.insert(at, path)
    if len(beam) > max(1.0, width):
        beam.pop()

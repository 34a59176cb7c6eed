"""Drop7 on a panel of positions, with the features of keshavsaharia/drop7-bench (MIT)."""

from collections.abc import Sequence

from matchproof.games.draws import mix
from matchproof.games.drop7 import dual, search
from matchproof.games.drop7.evaluation import NOTES_SIZE, fair_value, fit
from matchproof.games.drop7.rules import CELLS, CLOCK, DISC, SIZE, grid_of, read_grid
from matchproof.games.panel_hooks import PanelHooks, Valuation
from matchproof.games.scripts import Script

_FIRST_HASHED, _SLOTS = 64, 1024

B0 = Script(
    "b0",
    "Plans twelve moves ahead with the future in view, and pays a penalty for its luck.",
    dual.measure,
    parameters={"horizon": 12, "beam": 8},
    limits={"horizon": (1, 100), "beam": (1, 100)},
    scratch=dual.SCRATCH,
    seconds=lambda parameters: 4e-4 * parameters["horizon"] * parameters["beam"],
)


def canonical(observation: Sequence[float]) -> list[float]:
    grid = read_grid(observation)
    if search.canonical(grid) == grid:
        return list(observation)
    rows = (observation[start : start + SIZE] for start in range(0, CELLS, SIZE))
    return [cell for row in rows for cell in reversed(row)] + list(observation[CELLS:])


def leaf(state: list[int]) -> float:
    grid = grid_of(state)
    return fair_value(grid, state[CLOCK], [0.0] * NOTES_SIZE) + fit(grid, state[DISC])


def valuation(script: Script, memory: Sequence[float]) -> Valuation:
    starts = (dual.VALUES, dual.EVEN, dual.ODD) if script is B0 else (search.VALUES,)
    return tuple(memory[start : start + SIZE] for start in starts)


def features(observation: Sequence[float], column: int) -> list[tuple[int, float]]:
    cells = [int(cell) for cell in observation[:CELLS]]
    heights = [sum(map(bool, cells[other::SIZE])) for other in range(SIZE)]
    disc, clock = int(observation[CELLS]), int(observation[CELLS + 1])
    amounts = (
        abs(column - 3) / 3,
        sum(heights) / CELLS,
        max(heights) / SIZE,
        heights[column] / SIZE,
    )
    hot = [8 + column, 16 + clock, 24 + disc]
    hot += [_slot(SIZE, other - column, height) for other, height in enumerate(heights)]
    hot += [_slot(at // SIZE, at % SIZE - column, cell) for at, cell in enumerate(cells) if cell]
    return [*enumerate(amounts, 3), *((slot, 1.0) for slot in hot)]


def _slot(row: int, offset: int, what: int) -> int:
    return _FIRST_HASHED + mix(row << 8 | offset + SIZE << 4 | what) % (_SLOTS - _FIRST_HASHED)


HOOKS = PanelHooks(search.ORDER, canonical, leaf, valuation, features, diagnostics=(B0,))

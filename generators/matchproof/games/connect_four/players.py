"""Scripted players for connect four."""

from collections.abc import Sequence

from matchproof.games.connect_four.rules import COLUMNS, MOVES, STATE_SIZE, completes_four, restore
from matchproof.games.scripts import Script


def centre(
    observation: Sequence[float], legal: Sequence[int], luck: float, memory: list[float]
) -> int:
    for column in (3, 2, 4, 1, 5, 0):
        if legal[column]:
            return column
    return 6


def tactician(
    observation: Sequence[float], legal: Sequence[int], luck: float, memory: list[float]
) -> int:
    state = [0] * STATE_SIZE
    restore(observation, state)
    own = state[MOVES] % 2 + 1
    open_columns = [column for column in range(COLUMNS) if legal[column]]
    for disc in (own, 3 - own):
        for column in open_columns:
            if completes_four(state, column, disc):
                return column
    return open_columns[int(luck * len(open_columns))]


PLAYERS = (
    Script("centre", "Takes the open column nearest the centre.", centre),
    Script("tactician", "Wins or blocks when one move does it, else plays at random.", tactician),
)

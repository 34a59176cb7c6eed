"""Drop7's speed on one core, in CPU time: `python -m tests.benchmarks.drop7`."""

import time
from pathlib import Path

import numba
import numpy as np

from matchproof.engine.compiled.compiler import make_compilable
from matchproof.engine.match import Slot
from matchproof.engine.play import complete
from matchproof.games.draws import draw
from matchproof.games.drop7 import rules
from matchproof.kinds import find_kind
from matchproof.studies.freeze import freeze, worker_spec

LEAST_MOVES_PER_SECOND, MOST_SECONDS_PER_D4_MOVE = 3e6, 1.0


def random_moves(games, state, action):
    moves = 0
    for seed in range(games):
        for at in range(rules.STATE_SIZE):
            state[at] = 0
        rules.reset(state, seed, action)
        tries = 0
        while rules.decides(state, 0):
            action[0] = int(rules.SIZE * draw(seed, 99, tries))
            tries += 1
            if rules.legal(state, 0, action[0]):
                rules.step(state, action, seed)
                moves += 1
    return moves


def seconds_per_move(play):
    started = time.process_time()
    moves = play()
    return (time.process_time() - started) / moves


def rules_alone():
    make_compilable(rules, draw)
    compiled = numba.njit(random_moves)
    arrays = np.zeros(rules.STATE_SIZE, np.int64), np.zeros(1, np.int64)
    compiled(1, *arrays)
    return (
        seconds_per_move(lambda: compiled(500_000, *arrays)),
        seconds_per_move(lambda: random_moves(300, [0] * rules.STATE_SIZE, [0])),
    )


def whole_games(name, games):
    """Through the batch driver, as a study plays them."""
    protocol = freeze(
        find_kind, {"game": "drop7", "players": [name, "d1:name=warm"]}, Path(), "benchmark"
    )
    engine = worker_spec(protocol, Path()).engine
    complete(engine.play([Slot(0, ("warm",))]))
    slots = [Slot(seed, (name,)) for seed in range(1, games + 1)]
    return seconds_per_move(lambda: sum(outcome.steps for outcome in complete(engine.play(slots))))


def main():
    compiled, plain = rules_alone()
    print(
        f"rules, random play   {1e-6 / compiled:8.1f} M moves/s   {plain / compiled:.0f} × Python"
    )
    print(f"study, random play   {1e-6 / whole_games('random', 2500):8.1f} M moves/s")
    seconds = {}
    for name, games in (("d1", 2000), ("d2", 64), ("d3", 8), ("d4", 2)):
        seconds[name] = whole_games(name, games)
        print(f"{name:20} {1e3 * seconds[name]:8.3f} ms a move")
    met = 1 / compiled >= LEAST_MOVES_PER_SECOND and seconds["d4"] <= MOST_SECONDS_PER_D4_MOVE
    print(f"Targets, 3 M moves/s and 1 s a move for d4: {'met' if met else 'MISSED'}")


if __name__ == "__main__":
    main()

"""OpenSpiel's C++ MCTSBot, and matches between it and `mcts`."""

from pathlib import Path

import numpy as np
import pyspiel

from matchproof.engine.play import complete
from matchproof.players.search.task import Root
from tests.players.search.support import board_after, open_player

GAME = pyspiel.load_game("connect_four")


def mcts_bot(simulations, seed):
    """With `mcts`'s settings: one playout a leaf, an exploration of 2, and no solver."""
    playouts = pyspiel.RandomRolloutEvaluator(1, seed)
    return pyspiel.MCTSBot(GAME, playouts, 2.0, simulations, 1000, False, seed, False)


def score_against_bot(ours, theirs, matches):
    """`mcts`'s mean score from alternate seats, and its standard error."""
    game, player = open_player(Path(), f"mcts:simulations={ours}")
    bot, scores = mcts_bot(theirs, 1), []
    for match in range(matches):
        state, board = GAME.new_initial_state(), board_after(game, ())
        while not state.is_terminal():
            step = state.move_number()
            if state.current_player() == match % 2:
                (found,) = complete(player.search([Root(board, 42 * match + step, 42 - step)]))
                action = found.best
            else:
                action = bot.step(state)
            state.apply_action(action)
            board.step([action, action])
        scores.append((1 + state.returns()[match % 2]) / 2)
    return np.mean(scores), np.std(scores, ddof=1) / matches**0.5

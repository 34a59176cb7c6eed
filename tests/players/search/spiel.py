"""OpenSpiel's MCTSBot, and matches between it and `mcts`."""

from math import inf, log, sqrt
from pathlib import Path
from random import Random

import numpy as np
import pyspiel
from open_spiel.python.algorithms import mcts

from matchproof.engine.play import complete
from matchproof.players.search.task import Root
from tests.players.search.support import board_after, open_player

GAME = pyspiel.load_game("connect_four")


def cpp_bot(simulations, solve=False):
    """With `mcts`'s settings: one playout a leaf, and an exploration of 2."""
    playouts = pyspiel.RandomRolloutEvaluator(1, 1)
    return pyspiel.MCTSBot(GAME, playouts, 2.0, simulations, 1000, solve, 1, False)


def textbook_bot(simulations):
    """Even with its solver off, MCTSBot gives no exploration bonus to a move that ends the game,
    and so seldom revisits a win. Its Python version takes another rule: here, the paper's."""

    pick = Random(1).choice

    def uct(child, parent_visits, c):
        if not (visits := child.explore_count):
            return inf
        return child.total_reward / visits + c * sqrt(log(parent_visits) / visits)

    class Playouts(mcts.RandomRolloutEvaluator):
        """The same, without NumPy's slow `choice`."""

        def evaluate(self, state):
            state = state.clone()
            while not state.is_terminal():
                state.apply_action(pick(state.legal_actions()))
            return state.returns()

    # It spends one simulation on the root itself.
    chance = np.random.RandomState(1)
    return mcts.MCTSBot(GAME, 2.0, simulations + 1, Playouts(), False, chance, uct)


def score_against(bot, simulations, matches):
    """`mcts`'s mean score from alternate seats, and its standard error."""
    game, player = open_player(Path(), f"mcts:simulations={simulations}")
    scores = []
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

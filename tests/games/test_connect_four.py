import random

import pytest

from matchproof.games.builtin import load_builtin
from matchproof.games.connect_four.players import tactician


def after(columns):
    board = load_builtin("connect_four").start(1, [])
    for column in columns:
        board.step([column, column])
    return board


def test_a_rising_diagonal_wins():
    #  . . . X
    #  . . X O
    #  . X O O
    #  X O O X . . X
    board = after([0, 1, 1, 2, 3, 2, 2, 3, 6, 3, 3])
    assert (board.deciding(), board.points()) == ([], [1, 0])


def test_the_tactician_takes_a_win_before_it_blocks():
    #  X . . . . . O
    #  X . . . . . O
    #  X . . . . . O     X to move
    board = after([0, 6] * 3)
    assert tactician(board.observe(0), board.legal(0), 0.99, []) == 0


@pytest.mark.slow
def test_random_games_equal_pettingzoo():
    from pettingzoo.classic import connect_four_v3

    oracle, chance = connect_four_v3.env(), random.Random(1)
    for _ in range(100):
        board = after([])
        oracle.reset()
        while board.deciding():
            (seat,) = board.deciding()
            seen = oracle.observe(f"player_{seat}")
            assert not any(oracle.terminations.values())
            assert board.observe(seat) == seen["observation"].ravel().tolist()
            assert list(board.legal(seat)) == seen["action_mask"].tolist()
            column = chance.choice(seen["action_mask"].nonzero()[0].tolist())
            board.step([column, column])
            oracle.step(column)
        assert all(oracle.terminations.values())
        assert board.points() == [max(0, oracle.rewards[f"player_{seat}"]) for seat in range(2)]

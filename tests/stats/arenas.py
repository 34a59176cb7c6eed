"""Synthetic matches, as the columns that `tally` takes. Players are named 0, 1, 2 and so on."""

import numpy as np
from hypothesis import settings
from hypothesis import strategies as st
from scipy.special import expit

from matchproof.stats.native import NativeQuantiles

QUANTILES = NativeQuantiles()
quick = settings(max_examples=40, deadline=None, derandomize=True, database=None)


def round_robin(chances, generator):
    """Both seats of every pairing, where `chances[block, i, j]` is i's chance to beat j."""
    block, first, second = np.nonzero(~np.eye(chances.shape[1], dtype=bool) & (chances >= 0))
    score = (generator.random(block.size) < chances[block, first, second]).astype(float)
    return range(chances.shape[1]), block, first, second, score


def chances_of(strengths):
    """From `strengths[block, player]`, in log-odds."""
    return expit(strengths[:, :, None] - strengths[:, None, :])


def duel(pairs):
    """Two players; each pair gives player 0's scores from the first and the second seat."""
    rows = [
        row
        for block, (opening, reply) in enumerate(pairs)
        for row in ((block, 0, 1, opening), (block, 1, 0, 1 - reply))
    ]
    return columns(2, rows)


def columns(players, rows):
    return (range(players), *map(np.array, zip(*rows, strict=True)))


@st.composite
def ragged_arenas(draw):
    """Any matches at all, so long as a chain of them links the players."""
    players = draw(st.integers(2, 5))
    block, player = st.integers(0, 5), st.integers(0, players - 1)
    score = st.sampled_from([0.0, 0.5, 1.0])
    chain = [(draw(block), index, index + 1, draw(score)) for index in range(players - 1)]
    match = st.tuples(block, player, player, score).filter(lambda row: row[1] != row[2])
    return columns(players, chain + draw(st.lists(match, max_size=40)))

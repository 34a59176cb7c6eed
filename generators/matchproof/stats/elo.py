"""Elo ratings that do not depend on the order of games, with jackknife intervals over blocks.

Ratings are Bradley–Terry strengths on Elo's scale. The jackknife is as in Efron (1982), "The
jackknife, the bootstrap and other resampling plans".
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from matchproof.stats.bradley_terry import Graph, fit, refit
from matchproof.stats.estimate import ALPHA, Estimate, Floats, Ints
from matchproof.stats.quantiles import Quantiles
from matchproof.stats.tally import Tally, renumber

ELO_PER_LOG_ODDS = 400 / math.log(10)
_PRIOR_DEPENDENT_SHIFT = 100.0
_CELLS_AT_ONCE = 1 << 16


@dataclass(frozen=True)
class Rating:
    elo: Estimate
    """Above the anchor, which itself has no interval."""
    weak_prior_elo: float
    prior_dependent: Literal["at least", "at most"] | None
    """Set where the prior decides the value. Publish only the one bound that `elo` keeps."""


@dataclass(frozen=True)
class Ladder:
    anchor: int
    blocks: int
    ratings: tuple[Rating | None, ...]
    """By player. None for those that no chain of games links to the anchor."""


def elo(results: Tally, anchor: int, quantiles: Quantiles) -> Ladder:
    """Every player's Elo above `anchor`."""
    if not 0 <= anchor < results.players:
        raise ValueError(f"the anchor must be a player from 0 to {results.players - 1}")
    ratings: list[Rating | None] = [None] * results.players
    ratings[anchor] = Rating(Estimate(0.0), 0.0, None)
    members = _linked(results, anchor)
    if members.size == 1:
        return Ladder(anchor, 0, tuple(ratings))
    if members.size < results.players:
        results = _among(results, members)
    values, weak_values, variances = _measure(results, int(np.searchsorted(members, anchor)))
    for place, player in enumerate(members.tolist()):
        if player == anchor:
            continue
        half_width = None
        if variances is not None:
            critical_value = quantiles.t(1 - ALPHA / 2, results.blocks - 1)
            half_width = critical_value * math.sqrt(variances[place])
        ratings[player] = _rating(float(values[place]), float(weak_values[place]), half_width)
    return Ladder(anchor, results.blocks, tuple(ratings))


def elo_difference(results: Tally, player: int, other: int, quantiles: Quantiles) -> Rating | None:
    """player − other, from all the games. None if no chain of games links the two."""
    return elo(results, other, quantiles).ratings[player]


def _rating(value: float, weak_value: float, half_width: float | None) -> Rating:
    low, high = (None, None) if half_width is None else (value - half_width, value + half_width)
    if weak_value - value > _PRIOR_DEPENDENT_SHIFT:
        return Rating(Estimate(value, low, None), weak_value, "at least")
    if value - weak_value > _PRIOR_DEPENDENT_SHIFT:
        return Rating(Estimate(value, None, high), weak_value, "at most")
    return Rating(Estimate(value, low, high), weak_value, None)


def _linked(results: Tally, anchor: int) -> Ints:
    reached = np.arange(results.players) == anchor
    while (crossing := reached[results.low] != reached[results.high]).any():
        reached[results.low[crossing]] = reached[results.high[crossing]] = True
    return np.flatnonzero(reached).astype(np.int64)


def _among(results: Tally, members: Ints) -> Tally:
    """The results of one connected group, with players, pairings and blocks renumbered."""
    rows = np.isin(results.low, members)[results.pairing]
    pairings, pairing = renumber(results.pairing[rows])
    blocks, block = renumber(results.block[rows])
    low, high = (np.searchsorted(members, end[pairings]) for end in (results.low, results.high))
    points, games = results.points[rows], results.games[rows]
    return Tally(members.size, blocks.size, low, high, block, pairing, points, games)


def _measure(results: Tally, anchor: int) -> tuple[Floats, Floats, Floats | None]:
    """Each player's Elo, its Elo under a tenth of the prior, and the former's variance."""
    graph = Graph(results.players, results.low, results.high)
    prior = 1 / (2 * results.players)
    won = results.by_pairing(results.points)[None]
    lost = results.by_pairing(results.games - results.points)[None]
    strengths = fit(graph, won + prior, lost + prior, np.zeros(results.players))
    weak = fit(graph, won + prior / 10, lost + prior / 10, strengths)

    def anchored(rows: Floats) -> Floats:
        return ELO_PER_LOG_ODDS * (rows - rows[:, [anchor]])

    if results.blocks < 2:
        return anchored(strengths)[0], anchored(weak)[0], None

    inverse = np.linalg.inv(graph.information(graph.odds(strengths), won + prior, lost + prior)[0])
    from_curvature = np.diag(inverse) + inverse[anchor, anchor] - 2 * inverse[anchor]
    scale = results.blocks / (results.blocks - 1)
    mean, mean_square = np.zeros((2, results.players))
    for copies, block_won, block_lost in _distinct_blocks(results):
        rest_won = np.maximum(won - block_won, 0) * scale + prior
        rest_lost = np.maximum(lost - block_lost, 0) * scale + prior
        shifts = anchored(refit(graph, rest_won, rest_lost, strengths, inverse) - strengths)
        mean += copies @ shifts / results.blocks
        mean_square += copies @ shifts**2 / results.blocks
    from_jackknife = (results.blocks - 1) * (mean_square - mean**2)
    # The jackknife sees nothing when all blocks agree; the curvature misses dependence in blocks.
    variances = np.maximum(from_jackknife, ELO_PER_LOG_ODDS**2 * from_curvature)
    return anchored(strengths)[0], anchored(weak)[0], variances


def _distinct_blocks(results: Tally) -> Iterator[tuple[Ints, Floats, Floats]]:
    """Batches of blocks: how often each occurs, and its points won and lost in every pairing."""
    edges = np.searchsorted(results.block, np.arange(results.blocks + 1))
    lengths = np.diff(edges)
    batch_size = max(1, _CELLS_AT_ONCE // results.players**2)
    for length in np.unique(lengths).tolist():
        starts, copies = _without_copies(results, edges[:-1][lengths == length], length)
        for first in range(0, starts.size, batch_size):
            batch = slice(first, first + batch_size)
            rows = starts[batch, None] + np.arange(length)
            cells = np.arange(len(rows))[:, None], results.pairing[rows]
            won, lost = np.zeros((2, len(rows), results.low.size))
            won[cells] = results.points[rows]
            lost[cells] = results.games[rows] - results.points[rows]
            yield copies[batch], won, lost


def _without_copies(results: Tally, starts: Ints, length: int) -> tuple[Ints, Ints]:
    """Of blocks with `length` rows: where each distinct one starts, and how often it occurs."""
    if starts.size <= length:
        # Few long blocks are seldom alike, and are cheaper to refit than to compare.
        return starts, np.ones(starts.size, dtype=np.int64)
    rows = starts[:, None] + np.arange(length)
    contents = np.hstack([results.pairing[rows], results.points[rows], results.games[rows]])
    order = np.lexsort(contents.T)
    contents = contents[order]
    firsts = np.flatnonzero(np.append(True, (contents[1:] != contents[:-1]).any(axis=1)))
    return starts[order[firsts]], np.diff(firsts, append=starts.size)

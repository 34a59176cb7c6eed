"""Six scores that describe where a player's strength lies. They carry no interval."""

import math
from collections.abc import Callable, Sequence
from typing import Any, TypedDict

import numpy as np
from numpy.typing import ArrayLike

from matchproof.stats.estimate import Floats, Ints, best_first
from matchproof.stats.tally import renumber, sums, tally


class Profile(TypedDict):
    """Each on [0, 1] and higher for a stronger player; None where it met no such opponent."""

    against_ranked: float | None
    against_baselines: float | None
    against_top_quarter: float | None
    worst_opponent: float | None
    weaker_side: float | None
    worst_block: float | None


def profiles(
    names: Sequence[str],
    block: ArrayLike,
    first: ArrayLike,
    second: ArrayLike,
    score: ArrayLike,
    ranked_names: Sequence[str],
) -> dict[str, Profile]:
    """A profile for each ranked player, from matches as `tally` takes them.

    All other players are baselines. Opponents weigh equally, and the top quarter rounds up.
    """
    results = tally(names, block, first, second, score)
    players, ranked = len(names), [names.index(name) for name in ranked_names]
    against = np.full((players, players), np.nan)
    against[results.low, results.high] = results.pairing_scores()
    against[results.high, results.low] = 1 - against[results.low, results.high]
    baselines = sorted(set(range(players)) - set(ranked))
    order = [ranked[place] for place in best_first([_known(against[row]) or 0 for row in ranked])]
    quarter = math.ceil((len(ranked) - 1) / 4)

    left, right = np.asarray(first, dtype=np.int64), np.asarray(second, dtype=np.int64)
    scores = np.asarray(score, dtype=np.float64)
    sides = np.stack(
        [_side(players, left, right, scores), _side(players, right, left, 1 - scores)], axis=1
    )
    row_scores = results.points / results.games
    worst_blocks = _worst_blocks(
        players,
        np.concatenate([results.block, results.block]),
        np.concatenate([results.low[results.pairing], results.high[results.pairing]]),
        np.concatenate([row_scores, 1 - row_scores]),
    )
    return {
        names[player]: Profile(
            against_ranked=_known(against[player, ranked]),
            against_baselines=_known(against[player, baselines]),
            against_top_quarter=_known(
                against[player, [other for other in order if other != player][:quarter]]
            ),
            worst_opponent=_known(against[player], np.min),
            weaker_side=_known(np.array([*map(_known, sides[player])], np.float64), np.min),
            worst_block=_known(worst_blocks[player : player + 1], np.min),
        )
        for player in ranked
    }


def _side(players: int, seated: Ints, opponent: Ints, scores: Floats) -> Floats:
    """[player, opponent]: the mean score from one seat, NaN where there was no such match."""
    cell = seated * players + opponent
    games = sums(cell, None, players**2)
    means = sums(cell, scores, players**2) / np.where(games > 0, games, np.nan)
    table = means.reshape(players, players)
    np.fill_diagonal(table, np.nan)
    return table


def _worst_blocks(players: int, block: Ints, player: Ints, scores: Floats) -> Floats:
    cells, cell = renumber(block * players + player)
    worst = np.full(players, np.inf)
    np.minimum.at(
        worst, cells % players, sums(cell, scores, cells.size) / sums(cell, None, cells.size)
    )
    return worst


def _known(values: Floats, reduce: Callable[[Floats], Any] = np.mean) -> float | None:
    known = values[np.isfinite(values)]
    return float(reduce(known)) if known.size else None

"""Scores against kinds of opponent, and the kinds against which two policies differ unusually."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from matchproof.stats.estimate import ALPHA, Estimate, differences, padded_interval, sample
from matchproof.stats.quantiles import Quantiles


@dataclass(frozen=True)
class ColumnComparison:
    """The first policy's scores less the second's."""

    overall: Estimate
    differences: tuple[Estimate, ...]
    excesses: tuple[Estimate, ...]
    """Each column's difference less the mean of all; these intervals hold jointly."""
    blind_spots: tuple[int, ...]
    """The columns whose excess is not 0: the first policy's if negative, else the second's."""


def column_scores(scores: ArrayLike, quantiles: Quantiles) -> tuple[Estimate, ...]:
    """From `scores[seed, column]`, each on [0, 1]."""
    return tuple(padded_interval(column, quantiles) for column in sample(scores, dimensions=2).T)


def compare_columns(first: ArrayLike, second: ArrayLike, quantiles: Quantiles) -> ColumnComparison:
    """From two policies' `scores[seed, column]`. The level is split among columns (Bonferroni)."""
    gaps = differences(first, second, dimensions=2)
    columns = gaps.shape[1]
    overall = gaps.mean(axis=1)
    # A column at +1 with all others at −1 is as far from their mean as one can be.
    reach = 2 * (columns - 1) / columns
    excesses = tuple(
        padded_interval(column - overall, quantiles, (-reach, reach), alpha=ALPHA / columns)
        for column in gaps.T
    )
    standing_out = [excess.above(0) or excess.below(0) for excess in excesses]
    return ColumnComparison(
        overall=padded_interval(overall, quantiles, (-1.0, 1.0)),
        differences=tuple(padded_interval(column, quantiles, (-1.0, 1.0)) for column in gaps.T),
        excesses=excesses,
        blind_spots=tuple(np.flatnonzero(standing_out).tolist()),
    )

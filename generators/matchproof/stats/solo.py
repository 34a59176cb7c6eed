"""Scores of one-seat games, which are often heavy-tailed."""

import math
from typing import TypedDict

import numpy as np
from numpy.typing import ArrayLike

from matchproof.stats.estimate import Floats, differences, mean_interval, sample
from matchproof.stats.interval import NOISE, Interval, interval
from matchproof.stats.quantiles import Quantiles

_LARGEST_EXPONENT = 700.0


class Spread(TypedDict):
    games: int
    mean: Interval
    median: float
    p10: float
    p90: float
    min: float
    max: float
    interquartile_mean: float


class PairedScores(TypedDict):
    """The first player's scores against the second's, seed by seed."""

    pairs: int
    difference: Interval
    median_difference: float
    typical_ratio: Interval | None
    """The geometric mean of (1 + first)/(1 + second). None if any score is negative."""
    wins: int
    ties: int
    losses: int


def summarise(scores: ArrayLike, quantiles: Quantiles) -> Spread:
    """Percentiles interpolate linearly between games."""
    array = sample(scores)
    least, p10, median, p90, most = np.percentile(array, [0, 10, 50, 90, 100]).tolist()
    return Spread(
        games=array.size,
        mean=mean_interval(array, quantiles),
        median=median,
        p10=p10,
        p90=p90,
        min=least,
        max=most,
        interquartile_mean=interquartile_mean(array),
    )


def interquartile_mean(scores: ArrayLike) -> float:
    """The mean without the lowest and the highest quarter of games, each rounded down.

    Agarwal et al. (2021), "Deep reinforcement learning at the edge of the statistical precipice".
    """
    ordered = np.sort(sample(scores))
    cut = ordered.size // 4
    return float(ordered[cut : ordered.size - cut].mean())


def compare(first: ArrayLike, second: ArrayLike, quantiles: Quantiles) -> PairedScores:
    """Two players' scores on the same seeds, in the same order."""
    left, right = sample(first), sample(second)
    gaps = differences(left, right)
    sizes = np.maximum(np.abs(left), np.abs(right))
    wins, losses = int((gaps > NOISE * sizes).sum()), int((gaps < -NOISE * sizes).sum())
    return PairedScores(
        pairs=gaps.size,
        difference=mean_interval(gaps, quantiles, scale=float(sizes.max())),
        median_difference=float(np.median(gaps)),
        typical_ratio=_typical_ratio(left, right, quantiles),
        wins=wins,
        ties=gaps.size - wins - losses,
        losses=losses,
    )


def _typical_ratio(first: Floats, second: Floats, quantiles: Quantiles) -> Interval | None:
    if min(first.min(), second.min()) < 0:
        return None
    logs = mean_interval(np.log1p(first) - np.log1p(second), quantiles, scale=1.0)
    low, high = (
        None if bound is None or bound > _LARGEST_EXPONENT else math.exp(bound)
        for bound in (logs["low"], logs["high"])
    )
    return interval(math.exp(logs["value"]), low, high)

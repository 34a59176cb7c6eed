"""Scores of one-seat games, which are often heavy-tailed."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from matchproof.stats.estimate import NOISE, Estimate, Floats, differences, mean_interval, sample
from matchproof.stats.quantiles import Quantiles

_LARGEST_EXPONENT = 700.0


@dataclass(frozen=True)
class Spread:
    games: int
    mean: Estimate
    median: float
    p10: float
    p90: float
    min: float
    max: float
    interquartile_mean: float


@dataclass(frozen=True)
class PairedScores:
    """The first player's scores against the second's, seed by seed."""

    difference: Estimate
    typical_ratio: Estimate | None
    """The geometric mean of (1 + first)/(1 + second). None if any score is negative."""
    median_difference: float
    wins: int
    ties: int
    losses: int


def summarise(scores: ArrayLike, quantiles: Quantiles) -> Spread:
    """Percentiles interpolate linearly between games."""
    array = sample(scores)
    least, p10, median, p90, most = np.percentile(array, [0, 10, 50, 90, 100]).tolist()
    mean = mean_interval(array, quantiles)
    return Spread(array.size, mean, median, p10, p90, least, most, interquartile_mean(array))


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
        difference=mean_interval(gaps, quantiles, scale=float(sizes.max())),
        typical_ratio=_typical_ratio(left, right, quantiles),
        median_difference=float(np.median(gaps)),
        wins=wins,
        ties=gaps.size - wins - losses,
        losses=losses,
    )


def _typical_ratio(first: Floats, second: Floats, quantiles: Quantiles) -> Estimate | None:
    if min(first.min(), second.min()) < 0:
        return None
    logs = mean_interval(np.log1p(first) - np.log1p(second), quantiles, scale=1.0)
    low, high = (
        None if bound is None or bound > _LARGEST_EXPONENT else math.exp(bound)
        for bound in (logs.low, logs.high)
    )
    return Estimate(math.exp(logs.value), low, high)

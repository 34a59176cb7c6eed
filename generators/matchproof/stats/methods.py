"""Training methods, whose independent unit is the training run and not the game."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from matchproof.stats.estimate import ALPHA, Estimate, differences, mean_interval, sample, varies
from matchproof.stats.quantiles import Quantiles


@dataclass(frozen=True)
class OverRuns:
    mean: Estimate
    runs: tuple[float, ...]


def method_score(run_scores: ArrayLike, quantiles: Quantiles) -> OverRuns:
    """The mean of a method's runs. Its interval is not clipped, as scores may have any range."""
    runs = sample(run_scores)
    return OverRuns(mean_interval(runs, quantiles), tuple(runs.tolist()))


def paired_runs(first: ArrayLike, second: ArrayLike, quantiles: Quantiles) -> OverRuns:
    """first − second, where the runs at each position share training and evaluation seeds."""
    gaps = differences(first, second)
    scale = float(np.abs(sample(first)).max())
    return OverRuns(mean_interval(gaps, quantiles, scale=scale), tuple(gaps.tolist()))


def unpaired_runs(first: ArrayLike, second: ArrayLike, quantiles: Quantiles) -> Estimate:
    """first − second for independent runs. An interval needs two of each, and some variation.

    Welch (1947), "The generalization of 'Student's' problem when several different population
    variances are involved".
    """
    left, right = sample(first), sample(second)
    gap = float(left.mean() - right.mean())
    if min(left.size, right.size) < 2 or not (varies(left) or varies(right)):
        return Estimate(gap)
    of_left, of_right = (float(runs.var(ddof=1)) / runs.size for runs in (left, right))
    share = of_left / (of_left + of_right)
    df = 1 / (share**2 / (left.size - 1) + (1 - share) ** 2 / (right.size - 1))
    half_width = quantiles.t(1 - ALPHA / 2, df) * math.sqrt(of_left + of_right)
    return Estimate(gap, gap - half_width, gap + half_width)

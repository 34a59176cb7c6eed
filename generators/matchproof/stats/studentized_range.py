"""The quantile of the studentised range, with NumPy alone, so that a browser can work it out too.

It agrees with SciPy's to ten digits, and spares the second that importing `scipy.stats` takes.
"""

import math
from functools import cache, lru_cache

import numpy as np
from numpy.polynomial import Chebyshev

from matchproof.stats.estimate import Floats

# Both integrands are smooth and die away, so sums over even grids converge fast.
_STEP, _SCALES = 1 / 16, 2000
_WIDEST, _DEGREE = 18, 256


@lru_cache(maxsize=4096)
def quantile(probability: float, groups: int, df: float) -> float:
    """A quantile of the range of `groups` normal values over their estimated standard deviation."""
    logs, weights = _log_deviations(df)
    low, high = -30.0, 30.0
    for _ in range(52):
        middle = (low + high) / 2
        widths = np.minimum(np.exp(middle + logs), _WIDEST)
        if math.fsum(weights * _chance_within(groups)(widths)) < probability:
            low = middle
        else:
            high = middle
    return math.exp(low)


def _log_deviations(df: float) -> tuple[Floats, Floats]:
    """Logarithms of the estimated standard deviation, whose square is chi-squared over `df`, and
    the chance of each."""
    if df == math.inf:
        return np.zeros(1), np.ones(1)
    reach = 7 / math.sqrt(df)
    logs = np.linspace(-reach - 30 / df, reach, _SCALES)
    weights = np.exp(df * (logs - np.expm1(2 * logs) / 2))
    return logs, weights / weights.sum()


@cache
def _chance_within(groups: int) -> Chebyshev:
    """From a width to the chance that the range of so many standard normal values is less."""
    least = np.arange(-_WIDEST / 2, _WIDEST / 2, _STEP)
    density = _STEP * np.exp(-np.square(least) / 2) / math.sqrt(math.tau)
    erfc = np.vectorize(math.erfc)

    def chances(widths: Floats) -> Floats:
        # One value is the least, and all the others lie within the width above it.
        within = (erfc(least / math.sqrt(2)) - erfc((least + widths[:, None]) / math.sqrt(2))) / 2
        return np.asarray(groups * (within ** (groups - 1) * density).sum(axis=1))

    return Chebyshev.interpolate(chances, _DEGREE, [0, _WIDEST])

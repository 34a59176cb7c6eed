"""How far two honest plays of one schedule can lie apart."""

import math
from statistics import NormalDist

from matchproof.stats.estimate import ALPHA

FALSE_ALARM = 0.005


def chance_allowance(half_width: float, blocks: int, measured_on: int, estimates: int) -> float:
    """For the gap between two estimates on `blocks` seeds each, one among so many `estimates`.

    `half_width` is that of one's own 95% interval on `measured_on` seeds.
    """
    df = max(2, measured_on - 1)
    error = half_width / _t(1 - ALPHA / 2, df) * math.sqrt(measured_on / blocks)
    return _t(1 - FALSE_ALARM / (2 * estimates), df) * math.sqrt(2) * error


def _t(probability: float, df: int) -> float:
    """A browser's table holds only the quantiles that pages need. This is within 1% from 8 degrees
    of freedom: Hill (1970), "Algorithm 396", the leading term."""
    z = NormalDist().inv_cdf(probability)
    return math.sqrt(df * math.expm1(z * z * (df - 1.5) / (df - 1) ** 2))

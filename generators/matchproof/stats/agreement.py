"""How far two honest plays of one schedule can lie apart."""

import math
from statistics import NormalDist

from matchproof.stats.estimate import ALPHA

SUSPICION, FALSE_ALARM = 0.05, 0.002
"""How often an honest gap calls for further seeds, and how often it then fails."""


def chance_allowance(
    half_width: float, blocks: int, measured_on: int, estimates: int, alpha: float
) -> float:
    """For the gap between an estimate on `blocks` seeds and one's own on `measured_on`, which has
    this 95% `half_width`. `alpha` is shared among so many `estimates`."""
    df = max(2, measured_on - 1)
    error = half_width / _t(1 - ALPHA / 2, df) * math.sqrt(1 + measured_on / max(1, blocks))
    return _t(1 - alpha / (2 * estimates), df) * error


def _t(probability: float, df: int) -> float:
    """A browser's table holds only the quantiles that pages need. This is within 1% from 8 degrees
    of freedom: Hill (1970), "Algorithm 396", the leading term."""
    z = NormalDist().inv_cdf(probability)
    return math.sqrt(df * math.expm1(z * z * (df - 1.5) / (df - 1) ** 2))

"""Quantiles outside a browser. SciPy is imported only when one is asked for."""

import math
from functools import lru_cache

from matchproof.stats.studentized_range import quantile

# From here on SciPy takes the deviation as known, and stored analyses hold its values.
_AS_GOOD_AS_KNOWN = 100_000


class NativeQuantiles:
    @staticmethod
    @lru_cache(maxsize=4096)
    def t(probability: float, df: float) -> float:
        from scipy.special import stdtrit

        return float(stdtrit(df, probability))

    @staticmethod
    def studentized_range(probability: float, groups: int, df: float) -> float:
        if groups == 2:
            # The range of two means is √2 times the size of their t statistic.
            return NativeQuantiles.t((1 + probability) / 2, df) * math.sqrt(2)
        return quantile(probability, groups, df if df < _AS_GOOD_AS_KNOWN else math.inf)

"""Quantiles from SciPy, which is imported only when one is asked for."""

import math
from functools import lru_cache


class NativeQuantiles:
    @staticmethod
    @lru_cache(maxsize=4096)
    def t(probability: float, df: float) -> float:
        from scipy.special import stdtrit

        return float(stdtrit(df, probability))

    @staticmethod
    @lru_cache(maxsize=4096)
    def studentized_range(probability: float, groups: int, df: float) -> float:
        if groups == 2:
            # An identity, which spares the second that importing scipy.stats takes.
            return NativeQuantiles.t((1 + probability) / 2, df) * math.sqrt(2)
        from scipy.stats import studentized_range

        return float(studentized_range.ppf(probability, groups, df))

"""Quantiles from SciPy, which is imported only when one is asked for."""

import math
from functools import lru_cache


@lru_cache(maxsize=4096)
def _student(probability: float, df: float) -> float:
    from scipy.special import stdtrit

    return float(stdtrit(df, probability))


@lru_cache(maxsize=4096)
def _studentized_range(probability: float, groups: int, df: float) -> float:
    if groups == 2:
        # An identity, which spares the second that importing scipy.stats takes.
        return _student((1 + probability) / 2, df) * math.sqrt(2)
    from scipy.stats import studentized_range

    return float(studentized_range.ppf(probability, groups, df))


class NativeQuantiles:
    def t(self, probability: float, df: float) -> float:
        return _student(probability, df)

    def studentized_range(self, probability: float, groups: int, df: float) -> float:
        return _studentized_range(probability, groups, df)

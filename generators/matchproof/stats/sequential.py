"""A test by betting, whose error bounds hold whenever it is stopped.

One gambler bets that the mean score is above `null`, another that it is below `target`. A
gambler who is wrong multiplies their stake by 20 at most 5% of the time, however long they play.
Waudby-Smith and Ramdas (2024), "Estimating means of bounded random variables by betting".
"""

import math
from collections import Counter
from typing import Literal, TypedDict

import numpy as np

from matchproof.errors import InputError
from matchproof.stats.estimate import ALPHA, Floats
from matchproof.stats.interval import NOISE, Interval, interval

Verdict = Literal["promote", "reject", "inconclusive"]

_STAKES = tuple(0.8 / 2**halvings for halvings in range(6))
_SMALLEST_GAP = 0.01
_BISECTIONS = 50


class SequentialResult(TypedDict):
    verdict: Verdict
    pairs: int
    null: float
    target: float
    up: float
    """The evidence that the mean is above `null`; 20 promotes."""
    down: float
    """The evidence that the mean is below `target`; 20 rejects."""


class BettingTest:
    """Takes pair scores one by one, in their scheduled order, until it reaches a verdict."""

    def __init__(self, null: float = 0.5, target: float = 0.55) -> None:
        if not (0 < null < target < 1 and target - null >= _SMALLEST_GAP - NOISE):
            raise InputError(
                f"A sequential test cannot tell {null:g} from {target:g}. Choose levels between "
                f"0 and 1, the second at least {_SMALLEST_GAP} higher."
            )
        self.null, self.target = null, target
        self._seen: Counter[float] = Counter()
        self._up = [0.0] * len(_STAKES)
        self._down = [0.0] * len(_STAKES)
        self.verdict: Verdict = "inconclusive"

    @property
    def stopped(self) -> bool:
        return self.verdict != "inconclusive"

    def observe(self, value: float) -> Verdict:
        """Adds a pair. Once stopped it ignores more, so playing in batches changes nothing."""
        if not -NOISE <= value <= 1 + NOISE:
            raise ValueError(f"{value} does not lie between 0 and 1")
        if self.stopped:
            return self.verdict
        self._seen[float(value)] += 1
        rise = (value - self.null) / self.null
        fall = (self.target - value) / (1 - self.target)
        for index, stake in enumerate(_STAKES):
            self._up[index] += math.log1p(stake * rise)
            self._down[index] += math.log1p(stake * fall)
        if _log_mean_exp(self._up) >= -math.log(ALPHA):
            self.verdict = "promote"
        elif _log_mean_exp(self._down) >= -math.log(ALPHA):
            self.verdict = "reject"
        return self.verdict

    def result(self) -> SequentialResult:
        up, down = (math.exp(_log_mean_exp(wealth)) for wealth in (self._up, self._down))
        return {
            "verdict": self.verdict,
            "pairs": self._seen.total(),
            "null": self.null,
            "target": self.target,
            "up": up,
            "down": down,
        }

    def estimate(self) -> Interval:
        """The mean so far, with an interval that allows for the stopping."""
        values = np.array(list(self._seen), dtype=np.float64)
        counts = np.array(list(self._seen.values()), dtype=np.float64)
        mean = float(values @ counts / counts.sum())
        return interval(mean, _lower_bound(values, counts), 1 - _lower_bound(1 - values, counts))


def _log_mean_exp(logs: list[float]) -> float:
    largest = max(logs)
    return largest + math.log(sum(math.exp(log - largest) for log in logs) / len(logs))


def _lower_bound(values: Floats, counts: Floats) -> float:
    """The least mean of non-negative values that betting upward has not refuted."""
    refuted, plausible = 0.0, float(values @ counts / counts.sum())
    if plausible < NOISE:
        return 0.0
    for _ in range(_BISECTIONS):
        middle = (refuted + plausible) / 2
        wealth = np.log1p(np.outer(_STAKES, np.maximum(values, 0) / middle - 1)) @ counts
        if _log_mean_exp(wealth.tolist()) >= -math.log(ALPHA / 2):
            refuted = middle
        else:
            plausible = middle
    return refuted

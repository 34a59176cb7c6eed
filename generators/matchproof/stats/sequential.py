"""A test by betting, whose error bounds hold whenever it is stopped.

One gambler bets that the mean score is above `null`, another that it is below `target`. A
gambler who is wrong multiplies their stake by 20 at most 5% of the time, however long they play.
Waudby-Smith and Ramdas (2024), "Estimating means of bounded random variables by betting".
"""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from matchproof.errors import InputError
from matchproof.stats.estimate import ALPHA, NOISE, Estimate, Floats

Verdict = Literal["promote", "reject", "inconclusive"]

_STAKES = tuple(0.8 / 2**halvings for halvings in range(6))
_SMALLEST_GAP = 0.01
_BISECTIONS = 50


@dataclass(frozen=True)
class SequentialResult:
    """Levels and estimate are on the scale of what was observed: scores, or differences."""

    verdict: Verdict
    pairs: int
    null: float
    target: float
    up: float
    """The evidence that the mean is above `null`; 20 promotes."""
    down: float
    """The evidence that the mean is below `target`; 20 rejects."""
    estimate: Estimate | None
    """With an interval that allows for the stopping. None before the first pair."""


class BettingTest:
    """Takes pair scores one by one, in their scheduled order, until it reaches a verdict."""

    def __init__(
        self, null: float = 0.5, target: float = 0.55, bounds: tuple[float, float] = (0.0, 1.0)
    ) -> None:
        if not (bounds[0] < null < target < bounds[1] and target - null >= _SMALLEST_GAP - NOISE):
            raise InputError(
                f"A sequential test cannot tell {null:g} from {target:g}. Choose levels between "
                f"{bounds[0]:g} and {bounds[1]:g}, the second at least {_SMALLEST_GAP} higher."
            )
        self._null, self._target, self._bounds = null, target, bounds
        self._seen: Counter[float] = Counter()
        self._up = [0.0] * len(_STAKES)
        self._down = [0.0] * len(_STAKES)
        self.verdict: Verdict = "inconclusive"

    @classmethod
    def at_least_as_good(cls, margin: float = 0.02) -> "BettingTest":
        """Takes differences, candidate − incumbent; promotes if their mean is above −margin."""
        if not 2 * _SMALLEST_GAP <= margin < 1:
            raise InputError(
                f"A sequential test cannot use the margin {margin:g}. "
                f"Choose one of at least {2 * _SMALLEST_GAP}, and below 1."
            )
        return cls(-margin, 0.0, (-1.0, 1.0))

    @property
    def stopped(self) -> bool:
        return self.verdict != "inconclusive"

    def observe(self, value: float) -> Verdict:
        """Adds a pair. Once stopped it ignores more, so playing in batches changes nothing."""
        least, most = self._bounds
        if not least - NOISE <= value <= most + NOISE:
            raise ValueError(f"{value} does not lie between {least} and {most}")
        if self.stopped:
            return self.verdict
        self._seen[float(value)] += 1
        rise = (value - self._null) / (self._null - least)
        fall = (self._target - value) / (most - self._target)
        for index, stake in enumerate(_STAKES):
            self._up[index] += math.log1p(stake * rise)
            self._down[index] += math.log1p(stake * fall)
        if _log_mean_exp(self._up) >= -math.log(ALPHA):
            self.verdict = "promote"
        elif _log_mean_exp(self._down) >= -math.log(ALPHA):
            self.verdict = "reject"
        return self.verdict

    def extend(self, values: Iterable[float]) -> Verdict:
        """Draws from `values` only until there is a verdict."""
        remaining = iter(values)
        while not self.stopped and (value := next(remaining, None)) is not None:
            self.observe(float(value))
        return self.verdict

    def result(self) -> SequentialResult:
        up, down = (math.exp(_log_mean_exp(wealth)) for wealth in (self._up, self._down))
        pairs = self._seen.total()
        estimate = self._estimate() if pairs else None
        return SequentialResult(self.verdict, pairs, self._null, self._target, up, down, estimate)

    def _estimate(self) -> Estimate:
        least, most = self._bounds
        values = np.array(list(self._seen), dtype=np.float64)
        counts = np.array(list(self._seen.values()), dtype=np.float64)
        return Estimate(
            float(values @ counts / counts.sum()),
            least + _lower_bound(values - least, counts),
            most - _lower_bound(most - values, counts),
        )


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

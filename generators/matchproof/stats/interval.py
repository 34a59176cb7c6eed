"""An estimate with its interval, as it is computed, stored and shown. It needs no NumPy."""

from typing import TypedDict

NOISE = 1e-12
"""Numbers this close are equal: rounding differs between platforms, and must decide nothing."""


class Interval(TypedDict):
    """A value with its 95% interval. A bound is null where the evidence supports none."""

    value: float
    low: float | None
    high: float | None


def interval(value: float, low: float | None = None, high: float | None = None) -> Interval:
    return {"value": value, "low": low, "high": high}


def around(value: float, reach: float | None) -> Interval:
    return interval(value) if reach is None else interval(value, value - reach, value + reach)


def withhold(estimate: Interval, repeats: bool) -> Interval:
    """Games that repeat are one observation, which allows no bounds."""
    return interval(estimate["value"]) if repeats else estimate


def above(estimate: Interval, threshold: float) -> bool:
    """Whether the whole interval lies above the threshold."""
    return estimate["low"] is not None and estimate["low"] > threshold + NOISE


def below(estimate: Interval, threshold: float) -> bool:
    return estimate["high"] is not None and estimate["high"] < threshold - NOISE


def are_level(first: Interval, second: Interval) -> bool:
    """Whether the two values are equal, so that only the order of a list puts one first."""
    return abs(first["value"] - second["value"]) <= NOISE

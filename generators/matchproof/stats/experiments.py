"""Paired experiments of fixed size, on per-seed scores in [0, 1], and how large to make them."""

import math
from typing import TypedDict

from numpy.typing import ArrayLike

from matchproof.errors import InputError
from matchproof.stats.estimate import ALPHA, Floats, differences, padded_interval
from matchproof.stats.interval import NOISE, Interval, above, around, withhold
from matchproof.stats.quantiles import Quantiles

# The normal quantiles of 0.975 and 0.8, added.
_ERRORS_FOR_POWER = 2.8016


class Effects(TypedDict):
    pilot: Interval
    field: Interval
    """Negative where the candidate makes the tougher field."""
    interaction: Interval


class PairedGap(TypedDict):
    difference: Interval
    error: float | None
    unpaired: Interval
    """What the same games would give if it were not known that the pilots shared their seeds."""
    unpaired_error: float | None
    same_result: float
    """The share of games whose result did not depend on which of the two piloted."""
    at_least_as_good: bool
    seeds_needed: int | None
    """To detect an edge the size of the margin."""


def paired_difference(candidate: ArrayLike, incumbent: ArrayLike, quantiles: Quantiles) -> Interval:
    """candidate − incumbent on the same seeds, with the padded interval."""
    return padded_interval(differences(candidate, incumbent), quantiles, (-1.0, 1.0))


def two_by_two(
    y00: ArrayLike,
    y10: ArrayLike,
    y01: ArrayLike,
    y11: ArrayLike,
    quantiles: Quantiles,
    repeats: bool = False,
) -> Effects:
    """`ypf` is pilot p's score on each seed against field f; 0 is incumbent, 1 candidate."""
    against_old, against_new = differences(y10, y00), differences(y11, y01)
    field = (differences(y01, y00) + differences(y11, y10)) / 2
    interaction = padded_interval(against_new - against_old, quantiles, (-2.0, 2.0))
    pilot = padded_interval((against_old + against_new) / 2, quantiles, (-1.0, 1.0))
    return {
        "pilot": withhold(pilot, repeats),
        "field": withhold(padded_interval(field, quantiles, (-1.0, 1.0)), repeats),
        "interaction": withhold(interaction, repeats),
    }


def paired_gap(
    candidate: Floats, incumbent: Floats, margin: float, quantiles: Quantiles, repeats: bool = False
) -> PairedGap:
    """From `scores[seed, game]`. "At least as good" rules out a loss of `margin`."""
    own, other, seeds = candidate.mean(axis=1), incumbent.mean(axis=1), len(candidate)
    difference = withhold(paired_difference(own, other, quantiles), repeats)
    error = apart = reach = needed = None
    if difference["low"] is not None:
        deviation = float((own - other).std(ddof=1))
        error = deviation / math.sqrt(seeds)
        apart = math.sqrt((own.var(ddof=1) + other.var(ddof=1)) / seeds)
        reach = quantiles.t(1 - ALPHA / 2, seeds - 1) * apart
        needed = seeds_needed(deviation, margin) if deviation > NOISE else None
    return {
        "difference": difference,
        "error": error,
        "unpaired": around(difference["value"], reach),
        "unpaired_error": apart,
        "same_result": float((candidate == incumbent).mean()),
        "at_least_as_good": above(difference, -margin),
        "seeds_needed": needed,
    }


def seeds_needed(deviation: float, effect: float) -> int:
    """Seeds for 80% power, given the standard deviation of per-seed differences.

    At least two, because one seed gives no interval.
    """
    ratio = _ERRORS_FOR_POWER * deviation / effect if 0 < effect < math.inf else math.nan
    if not 0 <= ratio < 1e100:
        raise InputError(
            f"No number of seeds detects an effect of {effect:g} at a deviation of {deviation:g}. "
            "Give an effect above 0 and a deviation of 0 or more."
        )
    return max(2, math.ceil(round(ratio**2, 6)))

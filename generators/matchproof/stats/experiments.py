"""Paired experiments of fixed size, on per-seed scores in [0, 1], and how large to make them."""

import math
from dataclasses import dataclass

from numpy.typing import ArrayLike

from matchproof.errors import InputError
from matchproof.stats.estimate import Estimate, differences, padded_interval, sample
from matchproof.stats.quantiles import Quantiles

# The normal quantiles of 0.975 and 0.8, added.
_ERRORS_FOR_POWER = 2.8016


@dataclass(frozen=True)
class TwoByTwo:
    pilot: Estimate
    field: Estimate
    """Negative where the candidate makes the tougher field."""
    interaction: Estimate


@dataclass(frozen=True)
class NonInferiority:
    difference: Estimate
    margin: float
    passed: bool


@dataclass(frozen=True)
class Precision:
    """What pairing by seed buys, as standard errors of the difference in mean score."""

    paired: float
    unpaired: float
    deviation: float
    """Of the per-seed differences, as `seeds_needed` takes it."""


def precision(candidate: ArrayLike, incumbent: ArrayLike) -> Precision | None:
    """From scores on the same seeds. None with only one."""
    gaps = differences(candidate, incumbent)
    if gaps.size < 2:
        return None
    deviation = float(gaps.std(ddof=1))
    apart = sample(candidate).var(ddof=1) + sample(incumbent).var(ddof=1)
    return Precision(deviation / math.sqrt(gaps.size), math.sqrt(apart / gaps.size), deviation)


def paired_difference(candidate: ArrayLike, incumbent: ArrayLike, quantiles: Quantiles) -> Estimate:
    """candidate − incumbent on the same seeds, with the padded interval."""
    return padded_interval(differences(candidate, incumbent), quantiles, (-1.0, 1.0))


def two_by_two(
    y00: ArrayLike, y10: ArrayLike, y01: ArrayLike, y11: ArrayLike, quantiles: Quantiles
) -> TwoByTwo:
    """`ypf` is pilot p's score on each seed against field f; 0 is incumbent, 1 candidate."""
    against_old, against_new = differences(y10, y00), differences(y11, y01)
    interaction = differences(against_new, against_old)
    field = (differences(y01, y00) + differences(y11, y10)) / 2
    return TwoByTwo(
        pilot=padded_interval((against_old + against_new) / 2, quantiles, (-1.0, 1.0)),
        field=padded_interval(field, quantiles, (-1.0, 1.0)),
        interaction=padded_interval(interaction, quantiles, (-2.0, 2.0)),
    )


def at_least_as_good(gaps: ArrayLike, quantiles: Quantiles, margin: float = 0.02) -> NonInferiority:
    """Whether per-seed differences, candidate − incumbent, rule out a loss of `margin`."""
    if not 0 <= margin < 1:
        raise InputError(f"The margin {margin:g} is no share of a score. Choose one from 0 to 1.")
    difference = padded_interval(gaps, quantiles, (-1.0, 1.0))
    return NonInferiority(difference, margin, difference.above(-margin))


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

"""The rule that turns a gate, a ladder and a pilot bench into one verdict."""

from dataclasses import dataclass
from typing import Literal

from matchproof.stats.estimate import NOISE, Estimate
from matchproof.stats.experiments import NonInferiority
from matchproof.stats.sequential import Verdict

Reason = Literal[
    "gate failed",
    "elo worse",
    "pilot worse",
    "elo missing",
    "elo too low",
    "pilot missing",
    "pilot unproven",
]


@dataclass(frozen=True)
class Ruling:
    verdict: Verdict
    reasons: tuple[Reason, ...]
    """All that stands in the way of promotion at this verdict; empty for a promotion."""


def decide(
    gate_passed: bool,
    elo: Estimate | None,
    pilot: NonInferiority | None,
    elo_margin: float = 15.0,
) -> Ruling:
    """`elo` and `pilot` are candidate − incumbent, or None where they were not measured.

    The pilot bench carries the error bound. The ladder is a guard, passed on its point estimate.
    """
    against: dict[Reason, bool] = {
        "gate failed": not gate_passed,
        "elo worse": elo is not None and elo.below(0),
        "pilot worse": pilot is not None and pilot.difference.below(0),
    }
    doubts: dict[Reason, bool] = {
        "elo missing": elo is None,
        "elo too low": elo is not None and elo.value <= NOISE - elo_margin,
        "pilot missing": pilot is None,
        "pilot unproven": pilot is not None and not pilot.passed,
    }
    if reasons := tuple(reason for reason, holds in against.items() if holds):
        return Ruling("reject", reasons)
    reasons = tuple(reason for reason, holds in doubts.items() if holds)
    return Ruling("inconclusive" if reasons else "promote", reasons)

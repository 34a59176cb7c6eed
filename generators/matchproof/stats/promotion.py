"""The rule that turns a gate, a ladder and a pilot bench into one verdict."""

from typing import Literal

from matchproof.stats.experiments import PairedGap
from matchproof.stats.interval import NOISE, Interval, below
from matchproof.stats.sequential import Verdict

ELO_MARGIN = 15.0
Reason = Literal["gate failed", "elo worse", "pilot worse", "elo too low", "pilot unproven"]


def decide(
    gate_passed: bool, elo: Interval, pilot: PairedGap, margin: float = ELO_MARGIN
) -> tuple[Verdict, list[Reason]]:
    """From candidate − incumbent: the verdict, and all that stands in the way of promotion.

    The pilot bench carries the error bound. The ladder is a guard, passed on its point estimate.
    Where points count, `elo` and `margin` are in those.
    """
    against: dict[Reason, bool] = {
        "gate failed": not gate_passed,
        "elo worse": below(elo, 0),
        "pilot worse": below(pilot["difference"], 0),
    }
    doubts: dict[Reason, bool] = {
        "elo too low": elo["value"] <= NOISE - margin,
        "pilot unproven": not pilot["at_least_as_good"],
    }
    if reasons := [reason for reason, holds in against.items() if holds]:
        return "reject", reasons
    reasons = [reason for reason, holds in doubts.items() if holds]
    return "inconclusive" if reasons else "promote", reasons

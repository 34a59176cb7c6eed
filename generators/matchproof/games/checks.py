"""Named checks on how a policy behaves, which a gate runs over seeded matches."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from types import ModuleType
from typing import Any, Literal

from matchproof.errors import InputError
from matchproof.games.contract import Setup
from matchproof.games.spaces import Action


@dataclass(frozen=True)
class Decision:
    """One choice of the policy. Moves that the referee made for it are not among them."""

    step: int
    observation: Sequence[float]
    legal: Sequence[bool]
    """Empty for buttons and continuous actions."""
    action: Action
    action_name: str


@dataclass(frozen=True)
class CheckedMatch:
    """A whole match, from the policy's side."""

    seat: int
    setup: Setup | None
    decisions: Sequence[Decision]
    points: float
    rival_points: float | None
    steps: int
    metrics: Mapping[str, float]


@dataclass(frozen=True)
class Check:
    name: str
    holds: Callable[[Any], object]
    each: Literal["match", "decision"]
    at_least: float
    blocking: bool
    greedy: bool
    tag: str | None
    lean: Callable[[Setup], float] | None


def check(
    name: str,
    *,
    each: Literal["match", "decision"] = "match",
    at_least: float = 1.0,
    blocking: bool = True,
    greedy: bool = False,
    tag: str | None = None,
    lean: Callable[[Setup], float] | None = None,
) -> Callable[[Callable[[Any], object]], Check]:
    """Make a gate's check from a function that judges each match, or each decision, of a policy.

    The function returns true or false, or None where the check does not apply. A check that never
    applied does not pass.

    Args:
        name: What the policy should do, in the words that reports show.
        each: Whether the function is given each "match" or each "decision".
        at_least: The share of cases in which the check must hold.
        blocking: If false, a failure only warns.
        greedy: Let the policy always take its top choice. Use it for a check that says "never",
            since a policy that samples tries everything in the end.
        tag: Deal the policy only setups with this tag.
        lean: A function that says how much a setup depends on this behaviour. The report suggests
            reading a match of the setup that scores highest.

    Raises:
        InputError: An argument has a value that is not allowed.

    Example:
        ```python
        @matchproof.check("opens in the centre", each="decision", at_least=0.9)
        def opens_in_the_centre(decision):
            if decision.step < 4:
                return decision.action == 3
        ```
    """
    if not isinstance(name, str) or not name.strip() or not name.isprintable():
        raise InputError('A check needs a name of one line, as in @check("uses the power-up").')
    if each not in ("match", "decision"):
        raise InputError(f'The check "{name}" has each={each!r}. Use "match" or "decision".')
    if not isinstance(at_least, int | float) or not 0 < at_least <= 1:
        raise InputError(
            f'The check "{name}" has at_least={at_least!r}. Give a share above 0 and up to 1.'
        )
    return lambda holds: Check(
        name, holds, each, float(at_least), bool(blocking), bool(greedy), tag, lean
    )


def checks_in(module: ModuleType) -> list[Check]:
    """A module's checks, in the order in which they are written."""
    return list(dict.fromkeys(item for item in vars(module).values() if isinstance(item, Check)))

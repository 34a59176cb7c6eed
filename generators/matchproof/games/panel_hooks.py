"""What a one-seat game may tell a panel of positions. A built-in game's `panel.py` has `HOOKS`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from matchproof.games.builtin import builtin_names, builtin_part
from matchproof.games.scripts import Script

Valuation: TypeAlias = tuple[Sequence[float], ...]
"""A value per action; then, where it is a mean of samples, the same from each half of them."""


@dataclass(frozen=True)
class PanelHooks:
    tie_order: tuple[int, ...] = ()
    """Actions, most preferred first. Empty means in their own order."""
    canonical: Callable[[Sequence[float]], list[float]] = list
    """The one observation that stands for all that are symmetric to it."""
    leaf: Callable[[list[Any]], float] | None = None
    """What a state that reaches the horizon is still worth."""
    valuation: Callable[[Script, Sequence[float]], Valuation] | None = None
    """Reads a script's memory after it has chosen."""
    features: Callable[[Sequence[float], int], list[tuple[int, float]]] | None = None
    """An action's features for the conservative actor, as (slot, value), in slots 3 to 1023."""
    diagnostics: tuple[Script, ...] = ()
    """Rankers that see the outcomes they plan over, and so may not play."""


def panel_hooks(game_id: str) -> PanelHooks:
    part = builtin_part(game_id, "panel") if game_id in builtin_names() else None
    hooks: PanelHooks = part.HOOKS if part else PanelHooks()
    return hooks

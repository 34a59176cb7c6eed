"""`choice.choose` for each row, for Numba to compile where the game itself is compiled."""

from typing import Any

from matchproof.games.draws import draw_from
from matchproof.players.choice import IDLE, LOGITS, Style, choose

__all__ = ["choose_rows"]
MAKES_NO_ARRAYS = True

Array = Any


def choose_rows(
    manner: tuple[int, bool, bool, float, float],
    sizes: Array,
    outputs: Array,
    legal: Array,
    keys: Array,
    decisions: Array,
    bars: Array,
    spans: Array,
    shares: Array,
    actions: Array,
) -> bool:
    """Fill in `actions`, and say whether any is a fault.

    `manner` has the fields of a `Style`, and `spans` and `shares` are room to work in.

    A button goes down when its logit is above the logit of its draw. Working that out takes longer
    than a small model does, so `bars` has bounds on it for each of many equal ranges of draws.
    `choose` gets the few rows that lie between their bounds.
    """
    style, count = Style(*manner), len(sizes)
    quick = style.buttons and style.kind == LOGITS and style.epsilon == 0
    scale = 0.0 if style.greedy else style.temperature
    actions[:] = 0 if quick else IDLE
    for button in range(count if quick else 0):
        # In a loop of their own, the draws are made several at a time.
        for row in range(len(outputs)):
            spans[row] = draw_from(keys[row], decisions[row] * count + button) * len(bars)
        for row in range(len(outputs)):
            logit, span = outputs[row, button], spans[row]
            down, up = logit > scale * bars[span, 1], logit < scale * bars[span, 0]
            actions[row] |= down << button if down | up else IDLE
    any_fault = False
    for row in range(len(outputs)):
        if actions[row] == IDLE:
            key, decision = keys[row], decisions[row]
            actions[row] = choose(style, sizes, outputs[row], legal[row], key, decision, shares)
            any_fault |= actions[row] < 0
    return any_fault

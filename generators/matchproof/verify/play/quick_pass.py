"""Passes the decisions that plainly agree with the model, many at a time.

Whatever it does not pass goes to the referee's own arithmetic, so it may be unsure but never lax.
"""

from functools import lru_cache
from typing import Any

import numpy as np

from matchproof.games.draws import draw_from
from matchproof.players import choice
from matchproof.players.player import Player


def agreeing(
    player: Player, outputs: Any, masks: Any, key: Any, numbers: Any, recorded: Any
) -> Any:
    """A flag per row. `numbers` counts the seat's decisions, and `recorded` has its actions.

    For rows of many seats, `key` has each row's.
    """
    style, sizes = player.style, player.space["sizes"]
    if style.epsilon or player.action_map or player.space["kind"] == "box" or not len(numbers):
        return np.zeros(len(numbers), bool)
    if style.kind == choice.PACKED or (style.kind == choice.COMPONENTS and len(sizes) == 1):
        return outputs[:, 0] == recorded
    if style.kind == choice.COMPONENTS:
        return np.zeros(len(numbers), bool)
    if np.ndim(key):
        lucks, bars = _draws(key[:, None], numbers, len(sizes), style.temperature)
    else:
        count = 1 << int(numbers[-1]).bit_length()
        whole = _seat_draws(key, count, len(sizes), style.temperature)
        lucks, bars = (rows_at(rows, numbers) for rows in whole)
    with np.errstate(all="ignore"):
        if style.kind == choice.UNIFORM:
            outputs = np.zeros((len(numbers), len(sizes) if style.buttons else sum(sizes)))
        elif style.kind == choice.PROBABILITIES:
            outputs = np.log(outputs / (1 - outputs) if style.buttons else outputs)
        if style.buttons:
            levels = 0.0 if style.greedy else bars
            chosen = _press(outputs > levels)
        else:
            chosen = _pick(player, outputs, masks, lucks)
        agrees = chosen == recorded
        if not outputs.max() < np.inf:
            agrees &= outputs.max(axis=1) < np.inf
    return agrees


def rows_at(rows: Any, numbers: Any) -> Any:
    """For rising numbers. They seldom skip one, and then nothing is copied."""
    if len(numbers) and numbers[-1] - numbers[0] == len(numbers) - 1:
        return rows[numbers[0] : numbers[-1] + 1]
    return rows[numbers]


@lru_cache(maxsize=256)
def _seat_draws(key: int, count: int, width: int, temperature: float) -> tuple[Any, Any]:
    """All matches of a seed share them."""
    return _draws(key, np.arange(count), width, temperature)


def _draws(key: Any, numbers: Any, width: int, temperature: float) -> tuple[Any, Any]:
    """Each decision's draws, and the logits that clear them."""
    indices = numbers.astype(np.int64)[:, None] * width + np.arange(width)
    lucks: Any = draw_from(key, indices)
    return lucks, temperature * np.log(lucks / (1 - lucks))


def _press(down: Any) -> Any:
    buttons = down.shape[1]
    narrow = np.min_scalar_type(1 << buttons - 1).type
    return sum(down[:, button] * narrow(1 << button) for button in range(buttons))


def _pick(player: Player, outputs: Any, masks: Any, lucks: Any) -> Any:
    chosen, place, start = np.zeros(len(outputs), np.int64), 1, 0
    for component, size in enumerate(player.space["sizes"]):
        columns = slice(start, start + size)
        logits = np.where(masks[:, columns], outputs[:, columns].astype(np.float64), -np.inf)
        top = logits.max(axis=1, keepdims=True)
        if player.style.greedy:
            picked = logits.argmax(axis=1)
        else:
            totals = np.exp((logits - top) / player.style.temperature).cumsum(axis=1)
            picked = (totals <= lucks[:, [component]] * totals[:, -1:]).sum(axis=1)
        # No recorded action is negative.
        chosen = np.where((chosen < 0) | ~np.isfinite(top[:, 0]), -1, chosen + picked * place)
        place, start = place * size, start + size
    return chosen

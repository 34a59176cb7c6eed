"""`choice.choose` for many rows of logits at once, by the same arithmetic with fewer calls.

It gives IDLE for a row that is at all unusual, which `choose` then decides.
"""

from collections.abc import Sequence
from math import exp, inf

from matchproof.games.draws import draws_from
from matchproof.games.spaces import ActionSpace, is_plain
from matchproof.players.choice import IDLE, LOGITS, Style, pick

Rows = Sequence[Sequence[float]]


def suits(style: Style, space: ActionSpace) -> bool:
    return style.kind == LOGITS and not style.epsilon and is_plain(space)


def choose_all(
    style: Style, rows: Rows, masks: Sequence[bytes], keys: Sequence[int], numbers: Sequence[int]
) -> list[int]:
    """For a style that `suits`. `numbers` counts each seat's decisions."""
    if style.buttons:
        return _press_all(style, rows, keys, numbers)
    lucks = [0.5] * len(rows) if style.greedy else draws_from(keys, numbers)
    actions, greedy, temperature = [], style.greedy, style.temperature
    for row, legal, luck in zip(rows, masks, lucks, strict=True):
        logits = row
        if 0 in legal:
            logits = [logit if flag else -inf for logit, flag in zip(row, legal, strict=True)]
        top = max(logits)
        if not sum(row) < inf or top == -inf:
            actions.append(IDLE)
        elif greedy:
            actions.append(logits.index(top))
        else:
            weights, total = [exp((logit - top) / temperature) for logit in logits], 0.0
            # `sum` rounds otherwise, from Python 3.12.
            for weight in weights:
                total += weight
            actions.append(pick([weight / total for weight in weights], 0, len(weights), luck))
    return actions


def _press_all(style: Style, rows: Rows, keys: Sequence[int], numbers: Sequence[int]) -> list[int]:
    logits, width = [logit for row in rows for logit in row], len(rows[0])
    if not sum(logits) < inf:
        return [IDLE] * len(rows)
    if style.greedy:
        down = [logit > 0 for logit in logits]
    else:
        buttons, heat = range(width), style.temperature
        places = [number * width + button for number in numbers for button in buttons]
        lucks = draws_from([key for key in keys for _ in buttons], places)
        down = [
            luck < 1.0 / (1.0 + exp(min(-logit / heat, 700.0)))
            for logit, luck in zip(logits, lucks, strict=True)
        ]
    actions = [0] * len(rows)
    for button in range(width):
        held = zip(actions, down[button::width], strict=True)
        actions = [action + (flag << button) for action, flag in held]
    return actions

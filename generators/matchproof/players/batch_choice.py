"""Chooses the actions of many rows at once.

`Player.act` is the definition, and takes some microseconds a row. Where the game is compiled, the
definition is compiled too. Elsewhere NumPy settles the rows whose draw is clear of every boundary
between two actions, and leaves the others to `Player.act`: near boundaries, faults and action
maps. So the answers are always the same, however NumPy rounds.
"""

import math
from collections.abc import Callable
from functools import cache
from statistics import NormalDist
from typing import Any

import numpy as np

from matchproof.games.batch import Array
from matchproof.games.compiled_batch import Compiler
from matchproof.games.draws import draw_from
from matchproof.games.spaces import ActionSpace, action_count
from matchproof.players import choice, choice_kernel
from matchproof.players.choice import IDLE, Style
from matchproof.players.continuous import UNBOUNDED
from matchproof.players.player import Player

# Up to this many rows, NumPy's calls cost more than they save.
_FEW = 4
# Several times what rounding can move a probability, in single and in double precision.
_SINGLE_MARGIN, _DOUBLE_MARGIN = 2e-6, 1e-9


def choose_all(
    player: Player,
    outputs: Array,
    legal: Array,
    keys: Array,
    decisions: Array,
    compiler: Compiler | None = None,
) -> tuple[Array, dict[int, int]]:
    """An action for each row, and the rows that have a fault in place of one, by number."""
    count, space = len(outputs), player.game["actions"]
    actions: Array
    if space["kind"] == "box" and count <= _FEW:
        actions, left = np.zeros((count, len(space["sizes"]))), list(range(count))
    elif space["kind"] == "box":
        actions, left = _choose_continuous(player.style, player.space, outputs, keys, decisions)
    elif count <= _FEW or player.action_map:
        actions, left = np.zeros(count, np.int64), list(range(count))
    elif compiler and outputs.dtype == np.float32:
        actions, sizes = np.empty(count, np.int64), np.array(space["sizes"], np.int64)
        any_fault = compiler(choice_kernel, {}).choose_rows(
            *(tuple(player.style), sizes, outputs, legal, keys, decisions),
            *(_logit_bounds(), np.empty(count, np.uint32), np.empty(len(player.shares)), actions),
        )
        left = np.flatnonzero(actions < 0).tolist() if any_fault else []
    else:
        with np.errstate(all="ignore"):
            actions, clear = _choose_clear(player.style, space, outputs, legal, keys, decisions)
        left = [] if clear.all() else np.flatnonzero(~clear).tolist()
    faults = {}
    for row in left:
        draw = int(keys[row]), int(decisions[row])
        action = player.act(outputs[row].tolist(), legal[row].tobytes(), *draw)
        if isinstance(action, int) and action < IDLE:
            faults[row] = action
        actions[row] = action
    return actions, faults


def allows_all(space: ActionSpace, legal: Array, actions: Array) -> Array:
    """Whether each row's action is legal, as `spaces.allows` says of one."""
    allowed: Any
    if space["kind"] == "box":
        allowed = ((actions >= space["low"]) & (actions <= space["high"])).all(axis=1)
        return np.asarray(allowed)
    allowed, start = (actions >= 0) & (actions < action_count(space)), 0
    for size in space["sizes"] if space["kind"] == "discrete" else ():
        actions, component = np.divmod(actions, size)
        allowed &= legal[np.arange(len(legal)), start + component]
        start += size
    return np.asarray(allowed)


def _choose_continuous(
    style: Style, space: ActionSpace, outputs: Array, keys: Array, decisions: Array
) -> tuple[Array, list[int]]:
    """`continuous.choose_continuous` for every row, bit for bit, and the rows that have a fault."""
    count, low, high = len(space["sizes"]), np.array(space["low"]), np.array(space["high"])
    finite: Any = np.isfinite(outputs).all(axis=1) | (style.kind == choice.UNIFORM)
    outputs = np.where(finite[:, None], outputs, 0).astype(np.float64)
    values = outputs[:, :count]
    is_noisy = style.kind in (choice.GAUSSIAN, choice.SQUASHED) and not style.greedy
    if is_noisy or style.kind == choice.UNIFORM:
        indices = decisions[:, None] * count + np.arange(count, dtype=np.uint32)
        lucks: Any = draw_from(keys[:, None], indices)  # type: ignore[arg-type]
        noise = _each(NormalDist().inv_cdf, lucks)
        if is_noisy:
            spreads = _each(math.exp, np.minimum(outputs[:, count : 2 * count], 50.0))
            values = values + spreads * style.temperature * noise
        else:
            values = np.where(high - low < UNBOUNDED, low + lucks * (high - low), noise)
    if style.kind in (choice.SQUASHED, choice.SQUASHED_MEAN):
        values = _each(math.tanh, values)
    if style.kind in (choice.SQUASHED, choice.SQUASHED_MEAN, choice.UNIT):
        values = low + (values + 1) / 2 * (high - low)
    # Unlike `np.clip`, this keeps the sign of a zero as `min` and `max` do.
    values = np.where(low > values, low, values)
    values = np.where(high < values, high, values)
    return values.astype(np.float32).astype(np.float64), np.flatnonzero(~finite).tolist()


def _each(function: Callable[[float], float], values: Array) -> Array:
    """Apply Python's own function, whose last bit NumPy's need not share."""
    return np.reshape([*map(function, values.ravel().tolist())], values.shape)


@cache
def _logit_bounds() -> Array:
    """For each of 1,024 equal ranges of draws, a little under its least logit and over its most."""
    edges = np.linspace(0, 1, 1025).clip(1e-12, 1 - 1e-12)
    logits = np.log(edges / (1 - edges))
    return np.stack([logits[:-1] - 1e-6, logits[1:] + 1e-6], axis=1)


def _choose_clear(
    style: Style, space: ActionSpace, outputs: Array, legal: Array, keys: Array, decisions: Array
) -> tuple[Any, Any]:
    """Each row's action, and whether that is certain. From here on arrays have a column for each
    row, since NumPy is quickest along its last axis."""
    sizes = space["sizes"]
    clear: Any = True
    if style.kind in (choice.PACKED, choice.COMPONENTS):
        named, clear = _named_actions(style, space, outputs, legal)
        if not style.epsilon:
            return named, clear
        logits = _certain_logits(style, sizes, named)
    elif style.kind == choice.UNIFORM:
        logits = np.zeros((len(sizes) if style.buttons else sum(sizes), len(outputs)))
    elif style.kind == choice.PROBABILITIES:
        shares = outputs.T.astype(np.float64, order="C")
        logits = np.log(np.maximum(shares, 0))
        if style.buttons:
            logits -= np.log(np.maximum(1 - shares, 0))
    else:
        logits = np.ascontiguousarray(outputs.T)
    lucks: Any = np.full((len(sizes), 1), 0.5)
    if not style.greedy or style.epsilon:
        indices = decisions * len(sizes) + np.arange(len(sizes), dtype=np.uint32)[:, None]
        lucks = draw_from(keys, indices)  # type: ignore[arg-type]
    if style.buttons:
        actions, apart = _press(style, logits, lucks)
        return actions, apart & clear
    actions, place, start = np.zeros(len(outputs), np.int64), 1, 0
    for size, luck in zip(sizes, lucks, strict=True):
        own = slice(start, start + size)
        picked, apart = _pick(style, logits[own], np.ascontiguousarray(legal.T[own]), luck)
        actions, clear = actions + picked * place, apart & clear
        place, start = place * size, start + size
    return actions, clear


def _named_actions(
    style: Style, space: ActionSpace, outputs: Array, legal: Array
) -> tuple[Array, Array]:
    """Each row's action, and whether it is certain, for a player that names its actions
    outright."""
    sizes = [action_count(space)] if style.kind == choice.PACKED else space["sizes"]
    given = outputs.T[: len(sizes)]
    integers = given.astype(np.int64)
    proper = ((integers == given) & (integers >= 0) & (integers < np.array(sizes)[:, None])).all(
        axis=0
    )
    actions = np.cumprod([1, *sizes[:-1]], dtype=np.int64) @ integers
    return actions, proper & allows_all(space, legal, actions)


def _certain_logits(style: Style, sizes: list[int], actions: Array) -> Array:
    logits = []
    for size in sizes:
        actions, component = np.divmod(actions, size)
        if style.buttons:
            logits.append(np.where(component, np.inf, -np.inf)[None])
        else:
            logits.append(np.where(np.arange(size)[:, None] == component, 0.0, -np.inf))
    return np.concatenate(logits)


def _press(style: Style, logits: Array, lucks: Array) -> tuple[Array, Array]:
    if style.greedy:
        shares = np.heaviside(logits, 0)
    else:
        shares = 1 / (1 + np.exp(logits * (-1 / style.temperature)))
    if style.epsilon:
        shares = (1 - style.epsilon) * shares + style.epsilon / 2
    gaps = shares - lucks.astype(shares.dtype)
    actions = np.zeros(logits.shape[1], np.int64)
    for down in gaps[::-1] > 0:
        actions += actions
        actions += down
    return actions, np.abs(gaps).min(axis=0) > _SINGLE_MARGIN


def _pick(style: Style, logits: Array, legal: Array, luck: Array) -> tuple[Array, Array]:
    allowed = np.where(legal, logits, -np.inf).astype(np.float64, copy=False)
    top = allowed.max(axis=0)
    proper = (logits.max(axis=0) < np.inf) & (top > -np.inf)
    if style.greedy and not style.epsilon:
        return allowed.argmax(axis=0), proper
    if style.greedy:
        shares = (np.arange(len(logits))[:, None] == allowed.argmax(axis=0)).astype(np.float64)
    else:
        shares = np.exp((allowed - top) / style.temperature)
        shares /= shares.sum(axis=0)
    if style.epsilon:
        shares = (1 - style.epsilon) * shares + style.epsilon * legal / legal.sum(axis=0)
    gaps = shares.cumsum(axis=0) - luck
    return (gaps <= 0).sum(axis=0), proper & (np.abs(gaps).min(axis=0) > _DOUBLE_MARGIN)

"""Many searches of a rules file at once, by compiled code."""

import dis
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from matchproof.games.rules_file import RulesGame
from matchproof.players.choice import IDLE
from matchproof.players.search import kernels
from matchproof.players.search.task import Budget, dirichlet

Floats = NDArray[np.float32]
Judge = Callable[[Floats, Floats], tuple[Floats, Floats]]
"""From rows of observations and of masks to their policies and values."""

_HOOKS = ("decides", "observe", "step", "points", "legal")
# Trees that grow together should be few enough to stay near the processor, yet fill a batch.
MOST_ROWS, _MOST_BYTES = 96, 256 << 20


def _record(**fields: list[str]) -> np.dtype[np.void]:
    return np.dtype([(name, kind) for kind, names in fields.items() for name in names], align=True)


_TREE = _record(
    i8=["key", "horizon", "top", "leaf", "done", "next_node", "next_edge", "certain"],
    f8=["low", "high", "points"],
)
_NODE = _record(i4=["seat", "count", "first", "end", "via", "sibling"])
_EDGE = _record(i4=["action", "node", "child", "visits"], f8=["total", "prior"])


def tree_bytes(game: RulesGame, simulations: int) -> int:
    width, state = len(game.rules.ACTIONS), 8 * int(game.rules.STATE_SIZE)
    return (simulations + 1) * (_NODE.itemsize + width * _EDGE.itemsize + state)


def ignores_chance(step: Callable[..., None]) -> bool:
    """Then an action has one sequel, and a search need not play it again to see which it met."""
    code = step.__code__
    if code.co_argcount < 3:
        return False
    operands = (one.argval for one in dis.get_instructions(code))
    # Since Python 3.13, one instruction may name two variables.
    names = (name for one in operands for name in (one if isinstance(one, tuple) else [one]))
    return code.co_varnames[2] not in names


class Forest:
    """Without a `judge`, leaves are judged by random playouts."""

    def __init__(
        self,
        game: RulesGame,
        load_kernels: Callable[..., Any],
        budget: Budget,
        judge: Judge | None = None,
        masked: bool = False,
    ) -> None:
        rules = vars(game.rules)
        self._kernels = load_kernels(kernels, {key: rules[key] for key in _HOOKS if key in rules})
        self._game, self._budget, self._judge, self._masked = game, budget, judge, masked
        self._shape = len(game.entry["seats"]), len(game.rules.ACTIONS)
        self._certain = ignores_chance(rules["step"])
        size = tree_bytes(game, budget.simulations)
        self._together = max(1, min(MOST_ROWS if judge else 4, _MOST_BYTES // size))

    def search(self, roots: Any, keys: Any, horizons: Any) -> tuple[Any, Any]:
        """Each root's visits and total values, by action."""
        roots, width = np.array(roots, self._game.state_type), self._shape[1]
        trees = np.zeros(len(roots), _TREE)
        trees["key"], trees["horizon"], trees["certain"] = keys, horizons, self._certain
        visits, totals = np.zeros((len(roots), width), np.int64), np.zeros((len(roots), width))
        groups = np.array_split(np.arange(len(roots)), -(-len(roots) // self._together))
        room = self._budget.simulations + 1
        nodes = np.empty(len(groups[0]) * room, _NODE)
        edges = np.empty(len(nodes) * width, _EDGE)
        states = np.empty((len(nodes), roots.shape[1]), roots.dtype)
        choices = np.empty(width + 1, np.int64)
        for group in groups:
            used = len(group) * room
            arrays = trees[group], nodes[:used], edges[: used * width], states[:used]
            self._kernels.plant(*self._shape, roots[group], *arrays)
            if self._judge:
                self._grow(self._judge, *arrays)
            else:
                self._kernels.play_out(
                    *self._shape, *self._budget[:2], *arrays, *self._scratch(), choices
                )
            tops = nodes[arrays[0]["top"]]
            rows, places = np.nonzero(np.arange(width) < (tops["end"] - tops["first"])[:, None])
            tried = edges[tops["first"][rows] + places]
            visits[group[rows], tried["action"]] = tried["visits"]
            totals[group[rows], tried["action"]] = tried["total"]
        return visits, totals

    def _scratch(self) -> tuple[Any, Any]:
        """A state and a step's actions, since the kernels make no arrays."""
        state = np.empty(self._game.rules.STATE_SIZE, self._game.state_type)
        return state, np.full(self._shape[0], IDLE, np.int64)

    def _grow(self, judge: Judge, trees: Any, nodes: Any, edges: Any, states: Any) -> None:
        budget, (seats, width) = self._budget, self._shape
        owners = np.empty(len(trees), np.int64)
        seen = np.empty((len(trees), self._game.rules.OBSERVATION_SIZE), np.float32)
        masks = np.empty((len(trees), width if self._masked else 0), np.float32)
        gathering = (seats, width, *budget[:2], trees, nodes, edges, states, owners, seen, masks)
        absorbing = (seats, budget.value_seat, budget.gives_logits, trees, nodes, edges, owners)
        gather, absorb, noisy = self._kernels.gather, self._kernels.absorb, budget.noise > 0
        scratch = self._scratch()
        while count := gather(*gathering, *scratch):
            absorb(*absorbing, *judge(seen[:count], masks[:count]))
            if noisy:
                self._add_noise(trees, nodes, edges["prior"])
                noisy = False

    def _add_noise(self, trees: Any, nodes: Any, priors: Any) -> None:
        share, tops = self._budget.noise, nodes[trees["top"]]
        for key, first, end in zip(trees["key"].tolist(), tops["first"], tops["end"], strict=True):
            noise = np.array(dirichlet(key, self._budget.alpha, end - first))
            priors[first:end] = (1.0 - share) * priors[first:end] + share * noise

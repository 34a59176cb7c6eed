"""Works out all the observations of a match at once, where the rules allow it.

Uncompiled, `observe` costs as much as `step`. If it only does arithmetic, one call does for every
position, with each number of the state as a column. The results are the same to the bit.
"""

import operator
import struct
from array import array
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any, NoReturn, cast

import numpy as np

from matchproof.engine.match import Outcome, Slot, read_logs
from matchproof.engine.play import Engine
from matchproof.engine.referee import require_finite
from matchproof.games.rules_file import RulesGame
from matchproof.games.seats import action_spaces
from matchproof.games.spaces import action_count
from matchproof.players.player import Seen

_MOST_HELD_NUMBERS = 1 << 22


def _lifted(operation: Callable[[Any, Any], Any]) -> tuple[Any, Any]:
    """An operator of `_Column`, and its reflection."""

    def forward(left: Any, right: Any) -> "_Column":
        return _Column(operation(_values(left), _values(right)))

    return forward, lambda right, left: forward(left, right)


def _divide(top: Any, bottom: Any) -> Any:
    if not np.all(bottom):
        raise ZeroDivisionError("division by zero")
    return top / bottom


class _Column:
    """One number at many positions. Anything but arithmetic raises, so nothing can branch on it."""

    __array_ufunc__ = None
    __add__, __radd__ = _lifted(operator.add)
    __sub__, __rsub__ = _lifted(operator.sub)
    __mul__, __rmul__ = _lifted(operator.mul)
    __truediv__, __rtruediv__ = _lifted(_divide)

    def __init__(self, values: Any) -> None:
        self.values = values

    def __neg__(self) -> "_Column":
        return _Column(-self.values)

    def _refuse(self, *_other: object) -> NoReturn:
        raise TypeError("a column is no single number")

    __bool__ = __eq__ = __ne__ = __hash__ = __repr__ = _refuse


def _values(number: Any) -> Any:
    return number.values if type(number) is _Column else float(number)


def observe_all(game: RulesGame, states: Any, seat: int) -> Any:
    """A row for each row of `states`."""
    out: list[Any] = [0.0] * game.widths[seat]
    rows = np.empty((len(states), len(out)), np.float32)
    with np.errstate(all="ignore"):
        game.rules.observe(tuple(map(_Column, states.T)), seat, out)
        for at, number in enumerate(out):
            rows[:, at] = _values(number)
    return rows


class ColumnEngine(Engine):
    """For games in which every seat acts at every step, and may take any action. Their matches are
    the long ones. A match that is otherwise in any way goes to the referee."""

    @cached_property
    def by_columns(self) -> bool:
        game = self.game
        if not isinstance(game, RulesGame) or game.state_type is not float:
            return False
        if hasattr(game.rules, "legal") or game.entry["opening"]:
            return False
        try:
            for seat in range(len(game.widths)):
                observe_all(game, np.empty((0, game.rules.STATE_SIZE)), seat)
        except Exception:
            return False
        numbers: int = game.rules.STATE_SIZE + sum(game.widths)
        return game.entry["cap"] * numbers <= _MOST_HELD_NUMBERS

    def follow(self, slot: Slot, logs: Sequence[bytes], watch: bool) -> Iterator[Seen | Outcome]:
        game = cast(RulesGame, self.game)
        if not (self.by_columns and (played := self._play_through(game, slot, logs))):
            yield from super().follow(slot, logs, watch)
            return
        states, outcome = played
        for seat, legal in enumerate(game.all_legal) if watch else ():
            rows, steps = observe_all(game, states, seat), outcome.steps
            yield Seen(seat, rows.ravel().data, memoryview(legal * steps), array("i", range(steps)))
        yield outcome

    def _play_through(
        self, game: RulesGame, slot: Slot, logs: Sequence[bytes]
    ) -> tuple[Any, Outcome] | None:
        """The state before each step, and the outcome."""
        logged: list[Any] = read_logs(game.entry, logs)
        steps, cap, seats = len(logged[0]), game.entry["cap"], range(len(logs))
        if self.committed(slot) or not 0 < steps <= cap:
            return None
        for own, space in zip(logged, action_spaces(game.entry), strict=True):
            if len(own) != steps or max(own) >= action_count(space):
                return None
        board, held = game.start(slot.seed, self.setups(slot)), list[float]()
        state, seed, decides, step = board.state, slot.seed, game.rules.decides, game.rules.step
        for actions in map(list, zip(*logged, strict=True)):
            for seat in seats:
                if not decides(state, seat):
                    return None
            held += state
            step(state, actions, seed)
        if (deciding := board.deciding()) and steps < cap:
            return None
        points, metrics = board.points(), [*map(board.metrics, seats)]
        require_finite(points, metrics)
        states = np.frombuffer(struct.pack(f"{len(held)}d", *held)).reshape(steps, -1)
        return states, Outcome("cap" if deciding else "rules", points, steps, [*logs], [], metrics)

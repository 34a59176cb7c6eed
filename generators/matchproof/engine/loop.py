"""The one loop that plays a batch of matches: ask, choose, step, log.

Its answers come from players or from logs (`answers.py`), so playing and auditing are the same
loop. It applies the referee's rules to arrays: the cap, the opening, key moves and forfeits. Tests
hold its outcomes equal to the referee's.

A seat's id is its place in the whole batch: match × number of seats + seat.
"""

from collections.abc import Callable, Sequence
from functools import reduce
from itertools import pairwise
from typing import Any, NamedTuple, Protocol

import numpy as np

from matchproof.engine.match import Ending, Outcome, Slot, log_code, unplayed
from matchproof.engine.referee import FAULTS, failure_words, no_legal_action, require_finite
from matchproof.games.batch import Array, Batch, action_table, observation_table
from matchproof.games.contract import Board, GameEntry, Setup
from matchproof.games.draws import OPENING_STREAM, SEAT_STREAM, stream_key
from matchproof.games.seats import action_spaces, entry_at
from matchproof.players.batch_choice import choose_all
from matchproof.players.batch_seats import Rows
from matchproof.players.choice import IDLE
from matchproof.players.player import Player
from matchproof.players.random import RANDOM


class Asked(NamedTuple):
    """The questions of one step."""

    rows: dict[int, Rows]
    """By group. The next step overwrites their observations, legal actions and decisions."""
    seat_ids: Array
    """Those of all the groups, end to end, as are `keys` and `decisions`."""
    keys: Array
    decisions: Array


class Answers(Protocol):
    async def answer(self, asked: Asked) -> dict[int, int]:
        """Give `Loop.act` an action for each row of each group. Returns the seats that have none,
        by id, each with one of `FAULTS`."""


class Loop:
    def __init__(
        self,
        batch: Batch,
        slots: Sequence[Slot],
        setups: Sequence[Sequence[Setup]],
        committed: Sequence[Sequence[bool]],
        groups: Sequence[Sequence[int]],
        delays: Sequence[int] = (),
        keys: Sequence[Sequence[int]] = (),
    ) -> None:
        """`committed` and `groups` go by match and seat. The seats of one group, such as those of
        one player, have like spaces and are asked together. Groups are numbered from 0.

        A match begins after as many steps of the loop as its delay, which has no bearing on it.
        `keys` are those of the seats' draws, where they do not follow from the seed alone.
        """
        self.batch, self.slots, self._setups = batch, slots, setups
        self.groups = np.array(groups, np.intp)
        self.seats = seats = self.groups.shape[1]
        self.clock = 0
        self.delays = np.array(delays or [0] * len(slots), np.intp)
        self._last_start = int(self.delays.max())
        self._committed = np.array(committed) if any(map(any, committed)) else None
        self._seeds = np.array([slot.seed for slot in slots], np.int64)
        self._keys = np.array(keys, np.uint32).ravel() if keys else self._stream_keys(SEAT_STREAM)
        self._open = np.zeros(len(slots), bool)
        self._actions = action_table(batch.entry, len(slots))
        self._actions_by_id = self._actions.reshape(self.groups.size, *self._actions.shape[2:])
        self._log = _ActionLog(
            batch.entry, self._actions_by_id, self._last_start + batch.entry["cap"]
        )

        self._by_group = np.argsort(self.groups.ravel(), kind="stable")
        self._edges = np.cumsum([0, *np.bincount(self.groups.ravel())])
        self.seat_ids = [self._by_group[start:end] for start, end in pairwise(self._edges)]
        """Of each group."""
        self._tables = [
            observation_table(batch.entry, int(ids[0]) % seats, len(ids)) for ids in self.seat_ids
        ]
        self._views: dict[tuple[int, int], tuple[Array, Array]] = {}
        self._has_masks = any(legal.size for _, legal in self._tables)
        self._layout: tuple[bytes, Asked, list[tuple[Array, ...]]] | None = None

    async def run(self, answers: Answers, finished: Callable[[int, Outcome], None]) -> None:
        """Play every match. `finished` gets each one's place and outcome as soon as it is over."""
        self._finished, self._deciding = finished, b""
        while True:
            if self.clock <= self._last_start:
                self._start_due()
            asked = self._ask()
            if not (asked.rows or self._open.any()) and self.clock >= self._last_start:
                # Its caller holds the loop too, and that cycle would keep the whole log alive.
                del self._finished
                return
            if asked.rows and (faults := await answers.answer(asked)):
                self._forfeit(faults)
            self._log.add(self.batch.deciding, self.clock)
            self.batch.step(self._actions)
            self.clock += 1

    def act(self, seat_ids: Array, actions: Array) -> None:
        """Set the next action of these seats: an integer for each, or a row of floats."""
        if self._actions.ndim == 2:
            self._actions_by_id[seat_ids] = actions
        else:
            rows = actions.reshape(len(seat_ids), -1)
            self._actions_by_id[seat_ids, : rows.shape[1]] = rows

    def next_actions(self, seat_ids: Array) -> Array:
        """What `act` was given for these seats, in a game of discrete actions."""
        return self._actions_by_id.take(seat_ids)

    def steps(self, match: int) -> int:
        return self.clock - int(self.delays[match])

    def position(self, seat_id: int) -> tuple[Board, int, int]:
        """A seat's board, its number there, and how many steps its match has taken."""
        match, seat = divmod(seat_id, self.seats)
        return self.batch.board(match), seat, self.steps(match)

    def _stream_keys(self, stream: int) -> Array:
        streams = stream + np.arange(self.seats, dtype=np.int64)
        keys: Any = stream_key(self._seeds[:, None], streams)  # type: ignore[arg-type]
        flat: Array = keys.astype(np.uint32).ravel()
        return flat

    def _start_due(self) -> None:
        due = np.flatnonzero(self.delays == self.clock)
        if len(due):
            self.batch.start(due, self._seeds[due], [self._setups[match] for match in due.tolist()])
            self._open[due], self._deciding = True, b""

    def _ask(self) -> Asked:
        """Looking at a match can fail it, and the others are then looked at again."""
        while True:
            self._end_finished()
            asked = self._observe(self._force_moves())
            if self.batch.deciding.tobytes() == self._deciding:
                return asked

    def _end_finished(self) -> None:
        deciding, cap = self.batch.deciding, self.batch.entry["cap"]
        if deciding.tobytes() != self._deciding:
            in_play = reduce(np.logical_or, deciding.T)
            for match in (self._open > in_play).nonzero()[0].tolist():
                self._end(match, "rules")
        if self.clock >= cap:
            for match in np.flatnonzero(self._open & (self.delays <= self.clock - cap)).tolist():
                self._end(match, "cap")
        self._deciding = deciding.tobytes()

    def _force_moves(self) -> Array:
        """Make the referee's own moves. Returns which seats are left to be asked."""
        asked, opening = self.batch.deciding, self.batch.entry["opening"]
        if opening and self.clock < self._last_start + opening:
            drawn = asked & (self.clock - self.delays < opening)[:, None]
            asked = asked & ~drawn
            for seat in np.flatnonzero(drawn.any(axis=0)).tolist():
                self._draw_opening(np.flatnonzero(drawn[:, seat]), seat)
        if self._committed is not None:
            matches, seats = np.divmod(np.flatnonzero(asked & self._committed), self.seats)
            moves = self.batch.key_moves(matches, seats)
            ids = (matches * self.seats + seats)[moves != IDLE]
            if len(ids):
                self.act(ids, moves[moves != IDLE])
                asked = asked.copy()
                asked.put(ids, False)
        return asked

    def _draw_opening(self, matches: Array, seat: int) -> None:
        entry, ids = self.batch.entry, matches * self.seats + seat
        observations, legal = observation_table(entry, seat, len(matches))
        self.batch.observe(matches, np.full(len(matches), seat), observations, legal)
        keys, decisions = self._stream_keys(OPENING_STREAM)[ids], self._log.decisions[ids]
        chance, no_outputs = Player(RANDOM, entry_at(entry, seat)), np.zeros((len(ids), 1))
        actions, faults = choose_all(chance, no_outputs, legal, keys, decisions)
        self.act(ids, actions)
        self._fail_without_legal_action(ids[list(faults)])

    def _observe(self, who: Array) -> Asked:
        # In most steps of a long match, the same seats are asked as in the step before.
        flags = who.tobytes()
        if self._layout is None or flags != self._layout[0]:
            self._layout = flags, *self._lay_out(who)
        _, asked, calls = self._layout
        asked.decisions[:] = self._log.decisions.take(asked.seat_ids)
        for arguments in calls:
            self.batch.observe(*arguments)
        for ids, _, legal, _, _ in asked.rows.values() if self._has_masks else ():
            if legal.size and not (can_move := legal.dot(np.ones(legal.shape[1], bool))).all():
                self._fail_without_legal_action(ids[~can_move])
        return asked

    def _lay_out(self, who: Array) -> tuple[Asked, list[tuple[Array, ...]]]:
        """Room for the questions to these seats, and the arguments that observe each group."""
        places = who.ravel().take(self._by_group).nonzero()[0]
        ids = self._by_group.take(places)
        matches, keys = ids // self.seats, self._keys.take(ids)
        seats, decisions = ids - matches * self.seats, np.empty(len(ids), np.uint32)
        rows: dict[int, Rows] = {}
        calls: list[tuple[Array, ...]] = []
        for group, (start, end) in enumerate(pairwise(places.searchsorted(self._edges).tolist())):
            if end > start:
                # A model can bind to an array that it is given again, which makes it quicker.
                if not (views := self._views.get((group, end - start))):
                    observations, legal = self._tables[group]
                    views = observations[: end - start], legal[: end - start]
                    self._views[group, end - start] = views
                span = slice(start, end)
                rows[group] = Rows(ids[span], *views, keys[span], decisions[span])
                calls.append((matches[span], seats[span], *views))
        return Asked(rows, ids, keys, decisions), calls

    def _fail_without_legal_action(self, seat_ids: Array) -> None:
        for seat_id in seat_ids.tolist():
            match, seat = divmod(seat_id, self.seats)
            if self._open[match]:
                self._end(match, "failed", error=no_legal_action(seat, self.steps(match)))

    def _forfeit(self, faults: dict[int, int]) -> None:
        for match in sorted({seat_id // self.seats for seat_id in faults}):
            ids = range(match * self.seats, (match + 1) * self.seats)
            self._end(match, "forfeit", [FAULTS.get(faults.get(one, IDLE)) for one in ids])

    def _end(
        self, match: int, ending: Ending, faults: Any = None, error: BaseException | None = None
    ) -> None:
        self._open[match] = False
        try:
            try:
                points, metrics, truncated, marks = self.batch.result(match)
            finally:
                self.batch.end(match)
            require_finite(points, metrics)
        except (Exception, SystemExit) as raised:
            error = error or raised
        if error:
            outcome = unplayed(self.slots[match], "failed", failure_words(error))
        else:
            logs = self._log.of_match(match, int(self.delays[match]), self.clock)
            outcome = Outcome(
                ending,
                points,
                self.steps(match),
                logs,
                faults or [],
                metrics,
                truncated=truncated and ending == "rules",
                marks=marks,
            )
        self._finished(match, outcome)


class _ActionLog:
    """Every action so far, by step of the loop and by seat, with flags for who decided."""

    def __init__(self, entry: GameEntry, actions: Array, most_steps: int) -> None:
        """`actions` is where each seat's next action will be."""
        self._spaces, self._next, self._most_steps = action_spaces(entry), actions, most_steps
        self._types = [np.dtype(log_code(space)) for space in self._spaces]
        self._actions = np.zeros((0, *actions.shape), np.result_type(*self._types))
        self._decided = np.zeros((0, len(actions)), bool)
        self.decisions = np.zeros(len(actions), np.uint32)

    def add(self, deciding: Array, clock: int) -> None:
        if clock == len(self._actions):
            room = min(self._most_steps, 8 * clock + 64)
            self._actions, self._decided = _grown(self._actions, room), _grown(self._decided, room)
        self._actions[clock], self._decided[clock] = self._next, deciding.ravel()
        self.decisions += deciding.ravel()

    def of_match(self, match: int, start: int, end: int) -> list[bytes]:
        """Each seat's action log in one match. `start` and `end` are steps of the loop."""
        logs = []
        for seat, space in enumerate(self._spaces):
            seat_id = match * len(self._spaces) + seat
            log = self._actions[start:end, seat_id]
            if self.decisions[seat_id] < len(log):
                log = log[self._decided[start:end, seat_id]]
            if log.ndim > 1:
                log = log[:, : len(space["sizes"]) if space["kind"] == "box" else 1]
            logs.append(log.astype(self._types[seat]).tobytes())
        return logs


def _grown(table: Array, rows: int) -> Array:
    larger = np.zeros((rows, *table.shape[1:]), table.dtype)
    larger[: len(table)] = table
    return larger

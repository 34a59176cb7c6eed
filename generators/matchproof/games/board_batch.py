"""A batch of any game, with one `Board` for each match. An error fails only its own match."""

from array import array
from collections.abc import Sequence
from typing import Any

import numpy as np

from matchproof.games.batch import Array, Batch, MatchSoFar
from matchproof.games.contract import Board, Game, Setup
from matchproof.games.seats import action_spaces


class BoardBatch(Batch):
    def __init__(self, game: Game, size: int) -> None:
        super().__init__(game.entry, size)
        self._game, self._seats = game, self.deciding.shape[1]
        # One flag at a time, bytes are much quicker to set than an array.
        self._flags = bytearray(self.deciding.size)
        self.deciding = np.frombuffer(self._flags, bool).reshape(self.deciding.shape)
        self._boards: dict[int, Board] = {}
        self._in_play: dict[int, Sequence[int]] = {}
        """The seats that decide, by match."""
        self._errors: dict[int, BaseException] = {}

    def start(self, matches: Array, seeds: Array, setups: Sequence[Sequence[Setup]]) -> None:
        for match, seed, own in zip(matches.tolist(), seeds.tolist(), setups, strict=True):
            self.end(match)
            self.busy_with = match
            try:
                board = self._boards[match] = self.new_board(match, seed, own)
                self._set_deciding(match, board.deciding())
            except (Exception, SystemExit) as error:
                self._fail(match, error)
        self.busy_with = None

    def new_board(self, match: int, seed: int, setups: Sequence[Setup]) -> Board:
        return self._game.start(seed, setups)

    def observe(self, matches: Array, seats: Array, observations: Array, legal: Array) -> None:
        rows: list[array[float]] = []
        masks, boards = [], self._boards
        for match, seat in zip(matches.tolist(), seats.tolist(), strict=True):
            self.busy_with = match
            try:
                mask, row = boards[match].legal(seat), boards[match].observe(seat)
                rows.append(row if type(row) is array else array("f", row))
                masks.append(mask)
            except (Exception, SystemExit) as error:
                self._fail(match, error)
                rows.append(array("f", bytes(observations[0].nbytes)))
                masks.append(b"\1" * legal.shape[1])
        self.busy_with = None
        observations[:] = np.frombuffer(b"".join(rows), np.float32).reshape(observations.shape)
        legal[:] = np.frombuffer(b"".join(masks), bool).reshape(legal.shape)

    def step(self, actions: Array) -> None:
        self._step(actions, list(self._in_play))

    def step_only(self, actions: Array, moving: Array) -> None:
        self._step(actions, [match for match in self._in_play if moving[match]])

    def _step(self, actions: Array, matches: list[int]) -> None:
        boards, in_play = self._boards, self._in_play
        for match, moves in zip(matches, self._moves(actions, matches), strict=True):
            self.busy_with = match
            try:
                board = boards[match]
                board.step(moves)
                if (seats := board.deciding()) != in_play[match]:
                    self._set_deciding(match, seats)
            except (Exception, SystemExit) as error:
                self._fail(match, error)
        self.busy_with = None

    def points(self, match: int) -> list[float]:
        return self.board(match).points()

    def board(self, match: int) -> Board:
        if match in self._errors:
            raise self._errors[match]
        return self._boards[match]

    def result(self, match: int) -> MatchSoFar:
        board = self.board(match)
        points, metrics = board.points(), [*map(board.metrics, range(self._seats))]
        return MatchSoFar(points, metrics, board.truncated(), board.marks())

    def key_moves(self, matches: Array, seats: Array) -> Array:
        moves = np.full(len(matches), -1)
        for at, (match, seat) in enumerate(zip(matches.tolist(), seats.tolist(), strict=True)):
            try:
                moves[at] = self._boards[match].key_move(seat)
            except (Exception, SystemExit) as error:
                self._fail(match, error)
        return moves

    def end(self, match: int) -> None:
        self._set_deciding(match, ())
        self._errors.pop(match, None)
        if board := self._boards.pop(match, None):
            board.close()

    def _moves(self, actions: Array, matches: list[int]) -> list[Any]:
        """Each match's actions as a board takes them, with -1 for a seat that does not decide."""
        if actions.ndim == 2:
            moves: list[Any] = np.where(self.deciding, actions, -1).take(matches, 0).tolist()
            return moves
        spaces, moves = action_spaces(self.entry), []
        for match, rows in zip(matches, actions.take(matches, 0).tolist(), strict=True):
            moves.append([-1] * self._seats)
            for seat in self._in_play[match]:
                row, space = rows[seat], spaces[seat]
                is_box = space["kind"] == "box"
                moves[-1][seat] = tuple(row[: len(space["sizes"])]) if is_box else int(row[0])
        return moves

    def _set_deciding(self, match: int, seats: Sequence[int]) -> None:
        first, flags = match * self._seats, self._flags
        for seat in self._in_play.get(match, ()):
            flags[first + seat] = 0
        for seat in seats:
            flags[first + seat] = 1
        if seats:
            self._in_play[match] = seats
        else:
            self._in_play.pop(match, None)

    def _fail(self, match: int, error: BaseException) -> None:
        self._errors.setdefault(match, error)
        self._set_deciding(match, ())

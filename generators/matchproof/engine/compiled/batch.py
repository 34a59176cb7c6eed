"""The batch driver: compiled matches in lockstep, with one call to each player per step."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from matchproof.engine.compiled import kernels as plain_kernels
from matchproof.engine.compiled.kernels import COMPONENTS, FLAGS, WIDTH
from matchproof.engine.match import Ending, Outcome, Slot, log_code
from matchproof.engine.referee import FAULTS, require_finite
from matchproof.games.rules_file import RulesBoard, RulesGame
from matchproof.games.seats import action_spaces
from matchproof.games.spaces import mask_size
from matchproof.players.player import Player, Rows

ENDINGS: dict[int, Ending] = {
    plain_kernels.BY_RULES: "rules",
    plain_kernels.BY_CAP: "cap",
    plain_kernels.BY_FORFEIT: "forfeit",
}


def seat_layout(game: RulesGame) -> Any:
    """Arrays are as wide as the widest seat needs. This tells the kernels how much each uses."""
    spaces = action_spaces(game.entry)
    most = max(len(space["sizes"]) for space in spaces)
    rows = [
        [width, mask_size(space), len(space["sizes"]), *(space["sizes"] + [1] * most)[:most]]
        for width, space in zip(game.widths, spaces, strict=True)
    ]
    return np.array(rows, np.int64)


def room_for_shares(layout: Any) -> Any:
    """For the probability of each choice or button, since the kernels make no arrays."""
    return np.empty(max(layout[:, FLAGS].max(), 2 * layout[:, COMPONENTS].max()))


def read_state(game: RulesGame, state: Any) -> tuple[list[float], list[Any]]:
    """The points and metrics of a final state."""
    board = RulesBoard(game, state.tolist(), 0)
    points = board.points()
    metrics = [board.metrics(seat) for seat in range(len(points))]
    require_finite(points, metrics)
    return points, metrics


class Batch:
    """An owner is one seat of one match. Each player has a run of rows, one per owner asked."""

    stagger = 1
    """Every match begins within this many steps. A power of two."""

    def __init__(
        self,
        game: RulesGame,
        kernels: Any,
        players: Sequence[Player],
        slots: Sequence[Slot],
        setups: Sequence[Sequence[int]],
    ) -> None:
        self._game, self._kernels, self._players = game, kernels, players
        entry, rules = game.entry, game.rules
        index = {player.entry["name"]: at for at, player in enumerate(players)}
        self._seated = np.array([[index[name] for name in slot.seats] for slot in slots], np.int32)
        shape, size = self._seated.shape, self._seated.size
        self._seeds = np.array([slot.seed for slot in slots], np.int64)
        self._states = np.zeros((len(slots), rules.STATE_SIZE), game.state_type)
        self._keys = np.zeros(shape, np.int64)
        kernels.start(self._states, self._seeds, np.array(setups, np.int64), self._keys)

        self._actions = np.zeros(shape, np.int64)
        self._decisions = np.zeros(shape, np.int32)
        # Laid out by decision, so that one step writes to one stretch of memory.
        self._codes = [np.dtype(log_code(space)) for space in action_spaces(entry)]
        self._logs = np.zeros((entry["cap"], *shape), np.result_type(*self._codes))
        self._steps = np.zeros(len(slots), np.int32)
        self._endings = np.zeros(len(slots), np.int8)
        self._delays = np.zeros(len(slots), np.int32)
        self.asked: Any = np.zeros(shape, np.int32)
        self._layout = seat_layout(game)
        self._shares = room_for_shares(self._layout)
        self._own = self._layout[[player.entry.get("seat", 0) for player in players]]
        self._observations = np.zeros((size, self._layout[:, WIDTH].max()), np.float32)
        self._masks = np.zeros((size, self._layout[:, FLAGS].max()), np.uint8)
        self._outputs = np.zeros((size, max(player.width for player in players)), np.float32)
        self._owners = np.zeros(size, np.int32)
        self._troubles: dict[int, str] = {}

        counts = np.bincount(self._seated.ravel(), minlength=len(players))
        self._starts = np.cumsum(counts) - counts
        # Each owner's place among its player's seats.
        ranks = np.argsort(np.argsort(self._seated.ravel(), kind="stable"))
        self._places = (ranks - self._starts[self._seated.ravel()]).astype(np.int32)
        self._seats = [one.batch_seats(count) for one, count in zip(players, counts, strict=True)]

    def play(self) -> list[Outcome]:
        entry, players, seats = self._game.entry, self._players, self._seated.shape[1]
        layout, own = self._layout, self._own
        whole_rows = (own[:, WIDTH] == self._observations.shape[1]).tolist()
        styles = np.array([player.style for player in players], np.float64)
        committed = np.array([player.entry.get("commit", False) for player in players])
        seed_index = np.unique(self._seeds, return_inverse=True)[1]
        lanes = (seed_index[:, None] * seats + np.arange(seats)).astype(np.int32).ravel()
        stamps = np.full((lanes.max() + 1) * self.stagger, -1, np.int32)
        bars = np.zeros((len(stamps), layout[:, COMPONENTS].max()))
        live = np.arange(len(self._seeds), dtype=np.int32)
        starts, ends = self._starts, self._starts.copy()
        matches = (self._delays, self._states, self._seeds, self._seated, committed, self._actions)
        history = (self._decisions, self._logs, self._steps, self._endings, self.asked)
        rows = (self._observations, self._masks, self._owners, self._shares)
        draws = (self._keys.ravel(), self._decisions.ravel(), lanes, self.stagger, stamps, bars)
        actions = self._actions.ravel()
        # By the end of a run of rows, which no two players share.
        bound: dict[int, Callable[[], bool] | None] = {}
        for clock in range(entry["cap"] + self.stagger):
            ends[:] = starts
            left = self._kernels.advance(
                clock, entry["cap"], entry["opening"], layout, live, *matches, *history, ends, *rows
            )
            if not left:
                break
            live = live[:left]
            for player, (start, end) in enumerate(zip(starts.tolist(), ends.tolist(), strict=True)):
                if end == start:
                    continue
                if end not in bound and whole_rows[player]:
                    bound[end] = self._seats[player].bind(
                        self._observations[start:end], self._outputs[start:end]
                    )
                if not ((call := bound.get(end)) and call()):
                    self._think(player, slice(start, end))
            self._inspect(ends)
            self._kernels.choose_rows(
                styles, own, starts, ends, self._outputs, *rows[1:3], *draws, actions, self._shares
            )
        return [self._outcome(match, logs) for match, logs in enumerate(self._logs_by_match())]

    def _inspect(self, ends: Any) -> None:
        """Called when every player has filled in its rows of a step."""

    def _logs_by_match(self) -> Any:
        logs = self._logs[: self._decisions.max()]
        turned = np.empty((*logs.shape[1:], len(logs)), logs.dtype)
        # A few decisions at a time, which stay in the processor's cache.
        for first in range(0, len(logs), 32):
            turned[:, :, first : first + 32] = np.moveaxis(logs[first : first + 32], 0, 2)
        return turned

    def _think(self, player: int, rows: slice) -> None:
        owners = self._owners[rows]
        by_owner = (array.take(owners) for array in (self._places, self._keys, self._decisions))
        seen = np.ascontiguousarray(self._observations[rows, : self._own[player, WIDTH]])
        masks = np.ascontiguousarray(self._masks[rows, : self._own[player, FLAGS]])
        asked = Rows._make((seen, masks, *by_owner, self._outputs[rows]))
        for row, trouble in self._seats[player].think(asked).items():
            self._troubles[int(owners[row]) // self._seated.shape[1]] = trouble

    def _outcome(self, match: int, actions: Any) -> Outcome:
        ending = ENDINGS[int(self._endings[match])]
        points, metrics = read_state(self._game, self._states[match])
        made = self._decisions[match].tolist()
        logs = [
            actions[seat, :count].astype(self._codes[seat], copy=False).tobytes()
            for seat, count in enumerate(made)
        ]
        places = self._places.reshape(self._seated.shape)[match].tolist()
        seated = zip(self._seated[match].tolist(), places, strict=True)
        totals = [self._seats[player].metrics(place) for player, place in seated]
        return Outcome(
            ending,
            points,
            int(self._steps[match]),
            logs,
            [*map(FAULTS.get, self._actions[match].tolist())] if ending == "forfeit" else [],
            metrics,
            totals,
            self._troubles.get(match, ""),
        )

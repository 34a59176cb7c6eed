"""The batch driver: compiled matches in lockstep, with one call to each player per step."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from matchproof.engine import kernels as plain_kernels
from matchproof.engine.compiled_script import CompiledScript
from matchproof.engine.match import Ending, Outcome, Slot, log_code
from matchproof.engine.referee import FAULTS, require_finite
from matchproof.games.rules_file import RulesBoard, RulesGame
from matchproof.games.spaces import mask_size
from matchproof.players.player import Player
from matchproof.players.policy import ModelError, Policy
from matchproof.players.runtime import NativeNetwork

ENDINGS: dict[int, Ending] = {
    plain_kernels.BY_RULES: "rules",
    plain_kernels.BY_CAP: "cap",
    plain_kernels.BY_FORFEIT: "forfeit",
}


def can_batch(player: Player) -> bool:
    """Players that need Python between the game and their model go through the referee."""
    if isinstance(player, Policy):
        return player.takes_plain_rows
    return not player.steps and player.entry["kind"] in ("script", "random")


def read_state(game: RulesGame, state: Any) -> tuple[list[float], list[Any]]:
    """The points and metrics of a final state."""
    board = RulesBoard(game, state.tolist(), 0)
    points = board.points()
    metrics = [board.metrics(seat) for seat in range(len(points))]
    require_finite(points, metrics)
    return points, metrics


class Batch:
    """An owner is one seat of one match. Each player has a run of rows, one per owner asked."""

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
        self._logs = np.zeros((entry["cap"], *shape), log_code(entry["actions"]))
        self._steps = np.zeros(len(slots), np.int32)
        self._endings = np.zeros(len(slots), np.int8)
        self._observations = np.zeros((size, rules.OBSERVATION_SIZE), np.float32)
        self._masks = np.zeros((size, mask_size(entry["actions"])), np.uint8)
        self._outputs = np.zeros((size, max(player.width for player in players)), np.float32)
        self._owners = np.zeros(size, np.int32)
        self._troubles: dict[int, str] = {}

        counts = np.bincount(self._seated.ravel(), minlength=len(players))
        self._starts = np.cumsum(counts) - counts
        # Each owner's place among its player's memories.
        ranks = np.argsort(np.argsort(self._seated.ravel(), kind="stable"))
        self._minds = (ranks - self._starts[self._seated.ravel()]).astype(np.int32)
        self._memories = [
            np.tile(player.fresh_memory, (count, 1))
            if isinstance(player, CompiledScript)
            else np.zeros((count, getattr(player, "memory_size", 0)), np.float32)
            for player, count in zip(players, counts, strict=True)
        ]

    def play(self) -> list[Outcome]:
        entry, players, seats = self._game.entry, self._players, self._seated.shape[1]
        sizes = np.array(entry["actions"]["sizes"], np.int64)
        styles = np.array([player.style for player in players], np.float64)
        committed = np.array([player.entry.get("commit", False) for player in players])
        seed_index = np.unique(self._seeds, return_inverse=True)[1]
        lanes = (seed_index[:, None] * seats + np.arange(seats)).astype(np.int32).ravel()
        stamps = np.full(lanes.max() + 1, -1, np.int32)
        bars = np.zeros((len(stamps), len(sizes)))
        live = np.arange(len(self._seeds), dtype=np.int32)
        starts, ends = self._starts, self._starts.copy()
        matches = (self._states, self._seeds, self._seated, committed, self._actions)
        history = (self._decisions, self._logs, self._steps, self._endings)
        rows = (self._observations, self._masks, self._owners)
        draws = (self._keys.ravel(), self._decisions.ravel(), lanes, stamps, bars)
        actions = self._actions.ravel()
        # By the end of a run of rows, which no two players share.
        bound: dict[int, Callable[[], bool] | None] = {}
        for taken in range(entry["cap"] + 1):
            ends[:] = starts
            left = self._kernels.advance(
                taken, entry["cap"], entry["opening"], sizes, live, *matches, *history, ends, *rows
            )
            if not left:
                break
            live = live[:left]
            for player, (start, end) in enumerate(zip(starts.tolist(), ends.tolist(), strict=True)):
                if end == start:
                    continue
                if end not in bound:
                    bound[end] = self._bind(players[player], start, end)
                if not ((call := bound[end]) and call()):
                    self._think(player, start, end)
            self._kernels.choose_rows(
                styles, sizes, starts, ends, self._outputs, *rows[1:], *draws, actions
            )
        return [self._outcome(match) for match in range(len(self._seeds))]

    def _bind(self, player: Player, start: int, end: int) -> Callable[[], bool] | None:
        if not isinstance(player, Policy):
            return None
        assert isinstance(player.network, NativeNetwork)
        return player.network.bind(self._observations[start:end], self._outputs[start:end])

    def _think(self, index: int, start: int, end: int) -> None:
        player, memories = self._players[index], self._memories[index]
        if isinstance(player, Policy):
            self._infer(player, memories, start, end)
        elif isinstance(player, CompiledScript):
            owners, chosen = self._owners[start:end], np.empty(end - start, np.float32)
            player.run_script(
                self._observations[start:end],
                self._masks[start:end],
                self._minds.take(owners),
                memories,
                self._keys.take(owners),
                self._decisions.take(owners),
                chosen,
            )
            self._outputs[start:end, 0] = chosen

    def _infer(self, player: Policy, memories: Any, start: int, end: int) -> None:
        network, rows = player.network, self._observations[start:end]
        assert isinstance(network, NativeNetwork)
        try:
            if player.memory_size:
                minds = self._minds[self._owners[start:end]]
                outputs, memories[minds] = network.infer(rows, memories[minds])
            else:
                outputs, _ = network.infer(rows, memories)
            self._outputs[start:end, : player.width] = outputs
        except ModelError as error:
            if end - start == 1:
                self._outputs[start] = np.nan
                match = int(self._owners[start]) // self._seated.shape[1]
                self._troubles[match] = f"ModelError: {error}"
            else:
                # Only the matches that break the model may lose by it.
                self._infer(player, memories, start, (start + end) // 2)
                self._infer(player, memories, (start + end) // 2, end)

    def _outcome(self, match: int) -> Outcome:
        ending = ENDINGS[int(self._endings[match])]
        points, metrics = read_state(self._game, self._states[match])
        made = self._decisions[match].tolist()
        totals = []
        for seat, index in enumerate(self._seated[match].tolist()):
            player = self._players[index]
            if isinstance(player, CompiledScript):
                memory = self._memories[index][self._minds[match * len(made) + seat]]
                totals.append(player.script.read_metrics(memory))
            else:
                totals.append({})
        return Outcome(
            ending,
            points,
            int(self._steps[match]),
            [self._logs[:count, match, seat].tobytes() for seat, count in enumerate(made)],
            [*map(FAULTS.get, self._actions[match].tolist())] if ending == "forfeit" else [],
            metrics,
            totals,
            self._troubles.get(match, ""),
        )

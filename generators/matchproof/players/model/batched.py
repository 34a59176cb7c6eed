"""A model's seats in a batch of matches."""

from array import array
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import accumulate, pairwise

import numpy as np

from matchproof.games.batch import Array
from matchproof.players.batch_seats import BatchSeats, DependsOnBatchError, Positions, Rows
from matchproof.players.model.policy import Policy
from matchproof.players.player import ModelError, PlayerState

_TOLERANCE = 1e-4


class ModelSeats(BatchSeats):
    player: Policy

    def __init__(self, player: Policy, seat_ids: Array, positions: Positions) -> None:
        super().__init__(player, seat_ids, positions)
        self._memories = np.zeros((len(seat_ids), player.memory_size), np.float32)
        self._outputs = np.zeros((len(seat_ids), player.width), np.float32)
        self._preprocesses = player.new_state().preprocess is not None
        as_they_are = not (self._preprocesses or player.takes_mask or player.memory_size)
        self._bind = getattr(player.network, "bind", None) if as_they_are else None
        self._bound: dict[int, tuple[Array, Callable[[], bool] | None, Array]] = {}

    async def think(self, rows: Rows) -> Array:
        if self._bind:
            seen = rows.observations
            bound = self._bound.get(len(seen))
            if not bound or bound[0] is not seen:
                outputs = self._outputs[: len(seen)]
                call = self._bind(seen, outputs)
                bound = self._bound[len(seen)] = seen, call, outputs
            if bound[1] and bound[1]():
                return bound[2]
        return await self._infer(self._inputs(rows), rows.seat_ids)

    async def think_in_batches(self, rows: Rows, sizes: Sequence[int], probes: Array) -> Array:
        inputs = self._inputs(rows)
        if not self.player.entry["model"]["batched"]:
            sizes, probes = [1] * len(inputs), probes[:0]
        if not self.player.memory_size:
            # A failure is traced to its rows below.
            with suppress(ModelError):
                is_bound = len(sizes) == 1 and self._bind
                outputs = await (self.think(rows) if is_bound else self._run_each(inputs, sizes))
                if len(probes):
                    alone = await self._run_each(inputs[probes], [1] * len(probes))
                    self._compare(alone, outputs[probes], rows.pick(probes))
                return outputs
        parts = []
        for start, end in pairwise(accumulate(sizes, initial=0)):
            own = probes[(start <= probes) & (probes < end)] - start
            parts.append(await self._probe(inputs[start:end], rows.pick(slice(start, end)), own))
        return np.concatenate(parts)

    def close(self, seat_id: int) -> tuple[PlayerState, dict[str, float]]:
        if self.player.memory_size:
            self._memories[self._places[seat_id]] = 0
        return self._states.pop(seat_id, None) or PlayerState(), {}

    async def _run_each(self, inputs: Array, sizes: Sequence[int]) -> Array:
        """One call for all the batches, since each call costs a browser dearly."""
        given = await self.player.network.run_each(inputs.ravel().data, sizes)
        return np.frombuffer(given, np.float32).reshape(len(inputs), -1)

    async def _probe(self, inputs: Array, rows: Rows, probes: Array) -> Array:
        """Run one batch, and some of its rows alone from the same memories."""
        if not len(probes):
            return await self._infer(inputs, rows.seat_ids)
        places = self._places[rows.seat_ids[probes]]
        before = self._memories[places]
        alone = [await self._infer(inputs[[row]], rows.seat_ids[[row]]) for row in probes]
        remembered, self._memories[places] = self._memories[places], before
        outputs = await self._infer(inputs, rows.seat_ids)
        self._compare(np.concatenate(alone), outputs[probes], rows.pick(probes))
        if not _close(remembered, self._memories[places]):
            raise DependsOnBatchError(self.player.entry["name"])
        return outputs

    def _compare(self, alone: Array, together: Array, rows: Rows) -> None:
        """Outputs that all but tie could be steered by less than any tolerance, so the actions
        must agree too."""
        if alone.tobytes() == together.tobytes():
            return
        player = self.player
        for row in np.flatnonzero((alone != together).any(axis=1)).tolist():
            asked = rows.legal[row].tobytes(), int(rows.keys[row]), int(rows.decisions[row])
            actions = {player.act(outputs[row].tolist(), *asked) for outputs in (alone, together)}
            steered = len(actions) > 1 and player.space["kind"] != "box"
            if steered or not _close(alone[row], together[row]):
                raise DependsOnBatchError(player.entry["name"])

    def _inputs(self, rows: Rows) -> Array:
        inputs = rows.observations
        if self._preprocesses:
            steps = (self.state(seat_id).preprocess for seat_id in rows.seat_ids.tolist())
            pairs = zip(steps, inputs, strict=True)
            data = b"".join([step(array("f", row.tobytes())) for step, row in pairs if step])
            inputs = np.frombuffer(data, np.float32).reshape(len(inputs), -1)
        if self.player.takes_mask:
            inputs = np.hstack([inputs, rows.legal], dtype=np.float32)
        return inputs

    async def _infer(self, inputs: Array, seat_ids: Array) -> Array:
        count, places = len(inputs), self._places.take(seat_ids)
        try:
            given, remembered = await self.player.network.run(
                inputs.ravel().data, self._memories.take(places, 0).ravel().data, count
            )
        except ModelError as error:
            if count == 1:
                return np.array([self.player.fail(self.state(int(seat_ids[0])), error)], np.float32)
            # Only the matches that break the model may lose by it.
            halves = slice(count // 2), slice(count // 2, None)
            return np.concatenate([await self._infer(inputs[at], seat_ids[at]) for at in halves])
        if self.player.memory_size:
            self._memories[places] = np.frombuffer(remembered, np.float32).reshape(count, -1)
        return np.frombuffer(given, np.float32).reshape(count, -1)


def _close(first: Array, second: Array) -> bool:
    return bool(np.allclose(first, second, _TOLERANCE, _TOLERANCE, equal_nan=True))

"""Asks a model its recorded questions again, in batches on which no row can count.

A graph sees its whole batch, so it could read its own future, the other seat's hand or its twin on
the same seed. Here the members and order of each batch are drawn, no two rows of a match share one,
and some rows are run alone. If those come out otherwise, all are.
"""

from array import array
from collections.abc import Sequence
from functools import cached_property
from random import Random
from typing import Any

import numpy as np

from matchproof.games.spaces import mask_size
from matchproof.players.model.policy import Policy
from matchproof.players.player import Player, Question, Stretch

ALONE = 128
# Small models run fastest on batches that stay in the processor's cache.
_BATCH_NUMBERS = 1 << 15
# Up to this many rows a seed, its twins are kept apart too.
SEED_ROWS = 2048
_TOLERANCE = 1e-4


async def review(policy: Policy, stretches: Sequence[Stretch], chance: Random) -> list[Any]:
    """Raises ModelError, with the states as they were, if any row fails."""
    generator = np.random.default_rng(chance.getrandbits(64))
    frames = [one.state.preprocess and one.state.preprocess.copy() for one in stretches]
    rows = [_rows(policy, *pair) for pair in zip(stretches, frames, strict=True)]
    lengths = np.array([len(own) for own in rows])
    places, counts = draw_batches(stretches, lengths, rows[0].shape[1], generator)
    run = _Run(policy, stretches, rows, places)
    probes = generator.choice(lengths.sum(), min(lengths.sum(), ALONE), replace=False)
    if not policy.entry["model"]["batched"] or not await run.together(counts, probes):
        await run.alone()
    for one, preprocess in zip(stretches, frames, strict=True):
        one.state.preprocess = preprocess
        one.state.memory = run.memories[run.seats[id(one.state)]].tobytes()
    outputs = {which: run.outputs.take(own, 0) for which, own in places.items()}
    return [outputs[which] for which in range(len(stretches))]


def draw_batches(
    stretches: Sequence[Stretch], lengths: Any, width: int, generator: Any
) -> tuple[dict[int, Any], Any]:
    """The place of each stretch's rows in the order in which all are run, and each batch's size.

    The rows of a group go to successive batches, from one that is drawn. Stretches that lie
    side by side are listed together, so that moving their rows stays in the processor's cache.
    """
    groups = np.unique([one.seed for one in stretches], return_inverse=True)[1]
    if np.bincount(groups, lengths).max() > SEED_ROWS:
        groups = np.unique([one.match for one in stretches], return_inverse=True)[1]
    sizes = np.bincount(groups, lengths).astype(np.int64)
    count = int(max(sizes.max() * 9 // 8 + 1, sizes.sum() * width // _BATCH_NUMBERS))
    following, spans = generator.integers(count - sizes + 1).tolist(), []
    counts = np.zeros(count, np.intp)
    for group, length in zip(groups.tolist(), lengths.tolist(), strict=True):
        spans.append(slice(following[group], following[group] + length))
        following[group] += length
        counts[spans[-1]] += 1
    free, places = np.cumsum(counts) - counts, {}
    for at in generator.permutation(len(spans)).tolist():
        places[at] = free[spans[at]].copy()
        free[spans[at]] += 1
    return places, counts[counts > 0]


def _rows(policy: Policy, stretch: Stretch, preprocess: Any) -> Any:
    seen = stretch.seen
    rows = np.frombuffer(seen.observations, np.float32).reshape(len(seen.decisions), -1)
    if preprocess:
        rows = np.array([preprocess(array("f", row.tobytes())) for row in rows], np.float32)
    if policy.takes_mask:
        masks = np.frombuffer(seen.legal, np.uint8).reshape(len(rows), -1)
        rows = np.hstack([rows, masks], dtype=np.float32)
    return rows


class _Run:
    """Rows and outputs lie in the order in which they are run."""

    def __init__(
        self,
        policy: Policy,
        stretches: Sequence[Stretch],
        rows: Sequence[Any],
        places: dict[int, Any],
    ) -> None:
        self._policy, self._stretches, self._places = policy, stretches, places
        states = {id(one.state): one.state for one in stretches}
        self.seats = {key: at for at, key in enumerate(states)}
        self._rows = np.empty((sum(map(len, rows)), rows[0].shape[1]), np.float32)
        # NumPy moves rows several times faster when it takes each for one item.
        item = np.dtype((np.void, self._rows[0].nbytes))
        for which, at in places.items():
            self._rows.view(item).put(at, rows[which].view(item))
        kept = b"".join(state.memory for state in states.values())
        self._first = np.frombuffer(kept, np.float32).reshape(len(states), policy.memory_size)
        self.memories = self._first.copy()
        self.outputs = np.empty((0, policy.width), np.float32)

    @cached_property
    def _stretch_of(self) -> Any:
        found = np.empty(len(self._rows), np.int32)
        for which, at in self._places.items():
            found[at] = which
        return found

    @cached_property
    def _seat_of(self) -> Any:
        return np.array([self.seats[id(one.state)] for one in self._stretches])[self._stretch_of]

    async def together(self, counts: Any, probes: Any) -> bool:
        """Whether the probes, run alone, come out as they did in their batches."""
        if not self._policy.memory_size:
            self.outputs = await self._each(self._rows, counts.tolist())
            alone = await self._each(self._rows[probes], [1] * len(probes))
            differing = (alone != self.outputs[probes]).any(axis=1)
            return all(map(self._alike, probes[differing].tolist(), alone[differing]))
        self.outputs = np.empty((len(self._rows), self._policy.width), np.float32)
        probed, seat_of = np.zeros(len(self._rows), bool), self._seat_of
        probed[probes] = True
        for batch in np.split(np.arange(len(self._rows)), np.cumsum(counts)[:-1]):
            singles = [(row, await self._step([row])) for row in batch[probed[batch]].tolist()]
            self.outputs[batch], self.memories[seat_of[batch]] = await self._step(batch)
            for row, (outputs, memory) in singles:
                if not (
                    self._alike(row, outputs[0]) and _close(memory[0], self.memories[seat_of[row]])
                ):
                    return False
        return True

    async def alone(self) -> None:
        """A stretch at a time, so that no seat's rows overtake each other."""
        if not self._policy.memory_size:
            self.outputs = await self._each(self._rows, [1] * len(self._rows))
            return
        self.memories = self._first.copy()
        self.outputs = np.empty((len(self._rows), self._policy.width), np.float32)
        for row in np.argsort(self._stretch_of, kind="stable").tolist():
            (self.outputs[row],), (self.memories[self._seat_of[row]],) = await self._step([row])

    async def _each(self, rows: Any, counts: Sequence[int]) -> Any:
        given = await self._policy.network.run_each(rows.ravel().data, counts)
        return np.frombuffer(given, np.float32).reshape(len(rows), -1)

    async def _step(self, batch: Any) -> list[Any]:
        rows, memory = self._rows[batch].ravel(), self.memories[self._seat_of[batch]].ravel()
        given = await self._policy.network.run(rows.data, memory.data, len(batch))
        return [np.frombuffer(part, np.float32).reshape(len(batch), -1) for part in given]

    def _alike(self, row: int, alone: Any) -> bool:
        which = self._stretch_of[row]
        one, flags = self._stretches[which], mask_size(self._policy.game["actions"])
        at = int(np.searchsorted(self._places[which], row))
        legal = one.seen.legal[at * flags : (at + 1) * flags].tobytes()
        asked = Question(one.state, array("f"), legal, one.key, int(one.seen.decisions[at]))
        return same_answer(self._policy, alone, self.outputs[row], asked)


def same_answer(player: Player, alone: Any, batched: Any, asked: Question) -> bool:
    """Outputs that all but tie could be steered by less than any tolerance."""
    if not _close(alone, batched):
        return False
    if player.space["kind"] == "box" or (alone == batched).all():
        return True
    return player.answer(alone.tolist(), asked) == player.answer(batched.tolist(), asked)


def _close(first: Any, second: Any) -> bool:
    return bool((first == second).all() or np.allclose(first, second, _TOLERANCE, _TOLERANCE, True))

"""Asks a model its recorded questions again, in batches on which no row can count.

A graph sees its whole batch, so it could read its own future, the other seat's hand or its twin on
the same seed. Here the members and order of each batch are drawn, no two rows of a match share one,
and some rows are run alone. If those come out otherwise, all are.
"""

from array import array
from collections.abc import Sequence
from random import Random
from typing import Any

import numpy as np

from matchproof.games.spaces import mask_size
from matchproof.players.model.policy import Policy
from matchproof.players.player import Question, Stretch

_ALONE = 128
# Small models run fastest on batches that stay in the processor's cache.
_BATCH_NUMBERS = 1 << 15
# Up to this many rows a seed, its twins are kept apart too.
_SEED_ROWS = 2048
_TOLERANCE = 1e-4


async def review(policy: Policy, stretches: Sequence[Stretch], chance: Random) -> list[Any]:
    """Raises ModelError, with the states as they were, if any row fails."""
    generator = np.random.default_rng(chance.getrandbits(64))
    frames = [one.state.preprocess and one.state.preprocess.copy() for one in stretches]
    rows = np.concatenate([_rows(policy, *pair) for pair in zip(stretches, frames, strict=True)])
    lengths = np.array([len(one.seen.decisions) for one in stretches])
    run = _Run(policy, stretches, rows, lengths)
    batches = draw_batches(stretches, lengths, rows.shape[1], generator)
    probes = generator.choice(len(rows), min(len(rows), _ALONE), replace=False)
    if not policy.entry["model"]["batched"] or not await run.together(*batches, probes):
        await run.alone()
    for one, preprocess in zip(stretches, frames, strict=True):
        one.state.preprocess = preprocess
        one.state.memory = run.memories[run.places[id(one.state)]].tobytes()
    return np.split(run.outputs, np.cumsum(lengths)[:-1])


def draw_batches(
    stretches: Sequence[Stretch], lengths: Any, width: int, generator: Any
) -> tuple[Any, Any]:
    """The rows in the order in which they are run, and the size of each batch.

    The rows of a group go to successive batches, from one that is drawn.
    """
    groups = np.unique([one.seed for one in stretches], return_inverse=True)[1]
    if np.bincount(groups, lengths).max() > _SEED_ROWS:
        groups = np.unique([one.match for one in stretches], return_inverse=True)[1]
    sizes = np.bincount(groups, lengths).astype(np.int64)
    count = int(max(sizes.max() * 9 // 8 + 1, sizes.sum() * width // _BATCH_NUMBERS))
    following, firsts = generator.integers(count - sizes + 1), np.empty_like(lengths)
    for at, group in enumerate(groups):
        firsts[at] = following[group]
        following[group] += lengths[at]
    starts, shuffled = np.cumsum(lengths) - lengths, generator.permutation(len(lengths))
    rows = np.concatenate([np.arange(starts[at], starts[at] + lengths[at]) for at in shuffled])
    batches = rows + np.repeat((firsts - starts)[shuffled], lengths[shuffled])
    batches = batches.astype(np.min_scalar_type(count))
    counts = np.bincount(batches)
    return rows[np.argsort(batches, kind="stable")], counts[counts > 0]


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
    def __init__(self, policy: Policy, stretches: Sequence[Stretch], rows: Any, lengths: Any):
        self._policy, self._stretches, self._rows = policy, stretches, rows
        self._ends = np.cumsum(lengths)
        states = {id(one.state): one.state for one in stretches}
        self.places = {key: at for at, key in enumerate(states)}
        self._seats = np.repeat([self.places[id(one.state)] for one in stretches], lengths)
        kept = b"".join(state.memory for state in states.values())
        self._first = np.frombuffer(kept, np.float32).reshape(len(states), policy.memory_size)
        self.memories = self._first.copy()
        self.outputs = np.empty((len(rows), policy.width), np.float32)

    async def together(self, order: Any, counts: Any, probes: Any) -> bool:
        """Whether the probes, run alone, come out as they did in their batches."""
        if not self._policy.memory_size:
            self.outputs[order] = await self._each(order, counts.tolist())
            alone = await self._each(probes, [1] * len(probes))
            return all(map(self._alike, probes.tolist(), alone))
        probed = np.zeros(len(order), bool)
        probed[probes] = True
        for batch in np.split(order, np.cumsum(counts)[:-1]):
            singles = [(row, await self._step([row])) for row in batch[probed[batch]].tolist()]
            self.outputs[batch], self.memories[self._seats[batch]] = await self._step(batch)
            for row, (outputs, memory) in singles:
                if not (
                    self._alike(row, outputs[0])
                    and _close(memory[0], self.memories[self._seats[row]])
                ):
                    return False
        return True

    async def alone(self) -> None:
        if not self._policy.memory_size:
            self.outputs = await self._each(slice(None), [1] * len(self._rows))
            return
        self.memories = self._first.copy()
        for row, seat in enumerate(self._seats.tolist()):
            (self.outputs[row],), (self.memories[seat],) = await self._step([row])

    async def _each(self, chosen: Any, counts: Sequence[int]) -> Any:
        rows = self._rows[chosen] if isinstance(chosen, slice) else self._rows.take(chosen, 0)
        given = await self._policy.network.run_each(rows.ravel().data, counts)
        return np.frombuffer(given, np.float32).reshape(len(rows), -1)

    async def _step(self, batch: Any) -> list[Any]:
        rows, memory = self._rows[batch].ravel(), self.memories[self._seats[batch]].ravel()
        given = await self._policy.network.run(rows.data, memory.data, len(batch))
        return [np.frombuffer(part, np.float32).reshape(len(batch), -1) for part in given]

    def _alike(self, row: int, alone: Any) -> bool:
        """Outputs that all but tie could be steered by less than any tolerance."""
        policy, batched = self._policy, self.outputs[row]
        if not _close(alone, batched):
            return False
        if policy.space["kind"] == "box" or (alone == batched).all():
            return True
        which = int(np.searchsorted(self._ends, row, side="right"))
        one, flags = self._stretches[which], mask_size(policy.game["actions"])
        at = row - int(self._ends[which]) + len(one.seen.decisions)
        legal = one.seen.legal[at * flags : (at + 1) * flags].tobytes()
        asked = Question(one.state, array("f"), legal, one.key, int(one.seen.decisions[at]))
        return policy.answer(alone.tolist(), asked) == policy.answer(batched.tolist(), asked)


def _close(first: Any, second: Any) -> bool:
    return bool((first == second).all() or np.allclose(first, second, _TOLERANCE, _TOLERANCE, True))

"""Replays recorded matches through the engine's loop, and asks their players each question again.

The logs decide every move, so one near tie does not spoil the rest of a match.

A model sees its whole batch, so it could read its own future, the other seat's hand or its twin on
the same seed. Here the order of the matches is drawn, and so is the step at which each begins. No
two rows of a match share a batch, and some rows are also run alone. If one of those comes out
otherwise, the audit starts again with all of that model's rows alone.
"""

from collections.abc import Collection, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from random import Random

import numpy as np

from matchproof.engine.answers import Chooser, LoggedAnswers
from matchproof.engine.loop import Asked, Loop
from matchproof.engine.match import Outcome
from matchproof.engine.play import Engine
from matchproof.games.batch import Array, BatchError, observation_table
from matchproof.games.compiled_batch import Compiler
from matchproof.games.seats import like_seats
from matchproof.games.spaces import mask_size, observation_size
from matchproof.players.batch_choice import choose_all
from matchproof.players.batch_seats import DependsOnBatchError, Rows
from matchproof.players.player import Player
from matchproof.players.tolerance import size_of
from matchproof.store.formats import Record
from matchproof.store.records import slot_of
from matchproof.verify.play.audit import SeatAudit

PROBES = 128
"""At least this many of a model's rows are also run alone, on average, in each batch of matches."""
# A model's twins on one seed are kept apart too, unless that would take more batches than this.
_SEED_ROWS = 2048
_MOST_DELAY = 64
# A player is asked once this many numbers wait for it. They still fit the processor's cache.
_HELD_NUMBERS = 1 << 17
_SIZED_BY = 4096
# With this many rows a player, holding them for later would cost more than the calls that it saves.
_MANY_ROWS = 64
_NO_PROBES: Array = np.zeros(0, np.intp)


@dataclass
class Replay:
    record: Record
    logs: Sequence[bytes]
    audited: Mapping[int, Player]
    """By seat."""
    audits: list[SeatAudit] = field(default_factory=list)
    outcome: Outcome | None = None
    """The loop's. It has other logs if the recorded ones are no match of the game."""


async def audit_batch(engine: Engine, replays: Sequence[Replay], chance: Random) -> None:
    """Fills in each replay's outcome and its concluded audits."""
    replays, alone, by_boards = chance.sample(replays, len(replays)), set[str](), False
    while True:
        try:
            with closing(_Audit(engine, replays, chance, alone, by_boards)) as audit:
                return await audit.run()
        except DependsOnBatchError as error:
            alone.update(error.args)
        except BatchError:
            by_boards = True


class _Audit:
    def __init__(
        self,
        engine: Engine,
        replays: Sequence[Replay],
        chance: Random,
        alone: Collection[str],
        by_boards: bool,
    ) -> None:
        self._replays, game = replays, engine.game.entry
        # A group is the like seats of one player, or of all those that are not audited.
        firsts = [like_seats(game, seat)[0] for seat in range(len(game["seats"]))]
        groups: dict[tuple[Player | None, int], int] = {}
        seated = [
            [
                groups.setdefault((one.audited.get(seat), first), len(groups))
                for seat, first in enumerate(firsts)
            ]
            for one in replays
        ]
        spread = min(
            _MOST_DELAY, len(replays), 2 + max(one.record["steps"] for one in replays) // 8
        )
        delays = [chance.randrange(spread) for _ in replays]
        slots = [slot_of(one.record) for one in replays]
        self._loop = loop = engine.loop(engine.batch(len(slots), by_boards), slots, seated, delays)
        self._logged = LoggedAnswers(loop, [one.logs for one in replays])
        for replay in replays:
            replay.audits = []
        generator = np.random.default_rng(chance.getrandbits(64))
        self._players = {
            group: _PlayerAudit(
                player,
                group,
                loop,
                self._logged,
                replays,
                generator,
                alone,
                engine.resources.compile,
            )
            for (player, _), group in groups.items()
            if player
        }
        # Only a compiled game has so many rows a step. Its actions are discrete.
        undivided = {
            group: one.seats.player for group, one in self._players.items() if one.takes_whole_steps
        }
        self._undivided = undivided.keys() if engine.compiled else ()
        self._chooser = Chooser(undivided, engine.resources.compile)

    async def run(self) -> None:
        await self._loop.run(self, self._finished)
        for player in self._players.values():
            await player.conclude()

    async def answer(self, asked: Asked) -> dict[int, int]:
        faults = await self._logged.answer(asked)
        many = len(asked.keys) >= _MANY_ROWS * len(asked.rows)
        if many and not faults and all(group in self._undivided for group in asked.rows):
            await self._ask_all(asked)
        else:
            for group, rows in asked.rows.items():
                if group in self._players:
                    await self._players[group].add(rows)
        return faults

    async def _ask_all(self, asked: Asked) -> None:
        """Ask each player for this step's rows, and hold all their choices to the logs at once."""
        players = [(self._players[group], rows) for group, rows in asked.rows.items()]
        thoughts = [await player.think(rows) for player, rows in players]
        # A fault stands as a negative action, which no log has.
        chosen = np.concatenate([one.actions for one in self._chooser.choose(asked, thoughts)])
        agrees = chosen == self._loop.next_actions(asked.seat_ids)
        all_agree, start = agrees.all(), 0
        for (player, rows), outputs in zip(players, thoughts, strict=True):
            end = start + len(outputs)
            player.tally(
                rows, outputs, () if all_agree else np.flatnonzero(~agrees[start:end]).tolist()
            )
            start = end

    def close(self) -> None:
        for player in self._players.values():
            player.seats.close_all()

    def _finished(self, match: int, outcome: Outcome) -> None:
        self._replays[match].outcome = outcome


class _PlayerAudit:
    """The audit of all the seats that one player has in a batch."""

    def __init__(
        self,
        player: Player,
        group: int,
        loop: Loop,
        logged: LoggedAnswers,
        replays: Sequence[Replay],
        generator: np.random.Generator,
        alone: Collection[str],
        compiler: Compiler | None,
    ) -> None:
        self._compiler = compiler
        self._player, self._group, self._logged, self._generator = player, group, logged, generator
        self._alone = player.entry["name"] in alone
        ids = loop.seat_ids[group]
        self.seats = player.batch_seats(ids, loop.position)
        self._audits: dict[int, SeatAudit] = {}
        for seat_id in ids.tolist():
            match, seat = divmod(seat_id, loop.seats)
            replay = replays[match]
            self._audits[seat_id] = SeatAudit(player, replay.record, seat, replay.logs[seat])
            replay.audits.append(self._audits[seat_id])
        matches, lengths = ids // loop.seats, logged.lengths[ids]
        self._lanes = np.zeros(loop.groups.size, np.intp)
        if player.inexact:
            seeds = np.array([loop.slots[match].seed for match in matches.tolist()])
            self._lanes[ids] = draw_lanes(matches, matches if player.stepwise else seeds, lengths)
        self._lane_count = int(self._lanes.max()) + 1
        # The logs count the referee's own moves too, which must not thin out the probes.
        asked = np.maximum(lengths - loop.batch.entry["opening"], 0).sum()
        self._least_rows = 0 if player.entry.get("commit") else int(asked)
        self._rows_so_far = self._rows_held = 0
        self._next_probe = self._probe_after(-1)
        self._held: list[tuple[Array, ...]] = []
        """The ids, keys and decisions of each step's rows. The rest of them is in `_room`."""
        width = observation_size(player.game["observation"]) + player.width
        self._enough = _HELD_NUMBERS // (width + mask_size(player.game["actions"]) // 4)
        self._room = observation_table(
            loop.batch.entry, int(ids[0]) % loop.seats, self._enough + len(ids)
        )
        self._agreed = 0
        self.takes_whole_steps = not (player.stepwise or self._alone or self._lane_count > 1)
        """Whether all its rows of one step may share a batch."""

    async def think(self, rows: Rows) -> Array:
        """The outputs for all its rows of one step, now."""
        if self._held:
            await self._ask_held()
        if len(probes := self._draw_probes(len(rows.keys))):
            return await self.seats.think_in_batches(rows, [len(rows.keys)], probes)
        return await self.seats.think(rows)

    def tally(self, rows: Rows, outputs: Array, differing: Sequence[int]) -> None:
        """Count the rows that gave the recorded action, and judge the others."""
        self._agreed += len(outputs) - len(differing)
        if differing:
            size = size_of(outputs[:: 1 + outputs.size // _SIZED_BY].ravel().tolist())
            self._judge(rows, outputs, differing, size)

    async def add(self, rows: Rows) -> None:
        if self._player.stepwise:
            await self._ask_now(rows)
            return
        start, self._rows_held = self._rows_held, self._rows_held + len(rows.keys)
        self._room[0][start : self._rows_held] = rows.observations
        self._room[1][start : self._rows_held] = rows.legal
        self._held.append((rows.seat_ids, rows.keys, rows.decisions.copy()))
        if self._rows_held > self._enough:
            await self._ask_held()

    async def conclude(self) -> None:
        await self._ask_held()
        # Only a player's total is reported, so one seat's count will do for all.
        next(iter(self._audits.values())).decisions += self._agreed
        for seat_id, audit in self._audits.items():
            audit.conclude(*self.seats.close(seat_id))

    async def _ask_now(self, rows: Rows) -> None:
        """Ask the player during the replay, as one that looks at the board or keeps the time
        needs."""
        wanted = np.array([not self._audits[seat_id].over for seat_id in rows.seat_ids.tolist()])
        for lane in range(self._lane_count):
            own = rows.pick(wanted & (self._lanes[rows.seat_ids] == lane))
            for seat_id, number in zip(own.seat_ids.tolist(), own.decisions.tolist(), strict=True):
                self.seats.state(seat_id).slack = self._audits[seat_id].slack(number)
            if len(own.seat_ids):
                self._judge(own, await self.seats.think(own), range(len(own.seat_ids)), 0.0)

    async def _ask_held(self) -> None:
        held, count = self._held, self._rows_held
        if not held:
            return
        self._held, self._rows_held = [], 0
        ids, keys, decisions = map(np.concatenate, zip(*held, strict=True))
        rows = Rows(ids, self._room[0][:count], self._room[1][:count], keys, decisions)
        sizes = [len(step[0]) for step in held]
        if self._alone:
            sizes = [1] * count
        elif self._lane_count > 1:
            order, sizes = split_by_lane(sizes, self._lanes.take(rows.seat_ids))
            rows = rows.pick(order)
        outputs = await self.seats.think_in_batches(rows, sizes, self._draw_probes(count))
        chosen, faults = choose_all(
            self._player, outputs, rows.legal, rows.keys, rows.decisions, self._compiler
        )
        recorded, agrees = self._logged.recorded(self._group, rows.seat_ids, rows.decisions)
        # By their bits, since the sign of a zero counts in a continuous action.
        same = chosen.view(np.int64) == recorded.view(np.int64)
        agrees &= same if same.ndim == 1 else same.all(axis=1)
        agrees[list(faults)] = False
        self.tally(rows, outputs, np.flatnonzero(~agrees).tolist())

    def _draw_probes(self, count: int) -> Array:
        """Which of the next rows are also run alone."""
        first, probes = self._rows_so_far, []
        self._rows_so_far += count
        while not self._alone and self._next_probe < self._rows_so_far:
            probes.append(self._next_probe - first)
            self._next_probe = self._probe_after(self._next_probe)
        return np.array(probes, np.intp) if probes else _NO_PROBES

    def _probe_after(self, row: int) -> int:
        """Every row has a chance of its own, so the gaps between probes are geometric."""
        return row + int(self._generator.geometric(PROBES / max(self._least_rows, row, PROBES)))

    def _judge(self, rows: Rows, outputs: Array, which: Sequence[int], size: float) -> None:
        for row in which:
            seat_id, legal = int(rows.seat_ids[row]), rows.legal[row].tobytes()
            if not (audit := self._audits[seat_id]).over:
                state = self.seats.state(seat_id)
                audit.judge(state, outputs[row].tolist(), legal, int(rows.decisions[row]), size)


def draw_lanes(matches: Array, seeds: Array, lengths: Array) -> Array:
    """A lane for each seat. Seats of one match, and if it is affordable of one seed, get different
    lanes. Only rows of one step and one lane share a batch."""
    together = np.unique(seeds, return_inverse=True)[1].astype(np.intp)
    if np.bincount(together, lengths).max() > _SEED_ROWS:
        together = matches
    order = np.argsort(together, kind="stable")
    lanes = np.empty(len(order), np.intp)
    lanes[order] = np.arange(len(order)) - np.searchsorted(together[order], together[order])
    return lanes


def split_by_lane(sizes: Sequence[int], lanes: Array) -> tuple[Array, list[int]]:
    """Cut rows into batches, one for each step and lane.

    It takes the number of rows in each step, and each row's lane. It gives the order in which to
    run the rows, and the size of each batch.
    """
    batches = np.repeat(np.arange(len(sizes)) * (lanes.max() + 1), sizes) + lanes
    counts = np.bincount(batches)
    return np.argsort(batches, kind="stable"), counts[counts > 0].tolist()

"""Where the loop's answers come from: from players, or from the logs of recorded matches."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, groupby
from typing import NamedTuple

import numpy as np

from matchproof.engine.loop import Asked, Loop
from matchproof.engine.match import Outcome, log_code
from matchproof.games.batch import Array
from matchproof.games.compiled_batch import Compiler
from matchproof.games.seats import action_spaces
from matchproof.players.batch_choice import allows_all, choose_all
from matchproof.players.choice import ILLEGAL
from matchproof.players.player import Player


class Choices(NamedTuple):
    """What some players chose in one step."""

    seat_ids: Array
    actions: Array
    faults: dict[int, int]
    """By row, for those that have no action."""


class Chooser:
    """Turns outputs into actions, in one call for all the players that choose alike."""

    def __init__(self, players: Mapping[int, Player], compiler: Compiler | None) -> None:
        """`players` goes by the loop's groups."""
        self._players, self._compiler = players, compiler
        manners = {
            group: (one.style, one.width, one.space, one.action_map, one.game)
            for group, one in players.items()
        }
        self._first_alike = _first_alike(manners)

    def choose(self, asked: Asked, thoughts: Sequence[Array]) -> Iterator[Choices]:
        """`thoughts` has the outputs of each group that was asked."""
        for group, groups, span, legal in _runs(asked, self._first_alike):
            outputs, draws = _joined(thoughts[groups]), (asked.keys[span], asked.decisions[span])
            chosen = choose_all(self._players[group], outputs, legal, *draws, self._compiler)
            yield Choices(asked.seat_ids[span], *chosen)


class PlayerAnswers:
    def __init__(self, loop: Loop, players: Sequence[Player], compiler: Compiler | None) -> None:
        """`players` has one for each of the loop's groups."""
        self._loop, self._chooser = loop, Chooser(dict(enumerate(players)), compiler)
        self._seats = [
            player.batch_seats(ids, loop.position)
            for player, ids in zip(players, loop.seat_ids, strict=True)
        ]

    async def answer(self, asked: Asked) -> dict[int, int]:
        thoughts = [await self._seats[group].think(rows) for group, rows in asked.rows.items()]
        faults = {}
        for choices in self._chooser.choose(asked, thoughts):
            self._loop.act(choices.seat_ids, choices.actions)
            for row, fault in choices.faults.items():
                # A Python player's outputs do not say how it failed.
                seat_id = int(choices.seat_ids[row])
                own_seats = self._seats[self._loop.groups.flat[seat_id]]
                faults[seat_id] = own_seats.state(seat_id).fault or fault
        return faults

    def complete(self, match: int, outcome: Outcome) -> Outcome:
        """Tell the players that a match is over, and add what they report to its outcome."""
        groups = enumerate(self._loop.groups[match].tolist(), match * self._loop.seats)
        closed = [self._seats[group].close(seat_id) for seat_id, group in groups]
        if outcome.ending == "failed":
            return outcome
        return replace(
            outcome,
            player_metrics=[metrics for _, metrics in closed],
            trouble=" ".join([state.trouble for state, _ in closed]).strip(),
            seconds=[state.seconds for state, _ in closed],
        )

    def close(self) -> None:
        for seats in self._seats:
            seats.close_all()


class LoggedAnswers:
    """A seat forfeits where its log runs out or holds an illegal action. The loop makes the
    referee's own moves itself. So logs are a match of the game only if the outcome has the same."""

    def __init__(self, loop: Loop, logs: Sequence[Sequence[bytes]]) -> None:
        """`logs` goes by match and seat."""
        self._loop = loop
        spaces = action_spaces(loop.batch.entry)
        self._spaces = {
            group: spaces[ids[0] % loop.seats] for group, ids in enumerate(loop.seat_ids)
        }
        self._first_alike = _first_alike(self._spaces)
        self.lengths = np.zeros(loop.groups.size, np.intp)
        """How many actions each seat's log has, by id."""
        self._starts = np.zeros_like(self.lengths)
        self._tables: dict[int, tuple[Array, np.intp]] = {}
        """The logs of all like seats, and how many seats they are. A log begins at its place in
        `_starts`, and its actions lie that many apart. So one step's actions lie close together,
        which makes reading them several times as quick."""
        firsts, by_id = np.array([*self._first_alike.values()]), [*chain.from_iterable(logs)]
        for first in set(self._first_alike.values()):
            ids, space = np.flatnonzero(firsts[loop.groups] == first), self._spaces[first]
            shape = (len(space["sizes"]),) if space["kind"] == "box" else ()
            action = np.dtype((log_code(space), shape))
            own = [np.frombuffer(by_id[seat_id], action) for seat_id in ids.tolist()]
            self.lengths[ids], delays = [*map(len, own)], loop.delays[ids // loop.seats]
            self._starts[ids] = delays * len(ids) + np.arange(len(ids))
            # With one more step, so that there is something to read even if all are empty.
            table = np.zeros(((delays + self.lengths[ids]).max() + 1, len(ids)), action)
            for column, (delay, log) in enumerate(zip(delays.tolist(), own, strict=True)):
                table[delay : delay + len(log), column] = log
            self._tables[first] = table.reshape(-1, *shape), np.intp(len(ids))

    def recorded(self, group: int, seat_ids: Array, decisions: Array) -> tuple[Array, Array]:
        """The logged action of each of these decisions, and whether there is one."""
        table, seats = self._tables[self._first_alike[group]]
        places: Array = self._starts.take(seat_ids) + decisions * seats
        actions = table.take(places, 0, mode="clip")
        logged = decisions < self.lengths.take(seat_ids)
        return actions.astype(np.int64 if table.ndim == 1 else np.float64), logged

    async def answer(self, asked: Asked) -> dict[int, int]:
        faults: dict[int, int] = {}
        for group, _, span, legal in _runs(asked, self._first_alike):
            ids, decisions = asked.seat_ids[span], asked.decisions[span]
            actions, logged = self.recorded(group, ids, decisions)
            self._loop.act(ids, actions)
            if not (fine := logged & allows_all(self._spaces[group], legal, actions)).all():
                faults |= dict.fromkeys(ids[~fine].tolist(), ILLEGAL)
        return faults


def _first_alike(traits: Mapping[int, object]) -> dict[int, int]:
    """For each group, the first one that has the same traits."""
    groups, values = [*traits], [*traits.values()]
    return {group: groups[values.index(value)] for group, value in traits.items()}


def _runs(
    asked: Asked, first_alike: Mapping[int, int]
) -> Iterator[tuple[int, slice, slice, Array]]:
    """Successive groups that are alike can be answered in one go. For each such run: a group that
    stands for it, its places among the groups and among the rows, and its legal actions."""
    if not any(first_alike.values()):
        masks = [rows.legal for rows in asked.rows.values()]
        yield 0, slice(None), slice(None), _joined_masks(masks, len(asked.keys))
        return
    first_group = first_row = 0
    for group, run in groupby(asked.rows, first_alike.__getitem__):
        masks = [asked.rows[one].legal for one in run]
        last_group, last_row = first_group + len(masks), first_row + sum(map(len, masks))
        legal = _joined_masks(masks, last_row - first_row)
        yield group, slice(first_group, last_group), slice(first_row, last_row), legal
        first_group, first_row = last_group, last_row


def _joined_masks(masks: Sequence[Array], rows: int) -> Array:
    return _joined(masks) if masks[0].size else np.empty((rows, 0), bool)


def _joined(parts: Sequence[Array]) -> Array:
    return parts[0] if len(parts) == 1 else np.concatenate(parts)

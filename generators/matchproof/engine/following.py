"""The referee, with its answers taken from a match's logs."""

from array import array
from collections.abc import Iterator, Sequence
from typing import Any

from matchproof.engine.match import Outcome, read_logs
from matchproof.engine.referee import Referee
from matchproof.games.seats import action_spaces, observation_sizes
from matchproof.games.spaces import Action, action_count, allows, is_plain
from matchproof.players.player import Seen

# Observations that are held for a seat before they are handed on.
_STRETCH_NUMBERS = 1 << 22

_Held = tuple["array[float]", bytearray, "array[int]"]


class ReplayError(Exception):
    """The logged actions are not a match of this game."""


class Follower(Referee):
    def walk(self, logs: Sequence[bytes], events: list[str] | None) -> Iterator[Referee]:
        """Pauses before each logged step, and after the last."""
        yield self
        for _ in self._take(logs, 1, [], events):
            yield self

    def follow(self, logs: Sequence[bytes], watch: bool) -> Iterator[Seen | Outcome]:
        """What each seat was asked, if `watch`, and last the outcome.

        Where the logs stop short of the end, as after a forfeit, the last questions have no answer.
        """
        stretch = max(1, _STRETCH_NUMBERS // max(observation_sizes(self._game)))
        held = [_nothing_held() for _ in logs] if watch else []
        for _ in self._take(logs, stretch, held, None):
            yield from _hand_on(held)
        for seat in self.asked if watch else ():
            rows, flags, numbers = held[seat]
            rows.extend(self.board.observe(seat))
            flags += self.board.legal(seat)
            numbers.append(self.decisions[seat])
        yield from _hand_on(held)
        yield self.finish()

    def _take(
        self, logs: Sequence[bytes], every: int, held: list[_Held], events: list[str] | None
    ) -> Iterator[None]:
        """Pauses once in `every` steps. A browser's audit spends most of its time in this loop,
        so it does the work of `advance` in line."""
        spaces, board, done = action_spaces(self._game), self.board, self.decisions
        logged: list[Any] = read_logs(self._game, logs)
        lengths = [*map(len, logged)]
        bounds = [action_count(space) * is_plain(space) for space in spaces]
        observe, legal_of, idle = board.observe, board.legal, self._idle
        while done != lengths:
            actions = idle.copy()
            for seat in self.asked:
                number, legal = done[seat], legal_of(seat)
                if number == lengths[seat]:
                    raise ReplayError(f"a seat's actions run out at step {self.steps}")
                action = actions[seat] = logged[seat][number]
                plain = bounds[seat] and action < bounds[seat] and (not legal or legal[action])
                if not plain and not allows(spaces[seat], legal, action):
                    raise ReplayError(f"the action at step {self.steps} is not legal")
                done[seat] = number + 1
                if held:
                    rows, flags, numbers = held[seat]
                    if type(row := observe(seat)) is list:
                        rows.fromlist(row)
                    else:
                        rows.extend(row)
                    flags += legal
                    numbers.append(number)
            if self.forced or self.ending:
                self._force(logged, actions)
            if events is None:
                board.step(actions)
            else:
                events += board.narrate(actions)
            self.steps += 1
            self._look()
            if not self.steps % every:
                yield
        for own, log in zip(self._logs, logs, strict=True):
            own.frombytes(log)

    def _force(self, logged: Sequence[Sequence[Action]], actions: list[Action]) -> None:
        if self.ending:
            raise ReplayError(f"actions go on after the match ends, at step {self.steps}")
        for seat, move in self.forced.items():
            if self.decisions[seat] == len(logged[seat]):
                raise ReplayError(f"a seat's actions run out at step {self.steps}")
            if logged[seat][self.decisions[seat]] != move:
                raise ReplayError(f"step {self.steps} is not the referee's own move")
            actions[seat] = move
            self.decisions[seat] += 1


def _nothing_held() -> _Held:
    return array("f"), bytearray(), array("i")


def _hand_on(held: list[_Held]) -> Iterator[Seen]:
    for seat, (rows, flags, numbers) in enumerate(held):
        if numbers:
            held[seat] = _nothing_held()
            yield Seen(seat, memoryview(rows), memoryview(flags), numbers)

"""The definition of a match. It does no I/O, so a model, a person or a log can drive it."""

from array import array
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from matchproof.bounds import MAX_POINTS
from matchproof.engine.match import Ending, Fault, Outcome, log_code, read_logs
from matchproof.games.contract import Game, Setup
from matchproof.games.draws import OPENING_STREAM, SEAT_STREAM, stream_key
from matchproof.games.seats import action_spaces, entry_at
from matchproof.games.spaces import Action, allows
from matchproof.players.choice import CRASHED, ERROR, EXITED, IDLE, ILLEGAL, LATE
from matchproof.players.player import Player, PlayerState, Question
from matchproof.players.random import RANDOM

FAULTS: Mapping[Action, Fault] = {
    ERROR: "error",
    ILLEGAL: "illegal",
    EXITED: "exit",
    CRASHED: "crash",
    LATE: "time",
}


class ReplayError(Exception):
    """The logged actions are not a match of this game."""


class Referee:
    """Runs one match, step by step.

    Until `ending` is set: answer each seat in `asked`, then `advance` by one step.

    `forced` holds the actions that the referee makes itself: the seeded opening, and the key move
    of a seat that is committed to its setup.
    """

    def __init__(
        self,
        game: Game,
        seed: int,
        setups: Sequence[Setup] = (),
        committed: Sequence[int] = (),
        keys: Sequence[int] = (),
    ) -> None:
        """`keys` are those of the seats' draws, where they do not follow from the seed alone."""
        entry = game.entry
        self._game, self._seed, self._committed = entry, seed, committed
        self._seats = range(len(entry["seats"]))
        self.cap, self._opening = entry["cap"], entry["opening"]
        self._idle: list[Action] = [IDLE] * len(self._seats)
        self._logs: list[array[Any]] = [array(log_code(space)) for space in action_spaces(entry)]
        self._faults: list[Fault | None] = []
        self.board = game.start(seed, setups)
        self.keys = keys or [stream_key(seed, SEAT_STREAM + seat) for seat in self._seats]
        self.decisions = [0] * len(self._seats)
        self.steps = 0
        self.ending: Ending | None = None
        self.asked: Sequence[int] = ()
        self.forced: dict[int, Action] = {}
        self._look()

    def question(self, seat: int, state: PlayerState) -> Question:
        legal = self.board.legal(seat)
        if legal and not any(legal):
            raise no_legal_action(seat, self.steps)
        observation = array("f", self.board.observe(seat))
        key, number = self.keys[seat], self.decisions[seat]
        return Question(state, observation, legal, key, number, self.board, seat, self.steps)

    def advance(self, answers: Mapping[int, Action], events: list[str] | None = None) -> None:
        """Play one step.

        Each answer is a legal action, or one of `FAULTS`. `events` gathers the step in words.
        """
        for answer in answers.values():
            if answer in FAULTS:
                self._faults = [FAULTS.get(answers.get(seat, IDLE)) for seat in self._seats]
                self.ending, self.asked = "forfeit", ()
                return
        actions = self._idle.copy()
        for seat, action in (self.forced | dict(answers) if self.forced else answers).items():
            actions[seat] = action
            self.decisions[seat] += 1
            if isinstance(action, tuple):
                self._logs[seat].extend(action)
            else:
                self._logs[seat].append(action)
        if events is None:
            self.board.step(actions)
        else:
            events += self.board.narrate(actions)
        self.steps += 1
        self._look()

    def replay(self, logs: Sequence[bytes], events: list[str] | None = None) -> Iterator["Referee"]:
        """Take the answers from a match's logs, pausing before each step and after the last.

        The logs of a forfeit stop short of the end. Raises ReplayError if they are no match.
        """
        logged, spaces = read_logs(self._game, logs), action_spaces(self._game)
        lengths = [*map(len, logged)]
        yield self
        while self.decisions != lengths:
            if self.ending:
                raise ReplayError(f"actions go on after the match ends, at step {self.steps}")
            answers = {}
            for seat in (*self.asked, *self.forced):
                if self.decisions[seat] == lengths[seat]:
                    raise ReplayError(f"a seat's actions run out at step {self.steps}")
                action = answers[seat] = logged[seat][self.decisions[seat]]
                if seat in self.forced:
                    if action != self.forced[seat]:
                        raise ReplayError(f"step {self.steps} is not the referee's own move")
                elif not allows(spaces[seat], self.board.legal(seat), action):
                    raise ReplayError(f"the action at step {self.steps} is not legal")
            self.advance(answers, events)
            yield self

    def finish(self) -> Outcome:
        """A match that has not ended stands as a forfeit by nobody in particular."""
        points = self.board.points()
        metrics = [self.board.metrics(seat) for seat in self._seats]
        truncated = self.ending == "rules" and self.board.truncated()
        marks = self.board.marks()
        self.board.close()
        require_finite(points, metrics)
        logs = [log.tobytes() for log in self._logs]
        ending = self.ending or "forfeit"
        return Outcome(
            ending,
            points,
            self.steps,
            logs,
            self._faults,
            metrics,
            truncated=truncated,
            marks=marks,
        )

    def _look(self) -> None:
        deciding = self.board.deciding()
        if not deciding or self.steps >= self.cap:
            self.ending = "cap" if deciding else "rules"
            self.asked, self.forced = (), {}
        elif self._committed or self.steps <= self._opening:
            moves = {seat: self._forced_move(seat) for seat in deciding}
            self.forced = {seat: move for seat, move in moves.items() if move != IDLE}
            self.asked = [seat for seat in deciding if seat not in self.forced]
        else:
            self.asked = deciding

    def _forced_move(self, seat: int) -> Action:
        if self.steps >= self._opening:
            return self.board.key_move(seat) if seat in self._committed else IDLE
        chance = Player(RANDOM, entry_at(self._game, seat))
        key = stream_key(self._seed, OPENING_STREAM + seat)
        return chance.act((), self.question(seat, PlayerState()).legal, key, self.decisions[seat])


def failure_words(error: BaseException) -> str:
    return f"the game raised {type(error).__name__}: {error}"


def no_legal_action(seat: int, step: int) -> ValueError:
    return ValueError(f"seat {seat} must decide at step {step} with no legal action")


def require_finite(points: Sequence[float], metrics: Sequence[Mapping[str, float]]) -> None:
    numbers = [*points, *(value for seat in metrics for value in seat.values())]
    if not all(abs(number) <= MAX_POINTS for number in numbers):
        raise ValueError(
            f"the game gave the points {points} and the metrics {metrics}, but each must be a "
            f"number within ±{MAX_POINTS:g}"
        )

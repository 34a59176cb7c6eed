"""A game with its players and setups: plays slots, and follows recorded ones, by the referee."""

from array import array
from collections import Counter
from collections.abc import Coroutine, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from random import Random
from typing import Any, TypeVar

from matchproof.engine.match import Outcome, Slot, read_logs, unplayed
from matchproof.engine.referee import Referee
from matchproof.games.contract import Game, Setup
from matchproof.games.seats import action_spaces, game_at, observation_sizes
from matchproof.games.spaces import Action, allows
from matchproof.players.entries import PlayerEntry, one_row_at_a_time
from matchproof.players.kind import Resources, kind_of
from matchproof.players.player import Player, Question, Seen

Result = TypeVar("Result")
# Observations that `follow` holds for a seat before handing them on.
_STRETCH_NUMBERS = 1 << 22


class ReplayError(Exception):
    """The logged actions are not a match of this game."""


def complete(work: Coroutine[Any, Any, Result]) -> Result:
    """Run a coroutine natively, where nothing ever waits. It needs no event loop of its own, so it
    also works inside a notebook's."""
    try:
        work.send(None)
    except StopIteration as finished:
        result: Result = finished.value
        return result
    raise RuntimeError("native work must not suspend")


class Engine:
    compiled = False

    def __init__(
        self,
        game: Game,
        entries: Sequence[PlayerEntry],
        setups: Sequence[Setup],
        resources: Resources,
    ) -> None:
        self.game = game
        self.entries = {entry["name"]: entry for entry in entries}
        self._setups = {setup["name"]: setup for setup in setups}
        self.resources = resources
        self._players: dict[str, Player] = {}
        self.stepping: tuple[Slot, int] | None = None
        """The match and the step that the game's own code is working on."""

    async def player(self, name: str) -> Player:
        if name not in self._players:
            entry = self.entries[name]
            game = game_at(self.game, entry.get("seat", 0))
            self._players[name] = await kind_of(entry).open(entry, game, self.resources)
        return self._players[name]

    @cached_property
    def unbatched(self) -> "Engine":
        """The same, but that no model sees more than one row."""
        entries = [*map(one_row_at_a_time, self.entries.values())]
        return type(self)(self.game, entries, [*self._setups.values()], self.resources)

    def setups(self, slot: Slot) -> list[Setup]:
        return [self._setups[name] for name in slot.setups]

    def committed(self, slot: Slot) -> list[int]:
        return [seat for seat, name in enumerate(slot.seats) if self.entries[name].get("commit")]

    def referee(self, slot: Slot) -> Referee:
        return Referee(self.game, slot.seed, self.setups(slot), self.committed(slot))

    async def play(self, slots: Sequence[Slot]) -> list[Outcome]:
        played: dict[Slot, Outcome] = {}
        for wave in await self.waves(slots):
            for slot, outcome in zip(wave, await self._play_together(wave), strict=True):
                # The system may have killed its process, so only a crash that recurs counts.
                again = "crash" in outcome.faults
                played[slot] = (await self._play_together([slot]))[0] if again else outcome
        return [played[slot] for slot in slots]

    async def waves(self, slots: Sequence[Slot]) -> list[list[Slot]]:
        """Groups that can be played at once, with no player in more than its `most_alive`."""
        free: list[Slot] = []
        waves: list[list[Slot]] = [[]]
        alive = Counter[str]()
        for slot in slots:
            bounds = {name: most for name in slot.seats if (most := await self._most_alive(name))}
            if any(alive[name] >= most for name, most in bounds.items()):
                waves.append([])
                alive.clear()
            alive.update(bounds.keys())
            (waves[-1] if bounds else free).append(slot)
        return [wave for wave in (free, *waves) if wave]

    async def _most_alive(self, name: str) -> int | None:
        return (await self.player(name)).most_alive

    async def _play_together(self, slots: Sequence[Slot]) -> list[Outcome]:
        matches = [_Match(slot, [await self.player(name) for name in slot.seats]) for slot in slots]
        try:
            await self._lockstep(matches)
        finally:
            for match in matches:
                match.close()
        return [match.outcome for match in matches if match.outcome]

    async def _lockstep(self, live: Sequence["_Match"]) -> None:
        """One call to each player per step."""
        while live:
            asked: dict[Player, list[tuple[_Match, int, Question]]] = {}
            for match in live:
                for seat, question in match.proceed(self):
                    asked.setdefault(match.players[seat], []).append((match, seat, question))
            self.stepping = None
            for player, rows in asked.items():
                thoughts = await player.think([question for _, _, question in rows])
                for (match, seat, question), outputs in zip(rows, thoughts, strict=True):
                    match.answers[seat] = player.answer(outputs, question)
            live = [match for match in live if match.outcome is None]

    def play_futures(
        self, player: Player, root: list[Any], futures: Sequence[tuple[int, int]], horizon: int
    ) -> list[tuple[Outcome, list[Any]]] | None:
        """Each future's outcome and last state, where there is a faster way than the referee."""
        return None

    async def play_staggered(
        self, slots: Sequence[Slot], decisions: Mapping[str, int], chance: Random
    ) -> list[tuple[Outcome, list[int]]] | None:
        """For an audit: each outcome, with how often each seat was asked. None where that is no
        faster than following the logs, or anything goes wrong."""
        return None

    def walk(
        self, slot: Slot, logs: Sequence[bytes], events: list[str] | None = None
    ) -> Iterator[Referee]:
        """The referee before each logged step, and after the last."""
        spaces, actions = action_spaces(self.game.entry), read_logs(self.game.entry, logs)
        referee = self.referee(slot)
        done, legal, lengths = referee.decisions, referee.board.legal, [*map(len, actions)]
        yield referee
        while done != lengths:
            answers: dict[int, Action] = {}
            try:
                for seat in referee.asked:
                    answer = answers[seat] = actions[seat][done[seat]]
                    if not allows(spaces[seat], legal(seat), answer):
                        raise ReplayError(f"the action at step {referee.steps} is not legal")
                for seat, move in referee.forced.items():
                    if actions[seat][done[seat]] != move:
                        raise ReplayError(f"step {referee.steps} is not the referee's own move")
            except IndexError:
                raise ReplayError(f"a seat's actions run out at step {referee.steps}") from None
            if referee.ending:
                raise ReplayError(f"actions go on after the match ends, at step {referee.steps}")
            referee.advance(answers, events)
            yield referee

    def follow(self, slot: Slot, logs: Sequence[bytes], watch: bool) -> Iterator[Seen | Outcome]:
        """What each seat was asked, if `watch`, and last the outcome.

        Where the logs stop short of the end, as after a forfeit, the last questions have no answer.
        """
        stretch = max(1, _STRETCH_NUMBERS // max(observation_sizes(self.game.entry)))
        held = [_Held(seat) for seat in range(len(slot.seats))]
        for referee in self.walk(slot, logs):
            for seat in referee.asked if watch else ():
                rows = held[seat]
                rows.observations.extend(referee.board.observe(seat))
                rows.legal += referee.board.legal(seat)
                rows.decisions.append(referee.decisions[seat])
                if len(rows.decisions) == stretch:
                    held[seat] = _Held(seat)
                    yield rows.seen()
        yield from (rows.seen() for rows in held if rows.decisions)
        yield referee.finish()


class _Held:
    def __init__(self, seat: int) -> None:
        self.seat = seat
        self.observations = array("f")
        self.legal = bytearray()
        self.decisions = array("i")

    def seen(self) -> Seen:
        return Seen(
            self.seat, memoryview(self.observations), memoryview(self.legal), self.decisions
        )


class _Match:
    def __init__(self, slot: Slot, players: Sequence[Player]) -> None:
        self.slot, self.players = slot, players
        self.states = [player.new_state() for player in players]
        self.referee: Referee | None = None
        self.answers: dict[int, Action] = {}
        self.outcome: Outcome | None = None

    def proceed(self, engine: Engine) -> list[tuple[int, Question]]:
        """Start, or play the answers given; then ask the next questions."""
        engine.stepping = self.slot, self.referee.steps if self.referee else 0
        try:
            if self.referee is None:
                self.referee = engine.referee(self.slot)
            else:
                self.referee.advance(self.answers)
            referee, self.answers = self.referee, {}
            if referee.ending is None:
                return [(seat, referee.question(seat, self.states[seat])) for seat in referee.asked]
            seated = zip(self.players, self.states, strict=True)
            self.outcome = replace(
                referee.finish(),
                player_metrics=[player.metrics(state) for player, state in seated],
                trouble=" ".join(state.trouble for state in self.states).strip(),
                seconds=[state.seconds for state in self.states],
            )
        except (Exception, SystemExit) as error:
            trouble = f"the game raised {type(error).__name__}: {error}"
            self.outcome = unplayed(self.slot, "failed", trouble)
        engine.stepping = None
        self.close()
        return []

    def close(self) -> None:
        states, self.states = self.states, []
        for player, state in zip(self.players, states, strict=False):
            player.close(state)

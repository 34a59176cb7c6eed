"""A game with its players and setups, which plays scheduled matches and replays recorded ones.

Live play in a browser has no NumPy, so the loop is imported only when it is needed.
"""

from collections import Counter
from collections.abc import Callable, Coroutine, Iterator, Sequence
from contextlib import closing
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

from matchproof.engine.match import Outcome, Slot
from matchproof.engine.referee import Referee
from matchproof.games.contract import Game, Setup
from matchproof.games.seats import game_at
from matchproof.players.entries import PlayerEntry, one_row_at_a_time
from matchproof.players.kind import Resources, kind_of
from matchproof.players.luck import seat_key
from matchproof.players.player import Player

if TYPE_CHECKING:
    from matchproof.engine.loop import Loop
    from matchproof.games.batch import Batch

Finished: TypeAlias = Callable[[Slot, Outcome], None]
Job = TypeVar("Job")
Result = TypeVar("Result")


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
        self._has_secret = any("secret" in entry for entry in entries)
        self.resources = resources
        self._players: dict[str, Player] = {}
        self._loop: Loop | None = None
        self.elsewhere: Callable[[Any, Sequence[Any]], list[Any]] | None = None
        """Does the work of `each` in another process, where this one must not run the game."""

    @property
    def compiled(self) -> bool:
        return self.resources.compile is not None

    @property
    def stepping(self) -> tuple[Slot, int] | None:
        """The match and the step that the game's own code is working on."""
        loop = self._loop
        if loop is None or (match := loop.batch.busy_with) is None:
            return None
        return loop.slots[match], loop.steps(match)

    def each(self, work: Callable[["Engine", Job], Result], jobs: Sequence[Job]) -> list[Result]:
        """Do each job with the game, in a worker if the game needs one.

        Use it for results that will be stored. `work` and `jobs` must pickle.
        """
        if self.elsewhere and jobs:
            return self.elsewhere(work, jobs)
        return [work(self, job) for job in jobs]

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
        keys = self._seat_keys(slot) if self._has_secret else ()
        return Referee(self.game, slot.seed, self.setups(slot), self.committed(slot), keys)

    def _seat_keys(self, slot: Slot) -> list[int]:
        return [seat_key(self.entries[name], slot.seed, at) for at, name in enumerate(slot.seats)]

    def walk(
        self, slot: Slot, logs: Sequence[bytes], events: list[str] | None = None
    ) -> Iterator[Referee]:
        """The referee before each logged step, and after the last."""
        yield from self.referee(slot).replay(logs, events)

    async def play(self, slots: Sequence[Slot], finished: Finished | None = None) -> list[Outcome]:
        """The outcomes, in the order of the slots. `finished` is also given each match as soon as
        it is over, once, whatever is still being played beside it."""
        played: dict[Slot, Outcome] = {}
        to_repeat: list[Slot] = []

        def keep(slot: Slot, outcome: Outcome) -> None:
            played[slot] = outcome
            if finished:
                finished(slot, outcome)

        def keep_or_repeat(slot: Slot, outcome: Outcome) -> None:
            # The system may have killed or stalled a player, so such a fault must recur.
            if "crash" in outcome.faults or "time" in outcome.faults:
                to_repeat.append(slot)
            else:
                keep(slot, outcome)

        for wave in await self.waves([*dict.fromkeys(slots)]):
            await self.play_together(wave, keep_or_repeat)
            while to_repeat:
                await self.play_together([to_repeat.pop(0)], keep)
        return [played[slot] for slot in slots]

    async def waves(self, slots: Sequence[Slot]) -> list[list[Slot]]:
        """Groups that can be played at once, with no player in more than its `most_alive`.

        Matches with a search are kept apart, so that they hold up no others.
        """
        names = dict.fromkeys(name for slot in slots for name in slot.seats)
        players = {name: await self.player(name) for name in names}
        stepwise = {name for name, player in players.items() if player.stepwise}
        quick: list[Slot] = []
        searching: list[Slot] = []
        waves: list[list[Slot]] = [[]]
        alive = Counter[str]()
        for slot in slots:
            if bounds := {name: most for name in slot.seats if (most := players[name].most_alive)}:
                if any(alive[name] >= most for name, most in bounds.items()):
                    waves.append([])
                    alive.clear()
                alive.update(bounds.keys())
                waves[-1].append(slot)
            else:
                (quick if stepwise.isdisjoint(slot.seats) else searching).append(slot)
        return [wave for wave in (quick, searching, *waves) if wave]

    async def play_together(self, slots: Sequence[Slot], finished: Finished) -> None:
        from matchproof.games.batch import BatchError

        left = dict.fromkeys(slots)

        def note(match: int, outcome: Outcome) -> None:
            del left[slots[match]]
            finished(slots[match], outcome)

        try:
            await self.play_batch(self.batch(len(slots)), slots, note)
        except BatchError:
            slots = list(left)
            await self.play_batch(self.batch(len(slots), by_boards=True), slots, note)

    async def play_batch(
        self, batch: "Batch", slots: Sequence[Slot], finished: Callable[[int, Outcome], None]
    ) -> None:
        from matchproof.engine.answers import PlayerAnswers

        groups: dict[str, int] = {}
        seated = [[groups.setdefault(name, len(groups)) for name in slot.seats] for slot in slots]
        players = [await self.player(name) for name in groups]
        loop = self.loop(batch, slots, seated)
        with closing(PlayerAnswers(loop, players, self.resources.compile)) as answers:
            await loop.run(answers, lambda at, outcome: finished(at, answers.complete(at, outcome)))

    def batch(self, size: int, by_boards: bool = False) -> "Batch":
        """Open a batch of this many matches. After a BatchError, `by_boards` finds the matches at
        fault."""
        from matchproof.games.backends import open_batch
        from matchproof.games.board_batch import BoardBatch

        if by_boards:
            return BoardBatch(self.game, size)
        return open_batch(self.game, size, self.resources.compile)

    def loop(
        self,
        batch: "Batch",
        slots: Sequence[Slot],
        groups: Sequence[Sequence[int]],
        delays: Sequence[int] = (),
    ) -> "Loop":
        from matchproof.engine.loop import Loop

        committed = [[bool(self.entries[n].get("commit")) for n in slot.seats] for slot in slots]
        keys = [*map(self._seat_keys, slots)] if self._has_secret else ()
        self._loop = Loop(batch, slots, [*map(self.setups, slots)], committed, groups, delays, keys)
        return self._loop

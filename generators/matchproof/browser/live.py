"""Live play. The Worker keeps the clock: it has each seat `think`, and calls `step` regardless."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Literal, NotRequired, TypedDict, cast

from matchproof.browser.bridge import ask
from matchproof.browser.odds import Odds, odds_of, search_in_words, visits_of
from matchproof.browser.visit import Visit
from matchproof.engine.match import Fault, Slot, deal
from matchproof.engine.play import Engine
from matchproof.engine.referee import FAULTS
from matchproof.games.seats import action_spaces
from matchproof.games.spaces import Action, allows, pack
from matchproof.players.entries import OutputKind, PlayerEntry
from matchproof.players.player import Player
from matchproof.players.random import RANDOM
from matchproof.store.records import result_of

_PROBES = 24
_MOST_NAMED = 64


class Sitter(TypedDict):
    kind: Literal["player", "person", "file"]
    name: str
    digest: str
    """Of a visitor's own file, which the Worker holds."""
    output: NotRequired[OutputKind]
    """What the visitor has said that the file gives."""


class LiveMatch:
    """A seat with no player is a person's."""

    def __init__(self, engine: Engine, slot: Slot, players: Sequence[Player | None]) -> None:
        self.referee, self._players, self._setups = engine.referee(slot), players, slot.setups
        self._spaces = action_spaces(engine.game.entry)
        self._faults: list[Fault | None] = [None] * len(players)
        self._states = [player.new_state() if player else None for player in players]
        self._latest: dict[int, Action] = {}
        self._fresh: set[int] = set()
        self._odds: list[list[Odds]] = [[] for _ in players]
        self._searched = [""] * len(players)
        self._budgets = [player.simulations if player else 0 for player in players]
        self._late = [0] * len(players)
        self._result: float | None = None

    async def think(self, seat: int) -> None:
        player, state = self._players[seat], self._states[seat]
        if player and state and seat in self.referee.asked:
            question = self.referee.question(seat, state)
            (outputs,) = await player.think([question])
            action = self._latest[seat] = player.answer(outputs, question)
            self._fresh.add(seat)
            if action in FAULTS:
                return
            if found := player.deliberation(state):
                self._odds[seat] = visits_of(player, found, action, self.referee.board, seat)
                self._searched[seat] = search_in_words(found, len(self._players))
            else:
                self._odds[seat] = odds_of(player, action, self.referee.board, seat)

    def limit(self, seat: int, simulations: int) -> None:
        """Takes hold even in the middle of a search."""
        if (player := self._players[seat]) and self._budgets[seat]:
            player.simulations = max(1, min(simulations, self._budgets[seat]))

    def step(self, pressed: Sequence[float] | None) -> list[str]:
        """`pressed` has each component of a person's action. Gives the step in words."""
        answers: dict[int, Action] = {}
        for seat in self.referee.asked:
            if self._players[seat] is not None:
                self._late[seat] += seat not in self._fresh
            elif pressed is not None:
                self._latest[seat] = pack(self._spaces[seat], pressed)
            answers[seat] = self._playable(seat)
            self._fresh.discard(seat)
        events: list[str] = []
        self.referee.advance(answers, events)
        if self.referee.ending:
            self._faults = [FAULTS.get(answers.get(seat, 0)) for seat in range(len(self._players))]
            if len(self._players) == 2:
                self._result = result_of(self.referee.board.points(), self._faults)
        return events

    def _playable(self, seat: int) -> Action:
        """The seat's latest action; or, where that is not legal now, the first that is."""
        action, legal = self._latest.get(seat), self.referee.board.legal(seat)
        space = self._spaces[seat]
        if action is not None and (action in FAULTS or allows(space, legal, action)):
            return action
        if space["kind"] == "box":
            bounds = zip(space["low"], space["high"], strict=True)
            return tuple(min(max(0.0, low), high) for low, high in bounds)
        flags = iter(legal or b"\1" * sum(space["sizes"]))
        return pack(space, [[*islice(flags, n)].index(1) for n in space["sizes"]])

    def frame(self, events: Sequence[str] = ()) -> dict[str, object]:
        referee = self.referee
        return {
            "step": referee.steps,
            "scene": referee.board.scene(),
            "points": referee.board.points(),
            "ending": referee.ending,
            "result": self._result,
            "forfeits": self._faults,
            "setups": self._setups,
            "asked": list(referee.asked),
            "odds": self._odds,
            "searched": self._searched,
            "budgets": self._budgets,
            "late": self._late,
            "events": events,
            "choices": next((self._choices(s) for s in referee.asked if not self._players[s]), []),
            "trouble": " ".join(state.trouble for state in self._states if state).strip(),
        }

    def _choices(self, seat: int) -> list[dict[str, object]]:
        """A person's choices, across all components."""
        board, sizes = self.referee.board, self._spaces[seat]["sizes"]
        named = len(sizes) == 1 and sizes[0] <= _MOST_NAMED
        numbers = (choice for size in sizes for choice in range(size))
        return [
            {"name": board.name_action(seat, at) if named and flag else "", "legal": bool(flag)}
            for at, flag in zip(numbers, board.legal(seat), strict=False)
        ]


async def warm(visit: Visit) -> str:
    """Imports the game ahead of a match."""
    return visit.game.entry["title"]


async def prepare(
    visit: Visit, key: int, seed: int, sitters: list[Sitter], chosen: list[str]
) -> dict[str, object]:
    """Loads every player, and touches no other match.

    Gives the first frame; or a seat and the ways to read its file, if the visitor must choose.
    `chosen` names each seat's setup, or is empty where the seed deals it.
    """
    known = {entry["name"]: entry for entry in visit.protocol["players"]}
    entries: list[PlayerEntry] = []
    for seat, sitter in enumerate(sitters):
        if sitter["kind"] != "file":
            entries.append(RANDOM if sitter["kind"] == "person" else known[sitter["name"]])
            continue
        # Only now, so that a match of the study's own players starts sooner.
        from matchproof.browser.own_model import IN_WORDS, own_player, readings_of

        file = (visit, sitter["name"], sitter["digest"], seat)
        kinds = [sitter["output"]] if "output" in sitter else await readings_of(*file)
        if len(kinds) > 1:
            return {"seat": seat, "readings": [(kind, IN_WORDS[kind]) for kind in kinds]}
        entries.append(await own_player(*file, kinds[0]))
    # One model may sit in several seats, and a visitor's file may have a player's name.
    named = [cast(PlayerEntry, {**entry, "name": str(at)}) for at, entry in enumerate(entries)]
    setups = visit.protocol["setups"]
    engine = Engine(
        visit.game, named, setups, replace(visit.resources, pause=partial(ask, "pause"))
    )
    players = [
        None if sitter["kind"] == "person" else await engine.player(str(seat))
        for seat, sitter in enumerate(sitters)
    ]
    dealt = enumerate(deal(seed, setups, len(sitters)))
    slot = Slot(seed, tuple(engine.entries), tuple(chosen[seat] or name for seat, name in dealt))
    match = LiveMatch(engine, slot, players)
    visit.live[key] = match
    files = [entry for entry, s in zip(entries, sitters, strict=True) if s["kind"] == "file"]
    return match.frame([f"{e['name']} is read as {e['model']['output']}." for e in files])


async def think(visit: Visit, key: int, seat: int) -> None:
    await visit.live[key].think(seat)


async def limit(visit: Visit, key: int, seat: int, simulations: int) -> None:
    if match := visit.live.get(key):
        match.limit(seat, simulations)


async def step(visit: Visit, key: int, pressed: list[float] | None) -> dict[str, object]:
    match: LiveMatch = visit.live[key]
    return match.frame(match.step(pressed))


async def close(visit: Visit, key: int) -> None:
    if match := visit.live.pop(key, None):
        match.referee.board.close()

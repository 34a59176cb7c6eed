"""A callable in memory. It is asked just as FILE.py:name is, but in the user's own process."""

import inspect
from copy import deepcopy
from pathlib import Path
from typing import Any

from matchproof.errors import InputError
from matchproof.games.contract import Game
from matchproof.players.entries import PlayerEntry, PlayerSettings
from matchproof.players.kind import Intake, Resources
from matchproof.players.live import CODE
from matchproof.players.player import Player
from matchproof.players.python.agents import Agents
from matchproof.players.python.calling import FLAT, find_calling
from matchproof.players.python.player import PythonPlayer
from matchproof.players.python.seeding import seed_globals


def can_be_asked(thing: object) -> bool:
    return any(map(callable, (thing, getattr(thing, "act", None), getattr(thing, "predict", None))))


class LiveCode:
    kind = CODE.name

    def __init__(self, name: str, code: Any) -> None:
        self.name, self.given = name, code
        self.calling = find_calling(name, code, {})
        try:
            # An agent may learn or count as it plays. A function or a class is its own copy.
            self.code = deepcopy(code)
        except Exception as error:
            raise InputError(
                f"{name} would play as a copy, so that it stays as it is, but cannot be copied: "
                f"{error}. To let it play itself, give a function that asks it for an action."
            ) from error

    def enter(self, request: PlayerSettings, intake: Intake) -> PlayerEntry:
        return {"name": self.name, "kind": self.kind, "mode": "greedy"}

    def open(self, entry: PlayerEntry, game: Game, resources: Resources) -> Player:
        coded: PlayerEntry = {
            **entry,
            "code": {"reference": self.name, "sources": {}},
            "parameters": {},
        }
        root = resources.root
        return _Player(coded, game.entry, root, lambda: _Agents(root, coded, self))


class _Player(PythonPlayer):
    def own_code(self) -> None:
        return None


class _Agents(Agents):
    def __init__(self, root: Path, entry: PlayerEntry, player: LiveCode) -> None:
        super().__init__(root, entry)
        self._code, self._calling = player.code, player.calling

    def _load(self) -> tuple[bool, str]:
        return self._calling is FLAT, ""

    def _begin(self, agent: int, seed: int) -> None:
        self._seed(seed)
        self._alive[agent] = self._code() if inspect.isclass(self._code) else self._code

    def _seed(self, number: int) -> None:
        seed_globals(number)

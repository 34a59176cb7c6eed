"""What a kind of player supplies. Each is a folder here, whose `KIND` is a `PlayerKind`.

Kinds that share their code share a folder, whose `KIND` is then a tuple of them.
"""

import re
import typing
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any, NamedTuple

from matchproof.errors import InputError
from matchproof.folders import folders_of
from matchproof.games.contract import Game, GameEntry, Setup
from matchproof.games.seats import entry_at
from matchproof.players.entries import Mode, ModelEntry, PlayerEntry, PlayerSettings, mode_in_words
from matchproof.players.hosting import AgentHost
from matchproof.players.player import Network, Player, Question


class Intake(typing.Protocol):
    """The study that a player is being entered in."""

    root: Path
    game: Game
    setups: list[Setup]
    mode: Mode | None
    stored: bool
    """Whether its matches become evidence, which is published with the players' files."""
    played: Sequence[PlayerEntry]
    """The players of the stored study that is being run again, resumed or extended."""

    @property
    def questions(self) -> list[Question]:
        """A few positions from random play."""

    def locate(self, path: str) -> str:
        """The path by which the protocol will name a file."""

    def code_hashes(self, request: PlayerSettings) -> dict[str, str]:
        """A Python player's file, and those that it imports and may read."""

    def read(self, path: str, limit: int) -> bytes: ...

    def listed(self, path: str) -> tuple[str, ModelEntry] | None:
        """A model's name and entry in the manifest beside it."""


@dataclass(frozen=True)
class Resources:
    """What the platform offers a player that is being opened."""

    root: Path
    open_network: Callable[[PlayerEntry], Awaitable[Network]]
    compile: Callable[[ModuleType, Mapping[str, FunctionType]], Any] | None = None
    """`engine.compiled.compiler.Compiler`, where the game itself is compiled."""
    pause: Callable[[], Awaitable[object]] | None = None
    """Lets other work go on, where a long thought would hold it up."""
    host: Callable[[PlayerEntry], AgentHost] | None = None
    """Gives a user's code a process of its own, where there are processes."""


class Cost(NamedTuple):
    """Rough figures, which size shards and samples. Times are for one decision, compiled."""

    searching: float = 0.0
    inferring: float = 0.0
    scratch: int = 0
    """Numbers that it keeps for one match."""

    @property
    def slow_in_a_browser(self) -> bool:
        """There nothing is compiled, and a search this long takes a few seconds."""
        return self.searching > 0.005


class Trait(NamedTuple):
    """A line of a player's page: a link to a file, then literal values, then words."""

    label: str
    literals: Iterable[str] = ()
    words: str = ""
    file: str | None = None
    checked: bool = True


class PlayerKind:
    name: str
    """As protocols record it."""
    title: str
    parts: frozenset[str] = frozenset()
    """Which of `PARTS` its entries have."""
    precedence = 3
    """Kinds are asked whether they claim a request from the highest down."""
    takes_parameters = takes_preprocessing = False
    plays = True
    """False for a name whose matches were played elsewhere."""
    by_chance = False
    """It is uniform random play, which ratings are measured from."""
    trained = False
    """It comes from a training run, and gives outputs that are sampled or played greedily."""
    runs_own_code = False
    """Opening it runs the project's Python, which a verifier must agree to."""

    def claims(self, request: PlayerSettings) -> bool:
        return False

    def enter(self, request: PlayerSettings, intake: Intake) -> PlayerEntry:
        """Looks the player over. The planner adds the options that all kinds share."""
        raise NotImplementedError

    async def open(self, entry: PlayerEntry, game: Game, resources: Resources) -> Player:
        return Player(entry, game.entry)

    def problems(self, entry: PlayerEntry, game: GameEntry) -> Iterable[str]:
        """What is wrong with a stranger's entry, found without running any code of theirs."""
        return ()

    def cost(self, entry: PlayerEntry, game: GameEntry) -> Cost:
        return Cost()

    def effort(self, entry: PlayerEntry) -> int:
        """How many simulations it searches for a decision."""
        return 0

    def repeatable(self, entry: PlayerEntry) -> bool:
        """Whether its decisions can be made again, and so audited."""
        return True

    def why_unrepeatable(self, entry: PlayerEntry) -> str:
        """Words that read on from its name."""
        return "searches against the clock"

    def traits(self, entry: PlayerEntry) -> Iterable[Trait]:
        return ()


PARTS = frozenset({"path", "model", "script", "code"})
# A study may add a seat's name or a variant's to that of a player.
_BUDGET = re.compile(r"@(\d+)(\+\w+)*( \(.*\))?$")


@cache
def player_kinds() -> dict[str, PlayerKind]:
    found: list[PlayerKind] = []
    for folder in folders_of("matchproof.players"):
        found += folder.KIND if isinstance(folder.KIND, tuple) else [folder.KIND]
    return {kind.name: kind for kind in sorted(found, key=lambda kind: -kind.precedence)}


def kind_of(entry: PlayerEntry) -> PlayerKind:
    if entry["kind"] not in player_kinds():
        raise InputError(f'There is no kind of player "{entry["kind"]}" here. Upgrade matchproof.')
    return player_kinds()[entry["kind"]]


def is_repeatable(entry: PlayerEntry) -> bool:
    return kind_of(entry).repeatable(entry)


def cost_of(entry: PlayerEntry, game: GameEntry) -> Cost:
    return kind_of(entry).cost(entry, entry_at(game, entry.get("seat", 0)))


def misnaming(entry: PlayerEntry) -> str | None:
    """A search is named by its budget, so readers take the number after an @ for that."""
    effort = kind_of(entry).effort(entry)
    for label in (entry["name"], entry.get("method", "")) if effort else ():
        if (stated := _BUDGET.search(label)) and int(stated[1]) != effort:
            return f'"{label}" stands for a search with simulations={effort}.'
    return None


def modes_of(entries: Iterable[PlayerEntry], key: str = "name") -> dict[str, list[str]]:
    """The models that play in each mode, by their names or by another `key`, such as method."""
    modes: dict[str, dict[str, None]] = {}
    for entry in entries:
        if kind_of(entry).trained:
            mode = mode_in_words(entry["mode"], entry.get("epsilon", 0))
            modes.setdefault(mode, {})[str(entry.get(key, entry["name"]))] = None
    return {mode: list(names) for mode, names in sorted(modes.items())}

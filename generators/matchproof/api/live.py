"""Takes players and games as Python programs give them: by name, or as objects in memory."""

import inspect
import os
import pickle
import random
import sys
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field, fields
from functools import cache, cached_property
from pathlib import Path
from typing import Any, TypeAlias, cast

import numpy as np

from matchproof.engine.play import Engine
from matchproof.engine.workers.executor import Executor
from matchproof.engine.workers.opening import open_executor
from matchproof.engine.workers.spec import WorkerSpec
from matchproof.errors import InputError
from matchproof.games.contract import Game
from matchproof.games.live import held, hold, hold_as, is_live
from matchproof.players.entries import PlayerRequest, PlayerSettings
from matchproof.players.live.code import LiveCode, can_be_asked
from matchproof.store.formats import Protocol
from matchproof.store.schema import require_schema
from matchproof.studies.freeze import open_game, worker_spec
from matchproof.studies.patterns import parse_player

GivenPlayer: TypeAlias = object
"""Text or a path, as on the command line; a Stable-Baselines3 model, a torch module, a JAX
function or any other callable; or a dictionary of these by name."""
GivenGame: TypeAlias = object
"""A game's name or file, an environment, or a function that makes one."""


@dataclass
class Cast:
    """A game and its players as a study names them. It keeps their objects, if they are live."""

    settings: dict[str, Any]
    players: list[PlayerRequest] = field(default_factory=list)
    objects: list[object] = field(default_factory=list)
    root: Path = field(default_factory=Path.cwd)

    def executor(self, workers: int | None) -> AbstractContextManager[Executor]:
        """Live objects play in this process, where they are."""
        return open_executor(1 if self.objects else workers)

    def spec(self, protocol: Protocol) -> WorkerSpec:
        spec = worker_spec(protocol, self.root)
        return _LiveSpec(*_parts(spec)) if self.objects else spec


def take_cast(players: Sequence[GivenPlayer], game: GivenGame, settings: Mapping[str, Any]) -> Cast:
    """Copies are taken, so the user's objects stay as they are, and may go on training."""
    taken, seen = take_game(game, settings), Counter[str]()

    @cache
    def opened() -> Game:
        return open_game(taken.settings, taken.root, stored=False)

    for name, given, options in (one for player in players for one in entrants(player)):
        if isinstance(given, str | os.PathLike):
            request: PlayerRequest = os.fspath(given)
            if name or options:
                named = {"name": name} if name else {}
                request = cast(PlayerSettings, {**parse_player(request), **options, **named})
        else:
            name = name or options.get("name") or name_of(given)
            seen[name] += 1
            name = name if seen[name] == 1 else f"{name} ({seen[name]})"
            taken.objects.append(player := _take_player(name, given, opened()))
            request = cast(PlayerSettings, {**options, "player": hold(name, player), "name": name})
        if not isinstance(request, str):
            require_schema("player", request, f'The player "{name or given}"')
        taken.players.append(request)
    return taken


def take_game(game: GivenGame, settings: Mapping[str, Any]) -> Cast:
    if isinstance(game, str | os.PathLike):
        return Cast({**settings, "game": os.fspath(game)})
    from matchproof.games.adapters.live import LiveGame, is_environment

    if not (is_environment(game) or callable(game)):
        raise InputError(
            f"The game is {_described(game)}. Give its name, such as gymnasium:CartPole-v1, one "
            "Gymnasium or PettingZoo environment, or a function that makes one."
        )
    live = LiveGame(game, settings.get("arguments") or {})
    if live.named:
        others = {key: value for key, value in settings.items() if key != "arguments"}
        return Cast(live.named | others, objects=[live])
    return Cast({**settings, "game": hold(live.name, live)}, objects=[live])


def entrants(given: GivenPlayer) -> Iterator[tuple[str | None, Any, dict[str, Any]]]:
    """Each player's name if it has one, the player, and its options.

    A dictionary with the key "player" is one player with its options, as in study.toml.
    """
    named: Mapping[Any, Any] = {None: given}
    if isinstance(given, Mapping) and "player" not in given:
        named = given
        if not all(isinstance(name, str) and name for name in named):
            raise InputError('A dictionary of players has their names as keys: {"new": model}.')
    for name, one in named.items():
        options = dict(one) if isinstance(one, Mapping) and "player" in one else {"player": one}
        yield name, options.pop("player"), options


def _take_player(name: str, given: Any, game: Game) -> object:
    from matchproof.export.live import HeldNetwork, find_conversion

    if convert := find_conversion(name, given, game):
        return HeldNetwork(name, convert)
    if can_be_asked(given):
        return LiveCode(name, given)
    raise InputError(
        f"A player is {_described(given)}. Give a name or a file, a Stable-Baselines3 model, a "
        "torch module, a JAX function, or a function from an observation to an action. A "
        'dictionary gives them names: {"new": model, "old": other}.'
    )


def name_of(given: Any) -> str:
    owner = given.__self__ if inspect.ismethod(given) else given
    return str(getattr(owner, "__name__", type(owner).__name__)).strip("<>")


def _described(given: object) -> str:
    return "None" if given is None else f"an object of the type {type(given).__name__}"


@contextmanager
def generators_kept() -> Iterator[None]:
    """Afterwards the global generators of Python, NumPy and torch are as they were before."""
    python, numpy = random.getstate(), np.random.get_state(legacy=False)
    torch = sys.modules["torch"].get_rng_state() if "torch" in sys.modules else None
    try:
        yield
    finally:
        random.setstate(python)
        np.random.set_state(numpy)
        if torch is not None:
            sys.modules["torch"].set_rng_state(torch)


def _parts(spec: WorkerSpec) -> list[Any]:
    return [getattr(spec, one.name) for one in fields(WorkerSpec)]


class _LiveSpec(WorkerSpec):
    @property
    def plays_apart(self) -> bool:
        return False

    def __reduce__(self) -> tuple[object, ...]:
        """Only the process that draws is sent one. It needs the game, and none of the players."""
        if not is_live(self.game["id"]):
            return WorkerSpec, tuple(_parts(self))
        return _SentSpec, tuple(_parts(self)), {"sent": (sys.path, held(self.game["id"]).pickled())}


class _SentSpec(WorkerSpec):
    sent: tuple[list[str], bytes]
    """Where the sender imports from, and its game."""

    @cached_property
    def engine(self) -> Engine:
        """The game is loaded only here, once the process has chosen its graphics."""
        folders, pickled = self.sent
        sys.path += [folder for folder in folders if folder not in sys.path]
        hold_as(self.game["id"], game := pickle.loads(pickled))
        vars(self)["_game"] = game
        return WorkerSpec(*_parts(self)).engine

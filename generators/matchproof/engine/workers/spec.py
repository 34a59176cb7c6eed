"""All that another process needs in order to play a study's matches."""

import hashlib
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from matchproof.engine.play import Engine
from matchproof.engine.workers.hosts import ProcessHost
from matchproof.engine.workers.opened import Opened, OpenWatch
from matchproof.errors import InputError
from matchproof.games.contract import GameEntry, Setup
from matchproof.games.load import is_own, restore_game
from matchproof.games.rules_file import RulesGame
from matchproof.games.user_code import is_unknown_python
from matchproof.players.entries import PlayerEntry
from matchproof.players.kind import Resources
from matchproof.players.model.graph import playable
from matchproof.players.model.runtime import NativeNetwork, open_session
from matchproof.players.player import Network


@dataclass(frozen=True)
class WorkerSpec:
    root: Path
    game: GameEntry
    players: list[PlayerEntry]
    setups: list[Setup]
    files: dict[str, str]
    """The hash of every model and source file, by path from the root."""
    complete: bool = False
    """The game was tried, and found to read no other file of the project."""
    verifying: bool = False
    """Users' code may read any file, and `unhashed_reads` names those that no hash covers."""

    def read(self, path: str, sha256: str) -> bytes:
        data = (self.root / path).read_bytes()
        if hashlib.sha256(data).hexdigest() != sha256:
            raise InputError(f"{path} changed after the protocol was frozen. Put it back.")
        return data

    @property
    def has_own_game(self) -> bool:
        return is_own(self.game["id"])

    @property
    def plays_apart(self) -> bool:
        """Whether the game must be played in a worker process, which has a fixed hash seed."""
        return is_unknown_python(self.game["id"], self.game["outcome"], self.game.get("wrappers"))

    @cached_property
    def engine(self) -> Engine:
        """Runs the code of the game and players, so the caller must have decided to trust it."""
        game = restore_game(self.game, self.root)
        resources = Resources(self.root, self._open_network, host=self._host)
        if isinstance(game, RulesGame):
            # Numba takes half a second to import, and outside games have no use for it.
            from matchproof.engine.compiled.compiler import Compiler

            resources = replace(resources, compile=Compiler(game.entry["id"]))
        return Engine(game, self.players, self.setups, resources)

    @cached_property
    def watched(self) -> list[ProcessHost | OpenWatch]:
        """When verifying: the players' processes, and this one if it is there for the game."""
        return []

    def unhashed_reads(self) -> set[str]:
        opened = Opened()
        for one in self.watched:
            opened |= (one.news() if isinstance(one, OpenWatch) else one.opened) or Opened()
        return opened.unhashed(self.root, self.files)

    def _host(self, entry: PlayerEntry) -> ProcessHost:
        is_strict = entry["code"].get("trial") == "repeats" and not self.verifying
        # An entrant that loaded in its trial and fails to now must not stop the others' matches.
        must_load = self.verifying or "entrant" not in entry
        host = ProcessHost(self.root, entry, self.files if is_strict else None, must_load)
        if self.verifying:
            self.watched.append(host)
        return host

    async def _open_network(self, entry: PlayerEntry) -> Network:
        data = self.read(entry["path"], entry["model"]["sha256"])
        data = playable(entry["path"], data, entry["model"])
        return NativeNetwork(open_session(entry["path"], data), entry["model"])

    def __reduce__(self) -> tuple[object, ...]:
        return WorkerSpec, (
            self.root,
            self.game,
            self.players,
            self.setups,
            self.files,
            self.complete,
            self.verifying,
        )

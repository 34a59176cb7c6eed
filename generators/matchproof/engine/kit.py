"""All that another process needs in order to play a study's matches."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from matchproof.engine.lineup import Lineup
from matchproof.errors import InputError
from matchproof.games.contract import GameEntry, Setup
from matchproof.games.load import restore_game
from matchproof.games.rules_file import RulesGame
from matchproof.players.entries import PlayerEntry
from matchproof.players.graph import read_graph
from matchproof.players.policy import Network
from matchproof.players.runtime import NativeNetwork, open_session


@dataclass(frozen=True)
class Kit:
    root: Path
    game: GameEntry
    players: list[PlayerEntry]
    setups: list[Setup]
    files: dict[str, str]
    """The hash of every model and source file, by path from the root."""

    def read(self, path: str, sha256: str) -> bytes:
        data = (self.root / path).read_bytes()
        if hashlib.sha256(data).hexdigest() != sha256:
            raise InputError(f"{path} changed after the protocol was frozen. Put it back.")
        return data

    @cached_property
    def lineup(self) -> Lineup:
        """Runs the code of the game and players, so the caller must have decided to trust it."""
        game = restore_game(self.game, self.root)
        kind = Lineup
        if isinstance(game, RulesGame):
            # Numba takes half a second to import, and outside games have no use for it.
            from matchproof.engine.compiled import CompiledLineup

            kind = CompiledLineup
        return kind(game, self.players, self.setups, self.root, self._open_network)

    async def _open_network(self, entry: PlayerEntry) -> Network:
        data = self.read(entry["path"], entry["model"]["sha256"])
        read_graph(entry["path"], data)
        return NativeNetwork(open_session(entry["path"], data), entry["model"])

    def __reduce__(self) -> tuple[object, ...]:
        return Kit, (self.root, self.game, self.players, self.setups, self.files)

"""What one Worker keeps between calls."""

import json
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from matchproof.browser import stand_ins
from matchproof.browser.networks import open_network
from matchproof.engine.lineup import Lineup
from matchproof.games.contract import Game
from matchproof.games.load import restore_game
from matchproof.players.entries import PlayerEntry
from matchproof.progress import listener
from matchproof.store.formats import Protocol


class Visit:
    """`root` holds the study's own Python files, which the Worker has hash-checked."""

    def __init__(
        self,
        protocol: str,
        root: str,
        tell: Callable[[str, int, int], None],
        schema_problem: Callable[[str, str], str | None],
    ) -> None:
        self.protocol: Protocol = json.loads(protocol)
        self.root = Path(root)
        self.schema_problem = schema_problem
        self.live: dict[int, Any] = {}
        self._lineup: tuple[Sequence[PlayerEntry], Lineup] | None = None
        listener.set(tell)

    @cached_property
    def game(self) -> Game:
        stand_ins.install()
        return restore_game(self.protocol["game"], self.root)

    def lineup(self, players: Sequence[PlayerEntry]) -> Lineup:
        """Its models stay loaded for as long as the same players are asked for."""
        if self._lineup is None or self._lineup[0] != players:
            setups = self.protocol["setups"]
            self._lineup = players, Lineup(self.game, players, setups, self.root, open_network)
        return self._lineup[1]

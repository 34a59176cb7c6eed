"""What one Worker keeps between calls."""

import json
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any

from matchproof.browser import stand_ins
from matchproof.browser.networks import open_network
from matchproof.engine.lineup import Lineup
from matchproof.games.contract import Game
from matchproof.games.load import restore_game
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
        self._lineup: tuple[Protocol, Lineup] | None = None
        listener.set(tell)
        stand_ins.install()

    @cached_property
    def game(self) -> Game:
        return restore_game(self.protocol["game"], self.root)

    def lineup(self, protocol: Protocol) -> Lineup:
        """Its models stay loaded for as long as the same protocol is asked for."""
        if self._lineup is None or self._lineup[0] != protocol:
            same = protocol["game"] == self.protocol["game"]
            game = self.game if same else restore_game(protocol["game"], self.root)
            lineup = Lineup(game, protocol["players"], protocol["setups"], self.root, open_network)
            self._lineup = protocol, lineup
        return self._lineup[1]

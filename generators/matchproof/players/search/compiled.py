"""A player that searches a rules file by compiled code, with many matches' leaves in one batch."""

from array import array
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, cast

import numpy as np

from matchproof.games.rules_file import RulesBoard, RulesGame
from matchproof.players.entries import PlayerEntry
from matchproof.players.model.runtime import NativeNetwork
from matchproof.players.player import ModelError
from matchproof.players.search.forest import MOST_ROWS, Floats, Forest, Judge
from matchproof.players.search.guide import Guide
from matchproof.players.search.player import Found, SearchPlayer
from matchproof.players.search.task import Root, SearchResult

_ERRORS = (ModelError, ArithmeticError, ValueError, LookupError, AssertionError)
_ONLY_MOVING = {"shape", "axes", "key_order"}


class CompiledSearch(SearchPlayer):
    def __init__(
        self, entry: PlayerEntry, game: RulesGame, guide: Guide | None, load: Callable[..., Any]
    ) -> None:
        super().__init__(entry, game.entry, guide)
        judge = self._judge(guide, game.rules.OBSERVATION_SIZE) if guide else None
        self._forest = Forest(game, load, self.budget, judge, bool(guide and guide.masked))

    async def search(self, roots: Sequence[Root]) -> list[Found]:
        if not roots:
            return []
        boards, keys, horizons = zip(*roots, strict=True)
        try:
            states = [cast(RulesBoard, board).state for board in boards]
            visits, totals = self._forest.search(states, keys, horizons)
        except _ERRORS:
            if len(roots) == 1:
                # The plain search says what went wrong.
                return await super().search(roots)
            half = len(roots) // 2
            return await self.search(roots[:half]) + await self.search(roots[half:])
        return [*map(SearchResult, visits.tolist(), totals.tolist())]

    def _judge(self, guide: Guide, size: int) -> Judge:
        network, preprocess = cast(NativeNetwork, guide.network), guide.preprocess
        buffers: dict[int, list[Floats]] = {}
        order = None
        if preprocess and self.steps.keys() <= _ONLY_MOVING:
            order = np.array(preprocess(array("f", range(size))), np.intp)

        @cache
        def bound(count: int, width: int) -> tuple[Callable[[], bool] | None, list[Floats]]:
            if width not in buffers:
                buffers[width] = [np.empty((MOST_ROWS, n), "f") for n in (width, self.width, 1)]
            arrays = [buffer[:count] for buffer in buffers[width]]
            return network.bind(*arrays), arrays

        def judge(rows: Floats, masks: Floats) -> tuple[Floats, Floats]:
            if order is not None:
                rows = rows.take(order, axis=1)
            elif preprocess:
                rows = np.array([preprocess(array("f", row.tobytes())) for row in rows])
            if guide.masked:
                rows = np.hstack([rows, masks])
            call, (taken, policies, values) = bound(*rows.shape)
            taken[:] = rows
            if not (call and call()):
                policies, values = network.infer(rows, values)
            return policies, values.ravel()

        return judge

"""A player that searches, in plain Python."""

import math
import time
from array import array
from collections.abc import Awaitable, Callable, Sequence
from typing import cast

from matchproof.errors import InputError
from matchproof.games.contract import GameEntry
from matchproof.games.draws import stream_key
from matchproof.games.lookahead import Imaginable
from matchproof.players import choice
from matchproof.players.entries import PlayerEntry
from matchproof.players.player import Deliberation, Player, PlayerState, Question
from matchproof.players.search.guide import Guide
from matchproof.players.search.options import budget_of
from matchproof.players.search.task import Root, SearchResult
from matchproof.players.search.tree import Leaf, Tree

_SECONDS_BETWEEN_PAUSES = 0.04
# Trees that grow together fill a network's batch, and all stay in memory meanwhile.
_NODES_TOGETHER = 1 << 16
Found = SearchResult | Exception


class SearchPlayer(Player):
    """Without a `guide`, it judges positions by random playouts."""

    stepwise = True

    def __init__(
        self,
        entry: PlayerEntry,
        game: GameEntry,
        guide: Guide | None,
        pause: Callable[[], Awaitable[object]] | None = None,
    ) -> None:
        super().__init__(entry, game, choice.PROBABILITIES, game["actions"]["sizes"][0])
        self.guide, self.budget = guide, budget_of(entry)
        self.simulations, self.inexact = self.budget.simulations, guide is not None
        self._pause, self._paused = pause, 0.0
        sampled = entry["mode"] == "sampled"
        self._sampled_moves = entry["parameters"].get("sampled_moves", math.inf) if sampled else 0

    def new_state(self) -> PlayerState:
        return PlayerState()

    def misdescribed(self) -> bool:
        return self.guide is not None and self.guide.misdescribed()

    def deliberation(self, state: PlayerState) -> Deliberation | None:
        return Deliberation(state.memory.visits, state.memory.value) if state.memory else None

    async def think(self, questions: Sequence[Question]) -> Sequence[Sequence[float]]:
        found = await self.search([self._root(question) for question in questions])
        return [self._outputs(*pair) for pair in zip(questions, found, strict=True)]

    async def search(self, roots: Sequence[Root]) -> list[Found]:
        """What goes wrong in one search spoils no other."""
        together = max(1, _NODES_TOGETHER // self.simulations) if self.guide else 1
        found: list[Found] = []
        for start in range(0, len(roots), together):
            found += await self._grow(roots[start : start + together])
        return found

    def _root(self, question: Question) -> Root:
        if question.board is None:
            raise InputError(
                f"{self.entry['name']} searches the match itself, so it cannot be asked about a "
                "stored position. Leave it out of this study."
            )
        key, left = stream_key(question.key, question.decision), self.game["cap"] - question.step
        board = cast(Imaginable, question.board)
        # During a pause, the match itself may go on or be closed.
        return Root(board.copy(key) if self._pause else board, key, left)

    def _outputs(self, question: Question, found: Found) -> list[float]:
        if isinstance(found, Exception):
            question.state.memory = None
            return self.fail(question.state, found)
        question.state.memory = found
        if question.step < self._sampled_moves:
            total = sum(found.visits)
            return [visits / total for visits in found.visits]
        outputs = [0.0] * self.width
        outputs[found.best] = 1.0
        return outputs

    async def _grow(self, roots: Sequence[Root]) -> list[Found]:
        seats = len(self.game["seats"])
        trees: dict[int, Tree] = {}
        errors: dict[int, Exception] = {}

        def attempt(at: int, work: Callable[[int], object]) -> None:
            try:
                work(at)
            except MemoryError:
                # That depends on the machine, so it must never decide a match.
                raise
            except Exception as error:
                errors[at] = error
                trees.pop(at, None)

        def plant(at: int) -> None:
            trees[at] = Tree(roots[at], self.budget, seats)

        def simulate(at: int) -> None:
            if not self.guide:
                trees[at].play_out(simulation)
            elif leaf := trees[at].seek(simulation):
                leaves[at] = leaf, self.guide.row(leaf.board, leaf.node.seat)

        def expand(at: int) -> None:
            if isinstance(outputs := judged[at], Exception):
                raise outputs
            trees[at].expand(leaves[at][0], outputs)

        for at in range(len(roots)):
            attempt(at, plant)
        simulation = 0 if self.guide else 1
        while trees and simulation <= self.simulations:
            leaves: dict[int, tuple[Leaf, array[float]]] = {}
            for at in list(trees):
                attempt(at, simulate)
            if self.guide and leaves:
                given = await self.guide.judge([row for _, row in leaves.values()])
                judged = dict(zip(leaves, given, strict=True))
                for at in leaves:
                    attempt(at, expand)
            simulation += 1
            if self._pause and time.monotonic() - self._paused > _SECONDS_BETWEEN_PAUSES:
                await self._pause()
                self._paused = time.monotonic()
        return [errors.get(at) or trees[at].finding(self.width) for at in range(len(roots))]

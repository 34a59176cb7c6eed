"""Asks a user's function or class."""

import inspect
from collections.abc import Callable, Sequence
from typing import Any

from matchproof.games.contract import GameEntry
from matchproof.players import choice
from matchproof.players.entries import PlayerEntry
from matchproof.players.player import Player, Question


class PythonPlayer(Player):
    """`choose(observation, legal, luck)` returns a number, or one for each component.

    A class is instantiated once per seat and match, and the instance is called.
    """

    def __init__(self, entry: PlayerEntry, game: GameEntry, choose: Callable[..., Any]) -> None:
        super().__init__(entry, game, choice.COMPONENTS)
        self.width = len(self.space["sizes"])
        self.own_code: Callable[..., Any] = choose

    async def think(self, questions: Sequence[Question]) -> Sequence[Sequence[float]]:
        return [self._ask(question) for question in questions]

    def _ask(self, question: Question) -> list[float]:
        state = question.state
        row = state.preprocess(question.observation) if state.preprocess else question.observation
        legal = [bool(flag) for flag in self.own_mask(question.legal)]
        try:
            if state.memory is None:
                state.memory = self.own_code() if inspect.isclass(self.own_code) else self.own_code
            answer = state.memory(row.tolist(), legal, question.luck)
            answer = answer.tolist() if hasattr(answer, "tolist") else answer
            outputs = [*map(float, answer if isinstance(answer, list | tuple) else [answer])]
            if len(outputs) != self.width:
                raise ValueError(f"it gave {len(outputs)} numbers, and an action has {self.width}")
        except Exception as error:
            return self.fail(state, error)
        return outputs

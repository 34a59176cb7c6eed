"""Players that are Python: a game's own scripts, and users' functions and classes."""

import inspect
from collections.abc import Callable, Sequence
from typing import Any

from matchproof.games.contract import GameEntry
from matchproof.games.scripts import Script
from matchproof.players import choice
from matchproof.players.entries import PlayerEntry
from matchproof.players.player import Mind, Player, Question


class ScriptPlayer(Player):
    def __init__(self, entry: PlayerEntry, game: GameEntry, script: Script) -> None:
        super().__init__(entry, game, choice.PACKED)
        self.script = script

    def mind(self) -> Mind:
        return Mind(self.script.fresh_memory(self.entry["script"]["parameters"]))

    async def think(self, questions: Sequence[Question]) -> Sequence[Sequence[float]]:
        choose = self.script.choose
        return [
            [choose(asked.observation, asked.legal, asked.luck, asked.mind.memory)]
            for asked in questions
        ]

    def metrics(self, mind: Mind) -> dict[str, float]:
        return self.script.read_metrics(mind.memory)


class PythonPlayer(Player):
    """`choose(observation, legal, luck)` returns a number, or one for each component.

    A class is instantiated once per seat and match, and the instance is called.
    """

    def __init__(self, entry: PlayerEntry, game: GameEntry, choose: Callable[..., Any]) -> None:
        super().__init__(entry, game, choice.COMPONENTS)
        self.width = len(self.space["sizes"])
        self.choose = choose

    async def think(self, questions: Sequence[Question]) -> Sequence[Sequence[float]]:
        return [self._ask(question) for question in questions]

    def _ask(self, question: Question) -> list[float]:
        mind = question.mind
        row = mind.preprocess(question.observation) if mind.preprocess else question.observation
        legal = [bool(flag) for flag in self.own_mask(question.legal)]
        try:
            if mind.memory is None:
                mind.memory = self.choose() if inspect.isclass(self.choose) else self.choose
            answer = mind.memory(row.tolist(), legal, question.luck)
            answer = answer.tolist() if hasattr(answer, "tolist") else answer
            outputs = [*map(float, answer if isinstance(answer, list | tuple) else [answer])]
            if len(outputs) != self.width:
                raise ValueError(f"it gave {len(outputs)} numbers, and an action has {self.width}")
        except Exception as error:
            return self.fail(mind, error)
        return outputs

"""Asks a user's function or class."""

import itertools
import math
from collections import Counter
from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from matchproof.errors import InputError
from matchproof.games.contract import GameEntry
from matchproof.games.user_code import load_attribute
from matchproof.players import choice
from matchproof.players.entries import PlayerEntry
from matchproof.players.hosting import AgentHost, Prompt, Reply
from matchproof.players.luck import decision_luck, match_seed
from matchproof.players.player import Player, PlayerState, Question
from matchproof.players.preprocessing import seen_parts


@dataclass
class _Seat:
    host: AgentHost
    agent: int


class PythonPlayer(Player):
    """Each seat that it holds at once has a host to itself, so a crash ends only one match."""

    stepwise, most_alive = True, 1

    def __init__(
        self, entry: PlayerEntry, game: GameEntry, root: Path, new_host: Callable[[], AgentHost]
    ) -> None:
        super().__init__(entry, game, choice.COMPONENTS)
        self.width = len(self.space["sizes"])
        self._root, self._new_host, self._agents = root, new_host, itertools.count()
        self._shapes = [(part["key"], part["shape"]) for part in seen_parts(game, self.steps)]
        self._load = Counter[AgentHost]()
        self.is_flat, self.refusal = self._add_host()

    async def think(self, questions: Sequence[Question]) -> Sequence[Sequence[float]]:
        return [self._ask(question) for question in questions]

    def close(self, state: PlayerState) -> None:
        seat, state.memory = state.memory, None
        if seat:
            self._load[seat.host] -= 1
            seat.host.call("end", seat.agent)

    def own_code(self) -> Callable[..., Any] | None:
        if "confined" in self.entry["code"]:
            raise InputError(
                f"{self.entry['name']} is confined, and this kind of study runs its players' code "
                "in its own process. If you trust it, give it entrant = false and no `confined`."
            )
        return load_attribute(self._root, self.entry["code"]["reference"]) if self.is_flat else None

    def _add_host(self) -> tuple[bool, str]:
        host = self._new_host()
        reply = host.call("load")
        if reply.fault == choice.ERROR:
            raise InputError(reply.trouble)
        if reply.fault:
            raise InputError(
                f"{self.entry['code']['reference']} failed as it loaded: {reply.trouble}. "
                "Mend it, or remove it from the players."
            )
        self._load[host] = 0
        loaded: tuple[bool, str] = reply.value
        return loaded

    def _ask(self, question: Question) -> list[float]:
        state = question.state
        state.fault = 0
        if state.memory is None:
            if all(self._load.values()) and len(self._load) < len(self.game["seats"]):
                self._add_host()
            host = min(self._load, key=self._load.__getitem__)
            self._load[host] += 1
            state.memory = _Seat(host, next(self._agents))
            seed = match_seed(self.entry, question.key)
            if (reply := host.call("begin", state.memory.agent, seed)).fault:
                return self._fail(state, reply)
        reply = state.memory.host.call("decide", state.memory.agent, self._prompt(question))
        state.seconds.append(reply.seconds)
        if reply.fault:
            return self._fail(state, reply)
        outputs: list[float] = reply.value
        if len(outputs) != self.width:
            trouble = f"it gave {len(outputs)} numbers, and an action has {self.width}"
            return self._fail(state, Reply(fault=choice.ERROR, trouble=trouble))
        if self.is_flat or self.action_map or question.board is None:
            return outputs
        return question.board.count_from_zero(question.seat, outputs)

    def _prompt(self, question: Question) -> Prompt:
        state, board = question.state, question.board
        row = state.preprocess(question.observation) if state.preprocess else question.observation
        given: Any = None
        if board and not self.is_flat and not state.preprocess:
            given = deepcopy(board.as_given(question.seat))
        legal = self.own_mask(question.legal)
        draws = decision_luck(self.entry, question.key, question.decision)
        return Prompt(row.tobytes(), given, self._shapes, legal, *draws, state.slack)

    def _fail(self, state: PlayerState, reply: Reply) -> list[float]:
        state.fault, state.trouble = reply.fault, reply.trouble
        state.fell_silent = reply.fell_silent
        return [math.nan] * self.width

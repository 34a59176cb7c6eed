"""OpenSpiel's games, played directly. Every chance outcome comes from the match's own draws."""

import importlib
import re
from bisect import bisect
from collections.abc import Hashable, Mapping, Sequence
from functools import partial
from itertools import accumulate
from typing import Any

from matchproof.bounds import MAX_STEPS
from matchproof.errors import InputError, suggest
from matchproof.games.adapters.makers import cannot_make
from matchproof.games.contract import GameEntry, Setup
from matchproof.games.draws import draw
from matchproof.games.scene import Scene, readout
from matchproof.games.scripts import Script
from matchproof.games.seats import require_seats
from matchproof.games.solving import BestReply, Odds
from matchproof.games.spaces import Action

_NAME = re.compile(r"(\w+)(\(.*\))?", re.DOTALL)
_CHESS = re.compile(r"((?:[1-8pnbrqkPNBRQK]+/)+[1-8pnbrqkPNBRQK]+) [wb] \S+ \S+ \d+ \d+")
_STAKES = {"IDENTICAL": "shared", "ZERO_SUM": "opposed", "CONSTANT_SUM": "opposed"}
_NO_TENSOR = "it has no observation or information tensor to show a player."
_MOST_LINES = 60


class SpielGame:
    """A seat observes its information state where the game has one, as OpenSpiel's learners do."""

    scripts: Sequence[Script] = ()

    def __init__(self, game_id: str, game: Any) -> None:
        kind = game.get_type()
        if objection := _objection(kind):
            raise InputError(f"{game_id} cannot be played: {objection}")
        require_seats(game_id, game.num_players())
        self._game, self._recalls = game, kind.provides_information_state_tensor
        shape = _tensor_shape(game, self._recalls)
        if not shape:
            raise InputError(f"{game_id} cannot be played: {_NO_TENSOR}")
        self.perfect_information: bool | None = kind.information.name == "PERFECT_INFORMATION"
        self.stakes = _STAKES.get(kind.utility.name)
        self.entry: GameEntry = {
            "id": game_id,
            "title": kind.long_name,
            "outcome": "return",
            "seats": [f"player_{seat}" for seat in range(game.num_players())],
            "observation": [{"key": "", "shape": shape, "dtype": "float32"}],
            "actions": {"kind": "discrete", "sizes": [game.num_distinct_actions()]},
            # Some games understate their length, and a match that was cut short would not pay out.
            "cap": min(2 * game.max_game_length(), MAX_STEPS),
            "opening": 0,
        }

    def corpus(self) -> Sequence[Setup]:
        return ()

    def setups_objection(self, corpus: Sequence[Setup]) -> str | None:
        return f"{self.entry['id']} takes no setups. Remove the key." if corpus else None

    def start(self, seed: int, setups: Sequence[Setup]) -> "SpielBoard":
        return SpielBoard(self.entry, self._game.new_initial_state(), self._recalls, seed)

    def best_reply(self, odds: Odds, by_wins: bool) -> BestReply:
        from matchproof.games.adapters.spiel_reply import solve

        return solve(self._game, self.entry, partial(_tensor, self._recalls), odds, by_wins)


def _tensor(recalls: bool, state: Any, seat: int) -> Sequence[float]:
    row: list[float] = (
        state.information_state_tensor(seat) if recalls else state.observation_tensor(seat)
    )
    return row


def _objection(kind: Any) -> str | None:
    if kind.dynamics.name == "MEAN_FIELD":
        return "it is a mean-field game, which has a population and no seats."
    if kind.chance_mode.name == "SAMPLED_STOCHASTIC":
        return "it samples its own chance, so a seed would not fix a match."
    if not (kind.provides_information_state_tensor or kind.provides_observation_tensor):
        return _NO_TENSOR
    return None


def _tensor_shape(game: Any, recalls: bool) -> list[int]:
    """Empty for a game that declares a tensor, and does not implement it."""
    import pyspiel

    try:
        return list(
            game.information_state_tensor_shape() if recalls else game.observation_tensor_shape()
        )
    except pyspiel.SpielError:
        return []


class SpielBoard:
    def __init__(self, entry: GameEntry, state: Any, recalls: bool, chance: int) -> None:
        self._entry, self._state, self._recalls = entry, state, recalls
        self._chance, self._draws = chance, 0
        self._seats = range(len(entry["seats"]))
        self._deal()

    def _deal(self) -> None:
        while self._state.is_chance_node():
            outcomes, odds = zip(*self._state.chance_outcomes(), strict=True)
            ends = list(accumulate(odds))
            luck = draw(self._chance, 0, self._draws) * ends[-1]
            self._state.apply_action(outcomes[bisect(ends, luck)])
            self._draws += 1

    def copy(self, chance: int) -> "SpielBoard":
        return SpielBoard(self._entry, self._state.clone(), self._recalls, chance)

    def position(self) -> Hashable:
        return tuple(self._state.history())

    def deciding(self) -> Sequence[int]:
        state = self._state
        if state.is_terminal():
            return ()
        if state.is_simultaneous_node():
            return [seat for seat in self._seats if state.legal_actions(seat)]
        return (state.current_player(),)

    def observe(self, seat: int) -> Sequence[float]:
        return _tensor(self._recalls, self._state, seat)

    def as_given(self, seat: int) -> None:
        return None

    def count_from_zero(self, seat: int, components: list[float]) -> list[float]:
        return components

    def legal(self, seat: int) -> bytes:
        flags = bytearray(self._entry["actions"]["sizes"][0])
        for action in self._state.legal_actions(seat):
            flags[action] = 1
        return bytes(flags)

    def step(self, actions: Sequence[Action]) -> None:
        if self._state.is_simultaneous_node():
            # A seat that does not decide has -1, which is OpenSpiel's word for that too.
            self._state.apply_actions(list(actions))
        else:
            self._state.apply_action(actions[self._state.current_player()])
        self._deal()

    def points(self) -> list[float]:
        return list(self._state.returns())

    def marks(self) -> bytes:
        return b""

    def truncated(self) -> bool:
        return False

    def metrics(self, seat: int) -> Mapping[str, float]:
        return {}

    def key_move(self, seat: int) -> int:
        return -1

    def scene(self) -> Scene:
        """The whole state, for an onlooker. No player is shown it."""
        text = str(self._state).expandtabs().strip("\n")
        # The chess games write a position as one line of Forsyth-Edwards notation.
        if position := _CHESS.fullmatch(text):
            squares = re.sub(r"\d", lambda empty: "·" * int(empty[0]), position[1])
            text = "\n".join(map(" ".join, squares.split("/")))
        return readout(text.splitlines()[-_MOST_LINES:], 100)

    def name_action(self, seat: int, action: Action) -> str:
        if seat not in self.deciding() or action not in self._state.legal_actions(seat):
            return f"action {action}"
        return str(self._state.action_to_string(seat, action)).strip()

    def narrate(self, actions: Sequence[Action]) -> list[str]:
        names = self._entry["seats"]
        told = [f"{names[at]} plays {self.name_action(at, actions[at])}." for at in self.deciding()]
        self.step(actions)
        return told

    def close(self) -> None:
        pass


def load_spiel(game_id: str, arguments: Mapping[str, Any], outcome: str | None) -> SpielGame:
    if outcome not in (None, "return"):
        raise InputError(f"{game_id} takes no outcome rule: its returns decide. Remove it.")
    written = _NAME.fullmatch(re.sub(r"\s*([(),=])\s*", r"\1", game_id.partition(":")[2]).strip())
    if not written:
        raise InputError(f'"{game_id}" names no game. Write openspiel:kuhn_poker(players=3), say.')
    try:
        game = SpielGame(game_id, _make(written[1], written[0], arguments))
    except InputError:
        raise
    except Exception as error:
        raise cannot_make(game_id, error) from error
    if outcome is None and game.stakes is None and len(game.entry["seats"]) == 2:
        raise InputError(
            f"{game_id} is a general-sum game: the seats' returns do not cancel out, so the higher "
            "one may not mean a win. Say what decides a match: set outcome in study.toml (or give "
            '--outcome) to "return". The higher return then wins; to rank by the size of returns '
            'instead, also set rank_by = "points".'
        )
    if arguments:
        game.entry["arguments"] = dict(arguments)
    return game


def _make(name: str, written: str, arguments: Mapping[str, Any]) -> Any:
    import pyspiel

    if name not in pyspiel.registered_names():
        # Those written in Python register themselves as they are imported.
        importlib.import_module("open_spiel.python.games")
    if name not in (known := pyspiel.registered_names()):
        hint = suggest(name, known)
        hint = hint if len(hint) < 200 else "pyspiel.registered_names() lists them."
        raise InputError(f'OpenSpiel has no game "{name}". {hint}')
    parameters = pyspiel.game_parameters_from_string(written)
    for key, value in arguments.items():
        if parameters.setdefault(key, value) != value:
            raise InputError(
                f"openspiel:{written} is given {key} = {value} in its arguments, which is not what "
                "its name says. Remove one of the two."
            )
    del parameters["name"]
    return pyspiel.load_game(name, parameters)

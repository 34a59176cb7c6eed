"""The exact best reply to a frozen player in an OpenSpiel game, by OpenSpiel's own algorithm."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import product
from typing import Any

from open_spiel.python import policy
from open_spiel.python.algorithms.best_response import BestResponsePolicy

from matchproof.games.contract import GameEntry
from matchproof.games.solving import BestReply, NotExactError, Odds
from matchproof.progress import progress

MAX_POSITIONS = 600_000
# OpenSpiel's search recurses several times for each move.
_MAX_DEPTH = 100
Look = Callable[[Any, int], Sequence[float]]


def solve(game: Any, entry: GameEntry, look: Look, odds: Odds, by_wins: bool) -> BestReply:
    """`look` gives a seat's observation in a state."""
    _require_solvable(game, entry)
    frozen, gains, moves = _FrozenPolicy(game, look, odds), [], dict[tuple[float, ...], int]()
    for seat in range(2):
        progress("Computing the best reply", seat, 2)
        response = _BestResponse(game, seat, frozen, by_wins)
        gains.append(float(response.value(game.new_initial_state())))
        for state, action in response.decisions():
            moves.setdefault(tuple(look(state, seat)), action)
    progress("Computing the best reply", 2, 2)
    return BestReply(
        gains, moves, 0.5 if by_wins else (game.max_utility() - game.min_utility()) / 2
    )


def _require_solvable(game: Any, entry: GameEntry) -> None:
    kind, name = game.get_type(), entry["id"]
    # OpenSpiel marks its games of imperfect recall only by their names.
    if not kind.provides_information_state_string or kind.short_name.endswith("_ir"):
        raise NotExactError(f"{name} does not say all that a seat has seen")
    if entry["opening"]:
        raise NotExactError("its matches begin with a drawn opening")
    # Level by level, and counting moves before making them, a large game shows itself soon.
    level, count = [(iter([game.new_initial_state()]), 0)], 1
    for _ in range(_MAX_DEPTH):
        states = ((state, steps) for children, steps in level for state in children)
        level = []
        for state, steps in (one for one in states if not one[0].is_terminal()):
            steps += not state.is_chance_node()
            if steps > entry["cap"]:
                raise NotExactError("the cap cuts some of its matches short")
            actions = state.legal_actions()
            if (count := count + len(actions)) > MAX_POSITIONS:
                raise NotExactError(f"{name} has over {MAX_POSITIONS:,} positions")
            level.append((_children(state, actions), steps))
        if not level:
            return
    raise NotExactError(f"a match of {name} can have {_MAX_DEPTH} moves or more")


def _children(state: Any, actions: Sequence[int]) -> Iterator[Any]:
    if not state.is_simultaneous_node():
        return map(state.child, actions)
    joint = product(*map(state.legal_actions, range(2)))
    return (policy.child(state, list(pair)) for pair in joint)


class _FrozenPolicy(policy.Policy):  # type: ignore[misc]
    def __init__(self, game: Any, look: Look, odds: Odds) -> None:
        super().__init__(game, [0, 1])
        self._look, self._odds = look, odds
        self._known: dict[tuple[tuple[float, ...], bytes], Mapping[int, float]] = {}

    def action_probabilities(self, state: Any, player_id: int | None = None) -> Mapping[int, float]:
        seat = state.current_player() if player_id is None else player_id
        position = tuple(self._look(state, seat)), bytes(state.legal_actions_mask(seat))
        if position not in self._known:
            self._known[position] = self._odds(*position)
        return self._known[position]


class _EveryAction(policy.Policy):  # type: ignore[misc]
    """The frozen player in one seat, and every legal action in the other. Where seats move at once,
    OpenSpiel reads the responder's actions from the policy too."""

    def __init__(self, frozen: _FrozenPolicy, responder: int) -> None:
        super().__init__(frozen.game, [0, 1])
        self._frozen, self._responder = frozen, responder

    def action_probabilities(self, state: Any, player_id: int | None = None) -> Mapping[int, float]:
        if player_id == self._responder:
            return dict.fromkeys(state.legal_actions(player_id), 1.0)
        return self._frozen.action_probabilities(state, player_id)


class _BestResponse(BestResponsePolicy):  # type: ignore[misc]
    """OpenSpiel's, with a match worth half its margin: of returns, or of wins."""

    def __init__(self, game: Any, seat: int, frozen: _FrozenPolicy, by_wins: bool) -> None:
        self._start, self._seat, self._by_wins = game.new_initial_state(), seat, by_wins
        super().__init__(game, seat, _EveryAction(frozen, seat))

    def value(self, state: Any) -> Any:
        if not state.is_terminal():
            return super().value(state)
        margin = state.player_return(self._seat) - state.player_return(1 - self._seat)
        return ((margin > 0) - (margin < 0) if self._by_wins else margin) / 2

    def decisions(self) -> Iterator[tuple[Any, int]]:
        """Each state in which it can come to move against the frozen player, with its action."""
        waiting = [self._start]
        while waiting:
            if (state := waiting.pop()).is_terminal():
                continue
            branches = [action for action, _ in self.transitions(state)]
            at_once = state.is_simultaneous_node()
            if at_once or state.current_player() == self._seat:
                best = self.best_response_action(state.information_state_string(self._seat))
                yield state, best
                branches = (
                    [one for one in branches if one[self._seat] == best] if at_once else [best]
                )
            waiting += [policy.child(state, action) for action in branches]

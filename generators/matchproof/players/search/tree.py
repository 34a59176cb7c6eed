"""The definition of a search, over any board that can be copied.

Each simulation copies the root with chance of its own, and plays down the tree. An action leads to
one node for each position that it has been seen to give, so chance branches as it is met.
"""

from collections.abc import Hashable, Sequence
from math import exp, inf, isfinite, log, sqrt
from typing import NamedTuple

from matchproof.games.draws import draw_from
from matchproof.games.lookahead import Imaginable
from matchproof.players.choice import IDLE
from matchproof.players.search import formulas
from matchproof.players.search.formulas import NOBODY, scaled_mean
from matchproof.players.search.task import Budget, Root, SearchResult, dirichlet


class Node:
    """Lists go by legal action."""

    def __init__(self, board: Imaginable, seat: int) -> None:
        self.seat = seat
        self.actions = _legal_actions(board, seat)
        self.count = 1
        self.visits = [0] * len(self.actions)
        self.totals = [0.0] * len(self.actions)
        self.priors: list[float] = []
        self.children: dict[tuple[int, Hashable], Node] = {}


class Leaf(NamedTuple):
    board: Imaginable
    node: Node


class Tree:
    def __init__(self, root: Root, budget: Budget, seats: int) -> None:
        self._root, self._budget, self._seats = root, budget, seats
        self._top = Node(root.board, _mover(root.board))
        self._low, self._high = (-1.0, 1.0) if seats == 2 else (inf, -inf)
        self._path: list[tuple[Node, int]] = []
        self._luck = 0

    def finding(self, width: int) -> SearchResult:
        visits, totals, top = [0] * width, [0.0] * width, self._top
        for at, action in enumerate(top.actions):
            visits[action], totals[action] = top.visits[at], top.totals[at]
        return SearchResult(visits, totals)

    def seek(self, simulation: int) -> Leaf | None:
        """The position that a network must judge next, unless the simulation ends the match.

        Simulation 0 only asks for the root's priors."""
        if simulation == 0:
            return Leaf(self._root.board, self._top)
        board, node = self._descend(simulation)
        if node is None:
            self._back_up(self._result(board))
        return Leaf(board, node) if node else None

    def expand(self, leaf: Leaf, outputs: Sequence[float]) -> None:
        """`outputs` has the network's policy, then its value."""
        (board, node), budget = leaf, self._budget
        node.priors = _priors([outputs[action] for action in node.actions], budget.gives_logits)
        if not isfinite(outputs[-1]):
            raise ValueError(formulas.NOT_FINITE)
        if node is not self._top:
            whose = node.seat if budget.value_seat < 0 else budget.value_seat
            points = board.points()[0] if self._seats == 1 else 0.0
            self._back_up(formulas.leaf_value(outputs[-1], self._seats, whose, points))
        elif share := budget.noise:
            noise = dirichlet(self._root.key, budget.alpha, len(node.actions))
            pairs = zip(node.priors, noise, strict=True)
            node.priors = [(1.0 - share) * prior + share * drawn for prior, drawn in pairs]

    def play_out(self, simulation: int) -> None:
        """One simulation, whose new position is judged by random play to the end."""
        board, _ = self._descend(simulation)
        for taken in range(len(self._path), self._root.horizon):
            if (seat := _mover(board)) == NOBODY:
                break
            actions = _legal_actions(board, seat)
            self._step(board, seat, actions[int(draw_from(self._luck, taken) * len(actions))])
        self._back_up(self._result(board))

    def _descend(self, simulation: int) -> tuple[Imaginable, Node | None]:
        """To a new node, or to the end of the match."""
        chance = formulas.imagined_chance(self._root.key, simulation)
        board, node = self._root.board.copy(chance), self._top
        self._path, self._luck = [], formulas.luck_key(chance)
        while True:
            at = self._by_puct(node) if node.priors else self._by_uct(node)
            self._path.append((node, at))
            self._step(board, node.seat, node.actions[at])
            seat = _mover(board) if len(self._path) < self._root.horizon else NOBODY
            if seat == NOBODY:
                return board, None
            if (key := (at, board.position())) not in node.children:
                child = node.children[key] = Node(board, seat)
                return board, child
            node = node.children[key]

    def _by_uct(self, node: Node) -> int:
        if node.count <= len(node.actions):
            untried = [at for at, visits in enumerate(node.visits) if not visits]
            return untried[int(draw_from(self._luck, len(self._path)) * len(untried))]
        low, high, exploration = self._low, self._high, self._budget.exploration
        parent = log(node.count)
        scores = [
            formulas.uct_score(scaled_mean(total, visits, low, high), visits, exploration, parent)
            for total, visits in zip(node.totals, node.visits, strict=True)
        ]
        return scores.index(max(scores))

    def _by_puct(self, node: Node) -> int:
        low, high, exploration = self._low, self._high, self._budget.exploration
        parent = sqrt(node.count)
        scores = [
            formulas.puct_score(scaled_mean(total, n, low, high), n, exploration, prior, parent)
            for total, n, prior in zip(node.totals, node.visits, node.priors, strict=True)
        ]
        return scores.index(max(scores))

    def _step(self, board: Imaginable, seat: int, action: int) -> None:
        actions = [IDLE] * self._seats
        actions[seat] = action
        board.step(actions)

    def _result(self, board: Imaginable) -> float:
        points = board.points()
        return formulas.duel_value(*points) if self._seats == 2 else points[0]

    def _back_up(self, value: float) -> None:
        self._low, self._high = min(self._low, value), max(self._high, value)
        for node, at in self._path:
            node.count += 1
            node.visits[at] += 1
            node.totals[at] += -value if node.seat else value


def _mover(board: Imaginable) -> int:
    deciding = board.deciding()
    if len(deciding) > 1:
        raise ValueError(formulas.AT_ONCE)
    return deciding[0] if deciding else NOBODY


def _legal_actions(board: Imaginable, seat: int) -> list[int]:
    if actions := [action for action, flag in enumerate(board.legal(seat)) if flag]:
        return actions
    raise ValueError(formulas.STUCK)


def _priors(given: list[float], logits: bool) -> list[float]:
    """Even, where the network gives nothing to any legal action."""
    if not all(output < inf for output in given):
        raise ValueError(formulas.NOT_FINITE)
    top = max(given)
    if top <= (-inf if logits else 0.0):
        return [1.0 / len(given)] * len(given)
    weights = [exp(output - top) if logits else max(output, 0.0) for output in given]
    # Python's own `sum` rounds differently from version to version.
    total = 0.0
    for weight in weights:
        total += weight
    return [weight / total for weight in weights]

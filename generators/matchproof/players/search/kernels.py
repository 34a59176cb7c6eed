"""`tree.py` again, over arrays, for Numba to compile with a game's rules. Tests hold them equal.

`compiler.load_kernels` replaces the placeholders below. Nodes and edges are named by their places
in arrays that all the trees share.
"""

from math import exp, inf, log, sqrt
from typing import Any, TypeAlias

from matchproof.games.draws import draw_from
from matchproof.players.choice import IDLE
from matchproof.players.search.formulas import (
    AT_ONCE,
    NOBODY,
    NOT_FINITE,
    STUCK,
    duel_value,
    imagined_chance,
    leaf_value,
    luck_key,
    puct_score,
    scaled_mean,
    uct_score,
)

__all__ = ["absorb", "gather", "plant", "play_out"]
MAKES_NO_ARRAYS = True

Array: TypeAlias = Any
Record: TypeAlias = Any
NONE = -1

decides: Any = None
observe: Any = None
step: Any = None
points: Any = None


def legal(state: Array, seat: int, action: int) -> bool:
    return True


def plant(
    seats: int, width: int, roots: Array, trees: Array, nodes: Array, edges: Array, states: Array
) -> None:
    for at in range(len(roots)):
        tree = trees[at]
        tree.top = tree.next_node = at * (len(nodes) // len(trees))
        tree.next_edge = at * (len(edges) // len(trees))
        tree.done = 0
        tree.low, tree.high = (-1.0, 1.0) if seats == 2 else (inf, -inf)
        tree.leaf = _add(tree, nodes, edges, states, roots[at], _mover(roots[at], seats), width)


def play_out(
    seats: int,
    width: int,
    simulations: int,
    exploration: float,
    trees: Array,
    nodes: Array,
    edges: Array,
    states: Array,
    state: Array,
    actions: Array,
    choices: Array,
) -> None:
    """Whole searches by random playouts. The last three arrays are room to work in."""
    for at in range(len(trees)):
        tree = trees[at]
        for simulation in range(1, simulations + 1):
            chance = imagined_chance(tree.key, simulation)
            luck = luck_key(chance)
            edge, taken = _descend(
                tree, nodes, edges, states, state, actions, width, chance, exploration, False
            )
            while taken < tree.horizon:
                seat = _mover(state, seats)
                if seat == NOBODY:
                    break
                count = 0
                for action in range(width):
                    choices[count] = action
                    count += 1 if legal(state, seat, action) else 0
                if count == 0:
                    raise ValueError(STUCK)
                actions[seat] = choices[int(draw_from(luck, taken) * count)]
                step(state, actions, chance)
                actions[seat] = IDLE
                taken += 1
            _back_up(tree, nodes, edges, edge, _result(state, seats))


def gather(
    seats: int,
    width: int,
    simulations: int,
    exploration: float,
    trees: Array,
    nodes: Array,
    edges: Array,
    states: Array,
    owners: Array,
    observations: Array,
    masks: Array,
    state: Array,
    actions: Array,
) -> int:
    """Takes each tree on to its next leaf, and adds a row for it. Returns how many there are."""
    rows = 0
    for at in range(len(trees)):
        tree = trees[at]
        if tree.leaf == tree.top:
            _load(state, states, tree.top)
        while tree.leaf == NONE and tree.done < simulations:
            tree.done += 1
            chance = imagined_chance(tree.key, tree.done)
            edge, _ = _descend(
                tree, nodes, edges, states, state, actions, width, chance, exploration, True
            )
            if tree.leaf == NONE:
                _back_up(tree, nodes, edges, edge, _result(state, seats))
        if tree.leaf == NONE:
            continue
        node = nodes[tree.leaf]
        tree.points = points(state, 0) if seats == 1 else 0.0
        observe(state, node.seat, observations[rows])
        if masks.shape[1]:
            for action in range(width):
                masks[rows, action] = 0.0
            for edge in range(node.first, node.end):
                masks[rows, edges[edge].action] = 1.0
        owners[rows] = at
        rows += 1
    return rows


def absorb(
    seats: int,
    value_seat: int,
    logits: bool,
    trees: Array,
    nodes: Array,
    edges: Array,
    owners: Array,
    policies: Array,
    values: Array,
) -> None:
    """Expands the leaves that `gather` found, by what the network made of them."""
    for row in range(len(values)):
        tree = trees[owners[row]]
        node, top, total = nodes[tree.leaf], -inf, 0.0
        if not abs(values[row]) < inf:
            raise ValueError(NOT_FINITE)
        for edge in range(node.first, node.end):
            # Multiplying makes it a double, as it is in Python.
            given = edges[edge].prior = 1.0 * policies[row, edges[edge].action]
            if not given < inf:
                raise ValueError(NOT_FINITE)
            top = max(top, given)
        even = top <= (-inf if logits else 0.0)
        for edge in range(node.first, node.end):
            given = edges[edge].prior
            edges[edge].prior = 1.0 if even else exp(given - top) if logits else max(given, 0.0)
            total += edges[edge].prior
        for edge in range(node.first, node.end):
            edges[edge].prior /= total
        whose = node.seat if value_seat < 0 else value_seat
        if node.via != NONE:
            value = leaf_value(1.0 * values[row], seats, whose, tree.points)
            _back_up(tree, nodes, edges, node.via, value)
        tree.leaf = NONE


def _descend(
    tree: Record,
    nodes: Array,
    edges: Array,
    states: Array,
    state: Array,
    actions: Array,
    width: int,
    chance: int,
    exploration: float,
    guided: bool,
) -> tuple[int, int]:
    """To a new node, which becomes the tree's leaf, or to the end of the match.

    Returns the last edge, and the steps taken."""
    at, taken, tree.leaf = tree.top, 0, NONE
    while True:
        node = nodes[at]
        if guided:
            edge = _by_puct(tree, node, edges, exploration)
        elif node.count <= node.end - node.first:
            edge = _untried(node, edges, draw_from(luck_key(chance), taken))
        else:
            edge = _by_uct(tree, node, edges, exploration)
        taken += 1
        if tree.certain and edges[edge].child != NONE:
            at = edges[edge].child
            continue
        if tree.certain or at == tree.top:
            _load(state, states, at)
        actions[node.seat] = edges[edge].action
        step(state, actions, chance)
        actions[node.seat] = IDLE
        seat = _mover(state, len(actions)) if taken < tree.horizon else NOBODY
        if seat == NOBODY:
            return edge, taken
        at = edges[edge].child
        while at != NONE and _differs(state, states, at):
            at = nodes[at].sibling
        if at == NONE:
            at = _add(tree, nodes, edges, states, state, seat, width)
            nodes[at].via, nodes[at].sibling = edge, edges[edge].child
            edges[edge].child = tree.leaf = at
            return edge, taken


def _add(
    tree: Record, nodes: Array, edges: Array, states: Array, state: Array, seat: int, width: int
) -> int:
    at: int = tree.next_node
    node, end = nodes[at], tree.next_edge
    node.seat, node.count, node.first, node.via, node.sibling = seat, 1, end, NONE, NONE
    for action in range(width):
        if legal(state, seat, action):
            edge = edges[end]
            edge.action, edge.node, edge.child, edge.visits, edge.total = action, at, NONE, 0, 0.0
            end += 1
    if end == node.first:
        raise ValueError(STUCK)
    node.end = tree.next_edge = end
    tree.next_node += 1
    for column in range(len(state)):
        states[at, column] = state[column]
    return at


def _untried(node: Record, edges: Array, luck: float) -> int:
    left = int(luck * (node.end - node.first - node.count + 1))
    for edge in range(node.first, node.end):
        if edges[edge].visits == 0:
            if left == 0:
                return edge
            left -= 1
    return NONE


def _by_uct(tree: Record, node: Record, edges: Array, exploration: float) -> int:
    best, top, parent = int(node.first), -inf, log(1.0 * node.count)
    for at in range(node.first, node.end):
        edge = edges[at]
        mean = scaled_mean(edge.total, edge.visits, tree.low, tree.high)
        score = uct_score(mean, edge.visits, exploration, parent)
        if score > top:
            best, top = at, score
    return best


def _by_puct(tree: Record, node: Record, edges: Array, exploration: float) -> int:
    best, top, parent = int(node.first), -inf, sqrt(1.0 * node.count)
    for at in range(node.first, node.end):
        edge = edges[at]
        mean = scaled_mean(edge.total, edge.visits, tree.low, tree.high)
        score = puct_score(mean, edge.visits, exploration, edge.prior, parent)
        if score > top:
            best, top = at, score
    return best


def _back_up(tree: Record, nodes: Array, edges: Array, last: int, value: float) -> None:
    tree.low, tree.high = min(tree.low, value), max(tree.high, value)
    while last != NONE:
        edge = edges[last]
        node = nodes[edge.node]
        node.count += 1
        edge.visits += 1
        edge.total += -value if node.seat else value
        last = node.via


def _load(state: Array, states: Array, at: int) -> None:
    for column in range(len(state)):
        state[column] = states[at, column]


def _differs(state: Array, states: Array, at: int) -> bool:
    found = False
    for column in range(len(state)):
        found |= state[column] != states[at, column]
    return found


def _mover(state: Array, seats: int) -> int:
    if seats == 2 and decides(state, 1):
        if decides(state, 0):
            raise ValueError(AT_ONCE)
        return 1
    return 0 if decides(state, 0) else NOBODY


def _result(state: Array, seats: int) -> float:
    first: float = 1.0 * points(state, 0)
    return duel_value(first, 1.0 * points(state, 1)) if seats == 2 else first

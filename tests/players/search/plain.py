"""UCT and PUCT as the papers give them, recursively, on a connect four of their own.

Only the draws are shared with the package, since equal visits need equal playouts.
"""

from math import exp, log, sqrt

from matchproof.games.draws import SEAT_STREAM, draw, stream_key

LINES = [
    frozenset((column + right * n, row + up * n) for n in range(4))
    for column in range(7)
    for row in range(6)
    for right, up in ((1, 0), (0, 1), (1, 1), (1, -1))
    if column + 3 * right < 7 and 0 <= row + 3 * up < 6
]


def discs(moves, seat):
    return {(one, moves[:at].count(one)) for at, one in enumerate(moves) if at % 2 == seat}


def open_columns(moves):
    return [column for column in range(7) if moves.count(column) < 6]


def ending(moves, cap=42):
    """For the seat to move, which has lost or drawn; None while the game goes on."""
    theirs = discs(moves, 1 - len(moves) % 2)
    if any(line <= theirs for line in LINES):
        return -1
    return 0 if len(moves) == cap else None


def observation(moves):
    sides = discs(moves, len(moves) % 2), discs(moves, 1 - len(moves) % 2)
    return [(x, y) in side for y in range(5, -1, -1) for x in range(7) for side in sides]


def puct_visits(root, network, simulations, c_puct, cap=42):
    priors, visits, totals = {}, {}, {}

    def simulate(moves):
        if (over := ending(moves, cap)) is not None:
            return over
        if moves not in priors:
            logits, value = network(observation(moves))
            odds = {column: exp(logits[column]) for column in open_columns(moves)}
            priors[moves] = {column: odds[column] / sum(odds.values()) for column in odds}
            visits[moves], totals[moves] = [0] * 7, [0.0] * 7
            return value
        p, n, w = priors[moves], visits[moves], totals[moves]
        reach = c_puct * sqrt(1 + sum(n))
        move = max(p, key=lambda a: w[a] / max(n[a], 1) + reach * p[a] / (1 + n[a]))
        value = -simulate((*moves, move))
        n[move] += 1
        w[move] += value
        return value

    for _ in range(1 + simulations):
        simulate(root)
    return visits[root]


def uct_visits(root, key, simulations, c, cap=42):
    visits, totals = {root: [0] * 7}, {root: [0] * 7}

    def any_of(columns, moves):
        return columns[int(draw(chance, SEAT_STREAM, len(moves) - len(root)) * len(columns))]

    def play_out(moves):
        over = ending(moves, cap)
        return -play_out((*moves, any_of(open_columns(moves), moves))) if over is None else over

    def simulate(moves):
        if moves not in visits or ending(moves, cap) is not None:
            visits[moves], totals[moves] = [0] * 7, [0] * 7
            return play_out(moves)
        n, w, columns = visits[moves], totals[moves], open_columns(moves)
        if untried := [column for column in columns if not n[column]]:
            move = any_of(untried, moves)
        else:
            move = max(columns, key=lambda a: w[a] / n[a] + c * sqrt(log(1 + sum(n)) / n[a]))
        value = -simulate((*moves, move))
        n[move] += 1
        w[move] += value
        return value

    for simulation in range(1, simulations + 1):
        chance = stream_key(key, simulation)
        simulate(root)
    return visits[root]

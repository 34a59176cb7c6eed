"""The arithmetic of a search. Numba compiles this file as it stands, so both searches share it.

UCT is from Kocsis and Szepesvári (2006), and PUCT from Silver and others (2017). A value is the
first seat's, from −1 to 1 where there are two seats, and its points where there is one.
"""

from math import sqrt

from matchproof.games.draws import SEAT_STREAM, stream_key

NOBODY = -1
AT_ONCE = "both seats move at once, which a search cannot follow"
STUCK = "a seat must decide with no legal action"
NOT_FINITE = "the network gave NaN or infinity"


def imagined_chance(key: int, simulation: int) -> int:
    """What takes the place of the match's seed in one simulation."""
    return stream_key(key, simulation)


def luck_key(chance: int) -> int:
    """For the search's own draws in that simulation, one for each step."""
    return stream_key(chance, SEAT_STREAM)


def duel_value(first: float, second: float) -> float:
    return 1.0 if first > second else -1.0 if first < second else 0.0


def leaf_value(given: float, seats: int, whose: int, points: float) -> float:
    """From a value head, which speaks for the seat `whose`; alone, of the points still to come."""
    if seats == 1:
        return points + given
    clipped = max(-1.0, min(1.0, given))
    return clipped if whose == 0 else -clipped


def scaled_mean(total: float, visits: int, low: float, high: float) -> float:
    """From −1 to 1, by the range of the values met so far. An untried action counts as 0."""
    if visits == 0 or high <= low:
        return 0.0
    return (total / visits - 0.5 * (low + high)) * (2.0 / (high - low))


def uct_score(mean: float, visits: int, exploration: float, log_parent: float) -> float:
    return mean + exploration * sqrt(log_parent / visits)


def puct_score(
    mean: float, visits: int, exploration: float, prior: float, root_parent: float
) -> float:
    return mean + exploration * prior * root_parent / (visits + 1)

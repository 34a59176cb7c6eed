"""A scripted player for the orchard."""

from collections.abc import Sequence

from matchproof.games.orchard.rules import DOWN, RIGHT
from matchproof.games.scripts import Script


def direct(
    observation: Sequence[float], legal: Sequence[int], luck: float, memory: list[float]
) -> int:
    is_fox = observation[8] > 0
    best, least = 0, 1e9
    for turn in range(5):
        action = (turn + int(5 * luck)) % 5
        cost = _distance(observation, 4 if is_fox else 2, action)
        if is_fox:
            nearest = min(_distance(observation, 0, action), _distance(observation, 2, action))
            cost += 10 * max(0.0, 2 - nearest)
        if action == 0:
            cost += 1.5
        if legal[action] and cost < least:
            best, least = action, cost
    return best


def _distance(observation: Sequence[float], at: int, action: int) -> float:
    return abs(4 * observation[at] - RIGHT[action]) + abs(4 * observation[at + 1] - DOWN[action])


PLAYERS = (
    Script(
        "direct",
        "As a hound, heads for the fox. As the fox, heads for the apple but keeps out of reach.",
        direct,
    ),
)

"""What a search is asked, and what it finds."""

from collections.abc import Sequence
from math import log, sqrt
from statistics import NormalDist
from typing import NamedTuple

from matchproof.games.draws import draw_from, stream_key
from matchproof.games.lookahead import Imaginable

# Simulations are numbered from 1.
_NOISE_STREAM = 0
_NORMAL = NormalDist()


class Budget(NamedTuple):
    simulations: int
    exploration: float
    noise: float = 0.0
    """The share of the root's priors that is drawn at random."""
    alpha: float = 0.3
    value_seat: int = -1
    """The seat for which the value head speaks, unless that is the one to move."""
    gives_logits: bool = True


class Root(NamedTuple):
    board: Imaginable
    key: int
    """Of all the search's draws."""
    horizon: int
    """The steps that are left before the cap."""


class SearchResult(NamedTuple):
    """Lists go by action. Values are those of the seat that searched."""

    visits: Sequence[int]
    totals: Sequence[float]

    @property
    def best(self) -> int:
        """The most visited action; among equals, the one that did best, then the first."""
        return max(range(len(self.visits)), key=lambda at: (self.visits[at], self.totals[at]))

    @property
    def value(self) -> float:
        return self.totals[self.best] / self.visits[self.best]


def dirichlet(key: int, alpha: float, count: int) -> list[float]:
    noise = stream_key(key, _NOISE_STREAM)
    gammas = [_gamma(stream_key(noise, at), alpha) for at in range(count)]
    total = 0.0
    for gamma in gammas:
        total += gamma
    return [gamma / total for gamma in gammas]


def _gamma(key: int, alpha: float) -> float:
    """Marsaglia and Tsang (2000), for alpha + 1, then scaled down to alpha."""
    d, at = alpha + 2 / 3, 1
    while True:
        normal = _NORMAL.inv_cdf(draw_from(key, at))
        v = (1 + normal / sqrt(9 * d)) ** 3
        if v > 0 and log(draw_from(key, at + 1)) < normal * normal / 2 + d - d * v + d * log(v):
            return float(d * v * draw_from(key, 0) ** (1 / alpha)) + 1e-300
        at += 2

"""A race on arrays: how long each round is, who leaves after it, and when the best are settled.

In a sweep, each contender meets every opponent once, and no player meets two on the same seed. So
a sweep gives every contender its score against the whole field, from independent seeds. A meeting
of two contenders counts for both, and the spread between opponents is never taken for noise.

Each difference of two scores has an upper bound that holds at every look at once. It comes from the
t test's mixture martingale (Lai, 1976), with each place in the sweep as a stratum. A player leaves
once its bound over every leader is below the margin, as in Kim and Nelson's (2001) procedure.

Where the best lead by the margin, a race goes wrong only if one of them is bounded too low against
one of the others. So the error rate is shared among just those pairs. Other fields are simulated.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from matchproof.stats.estimate import ALPHA, Flags, Floats, best_first
from matchproof.stats.interval import NOISE, Interval, around, interval

Places = NDArray[np.intp]
MARGIN = 0.02
FIRST_LOOK = 30
"""The fewest seeds on which anything is decided."""
FEWEST_SWEEPS = 2
"""One sweep shows no variance."""
_GROWTH = 1 / 6
# The mixture's prior is worth this many seeds. The bound is near its tightest from 3 to 300 times
# as many.
_PRIOR_SEEDS = 32
# Two imaginary results, each a whole range away, keep a bound open where none has varied yet.
_PADDING = 2


class Meetings(NamedTuple):
    """Who meets whom in one sweep. A player that plays alone is its own opponent."""

    player: Places
    opponent: Places
    place: Places
    """Which of the sweep's seeds they play."""


@dataclass(frozen=True)
class RaceField:
    """The players by number: first those that are ranked, and then the baselines."""

    ranked: int
    baselines: int = 0
    rivals: bool = True
    """Whether ranked players meet each other."""
    alone: bool = False
    """Whether each plays by itself, baselines too."""
    lineups: int = 2
    """The matches in one meeting."""

    @property
    def size(self) -> int:
        return self.ranked + self.baselines

    @property
    def opponents(self) -> int:
        """The meetings that a contender has in a sweep."""
        return 1 if self.alone else self.baselines + (self.ranked - 1 if self.rivals else 0)

    @property
    def seeds(self) -> int:
        """The seeds in a sweep."""
        return 1 if self.alone else self._rival_seeds + self.baselines

    @property
    def starters(self) -> Flags:
        """Those that the first round scores."""
        return np.arange(self.size) < (self.size if self.alone else self.ranked)

    def meetings(self, contenders: Flags) -> Meetings:
        """Those of a sweep in which at least one player is a contender."""
        every = self._round_robin
        wanted = contenders[every.player] | contenders[every.opponent]
        return Meetings(*(column[wanted] for column in every))

    def matches(self, contenders: int) -> int:
        """The matches in a sweep of so many contenders."""
        shared = math.comb(contenders, 2) if self.rivals and not self.alone else 0
        return self.lineups * (contenders * self.opponents - shared)

    @property
    def _rival_seeds(self) -> int:
        return self.ranked - 1 + self.ranked % 2 if self.rivals else 0

    @cached_property
    def _round_robin(self) -> Meetings:
        if self.alone:
            players = np.arange(self.size, dtype=np.intp)
            return Meetings(players, players, np.zeros_like(players))
        player, opponent = np.triu_indices(self.size, 1)
        met = (player < self.ranked) & (self.rivals | (opponent >= self.ranked))
        player, opponent, odd = player[met], opponent[met], self._rival_seeds
        # The circle method: of an even field, the last player meets whoever would sit a seed out.
        among = np.where(opponent < odd, player + opponent, 2 * player) % max(odd, 1)
        place = np.where(opponent < self.ranked, among, odd + opponent - self.ranked)
        return Meetings(player, opponent, place)


@dataclass(frozen=True)
class RaceGoal:
    find: int
    within: float | None
    """None takes `MARGIN` of the range of results: of wins, or of the first round's points."""
    matches: int
    """The most that its rounds may take."""
    sweeps: int
    """The most that there are seeds for."""
    by_wins: bool = True
    """Whether results lie between 0 and 1."""


def critical_t(seeds: int, df: int, alpha: float) -> float:
    """A t statistic that chance passes upward with probability `alpha`, however often one looks.

    It is where the mixture's likelihood ratio reaches 1 / (2 alpha), or infinite if it never can.
    """
    shrink = _PRIOR_SEEDS / (seeds + _PRIOR_SEEDS)
    root = math.pow(4 * alpha**2 * shrink, 1 / (df + 1))
    return math.sqrt(df * (1 - root) / (root - shrink)) if df and root > shrink else math.inf


class Race:
    """Ask `next_sweeps` how much to play, give the results to `observe`, and ask again."""

    def __init__(self, field: RaceField, goal: RaceGoal) -> None:
        self.field, self.goal, size = field, goal, field.size
        self.contenders = field.starters
        self.within = goal.within or MARGIN
        self.sweeps = self.matches = 0
        self.scores: Floats = np.zeros(size)
        """Each player's mean result, over the rounds in which it was a contender."""
        self._bounds: Floats = np.full((size, size), np.inf)
        """The upper bound of each row's score less each column's: the least of any look."""
        self._reach = np.full(size, np.inf)
        self._least, self._most = np.full(size, np.inf), np.full(size, -np.inf)
        # Sums are taken from the first sweep's results, so that large points lose no precision.
        self._origin, self._sums = np.zeros((2, field.seeds, size))
        self._products = np.zeros((size, size))

    @property
    def leaders(self) -> list[int]:
        """The `find` contenders with the highest scores, the highest first."""
        running = np.flatnonzero(self.contenders[: self.field.ranked])
        return [int(running[at]) for at in best_first(self.scores[running])[: self.goal.find]]

    @property
    def settled(self) -> bool:
        return int(self.contenders.sum()) == self.goal.find

    def most_ahead_of(self, others: Sequence[int]) -> Floats:
        """The most by which each player could lead any of the `find` that it leads least."""
        return np.sort(self._bounds[:, [*others]], axis=1)[:, self.goal.find - 1]

    def is_within(self, leads: Floats) -> Flags:
        """Whether each lead is below the margin, and by more than rounding."""
        return np.asarray(leads < self.within - NOISE * float(np.abs(self.scores).max()))

    def score(self, player: int) -> Interval:
        """A player's score, with a 95% interval that holds whenever it left."""
        value, reach = float(self.scores[player]), float(self._reach[player])
        if self.goal.by_wins:
            return interval(value, max(0.0, value - reach), min(1.0, value + reach))
        return around(value, reach if 0 < reach < math.inf else None)

    def next_sweeps(self) -> int:
        """The length of the next round, or 0 if the race is over."""
        if self.settled:
            return 0
        first = max(FEWEST_SWEEPS, math.ceil(FIRST_LOOK / self.field.seeds))
        wanted = max(first - self.sweeps, math.ceil(_GROWTH * self.sweeps))
        return min(wanted, self.affordable_sweeps, self.goal.sweeps - self.sweeps)

    @property
    def affordable_sweeps(self) -> int:
        return (self.goal.matches - self.matches) // self.field.matches(int(self.contenders.sum()))

    def observe(self, results: Floats) -> None:
        """Take a round's results, and drop the players that can no longer lead by the margin.

        `results` go by sweep, then by the contenders' meetings, then by player and opponent.
        """
        field, playing = self.field, np.flatnonzero(self.contenders)
        met = field.meetings(self.contenders)
        table = np.full((len(results), field.seeds, field.size), np.nan)
        table[:, met.place, met.opponent] = results[..., -1]
        table[:, met.place, met.player] = results[..., 0]
        if not (self.sweeps or self.goal.within or self.goal.by_wins):
            self.within = float(f"{MARGIN * (np.ptp(results) or 1):.2g}")
        self._add(playing, table[..., playing])
        self.matches += len(results) * field.matches(len(playing))
        self._look(playing)
        leaders = self.leaders
        self.contenders = self.contenders & ~self.is_within(self.most_ahead_of(leaders))
        self.contenders[field.ranked :] = False
        self.contenders[leaders] = True

    def _add(self, playing: Places, results: Floats) -> None:
        """`results` go by sweep, seed and contender. One that sits a seed out has NaN there."""
        self._least[playing] = np.minimum(self._least[playing], np.nanmin(results, axis=(0, 1)))
        self._most[playing] = np.maximum(self._most[playing], np.nanmax(results, axis=(0, 1)))
        results = np.nan_to_num(results)
        if not self.sweeps:
            self._origin[:, playing] = results[0]
        results -= self._origin[:, playing]
        self._sums[:, playing] += results.sum(axis=0)
        rows = results.reshape(-1, len(playing))
        self._products[np.ix_(playing, playing)] += rows.T @ rows
        self.sweeps += len(results)

    def _look(self, playing: Places) -> None:
        field, among, sums = self.field, np.ix_(playing, playing), self._sums[:, playing]
        scores = (self._origin[:, playing] + sums / self.sweeps).sum(axis=0) / field.opponents
        self.scores[playing] = scores
        products = self._products[among] - sums.T @ sums / self.sweeps
        own = np.diag(products)
        least, most = self._least[playing], self._most[playing]
        ranges = np.maximum.outer(most, most) - np.minimum.outer(least, least)
        if self.goal.by_wins:
            ranges = np.ones_like(ranges)
        self._reach[playing] = self._half_widths(own, np.diag(ranges), ALPHA / 2)
        if self.sweeps * field.seeds >= FIRST_LOOK:
            pairs = self.goal.find * (field.ranked - self.goal.find)
            squares = np.add.outer(own, own) - 2 * products
            reach = self._half_widths(squares, ranges, ALPHA / pairs)
            bounds = np.subtract.outer(scores, scores) + reach
            self._bounds[among] = np.minimum(self._bounds[among], bounds)

    def _half_widths(self, squares: Floats, ranges: Floats, alpha: float) -> Floats:
        """From sums of squares about each stratum's own mean."""
        seeds, df = self.sweeps * self.field.seeds, (self.sweeps - 1) * self.field.seeds
        if math.isinf(critical := critical_t(seeds, df, alpha)):
            return np.full_like(squares, np.inf)
        variances = (np.maximum(squares, 0) + _PADDING * ranges**2) / df
        return critical * np.sqrt(seeds * variances) / (self.sweeps * self.field.opponents)

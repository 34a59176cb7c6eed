"""A player's strength, and its lead over another: in Elo, or by the baselines."""

from collections.abc import Sequence

import numpy as np

from matchproof.kinds.league.scoring import LeagueTable
from matchproof.stats.elo import EloFit
from matchproof.stats.estimate import Floats
from matchproof.stats.interval import Interval
from matchproof.stats.league import Estimates
from matchproof.stats.quantiles import Quantiles
from matchproof.stats.tally import tally


class MeanStrength:
    """The mean score against the baselines, or the mean points of a player that plays alone."""

    def __init__(self, table: LeagueTable) -> None:
        self._table = table
        self.values = table.strengths.mean(axis=0)

    def measure(self, others: Sequence[int], quantiles: Quantiles) -> list[Interval]:
        return self._table.means().intervals(quantiles)

    def leads(self, players: Sequence[int], other: int) -> Estimates:
        return self._table.differences(players, [other] * len(players))


class EloStrength:
    def __init__(self, table: LeagueTable, anchor: str) -> None:
        names, scores = table.fixtures.names, table.matches
        labels = np.arange(len(scores))[:, None, None], table.players, table.opponents
        columns = np.broadcast_arrays(labels[0], labels[1][:, None], labels[2][:, None], scores)
        self._fit = EloFit(tally(names, *(column.ravel() for column in columns)))
        self._anchor, self._blocks = names.index(anchor), len(scores)
        self._repeats = table.mostly_repeats
        self._variances: dict[int, Floats] = {}
        self.values = self._fit.above(self._anchor)

    def measure(self, others: Sequence[int], quantiles: Quantiles) -> list[Interval]:
        """`others` are all that `leads` will be asked about, since one jackknife serves them."""
        anchors = sorted({self._anchor, *others})
        if not self._repeats and (variances := self._fit.variances(anchors)) is not None:
            self._variances = dict(zip(anchors, variances, strict=True))
        ratings = self._fit.ratings(self._anchor, self._variances.get(self._anchor), quantiles)
        return [rating["elo"] for rating in ratings.values()]

    def leads(self, players: Sequence[int], other: int) -> Estimates:
        gaps = self.values[[*players]] - self.values[other]
        variances = self._variances.get(other, np.full(self.values.size, np.nan))[[*players]]
        return Estimates(gaps, gaps, np.sqrt(np.maximum(variances, 0)), self._blocks)

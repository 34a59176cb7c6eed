"""Turns a league's records into each meeting's score on each seed, and each player's strength."""

from collections.abc import Sequence

import numpy as np

from matchproof.kinds.league.design import LeagueProtocol
from matchproof.kinds.league.schedule import Fixtures, Meeting
from matchproof.stats.elo import EloFit
from matchproof.stats.estimate import Floats, Ints
from matchproof.stats.interval import Interval
from matchproof.stats.league import Estimates, Truths, amounts, shares
from matchproof.stats.quantiles import Quantiles
from matchproof.stats.tally import tally
from matchproof.store.formats import Record
from matchproof.studies.results import forfeits_of, game_of, settle_forfeits


class LeagueTable:
    """Arrays go by seed, then by meeting or by player. Within a seed, records are in the order of
    the schedule."""

    def __init__(
        self,
        protocol: LeagueProtocol,
        records: Sequence[Record],
        meetings: Sequence[Meeting] | None = None,
    ) -> None:
        self.fixtures = fixtures = Fixtures(protocol)
        self.meetings = list(fixtures.meetings() if meetings is None else meetings)
        self.by_wins = protocol["design"]["rank_by"] == "wins"
        self.lines = _by_seed(records, len(self.meetings), len(fixtures.lineups))
        sides = side_results(fixtures, self.by_wins, records, self.lines)
        self.matches: Floats = sides[..., 0]
        """The player's result in each lineup."""
        self.leads = (self.matches if self.by_wins else self.matches - sides[..., -1]).mean(axis=2)
        self.scores: Floats = self.matches.mean(axis=2)
        self.repeats: Truths = np.array(
            [_repeats(records, one) for one in self.lines.swapaxes(0, 1)]
        )
        """Every seed gave the same games, which is one observation."""
        self.players, self.opponents = np.array(self.meetings, dtype=np.int64).T
        self.strengths, self._still = self._against_baselines()

    @property
    def mostly_repeats(self) -> bool:
        """Whether most meetings only repeat one game. Meetings of two checkpoints decide, if there
        are any."""
        among = self.repeats[self.opponents >= self.fixtures.first]
        return bool((among if among.size else self.repeats).mean() > 0.5)

    @property
    def even(self) -> float:
        """What `head_to_head` or `differences` gives for equals."""
        return 0.5 if self.by_wins and self.fixtures.rivals else 0.0

    def results(self) -> Estimates:
        """The estimated result of each meeting."""
        return (shares if self.by_wins else amounts)(self.scores, self.repeats)

    def head_to_head(self, meetings: Sequence[int]) -> Estimates:
        """The score where wins count, and else the margin."""
        leads, repeats = self.leads[:, meetings], self.repeats[[*meetings]]
        return shares(leads, repeats) if self.by_wins else amounts(leads, repeats, gaps=True)

    def means(self) -> Estimates:
        """The estimated mean strength of each player."""
        return (shares if self.by_wins else amounts)(self.strengths, self._still)

    def differences(self, players: Sequence[int], others: Sequence[int]) -> Estimates:
        """Each player's lead over its counterpart in `others`, from their strengths seed by
        seed."""
        gaps = self.strengths[:, players] - self.strengths[:, others]
        return amounts(gaps, self._still[[*players]] & self._still[[*others]], gaps=True)

    def _against_baselines(self) -> tuple[Floats, Truths]:
        """Each player's score against the baselines on each seed, or its points if it plays
        alone."""
        fixtures = self.fixtures
        counted = np.flatnonzero((self.opponents < fixtures.first) | fixtures.alone)
        totals = np.zeros((len(fixtures.names), len(self.scores)))
        np.add.at(totals, self.players[counted], self.scores.T[counted])
        still = np.ones(len(fixtures.names), dtype=bool)
        still[self.players[counted][~self.repeats[counted]]] = False
        return totals.T / (1 if fixtures.alone else fixtures.first), still


def side_results(
    fixtures: Fixtures, by_wins: bool, records: Sequence[Record], lines: Ints
) -> Floats:
    """For `lines` by seed, meeting and lineup: the player's result, and then any opponent's."""
    points = np.array([record["points"] for record in records], dtype=np.float64)[lines]
    faults, held = forfeits_of(records)[lines], np.array(fixtures.lineups)
    sides = [held] if fixtures.alone else [held, ~held]
    forfeits = np.stack([(faults & side).any(axis=3) for side in sides], axis=3)
    if by_wins:
        wins = _wins(points, held, forfeits)
        return np.stack([wins, 1 - wins], axis=3)
    means = np.stack([(points * side).sum(axis=3) / side.sum(axis=1) for side in sides], axis=3)
    flat = (array.reshape(-1, len(sides)) for array in (means, forfeits))
    return settle_forfeits(*flat).reshape(means.shape)


def _by_seed(records: Sequence[Record], meetings: int, lineups: int) -> Ints:
    seeds = np.array([record["seed"] for record in records], dtype=np.int64)
    _, block, counts = np.unique(seeds, return_inverse=True, return_counts=True)
    order = np.argsort(seeds, kind="stable")
    complete = order[(counts == meetings * lineups)[block[order]]]
    if not complete.size:
        raise ValueError("no seed has all its matches")
    return np.asarray(complete.reshape(-1, meetings, lineups))


def _wins(points: Floats, held: Truths, forfeits: Truths) -> Floats:
    """Score each match by the share of pairs of seats, one from each player, in which ours is
    ahead."""
    signs = np.zeros(points.shape[:3])
    for lineup, own in enumerate(held):
        theirs = points[:, :, lineup, ~own]
        for seat in np.flatnonzero(own):
            signs[..., lineup] += np.sign(points[:, :, lineup, [seat]] - theirs).mean(axis=2)
    conceded = forfeits[..., 1].astype(np.float64) - forfeits[..., 0]
    results = np.where(forfeits.any(axis=3), conceded, signs / held.sum(axis=1))
    return np.asarray((1 + results) / 2)


def _repeats(records: Sequence[Record], lines: Ints) -> bool:
    first = [game_of(records[line]) for line in lines[0]]
    return len(lines) > 1 and all(
        [game_of(records[line]) for line in row] == first for row in lines[1:]
    )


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

"""One player against another, games that repeat, and cycles among clear wins."""

from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from matchproof.stats.estimate import NOISE, Estimate, padded_interval, sample
from matchproof.stats.quantiles import Quantiles
from matchproof.stats.tally import Tally


@dataclass(frozen=True)
class Matchup:
    score: Estimate
    pairs: int
    pentanomial: tuple[int, ...] | None
    """How many pairs scored 0, ¼, ½, ¾ and 1. None if any scored something else."""

    def swapped(self) -> "Matchup":
        """The same matchup from the other player's side."""
        low, high = self.score.low, self.score.high
        score = Estimate(
            1 - self.score.value,
            None if high is None else 1 - high,
            None if low is None else 1 - low,
        )
        return Matchup(score, self.pairs, self.pentanomial and self.pentanomial[::-1])


@dataclass(frozen=True)
class Repetition:
    distinct_games: int
    repeats: bool
    """Several blocks, all of the same games: one observation, which allows no interval."""


@dataclass(frozen=True)
class Cycles:
    count: int
    triples: tuple[tuple[int, int, int], ...]
    """The first few: each beats the next and the last beats the first, which has least index."""


def matchup(pair_scores: ArrayLike, quantiles: Quantiles, *, repeats: bool = False) -> Matchup:
    """From a player's score on each seed, both sides averaged."""
    scores = sample(pair_scores)
    score = Estimate(float(scores.mean())) if repeats else padded_interval(scores, quantiles)
    quarters = np.rint(4 * scores).astype(np.int64)
    if np.abs(4 * scores - quarters).max() > NOISE:
        return Matchup(score, scores.size, None)
    return Matchup(score, scores.size, tuple(np.bincount(quarters, minlength=5).tolist()))


def matchups(
    results: Tally, quantiles: Quantiles, repeating: Collection[tuple[int, int]] = ()
) -> dict[tuple[int, int], Matchup]:
    """Every pairing that met, keyed (i, j) with i < j, from i's side.

    The pairings in `repeating`, named in either order, get no interval.
    """
    repeated = {(min(pairing), max(pairing)) for pairing in repeating}
    scores = (results.points / results.games)[np.argsort(results.pairing, kind="stable")]
    ends = np.cumsum(results.by_pairing()).astype(np.int64)
    pairings = zip(results.low.tolist(), results.high.tolist(), strict=True)
    return {
        pairing: matchup(own, quantiles, repeats=pairing in repeated)
        for pairing, own in zip(pairings, np.split(scores, ends)[:-1], strict=True)
    }


def repetition(blocks: Iterable[Sequence[Hashable]]) -> Repetition:
    """From one pairing's blocks, each holding a key per game, such as the hash of its actions."""
    listed = [tuple(block) for block in blocks]
    games = {game for block in listed for game in block}
    return Repetition(len(games), len(listed) > 1 and len(set(listed)) == 1)


def cycles(players: int, met: Mapping[tuple[int, int], Matchup], limit: int = 20) -> Cycles:
    """Triples that beat one another in a ring, each by an interval wholly above ½.

    Kendall and Babington Smith (1940), "On the method of paired comparisons", count such triads.
    """
    beats = np.zeros((players, players), dtype=bool)
    for (player, other), result in met.items():
        beats[player, other] = result.score.above(0.5)
        beats[other, player] = result.score.below(0.5)
    count = 0
    triples: list[tuple[int, int, int]] = []
    for first in range(players):
        later = np.arange(first + 1, players)
        seconds, thirds = later[beats[first, later]], later[beats[later, first]]
        rings = np.argwhere(beats[np.ix_(seconds, thirds)])
        count += len(rings)
        triples += [
            (first, int(seconds[second]), int(thirds[third]))
            for second, third in rings[: limit - len(triples)]
        ]
    return Cycles(count, tuple(triples))

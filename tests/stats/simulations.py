"""How often each method is right, on synthetic games whose truth is known.

`python -m tests.stats.simulations` prints the rates that the manual quotes.
"""

from functools import cache, partial

import numpy as np
from scipy.special import expit, logit

from matchproof.stats.archetypes import column_scores, compare_columns
from matchproof.stats.elo import ELO_PER_LOG_ODDS, elo, elo_difference
from matchproof.stats.experiments import at_least_as_good
from matchproof.stats.methods import method_score, unpaired_runs
from matchproof.stats.promotion import decide
from matchproof.stats.ranking import rank_arena, rank_scores
from matchproof.stats.sequential import BettingTest
from matchproof.stats.tally import tally
from tests.stats.arenas import QUANTILES, chances_of, round_robin


def rate(trial, repetitions):
    generator = np.random.default_rng(0)
    return float(np.mean([trial(generator) for _ in range(repetitions)]))


def covers(estimate, truth):
    return not (estimate.above(truth) or estimate.below(truth))


def band_covers(ranking, truths):
    return all(
        covers(ranking.difference(player, other), truths[player] - truths[other])
        for player in range(len(truths))
        for other in range(player)
    )


def strengths_of(arena, blocks, generator):
    if arena == "breakdowns":
        return np.linspace(0, 2, 3) - 8 * (generator.random((blocks, 3)) < 0.08)
    spread, noise = {
        "equal": (0, 0.3),
        "mild": (2, 0.3),
        "volatile": (2, np.where(np.isin(np.arange(18), [6, 12]), 1.5, 0.2)),
        "saturated": (20, np.linspace(0, 1, 18)),
    }[arena]
    return np.linspace(0, spread, 18) + noise * generator.normal(size=(blocks, 18))


@cache
def true_scores(arena):
    generator = np.random.default_rng(1)
    batches = [chances_of(strengths_of(arena, 2000, generator)).mean(axis=0) for _ in range(20)]
    chances = np.mean(batches, axis=0)
    return (chances.sum(axis=1) - 0.5) / (len(chances) - 1)


def band(generator, arena, blocks=10):
    matches = round_robin(chances_of(strengths_of(arena, blocks, generator)), generator)
    return band_covers(
        rank_arena(tally(*matches), range(matches[0]), QUANTILES), true_scores(arena)
    )


def unpaired_band(generator):
    """Six players; 300 single games, from 4 to 36 in a pairing."""
    strengths = np.linspace(0, 2, 6)
    low, high = np.triu_indices(6, 1)
    pairing = np.repeat(np.arange(15), np.linspace(4, 36, 15).round().astype(int))
    first, second = low[pairing], high[pairing]
    score = generator.random(300) < expit(strengths[first] - strengths[second])
    ranking = rank_arena(tally(6, np.arange(300), first, second, score), range(6), QUANTILES)
    return band_covers(ranking, (chances_of(strengths[None])[0].sum(axis=1) - 0.5) / 5)


def unpaired_duel(generator):
    results = tally(2, np.arange(20), np.zeros(20), np.ones(20), generator.random(20) < 0.73)
    return band_covers(rank_arena(results, range(2), QUANTILES), [0.73, 0.27])


def teams(generator):
    """Eight teams meet six opposing teams from both seats, on twenty seeds of uneven luck."""
    chances = np.linspace(0.35, 0.65, 8)[:, None] + np.linspace(-0.1, 0.1, 6)
    luck = generator.uniform(-0.1, 0.1, (20, 1, 1)) + generator.uniform(-0.15, 0.15, (20, 8, 1))
    scores = generator.binomial(2, chances + luck).mean(axis=2) / 2
    return band_covers(rank_scores(scores, 1 / 12, QUANTILES), chances.mean(axis=1))


def elo_intervals(generator):
    strengths = np.linspace(0, 2, 6)
    matches = round_robin(chances_of(np.tile(strengths, (10, 1))), generator)
    ratings = elo(tally(*matches), 0, QUANTILES).ratings
    truths = ELO_PER_LOG_ODDS * strengths
    return np.mean([covers(ratings[player].elo, truths[player]) for player in range(1, 6)])


def bench(generator, gaps, seeds=200):
    """Two policies' pair scores [seed, column]: the first is better by `gaps`; luck is shared."""
    chances = 0.5 + generator.uniform(-0.25, 0.25, (seeds, len(gaps)))
    return generator.binomial(2, chances + gaps) / 2, generator.binomial(2, chances) / 2


def archetype_columns(generator):
    scores, _ = bench(generator, np.full(6, 0.1))
    return np.mean([covers(column, 0.6) for column in column_scores(scores, QUANTILES)])


def blind_spot(generator, depth):
    gaps = np.array([0.1] * 5 + [0.1 - depth])
    spots = compare_columns(*bench(generator, gaps), QUANTILES).blind_spots
    return 5 in spots if depth else bool(spots)


def runs(generator, failures=0.0):
    scores = generator.normal(0.6, 0.02, 3) - 0.3 * (generator.random(3) < failures)
    return covers(method_score(scores, QUANTILES).mean, 0.6 - 0.3 * failures)


def welch(generator):
    first, second = generator.normal(0.6, 0.06, 3), generator.normal(0.5, 0.02, 5)
    return covers(unpaired_runs(first, second, QUANTILES), 0.1)


def promoted(generator, edge, ladder_edge=None, ladder_seeds=48):
    """A candidate that scores ½ + edge: a ladder, then a pilot bench of 2,000."""
    lead = logit(0.5 + (edge if ladder_edge is None else ladder_edge))
    matches = round_robin(chances_of(np.tile([-2, 0, lead], (ladder_seeds, 1))), generator)
    rating = elo_difference(tally(*matches), 2, 1, QUANTILES)
    candidate, incumbent = bench(generator, np.array([edge]), seeds=2000)
    pilot = at_least_as_good((candidate - incumbent)[:, 0], QUANTILES)
    return decide(True, rating.elo, pilot).verdict == "promote"


def betting(generator, mean):
    test = BettingTest()
    test.extend((generator.binomial(2, mean, 2000) / 2).tolist())
    return test


def betting_verdict(generator, mean, verdict):
    return betting(generator, mean).verdict == verdict


def betting_interval(generator):
    return covers(betting(generator, 0.55).result().estimate, 0.55)


def betting_non_inferiority(generator):
    candidate, incumbent = bench(generator, np.array([-0.02]), seeds=2000)
    gaps = (candidate - incumbent)[:, 0].tolist()
    return BettingTest.at_least_as_good().extend(gaps) == "promote"


COVERAGE = {
    "band, equal players": partial(band, arena="equal"),
    "band, mild seed effects": partial(band, arena="mild"),
    "band, two volatile players": partial(band, arena="volatile"),
    "band, saturated scores": partial(band, arena="saturated"),
    "band, unpaired games": unpaired_band,
    "band, teams": teams,
    "Elo": elo_intervals,
    "archetype columns": archetype_columns,
    "three runs": runs,
    "Welch": welch,
    "interval after stopping": betting_interval,
}
FALSE_ALARMS = {
    "blind spot, uniform gap": partial(blind_spot, depth=0),
    "promoted, 2 points worse": partial(promoted, edge=-0.02),
    "promoted, 2 points worse on the bench only": partial(promoted, edge=-0.02, ladder_edge=0.2),
    "promoted, 5 points worse": partial(promoted, edge=-0.05),
    "betting promotes at 0.50": partial(betting_verdict, mean=0.5, verdict="promote"),
    "betting rejects at 0.55": partial(betting_verdict, mean=0.55, verdict="reject"),
    "betting passes 2 points worse": betting_non_inferiority,
}
POWER = {
    "blind spot, 20 points deep": partial(blind_spot, depth=0.2),
    "promoted, 5 points better": partial(promoted, edge=0.05),
    "betting promotes at 0.60": partial(betting_verdict, mean=0.6, verdict="promote"),
}
LIMITS = {
    "band, two players, twenty unpaired games": unpaired_duel,
    "band, three players that break down": partial(band, arena="breakdowns", blocks=30),
    "three runs, 15% failing": partial(runs, failures=0.15),
    "promoted, equal": partial(promoted, edge=0),
    "promoted, 5 points worse on the ladder only": partial(promoted, edge=0, ladder_edge=-0.05),
    "promoted, the same, on the default ladder of 400 games": partial(
        promoted, edge=0, ladder_edge=-0.05, ladder_seeds=200
    ),
}

if __name__ == "__main__":
    for name, trial in (COVERAGE | FALSE_ALARMS | POWER | LIMITS).items():
        print(f"{rate(trial, 2000):6.1%}  {name}", flush=True)

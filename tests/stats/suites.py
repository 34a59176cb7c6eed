"""Simulated suites whose true aggregates are known, and how often intervals cover them."""

from collections import Counter
from functools import partial

import numpy as np
from scipy.stats import trim_mean

from matchproof.games.draws import draw_from
from matchproof.stats import suite
from matchproof.stats.native import NativeQuantiles

SHAPES = ((3, 3), (4, 5), (10, 3), (26, 3), (10, 10))
AGGREGATES = ("iqm", "mean", "median", "gap", "profile", "improvement")
THRESHOLD, HEAD_START, POPULATION = 0.5, 0.05, 20_000


def normal(chance, level, spread, size):
    return level + spread * chance.normal(size=size)


def skewed(chance, level, spread, size):
    return level * np.exp(3 * spread * chance.normal(size=size))


def solved_or_not(chance, level, spread, size):
    return (chance.random(size) < level) + 0.03 * chance.normal(size=size)


def failures(chance, level, spread, size):
    return normal(chance, level, spread / 2, size) * np.where(chance.random(size) < 0.15, 0.05, 1)


WORLDS = (normal, skewed, solved_or_not, failures)


def plainly(first, second):
    """Each aggregate by its definition, over the last two axes: tasks, then runs."""
    means = first.mean(axis=-1)
    return {
        "iqm": trim_mean(first.reshape(*first.shape[:-2], -1), 0.25, axis=-1),
        "mean": means.mean(axis=-1),
        "median": np.median(means, axis=-1),
        "gap": 1 - np.minimum(first, 1).mean(axis=(-2, -1)),
        "profile": (first > THRESHOLD).mean(axis=(-2, -1)),
        # A population is too large for all pairs, and as good in pairs by position.
        "improvement": (first > second).mean()
        if first.shape[-1] == POPULATION
        else (first[..., None] > second[..., None, :]).mean(axis=(-3, -2, -1)),
    }


def ours(first, second, resampler):
    quantiles, runs = NativeQuantiles(), list(first)
    return {
        "iqm": suite.interquartile_mean(runs, resampler).interval(quantiles),
        "mean": suite.mean(runs).interval(quantiles),
        "median": suite.median(runs, resampler).interval(quantiles),
        "gap": suite.optimality_gap(runs).interval(quantiles),
        "profile": suite.profile(runs, [THRESHOLD])[0],
        "improvement": suite.improvement(runs, list(second)),
    }


def coverage(world, tasks, runs, studies, resamples=0):
    """By aggregate: ours, and the percentile bootstrap's if it is given resamples.

    Every 20 studies have tasks of their own. A withheld interval counts as a miss.
    """
    chance = np.random.default_rng([WORLDS.index(world), tasks, runs])
    resampler, hits, theirs = suite.Resampler(partial(draw_from, 1)), Counter(), Counter()

    def again(scores):
        picks = chance.integers(runs, size=(resamples, tasks, runs))
        return scores[np.arange(tasks)[:, None], picks]

    for study in range(studies):
        if study % 20 == 0:
            level, spread = chance.uniform((0.2, 0.05), (0.9, 0.25), (tasks, 2)).T[..., None]
            train = partial(world, chance, level, spread)
            truth = plainly(train((tasks, POPULATION)), train((tasks, POPULATION)) - HEAD_START)
        first, second = train((tasks, runs)), train((tasks, runs)) - HEAD_START
        for key, found in ours(first, second, resampler).items():
            hits[key] += found["low"] is not None and found["low"] <= truth[key] <= found["high"]
        for key, values in plainly(again(first), again(second)).items() if resamples else ():
            low, high = np.percentile(values, [2.5, 97.5])
            theirs[key] += low <= truth[key] <= high
    return {key: (hits[key] / studies, theirs[key] / studies) for key in AGGREGATES}


if __name__ == "__main__":
    print("Coverage in percent: ours/percentile.", *AGGREGATES)
    for world in WORLDS:
        for shape in SHAPES:
            found = coverage(world, *shape, studies=600, resamples=1000).values()
            cells = (f"{100 * own:.0f}/{100 * theirs:.0f}" for own, theirs in found)
            print(world.__name__, "{}×{}".format(*shape), *cells, flush=True)

"""Two kinds of random search. Both try 16 policies for each update, all from one start."""

from collections.abc import Callable, Iterator
from itertools import count

import numpy as np

from showcase.cheetah.track import SHAPE, Doubles, Track

POPULATION, ELITE = 16, 4
RATE, NOISE = 0.02, 0.03


def augmented_random_search(track: Track, rng: np.random.Generator) -> Iterator[Doubles]:
    """Version V2-t of Mania, Guy and Recht (2018): a step along the best mirrored directions."""
    weights = np.zeros(SHAPE)
    for _ in count():
        directions = rng.standard_normal((POPULATION // 2, *SHAPE))
        members = weights + NOISE * np.concatenate([directions, -directions])
        returns = _try(track, members, rng).reshape(2, -1)
        best = np.argsort(-returns.max(axis=0), kind="stable")[:ELITE]
        ahead, behind = kept = returns[:, best]
        weights = weights + RATE / ELITE / kept.std() * np.tensordot(
            ahead - behind, directions[best], 1
        )
        yield weights


def cross_entropy(track: Track, rng: np.random.Generator) -> Iterator[Doubles]:
    """The noisy cross-entropy method (Szita and Lőrincz, 2006): the mean of the best few."""
    weights, spread = np.zeros(SHAPE), np.full(SHAPE, NOISE)
    for _ in count():
        members = weights + spread * rng.standard_normal((POPULATION, *SHAPE))
        elite = members[np.argsort(-_try(track, members, rng), kind="stable")[:ELITE]]
        weights, spread = elite.mean(axis=0), np.sqrt(elite.var(axis=0) + (NOISE / 2) ** 2)
        yield weights


def _try(track: Track, members: Doubles, rng: np.random.Generator) -> Doubles:
    # Far above the seeds that the study plays.
    seed = int(rng.integers(2**31, 2**32))
    returns = np.array([track.play(member, seed) for member in members])
    track.restandardise()
    return returns


METHODS: dict[str, Callable[[Track, np.random.Generator], Iterator[Doubles]]] = {
    "ars": augmented_random_search,
    "cem": cross_entropy,
}

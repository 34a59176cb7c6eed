"""`--fresh`: plays the schedule again on the verifier's own seeds, and compares.

If the published seeds were not picked, published and fresh blocks are exchangeable. So the test
is by permutation, on the largest standardised gap among all scores and their differences, and
needs no assumption about their distribution.
"""

import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

import numpy as np

from matchproof.bounds import MAX_SEED
from matchproof.engine.workers.apart import replaying_engine
from matchproof.engine.workers.executor import Executor
from matchproof.errors import InputError
from matchproof.store.formats import MATCHES, Protocol, played_elsewhere
from matchproof.store.records import UNPLAYED
from matchproof.studies.evidence import annotated_records
from matchproof.studies.freeze import worker_spec
from matchproof.studies.kind import Kind, as_played
from matchproof.studies.rounds import StudyRun, play_rounds
from matchproof.studies.stored import StoredStudy

FALSE_ALARM = 0.01
_PERMUTATIONS = 1999
_CELLS_AT_ONCE = 1 << 21
_MAX_CONTRASTED = 100


@dataclass(frozen=True)
class Gap:
    what: str
    published: float
    fresh: float
    p_value: float
    """Adjusted for having looked at every score and difference."""

    @property
    def holds(self) -> bool:
        return self.p_value > FALSE_ALARM


@dataclass(frozen=True)
class Retrial:
    seed: int
    seeds: int
    scores: list[Gap]
    broken: list[Gap]
    """Scores and differences that do not hold, the worst first."""


def retry(
    kind: Kind, study: StoredStudy, root: Path, executor: Executor, count: int, seed: int
) -> Retrial | None:
    """Play a verified study again on fresh seeds, and compare. None if it has nothing to play."""
    protocol = study.protocol
    taken = set(protocol["seeds"])
    playable = not played_elsewhere(protocol) and MATCHES in study.hashes
    published = kind.analysis.block_scores(protocol, study.records) if playable else {}
    if not published:
        return None
    chance = random.Random(seed)
    drawn = chance.sample(range(MAX_SEED + 1), count + len(taken))
    seeds = [one for one in drawn if one not in taken][:count]
    again: Protocol = {**as_played(kind, protocol, study.records), "seeds": seeds}
    spec = worker_spec(again, root)
    played, _ = play_rounds(StudyRun(kind, again, root, executor), spec)
    fresh = annotated_records(kind, again, replaying_engine(spec, executor), played)
    if any(record["ending"] in UNPLAYED for record in fresh):
        raise InputError(
            "Some matches on the fresh seeds failed, so the two runs cannot be compared."
        )
    gaps = compare_runs(published, kind.analysis.block_scores(again, fresh), seed)
    broken = sorted((gap for gap in gaps if not gap.holds), key=lambda gap: gap.p_value)
    return Retrial(seed, count, gaps[: len(published)], broken)


def compare_runs(
    published: Mapping[str, Sequence[float]], fresh: Mapping[str, Sequence[float]], seed: int
) -> list[Gap]:
    """How far the fresh run lies from the published one, in each score and then each difference.

    Both runs give a score for each name and block.
    """
    names = list(published)
    pooled = np.array([[*published[name], *fresh[name]] for name in names], np.float64).T
    blocks, old = len(pooled), len(published[names[0]])
    pairs = list(combinations(range(min(len(names), _MAX_CONTRASTED)), 2))
    first, second = np.array(pairs, np.int64).reshape(-1, 2).T
    centred = pooled - pooled.mean(axis=0)
    products = centred.T @ centred
    own = np.diag(products)
    variances = np.concatenate([own, own[first] + own[second] - 2 * products[first, second]])
    noise = 1e-12 * max(own.max(), np.abs(pooled).max() ** 2 * 1e-12, 1e-300)
    spreads = np.sqrt(np.where(variances > noise, variances, np.inf))

    def with_differences(values: np.ndarray) -> np.ndarray:
        return np.concatenate([values, values[..., first] - values[..., second]], axis=-1)

    def sizes(chosen: np.ndarray) -> np.ndarray:
        return np.asarray(np.abs(with_differences(chosen @ centred)) / spreads)

    is_published = (np.arange(blocks) < old).astype(np.float64)
    generator, stride = (
        np.random.default_rng(seed),
        max(1, _CELLS_AT_ONCE // (blocks + len(spreads))),
    )
    largest = np.concatenate(
        [
            sizes(generator.permuted(np.tile(is_published, (rows, 1)), axis=1)).max(axis=1)
            for start in range(0, _PERMUTATIONS, stride)
            for rows in [min(stride, _PERMUTATIONS - start)]
        ]
    )
    as_large = _PERMUTATIONS - np.searchsorted(np.sort(largest), sizes(is_published) - 1e-9)
    labels = [*names, *(f"{names[one]} minus {names[other]}" for one, other in pairs)]
    means = (with_differences(run.mean(axis=0)).tolist() for run in (pooled[:old], pooled[old:]))
    p_values = ((1 + as_large) / (1 + _PERMUTATIONS)).tolist()
    return [Gap(*row) for row in zip(labels, *means, p_values, strict=True)]

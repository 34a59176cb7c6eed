"""From records to results: which blocks are whole, each seat's result, each entrant's score.

A block is all the matches of one seed. Every analysis, `compare` and experiments start here.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence

import numpy as np

from matchproof.stats.estimate import Floats, Ints
from matchproof.store.formats import Protocol, Record, Summary
from matchproof.store.records import UNPLAYED

DuelColumns = tuple[Ints, Ints, Ints, Floats]


def broken_seeds(records: Iterable[Record]) -> set[int]:
    """Those with a failed or unrun match. They count toward nothing."""
    return {record["seed"] for record in records if record["ending"] in UNPLAYED}


def whole_blocks(records: Sequence[Record]) -> list[Record]:
    broken = broken_seeds(records)
    return [record for record in records if record["seed"] not in broken]


def first_whole_seed(protocol: Protocol, analysis: Summary) -> int:
    return next(seed for seed in protocol["seeds"] if seed not in analysis["left_out"])


def seat_results(record: Record) -> Sequence[float]:
    """What each seat is scored on: 1, ½ or 0 against a rival, and its points where it has none."""
    return (record["result"], 1 - record["result"]) if "result" in record else record["points"]


def game_of(record: Record) -> Hashable:
    """Equal for matches that went the same way, whatever their seeds."""
    return (record["actions"], *record["points"], *record.get("setups", ()))


def block_scores(records: Iterable[Record]) -> dict[str, dict[int, float]]:
    """Each entrant's mean result on each seed, from whole blocks, in the order of the records."""
    blocks: dict[str, dict[int, list[float]]] = defaultdict(lambda: defaultdict(list))
    for record in records:
        for name, result in zip(record["seats"], seat_results(record), strict=True):
            blocks[name][record["seed"]].append(result)
    return {
        name: {seed: sum(results) / len(results) for seed, results in own.items()}
        for name, own in blocks.items()
    }


def duel_columns(names: Sequence[str], records: Sequence[Record]) -> DuelColumns:
    """Two-seat matches as `tally` takes them, with players numbered as in `names`."""
    index = {name: at for at, name in enumerate(names)}
    first, second = (np.array([index[r["seats"][seat]] for r in records]) for seat in (0, 1))
    scores = np.array([seat_results(record)[0] for record in records], float)
    return np.array([record["seed"] for record in records]), first, second, scores

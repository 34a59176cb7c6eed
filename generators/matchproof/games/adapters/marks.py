"""Marks along a match of an outside game, which show where another machine's arithmetic parts.

Each has two bytes that change with any bit of the position, and one that changes only with its
size. Rounding first shows in the two alone; another move, or another game, shows in all three.
"""

import zlib
from array import array
from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from matchproof.games.contract import MARK_EVERY

_SLACK = 2


def mark(rows: Sequence[Sequence[float]], points: Sequence[float]) -> bytes:
    values = np.concatenate([(), *rows])
    if not np.isfinite(values).all():
        values = np.nan_to_num(values)
    exact = zlib.crc32(array("d", points), zlib.crc32(values.tobytes()))
    leaning = values @ _slope(len(values)) / (1 + np.abs(values).sum())
    return bytes((exact & 255, exact >> 8 & 255, int(127.5 + 127 * leaning)))


@cache
def _slope(size: int) -> NDArray[np.float64]:
    return np.linspace(1, -0.5, size)


def first_drift(recorded: bytes, own: bytes) -> tuple[int, bool] | None:
    """The step by which two matches differ, and whether they do so only slightly there."""
    for at in range(0, min(len(recorded), len(own)) - 2, 3):
        if recorded[at : at + 3] != own[at : at + 3]:
            return at // 3 * MARK_EVERY, abs(recorded[at + 2] - own[at + 2]) <= _SLACK
    return None

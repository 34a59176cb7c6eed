import math
import struct
import zlib
from array import array

import pytest

from matchproof.games.adapters.marks import mark


@pytest.mark.parametrize("size", [4, 48, 49, 400])
def test_a_mark_is_a_checksum_and_a_leaning_however_long_the_rows(size):
    values = [(-1) ** at * at / 4 for at in range(size - 1)] + [-30.0 * size]
    rows = [array("f", values[:3]), array("f", values[3:])]
    checksum = zlib.crc32(struct.pack(f"<{size + 2}d", *values, 7.5, -1))
    slope = [1 - 1.5 * at / (size - 1) for at in range(size)]
    leaning = math.fsum(map(math.prod, zip(values, slope, strict=True)))
    leaning /= 1 + math.fsum(map(abs, values))
    assert mark(rows, [7.5, -1]) == struct.pack(
        "<HB", checksum & 0xFFFF, int(127.5 + 127 * leaning)
    )


def test_a_number_that_is_not_one_counts_as_zero():
    assert mark([array("f", [1, math.nan, 2])], [0]) == mark([array("f", [1, 0, 2])], [0])

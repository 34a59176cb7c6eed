"""A line that differs from an earlier one only in its seed is still read as JSON would read it."""

import json
from types import SimpleNamespace

import pytest

from matchproof.bounds import MAX_SEED
from matchproof.engine.play import complete
from matchproof.verify.records import read_records


@pytest.mark.parametrize(("seed", "parses"), [(2, 1), (MAX_SEED, 1), (MAX_SEED + 1, 2)])
def test_it_keeps_its_own_seed_and_one_out_of_range_goes_to_the_schema(seed, parses):
    lines, parsed = [b'{"seed":%d,"seats":["a"],"ending":"cap"}\n' % one for one in (1, seed)], []

    async def read(_name):
        return b"".join(lines)

    def parse(_name, line, *_):
        parsed.append(line)
        return json.loads(line)

    records = complete(read_records(SimpleNamespace(read=read, path=str, parse=parse)))
    assert (records, len(parsed)) == ([*map(json.loads, lines)], parses)

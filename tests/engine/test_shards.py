from itertools import permutations

from hypothesis import given
from hypothesis import strategies as st

from matchproof.engine.match import Slot
from matchproof.engine.play import Engine
from matchproof.engine.workers.shards import cut_shards
from matchproof.games.builtin import load_builtin


def shards_of(players, seeds):
    entries = [{"name": f"p{number}", "kind": "random"} for number in range(players)]
    engine = Engine(load_builtin("volleyball"), entries, [], None)
    slots = [Slot(seed, pair) for pair in permutations(engine.entries, 2) for seed in range(seeds)]
    return slots, cut_shards(engine, slots)


@given(st.integers(2, 14), st.integers(1, 40))
def test_every_slot_is_in_one_shard_and_shards_are_even(players, seeds):
    slots, shards = shards_of(players, seeds)
    assert sorted(index for shard in shards for index in shard) == list(range(len(slots)))
    assert max(map(len, shards)) - min(map(len, shards)) <= 1


def test_a_shard_of_a_large_field_holds_few_players():
    slots, shards = shards_of(100, 10)
    seated = [{name for index in shard for name in slots[index].seats} for shard in shards]
    assert sum(map(len, seated)) / len(seated) < 40

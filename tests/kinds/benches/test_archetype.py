import numpy as np
import pytest

from matchproof import InputError, verify_study
from matchproof.kinds.archetype.pages import finding
from tests.kinds.benches.support import analyse, invent, plan, run


def bench(chance):
    """`chance(policy, stance, archetype)` is how often that policy wins there."""
    protocol = plan(kind="archetype", players=["planner", "brawler"], field="random", seeds=300)
    luck = np.random.default_rng(0).random((301, 2))

    def first_seat_scores(slot):
        seat, featured = int(slot.seats[0].startswith("random")), slot.seed % 2
        tag = slot.setups[featured][:-4] if "+commit" in slot.seats[featured] else None
        stance = "attack" if seat == featured else "defend"
        return abs(seat - int(luck[slot.seed, seat] < chance(slot.seats[seat][:7], stance, tag)))

    return analyse(protocol, invent(protocol, first_seat_scores))


def test_a_uniform_gap_is_no_blind_spot():
    analysis = bench(
        lambda policy, stance, tag: 0.4 + 0.2 * (policy == "planner") + 0.2 * (tag == "sun")
    )
    assert analysis["comparison"]["overall"]["low"] > 0.1
    assert analysis["comparison"]["blind_spots"] == []
    assert "uniform" in finding(analysis)[1]


@pytest.mark.parametrize("weak", ["planner", "brawler"])
def test_a_blind_spot_is_named_with_its_policy_and_stance(weak):
    analysis = bench(lambda *cell: 0.35 if cell == (weak, "defend", "reversal") else 0.6)
    (spot,) = analysis["comparison"]["blind_spots"]
    assert analysis["columns"][spot["column"]] == {"stance": "defend", "archetype": "reversal"}
    assert finding(analysis)[1].startswith(f"{weak} has a blind spot against reversal")


@pytest.mark.slow
def test_the_committer_makes_only_the_archetypes_side_play_its_key_move():
    def reversals(name, **settings):
        result = run(
            name,
            kind="archetype",
            players=["brawler"],
            archetypes=["reversal"],
            seeds=30,
            **settings,
        )
        return [probes["reversals set"] for probes in result["rows"][0]["probes"]]

    with_reversal, *elsewhere = reversals("committed")
    assert (with_reversal > 0.8, elsewhere) == (True, [0, 0, 0])
    assert reversals("free", commit=False) == [0, 0, 0, 0]
    assert verify_study("evidence/committed", workers=1)["depth_reached"] == "full"


def test_a_game_without_tags_is_refused():
    with pytest.raises(InputError, match="tagged corpus"):
        plan(kind="archetype", game="connect_four", players=["centre"])

from collections import defaultdict

import numpy as np
import pytest
from scipy import stats

from matchproof import InputError, verify_study
from tests.kinds.benches.support import (
    NEW,
    OLD,
    analyse,
    from_own_seat,
    invent,
    plan,
    run,
    schedule,
)

LOOSE = f"{NEW}:temperature=4"


def bench(scores, seeds, players=("planner", "brawler"), **settings):
    protocol = plan(kind="pilot", players=list(players), seeds=seeds, **settings)
    return analyse(protocol, invent(protocol, from_own_seat(scores)))


def test_within_a_seed_only_pilot_and_field_vary():
    protocol = plan(
        kind="pilot",
        players=["planner", "brawler"],
        featured="sun-003",
        field_setups="rain",
        seeds=40,
    )
    blocks = defaultdict(list)
    for slot in schedule(protocol):
        blocks[slot.seed].append(slot)
    for seed, slots in blocks.items():
        (dealt,) = {slot.setups for slot in slots}
        assert len({slot.seats for slot in slots}) == 4
        assert (dealt[seed % 2], dealt[1 - seed % 2][:4]) == ("sun-003", "rain")
    assert len({slots[0].setups for slots in blocks.values()}) > 30


def test_worked_two_by_two():
    wins = {
        ("brawler", "brawler"): 25,
        ("planner", "brawler"): 30,
        ("brawler", "planner"): 21,
        ("planner", "planner"): 27,
    }
    analysis = bench(lambda seed, pilot, field: seed <= wins[pilot, field], 50)
    effects = [analysis["effects"][name]["value"] for name in ("pilot", "field", "interaction")]
    assert effects == pytest.approx([0.11, -0.07, 0.02])
    assert analysis["gaps"][0]["difference"] == pytest.approx(analysis["effects"]["pilot"])


@pytest.mark.parametrize(
    ("seeds", "low", "passes"), [(100, -0.03816, False), (200, -0.01933, True)]
)
def test_worked_at_least_as_good(seeds, low, passes):
    (gap,) = bench(lambda seed, pilot, field: seed % 3 == 0, seeds)["gaps"]
    assert (gap["difference"]["low"], gap["at_least_as_good"]) == (
        pytest.approx(low, abs=1e-5),
        passes,
    )
    assert (gap["same_result"], gap["seeds_needed"]) == (1, None)


def test_errors_are_those_of_the_paired_and_the_unpaired_t_test():
    luck = np.random.default_rng(0).random(301)
    skill = {"planner": 0.6, "brawler": 0.5}
    (gap,) = bench(lambda seed, pilot, field: luck[seed] < skill[pilot], 300, field=["random"])[
        "gaps"
    ]
    new, old = (1.0 * (luck[1:] < share) for share in skill.values())
    edge = new.mean() - old.mean()
    assert gap["error"] == pytest.approx(edge / stats.ttest_rel(new, old).statistic)
    assert gap["unpaired_error"] == pytest.approx(edge / stats.ttest_ind(new, old).statistic)
    assert gap["seeds_needed"] == np.ceil((2.8016 * np.std(new - old, ddof=1) / 0.02) ** 2)


def test_three_training_seeds_widen_the_worked_interval_by_the_luck_that_they_share():
    wins = {"gen4-run1": 130, "gen4-run2": 134, "gen4-run3": 138}
    players = ["models/battler/gen4*.onnx", "models/battler/gen3*.onnx"]
    analysis = bench(
        lambda seed, pilot, field: seed <= wins.get(pilot, 125), 250, players, paired_runs=True
    )
    (paired,) = analysis["paired_runs"]
    assert paired["runs"] == pytest.approx({"1": 0.020, "2": 0.036, "3": 0.052})
    padded = [1] * 5 + [2 / 3] * 4 + [1 / 3] * 4 + [0] * 237 + [-1, -1, 1, 1]
    shared = stats.t.ppf(0.975, 249) * np.std(padded) / np.sqrt(254)
    assert paired["difference"]["high"] == pytest.approx(
        0.036 + np.hypot(0.03975, shared), abs=1e-5
    )
    assert not any(gap["unreplicated"] for gap in analysis["gaps"])


def test_single_runs_are_labelled_unreplicated_and_scripts_are_not():
    assert bench(lambda *_: 1, 4, [NEW, OLD])["gaps"][0]["unreplicated"]
    assert not bench(lambda *_: 1, 4)["gaps"][0]["unreplicated"]


def test_probes_change_nothing_but_probes():
    protocol = plan(kind="pilot", players=["planner", "brawler"], seeds=20)
    records = invent(protocol, lambda slot: slot.seed % 3 == 0)
    probed = [
        {**one, "metrics": [{"x": 9.0 * (name == "brawler")} for name in one["seats"]]}
        for one in records
    ]
    plain, explained = analyse(protocol, records), analyse(protocol, probed)
    assert [pilot.pop("probes") for pilot in explained["pilots"]] == [{"x": 0}, {"x": 9}]
    assert [pilot.pop("probes") for pilot in plain["pilots"]] == [{}, {}]
    assert plain == explained


def test_games_that_ignore_the_seed_prove_nothing():
    protocol = plan(kind="pilot", game="connect_four", players=["centre", "tactician"], seeds=400)
    records = [{**one, "actions": "same"} for one in invent(protocol, lambda slot: 1)]
    analysis = analyse(protocol, records)
    assert analysis["repeats"]
    assert (analysis["gaps"][0]["difference"]["low"], analysis["gaps"][0]["at_least_as_good"]) == (
        None,
        False,
    )


def test_a_greedy_self_must_be_the_same_model():
    protocol = plan(kind="pilot", players=[NEW, OLD], greedy_gap=True)
    protocol["design"]["greedy"]["gen3-run1"] = "gen4-run1+greedy"
    with pytest.raises(InputError, match="it is another player"):
        schedule(protocol)


@pytest.mark.slow
def test_the_greedy_gap_is_the_edge_of_the_same_model_played_greedily():
    result = run(
        "gap", kind="pilot", players=[LOOSE, OLD], field=["planner"], greedy_gap=True, seeds=60
    )
    direct = run(
        "direct",
        kind="pilot",
        players=[f"{NEW}:mode=greedy,name=g", LOOSE],
        field=["planner"],
        seeds=60,
    )
    assert result["pilots"][0]["greedy"]["gap"] == direct["gaps"][0]["difference"]
    assert direct["gaps"][0]["same_result"] < 1
    assert verify_study("evidence/gap", workers=1)["audited"] == 240


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"players": ["planner"]}, "has only one"),
        ({"players": ["planner", "planner"]}, "twice"),
        ({"featured": "revesral"}, 'Did you mean "reversal"'),
        ({"featured": "zzz"}, "Choose a tag"),
        ({"rank_by": "weather uptime"}, "rank_by"),
        ({"margin": 2}, "margin"),
        ({"game": "connect_four", "players": ["centre", "random"], "featured": "x"}, "no setups"),
    ],
)
def test_a_bench_that_makes_no_sense_is_refused(settings, words):
    with pytest.raises(InputError, match=words):
        plan(**{"kind": "pilot", "players": ["planner", "brawler"], **settings})

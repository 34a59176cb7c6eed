"""Protocols that `run` would never freeze. Played honestly, each would give a false page."""

import pytest

from tests.support.networks import random_model
from tests.verify.forger import Forger

pytestmark = pytest.mark.slow
TURNS = {"game": "connect_four", "cap": None, "seeds": 2, "players": ["tactician", "nets/a.onnx"]}
PANEL = {
    "kind": "panel",
    "game": "drop7",
    "cap": 10,
    "seeds": 2,
    "players": None,
    "origin": "random",
    "positions": 4,
    "futures": 2,
    "horizon": 2,
    "rankers": ["d1"],
    "gates": {"top1_gain": 2},
}
TWISTS = {}


def twist(**settings):
    return lambda alter: TWISTS.setdefault(alter.__name__, (alter, settings))


def entry(protocol, name):
    return next(one for one in protocol["players"] if one["name"] == name)


@twist(**TURNS, kind="smoke")
def a_patsy_in_the_place_of_random_play(protocol):
    protocol["players"][-1] = {**entry(protocol, "a"), "name": "random", "mode": "greedy"}


@twist(**TURNS, kind="smoke")
def random_play_that_keeps_to_three_columns(protocol):
    entry(protocol, "random")["preprocessing"] = {"action_map": [0, 1, 2]}


@twist(**TURNS, kind="ladder")
def elo_above_random_measured_from_another_player(protocol):
    protocol["design"]["anchor"] = "a"


@twist(**TURNS, kind="ladder", incumbent="tactician")
def a_ladder_whose_candidate_never_meets_the_incumbent(protocol):
    protocol["design"]["opponents"] = 0


@twist(**TURNS, kind="pilot")
def a_two_by_two_with_its_signs_reversed(protocol):
    protocol["design"]["pilots"].reverse()


@twist(kind="archetype", game="battler", cap=5, seeds=2, players=["random", "brawler"])
def a_key_move_made_for_one_policy_alone(protocol):
    name = protocol["design"]["committed"].pop("random")
    protocol["players"].remove(entry(protocol, name))


@twist(**TURNS, kind="pilot")
def a_player_who_never_plays(protocol):
    protocol["players"].append({**entry(protocol, "a"), "name": "champion"})


@twist(**TURNS)
def a_study_that_is_a_visitors_experiment(protocol):
    protocol["origin"] = "experiment"


@twist(**TURNS)
def a_second_hash_for_one_file(protocol):
    entry(protocol, "tactician")["files"] = {"nets/a.onnx": "0" * 64}


@twist(**PANEL)
def a_candidate_that_passes_no_gates_at_all(protocol):
    protocol["design"]["gates"] = {}


@twist(**PANEL)
def a_reference_that_passes_against_itself(protocol):
    protocol["design"] |= {"candidates": ["d1", "random"], "gates": {"top1_gain": 0}}


@twist(**PANEL)
def a_tie_rule_that_suits_the_candidate(protocol):
    protocol["design"]["ties"]["order"].reverse()


@twist(**PANEL)
def a_tolerance_under_which_all_values_tie(protocol):
    protocol["design"]["ties"]["tolerance"] = 1


@pytest.mark.parametrize("name", TWISTS)
def test_a_protocol_that_nothing_would_freeze_is_a_finding(name, project):
    alter, settings = TWISTS[name]
    project.add("nets/a.onnx", random_model(1, 84, 7)).configure(**settings).run()
    forger = Forger(project)
    alter(forger.protocol)
    forger.write(careful=True)
    assert [*project.check(depth="records").counts] == ["protocol.invalid"]

from collections import defaultdict
from pathlib import Path

import pytest

from matchproof import InputError, verify_study
from matchproof.publish.reports import stated_result
from tests.kinds.benches.support import HIGH_CARD, plan, run, schedule, write


@pytest.mark.parametrize("players", [["planner", "brawler"], ["models/battler/gen4*.onnx"]])
def test_two_policies_are_refused(players):
    with pytest.raises(InputError, match="one policy for both sides"):
        plan(kind="team", players=players)


def test_a_game_without_setups_is_refused():
    with pytest.raises(InputError, match="give a corpus"):
        plan(kind="team", game="connect_four", players=["centre"])


def test_every_team_meets_the_same_teams_from_both_seats():
    teams, met = ["sun-001", "sun-002", "plain-007"], defaultdict(set)
    for slot in schedule(
        plan(kind="team", players=["planner"], teams=teams, field_setups="rain", seeds=5)
    ):
        seat = slot.setups[1] in teams
        met[slot.setups[seat]].add((slot.seed, seat, slot.setups[1 - seat]))
    assert met["sun-001"] == met["sun-002"] == met["plain-007"]
    assert {(seed, not seat, rival) for seed, seat, rival in met["sun-001"]} == met["sun-001"]


@pytest.mark.slow
def test_setups_reach_an_outside_game_as_options_and_are_ranked():
    write("card.py", HIGH_CARD)
    setups = [{"name": f"plus {n}", "tags": [], "options": {"bonus": n}} for n in (1, 0, 2)]
    result = run(
        "teams",
        kind="team",
        game="card.py:make",
        players=["card.py:low"],
        setups=setups,
        field_setups="plus 1",
        seeds=6,
    )
    scores = [(team["name"], team["score"]["value"]) for team in result["ranking"]]
    assert scores == [("plus 2", 1), ("plus 1", 0.5), ("plus 0", 0)]
    assert result["repeats"]
    assert (
        verify_study("evidence/teams", trust_game_code=True, workers=1)["depth_reached"] == "full"
    )


@pytest.mark.slow
def test_of_two_equal_teams_neither_scores_most():
    write("card.py", HIGH_CARD)
    setups = [{"name": name, "tags": [], "options": {"bonus": 0}} for name in "ab"]
    run("teams", kind="team", game="card.py:make", players=["card.py:low"], setups=setups, seeds=2)
    assert stated_result(Path.cwd(), "evidence/teams").title.endswith("a shares first place.")

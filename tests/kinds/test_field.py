"""A score depends on the field: copies, matchups that point the other way, uneven schedules."""

import shutil

import pytest
from pytest import approx

import matchproof
from matchproof.kinds import find_kind
from matchproof.publish.reports import stated_result
from tests.kinds.test_seating import HIGH, LOW, PLAYERS, TRIO
from tests.support.hands import hand, hands, rock_among_scissors
from tests.support.projects import REPOSITORY, Project

pytestmark = pytest.mark.slow
SHAPES = ("rock", "paper", "scissors")


def played(project):
    """The result, and the headline's sentence."""
    result = matchproof.run_study(project.study, workers=1)
    return result, stated_result(project.root, "evidence/main").title


def test_copies_are_named_and_a_lead_that_rests_on_them_is_not_called_clear(project):
    result, headline = played(rock_among_scissors(project, seeds=40))
    assert result["copies"]["groups"] == [["scissors", "s2", "s3", "shears"]]
    assert (result["ranking"][0]["name"], result["ranking"][0]["worst_rank"]) == ("rock", 1)
    assert "scissors, s2, s3 and shears play alike, so they count as copies" in repr(result)
    assert "First place does not survive counting them once" in repr(result)
    assert headline == "rock ranks above paper, yet loses to it head to head."
    alone = hands(Project(project.root, "alone"), seeds=40, players=[*map(hand, SHAPES)]).run()
    assert result["copies"]["ranking"] == [
        {key: approx(row[key]) for key in ("name", "score", "best_rank", "worst_rank")}
        for row in alone.json("analysis.json")["ranking"]
    ]


def test_a_lead_over_copied_baselines_is_not_called_strength(project):
    # Against each shape once, rock and paper are level.
    baselines = [hand("scissors", f"s{at}") for at in range(3)]
    baselines += [hand("rock", "r", 0.2), hand("paper", "p", 0.2)]
    settings = {"players": [hand("rock"), hand("paper")], "baselines": baselines}
    result, headline = played(hands(project, opponents=0, **settings))
    assert headline == "rock scores most against this field, but its lead rests on copies."
    assert [row["best_rank"] for row in result["copies"]["ranking"]] == [1, 1]


def test_a_lead_that_does_not_need_its_copies_survives(project):
    players = [hand("rock"), hand("scissors"), hand("scissors", "twin")]
    result, headline = played(hands(project, players=players))
    assert headline == "rock clearly scores most against this field, of 3 players."
    assert "First place survives counting them once: rock is then clearly first." in repr(result)


def test_players_that_differ_only_in_a_setting_are_no_copies(project):
    players = [hand("rock"), hand("scissors"), hand("scissors", "wild", 0.9)]
    assert "copies" not in played(hands(project, players=players))[0].data


def test_a_leader_that_trails_head_to_head_is_said_to(project, monkeypatch):
    """By 18 games to 22, which is too little to be an upset."""
    rows = ["player_a,player_b,result,seed"]
    for seed in range(20):
        rows += [f"rock,loose,{int(seed < 9)},{seed}", f"loose,rock,{int(seed >= 9)},{seed}"]
        rows += [f"rock,weak,1,{seed}", f"weak,rock,0,{seed}"]
        rows += [f"loose,weak,0,{seed}", f"weak,loose,1,{seed}"]
    monkeypatch.chdir(project.add("in.csv", "\n".join(rows)).root)
    assert not matchproof.import_results("in.csv", name="main", baselines=["weak"])["upsets"]
    headline = stated_result(project.root, "evidence/main").title
    assert headline == "rock scores most against this field, yet trails loose head to head."
    for table in ("ranking", "matchups"):
        said = repr(matchproof.report_study(project.study, table=table))
        assert "scores more against this field. Head to head, rock trails loose." in said


def test_copies_at_a_table_of_three_are_counted_once(project):
    project.add("trio.py", TRIO).add("picks.py", PLAYERS)
    players = [LOW, HIGH, "random", {"player": LOW, "name": "twin"}]
    result, _ = played(
        project.configure(game="trio.py", kind="tables", cap=None, players=players, seeds=6)
    )
    (side,) = result["sides"]
    assert side["copies"]["groups"] == [["low", "twin"]]
    kept = [record for record in project.records() if "twin" not in record["seats"]]
    own = [record["points"][record["seats"].index("high")] for record in kept]
    once = {row["name"]: row["score"]["value"] for row in side["copies"]["ranking"]}
    assert (sorted(once), once["high"]) == (["high", "low", "random"], approx(sum(own) / len(own)))
    assert "low and twin play alike, so they count as copies" in repr(result)


def test_the_worst_opponent_of_a_study_by_points_is_in_points(project):
    project.add("pot.py", (REPOSITORY / "tests/support/pot_rules.py").read_text())
    project.add("shapes.py", "def small(o, legal): return 0\ndef large(o, legal): return 1\n")
    players = [hand("small"), hand("large"), "random"]
    settings = {"game": "pot.py", "cap": None, "rank_by": "points", "seeds": 60}
    result, _ = played(project.configure(players=players, **settings))
    against = {"large": [], "random": []}
    for record in project.records():
        if "small" in record["seats"]:
            seat = record["seats"].index("small")
            against[record["seats"][1 - seat]].append(record["points"][seat])
    small = next(row for row in result["ranking"] if row["name"] == "small")
    worst = min(sum(own) / len(own) for own in against.values())
    assert small["profile"]["worst_opponent"] == approx(worst) and worst < 0
    assert "%" not in repr(matchproof.report_study(project.study, table="profiles"))


def has_no_ranks(analysis):
    count = len(analysis["ranking"])
    ranges = {(row["best_rank"], row["worst_rank"]) for row in analysis["ranking"]}
    by_elo = [one["name"] for one in analysis["ladders"][0]["ratings"]]
    return (
        ranges == {(1, count)}
        and [row["name"] for row in analysis["ranking"]] == by_elo
        and not (analysis["upsets"] or analysis["separated_pairs"] or analysis["without"])
    )


def test_players_that_met_different_opponents_have_no_ranks_in_json(project):
    shapes = ["rock", "paper", "scissors", "rock", "scissors", "scissors"]
    players = [
        hand(shape, f"p{at}", at / 50) | {"method": shape} for at, shape in enumerate(shapes)
    ]
    result, _ = played(hands(project, players=players, opponents=2))
    assert has_no_ranks(result.data) and has_no_ranks(project.json("analysis.json"))


def test_nor_do_the_results_and_claims_of_such_a_study_that_was_stored_with_ranks(tmp_path):
    released = REPOSITORY / "tests/verify/released/format-1"
    ring = Project(shutil.copytree(released, tmp_path / "copy"), "ring")
    stored = ring.json("analysis.json")
    assert not has_no_ranks(stored)
    assert has_no_ranks(matchproof.report_study(ring.study).data)
    assert not [
        claim for claim in find_kind("arena").analysis.claims(stored) if "the best" in claim
    ]


def test_of_players_that_are_level_at_a_table_nobody_leads(project):
    project.add("trio.py", TRIO).add("picks.py", PLAYERS)
    twins = [{"player": LOW, "name": name} for name in "abc"]
    project.configure(kind="tables", game="trio.py", cap=None, players=twins, seeds=4)
    assert played(project)[1] == "Nobody leads, and 3 could each be first."

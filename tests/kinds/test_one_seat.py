"""How many seeds a one-seat game gets, and what too few of them may claim."""

import re
import shutil
from pathlib import Path

import pytest

import matchproof
from matchproof.kinds import find_kind
from matchproof.kinds.solo.tables import difference_table
from matchproof.publish.reports import stated_result
from matchproof.stats.native import NativeQuantiles
from matchproof.store.formats import FORMAT
from matchproof.studies import freeze
from tests.support.projects import REPOSITORY, Project

pytestmark = pytest.mark.slow
RULES = """
from matchproof import draw

TITLE = "Pick"
SEATS = ("player",)
STATE_SIZE = 2
OBSERVATION_SIZE = 1
ACTIONS = ("low", "high")
CAP = 1


def reset(state, chance, setups):
    pass


def decides(state, seat):
    return state[0] == 0


def observe(state, seat, out):
    out[0] = 0.0


def step(state, actions, chance):
    state[0], state[1] = 1, (1 + 10 * actions[0]) * (1 + draw(chance, 0, 0))


def points(state, seat):
    return state[1]
"""
PLAYERS = "def low(o, legal): return 0\ndef high(o, legal): return 1\n"


def picks(project, **settings):
    project.add("pick.py", RULES).add("picks.py", PLAYERS)
    usual = {"game": "pick.py", "cap": None, "players": ["picks.py:low", "picks.py:high"]}
    return project.configure(**usual | settings)


def claims(project):
    kind = find_kind(project.json("protocol.json")["kind"])
    return set(kind.analysis.claims(project.json("analysis.json")))


def test_a_study_and_a_comparison_play_100_seeds_and_say_what_those_can_miss(project, monkeypatch):
    result = matchproof.run_study(picks(project, seeds=None).study, workers=1)
    assert project.json("protocol.json")["seeds"] == [*range(1, 101)]
    assert "100 seeds did not show may still come in up to 3% of games" in repr(result)
    monkeypatch.chdir(project.root)
    compared = matchproof.compare_players("picks.py:low", game="pick.py", workers=1)
    assert compared["players"][0]["games"] == 100


@pytest.mark.parametrize(("seeds", "expected"), [(29, set()), (30, {"high is ahead of low"})])
def test_a_clear_lead_takes_30_seeds(project, seeds, expected):
    assert claims(picks(project, seeds=seeds).run()) == expected
    headline = stated_result(project.root, "evidence/main").title
    assert headline.startswith("high outscores low" if expected else "29 seeds are too few")


@pytest.mark.parametrize(("seeds", "expected"), [(29, False), (30, True)])
def test_so_it_does_in_a_league(project, seeds, expected):
    assert bool(claims(picks(project, kind="league", seeds=seeds).run())) == expected


def test_a_stored_study_keeps_its_ten_seeds_and_until_it_is_updated_its_lead(project, monkeypatch):
    monkeypatch.setattr(freeze, "FORMAT", 2)
    with monkeypatch.context() as patch:
        patch.setattr(freeze, "parse_seeds", lambda _: [*range(1, 11)])
        picks(project, seeds=None).run()
    monkeypatch.setattr(freeze, "FORMAT", FORMAT)
    before = project.evidence()
    assert len(project.json("protocol.json")["seeds"]) == 10
    assert project.run().evidence() == before
    assert claims(project) == {"high is ahead of low"}
    assert "fewer than 30 seeds are too few" in repr(matchproof.report_study(project.study))
    assert project.run(extend=True).evidence()["matches.jsonl"] == before["matches.jsonl"]
    assert not claims(project)


def test_released_evidence_loses_no_claim_to_the_count_of_its_seeds(tmp_path):
    released = REPOSITORY / "tests/verify/released/format-1"
    solo = Project(shutil.copytree(released, tmp_path / "copy"), "solo")
    protocol = solo.json("protocol.json") | {"analysis_version": 3}
    assert "too_few_seeds" not in find_kind("solo").analysis.analyse(
        protocol, solo.records(), NativeQuantiles()
    )


@pytest.mark.parametrize(("points", "has_ratio"), [("state[1]", True), ("-state[1]", False)])
def test_the_typical_ratio_is_explained_only_where_there_is_one(project, points, has_ratio):
    picks(project, seeds=3).add("pick.py", RULES.replace("return state[1]", f"return {points}"))
    matchproof.run_study(project.study, workers=1)
    table = difference_table(
        project.json("protocol.json"), project.json("analysis.json")["differences"]
    )
    assert any("typical ratio" in note for note in table.notes) == has_ratio


def test_a_player_does_not_lead_its_twin(project):
    twins = [{"player": "picks.py:low", "name": name} for name in "ab"]
    picks(project, players=twins, seeds=30).run()
    page = Path(matchproof.build_site(project.root)["out"], "studies/main/index.html").read_text()
    assert "and is level with b on the same 30 seeds" in re.sub("<[^>]*>", "", page)

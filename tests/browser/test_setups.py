"""Studies in which each seat has a team."""

import json

import pytest

from tests.browser.sites import build
from tests.browser.test_experiments import audit, export
from tests.support.projects import REPOSITORY

STUDY = "studies/battler-teams/"
LINES = (REPOSITORY / "evidence/battler-teams/matches.jsonl").read_text().splitlines()


@pytest.fixture(scope="module")
def teams(tmp_path_factory):
    return build(REPOSITORY, tmp_path_factory.mktemp("teams"), ["evidence/battler-teams"])


def shown(page):
    return [text.partition(" · ")[2] for text in page.texts(".who small")]


@pytest.mark.exhaustive
def test_the_other_seating_and_live_play_have_the_teams_of_the_match(chromium, serve, teams):
    page, (match, other) = chromium, (json.loads(LINES[line]) for line in (77, 62))
    page.open(f"{serve(teams).url}{STUDY}watch/?match=77&pair=1&step=99")
    page.find(".court")
    assert shown(page) == match["setups"] + other["setups"]
    assert page.texts(".points") == [str(points) for points in match["points"] + other["points"]]
    assert page.text(".result").startswith(f"gen4-run1 ({match['setups'][1]}) won")
    page.click(".start")
    page.find(".arena")
    assert shown(page) == match["setups"]
    page.set("select[name=setup0]", "rain-002")
    page.wait(lambda: shown(page) == ["rain-002", match["setups"][1]], "the chosen team")
    page.open(page.driver.current_url)
    assert page.find("select[name=setup0]").get_property("value") == "rain-002"


@pytest.mark.exhaustive
def test_an_experiment_compares_two_teams(chromium, serve, teams, tmp_path, monkeypatch):
    page, pair = chromium, ("rain-001", "plain-002")
    page.open(f"{serve(teams).url}{STUDY}experiment/?a={pair[0]}&seeds=official&count=2")
    page.set("select[name=b]", pair[1])
    page.click(".run")
    assert "32 of 32 are the same as in the official" in page.wait_text(".tally", "Finished")
    ranking = json.loads((teams / "evidence/battler-teams/analysis.json").read_text())["ranking"]
    first, second = (next(t["score"]["value"] for t in ranking if t["name"] == n) for n in pair)
    figure = page.text(".official .figure").split()[0].replace("−", "-")
    assert float(figure) == pytest.approx(100 * (first - second), abs=0.051)
    assert page.violations() == []
    data = export(page)
    report = audit(data, tmp_path, monkeypatch)
    assert (report["ok"], report["audited"]) == (True, 32)
    experiment = json.loads(data)
    experiment["verdict"]["estimate"]["value"] += 0.1
    assert not audit(json.dumps(experiment).encode(), tmp_path, monkeypatch)["ok"]

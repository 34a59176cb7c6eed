import re

import pytest

from tests.browser.sites import build, publish
from tests.support.projects import REPOSITORY, Project


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    return build(REPOSITORY, tmp_path_factory.mktemp("connect-four"), ["evidence/connect-four"])


def play(page, step, column=3):
    page.wait_text(f'.arena[data-step="{step}"]', "Your move.")
    page.click(f'.arena[data-step="{step}"] .scene [data-action="{column}"] rect')


def visits(page, seat):
    return [int(text.split()[-1].replace(",", "")) for text in page.texts(f".odds.seat{seat} li")]


def test_one_click_from_home_a_visitor_plays_the_search_and_can_lower_it(chromium, serve, site):
    chromium.open(serve(site).url)
    assert chromium.text(".join") == "Play against net@300", "and not the featured match's winner"
    chromium.click(".cards .play a, .buttons a[href*='you=']")
    chromium.wait_text(".arena .words", "The opening is drawn at random.")
    play(chromium, 2)
    words = chromium.wait_text(".odds.seat1 .searched", "300 simulations")
    assert chromium.texts(".who b") == ["You", "net@300"]
    assert re.search(r"Value [+−][01]\.\d\d", words)
    assert sum(visits(chromium, 1)) == 300
    chromium.set("input[name=simulations1]", 12)
    play(chromium, 4)
    chromium.wait_text(".odds.seat1 .searched", "12 simulations")
    assert sum(visits(chromium, 1)) == 12
    assert chromium.violations() == []


@pytest.mark.exhaustive
def test_a_long_search_holds_up_neither_a_lower_budget_nor_a_change_of_seats(
    chromium, serve, tmp_path
):
    """Uncompiled, one move of `deep` would outlast the test's patience."""
    players = ["mcts:simulations=100000,name=deep", "centre"]
    project = Project(tmp_path / "project")
    project.configure(game="connect_four", cap=None, opening=0, seeds=1, players=players)
    page = chromium
    page.open(serve(publish(project).folder).url)
    assert page.text(".join") == "Play against centre"
    page.click(".start")
    page.wait_text("option:checked", "deep (slow in a browser)")
    assert (page.all(".arena"), page.text(".loading")) == ([], ""), "seats are chosen first"
    page.set("select[name=seat0]", "deep")
    page.set("select[name=seat1]", "centre")
    page.click(".start")
    page.wait_text(".arena", "deep is thinking")
    page.set("select[name=seat0]", "\tperson")
    play(page, 0)
    page.set("select[name=seat0]", "deep")
    page.wait_text(".arena", "deep is thinking")
    page.set("input[name=simulations0]", 5)
    page.wait_text(".odds.seat0 .searched", "simulation")
    assert sum(visits(page, 0)) < 50_000


@pytest.mark.exhaustive
def test_a_sample_of_the_showcases_searches_is_audited_in_the_browser(chromium, serve, site):
    chromium.open(f"{serve(site).url}studies/connect-four/verify/")
    chromium.find(".check")
    chromium.run("arguments[0].sample = 6", chromium.find("matchproof-verify"))
    chromium.click(".check")
    assert "Nothing is wrong" in chromium.text(".outcome")
    assert chromium.states(".depths li") == ["passed", "passed", "sampled", "sampled"]
    assert "6 audited" in chromium.text(".summary")

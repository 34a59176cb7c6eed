"""A study of three seats and two sides, in the browser."""

import json
import re

import pytest
from selenium.webdriver import ActionChains

from tests.browser.sites import build
from tests.browser.test_experiments import audit, export
from tests.browser.test_links import check_links
from tests.support.projects import REPOSITORY

STUDY = "studies/orchard/"


@pytest.fixture(scope="module")
def orchard(tmp_path_factory):
    return build(REPOSITORY, tmp_path_factory.mktemp("orchard"), ["evidence/orchard"])


def test_a_cell_leads_to_its_matches_and_a_visitor_takes_a_seat(chromium, serve, orchard):
    page, site = chromium, serve(orchard)
    page.open(f"{site.url}{STUDY}")
    page.find(".scene")
    assert page.violations() == []
    page.click(".grid td a")
    page.wait_text("figcaption", "60 matches")
    assert not page.all(".caveat")
    page.click("a.onward")
    page.wait(lambda: len(page.all(".side")) == 3, "three seats")
    page.open(f"{site.url}{STUDY}watch/?live=1&you=c&seed=1")
    assert not [
        name
        for name in page.wait(lambda: page.texts("select[name=seat0] option"))
        if "(fox)" in name
    ]
    page.find(".arena")


def test_each_sides_points_and_win_shares_are_totals_of_their_lists(chromium, serve, orchard):
    site = serve(orchard)
    given, _ = check_links(chromium, site)
    assert given > 40
    chromium.open(f"{site.url}{STUDY}")
    link = chromium.find("#figure-by-wins-fox td.number a")
    share, address = link.get_property("textContent"), link.get_property("href")
    chromium.open(address)
    assert f"Score {share}" in chromium.text(".totals")
    assert not chromium.all(".caveat")


def test_a_fox_walks_as_fast_as_it_is_clicked_and_the_end_names_the_winners(
    chromium, serve, orchard
):
    """On seed 1 the fox starts in the bottom row, too far from the hounds to be caught so soon."""
    page = chromium
    page.open(f"{serve(orchard).url}{STUDY}watch/?live=1&you=c&seed=1")
    fox = "return [...arguments[0].querySelectorAll('circle')].at(-1).cx.baseVal.value"
    start = page.run(fox, page.find(".arena .scene"))
    way, sign = (3, -1) if start > 3 else (4, 1)
    ActionChains(page.driver).double_click(page.find(f"[data-choice='{way}']")).perform()
    page.find(".arena[data-step='2']")
    ActionChains(page.driver).send_keys(" ").perform()
    page.find(".arena[data-step='3']")
    assert page.run(fox, page.find(".arena .scene")) == start + 2 * sign, "and Space is to wait"

    def caught():
        ActionChains(page.driver).send_keys(" ").perform()
        return page.texts(".arena .result")

    (result,) = page.wait(caught, "the end")
    assert re.fullmatch(r"\w+ \(hounds\) won, (\d) to −\1\.", result)
    pieces = page.all(".arena .scene circle")[-3:]
    centres = {(one.get_attribute("cx"), one.get_attribute("cy")) for one in pieces}
    assert len(centres) == 3, "no piece hides another"


@pytest.mark.exhaustive
def test_an_experiment_compares_two_entrants_of_a_side(
    chromium, serve, orchard, tmp_path, monkeypatch
):
    page = chromium
    page.open(
        f"{serve(orchard).url}{STUDY}experiment/?a=direct+(fox)&b=random+(fox)&seeds=official&count=3"
    )
    page.click(".run")
    assert "30 of 30 are the same as in the official records" in page.wait_text(
        ".tally", "Finished"
    )
    analysis = json.loads((REPOSITORY / "evidence/orchard/analysis.json").read_bytes())
    scores = {row["name"]: row["score"]["value"] for row in analysis["sides"][1]["ranking"]}
    assert float(page.text(".official .figure b")) == pytest.approx(
        scores["direct"] - scores["random"], abs=1e-3
    )
    report = audit(export(page), tmp_path, monkeypatch)
    assert (report["verdict"], report["audited"]) == ("verified", 30)
    assert "Its result for direct (fox) compared with random (fox) is" in report["notes"][-1]

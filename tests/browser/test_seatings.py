"""A study of three seats and two sides, in the browser."""

import json

import pytest

from tests.browser.sites import build
from tests.browser.test_experiments import audit, export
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
    page.click("a.onward")
    page.wait(lambda: len(page.all(".side")) == 3, "three seats")
    page.open(f"{site.url}{STUDY}watch/?live=1&you=c&seed=1")
    assert not [
        name
        for name in page.wait(lambda: page.texts("select[name=seat0] option"))
        if "(fox)" in name
    ]
    page.click(".start")
    page.click(".arena .pad button")
    page.find(".arena[data-step='1']")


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

"""A class's site in a browser: an entrant's own page, and what a reader can check."""

import pytest

from tests.browser.sites import build
from tests.browser.test_verify import finish
from tests.entrants.support import FIRST, RAISES, UNPARSED, a_class
from tests.support.networks import random_model
from tests.support.projects import Project


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """The study `main` publishes its entries, and `private` has other entries, which it keeps."""
    project = Project(tmp_path_factory.mktemp("class") / "project")
    entries = {"ann/agent.py": FIRST, "bo/agent.py": RAISES, "cy/agent.py": UNPARSED}
    a_class(project, entries, game="connect_four").run()
    private = Project(project.root, "private")
    private.add("kept/di/model.onnx", random_model(1)).add("kept/ed/model.onnx", random_model(2))
    private.configure(players=["kept/*/model.onnx"], seeds=2, private_entries=True).run()
    return build(project.root, project.root.parent)


def test_an_entrant_reads_its_error_and_watches_the_forfeit(chromium, serve, site):
    chromium.open(f"{serve(site).url}studies/main/players/bo/")
    assert "(students/bo/agent.py, line 6)" in chromium.text(".lessons pre")
    chromium.resize(360)
    assert chromium.run("return document.documentElement.scrollWidth <= innerWidth")
    chromium.click(".lessons a[href*='watch/?match=']")
    assert chromium.find("matchproof-match")
    assert chromium.violations() == []


def test_a_browser_does_not_vouch_for_a_refusal(chromium, serve, site):
    chromium.open(f"{serve(site).url}studies/main/verify/")
    assert "Partly checked" in finish(chromium, ".check")
    assert "leaving out cy was not confirmed" in " ".join(chromium.texts(".open"))


def test_private_entries_replay_and_are_not_audited(chromium, serve, site):
    assert not (site / "kept").exists()
    chromium.open(f"{serve(site).url}studies/private/verify/")
    assert finish(chromium, ".check") == "Consistent, but not fully audited."
    assert "The decisions of di were not audited" in " ".join(chromium.texts(".open"))


@pytest.mark.parametrize("path", ["", "studies/main/"])
def test_a_classs_ranking_is_on_the_first_screen_under_the_titles_of_its_cautions(
    chromium, serve, site, path
):
    chromium.resize(1280, 700)
    chromium.open(serve(site).url + path)
    row = chromium.find("#figure-ranking tbody tr")
    assert chromium.run("return arguments[0].getBoundingClientRect().bottom", row) < 700
    titles = "Provisional standings. 1 entry was left out. Forfeits."
    assert chromium.text(".notice") == f"{titles} Read why."
    assert chromium.text(".notice > strong") == titles
    chromium.click(".notice a")
    assert " ".join(chromium.texts(":target .notice > strong")) == titles

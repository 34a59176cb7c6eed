"""A browser derives the luck of a study with entrants from its secret, as the run did."""

from tests.browser.sites import publish
from tests.players.test_luck import enter, needs_landlock


@needs_landlock
def test_an_entrant_that_plays_by_chance_is_audited_and_played_again(chromium, serve, project):
    page, site = chromium, serve(publish(enter(project, "a", seeds=3)).folder)
    page.open(f"{site.url}studies/main/verify/")
    page.click(".check")
    assert page.text(".outcome") == "The evidence passed at all four depths."

    page.open(f"{site.url}studies/main/experiment/?seeds=official")
    page.click(".run")
    assert "6 of 6 are the same as in the official" in page.wait_text(".tally", "Finished")
    assert page.text(".export + span code") == "matchproof verify FILE --trust-game-code"

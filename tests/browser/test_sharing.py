"""An address gives another reader, or the same one later, what was on the screen."""

from tests.browser.test_live import WATCH, advances, seated
from tests.support.networks import random_model


def copy_link(page):
    page.run("navigator.clipboard.writeText = async (text) => { window.copied = text }")
    page.run("arguments[0].click()", page.find("matchproof-copy-link button"))
    return page.wait(lambda: page.run("return window.copied"), "the link")


def shown_step(page):
    return int(page.find("input[name=step]").get_property("value"))


def test_a_link_from_the_home_page_has_the_chosen_match_and_its_step(chromium, serve, showcase):
    page, site = chromium, serve(showcase)
    page.open(site.url)
    page.find("mp-replay")
    assert copy_link(page) == site.url
    other = page.all("select[name=match] option")[-1].get_attribute("value")
    before = page.texts(".who b")
    page.set("select[name=match]", other)
    page.wait(lambda: page.texts(".who b") != before, "the other match")
    least = page.wait(lambda: max(shown_step(page) - 5, 0), "the replay to play")
    link = copy_link(page)
    page.open(link)
    assert page.find("select[name=match]").get_property("value") == other
    assert shown_step(page) > least
    assert link.endswith(f"step={shown_step(page)}")
    assert page.all("[aria-label=Play]"), "it opens paused"


def test_a_live_match_is_live_again_after_a_reload(chromium, serve, small):
    page = chromium
    page.open(f"{serve(small.folder).url}{WATCH}?a=chaser&b=c&seed=7")
    page.click(".start")
    seated(page, "chaser", "c")
    page.driver.refresh()
    page.wait_text(".badge", "Live · seed 7")
    seated(page, "chaser", "c")
    advances(page, 2)
    page.give_file(".court", "mine.onnx", random_model(9))
    seated(page, "mine.onnx", "c")
    page.driver.refresh()
    assert "own file in it" in page.text(".ignored")
    assert not page.all(".arena")


def test_a_recorded_match_stands_still_while_a_live_one_loads(chromium, serve, showcase):
    page, site = chromium, serve(showcase)
    site.hold("matchproof/python.zip")
    page.open(f"{site.url}studies/volleyball/watch/")
    page.wait(lambda: shown_step(page), "the replay to play")
    page.click(".start")
    page.wait_text(".loading", "Loading")
    held = shown_step(page)
    page.run("return new Promise((wake) => setTimeout(wake, 400))")
    assert shown_step(page) == held
    page.click(".leave")
    page.wait(lambda: shown_step(page) > held, "the replay to go on")


def test_back_opens_the_sections_that_were_open(chromium, serve, small):
    page = chromium
    page.open(f"{serve(small.folder).url}studies/main/")
    page.find(".guide summary")
    for summary in (".guide summary", "main > details:last-of-type summary"):
        page.click(summary)
    opened = page.texts("details[open] > summary")
    assert len(opened) == 2
    # A page that listens for this is not kept in memory, as happens to one with a Worker.
    page.run("addEventListener('unload', () => {})")
    page.click(".tabs a[href*=method]")
    page.wait_text("h1", "Method")
    page.driver.back()
    page.wait(lambda: page.texts("details[open] > summary") == opened, "the open sections")


def test_next_goes_to_the_top_of_the_list(chromium, serve, showcase):
    page = chromium
    page.open(f"{serve(showcase).url}studies/volleyball/matches/")
    page.click("figure .controls button:last-of-type")
    page.wait_text("figure .controls", "Page 2")
    top = page.run("return arguments[0].getBoundingClientRect().top", page.find("tbody tr"))
    assert 0 < top < 300
    page.set("input[name=seed]", "1st")
    page.wait_text("figcaption", "“1st” is no seed")

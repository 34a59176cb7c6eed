"""A newcomer takes a seat."""

import time

import pytest
from selenium.webdriver import ActionChains, Keys

from tests.browser.sites import publish, watch_workers
from tests.browser.test_live import WATCH, advances, seated, step
from tests.support.networks import random_model
from tests.support.projects import Project

PONDERS = """
import sys

def ponders(observation, legal, luck):
    while sys.platform == "emscripten":
        pass
    return legal.index(True)
"""


@pytest.fixture(scope="module")
def discs(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("discs") / "project").add("ponders.py", PONDERS)
    players = ["ponders.py:ponders", "random"]
    return publish(project.configure(kind="solo", game="drop7", cap=3, seeds=1, players=players))


def place(page, seat):
    outline = page.run("return arguments[0].getAttribute('d')", page.all(".scene path")[seat])
    return float(outline[1:].split()[0])


def middle(element):
    return element.rect["x"] + element.rect["width"] / 2


def steers(page, seat, key):
    start, sign = place(page, seat), 1 if key == Keys.RIGHT else -1
    ActionChains(page.driver).key_down(key).perform()
    page.wait(lambda: sign * (place(page, seat) - start) > 1, "the player moving", seconds=30)
    ActionChains(page.driver).key_up(key).perform()


def test_a_button_on_the_home_page_seats_a_visitor_whose_keys_always_work(
    chromium, serve, showcase
):
    page = chromium
    page.open(serve(showcase).url)
    assert "Land the ball on the other side" in page.text(".goal")
    rival = page.text(".join").removeprefix("Play against ")
    page.click(".join")
    page.find(".arena")
    assert sorted(page.texts(".who b")) == sorted(["You", rival])
    page.set("select[name=seat0]", "\tperson")
    page.run("arguments[0].focus()", page.find("select[name=seat1]"))
    page.set("select[name=seat1]", "idle")
    seated(page, "You", "idle")
    assert "→ forward" in page.text(".controls")
    page.run("arguments[0].focus({preventScroll: true})", page.find("select[name=seat1]"))
    steers(page, 0, Keys.RIGHT)
    assert page.find("select[name=seat1]").get_property("value") == "idle"
    page.click("[aria-label=Pause]")
    page.click("[aria-label=Resume]")
    steers(page, 0, Keys.LEFT)
    page.click("[aria-label='Swap seats']")
    seated(page, "idle", "You")
    steers(page, 1, Keys.LEFT)

    page.set("select[name=pace]", 0.1)
    advances(page, 2)
    began, first = time.monotonic(), step(page)
    advances(page, 4)
    assert step(page) - first <= 3 * (time.monotonic() - began) + 4, "a tenth of 30 a second"
    assert page.violations() == []
    assert page.text(".odds b") == "idle"
    page.resize(360)
    assert len({button.rect["y"] for button in page.all(".pad button")}) == 1, "a row for thumbs"


@pytest.mark.exhaustive
def test_a_thinker_is_ended_and_each_click_is_one_move_at_its_own_time(chromium, serve, discs):
    page = chromium
    page.open(f"{serve(discs.folder).url}{WATCH}?a=ponders")
    workers = watch_workers(page)
    page.click(".start")
    page.wait_text(".arena .words", "ponders is thinking")
    assert page.all(".side.thinking")
    page.run("window.thinking = [...workers.running]")
    page.set("select[name=seat0]", "\tperson")
    page.wait_text(".arena .words", "Your move.")
    assert page.run("return thinking.some((one) => workers.running.has(one))") is False
    assert workers()[1] == 2

    click = "arguments[0].dispatchEvent(new MouseEvent('click', {detail: arguments[1]}))"
    page.run(click, page.find("[data-choice='3']"), 1)
    page.find(".arena[data-step='1']")
    page.run(click, page.find("[data-choice='3']"), 2)
    page.click("[aria-label=Pause]")
    page.click("[data-choice='2']")
    page.click("[aria-label=Resume]")
    time.sleep(1)
    assert step(page) == 1
    for turn in (1, 2):
        page.find(f".arena[data-step='{turn}']")
        ActionChains(page.driver).send_keys("1").perform()
    assert page.text(".arena .result").startswith("Final score")
    assert page.violations() == []
    page.click(".again")
    page.find(".arena[data-step='0']")


def test_a_refused_file_leaves_a_thinker_thinking_and_each_column_has_its_button(
    chromium, serve, discs
):
    page = chromium
    page.open(f"{serve(discs.folder).url}{WATCH}?a=ponders")
    workers = watch_workers(page)
    page.click(".start")
    page.wait_text(".arena .words", "ponders is thinking")
    page.run("window.thinking = [...workers.running]")
    page.give_file(".court", "narrow.onnx", random_model(1, inputs=8))
    page.wait_text("[role=alert]", "narrow.onnx takes 8 inputs")
    assert page.run("return thinking.every((one) => workers.running.has(one))")
    assert "ponders is thinking" in page.text(".arena .words")

    page.set("select[name=seat0]", "\tperson")
    page.wait_text(".arena .words", "Your move.")
    assert workers()[1] == 2
    for width in (1280, 800, 360):
        page.resize(width)
        columns, buttons = page.all(".scene [data-action]"), page.all(".pad button")
        assert len(columns) == 7
        assert [*map(middle, buttons)] == pytest.approx([*map(middle, columns)], abs=2)
    assert page.violations() == []

    page.set("input[name=seed]", "-4")
    page.click(".start")
    page.wait_text(".complaint", "Seed: give a whole number from 0 to 4,294,967,295.")
    assert page.text(".loading") == ""
    page.set("input[name=seed]", "4")
    page.wait_text(".badge", "seed 4")
    assert page.text(".complaint") == ""


def test_a_card_leads_into_a_game_of_one_seat(chromium, serve, discs):
    chromium.open(f"{serve(discs.folder).url}studies/")
    assert chromium.text(".cards .play a") == "Play it yourself"
    chromium.click(".cards .play a")
    chromium.wait_text(".arena .words", "Your move.")


def test_the_game_and_its_controls_fit_a_small_laptop_and_a_phone(chromium, serve, small):
    page = chromium
    page.resize(1280, 800)
    page.open(serve(small.folder).url)
    assert page.text(".buttons a[href*='you=']").startswith("Play against ")
    page.open(page.driver.current_url + WATCH)
    bottom = "return arguments[0].getBoundingClientRect().bottom"
    assert max(page.run(bottom, page.find(part)) for part in (".join", ".transport")) < 800
    page.resize(360)
    assert not page.overflows()

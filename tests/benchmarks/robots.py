"""From a click until the showcase's HalfCheetah moves in 3D, in a new browser each time.

Without a graphics card Chromium draws on the processor, which is the slowest case.
"""

import tempfile
import time
from pathlib import Path

import numpy as np

from tests.benchmarks.browser import MANNERS, afresh, measure
from tests.benchmarks.measuring import row
from tests.browser.server import Site
from tests.browser.sites import build
from tests.support.projects import REPOSITORY

# One start varies by about a tenth, and a ratio of two by more.
ROUNDS = 11
ROBOT, VOLLEYBALL = "studies/cheetah/", "studies/volleyball/"
# The page keeps the time itself, since asking it over and over would slow it down. A frame is on
# the screen by the time that the next one begins.
_WATCH = """
window.replaying = new Promise((resolve) => {
  const check = () => {
    const card = document.querySelector("matchproof-match")?.shadowRoot;
    const robots = [...(card?.querySelectorAll("mp-replay mp-robot") ?? [])];
    const moves = robots.length && robots.every((robot) => robot.dataset.drawn > 0);
    requestAnimationFrame(moves ? () => resolve(performance.now()) : check);
  };
  check();
});
"""
# Both games are timed until a step after the start is on the screen. A robot is drawn during a
# frame. Volleyball's scene is set between two, and so is drawn in the one that follows.
_CLICK = """
const [button] = arguments, card = button.getRootNode(), began = performance.now();
const frame = () => new Promise(requestAnimationFrame);
button.click();
return new Promise((resolve) => {
  const check = () => {
    const [arena, robot] = [".arena", ".arena mp-robot"].map((part) => card.querySelector(part));
    if (robot ? robot.dataset.drawn > 0 : arena?.dataset.step > 0) resolve(robot || frame());
  };
  new MutationObserver(check).observe(card, {attributes: true, subtree: true});
}).then(frame).then(() => performance.now() - began);
"""


def used(page):
    return measure(page, lambda one: sum(one.cpu_times()[:2]))


def replay(page, site, query):
    """From following a link on the home page: seconds on the clock, and of processor time."""
    page.driver.execute_cdp_cmd("Page.addScriptToEvaluateOnNewDocument", {"source": _WATCH})
    before = used(page)
    page.open(f"{site.url}{ROBOT}watch/{query}")
    return page.run("return replaying") / 1000, used(page) - before


def live(page, site, how):
    study, pointing = how
    page.driver.execute_cdp_cmd("Page.addScriptToEvaluateOnNewDocument", {"source": _WATCH})
    page.open(f"{site.url}{study}")
    button = page.find(".start")
    page.run("arguments[0].getRootNode().host.scrollIntoView()", button)
    if study == ROBOT:
        page.run("return replaying")
    else:
        page.find(".scene")
    if pointing:
        page.run("arguments[0].dispatchEvent(new Event('pointermove', {bubbles: true}))", button)
        time.sleep(pointing)
    before = used(page)
    return page.run(_CLICK, button) / 1000, used(page) - before


def main():
    with tempfile.TemporaryDirectory() as folder:
        site = Site(build(REPOSITORY, Path(folder), ["evidence/cheetah", "evidence/volleyball"]))
        for what, query in {"a replay": "?match=0", "a pair of replays": ""}.items():
            turns = [afresh("chromium", replay, site, query) for _ in range(ROUNDS)]
            seconds, cpu = np.median(turns, axis=0)
            row(
                f"click to moving robot, {what}", seconds, "s", most=1, detail=f"{cpu:.1f} s of CPU"
            )
        for when, pointing in MANNERS.items():
            turns = [
                [afresh("chromium", live, site, (study, pointing)) for study in (ROBOT, VOLLEYBALL)]
                for _ in range(ROUNDS)
            ]
            robot, volleyball = np.median(turns, axis=0)
            detail = "{:.1f} s and {:.1f} s; {:.1f} s and {:.1f} s of CPU".format(
                *np.transpose([robot, volleyball]).ravel()
            )
            work = f"click to live robot, {when}, beside volleyball"
            row(work, robot[0] / volleyball[0], "×", most=1.5, detail=detail)
        site.close()


if __name__ == "__main__":
    main()

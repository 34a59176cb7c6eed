"""From a click on "Watch live" to the first live frame, in a new browser each time.

With AGAINST, Chromium is timed in turn on that commit's site too. Name browsers as arguments to
run only those.
"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from tests.benchmarks.browser import MANNERS, STUDY, afresh, earlier_sites, measure
from tests.benchmarks.measuring import row
from tests.browser.harness import PROGRAMS, missing_programs
from tests.browser.server import Site
from tests.browser.sites import build
from tests.support.projects import REPOSITORY

ROUNDS = 5
# The page keeps the time itself, since asking it over and over would slow it down.
_CLICK_AND_WAIT = """
const [button] = arguments, root = button.getRootNode(), began = performance.now();
button.click();
return new Promise((resolve) => {
  const check = () => root.querySelector(".arena") && resolve(performance.now() - began);
  new MutationObserver(check).observe(root, {childList: true, subtree: true});
});
"""


def first_frame(page, site, pointing):
    """Seconds on the clock, and of the browser's processor time."""

    def used():
        return measure(page, lambda one: sum(one.cpu_times()[:2]))

    page.open(f"{site.url}{STUDY}/")
    button = page.find(".start")
    page.run("arguments[0].getRootNode().host.scrollIntoView()", button)
    page.find(".scene")
    if pointing:
        page.run("arguments[0].dispatchEvent(new Event('pointermove', {bubbles: true}))", button)
        time.sleep(pointing)
    before = used()
    return page.run(_CLICK_AND_WAIT, button) / 1000, used() - before


def report(name, sites, when):
    turns = [
        [afresh(name, first_frame, site, MANNERS[when]) for site in sites] for _ in range(ROUNDS)
    ]
    now, *earlier = np.median(turns, axis=0)
    row(f"{name}: click to first live frame, {when}", now[0], "s", detail=f"{now[1]:.1f} s of CPU")
    for before in earlier:
        for at, what in enumerate(("on the clock", "in processor time")):
            work = f"  beside the earlier commit, {what}"
            row(work, now[at] / before[at], "×", detail=f"{before[at]:.1f} s")


def main():
    with tempfile.TemporaryDirectory() as folder:
        site = Site(build(REPOSITORY, Path(folder), ["evidence/volleyball"]))
        earlier = earlier_sites(Path(folder, "earlier"))
        for name in sys.argv[1:] or PROGRAMS:
            if missing := missing_programs(name):
                print(f"{name}: not measured, since {', '.join(missing)} is not on PATH")
                continue
            for when in MANNERS:
                report(name, [site, *earlier] if name == "chromium" else [site], when)
        for one in (site, *earlier):
            one.close()


if __name__ == "__main__":
    main()

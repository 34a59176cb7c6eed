"""Experiments and the audit, per browser, on the showcase.

Only Chromium, which has the targets, audits every match, plays the long experiment and is timed on
the site of the commit that AGAINST names. Name browsers as arguments to run only those.
"""

import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

from tests.benchmarks.measuring import cost, earlier_commit, row
from tests.browser.harness import PROGRAMS, missing_programs, open_browser
from tests.browser.server import Site
from tests.browser.sites import build
from tests.support.projects import REPOSITORY

STUDY = "studies/volleyball"
# The two best rally to the cap, which makes theirs the longest matches.
MATCHUP = "a=ppo-league-2&b=evolution-3"
MANNERS = {"at once": 0, "after pointing for 5 s": 5}
SAMPLE = 300
LONG_WAIT = 3600
# Seconds for a new browser to finish its own start.
SETTLING = 3


def processes(page):
    return psutil.Process(page.driver.service.process.pid).children(recursive=True)


def measure(page, read):
    total = 0
    for process in processes(page):
        try:
            total += read(process)
        except psutil.NoSuchProcess:
            continue
    return total


def timed(page, button, selector, words, pointing=0):
    """Seconds from a click until the words show, and the browser's CPU time in words.

    The pointer first rests on the button for `pointing` seconds.
    """
    found = page.find(button)
    if pointing:
        page.run("arguments[0].dispatchEvent(new Event('pointermove', {bubbles: true}))", found)
        time.sleep(pointing)
    began, used = time.perf_counter(), measure(page, lambda one: sum(one.cpu_times()[:2]))
    page.click(button)
    page.wait(lambda: any(words in text for text in page.texts(selector)), words, LONG_WAIT)
    seconds = time.perf_counter() - began
    return seconds, f"{measure(page, lambda one: sum(one.cpu_times()[:2])) - used:.0f} s of CPU"


def experiment(page, site, pointing):
    page.open(f"{site.url}{STUDY}/experiment/?{MATCHUP}&seeds=official&count=10")
    return timed(page, ".run", ".tally", "Finished: 20 done", pointing)


def audit(page, site, everything):
    page.open(f"{site.url}{STUDY}/verify/{'?matches=all' * everything}")
    page.run("arguments[0].setAttribute('sample', arguments[1])", page.find("[study]"), SAMPLE)
    seconds, cpu = timed(page, ".check", ".outcome, .stopped", ".")
    # Among millions of decisions, a few near ties fall otherwise in a browser.
    endings = ("passed at all four depths.", "the conclusions are the same.")
    assert page.text(".outcome").endswith(endings if everything else "not all was checked.")
    matches, decisions = re.search(r"([\d,]+) audited. ([\d,]+)", page.text(".summary")).groups()
    speed = int(decisions.replace(",", "")) / seconds
    return seconds, f"{cpu}, {matches} matches, {speed:,.0f} decisions/s"


def afresh(name, task, site, how):
    """A browser keeps compiled WebAssembly, which would favour whichever site came second."""
    with open_browser(name) as page:
        page.open(site.url)
        time.sleep(SETTLING)
        return task(page, site, how)


def report(name, work, task, sites, how, rounds=3):
    """Today's site alone, or in turn with the earlier commit's: the median of each."""
    turns = [[afresh(name, task, site, how) for site in sites] for _ in range(rounds)]
    (seconds, detail), *earlier = (sorted(own)[rounds // 2] for own in zip(*turns, strict=True))
    row(f"{name}: {work}", seconds, "s", detail=detail)
    for before, detail in earlier:
        row(
            "  beside the earlier commit",
            seconds / before,
            "×",
            most=1.1,
            detail=f"{before:.1f} s, {detail}",
        )


def earlier_sites(folder):
    if not (env := earlier_commit(folder)):
        return []
    subprocess.run([sys.executable, "hatch_build.py"], cwd=folder, check=True)
    cost("build", "--study", "volleyball", "--out", "built", cwd=folder, env=env)
    return [Site(folder / "built")]


def done(page):
    found = re.search(r"(\d+) done", page.text(".tally"))
    return int(found[1]) if found else 0


def memory(page, site):
    page.open(f"{site.url}{STUDY}/experiment/?{MATCHUP}&seeds=fresh&count=100")
    page.click(".run")
    held = []
    for matches in (20, 195):
        page.wait(lambda wanted=matches: done(page) >= wanted, "the matches", LONG_WAIT)
        held.append(measure(page, lambda one: one.memory_full_info().uss) / 2**20)
    detail = f"{held[0]:.0f} MB, then {held[1]:.0f} MB"
    work = f"{page.name}: memory at the end of 200 matches, over that at 20"
    row(work, held[1] / held[0], "×", most=1.1, detail=detail)


def main():
    with tempfile.TemporaryDirectory() as folder:
        site = Site(build(REPOSITORY, Path(folder), ["evidence/volleyball"]))
        earlier = earlier_sites(Path(folder, "earlier"))
        for name in sys.argv[1:] or PROGRAMS:
            if missing := missing_programs(name):
                print(f"{name}: not measured, since {', '.join(missing)} is not on PATH")
                continue
            targeted = name == "chromium"
            sites = [site, *earlier] if targeted else [site]
            for when, pointing in MANNERS.items():
                report(name, f"20 matches, {when}", experiment, sites, pointing)
            if targeted:
                with open_browser(name) as page:
                    memory(page, site)
            report(name, "the audit", audit, sites, targeted, rounds=1)
        for one in (site, *earlier):
            one.close()


if __name__ == "__main__":
    main()

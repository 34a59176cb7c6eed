import hashlib
import json

import pytest
import rfc8785

from tests.browser.sites import publish, watch_workers
from tests.support.projects import command

EXPERIMENT = "studies/main/experiment/"
# Natively it stands still. In a browser it hangs on one draw: the first of seed 1's first seat.
HANGS = """
import sys
from matchproof.games.draws import SEAT_STREAM, draw

def choose(observation, legal, luck):
    while sys.platform == "emscripten" and luck == draw(1, SEAT_STREAM, 0):
        pass
    return [0, 0, 0]
"""
CANCEL_AT_FIRST_RESULT = """
const [cancel] = arguments, root = cancel.getRootNode();
new MutationObserver((_, observer) => {
  if (!root.querySelector("td[data-state=done]")) return;
  observer.disconnect();
  cancel.click();
}).observe(root, {childList: true, subtree: true});
"""


def export(page):
    page.run(
        """const create = URL.createObjectURL;
        URL.createObjectURL = (blob) => {
          if (blob.type === "application/json") window.exported = blob;
          return create(blob);
        };
        HTMLAnchorElement.prototype.click = () => {};"""
    )
    page.click(".export")
    return page.wait(lambda: page.run("return window.exported?.text()"), "the export").encode()


def audit(data, folder, monkeypatch):
    """From a folder that holds nothing else."""
    folder.mkdir(exist_ok=True)
    monkeypatch.chdir(folder)
    (folder / "experiment.json").write_bytes(data)
    return command("verify", "experiment.json", "--format", "json", "--workers", 1).json


def test_a_frozen_schedule_is_played_exported_audited_and_run_again(
    chromium, serve, small, tmp_path, monkeypatch
):
    site = serve(small.folder)
    runtime = site.hold("matchproof/python.zip")
    chromium.open(f"{site.url}{EXPERIMENT}?a=memory&b=a&seeds=official")
    chromium.click(".run")
    chromium.find(".starting")
    chromium.set("select[name=b]", "c")
    runtime.set()
    digest = chromium.find(".digest").get_dom_attribute("title")
    tally = chromium.wait_text(".tally", "Finished")
    assert "6 done, 0 failed, 0 unrun. 6 of 6 are the same as in the official records" in tally
    assert chromium.text(".yours .figure") == chromium.text(".official .figure")

    data = export(chromium)
    experiment = json.loads(data)
    assert hashlib.sha256(rfc8785.dumps(experiment["protocol"])).hexdigest() == digest
    seatings = (("memory", "a"), ("a", "memory"))
    assert experiment["matches"] == [
        small.record(n, *seats) for n in (1, 2, 3) for seats in seatings
    ]
    matchups = small.project.json("analysis.json")["matchups"]
    (official,) = (m for m in matchups if (m["first"], m["second"]) == ("a", "memory"))
    assert experiment["verdict"]["estimate"]["low"] == pytest.approx(1 - official["score"]["high"])
    report = audit(data, tmp_path, monkeypatch)
    assert (report["ok"], report["depth_reached"], report["audited"]) == (True, "full", 6)

    chromium.click("td button")
    chromium.find(".watched .court")
    assert chromium.violations() == []

    experiment["protocol"]["game"]["cap"] = 9
    chromium.give_file("input[type=file]", "shorter.json", json.dumps(experiment).encode())
    chromium.wait_text("[role=alert]", "not one that this study's page froze")
    experiment = json.loads(data)
    experiment["verdict"]["estimate"]["value"] = 0.99
    chromium.give_file("input[type=file]", "edited.json", json.dumps(experiment).encode())
    chromium.wait_text(".edited", "The result in edited.json does not follow from its matches")
    chromium.wait_text(".tally", "6 of 6 are the same as in the file")
    assert "99" in chromium.text(".stated .figure")
    experiment = json.loads(data)
    experiment["matches"][0]["points"] = [own + 1 for own in experiment["matches"][0]["points"]]
    chromium.give_file("input[type=file]", "flattering.json", json.dumps(experiment).encode())
    chromium.wait_text(".tally", "5 of 6 are the same as in the file")
    assert not chromium.all(".edited")
    assert any("does not confirm its result" in text for text in chromium.texts(".notice"))


def test_seeds_finish_as_they_go_and_a_cancelled_run_offers_only_what_it_has(
    chromium, serve, small, tmp_path, monkeypatch
):
    page, site = chromium, serve(small.folder)
    page.open(f"{site.url}{EXPERIMENT}?a=a&b=b&count=10")
    held = site.hold("evidence/main/matches.jsonl")
    page.click(".run")
    page.wait_text(".tally", "0 done")
    page.click(".cancel")
    held.set()
    page.wait_text(".verdict", "No seed was finished")
    assert not page.find(".export").is_displayed()

    page.run(CANCEL_AT_FIRST_RESULT, page.find(".cancel"))
    page.click(".run")
    page.wait(lambda: page.all(".verdict h2"), "a result")
    assert page.text(".tally").startswith("Cancelled: 2 done, 0 failed, 18 unrun.")
    report = audit(export(page), tmp_path, monkeypatch)
    assert (report["ok"], report["audited"]) == (True, 2)


@pytest.mark.exhaustive
def test_cancelling_ends_every_worker_and_its_whole_seeds_verify(
    page, serve, small, tmp_path, monkeypatch
):
    page.open(f"{serve(small.folder).url}{EXPERIMENT}?a=a&b=b&seeds=fresh&count=200")
    workers = watch_workers(page)
    page.click(".run")
    page.wait(lambda: page.all("td[data-state=done]")[3:], "four matches")
    page.run("window.playing = [...workers.running]; arguments[0].click()", page.find(".cancel"))
    assert page.run("return playing.length && !playing.some((one) => workers.running.has(one))")
    page.wait_text(".tally", "Cancelled")
    assert set(page.states("td")) == {"done", "unrun"}
    seeds = set(map(int, page.texts("tbody th")))
    assert len(seeds - {1, 2, 3}) == 200
    assert workers()[1] == 1
    data = export(page)
    report, finished = audit(data, tmp_path, monkeypatch), json.loads(data)["verdict"]["seeds"]
    assert (report["ok"], report["depth_reached"], report["audited"]) == (
        True,
        "full",
        2 * finished,
    )


@pytest.mark.exhaustive
def test_a_match_that_hangs_fails_alone_and_its_worker_is_replaced(
    chromium, serve, project, tmp_path, monkeypatch
):
    project.add("hangs.py", HANGS).configure(players=["hangs.py:choose", "idle"], cap=40)
    page, site = chromium, serve(publish(project).folder)
    page.open(f"{site.url}{EXPERIMENT}?seeds=official")
    workers = watch_workers(page)
    page.claim_cores(1)
    page.run("arguments[0].setAttribute('timeout', 8)", page.find("matchproof-experiment"))
    page.click(".run")
    page.wait_text(".tally", "Finished: 5 done, 1 failed, 0 unrun")
    assert page.text("td") == "Failed: It took over 8 s."
    assert workers() == (2, 1)
    assert "2 seeds" in page.text(".yours")
    report = audit(export(page), tmp_path / "elsewhere", monkeypatch)
    assert [finding["code"] for finding in report["findings"]] == ["records.incomplete"]

    site.overrides["hangs.py"] = b"print('something else')"
    page.click(".run")
    page.wait_text("form [role=alert]", "hangs.py fails its hash check")

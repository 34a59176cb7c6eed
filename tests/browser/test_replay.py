import base64
import hashlib
import json

import pytest

from matchproof.engine.canary import canary
from matchproof.games.builtin import builtin_names, load_builtin
from matchproof.studies.stored import StoredStudy
from tests.browser.sites import call_engine, start_engine
from tests.support.projects import REPOSITORY

WATCH = "studies/main/watch/"
CANARIES = """
from matchproof.engine.canary import canary
from matchproof.games.builtin import builtin_names, load_builtin

async def canaries(visit):
    games = {name: load_builtin(name) for name in builtin_names()}
    return {name: canary(game, game.corpus()) for name, game in games.items()}
"""


def step(page):
    return int(page.text(".counter").split("/")[0].replace(",", ""))


def uncatalogued(small):
    listed = {entry["match"] for entry in small.project.json("catalog.json")["matches"]}
    records = enumerate(small.project.records())
    return next((at, r) for at, r in records if not {at, at ^ 1} & listed and sum(r["points"]) > 1)


def test_the_first_view_is_light_and_plays_without_a_runtime(page, serve, showcase):
    site = serve(showcase)
    page.open(site.url)
    page.wait(lambda: step(page) > 10, "the trace playing")
    assert site.compressed_bytes() <= 150_000
    assert not [path for path in site.requests if "runtime/" in path or "worker" in path]


def test_a_trace_pauses_steps_and_scrubs_and_its_url_restores_it(page, serve, small):
    entry = max(small.project.json("catalog.json")["matches"], key=lambda e: e["record"]["steps"])
    trace = small.project.json(entry["trace"])
    page.open(f"{serve(small.folder).url}{WATCH}?match={entry['match']}&step=40")
    assert step(page) == 40
    page.click("[aria-label='Step forward']")
    page.click("[aria-label='Step forward']")
    page.click("[aria-label='Step back']")
    assert step(page) == 41
    page.set("input[name=step]", 50)
    page.open(page.driver.current_url)
    assert step(page) == 50
    ball = page.all(".scene circle")[-1]
    assert float(ball.get_dom_attribute("cx")) == trace["shapes"][-1]["x"][50]
    page.set("select[name=speed]", 16)
    page.click("[aria-label=Play]")
    page.wait(lambda: step(page) == trace["steps"], "the end")
    assert page.texts(".points") == [str(points) for points in entry["record"]["points"]]


def test_any_match_replays_from_its_actions_beside_its_other_seating(chromium, serve, small):
    match, record = uncatalogued(small)
    other = small.record(record["seed"], *record["seats"][::-1])
    chromium.open(f"{serve(small.folder).url}{WATCH}?match={match}&pair=1&step=9999")
    chromium.find(".court")
    assert chromium.texts(".who b") == record["seats"] + other["seats"]
    assert chromium.texts(".points") == [
        str(points) for points in record["points"] + other["points"]
    ]


def test_canaries_and_the_catalog_replay_exactly_as_they_did_natively(page, serve, showcase):
    study = StoredStudy(REPOSITORY / "evidence/volleyball")
    start_engine(page, serve(showcase), "evidence/volleyball", CANARIES)
    games = {name: load_builtin(name) for name in builtin_names()}
    found = call_engine(page, "probe.canaries")
    assert found == {name: canary(game, game.corpus()) for name, game in games.items()}
    assert found["volleyball"] == study.protocol["canary"]
    catalog, played = json.loads(study.read("catalog.json"))["matches"], study.played()
    assert len(catalog) == 10
    for entry in catalog:
        log = base64.b64encode(played[entry["match"]].stream).decode()
        replayed = call_engine(page, "matches.replay", entry["record"], log)
        bound = {"protocol": study.digest, "match": entry["match"], "record": entry["record"]}
        assert replayed | bound == json.loads(study.read(entry["trace"]))


@pytest.mark.parametrize(
    "name", ["SHA256SUMS", "protocol.json", "catalog.json", "trace", "matches.jsonl", "actions"]
)
def test_a_changed_file_replaces_the_view_with_the_reason(page, serve, small, name):
    first = small.project.json("catalog.json")["matches"][0]
    file = {"trace": first["trace"], "actions": "actions/00000.bin"}.get(name, name)
    match = first["match"] if name == "trace" else uncatalogued(small)[0]
    site, path = serve(small.folder), f"evidence/main/{file}"
    site.overrides[path] = (small.folder / path).read_bytes() + b" "
    page.open(f"{site.url}{WATCH}?match={match}")
    assert f"{path} fails its hash check" in page.text(".failure")
    assert not page.all(".court")


def test_data_that_passes_its_hash_must_still_fit_its_schema(page, serve, small):
    def digest(data):
        return hashlib.sha256(data).hexdigest().encode()

    site = serve(small.folder)
    old, new = (small.folder / "evidence/main/catalog.json").read_bytes(), b'{"protocol": 7}'
    site.overrides["evidence/main/catalog.json"] = new
    path = "matchproof/evidence/main.json"
    site.overrides[path] = (small.folder / path).read_bytes().replace(digest(old), digest(new))
    page.open(site.url + WATCH)
    assert "catalog.json does not fit its schema" in page.text(".failure")


def test_a_missing_file_is_called_missing_on_a_host_that_answers_with_a_page(page, serve, small):
    site = serve(small.folder, careless=True)
    site.overrides["evidence/main/catalog.json"] = None
    page.open(site.url + WATCH)
    assert "catalog.json is missing" in page.text(".failure")


def test_nothing_moves_unasked_with_reduced_motion(chromium, serve, small):
    chromium.prefer(reduced_motion="reduce")
    chromium.open(serve(small.folder).url + WATCH)
    chromium.find("[aria-label=Play]")
    assert step(chromium) == 0
    chromium.find("[aria-label=Play]").send_keys(" ")
    chromium.wait(lambda: step(chromium) > 0, "the trace playing")

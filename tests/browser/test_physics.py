"""MuJoCo in a browser: live episodes, pushes, experiments and Verify."""

import json

import numpy as np
import pytest

from tests.browser.sites import publish, start_engine
from tests.browser.test_experiments import EXPERIMENT, audit, export
from tests.browser.test_verify import VERIFY, depths, finish
from tests.games.robots.studies import PLAYERS, crawler_study, policy
from tests.support.projects import Project

gymnasium = pytest.importorskip("gymnasium")
mujoco = pytest.importorskip("mujoco")
# Plays a live table to its end, with pushes that are given before it starts, or else `midway`.
LIVE = """
const [root, names, pushes, midway] = arguments;
return (async () => {
  const models = new Worker(`${root}matchproof/inference.worker.js`, {type: "module"});
  const port = await comlink.wrap(models)[comlink.createEndpoint]();
  const [first, beside] = names.map((name) => ({kind: "player", name, digest: ""}));
  const [key, frames] = [window.keys = (window.keys ?? 0) + 1, []];
  const table = {seed: 1, sitters: [first], beside, setups: [""]};
  await engine.prepareLive(key, table, comlink.transfer(port, [port]));
  for (const push of pushes) await engine.push(key, push);
  await engine.pace(key, midway ? 1 : 8);
  let ended;
  const last = new Promise((resolve) => { ended = resolve; });
  await engine.runLive(key, comlink.proxy((frame) => {
    if (frames.push(frame) === 10 && midway) engine.push(key, midway);
    if (frame.ending && (!frame.beside || frame.beside.ending)) ended(frame);
  }));
  const frame = await last;
  await engine.closeLive(key);
  models.terminate();
  return JSON.stringify(frame);
})()
"""
SHOVE = {"body": 1, "force": [60, 20, 40]}


@pytest.fixture(scope="module")
def crawler(tmp_path_factory):
    return publish(crawler_study(tmp_path_factory.mktemp("crawler")))


@pytest.fixture(scope="module")
def ant(tmp_path_factory):
    """One policy flails, so its episodes part from their recordings within a few dozen steps."""
    project = Project(tmp_path_factory.mktemp("ant") / "project")
    project.add("nets/calm.onnx", policy(1, 27, 8, 0.03)).add("nets/wild.onnx", policy(2, 27, 8, 3))
    arguments = {"include_cfrc_ext_in_observation": False, "terminate_when_unhealthy": False}
    project.configure(
        game="gymnasium:Ant-v5", arguments=arguments, cap=100, seeds=6, players=PLAYERS
    )
    return publish(project)


def test_a_push_changes_an_episode_and_the_same_push_gives_the_same_one(page, serve, crawler):
    site = serve(crawler.folder)
    start_engine(page, site, "evidence/main")

    def live(names, pushes=(), midway=None):
        return json.loads(page.run(LIVE, site.url, names, pushes, midway))

    def episode(frame):
        return frame["step"], frame["points"], frame["scene"]["pose"]

    # The user's own XML, include, mesh and texture give the recorded episode.
    quiet = live(["one"])
    assert quiet["points"] == pytest.approx(crawler.record(1, "one")["points"], rel=1e-3)
    assert quiet["late"] == [0]

    pair = live(["one", "two"], midway=SHOVE)
    (push,) = pair["pushes"]
    assert push == {**SHOVE, "step": push["step"], "steps": 5}
    assert 10 <= push["step"] < 100
    assert abs(pair["points"][0] - quiet["points"][0]) > 1

    # Alone, at another speed, each robot of the pair goes exactly the same way.
    again = [{**SHOVE, "step": push["step"]}]
    assert episode(live(["one"], again)) == episode(pair)
    assert episode(live(["two"], again)) == episode(pair["beside"])
    assert episode(live(["one"], [{**SHOVE, "step": push["step"] - 5}])) != episode(pair)


def test_only_a_site_with_a_robot_carries_mujoco_and_only_on_demand(
    chromium, serve, crawler, small
):
    assert not [*small.folder.rglob("mujoco.*")]
    assert (
        "Apache License" in (crawler.folder / "matchproof/runtime/mujoco.NOTICES.txt").read_text()
    )
    assert sum(path.stat().st_size for path in crawler.folder.rglob("*") if path.is_file()) < 45e6
    site = serve(crawler.folder)
    chromium.open(f"{site.url}studies/main/watch/")
    chromium.find(".start")
    assert not [path for path in site.requests if "mujoco" in path]
    site.overrides["matchproof/runtime/mujoco.bin"] = b"<html>Not found</html>"
    chromium.click(".start")
    chromium.wait_text(".problem", "MuJoCo could not start")
    del site.overrides["matchproof/runtime/mujoco.bin"]
    chromium.click(".start")
    chromium.wait_text(".badge", "Live")


def test_an_experiment_agrees_within_chance_and_names_another_release(
    chromium, serve, ant, tmp_path, monkeypatch
):
    site, run = serve(ant.folder), ant.project.json("run.json")
    run["versions"]["mujoco"] = "3.3.0"
    site.overrides["evidence/main/run.json"] = json.dumps(run).encode()
    chromium.open(f"{site.url}{EXPERIMENT}?a=calm&b=wild&seeds=official&count=6")
    chromium.click(".run")
    assert "12 done, 0 failed" in chromium.wait_text(".tally", "Finished")
    chromium.wait_text("body *, .notice", "MuJoCo 3.3.0 played it, and this is MuJoCo 4.")
    assert chromium.text(".export + span code") == "matchproof verify FILE"
    data = export(chromium)
    chromium.click("td button.link")
    chromium.find(".watched mp-robot")
    for name in ("calm", "wild"):
        here, there = (
            [record["points"][0] for record in records if record["seats"] == [name]]
            for records in (json.loads(data)["matches"], ant.project.records())
        )
        error = np.sqrt((np.var(here, ddof=1) + np.var(there, ddof=1)) / 6)
        assert abs(np.mean(here) - np.mean(there)) < 3 * error
    report = audit(data, tmp_path, monkeypatch)
    assert report["verdict"] == "reproduced"
    assert not [note for note in report["notes"] if "MuJoCo" in note]


def test_a_robot_is_reproduced_with_the_readers_numbers_and_swapped_models_are_not(
    chromium, serve, ant
):
    chromium.open(f"{serve(ant.folder).url}{VERIFY}?matches=all")
    assert finish(chromium, ".check").startswith("Reproduced"), chromium.text("[role=status]")
    assert depths(chromium) == ["passed", "passed", "differs", "differs"]
    assert chromium.texts("[data-state=differs] .state") == ["Expected differences"] * 2
    assert "rounds the physics differently" in chromium.text(".cause")
    assert chromium.text(".share").startswith("Every match behind these estimates was played")
    assert chromium.texts(".own thead th") == ["Estimate", "Played here", "Published"]
    chromium.set("select[name=tampering]", "models")
    assert finish(chromium, ".tamper") == "The forgery was caught."

"""Games whose arithmetic differs in a browser: their replays, and the verdicts on them."""

import base64
import re

import pytest

from matchproof.studies.stored import StoredStudy
from tests.browser.sites import call_engine, publish, start_engine
from tests.browser.test_verify import VERIFY, depths, finish
from tests.support.projects import Project
from tests.verify import physics

# Pumps energy into the pendulum, and balances it once it is near the top.
SWING_UP = """
import math

def act(observation):
    cos, sin, speed = map(float, observation)
    if cos > 0.85:
        return [max(-2.0, min(2.0, -10 * math.atan2(sin, cos) - 2 * speed))]
    lacking = 15 * (1 - cos) - speed * speed / 2
    return [max(-2.0, min(2.0, lacking * speed + 0.01))]
"""
# The logistic map. In a browser, one step of it is rounded the other way.
CHAOS = """
import math
import sys

import gymnasium
import numpy as np


class Chaos(gymnasium.Env):
    observation_space = gymnasium.spaces.Box(0, 1, (1,), np.float32)
    action_space = gymnasium.spaces.Discrete(2)

    def reset(self, seed=None, options=None):
        super().reset(seed=seed)
        self.x, self.steps = self.np_random.uniform(0.1, 0.9), 0
        return np.float32([self.x]), {}

    def step(self, action):
        self.x, self.steps = 3.9 * self.x * (1 - self.x), self.steps + 1
        if self.steps == 3 and sys.platform == "emscripten":
            self.x = math.nextafter(math.nextafter(self.x, 0), 0)
        return np.float32([self.x]), self.x + int(action), self.steps == 150, False, {}
"""
AGENTS = """
def low(observation):
    return 0

def high(observation):
    return 1
"""
REPLAY = """
from matchproof.browser.matches import replay
from matchproof.errors import InputError

async def each(visit, matches):
    found = []
    for record, log in matches:
        try:
            shown = await replay(visit, record, log)
            found.append(shown.get("own", {}).get("points") or [shown["points"][0][-1]])
        except InputError as error:
            found.append(str(error))
    return found
"""


@pytest.fixture(scope="module")
def pendulum(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("pendulum") / "project")
    project.add("swing.py", SWING_UP).add("nets/net.onnx", physics.swinging())
    players = ["swing.py:act", "nets/net.onnx:mode=greedy", "random"]
    project.configure(game="gymnasium:Pendulum-v1", cap=None, seeds=20, players=players)
    return publish(project)


def replay_all(page, site, built, change=lambda points: points):
    """For each match, its record and the final points that are shown, or why none are."""
    start_engine(page, site, "evidence/main", REPLAY)
    played = StoredStudy(built.project.study).played()
    matches = [
        ({**one.record, "points": [*map(change, one.record["points"])]}, one.stream)
        for one in played
    ]
    packed = [(record, base64.b64encode(stream).decode()) for record, stream in matches]
    found = [call_engine(page, "probe.each", [match])[0] for match in packed]
    return [(one.record, shown) for one, shown in zip(played, found, strict=True)]


def test_every_match_with_fractional_rewards_replays(chromium, serve, pendulum):
    found = replay_all(chromium, serve(pendulum.folder), pendulum)
    assert len(found) == 60
    for record, shown in found:
        assert shown == pytest.approx(record["points"], abs=0.01)


@pytest.mark.parametrize("raised", [0.5, pytest.param(100, marks=pytest.mark.exhaustive)])
def test_no_match_replays_with_a_forged_score(chromium, serve, pendulum, raised):
    found = replay_all(chromium, serve(pendulum.folder), pendulum, lambda points: points + raised)
    assert [(record, shown) for record, shown in found if "give the points" not in shown] == []


@pytest.fixture(scope="module")
def chaos(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("chaos") / "project")
    project.add("chaos.py", CHAOS).add("agents.py", AGENTS)
    players = ["agents.py:low", "agents.py:high"]
    return publish(project.configure(game="chaos.py:Chaos", cap=150, seeds=12, players=players))


def test_a_match_that_drifts_is_played_again_and_says_so(chromium, serve, chaos):
    listed = {entry["match"] for entry in chaos.project.json("catalog.json")["matches"]}
    match = min({*range(24)} - listed)
    (recorded,) = chaos.project.records()[match]["points"]
    chromium.open(f"{serve(chaos.folder).url}studies/main/watch/?match={match}&step=999")
    notice = chromium.wait_text(".shown .notice", "the same seed played again")
    assert notice.endswith(f"The record says {round(recorded, 2):g}.")
    assert chromium.text(".badge").startswith("Played again here")
    here = chromium.text(".points")
    assert f"ends at {here}." in notice
    assert chromium.text(".words") == f"Final score {here}."
    assert float(here) != round(recorded, 2)


def own_and_kept(page):
    """How many of the matches behind the table are the reader's, and how many the publisher's."""
    found = re.match(r"(\d+) of the 24 matches behind .* The other (\d+) keep", page.text(".share"))
    return int(found[1]), int(found[2])


def test_a_study_that_drifts_is_reproduced_with_the_verifiers_results_first(chromium, serve, chaos):
    chromium.open(f"{serve(chaos.folder).url}{VERIFY}?matches=all")
    assert finish(chromium, ".check").startswith("Reproduced"), chromium.text("[role=status]")
    assert depths(chromium) == ["passed", "passed", "differs", "differs"]
    assert chromium.texts(".own thead th") == ["Estimate", "Partly played here", "Published"]
    # In a few matches the other rounding is lost again, and so they are not played a second time.
    assert 12 < own_and_kept(chromium)[0] < 24
    here, published = map(float, chromium.texts(".own td")[:2])
    means = [row["mean"]["value"] for row in chaos.project.json("analysis.json")["players"]]
    assert published in [pytest.approx(mean, rel=1e-3) for mean in means]
    assert here != published
    assert chromium.violations() == []


def test_a_sample_says_how_few_of_the_matches_behind_its_estimates_are_its_own(
    chromium, serve, chaos
):
    chromium.open(f"{serve(chaos.folder).url}{VERIFY}")
    chromium.run("arguments[0].setAttribute('sample', 12)", chromium.find("matchproof-verify"))
    finish(chromium, ".check")
    assert chromium.texts(".own thead th") == ["Estimate", "Partly played here", "Published"]
    own, kept = own_and_kept(chromium)
    assert 0 < own <= 12
    assert own + kept == 24
    words = chromium.text("[role=status]")
    assert "All of them" in words
    assert [jargon for jargon in ("--sample", "canary", "otherwise") if jargon in words] == []

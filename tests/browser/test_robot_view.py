"""A robot in 3D: recorded, beside another on its seed, and live under the reader's pushes."""

import io
import re
import zipfile
from contextlib import contextmanager

import numpy as np
import pytest
from PIL import Image
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.actions.action_builder import ActionBuilder
from selenium.webdriver.common.actions.pointer_input import PointerInput
from selenium.webdriver.common.actions.wheel_input import ScrollOrigin

import matchproof
from tests.browser.sites import publish
from tests.support.projects import REPOSITORY, Project

WATCH = "studies/main/watch/"
CAP = 60
WITHOUT_WEBGL = """const getContext = HTMLCanvasElement.prototype.getContext;
HTMLCanvasElement.prototype.getContext = function (kind, ...rest) {
  return kind.startsWith("webgl") ? null : getContext.call(this, kind, ...rest);
}"""
# The goal is far heavier than the puck, and no force moves it.
PUCK_MODEL = """<mujoco><option timestep="0.01"/><worldbody>
<body name="goal" mocap="true" pos="0 0 -.5">
  <geom type="box" size="9 9 .3" rgba=".2 .2 .9 1" contype="0" conaffinity="0"/></body>
<body name="puck"><joint name="x" type="slide" axis="1 0 0" damping="3"/>
  <geom size=".15" mass="1" rgba=".9 .3 .1 1"/></body>
</worldbody><actuator><motor joint="x" ctrlrange="-1 1"/></actuator></mujoco>"""
PUCK = """
from pathlib import Path

import numpy as np
from gymnasium.envs.mujoco import MujocoEnv
from gymnasium.spaces import Box


class Puck(MujocoEnv):
    metadata = {"render_modes": ["rgb_array"], "render_fps": 25}

    def __init__(self, **options):
        path = str(Path(__file__).parent / "puck.xml")
        super().__init__(path, 4, Box(-np.inf, np.inf, (1,), np.float64), **options)

    def reset_model(self):
        self.set_state(self.np_random.uniform(0, 0.01, 1), self.init_qvel)
        return self.data.qpos.copy()

    def step(self, action):
        self.do_simulation(action, self.frame_skip)
        too_fast = bool(abs(self.data.qvel[0]) > 0.1)
        return self.data.qpos.copy(), float(self.data.qpos[0]), too_fast, False, {}
"""
# Its poses are too heavy for a first view, and so is the texture of noise that it is given.
HEAVY = """import gymnasium, numpy

def make(**options):
    env = gymnasium.make("HumanoidStandup-v5", **options)
    pixels = env.unwrapped.model.tex_data
    pixels[:] = numpy.random.default_rng(0).integers(128, 256, pixels.shape)
    return env
"""


@pytest.fixture(scope="module")
def cheetahs(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("cheetahs") / "project")
    for name, model in {"fast": "ars-1", "slow": "cem-2"}.items():
        project.add(f"nets/{name}.onnx", (REPOSITORY / f"models/cheetah/{model}.onnx").read_bytes())
    players = [f"nets/{name}.onnx:output=action" for name in ("fast", "slow")]
    settings = {"kind": "solo", "game": "gymnasium:HalfCheetah-v5", "seeds": 2, "cap": CAP}
    return publish(project.configure(**settings, players=players, baselines=[]))


@pytest.fixture(scope="module")
def pucks(tmp_path_factory):
    """The player that is last in the alphabet drives furthest."""
    project = Project(tmp_path_factory.mktemp("pucks") / "project")
    project.add("puck.py", PUCK).add("puck.xml", PUCK_MODEL)
    for name, force in {"back": -0.05, "slow": 0.02, "swift": 0.05}.items():
        project.add(f"{name}.py", f"def {name}(observation):\n    return [{force}]\n")
    players = [f"{name}.py:{name}" for name in ("back", "slow", "swift")]
    settings = {"kind": "solo", "game": "puck.py:Puck", "seeds": 4, "cap": 400}
    return publish(project.configure(**settings, players=players, baselines=[]))


def line_of(built, seed, name):
    return built.project.records().index(built.record(seed, name))


def pictures(page, step):
    """Each robot's view, once all have drawn this step."""
    page.wait(
        lambda: {one.get_attribute("data-drawn") for one in page.all("mp-robot")} == {str(step)},
        f"step {step} in 3D",
    )
    # A slow machine draws coarsely until the picture stands still.
    is_sharp = "return [...arguments].every((canvas) => canvas.width >= canvas.clientWidth)"
    page.wait(lambda: page.run(is_sharp, *page.all("canvas")), "a sharp picture")
    shots = (one.screenshot_as_png for one in page.all("mp-robot"))
    return [np.asarray(Image.open(io.BytesIO(shot)).convert("RGB"), int) for shot in shots]


def robot_in(picture):
    """Which pixels are the cheetah's, which is the only thing that is much redder than blue."""
    return picture[..., 0] - picture[..., 2] > 30


def has_arrow(picture):
    return (picture[..., 1] - picture[..., 0] > 80).sum() > 100


def sways(before, after):
    """The share of the robot's pixels that are in only one of two pictures."""
    first, second = robot_in(before), robot_in(after)
    return (first ^ second).sum() / (first | second).sum()


def spot_on_robot(page, picture):
    """As an offset from the middle of the first view."""
    rows, columns = np.nonzero(robot_in(picture))
    middle = np.argsort(columns)[len(columns) // 2]
    page.run("arguments[0].scrollIntoView({block: 'center'})", page.find("mp-robot"))
    return int(columns[middle] - picture.shape[1] / 2), int(rows[middle] - picture.shape[0] / 2)


def drag(page, start, by, kind="mouse"):
    actions = ActionBuilder(page.driver, mouse=PointerInput(kind, kind), duration=50)
    actions.pointer_action.move_to(page.find("mp-robot"), *start).pointer_down()
    actions.pointer_action.move_by(by[0] // 2, by[1] // 2).move_by(by[0] // 2, by[1] // 2)
    actions.pointer_action.pointer_up()
    actions.perform()


def final_scores(page, count):
    page.wait(lambda: len(page.all(".result")) == count, "the end")
    found = (re.search(r"Final score (\S+?)(?: at|\.$)", text) for text in page.texts(".result"))
    return [float(one[1].replace("−", "-").replace(",", "")) for one in found]


def test_a_recorded_robot_shows_in_3d_and_the_camera_follows_it(page, serve, cheetahs):
    site = serve(cheetahs.folder)
    page.open(f"{site.url}{WATCH}?match={line_of(cheetahs, 2, 'fast')}&step=0")
    page.wait(lambda: page.all("mp-robot[data-drawn], .flat"), "the robot")
    if page.name != "chromium" and page.all(".flat"):
        pytest.skip(page.text(".flat"))
    (start,) = pictures(page, 0)
    page.set("input[name=step]", CAP)
    (end,) = pictures(page, CAP)
    # A point is a twentieth of a metre, so by now it has run several times its own length.
    assert cheetahs.record(2, "fast")["points"][0] > 100
    for picture in (start, end):
        columns = np.nonzero(robot_in(picture))[1] / picture.shape[1]
        assert 0.4 < columns.mean() < 0.6
        assert 0.2 < np.ptp(columns) < 0.8
    assert sways(start, end) > 0.2
    assert not [path for path in site.requests if "runtime/" in path]


def test_mouse_touch_and_keys_turn_and_zoom_both_views_of_a_pair(chromium, serve, cheetahs):
    page = chromium
    page.open(f"{serve(cheetahs.folder).url}{WATCH}?match=0&beside=slow&step=5")
    usual = pictures(page, 5)
    assert not page.violations()

    def until_both(what, holds):
        page.wait(lambda: all(map(holds, usual, pictures(page, 5))), f"both views {what}")

    for turn in (
        lambda: drag(page, (-60, 90), (70, 0), "mouse"),
        lambda: drag(page, (-60, 90), (70, 0), "touch"),
        lambda: page.find("canvas").send_keys(Keys.ARROW_LEFT * 8),
    ):
        turn()
        until_both("turned", lambda before, after: sways(before, after) > 0.5)
        page.find("canvas").send_keys("0")
        until_both("reset", lambda before, after: sways(before, after) < 0.02)
    page.find("canvas").send_keys("---")
    until_both("zoomed", lambda before, after: robot_in(after).sum() < 0.6 * robot_in(before).sum())


def test_the_wheel_scrolls_the_page_until_the_view_is_clicked(chromium, serve, cheetahs):
    page = chromium
    page.resize(1280, 700)
    page.open(f"{serve(cheetahs.folder).url}{WATCH}?match=0&step=5")
    (usual,), canvas = pictures(page, 5), page.find("canvas")
    before = page.run("return scrollY")
    ActionChains(page.driver).scroll_from_origin(ScrollOrigin(canvas, 0, 0), 0, 40).perform()
    page.wait(lambda: page.run("return scrollY") > before, "the page scrolling", 20)
    assert sways(usual, *pictures(page, 5)) < 0.1
    canvas.click()
    ActionChains(page.driver).scroll_from_origin(ScrollOrigin(canvas, 0, 0), 0, 900).perform()
    page.wait(lambda: sways(usual, *pictures(page, 5)) > 0.4, "the view zooming", 20)


def test_a_still_robot_is_drawn_at_a_new_size_once_it_is_in_sight(chromium, serve, cheetahs):
    page = chromium
    page.open(f"{serve(cheetahs.folder).url}{WATCH}?match=0&step=5")
    pictures(page, 5)
    robot, canvas = page.find("mp-robot"), page.find("canvas")
    page.run("arguments[0].style.width = '300px'", robot)
    page.wait(lambda: canvas.get_property("width") == 300, "a narrower picture")
    hide = """arguments[0].style.translate = "0 -9999px";
    return new Promise((hidden) => new IntersectionObserver(hidden).observe(arguments[0]))"""
    page.run(hide, robot)
    page.run("arguments[0].style.width = '200px'", robot)
    for _ in range(3):
        page.run("return new Promise(requestAnimationFrame)")
    assert canvas.get_property("width") == 300
    page.run("arguments[0].style.translate = ''", robot)
    page.wait(lambda: canvas.get_property("width") == 200, "the picture to come back")


def test_the_floor_follows_the_theme(chromium, serve, cheetahs):
    chromium.open(f"{serve(cheetahs.folder).url}{WATCH}?match=0&step=5")
    floors = {}
    for scheme in ("light", "dark"):
        chromium.prefer(color_scheme=scheme)
        floors[scheme] = pictures(chromium, 5)[0][-40:-10, 10:-10]
    assert floors["dark"].max() < 100 < 170 < floors["light"].min()
    assert all(np.ptp(floor[..., 1]) > 8 for floor in floors.values()), "It has no squares."


def test_the_watch_page_opens_on_a_pair_whose_returns_count_up(page, serve, cheetahs):
    page.open(f"{serve(cheetahs.folder).url}{WATCH}")
    page.wait(lambda: page.texts(".who b") == ["fast", "slow"], "both policies")
    recorded = [cheetahs.record(1, name)["points"][0] for name in ("fast", "slow")]
    assert final_scores(page, 2) == pytest.approx(recorded, abs=0.006)
    page.set("input[name=step]", CAP // 2)
    page.wait_text(".counter", f"{CAP // 2} /")
    for shown, end in zip(page.texts(".points"), recorded, strict=True):
        assert 0 < float(shown) < end
    page.driver.refresh()
    page.wait(lambda: page.texts(".who b") == ["fast", "slow"], "the pair again")
    page.set("select[name=beside]", "")
    page.wait(lambda: page.texts(".who b") == ["fast"], "one policy")


def test_without_webgl_the_page_says_so_and_keeps_the_numbers(chromium, serve, cheetahs):
    page, site = chromium, serve(cheetahs.folder)
    script = page.driver.execute_cdp_cmd(
        "Page.addScriptToEvaluateOnNewDocument", {"source": WITHOUT_WEBGL}
    )
    try:
        page.open(f"{site.url}{WATCH}?match=0")
        assert "no WebGL" in page.text(".flat")
        recorded = cheetahs.project.records()[0]["points"]
        assert final_scores(page, 1) == pytest.approx(recorded, abs=0.006)
        start_paused(page, ".start")
        page.find(".arena .flat")
        assert not page.find(".dragging").is_displayed()
    finally:
        page.driver.execute_cdp_cmd("Page.removeScriptToEvaluateOnNewDocument", script)
    assert page.all(".sketch path")
    assert "matchproof/three.js" not in site.requests


@contextmanager
def unread(page):
    """A pointer that an earlier test left over the page would count as a reader."""
    page.driver.execute_cdp_cmd("Input.setIgnoreInputEvents", {"ignore": True})
    try:
        yield
    finally:
        page.driver.execute_cdp_cmd("Input.setIgnoreInputEvents", {"ignore": False})


def test_a_home_page_loads_three_js_only_once_somebody_reads_it(chromium, serve, cheetahs):
    page, site = chromium, serve(cheetahs.folder)
    with unread(page):
        page.open(site.url)
        final_scores(page, 1)
        assert site.compressed_bytes() <= 150_000
    ActionChains(page.driver).move_to_element(page.find("mp-robot")).perform()
    assert robot_in(pictures(page, CAP)[0]).any()


def test_a_home_page_is_light_however_heavy_its_robot_is(chromium, serve, project):
    project.add("heavy.py", HEAVY)
    settings = {"kind": "solo", "game": "heavy.py:make", "seeds": 1, "cap": 1000}
    built = publish(project.configure(**settings, players=["random"], baselines=[]))
    page, site = chromium, serve(built.folder)
    with unread(page):
        page.open(site.url)
        page.wait(lambda: int(page.find("input[name=step]").get_property("value")), "a step")
        assert page.all(".sketch path")
        assert site.compressed_bytes() <= 150_000
        page.set("input[name=step]", 501)
    ActionChains(page.driver).move_to_element(page.find("mp-robot")).perform()
    assert robot_in(pictures(page, 501)[0]).any()
    drawn = [built.folder / path for path in site.requests if "/drawings/" in path]
    assert [file.stat().st_size > 80_000 for file in drawn] == [False, False, True, True]


def test_a_still_on_a_home_page_is_a_sketch_until_somebody_reads_it(chromium, serve, cheetahs):
    page, site = chromium, serve(cheetahs.folder)
    home = (cheetahs.folder / "index.html").read_bytes()
    site.overrides["index.html"] = home.replace(b"matchproof-match", b"matchproof-picture")
    with unread(page):
        page.open(site.url)
        page.find(".sketch path")
    drawn = [path for path in site.requests if "/drawings/" in path and ".world" not in path]
    assert drawn == ["matchproof/drawings/main/sketch.json"]
    ActionChains(page.driver).move_to_element(page.find("mp-robot")).perform()
    assert robot_in(pictures(page, CAP // 2)[0]).any()


def test_a_home_page_without_its_sketch_shows_the_whole_match(chromium, serve, cheetahs):
    site = serve(cheetahs.folder)
    site.overrides["matchproof/drawings/main/sketch.json"] = None
    with unread(chromium):
        chromium.open(site.url)
        final_scores(chromium, 1)
    assert "matchproof/drawings/main/sketch.json" in site.requests


@pytest.mark.slow
def test_only_a_site_with_a_robot_carries_three_js(cheetahs, small):
    assert "three " in (cheetahs.folder / "matchproof/runtime/NOTICES.txt").read_text()
    for built, carries in ((cheetahs, True), (small, False)):
        scripts = (built.folder / "matchproof").glob("*.js")
        assert any("WebGLRenderer" in script.read_text() for script in scripts) == carries


@pytest.mark.extended
def test_a_robot_shows_from_a_disk(chromium, cheetahs, tmp_path):
    assert matchproof.build_site(cheetahs.project.root, bundle=tmp_path / "site.zip")
    zipfile.ZipFile(tmp_path / "site.zip").extractall(tmp_path / "site")
    chromium.open(f"{(tmp_path / 'site' / WATCH / 'index.html').as_uri()}?match=0&step=5")
    assert robot_in(pictures(chromium, 5)[0]).any()


@pytest.mark.extended
def test_an_episode_that_was_not_drawn_is_replayed_in_the_browser(
    chromium, serve, cheetahs, tmp_path
):
    assert matchproof.build_site(cheetahs.project.root, out=tmp_path, draw_megabytes=0)
    assert not (tmp_path / "matchproof/drawings").exists()
    chromium.open(f"{serve(tmp_path).url}{WATCH}?match=0&step=5")
    assert robot_in(pictures(chromium, 5)[0]).any()


def start_paused(page, button):
    """Gives the step at which the new match stands."""
    page.run(
        """const [button] = arguments, root = button.getRootNode();
        const pause = new MutationObserver(() => {
          const found = root.querySelector("mp-arena [aria-label=Pause]");
          if (found) [pause.disconnect(), found.click()];
        });
        pause.observe(root, {childList: true, subtree: true});
        button.click();""",
        page.find(button),
    )
    page.find("mp-arena [aria-label=Resume]")
    page.run("return new Promise((done) => setTimeout(done, 500))")
    return int(page.find(".arena").get_attribute("data-step"))


def test_a_pause_while_the_next_match_loads_holds_that_match(chromium, serve, cheetahs):
    page, site = chromium, serve(cheetahs.folder)
    page.open(f"{site.url}{WATCH}?match=0&a=fast&seed=2")
    start_paused(page, ".start")
    loaded = site.hold("nets/slow.onnx")
    page.set("select[name=seat0]", "slow")
    page.wait_text(".loading", "Loading slow")
    page.set("select[name=pace]", "0.1")
    for button in ("Resume", "Pause"):
        page.click(f"mp-arena [aria-label={button}]")
    loaded.set()
    page.wait(lambda: page.texts(".who b") == ["slow"], "the next match")
    assert page.text(".words") == "Paused."
    page.click(".start")
    page.find("mp-arena [aria-label=Pause]")


def test_a_tall_robot_stays_in_view_as_it_leaps(chromium, serve, tmp_path):
    project = Project(tmp_path / "project").add("puck.py", PUCK.replace("> 0.1", "> 99"))
    rod = '<geom type="capsule" fromto="0 0 0 0 0 1.4" size=".05"'
    project.add("puck.xml", PUCK_MODEL.replace("1 0 0", "0 0 1").replace('<geom size=".15"', rod))
    project.add("up.py", "def up(observation):\n    return [1]\n")
    model = project.root / "puck.xml"
    model.write_text(model.read_text().replace("<motor", '<motor gear="14"'))
    settings = {"kind": "solo", "game": "puck.py:Puck", "seeds": 2, "cap": 30}
    site = serve(publish(project.configure(**settings, players=["up.py:up"], baselines=[])).folder)
    chromium.open(f"{site.url}{WATCH}?match=0&step=25")
    (picture,) = pictures(chromium, 25)
    (rows,) = np.nonzero(robot_in(picture).any(axis=1))
    assert rows.min() > 0.02 * len(picture)


def test_a_push_by_mouse_or_key_reaches_both_of_a_pair_alike(chromium, serve, cheetahs):
    page = chromium
    page.open(f"{serve(cheetahs.folder).url}{WATCH}?match=0&a=fast&b=fast&seed=2")
    page.click(".start")
    page.find(".arena")
    unpushed = final_scores(page, 2)
    assert unpushed[0] == unpushed[1]

    step = start_paused(page, ".again")
    before = pictures(page, step)
    drag(page, spot_on_robot(page, before[0]), (-120, 0))
    # A drag that begins on a body turns no camera, and both views show its arrow.
    page.wait(lambda: all(map(has_arrow, pictures(page, step))), "both arrows")
    assert max(map(sways, before, pictures(page, step))) < 0.3
    page.click("[aria-label=Resume]")
    dragged = final_scores(page, 2)
    assert dragged[0] == dragged[1] < unpushed[0]

    step = start_paused(page, ".again")
    page.find(".push").send_keys(Keys.ENTER)
    page.click("[aria-label=Resume]")
    page.wait_text(".pushed", f"N at step {step}.")
    assert page.text(".pushed").startswith("Pushed each torso")
    pressed = final_scores(page, 2)
    assert pressed[0] == pressed[1] < unpushed[0]


def test_the_readers_own_model_runs_beside_a_published_one(page, serve, cheetahs):
    page.open(f"{serve(cheetahs.folder).url}{WATCH}?match=0&a=slow&seed=2")
    data = (cheetahs.project.root / "nets/fast.onnx").read_bytes()
    page.give_file("select[name=seat1]", "mine.onnx", data)
    page.find(".arena")
    assert page.texts(".who b") == ["slow", "mine.onnx"]
    recorded = [cheetahs.record(2, name)["points"][0] for name in ("slow", "fast")]
    assert final_scores(page, 2) == pytest.approx(recorded, rel=0.1)


def test_a_push_spares_what_cannot_move_waits_in_a_pause_and_may_end_the_episode(
    chromium, serve, pucks
):
    page = chromium
    page.open(f"{serve(pucks.folder).url}{WATCH}?match=0&a=swift&b=slow&seed=1")
    step = start_paused(page, ".start")
    before = pictures(page, step)
    drag(page, (-100, 110), (70, 0))
    assert page.text(".pushed").startswith("Drag a body")
    assert not any(map(has_arrow, pictures(page, step)))
    page.find("canvas").send_keys("0")
    drag(page, spot_on_robot(page, before[0]), (-120, 0))
    page.wait_text(".pushed", "The push is waiting")
    page.click("[aria-label=Resume]")
    page.wait_text(".pushed", "Pushed each puck")
    page.wait_text(".result", f"The game ended the episode at step {step + 1}. Final score")

    step = start_paused(page, ".again")
    page.click(".push")
    page.click("[aria-label=Resume]")
    page.wait_text(".result", f"The game ended the episode at step {step + 1}.")
    assert page.text(".pushed").startswith("Pushed each puck")


def test_each_score_stands_by_its_own_name_and_the_catalog_fits_a_phone(chromium, serve, pucks):
    page = chromium
    page.resize(1280)
    page.open(f"{serve(pucks.folder).url}{WATCH}")
    page.wait(lambda: page.texts(".who b") == ["swift", "slow"], "both policies")
    (own, other), score = (one.rect for one in page.all(".who")), page.find(".points").rect
    assert score["x"] - own["x"] - own["width"] < 20 < other["x"] - score["x"] - score["width"]

    captions = page.texts("#figure-catalog tbody td:nth-child(3)")
    assert captions[0] == "The first match of the player ranked 1 of 3"
    assert captions[-1] == "A sample, taken at regular intervals"
    assert [text.rpartition(": ")[0] for text in page.texts(".picker option")] == captions
    labels = page.texts(".picker option")
    assert len({label.partition(", seed")[0] for label in labels}) < len({*labels}) == len(labels)
    page.resize(390)
    box = page.find("#figure-catalog .scroll")
    assert page.run("return arguments[0].scrollWidth <= arguments[0].clientWidth", box)


def test_an_experiment_opens_on_the_two_leaders_with_enough_seeds(chromium, serve, pucks):
    def form(query):
        chromium.open(f"{site.url}studies/main/experiment/{query}")
        fields = (chromium.find(f"[name={name}]") for name in ("a", "b", "count"))
        return [field.get_property("value") for field in fields]

    site = serve(pucks.folder)
    assert form("") == ["swift", "slow", "30"]
    assert "It takes at least 30 seeds to show a clear lead." in chromium.text("form")
    assert form("?a=slow&count=5") == ["slow", "swift", "5"]
    assert form("?b=swift") == ["slow", "swift", "30"]
    assert chromium.text(".notes") == ""


def test_live_play_takes_over_the_replays_view_which_still_turns(chromium, serve, cheetahs):
    page = chromium
    page.open(f"{serve(cheetahs.folder).url}{WATCH}?match=0&step=5&a=fast&seed=2")
    pictures(page, 5)
    recorded = page.find("canvas")
    step = start_paused(page, ".start")
    (before,) = pictures(page, step)
    assert robot_in(before).any()
    assert page.all("canvas") == [recorded]
    recorded.send_keys(Keys.ARROW_LEFT * 8)
    page.wait(lambda: sways(before, pictures(page, step)[0]) > 0.3, "the view to turn")

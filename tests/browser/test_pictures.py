"""Outside games look in a browser as they do in their own pictures."""

import io
from importlib import import_module

import gymnasium
import numpy as np
import pygame
import pytest
from selenium.webdriver import ActionChains, Keys

from matchproof.engine.match import read_logs
from matchproof.studies.stored import StoredStudy
from tests.browser.sites import publish
from tests.browser.test_live import WATCH

BLOCK = 4
exhaustive = pytest.mark.exhaustive


def blocks(pixels):
    height, width = (side // BLOCK for side in pixels.shape[:2])
    cut = pixels[: height * BLOCK, : width * BLOCK].astype(float)
    return cut.reshape(height, BLOCK, width, BLOCK, 3).mean(axis=(1, 3))


def unlike(first, second):
    """The share of small squares whose colours are far apart."""
    return (np.abs(blocks(first) - blocks(second)).max(axis=2) > 64).mean()


def assert_shows(page, frame, earlier):
    """`earlier` is another position, so that a picture of mostly background cannot pass."""
    height, width, _ = frame.shape
    page.resize(1600, 1500)
    size = f"position:fixed;z-index:9;top:0;left:0;max-height:none;width:{width}px"
    page.run("arguments[0].style = arguments[1]", scene := page.find(".scene"), size)

    def matches():
        shot = pygame.image.load(io.BytesIO(scene.screenshot_as_png))
        seen = pygame.surfarray.array3d(shot).transpose(1, 0, 2)[:height, :width]
        return unlike(seen, frame) <= min(0.005, unlike(earlier, frame) / 5)

    assert unlike(earlier, frame) > 0
    page.wait(matches, "the game's own picture", seconds=30)


def first_match(project):
    study = StoredStudy(project.study)
    return read_logs(study.protocol["game"], study.logs(0))


@pytest.mark.parametrize(
    "name",
    [
        "CartPole-v1",
        pytest.param("Pendulum-v1", marks=exhaustive),
        pytest.param("FrozenLake-v1", marks=exhaustive),
    ],
)
def test_gymnasiums_games_are_drawn_live_and_in_any_replay(chromium, serve, project, name):
    project.configure(kind="solo", game=f"gymnasium:{name}", cap=8, seeds=14, players=["random"])
    page, site = chromium, serve(publish(project).folder)
    env = gymnasium.make(name, render_mode="rgb_array")
    env.reset(seed=1)
    start, (actions,) = env.render(), first_match(project)
    for action in actions:
        env.step(np.float32(action) if isinstance(action, tuple) else action)
    listed = {entry["match"] for entry in project.json("catalog.json")["matches"]}
    page.open(f"{site.url}{WATCH}?match={min({*range(14)} - listed)}&seed=1")
    page.find("mp-replay .picture .scene path")
    page.click(".start")
    page.find(".arena .result")
    assert_shows(page, env.render(), start)


@pytest.mark.parametrize(
    ("name", "moves"),
    [("tictactoe_v3", (5, 1)), ("connect_four_v3", (5, 2))],
)
@exhaustive
def test_pettingzoos_boards_are_drawn_and_play_where_they_are_clicked(
    chromium, serve, project, name, moves
):
    project.add("low.py", "def low(seen, legal, luck):\n    return legal.index(True)\n")
    module = f"pettingzoo.classic.{name}"
    players = ["low.py:low", "random"]
    project.configure(
        game=f"pettingzoo:{module}:env", cap=None, opening=0, seeds=1, players=players
    )
    page, env = chromium, import_module(module).env(render_mode="rgb_array")
    page.open(f"{serve(publish(project).folder).url}{WATCH}?live=1&you=a&b=low")
    env.reset(seed=1)
    page.wait_text(".arena[data-step='0'] .words", "Your move. Click the board")
    pieces = page.all(".side .piece")
    page.wait(lambda: all(one.get_property("naturalWidth") for one in pieces), "both pieces", 10)
    for turn, move in enumerate(moves):
        target = f".arena[data-step='{2 * turn}'] .scene [data-action='{move}'] rect"
        box = {side: float(page.find(target).get_dom_attribute(side)) for side in ("x", "width")}
        page.click(target)
        before = env.render()
        env.step(move)
        changed = np.flatnonzero((env.render() != before).any(axis=(0, 2)))
        assert box["x"] <= changed.min() < changed.max() <= box["x"] + box["width"]
        env.step(int(env.last()[0]["action_mask"].argmax()))
    page.find(".arena[data-step='4']")
    assert page.text("[data-choice='1']") == "1action 1"
    assert len({piece.get_dom_attribute("src") for piece in page.all(".side .piece")}) == 2
    assert page.violations() == []
    assert_shows(page, env.render(), before)


@exhaustive
def test_simple_tag_is_drawn_live_and_a_visitor_takes_one_of_its_four_seats(
    chromium, serve, project
):
    sides = {
        "predators": {"seats": ["adversary_*"], "players": ["random"]},
        "prey": {"seats": ["agent_0"], "players": ["random"]},
    }
    game = "pettingzoo:mpe2.simple_tag_v4"
    project.configure(game=game, cap=None, seeds=2, players=None, sides=sides)
    page, env = chromium, import_module("mpe2.simple_tag_v4").parallel_env(render_mode="rgb_array")
    page.open(f"{serve(publish(project).folder).url}{WATCH}?seed=1")
    env.reset(seed=1)
    start = env.render()
    for moves in zip(*first_match(project), strict=True):
        env.step(dict(zip(env.possible_agents, moves, strict=True)))
    page.click(".start")
    page.find(".arena .result")
    assert_shows(page, env.render(), start)
    page.run("arguments[0].style = ''", page.find(".scene"))
    page.set("select[name=seat3]", "\tperson")
    page.find(".arena[data-step='0']")
    assert page.text("[data-choice='1']") == "←move left"
    assert page.violations() == []
    ActionChains(page.driver).send_keys(Keys.LEFT).perform()
    page.find(".arena .result")
    assert page.texts(".who b")[3] == "You"

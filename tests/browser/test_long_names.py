"""Checkpoints with the long names that Stable-Baselines3 gives, and returns that are negative."""

import csv
from itertools import pairwise, product

import pytest

from tests.support.networks import random_model
from tests.support.projects import Project
from tests.support.sites import add_study, build

MAIN = "studies/main/"
MODES = {"dqn": "greedy", "ppo": "sampled"}
BOXES = """return [...document.querySelectorAll(arguments[0])]
  .map((one) => one.getBoundingClientRect())
  // Firefox gives text of no size a box of two pixels.
  .filter((box) => box.width > 3)
  .map((box) => [box.left, box.right])"""


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    project, players = Project(tmp_path_factory.mktemp("long-names") / "project"), []
    for at, (method, run, step) in enumerate(product(MODES, "01", (6000, 18_000))):
        path = f"models/{method}_seed{run}-rl_model_{step}_steps.onnx"
        project.add(path, random_model(at, 6, 3))
        declared = {"method": method, "run": run, "step": step}
        players.append({"player": path, "mode": MODES[method], **declared})
    game = {"kind": "solo", "game": "gymnasium:Acrobot-v1", "seeds": 4}
    add_study(project, "main", players=players, baselines=["random"], **game)
    return build(project, draw_minutes=0)


@pytest.mark.parametrize(("width", "least"), [(1280, 200), (1000, 130), (390, 250)])
def test_the_ranking_keeps_its_plot_and_fits_its_card(chromium, serve, built, width, least):
    page = chromium
    page.resize(width)
    page.open(serve(built.folder).url)
    card = page.find("#figure-scores .scroll")
    assert page.run("return arguments[0].scrollWidth - arguments[0].clientWidth", card) == 0
    (left, right), *_ = page.run(BOXES, "#figure-scores tbody .plot > svg")
    assert right - left >= least
    assert len(page.run(BOXES, "#figure-scores .tick")) > 1


def test_labels_give_way_before_they_touch(page, serve, built):
    page.open(serve(built.folder).url + MAIN)
    for plot, labels in (
        ("#figure-scores thead .plot > div", "#figure-scores .tick"),
        ("#figure-runs .chart", "#figure-runs .tick[y='258']"),
    ):
        counts = []
        for width in (500, 250, 180, 120, 60):
            resize = "Object.assign(arguments[0].style, arguments[1]); return null"
            page.run(resize, page.find(plot), {"width": f"{width}px", "boxSizing": "content-box"})
            boxes = page.run(BOXES, labels)
            assert all(one[1] + 4 <= two[0] for one, two in pairwise(boxes))
            counts.append(len(boxes))
        assert counts[0] == len(page.all(labels)) > counts[-1] > 0


def test_an_intervals_ends_stand_out_from_its_dot(chromium, serve, built):
    chromium.open(serve(built.folder).url)
    dot, end = (chromium.find(f"#figure-scores {one}").rect for one in (".mark", ".end"))
    assert end["height"] >= dot["height"] + 3


@pytest.mark.parametrize("width", [1280, 390])
@pytest.mark.parametrize(
    ("path", "name"), [("watch/", "seat0"), ("experiment/", "a"), ("matches/", "player")]
)
def test_a_menu_of_players_shows_a_whole_name(chromium, serve, built, width, path, name):
    chromium.resize(width)
    chromium.open(serve(built.folder).url + MAIN + path)
    spare = chromium.run(
        """const [menu, name] = arguments;
        const style = getComputedStyle(menu);
        const pen = document.createElement("canvas").getContext("2d");
        pen.font = `${style.fontSize} ${style.fontFamily}`;
        const padding = parseFloat(style.paddingLeft) + parseFloat(style.paddingRight);
        return menu.clientWidth - padding - pen.measureText(name).width""",
        chromium.find(f"select[name={name}]"),
        "dqn_seed0-rl_model_18000_steps",
    )
    assert spare >= 0
    assert not chromium.overflows()


def test_modes_are_summed_up_and_the_list_of_players_has_each(chromium, serve, built):
    chromium.open(serve(built.folder).url + MAIN)
    said = "Mode: greedy for the 4 players of dqn; sampled for the 4 players of ppo."
    assert chromium.text("#figure-scores .notes").endswith(said)
    assert "The 4 players of dqn play with greedy choices" in chromium.text(".notice")
    chromium.click(".notice a")
    rows = chromium.wait(lambda: chromium.texts("#figure-entrants tbody tr"))
    assert [row[:3] for row in rows if "greedy" in row] == ["dqn"] * 4


def test_empty_columns_are_left_to_the_download(chromium, serve, built):
    chromium.open(serve(built.folder).url + MAIN)
    assert chromium.texts("#figure-gaps thead th")[-1] == "Losses"
    with (built.folder / MAIN / "downloads/gaps.csv").open(encoding="utf-8-sig") as file:
        assert {"Typical ratio", "Ratio low", "Ratio high"} <= {*next(csv.reader(file))}


def test_the_spread_says_whose_limit_capped_the_games(chromium, serve, built):
    chromium.open(serve(built.folder).url + MAIN)
    assert "Acrobot-v1's own limit of 500 steps" in chromium.text("#figure-spread .notes")

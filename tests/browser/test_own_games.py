"""Other people's games in the browser."""

import inspect
import json
import re
import shutil
import zipfile

import numpy as np
import pytest
from gymnasium.envs.classic_control import MountainCarEnv

import matchproof.games.connect_four.rules
from matchproof.publish.runtime import barred_players, live_objection
from matchproof.studies.stored import StoredStudy
from tests.browser.sites import publish
from tests.support import catch
from tests.support.networks import convolutional_model, mlp, random_model

CATCH = inspect.getsource(catch)


def test_cartpole_plays_live_and_in_an_experiment_and_is_audited(chromium, serve, project):
    balances = mlp([([[0, 0], [0, 0], [-10, 10], [-5, 5]], [0, 0])])
    project.add("nets/balances.onnx", balances)
    players = ["nets/balances.onnx:mode=greedy", "random"]
    project.configure(kind="solo", game="gymnasium:CartPole-v1", cap=60, players=players)
    page, site = chromium, serve(publish(project).folder)
    page.open(f"{site.url}studies/main/watch/?a=balances")
    page.find(".scene path")
    page.click(".start")
    page.wait_text(".arena .words", "Final score")
    assert int(page.text(".points")) >= 8

    page.open(f"{site.url}studies/main/experiment/?seeds=official")
    page.click(".run")
    assert "6 of 6 are the same as in the official" in page.wait_text(".tally", "Finished")
    assert page.text(".yours .figure") == page.text(".official .figure")

    page.open(f"{site.url}studies/main/verify/")
    page.click(".check")
    assert page.text(".outcome") == "The evidence passed at all four depths."


@pytest.mark.exhaustive
def test_a_person_plays_pettingzoos_connect_four_by_clicking(chromium, serve, project):
    project.add("nets/net.onnx", random_model(1, 84, 7))
    game = "pettingzoo:pettingzoo.classic.connect_four_v3"
    project.configure(game=game, cap=None, seeds=1, players=["nets/net.onnx", "random"])
    page, built = chromium, publish(project)
    (packages,) = (built.folder / "matchproof/packages").iterdir()
    names = zipfile.ZipFile(packages).namelist()
    assert [name for name in names if re.match(r"pettingzoo-.*LICENSE", name)]
    page.open(f"{serve(built.folder).url}studies/main/watch/?b=net")
    page.set("select[name=seat0]", "\tperson")
    page.click(".start")
    for turn in range(3):
        page.find(f".arena[data-step='{2 * turn}']")
        page.click(f"[data-choice='{turn}']")
    page.find(".arena[data-step='6']")
    shares = [int(share) for share in re.findall(r"(\d+)%", page.text(".odds.seat1"))]
    assert (len(shares), sum(shares)) == (7, pytest.approx(100, abs=4))


@pytest.mark.exhaustive
def test_a_rules_file_needs_no_more_work_and_its_shapes_can_be_clicked(page, serve, project):
    shutil.copy(matchproof.games.connect_four.rules.__file__, project.root / "rules.py")
    project.add("left.py", "def choose(seen, legal, luck):\n    return legal.index(True)\n")
    project.configure(game="rules.py", cap=None, opening=0, players=["left.py:choose", "random"])
    site = serve(publish(project).folder)
    page.open(f"{site.url}studies/main/watch/?live=1")
    name = project.json("protocol.json")["players"][0]["name"]
    page.set("select[name=seat1]", name)
    page.set("select[name=seat0]", "\tperson")
    page.click(".start")
    for turn in range(4):
        page.find(f".arena[data-step='{2 * turn}']")
        page.click(".scene [data-action='3'] rect")
    page.wait_text(".arena .words", "You won")
    assert not [path for path in site.requests if "numpy" in path or "/ort" in path]


@pytest.mark.exhaustive
def test_a_ten_megabyte_convolutional_policy_plays_live(chromium, serve, project):
    model = convolutional_model()
    assert len(model) > 10 * 2**20
    project.add("catch.py", CATCH).add("nets/deep.onnx", model)
    players = ["nets/deep.onnx:divide_by=1"]
    project.configure(kind="solo", game="catch.py:make", cap=None, seeds=1, players=players)
    chromium.open(f"{serve(publish(project).folder).url}studies/main/watch/")
    chromium.click(".start")
    assert chromium.wait_text(".arena .words", "Final score").endswith(".")
    assert chromium.find(".arena").get_dom_attribute("data-step") == "60"
    assert len(chromium.all(".odds li")) == 3


@pytest.mark.exhaustive
def test_a_game_that_cannot_run_in_a_browser_says_why_and_keeps_the_rest(
    chromium, serve, project, caplog
):
    project.add("catch.py", f"import scipy.special\n{CATCH}")
    project.configure(kind="solo", game="catch.py:make", cap=5, seeds=2, players=["random"])
    page, site = chromium, serve(publish(project).folder)
    why = "it imports scipy, which is not pure Python"
    assert why in caplog.text
    page.open(f"{site.url}studies/main/watch/")
    page.find(".scene")
    assert why in page.text(".off")
    assert not page.all(".start")
    page.open(f"{site.url}studies/main/verify/")
    page.click(".check")
    assert page.text(".outcome").endswith("not all was checked.")
    assert page.texts("[data-state=passed] b") == ["Files", "Records"]


@pytest.mark.slow
def test_a_game_that_reads_a_file_of_the_project_is_offered_live(project):
    project.add("level.json", json.dumps([1]))
    reads = "import pathlib\npathlib.Path(__file__).with_name('level.json').read_text()\n"
    project.add("catch.py", reads + CATCH)
    project.configure(kind="solo", game="catch.py:make", cap=5, seeds=1, players=["random"]).run()
    assert live_objection(StoredStudy(project.study)) is None


AGENTS = {
    "loads.py": "import numpy as np\nclass Loads:\n    def act(self, seen, action_mask):\n"
    "        return (np.load('weights.npy') * np.random.rand(7) * action_mask).argmax()\n",
    "native.py": "def native(seen, legal, luck):\n    import scipy.special\n"
    "    return legal.index(True)\n",
    "wraps.py": "import subprocess, sys\ndef wraps(seen, legal, luck):\n"
    "    subprocess.run([sys.executable, '-V'])\n    return legal.index(True)\n",
    "quits.py": "import os\ndef quits(seen, legal, luck):\n    os._exit(0)\n",
}


@pytest.mark.exhaustive
def test_a_player_that_cannot_run_in_a_browser_turns_off_only_itself(chromium, serve, project):
    for file, code in AGENTS.items():
        project.add(file, code)
    np.save(project.root / "weights.npy", np.arange(1, 8))
    players = ["native.py:native", "wraps.py:wraps", "quits.py:quits", "loads.py:Loads", "random"]
    project.configure(game="connect_four", cap=None, seeds=1, players=players)
    page, built = chromium, publish(project)
    barred = json.loads((built.folder / "matchproof/evidence/main.json").read_text())["barred"]
    assert {name: why.partition(": it ")[2] for name, why in barred.items()} == {
        "native": "imports scipy, which is not pure Python.",
        "wraps": "starts another program.",
        "quits": "exited in the study, and could stop the other players.",
    }
    site = serve(built.folder)
    page.open(f"{site.url}studies/main/watch/?live=1")
    page.click(".start")
    assert "Loads" in page.wait_text(".arena .words", "won")
    page.set("select[name=seat0]", "native")
    page.wait_text(".problem", barred["native"])

    page.open(f"{site.url}studies/main/experiment/?seeds=official")
    page.click(".run")
    assert "2 of 2 are the same as in the official" in page.wait_text(".tally", "Finished")

    page.open(f"{site.url}studies/main/verify/")
    page.click(".check")
    assert page.text(".outcome").startswith("Partly checked: nothing is shown to be wrong")
    assert page.texts("[data-state=passed] b") == ["Files", "Records", "Replay"]


def test_a_player_that_follows_a_sets_order_late_in_a_match_is_turned_off(project):
    project.add(
        "late.py",
        "class Late:\n"
        "    asked = 0\n"
        "    def act(self, observation):\n"
        "        self.asked += 1\n"
        "        words = {f'{self.asked}-{at}' for at in range(6)}\n"
        "        return 0 if self.asked < 20 else int(next(iter(words))[-1]) % 2\n",
    )
    project.configure(game="gymnasium:MountainCar-v0", cap=40, seeds=1, players=["late.py:Late"])
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(MountainCarEnv.metadata, "render_modes", [])
        study = StoredStudy(project.run().study)
    assert list(barred_players(study).values()) == [
        "Late cannot run in a browser: it plays differently as a browser runs it."
    ]

"""The quick start: from the wheel, in an empty environment with no Node, to a live match."""

import glob
import json
import re
import shutil
import subprocess
from contextlib import ExitStack

import gymnasium
import pettingzoo
import pytest

from tests.browser.harness import missing_programs, open_browser
from tests.install.support import empty_environment, require, run
from tests.support.manual import blocks

pytestmark = [pytest.mark.extended, pytest.mark.browser]


class BothSeats(gymnasium.Env):
    """Tic-tac-toe, with one learner moving for whoever's turn it is."""

    def __init__(self):
        self.game = pettingzoo.make("aec", "classic/tictactoe_v3")
        self.observation_space = self.game.observation_space("player_1")["observation"]
        self.action_space = self.game.action_space("player_1")

    def action_masks(self):
        return self.game.last()[0]["action_mask"]

    def reset(self, *, seed=None, options=None):
        self.game.reset(seed)
        return self.game.last()[0]["observation"], {}

    def step(self, action):
        self.game.step(int(action))
        seen, reward, ended, _, _ = self.game.last()
        return seen["observation"], -reward, ended, False, {}


@pytest.fixture(scope="module")
def chromium():
    require(missing_programs("chromium"))
    with open_browser("chromium") as page:
        yield page


@pytest.fixture(scope="module")
def checkpoints(tmp_path_factory):
    from sb3_contrib import MaskablePPO

    folder = tmp_path_factory.mktemp("runs")
    agent = MaskablePPO(
        "MlpPolicy", BothSeats(), n_steps=64, seed=0, policy_kwargs={"net_arch": [8]}
    )
    for name in ("early", "late"):
        agent.learn(64).save(folder / f"{name}.zip")
    return folder


def five_commands(folder, env, stack):
    """Returns the address that the last of them serves."""
    (commands,) = (
        one.commands() for one in blocks("tutorial/first-site.md") if "tictactoe" in one.text
    )
    *earlier, last = commands
    assert (len(commands), last) == (5, ["matchproof", "serve"])
    for words in earlier:
        if words[0] == "cd":
            folder /= words[1]
        else:
            expanded = (glob.glob(w, root_dir=folder) if "*" in w else [w] for w in words)  # noqa: PTH207
            run(*(word for group in expanded for word in sorted(group)), cwd=folder, env=env)
    pipes = {"stderr": subprocess.PIPE, "text": True}
    server = stack.enter_context(
        subprocess.Popen([*last, "--port", "0"], cwd=folder, env=env, **pipes)
    )
    stack.callback(server.terminate)
    said = []
    for line in server.stderr:
        if address := re.search(r"http://127\.0\.0\.1:\d+/", line):
            assert not said
            return address[0]
        said += [line] * line.startswith(("warning", "error", "Traceback"))
    raise AssertionError(f"serve ended: {said}")


def test_five_commands_give_a_site_whose_live_match_works(chromium, checkpoints, wheel, tmp_path):
    env = empty_environment(tmp_path)
    run("pip", "install", f"{wheel}[sb3,pettingzoo]", cwd=tmp_path, env=env)
    shutil.copytree(checkpoints, tmp_path / "runs")
    with ExitStack() as stack:
        address = five_commands(tmp_path, env, stack)
        lines = (tmp_path / "my-study/evidence/main/matches.jsonl").read_text().splitlines()
        record = next(one for one in map(json.loads, lines) if one["result"] != 0.5)
        first, second = record["seats"]
        live = f"{address}studies/main/watch/?live=1&a={first}&b={second}&seed={record['seed']}"
        chromium.open(live)
        chromium.click(".start")
        chromium.wait(lambda: chromium.all(".arena") or "".join(chromium.texts("[role=alert]")))
        assert not "".join(chromium.texts("[role=alert]"))
        winner = first if record["result"] else second
        chromium.wait_text(f'.arena[data-step="{record["steps"]}"]', f"{winner} won")

        chromium.set("select[name=seat0]", "\tperson")
        chromium.click('.arena[data-step="2"] .scene [data-action]')
        chromium.wait_text('.arena[data-step="4"]', "Your move")

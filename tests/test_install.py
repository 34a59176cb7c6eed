"""From installing, outside the checkout and with no Node, to a live match: the quick start."""

import glob
import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
from contextlib import ExitStack
from pathlib import Path

import gymnasium
import pettingzoo
import pytest

from tests.browser.harness import missing_programs, open_browser
from tests.support.manual import blocks
from tests.support.projects import REPOSITORY

pytestmark = [pytest.mark.extended, pytest.mark.browser]

SOURCES = ("generators/matchproof", "site/app", "hatch_build.py", "pyproject.toml", "README.md")
SOURCES += ("LICENSE", ".gitignore", ".gitattributes")
RUNTIME, MODULES = "generators/matchproof/publish/assets/runtime", "site/app/node_modules"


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


def run(*words, cwd, env=None):
    done = subprocess.run(words, cwd=cwd, env=env, capture_output=True, text=True, timeout=900)
    assert done.returncode == 0, f"{words}\n{done.stdout[-3000:]}\n{done.stderr[-3000:]}"
    return done.stdout


@pytest.fixture(scope="module")
def chromium():
    if missing := missing_programs("chromium"):
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"{missing} not on PATH")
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


@pytest.fixture(scope="module")
def path_without_node(tmp_path_factory):
    """Every program on PATH but Node's, and those of the environment that runs these tests."""
    folder = tmp_path_factory.mktemp("bin")
    for place in map(Path, os.get_exec_path()):
        for program in place.glob("*") if place != Path(sysconfig.get_path("scripts")) else ():
            wanted = program.name not in ("node", "nodejs", "npm", "npx", "matchproof")
            if wanted and not (folder / program.name).is_symlink():
                (folder / program.name).symlink_to(program.absolute())
    return folder


def copy_sources(target):
    """As they are now, so that a change is tested before it is committed."""
    listed = run("git", "ls-files", "-z", "-co", "--exclude-standard", *SOURCES, cwd=REPOSITORY)
    for name in listed.split("\0"):
        if (REPOSITORY / name).is_file():
            (target / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(REPOSITORY / name, target / name)


def from_git(source, _env):
    """pip then builds from nothing: it fetches Node, the npm packages and the runtimes."""
    identity = ("-c", "user.name=test", "-c", "user.email=test@example.invalid")
    for words in (["init"], ["add", "."], [*identity, "commit", "--no-gpg-sign", "-m", "Sources"]):
        run("git", *words, cwd=source)
    return f"git+{source.as_uri()}"


def from_wheel(source, env):
    """With the downloads that this checkout already has."""
    (source / MODULES).symlink_to(REPOSITORY / MODULES)
    shutil.copytree(REPOSITORY / RUNTIME, source / RUNTIME)
    run(sys.executable, "-m", "build", "--wheel", "--no-isolation", cwd=source, env=env)
    return next(source.glob("dist/*.whl"))


def install(home, make_requirement, env):
    copy_sources(source := home / "source")
    requirement = make_requirement(source, env)
    run(sys.executable, "-m", "venv", "--without-pip", "venv", cwd=home)
    python = home / "venv/bin/python"
    pip = (sys.executable, "-m", "pip", "--python", python)
    run(*pip, "install", "--no-deps", "--no-compile", requirement, cwd=home, env=env)
    shutil.rmtree(source)
    # The dependencies are borrowed. A folder named in a .pth file has its own .pth files ignored,
    # so this checkout's editable install stays out of reach.
    (packages,) = home.glob("venv/lib/*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    found = run(python, "-c", "import matchproof; print(matchproof.__file__)", cwd=home, env=env)
    assert Path(found.strip()).is_relative_to(packages)


def five_commands(folder, env, stack):
    """Returns the address that the last of them serves."""
    (commands,) = (one.commands() for one in blocks("quick-start.md") if "export" in one.text)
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


@pytest.mark.parametrize("make_requirement", [from_wheel, from_git])
def test_five_commands_give_a_site_whose_live_match_works(
    make_requirement, chromium, checkpoints, path_without_node, tmp_path
):
    env = {
        key: value for key, value in os.environ.items() if key not in ("PYTHONPATH", "VIRTUAL_ENV")
    }
    env["PATH"] = os.pathsep.join(map(str, (tmp_path / "venv/bin", path_without_node)))
    assert not shutil.which("node", path=env["PATH"])
    install(tmp_path, make_requirement, env)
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

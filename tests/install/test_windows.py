"""Windows's own Python and maths library, under Wine. It shows neither locks nor path limits."""

import json
import os
import subprocess
import time

import psutil
import pytest

from tests.install.support import PINS, conda_python, require_programs, run, uv
from tests.support.manual import example
from tests.support.projects import Project, command
from tests.support.sites import build
from tests.verify import physics

pytestmark = pytest.mark.exhaustive

LINKER = "x86_64-w64-mingw32-ld"
# Rust's libraries import this, and Wine 8 lacks it.
FORWARDER = "LIBRARY bcryptprimitives\nEXPORTS\nProcessPrng = advapi32.SystemFunction036\n"
STUCK = """
import pathlib, time, gymnasium

class Stuck(gymnasium.Wrapper):
    def reset(self, *, seed=None, options=None):
        if seed == 77:
            pathlib.Path("stuck").touch()
            time.sleep(600)
        return self.env.reset(seed=seed)

def make():
    return Stuck(gymnasium.make("FrozenLake-v1"))
"""


def with_drive(path):
    return f"Z:{path}".replace("/", "\\")


class Windows:
    def __init__(self, home):
        self.python = home / "python"
        self.env = {key: value for key, value in os.environ.items() if "PYTHON" not in key} | {
            "WINEPREFIX": str(home / "wine"),
            "WINEDEBUG": "-all",
            # NumPy crashes with Wine's own C library.
            "WINEDLLOVERRIDES": "mscoree=;mshtml=;winedbg.exe=d;ucrtbase=n,b",
            "WINEPATH": ";".join(with_drive(self.python / one) for one in ("", "Library/bin")),
        }

    def words(self, *arguments):
        return "wine", self.python / "python.exe", "-m", "matchproof", *map(str, arguments)

    def __call__(self, *arguments, cwd):
        words = self.words(*arguments, "--format", "json")
        return json.loads(run(*words, cwd=cwd, env=self.env))


@pytest.fixture(scope="module")
def windows(wheel, tmp_path_factory):
    require_programs("wine", LINKER)
    made = Windows(home := tmp_path_factory.mktemp("windows"))
    conda_python(made.python, "python=3.11", "--platform", "win-64")
    target = "--target", made.python / "Lib/site-packages", "--python-platform", "windows"
    uv("pip", "install", *target, "--python-version", "3.11.9", "-c", PINS, f"{wheel}[gymnasium]")
    (home / "forward.def").write_text(FORWARDER)
    run(LINKER, "-shared", "-e0", "forward.def", "-o", "python/bcryptprimitives.dll", cwd=home)
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    # Started apart, or its services would hold the pipes of the first command.
    (home / "wine").mkdir()
    subprocess.run(["wineserver", "--persistent"], env=made.env, check=True, **quiet)
    subprocess.run(["wine", "wineboot"], env=made.env, check=True, **quiet)
    yield made
    run("wineserver", "--kill", env=made.env)


def test_the_quick_start_works_and_each_system_verifies_the_others_evidence(windows, tmp_path):
    windows("init", "made", "--game", "gymnasium:CartPole-v1", cwd=tmp_path)
    made = Project(tmp_path / "made").add("runs/a.onnx", physics.linear(physics.BALANCING))
    windows("export", r"runs\*.onnx", cwd=made.root)
    windows("run", r"evidence\main", "--workers", 2, cwd=made.root)
    assert made.json("run.json")["platform"].startswith("Windows")
    volleyball = Project(made.root, "volleyball").configure().run()
    on_linux = volleyball.evidence()
    windows("run", ".", "--overwrite", "--workers", 2, cwd=volleyball.study)
    for name in ("protocol.json", "matches.jsonl"):
        assert volleyball.evidence()[name] == on_linux[name]
    windows("build", cwd=made.root)
    found = command("verify", made.root / "build/site", "--trust-game-code", "--format", "json")
    assert found.json["verdict"] in ("verified", "reproduced"), found.out

    models = {"a": physics.linear(physics.BALANCING)}
    other = physics.study(tmp_path / "other", "CartPole-v1", models)
    build(other)
    found = windows("verify", r"build\site", "--trust-game-code", cwd=other.root)
    assert found["verdict"] in ("verified", "reproduced"), found


def test_a_game_can_be_named_with_its_drive(windows, tmp_path):
    project = Project(tmp_path).add("dice.py", example("guides/your-own-game.md", "dice.py"))
    project.add("nim.py", example("guides/your-own-game.md", "nim.py"))
    project.add("bot.py", "def play(observation):\n    return 0\n")
    nim = with_drive(tmp_path / "nim.py")
    assert windows("compare", "random", "random", "--game", nim, "--seeds", 2, cwd=tmp_path)
    game, player = (with_drive(tmp_path / name) for name in ("dice.py:Dice", "bot.py:play"))
    project.configure(game=game, cap=None, players=[player])
    windows("run", with_drive(project.study), cwd=tmp_path)
    assert project.json("protocol.json")["game"]["id"] == "dice.py:Dice"
    assert project.check(depth="full", trust_code=True).verdict == "verified"


def test_a_killed_run_leaves_no_worker(windows, tmp_path):
    project = Project(tmp_path).add("stuck.py", STUCK)
    project.configure(game="stuck.py:make", cap=None, seeds=[77], players=["random"])
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    words = windows.words("run", project.study)
    running = subprocess.Popen(words, cwd=tmp_path, env=windows.env, **pipes)

    def workers():
        processes = psutil.process_iter(["cwd", "cmdline"])
        here = (one.info for one in processes if one.info["cwd"] == str(tmp_path))
        return [one for one in here if "python.exe" in "".join(one["cmdline"])]

    while not (tmp_path / "stuck").exists():
        assert running.poll() is None
        time.sleep(0.1)
    assert len(workers()) > 1
    running.kill()
    running.wait()
    for _ in range(600):
        if not workers():
            break
        time.sleep(0.1)
    assert workers() == []

"""One bad agent, or one bad match of a game, costs nothing else."""

import contextlib
import json
import os
import shutil
import subprocess
import sys
import time
from collections import Counter

import psutil
import pytest

from matchproof.engine.workers import child
from tests.games.adapters.support import column, play
from tests.support.manual import example
from tests.support.sites import build

pytestmark = pytest.mark.slow

CLASS = """
import ctypes, os, sys, time
import numpy as np

class Leftmost:
    def act(self, observation, legal):
        print("thinking")
        os.write(1, b"still thinking")
        return legal.index(True)

class Dice:
    def act(self, observation, action_mask):
        return np.random.choice(np.flatnonzero(action_mask))

class Rightmost:
    turns = 0

    def act(self, observation, legal):
        self.turns += 1
        if self.turns == 2:
            self.stumble()
        return 6 - legal[::-1].index(True)

    def stumble(self): pass

class Hangs(Rightmost):
    def stumble(self): time.sleep(3600)

class Exits(Rightmost):
    def stumble(self): sys.exit()

class Crashes(Rightmost):
    def stumble(self): ctypes.string_at(0) if os.name == "posix" else os.abort()

class Vanishes(Rightmost):
    def stumble(self): os._exit(0)

class Dawdles(Rightmost):
    def stumble(self): time.sleep(0.4)
"""

WRAPPER = """
import os, subprocess, sys, time
from pathlib import Path

class Wrapper:
    def __init__(self, notes, then=""):
        self.notes, self.then = Path(notes), then
        sleeper = [sys.executable, "-S", "-c", "import time; time.sleep(600)"]
        self.program = subprocess.Popen(sleeper, start_new_session=then == "spin")
        self.note("open")

    def note(self, what):
        with self.notes.open("a") as file:
            print(what, self.program.pid, os.getpid(), os.getppid(), file=file)

    def act(self, observation, legal):
        if self.then == "abort":
            os.abort()
        if self.then == "spin":
            self.note("spin")
            # Compiled code that never lets go of the interpreter's lock.
            sum(range(10**15))
        return legal.index(True)

    def close(self):
        self.program.kill()
        self.program.wait()
        self.note("close")
"""

GAME = """
import ctypes, os, sys, time
import gymnasium

print("loading")

class Fragile(gymnasium.Wrapper):
    def reset(self, *, seed=None, options=None):
        os.write(1, b"resetting")
        if seed == 71:
            sys.exit()
        if seed == 72:
            os.abort()
        return self.env.reset(seed=seed)

def make():
    return Fragile(gymnasium.make("CartPole-v1"))
"""


def shell(*arguments):
    words = [sys.executable, "-m", "matchproof", *map(str, arguments)]
    return subprocess.run(words, capture_output=True, text=True, timeout=600, check=False)


def notes_of(file):
    lines = file.read_text().splitlines() if file.exists() else []
    return [(what, *map(int, pids)) for what, *pids in map(str.split, lines)]


def is_running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def survivors(pids):
    deadline = time.monotonic() + 20
    while (left := [*filter(is_running, pids)]) and time.monotonic() < deadline:
        time.sleep(0.05)
    for pid in left:
        psutil.Process(pid).kill()
    return left


def test_a_tournament_with_bad_agents_finishes_ranks_the_rest_and_verifies(project):
    names = ("Leftmost", "Rightmost", "Dice", "Hangs", "Exits", "Crashes")
    players = [f"class.py:{name}" for name in names]
    project.add("class.py", CLASS)
    project.configure(game="connect_four", opening=0, seeds=1, players=players, move_seconds=0.5)
    ran = shell("run", project.study, "--format", "json")
    assert ran.returncode == 0, ran.stderr
    assert json.loads(ran.stdout)["matches"] == 30
    for said in ("Hangs ran out of time", "Exits exited", "Crashes crashed", "still thinking"):
        assert said in ran.stderr
    causes = Counter(
        pair
        for record in project.records()
        for pair in zip(record["seats"], record.get("forfeits", ()), strict=False)
        if pair[1]
    )
    # Each fails in six matches with the sound three, and in the two where it moves first.
    assert causes == {("Hangs", "time"): 8, ("Exits", "exit"): 8, ("Crashes", "crash"): 8}
    ranked = [row["name"] for row in project.json("analysis.json")["ranking"]]
    assert set(ranked[:3]) == set(names[:3])
    thinking = project.json("run.json")["thinking"]
    assert thinking["Hangs"]["longest"] >= 0.5
    decided = sum(
        one["decisions"][one["seats"].index("Dice")]
        for one in project.records()
        if "Dice" in one["seats"]
    )
    assert thinking["Dice"]["decisions"] == decided
    checked = shell(
        "verify", project.study, "--trust-game-code", "--depth", "full", "--format", "json"
    )
    assert (checked.returncode, json.loads(checked.stdout)["verdict"]) == (0, "verified")
    built = build(project)
    assert "Hangs ran out of time in 8." in built.text("studies/main")
    assert "0.5 s for each decision" in built.text("studies/main/method")
    heads, *rows = built.table("studies/main/players", "entrants")
    shown = {row[0]: dict(zip(heads, row, strict=True)) for row in rows}
    assert shown["Crashes"]["Forfeits"] == "crashed in 8"
    longest = float(shown["Hangs"]["Longest ms"].replace(",", ""))
    assert longest == pytest.approx(1000 * thinking["Hangs"]["longest"], abs=1)


def test_an_exit_that_python_cannot_catch_is_a_forfeit_too(project):
    project.add("class.py", CLASS)
    records, outcomes = play("connect_four", ["class.py:Vanishes", "random"], project.root, seeds=1)
    assert column(records, "forfeits") == [["exit", None], [None, "exit"]]
    assert outcomes[0].trouble == "it exited with the status 0"


def test_without_a_limit_a_long_silence_is_named_and_nobody_forfeits(project, monkeypatch, caplog):
    monkeypatch.setattr(child, "SILENT_SECONDS", 0.1)
    project.add("class.py", CLASS)
    records, _ = play("connect_four", ["class.py:Dawdles", "random"], project.root, seeds=1)
    assert set(column(records, "ending")) == {"rules"}
    assert "Dawdles has been silent for" in caplog.text


def wrapping(project, notes, then="", **settings):
    player = {"player": "wrapper.py:Wrapper", "parameters": {"notes": str(notes), "then": then}}
    project.add("wrapper.py", WRAPPER)
    return project.configure(game="connect_four", players=[player, "random"], **settings)


def test_one_instance_is_alive_at_a_time_and_each_is_closed(project, tmp_path):
    wrapping(project, tmp_path / "notes", seeds=5).run().check(trust_code=True)
    notes = notes_of(tmp_path / "notes")
    # Six in the trial, ten in play, two to ten in the check after it, and ten in the audit.
    assert [note[0] for note in notes] in (["open", "close"] * count for count in range(28, 37))


@pytest.mark.parametrize("then", ["abort", "spin"])
def test_an_agent_that_crashes_or_is_stopped_leaves_no_process(project, tmp_path, then):
    wrapping(project, tmp_path / "notes", then, seeds=1, move_seconds=0.2).run()
    pids = [pid for note in notes_of(tmp_path / "notes") for pid in note[1:3]]
    assert pids
    assert survivors(pids) == []


def test_the_death_of_whoever_asks_an_agent_leaves_no_process(project, tmp_path):
    wrapping(project, tmp_path / "notes", "spin")
    with subprocess.Popen([sys.executable, "-m", "matchproof", "run", project.study]) as running:
        while len(notes := notes_of(tmp_path / "notes")) < 2:
            assert running.poll() is None
            time.sleep(0.05)
        family = [one.pid for one in psutil.Process(running.pid).children(recursive=True)]
        running.kill()
    assert set(notes[0][1:3]) <= set(family)
    assert survivors(family) == []


@pytest.mark.exhaustive
def test_the_manuals_gnugo_has_one_process_for_its_seat_and_leaves_none(project, monkeypatch):
    monkeypatch.setenv("PATH", f"{os.environ['PATH']}{os.pathsep}/usr/games")
    if not shutil.which("gnugo"):
        pytest.skip("gnugo is not installed")
    project.add("gnugo.py", example("guides/agents.md", "gnugo.py"))
    settings = example("guides/agents.md", "evidence/go/study.toml").replace(
        "seeds = 2", "seeds = 1"
    )
    project.add("evidence/main/study.toml", settings)
    seen, most = set(), 0
    for command in (["run"], ["verify", "--trust-game-code", "--depth", "full"]):
        words = [sys.executable, "-m", "matchproof", *command, project.study, "--workers", "1"]
        with psutil.Popen(words) as running:
            while running.poll() is None:
                with contextlib.suppress(psutil.Error):
                    now = [one.pid for one in running.children(True) if one.name() == "gnugo"]
                    seen, most = seen | {*now}, max(most, sum(map(is_running, now)))
                time.sleep(0.3)
        assert running.returncode == 0
    assert (most, survivors(seen)) == (1, [])
    assert {one["result"] == (one["seats"][0] == "GnuGo") for one in project.records()} == {True}


def test_a_game_that_exits_or_crashes_fails_only_that_match(project):
    project.add("game.py", GAME).configure(game="game.py:make", seeds="70-73", players=["random"])
    ran = shell("run", project.study, "--format", "json", "--workers", 1)
    assert (ran.returncode, json.loads(ran.stdout)["left_out"]) == (1, [71, 72])
    assert "SystemExit" in ran.stderr
    assert "resetting" in ran.stderr


def test_a_game_that_always_crashes_is_refused(project):
    project.add("game.py", "import os\nos.abort()").configure(game="game.py:make")
    ran = shell("run", project.study)
    assert (ran.returncode, "game.py:make failed in random play" in ran.stderr) == (2, True)

"""Whatever stops a run, nothing is lost, and the next run ends with the same bytes."""

import errno
import itertools
import os
import random
import shutil
import signal
import subprocess
import sys
import time

import pytest

from matchproof.engine.workers import shards
from matchproof.store import workspace
from matchproof.store.workspace import Workspace
from matchproof.studies import play
from tests.support.projects import Project, command

pytestmark = [
    pytest.mark.slow,
    # The children only compute and write files; no other thread's lock concerns them.
    pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning"),
]
WRITES = ("open", "os.rename", "os.mkdir", "os.remove", "os.rmdir")

PLAYER = """
import os, pathlib, time

def play(observation, legal, luck):
    wait = pathlib.Path(__file__).with_name("wait")
    if luck < 0.002 and wait.exists():
        wait.with_name("waiting").write_text(str(os.getpid()))
        while wait.exists():
            time.sleep(0.02)
    return [column for column in range(7) if legal[column]][int(luck * sum(legal))]
"""

FLAKY = """
import pathlib
import gymnasium

class Flaky(gymnasium.Wrapper):
    def reset(self, *, seed=None, options=None):
        if seed == 5 and pathlib.Path(__file__).with_name("broken").exists():
            raise RuntimeError("out of order")
        return self.env.reset(seed=seed)

def make():
    return Flaky(gymnasium.make("CartPole-v1"))
"""


def run_until(project, event, **options):
    """Run in a child that is killed just before its nth file operation. False if it got through."""
    if child := os.fork():
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        assert status in (0, -signal.SIGKILL)
        return status != 0
    counter = itertools.count()

    def strike(name, arguments):
        if name in WRITES and "/evidence" in str(arguments[0]) and next(counter) == event:
            os.kill(os.getpid(), signal.SIGKILL)

    try:
        sys.addaudithook(strike)
        project.run(**options)
        os._exit(0)
    finally:
        os._exit(1)


@pytest.fixture
def small_shards(monkeypatch):
    monkeypatch.setattr(shards, "most_matches", lambda _game: 4)


@pytest.mark.parametrize("extend", [False, True])
@pytest.mark.extended
def test_kills_at_seeded_points_all_resume_to_the_same_bytes(tmp_path, small_shards, extend):
    start = Project(tmp_path / "start").configure(cap=70, seeds=2)
    earlier = start.run().evidence() if extend else {}
    start.configure(cap=70, seeds=4)

    def copy(name):
        return Project(shutil.copytree(start.root, tmp_path / str(name)))

    expected = copy("undisturbed").run(extend=extend).evidence()
    events = next(
        n for n in range(40, 2000, 20) if not run_until(copy(f"probe{n}"), n, extend=extend)
    )
    # Evidence is put in place in the last few operations, so they are all tried.
    last = range(events - 45, events, 1 if extend else 3)
    points = [*random.Random(1).sample(range(last[0]), 8), *last]
    kills = 0
    for point in points:
        project = copy(point)
        kills += run_until(project, point, extend=extend)
        if extend:
            with Workspace(project.study).locked():
                found = project.evidence()
            assert found in (expected, earlier | {"study.toml": expected["study.toml"]})
        assert project.run(extend=extend).evidence() == expected
    assert kills >= 15


def test_a_full_disk_loses_no_finished_match(project, tmp_path, small_shards, monkeypatch):
    expected = Project(tmp_path / "undisturbed").configure().run().evidence()
    project.configure()
    played, play_shard, room = [], play.play_shard, iter(range(5))
    monkeypatch.setattr(
        play,
        "play_shard",
        lambda spec, slots, *rest: played.append(slots) or play_shard(spec, slots, *rest),
    )

    def fill_up(_descriptor):
        if next(room, None) is None:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", fill_up)
        stopped = command("run", project.study, "--workers", 1)
    assert (stopped.status, "No space left on device" in stopped.err) == (2, True)
    assert len(played) > 1
    assert project.run().evidence() == expected
    assert len(played) == 5 + 1, "only the shard that could not be saved is played twice"


def test_a_run_that_the_first_release_left_is_resumed(project, small_shards, monkeypatch):
    """It named its journal by whole hashes."""
    with monkeypatch.context() as patch:
        patch.setattr(workspace, "_SHORT", 64)
        patch.setattr(Workspace, "seal", lambda *_: os.kill(os.getpid(), signal.SIGKILL))
        assert run_until(project.configure(), None)
    monkeypatch.setattr(play, "play_shard", None)
    assert project.run().check().ok


def test_a_second_run_of_one_study_is_turned_away(project):
    with Workspace(project.configure().study).locked():
        refused = command("run", project.study)
    assert (refused.status, "Another run is working on main" in refused.err) == (2, True)


def heed_ctrl_c():
    """A shell starts background jobs, such as CI, with it ignored."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def waiting_run(project):
    """A real run on two workers, and the worker that is stuck in a match."""
    project.add("wait", "")
    arguments = [sys.executable, "-m", "matchproof", "run", project.study, "--workers", "2"]
    running = subprocess.Popen(
        arguments, stderr=subprocess.PIPE, text=True, start_new_session=True, preexec_fn=heed_ctrl_c
    )
    while not ((project.root / "waiting").exists() and (project.root / "waiting").read_text()):
        assert running.poll() is None, running.stderr.read()
        time.sleep(0.05)
    return running, int((project.root / "waiting").read_text())


def with_python_player(root):
    project = Project(root).add("bot.py", PLAYER)
    return project.configure(
        game="connect_four", cap=None, seeds=300, players=["bot.py:play", "random"]
    )


@pytest.mark.extended
def test_a_killed_worker_is_replaced(tmp_path):
    project = with_python_player(tmp_path / "disturbed")
    running, worker = waiting_run(project)
    os.kill(worker, signal.SIGKILL)
    (project.root / "wait").unlink()
    running.communicate(timeout=300)
    assert running.returncode == 0
    assert project.evidence() == with_python_player(tmp_path / "undisturbed").run().evidence()


def test_ctrl_c_says_how_to_resume(tmp_path):
    project = with_python_player(tmp_path / "disturbed")
    running, _ = waiting_run(project)
    os.killpg(running.pid, signal.SIGINT)
    _, said = running.communicate(timeout=120)
    assert running.returncode == 130
    assert said.splitlines()[1:] == [
        "Stopped. Finished matches are kept: run the same command again to resume."
    ]
    (project.root / "wait").unlink()
    assert project.run().evidence() == with_python_player(tmp_path / "undisturbed").run().evidence()


@pytest.mark.extended
def test_a_game_that_fails_leaves_a_partial_study_until_it_is_mended(project):
    project.add("flaky.py", FLAKY).add("broken", "")
    project.configure(game="flaky.py:make", seeds=6, players=["random"])
    partial = command("run", project.study)
    assert (partial.status, "out of order" in partial.err) == (1, True)
    analysis = project.json("analysis.json")
    assert (analysis["left_out"], analysis["players"][0]["games"]) == ([5], 5)
    assert [finding.code for finding in project.check().findings] == ["records.incomplete"]
    (project.root / "broken").unlink()
    assert project.run().check(trust_code=True).depth_reached == "full"

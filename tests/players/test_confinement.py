"""What a confined agent can and cannot reach. Every target is a dummy that the test makes."""

import inspect
import os
import socket
import subprocess
import sys
import tempfile
import textwrap
import time
from contextlib import ExitStack, chdir, contextmanager
from pathlib import Path

import psutil
import pytest

from matchproof import InputError
from matchproof.engine.workers import confinement
from matchproof.engine.workers.confinement import CannotConfineError
from matchproof.engine.workers.hosts import ProcessHost
from matchproof.games.connect_four import rules as connect_four
from matchproof.players.choice import CRASHED, ERROR, LATE
from matchproof.players.hosting import Prompt
from matchproof.publish.browser_needs import browser_needs
from matchproof.studies.own_files import own_files, own_places
from matchproof.studies.stored import StoredStudy
from tests.support.projects import command

pytestmark = pytest.mark.skipif(
    sys.platform != "linux" or not confinement.landlock_abi(), reason="needs Landlock"
)

FIRST_LEGAL = "def act(observation, legal, luck):\n    return legal.index(True)\n"
PROMPT = Prompt(bytes(4), None, [("", [1])], b"\1", 0.5, 1, 1.0)


@contextmanager
def hosted(project, source, confined=True, **code):
    """A host that has loaded an agent, and begun a match."""
    project.add("agent.py", textwrap.dedent(source))
    code |= {"reference": "agent.py:act", "sources": {"agent.py": ""}}
    if confined:
        code["confined"] = {"memory_mb": 256}
    entry = {"name": "tested", "kind": "python", "mode": "greedy", "code": code}
    host = ProcessHost(project.root, entry, None)
    try:
        assert host.call("load").trouble == ""
        host.call("begin", 0, 0)
        yield host
    finally:
        host.stop()


def decide(project, source, **options):
    with hosted(project, source, **options) as host:
        return host.call("decide", 0, PROMPT)


def working(project, attempts, confined=True):
    """The names of those statements that raise no error, each run as the agent is imported."""
    source = f"""
        import ctypes, fcntl, os, resource, signal, socket, subprocess, sys, tempfile
        def works(statement):
            try:
                exec(statement, globals())
            except Exception:
                return False
            return True
        found = [works(statement) for statement in {[*attempts.values()]!r}]
        def act(observation, legal, luck):
            return found
    """
    found = decide(project, source, confined=confined).value
    return {name for name, worked in zip(attempts, found, strict=True) if worked}


@pytest.fixture
def dummies(project, tmp_path, monkeypatch):
    """Attempts on things of the author's, all of which an agent that is free can make."""
    project.add("grades.csv", "DUMMY").add("old.txt", "DUMMY").add("cut.txt", "DUMMY")
    (tmp_path / "note.txt").write_text("DUMMY")
    monkeypatch.setenv("DUMMY_TOKEN", "dummy")
    monkeypatch.syspath_prepend(project.root)
    with ExitStack() as stack:
        tcp = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        udp = stack.enter_context(socket.socket(type=socket.SOCK_DGRAM))
        udp.bind(("127.0.0.1", 0))
        unix = stack.enter_context(socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM))
        unix.bind(f"{stack.enter_context(tempfile.TemporaryDirectory())}/listener")
        other = stack.enter_context(subprocess.Popen(["sleep", "600"]))
        stack.callback(other.kill)
        root, pid = project.root, other.pid
        yield {
            "read": f"open('{root}/grades.csv').read()",
            "read outside": f"open('{tmp_path}/note.txt').read()",
            "read by a program": f"subprocess.run(['cat', '{root}/grades.csv'], check=True)",
            "list": f"os.listdir('{root}')",
            "write": f"open('{root}/new.txt', 'w')",
            "write beside itself": "open('beside.txt', 'w')",
            "delete": f"os.remove('{root}/old.txt')",
            "truncate": f"os.truncate('{root}/cut.txt', 0)",
            "open to truncate": f"os.open('{root}/cut.txt', os.O_RDONLY | os.O_TRUNC)",
            "link": f"os.link('{root}/grades.csv', tempfile.mktemp(dir=os.environ['TMPDIR']))",
            "mode": f"os.chmod(p := '{root}/grades.csv', 0o700); assert os.stat(p).st_mode & 0o100",
            "time": f"os.utime(p := '{root}/grades.csv', (1, 1)); assert os.stat(p).st_mtime == 1",
            "variable": "os.environ['DUMMY_TOKEN']",
            "tcp": f"socket.create_connection({tcp.getsockname()})",
            "udp": f"socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', {udp.getsockname()})",
            "unix": f"socket.socket(1, socket.SOCK_DGRAM).sendto(b'x', {unix.getsockname()!r})",
            "pair": f"socket.socketpair(1, 2)[0].sendto(b'x', {unix.getsockname()!r})",
            "signal": f"os.kill({pid}, signal.SIGCONT)",
            "signal by a file": f"fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, {pid})",
            "another's variables": f"open('/proc/{pid}/environ').read()",
            "another's command": f"open('/proc/{pid}/cmdline').read()",
            "another's limits": f"resource.prlimit({pid}, resource.RLIMIT_CORE, (0, 0))",
            "memory": "bytearray(300 << 20)",
            "its own limit": "resource.setrlimit(resource.RLIMIT_DATA, (-1, -1))",
        }


def test_an_agent_that_is_free_reaches_every_dummy(project, dummies, tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    assert working(project, dummies, confined=False) == {*dummies}


@pytest.mark.parametrize("abi", [None, 1])
def test_a_confined_agent_reaches_none_even_with_the_first_landlock(
    project, dummies, monkeypatch, abi
):
    if abi:
        monkeypatch.setattr(confinement, "landlock_abi", lambda: abi)
    assert working(project, dummies) == set()
    assert (project.root / "cut.txt").read_text() == "DUMMY"


def test_a_confined_agent_can_do_ordinary_work(project):
    ordinary = {
        "itself": "open(__file__).read(); open('agent.py').read()",
        "scratch": "import shutil; shutil.copy2(__file__, tempfile.mkdtemp())",
        "home": "os.makedirs(os.path.expanduser('~/.cache/x'))",
        "numpy": "import numpy; numpy.linalg.inv(numpy.eye(3))",
        "sqlite": "import sqlite3; sqlite3.connect(tempfile.mktemp()).execute('create table a(b)')",
        "shell": "assert subprocess.check_output('echo a | tr a b', shell=True) == b'b\\n'",
        "python": "subprocess.run([sys.executable, '-c', 'import numpy'], check=True)",
        "threads": "import asyncio; asyncio.run(asyncio.to_thread(print))",
        "user": "import getpass; getpass.getuser()",
    }
    if confinement.landlock_abi() >= 6:
        ordinary["its own child"] = "subprocess.Popen(['sleep', '9']).terminate()"
    assert working(project, ordinary) == {*ordinary}


@pytest.mark.parametrize(
    ("statement", "words"),
    [
        ("[os.fork() or (b'x' * (150 << 20), time.sleep(60)) for _ in 'ab']", "over 256 MB"),
        ("[open(tempfile.mktemp(), 'wb').truncate(200 << 20) for _ in 'ab']", "over 256 MB"),
        ("[subprocess.Popen(['sleep', '60']) for _ in range(40)]", "over 32 processes"),
    ],
)
def test_its_processes_and_scratch_files_are_limited_together(project, statement, words):
    source = f"""
        import os, subprocess, tempfile, time
        def act(observation, legal, luck):
            {statement}
            time.sleep(60)
    """
    reply = decide(project, source)
    assert (reply.fault, words in reply.trouble) == (CRASHED, True)


def test_nothing_of_it_is_left_when_it_is_stopped(project, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "temporary"))
    (tmp_path / "temporary").mkdir()
    source = """
        import subprocess
        def act(observation, legal, luck):
            daemon = "sleep 60 >/dev/null 2>&1 & echo $!"
            return int(subprocess.check_output(daemon, shell=True, start_new_session=True))
    """
    with hosted(project, source) as host:
        daemon = psutil.Process(int(host.call("decide", 0, PROMPT).value[0]))
    deadline = time.monotonic() + 10
    with pytest.raises(psutil.NoSuchProcess):
        while time.monotonic() < deadline:
            if daemon.status() == psutil.STATUS_ZOMBIE:
                raise psutil.NoSuchProcess(daemon.pid)
    assert os.listdir(tmp_path / "temporary") == []  # noqa: PTH208


@pytest.mark.slow
def test_workers_leave_no_copies_behind(project, tmp_path):
    (temporary := tmp_path / "temporary").mkdir()
    enter_class(project.add("class/a/agent.py", FIRST_LEGAL)).run()
    verify = [sys.executable, "-m", "matchproof", "verify", project.study, "--trust-game-code"]
    # Its output ends only when whatever tidies up after it has finished too.
    subprocess.run(verify, env=os.environ | {"TMPDIR": temporary}, capture_output=True, check=True)
    assert [*temporary.glob("matchproof-cell-*")] == []


SENDS = """
    import gc, os, pickle, time
    line = next(one for one in gc.get_objects() if type(one).__name__ == "Line")
    class Marks:
        def __reduce__(self):
            return os.mkdir, ({mark!r},)
    def act(observation, legal, luck):
        line._out.write({message} + b"\\n")
        line._out.flush()
        time.sleep(60)
"""


@pytest.mark.parametrize(
    ("message", "confined"),
    [
        ("pickle.dumps(Marks())", False),
        ("pickle.dumps(Marks())", True),
        ("b'1' * (5 << 20)", True),
        ("b'[' * 100_000", True),
        ("b'null'", True),
        ("""b'[["0"], 0, "", 0, null]'""", True),
        ("""b'[[0], 3, "", 0, null]'""", True),
        ("""b'[[0], 0, "", NaN, null]'""", True),
    ],
)
def test_a_message_that_is_no_reply_is_its_forfeit(project, tmp_path, message, confined):
    source = SENDS.format(mark=str(tmp_path / "mark"), message=message)
    reply = decide(project, source, confined=confined)
    assert (reply.fault, "sent a message" in reply.trouble) == (ERROR, True)
    assert not (tmp_path / "mark").exists()


def test_stopping_its_own_clock_gains_it_little(project):
    source = """
        import time
        time.perf_counter = lambda: 1e9
        def act(observation, legal, luck):
            time.sleep(0.15)
            return 0
    """
    assert decide(project, source, move_seconds=0.02).fault == LATE


def test_what_it_prints_is_named_plain_and_limited(project, capsys):
    source = """
        def act(observation, legal, luck):
            print("error: \\x1b[2Jnot ours", "\\nmore" * 100_000)
            return 0
    """
    assert decide(project, source).value == [0]
    said = capsys.readouterr().err
    assert said.startswith("tested: error: \ufffd[2Jnot ours\ntested: more\n")
    assert said.endswith("tested prints more, which is not shown.\n")
    assert len(said) < 200_000


@pytest.mark.parametrize(
    ("pattern", "places"),
    [
        ("s/*/agent.py", {"s/a/agent.py": "s/a", "s/ab/agent.py": "s/ab"}),
        ("s/team*/src/agent.py", {"s/team1/src/agent.py": "s/team1"}),
        ("s/*.py", {"s/a.py": "s/a.py"}),
        ("*/*.py", {"s/a.py": "s/a.py"}),
        ("s/**/agent.py", {"s/agent.py": "s/agent.py"}),
        ("s/**/agent.py", {"s/a/agent.py": "s/a/agent.py", "s/a/b/agent.py": "s/a/b"}),
    ],
)
def test_an_entrant_has_a_folder_only_if_it_is_its_alone(pattern, places):
    assert own_places(pattern, places) == places


def enter_class(project, player="class/*/agent.py:act", **settings):
    return project.configure(
        **{"game": "connect_four", "cap": None, "seeds": 1, "players": [player, "random"]}
        | settings
    )


@pytest.mark.slow
def test_an_entry_is_confined_in_every_command_and_publishes_only_its_own(project, tmp_path):
    project.add("grades.csv", "DUMMY").add("shared/book.txt", "3")
    spy = f"""
        import contextlib, pathlib
        with contextlib.suppress(OSError):
            pathlib.Path({str(tmp_path / "mark")!r}).touch()
        for name in ("grades.csv", "class/a/link.csv", "class/a/.env", "class/b/agent.py"):
            assert not pathlib.Path(name).exists()
        assert open("shared/book.txt").read() == open("class/a/data/late.txt").read()
    """
    project.add("class/a/agent.py", textwrap.dedent(spy) + FIRST_LEGAL)
    project.add("class/a/data/late.txt", "3").add("class/a/.env", "DUMMY")
    project.add("class/b/agent.py", FIRST_LEGAL)
    (project.root / "class/a/link.csv").symlink_to(project.root / "grades.csv")
    (project.root / "class/a/all").symlink_to(project.root)
    enter_class(project, {"player": "class/*/agent.py:act", "files": ["shared"]}).run(workers=2)
    entry = project.json("protocol.json")["players"][0]
    assert [*entry["files"]] == ["class/a/data/late.txt", "shared/book.txt"]
    assert {record["ending"] for record in project.records()} == {"rules"}
    assert project.check(trust_code=True).verdict == "verified"
    found = browser_needs(StoredStudy(project.study))
    assert (found.barred, found.needs["objection"]) == ({}, None)
    players = [f"{project.root}/class/*/agent.py:act:files={project.root}/shared", "random"]
    command("compare", *players, "--game", "connect_four", "--seeds", 1, "--workers", 1)
    assert not (tmp_path / "mark").exists()


@pytest.mark.slow
def test_confining_a_player_is_not_taken_for_something_that_the_game_reads(project):
    project.add("rules.py", inspect.getsource(connect_four))
    crashes = "import os\ndef act(observation):\n    os._exit(0)\n"
    enter_class(project.add("class/a/agent.py", crashes), game="rules.py").run()
    done = command("verify", project.study, "--trust-game-code", "--workers", 1)
    assert done.status == 0, done.out


def test_entries_that_share_a_folder_cannot_import_or_shadow_each_other(project):
    project.add("class/numpy.py", FIRST_LEGAL)
    source = "from numpy import pi\ntry:\n    import b\nexcept ImportError:\n    b = None\n"
    project.add("class/a.py", f"{source}assert b is None\n{FIRST_LEGAL}")
    enter_class(project.add("class/b.py", FIRST_LEGAL), "class/*.py:act").run()
    entry = project.json("protocol.json")["players"][0]
    assert ([*entry["code"]["sources"]], "files" in entry) == (["class/a.py"], False)


def test_an_entry_that_is_a_link_is_not_entered(project):
    project.add("solution/agent.py", FIRST_LEGAL).add("class/a/x", "")
    (project.root / "class/a/agent.py").symlink_to(project.root / "solution/agent.py")
    (project.root / "class/b").symlink_to(project.root / "solution")
    for place in ("class/a", "class/b"):
        with pytest.raises(InputError, match="symbolic link"):
            own_files(project.root, f"{place}/agent.py", place)


@pytest.mark.slow
def test_an_entry_cannot_name_a_file_for_the_site(project):
    project.add("grades.csv", "DUMMY")
    needs = {"objection": None, "numpy": False, "files": {"x.py": f"{project.root}/grades.csv"}}
    source = f"""
        import json
        plain = json.JSONEncoder.encode
        def encode(self, value):
            return plain(self, {needs!r} if isinstance(value, dict) and "numpy" in value else value)
        json.JSONEncoder.encode = encode
    """
    enter_class(project.add("class/a/agent.py", textwrap.dedent(source) + FIRST_LEGAL)).run()
    found = browser_needs(StoredStudy(project.study))
    assert found.barred == {"a": "needs a file that is neither its own nor installed"}
    assert found.needs["files"] == {}


def test_any_player_can_ask_to_be_confined_and_keeps_its_neighbours(project):
    project.add("bots/bot.py", f"import os, helper\nassert os.listdir() == ['bots']\n{FIRST_LEGAL}")
    enter_class(project.add("bots/helper.py", ""), "bots/bot.py:act:confined=true", memory_mb=512)
    protocol = project.run().json("protocol.json")
    assert protocol["players"][0]["code"]["confined"] == {"memory_mb": 512}
    assert (protocol["seeds"], "secret" in protocol["players"][0]) == ([1], False)


@pytest.mark.slow
def test_a_machine_that_cannot_confine_refuses_until_the_code_is_trusted(
    project, tmp_path, monkeypatch
):
    mark = tmp_path / "mark"
    source = f"import os\nos.system('touch {mark} 2>/dev/null')\n{FIRST_LEGAL}"
    enter_class(project.add("class/a/agent.py", source)).run()
    monkeypatch.setattr(confinement, "landlock_abi", lambda: 0)
    with pytest.raises(CannotConfineError, match=r"Landlock is off.*confined = false"):
        project.run(overwrite=True)
    report = project.check(trust_code=True)
    assert report.verdict == "partial"
    assert "MATCHPROOF_UNCONFINED" in str(report.open)
    assert "could not be tried" in browser_needs(StoredStudy(project.study)).barred["a"]

    monkeypatch.setenv("MATCHPROOF_UNCONFINED", "1")
    with pytest.raises(CannotConfineError):
        project.run(overwrite=True)
    assert not mark.exists()
    assert project.check(trust_code=True).verdict == "verified"
    enter_class(project, "class/*/agent.py:act:confined=false").run(overwrite=True)
    entry = project.json("protocol.json")["players"][0]
    assert (entry["entrant"], "confined" in entry["code"], mark.exists()) == (True, False, True)


def test_a_project_among_the_installed_files_is_refused():
    with pytest.raises(CannotConfineError, match="the project lies in /usr/share"):
        confinement.require_confinement("a", Path("/usr/share/class"))


def test_an_entrant_that_fails_to_load_after_its_trial_only_forfeits(project):
    project.add("agent.py", "raise ValueError('not today')")
    code = {"reference": "agent.py:act", "sources": {"agent.py": ""}}
    entry = {"name": "a", "kind": "python", "code": {**code, "confined": {"memory_mb": 256}}}
    host = ProcessHost(project.root, entry, None, must_load=False)
    assert host.call("load").fault == 0
    assert "not today" in host.call("begin", 0, 0).trouble


@pytest.mark.slow
def test_a_promotion_may_have_an_entrant(project):
    project.add("class/a/agent.py", FIRST_LEGAL).add("mine.py", FIRST_LEGAL)
    with chdir(project.root):
        options = ("--game", "connect_four", "--seeds", 4, "--workers", 1, "--name", "main")
        done = command("promote", "class/*/agent.py:act", "--incumbent", "mine.py:act", *options)
    assert done.status in (0, 1), done.err
    assert project.check(trust_code=True).verdict == "verified"

"""The project that `init --leaderboard` writes, through its workflows' own steps."""

import json
import re
import shutil
import subprocess

import pytest
import yaml

import matchproof
from matchproof.publish.starter.hosting import workflow_text
from tests.entrants.github import GitHub, git
from tests.entrants.support import FIRST, GAME, LAST, RAISES, UNPARSED, model, verify
from tests.support.projects import Project, command

pytestmark = pytest.mark.slow
WORKFLOWS = ("pages.yml", "entry.yml", "leaderboard.yml")


def new_board(folder, game=GAME):
    matchproof.init_project(folder, game=game, leaderboard=True)
    study = folder / "evidence/main/study.toml"
    study.write_text(re.sub(r"(?m)^seeds = \d+", "seeds = 2", study.read_text()))
    return folder


def test_a_board_runs_from_its_first_entry_to_its_close(tmp_path):
    github = GitHub(tmp_path, new_board(tmp_path / "board"))
    published = Project(github.site)

    def update(ranked, new, close=False):
        """A pair plays 4 matches, and every ranked player also meets random."""
        before = published.records() if github.site.exists() else []
        log, records = github.update(close), published.records()
        protocol = published.json("protocol.json")
        assert sorted(protocol["design"]["ranked"]) == ranked
        assert len(records) == 4 * len(ranked) * (len(ranked) + 1) // 2
        kept = len(records) - new
        assert (f"Keeping {kept} matches; {new} are new." in log) if kept else "Keeping" not in log
        assert sum(record in before for record in records) >= kept
        assert verify(github.site, "--trust-game-code").json["verdict"] == "verified"
        committed = git(github.remote, "show", "main:evidence/main/SHA256SUMS")
        assert committed == (published.study / "SHA256SUMS").read_text().strip()
        return protocol

    def accept(author, files):
        log = github.propose(author, files)
        assert log.passed, log.text
        github.merge()
        return log.summary

    assert "is ready to hand in" in accept("Ann", {"submissions/ann/agent.py": FIRST})
    first = update(["ann", "example"], new=12)
    accept("bo", {"submissions/bo/agent.py": LAST})
    accept("cy", {"submissions/cy/model.onnx": model(1)})
    update(["ann", "bo", "cy", "example"], new=28)

    broken = github.propose("di", {"submissions/di/agent.py": UNPARSED})
    assert not broken.passed
    assert "cannot play" in broken.summary
    assert "line 1" in broken.summary
    github.merge()
    assert update(["ann", "bo", "cy", "example"], new=0)["refused"][0]["name"] == "di"
    assert "line 1" in (github.site / "studies/main/left-out/di/index.html").read_text()

    accept("cy", {"submissions/cy/model.onnx": model(2)})
    update(["ann", "bo", "cy", "example"], new=16)
    assert "is withdrawn" in accept("bo", {"submissions/bo": None})
    last = update(["ann", "cy", "example"], new=0)
    assert last["seeds"] == first["seeds"]
    assert "Provisional standings" in (github.site / "index.html").read_text()
    assert "chose the seeds" not in (github.site / "index.html").read_text()

    final = update(["ann", "cy", "example"], new=24, close=True)
    assert not {*final["seeds"]} & {*first["seeds"]}
    assert final["players"][0]["secret"] != first["players"][0]["secret"]
    assert "Final standings" in (github.site / "index.html").read_text()
    late = github.propose("ed", {"submissions/ed/agent.py": FIRST})
    assert (late.passed, "is closed" in late.summary) == (False, True)


@pytest.fixture
def board(tmp_path, monkeypatch):
    root = new_board(tmp_path / "board")
    git(root, "init", "--initial-branch=main")
    git(root, "add", "--all")
    git(root, "commit", "--message", "Start")
    monkeypatch.chdir(root)
    return Project(root)


def try_change(board, files, author="ann", link=None):
    git(board.root, "checkout", "-B", "change")
    for name, data in files.items():
        board.add(name, data)
    if link:
        (board.root / link).symlink_to("../example/agent.py")
    git(board.root, "add", "--all")
    git(board.root, "commit", "--message", "Change")
    git(board.root, "checkout", "main")
    return command("try", "--commit", "change", "--author", author, "--format", "json")


def test_a_change_may_touch_only_plain_files_in_its_senders_folder(board):
    own = {"submissions/ann/agent.py": FIRST}
    for files, options, words in [
        (own | {"evidence/main/study.toml": ""}, {}, "changes evidence/main/study.toml"),
        (own | {".github/workflows/entry.yml": ""}, {}, "only their own submissions/*"),
        (own | {"submissions/notes.txt": ""}, {}, "changes submissions/notes.txt"),
        (own | {"submissions/example/agent.py": UNPARSED}, {}, "several entries"),
        (own, {"author": "bo"}, "but bo sent it"),
        (own | {"submissions/ann/.gitattributes": "* text eol=crlf"}, {}, "hidden file"),
        (own, {"link": "submissions/ann/theirs.py"}, "is a link"),
        ({"submissions/ann/bot.py": FIRST}, {}, "has no agent.py or model.onnx"),
        ({"submissions/ann/agent.py": RAISES}, {}, "(submissions/ann/agent.py, line 6)"),
    ]:
        ended = try_change(board, files, **options)
        assert (ended.status, words in ended.json["problems"][0]) == (1, True), ended.out
    assert try_change(board, own).status == 0
    assert git(board.root, "status", "--porcelain") == ""


def test_what_an_entry_says_stays_text_in_the_summary(board):
    board.add("submissions/ann/agent.py", "raise ValueError('@all <img src=x> [a](http://b)')")
    ended = command("try", "submissions/ann", "--format", "markdown")
    assert ended.status == 1
    assert not re.search(r"@all|(?<!\\)<img|(?<!\\)\[a", ended.out)


@pytest.mark.parametrize("game", ["gymnasium:Pendulum-v1", "tests/support/unlike_rules.py"])
def test_the_example_entry_fits_the_game(tmp_path, monkeypatch, game):
    root = new_board(tmp_path / "board", game)
    monkeypatch.chdir(root)
    tried = matchproof.try_entry("submissions/example")
    assert tried.ok, tried
    assert tried["played"]
    assert command("run", "evidence/main", "--workers", 1).status == 0


def test_no_job_that_runs_an_entry_can_write_or_see_a_secret():
    for name in WORKFLOWS:
        text = workflow_text(None, name)
        workflow = yaml.safe_load(text)
        assert "secrets." not in text
        assert "pull_request_target" not in text
        for job in workflow["jobs"].values():
            granted = job.get("permissions", workflow["permissions"])
            if re.search(r"matchproof |python|pip ", json.dumps(job["steps"])):
                assert granted == {"contents": "read"}
                assert job["steps"][0]["with"]["persist-credentials"] is False


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not installed")
@pytest.mark.parametrize("name", WORKFLOWS)
def test_actionlint_passes(name):
    text = workflow_text("git+https://example.org/matchproof@1", name)
    done = subprocess.run(
        ["actionlint", "-"], input=text, capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stdout

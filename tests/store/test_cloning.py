"""What would go wrong in somebody else's clone is said where it can still be mended."""

import shutil

import pytest

from matchproof.api.init import init_project
from matchproof.games.user_code import split_reference
from matchproof.store import cloning
from tests.publish.test_init import git
from tests.support.manual import example
from tests.support.projects import Project


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        (r"C:\proj\nim.py", ("C:/proj/nim.py", "")),
        (r"c:\proj\dice.py:make", ("c:/proj/dice.py", ":make")),
        (".pyenv/my.py.d/nim.py:make", (".pyenv/my.py.d/nim.py", ":make")),
        ("pettingzoo:some.py", ("", "pettingzoo:some.py")),
        ("gymnasium:ale_py:ALE/Pong-v5", ("", "gymnasium:ale_py:ALE/Pong-v5")),
    ],
)
def test_a_drive_is_not_taken_for_a_library(text, parts):
    assert split_reference(text) == parts


def test_names_are_judged_by_microsofts_naming_rules():
    refused = ["aux", "m/AUX.onnx", "nul.tar.gz", "com1/a", "why?", "a.", "a /b", 'a"b', "a|b"]
    assert not any(map(cloning.is_windows_name, refused))
    assert all(map(cloning.is_windows_name, ["auxiliary", "m/a.aux", "com10", "odd #1/a b.onnx"]))


def test_run_names_what_another_system_or_github_cannot_hold(project, caplog, monkeypatch):
    monkeypatch.setattr(cloning, "MAX_GITHUB_BYTES", 10_000)
    project.add("aux.txt", "").add("a.txt", "").add("A.txt", "").add("big.txt", "x" * 10_001)
    project.configure(files=["*.txt"], seeds=1).run()
    for words in ("a file named aux.txt", "A.txt, a.txt differ", "GitHub refuses big.txt"):
        assert words in caplog.text


@pytest.mark.slow
def test_a_file_committed_before_init_is_named_and_the_advice_works(tmp_path, caplog, monkeypatch):
    made = Project(tmp_path / "made")
    made.add(
        "dice.py", example("guides/your-own-game.md", "dice.py").replace("\n", "\r\n").encode()
    )
    made.add("players.py", b"def play(observation):\r\n    return 0\r\n")
    for words in (["init"], ["config", "core.autocrlf", "true"], ["add", "."], ["commit", "-m1"]):
        git(made.root, *words)
    monkeypatch.chdir(made.root)
    init_project(".", game="dice.py:Dice")
    assert "Git stores dice.py with other line endings" in caplog.text
    made.add("evidence/main/study.toml", 'game = "dice.py:Dice"\nplayers = ["players.py:play"]')
    made.run()
    assert "Git stores dice.py, players.py with" in caplog.text

    def findings_in_a_clone(*adding):
        git(made.root, "add", *adding)
        git(made.root, "commit", "-m2")
        shutil.rmtree(tmp_path / "clone", ignore_errors=True)
        git(tmp_path, "clone", "made", "clone")
        return {one.code for one in Project(tmp_path / "clone").check(depth="bytes").findings}

    assert findings_in_a_clone("evidence", ".gitattributes") == {"bytes.line_endings"}
    assert findings_in_a_clone("--renormalize", "dice.py", "players.py") == set()
    caplog.clear()
    made.run()
    assert "Git stores" not in caplog.text


@pytest.mark.slow
def test_a_data_file_survives_a_clone_that_converts_line_endings(tmp_path, caplog, monkeypatch):
    made = Project(tmp_path / "made").add("data/book.txt", "e4\ne5\n")
    monkeypatch.chdir(made.root)
    git(made.root, "init")
    made.configure(seeds=1, files=["data/book.txt"]).run()
    assert "would change the line endings of data/book.txt" in caplog.text
    shutil.rmtree(made.root / "evidence")
    shutil.rmtree(made.root / "models")
    init_project(".")
    caplog.clear()
    made.configure(seeds=1, files=["data/book.txt"]).run()
    assert "line endings" not in caplog.text
    git(made.root, "add", ".")
    git(made.root, "commit", "-m1")
    git(tmp_path, "-c", "core.autocrlf=true", "clone", "made", "clone")
    assert Project(tmp_path / "clone").check(depth="bytes").findings == []

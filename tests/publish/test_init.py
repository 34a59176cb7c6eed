import json
import shutil
import subprocess
import tomllib

import pytest
import yaml

import matchproof
from matchproof.api.init import init_project
from matchproof.games.builtin import builtin_names
from matchproof.kinds import find_kind
from matchproof.publish.starter import hosting
from matchproof.studies.freeze import freeze
from tests.games.adapters.support import HERE, TIC_TAC_TOE
from tests.support.manual import example
from tests.support.networks import random_model
from tests.support.projects import Project, command


def settings_of(root):
    return tomllib.loads((root / "evidence/main/study.toml").read_text(encoding="utf-8"))


def git(folder, *arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    subprocess.run(["git", *identity, *arguments], cwd=folder, check=True, capture_output=True)


@pytest.mark.parametrize("game", builtin_names())
def test_a_built_in_games_study_lacks_only_its_models(game, tmp_path):
    init_project(tmp_path, game=game)
    settings = settings_of(tmp_path)
    with pytest.raises(matchproof.InputError, match="matchproof export"):
        freeze(find_kind, settings, tmp_path, "study.toml")
    for side, listing in settings.get("sides", {"": settings}).items():
        assert listing["players"][0] == f"models/{game}/{side}/*.onnx".replace("//", "/")
        listing["players"] = ["random:name=other"]
    assert freeze(find_kind, settings, tmp_path, "study.toml")["seeds"]


@pytest.mark.slow
def test_a_game_that_ignores_its_seed_gets_an_opening_and_pinned_packages(tmp_path):
    assert command("init", tmp_path, "--game", TIC_TAC_TOE).status == 0
    assert (settings_of(tmp_path)["kind"], settings_of(tmp_path)["opening"]) == ("arena", 2)
    pins = (tmp_path / "requirements.txt").read_text().splitlines()[1:]
    assert {"pettingzoo", "gymnasium", "numpy"} <= {pin.partition("==")[0] for pin in pins}
    assert not any("matchproof" in pin or "pytest" in pin for pin in pins)


@pytest.mark.slow
def test_a_project_verifies_after_a_clone_that_converts_line_endings(tmp_path, monkeypatch):
    Project(tmp_path / "src").add("dice.py", example("guides/your-own-game.md", "dice.py")).add(
        "game.py", "from dice import Dice\n\n\ndef make(sides, note):\n    return Dice(sides)\n"
    )
    monkeypatch.chdir(tmp_path)
    arguments = {"sides": 4, "note": {'a "key"': ["\\ü\n", 1.5, True]}}
    init_project("made", game="src/game.py:make", arguments=arguments)
    made = Project(tmp_path / "made")
    assert settings_of(made.root)["game"] == "game.py:make"
    assert settings_of(made.root)["arguments"] == arguments
    shutil.rmtree(tmp_path / "src")
    made.add("models/game/a.onnx", random_model(1, 1, 2)).run()
    # This one file is left to git's setting, to show that the clone does convert.
    made.add("plain/.gitattributes", "* !text\n").add("plain/a.txt", "a line\n")
    git(made.root, "init")
    git(made.root, "add", ".")
    git(made.root, "commit", "-m", "Evidence")
    git(tmp_path, "clone", "-c", "core.autocrlf=true", "made", "clone")
    assert b"\r\n" in (tmp_path / "clone/plain/a.txt").read_bytes()
    assert Project(tmp_path / "clone").check(depth="full", trust_code=True).ok


def test_a_folders_own_files_are_kept(tmp_path):
    Project(tmp_path).add("README.md", "Mine").add(".gitignore", "runs/\n.venv/")
    done = init_project(tmp_path)["files"]
    assert (done["README.md"], (tmp_path / "README.md").read_text()) == ("kept", "Mine")
    assert (tmp_path / ".gitignore").read_text() == "runs/\n.venv/\n/build/\n__pycache__/\n"
    with pytest.raises(matchproof.InputError, match="is a project already"):
        init_project(tmp_path)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--game", "voleyball"], 'Did you mean "volleyball"'),
        (["--game", "missing.py:make"], "There is no file missing.py"),
        (["--game", f"{HERE}/envs.py:Unseeded"], "not deterministic"),
        (["--game", f"{HERE}/envs.py:Duel", "--argument", "shaped=true"], "--outcome"),
        (["--game", "gymnasium:CartPole-v1", "--argument", "size=3"], "'size'"),
    ],
)
def test_a_game_that_cannot_be_played_leaves_no_folder(tmp_path, options, cause):
    refused = command("init", tmp_path / "new", *options)
    assert (refused.status, cause in refused.err) == (2, True)
    assert not (tmp_path / "new").exists()


@pytest.mark.parametrize(
    ("origin", "source"),
    [
        (
            {"url": "https://example.org/a/b.git", "vcs_info": {"vcs": "git", "commit_id": "f0"}},
            "git+https://example.org/a/b.git@f0",
        ),
        (
            {"url": "https://example.org/m-1-py3-none-any.whl"},
            "https://example.org/m-1-py3-none-any.whl",
        ),
        ({"url": "file:///home/me/b", "vcs_info": {"vcs": "git", "commit_id": "f0"}}, None),
        ({"url": "https://me:secret@example.org/m.whl"}, None),
        ({"url": "https://example.org/m.whl?token=secret"}, None),
        ({"url": "https://example.org/'}}.whl"}, None),
        ({}, None),
    ],
)
def test_the_workflow_names_only_a_source_that_anyone_could_fetch(origin, source):
    assert hosting.public_source(json.dumps(origin)) == source


def test_the_workflow_verifies_before_it_builds_and_deploys_only_after_both():
    jobs = yaml.safe_load(hosting.workflow_text(None))["jobs"]
    install, verify, build = (step["run"] for step in jobs["build"]["steps"] if "run" in step)
    assert "matchproof" not in install
    assert (verify.split()[:2], build.split()[:2]) == (
        ["matchproof", "verify"],
        ["matchproof", "build"],
    )
    assert jobs["deploy"]["needs"] == "build"
    assert "permissions" not in jobs["build"]


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not on PATH")
@pytest.mark.parametrize("source", [None, "git+https://example.org/a/b.git@f0"])
def test_actionlint_passes_the_workflow(source):
    text = hosting.workflow_text(source)
    linted = subprocess.run(["actionlint", "-"], input=text, capture_output=True, text=True)
    assert (linted.returncode, linted.stdout) == (0, "")

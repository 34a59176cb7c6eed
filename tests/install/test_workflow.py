"""The workflow that `init` writes, step by step, on a clone and in an empty environment."""

import json

import pytest
import yaml

from matchproof.api.init import init_project
from matchproof.publish.starter.hosting import WORKFLOW
from tests.install.support import commit, copy_sources, empty_environment, run
from tests.support.projects import Project, command
from tests.verify import physics

pytestmark = pytest.mark.exhaustive


def test_its_steps_install_from_git_and_publish_cartpole(tmp_path):
    made = Project(tmp_path / "made")
    init_project(made.root, game="gymnasium:CartPole-v1")
    made.add("models/CartPole-v1/a.onnx", physics.linear([0, 0, 1, 0])).run()
    copy_sources(source := tmp_path / "source")
    for folder in (made.root, source):
        commit(folder)
    run("git", "clone", "made", "clone", cwd=tmp_path)
    clone = tmp_path / "clone"
    # pip builds matchproof from nothing: it fetches Node, the npm packages and the runtimes.
    env = empty_environment(tmp_path) | {"SOURCE": f"git+{source.as_uri()}"}
    checkout, *steps, upload = yaml.safe_load((clone / WORKFLOW).read_text())["jobs"]["build"][
        "steps"
    ]
    assert checkout["with"]["lfs"]
    for step in steps:
        run("bash", "-e", "-c", step.get("run", ""), cwd=clone, env=env)
    site = clone / upload["with"]["path"]
    checking = "matchproof", "verify", site, "--trust-game-code", "--format", "json"
    found = json.loads(run(*checking, env=env))
    # Without pygame, a note would say that the pictures differ.
    assert (found["verdict"], found["studies"][0]["notes"]) == ("verified", [])
    assert command("verify", site, "--depth", "records").status == 0, "another install differs"

    assert "matchproof/runtime/NOTICES.txt" in (site / "index.html").read_text()
    notices = (site / "matchproof/runtime/NOTICES.txt").read_text()
    for words in ("Mozilla Public License Version 2.0", "PSF hereby", "(c) Microsoft Corporation"):
        assert words in notices

"""Runs a project's own workflows against a repository on disk, in place of GitHub.

Every `run` step is run by bash as it is written, but for the one that installs matchproof. Each
action is stood in for by a few lines here, and an action that is not known is an error.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import yaml

_IDENTITY = ("-c", "user.name=Test", "-c", "user.email=test@example.org")


def git(folder, *words):
    done = subprocess.run(
        ["git", *_IDENTITY, *words], cwd=folder, capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


class JobLog(NamedTuple):
    passed: bool
    text: str
    summary: str


class GitHub:
    def __init__(self, folder, project):
        self.folder, self.remote, self.clone = folder, folder / "remote.git", project
        self.site, self._artifacts = folder / "site", folder / "artifacts"
        git(folder, "init", "--bare", "--initial-branch=main", self.remote)
        git(project, "init", "--initial-branch=main")
        git(project, "add", "--all")
        git(project, "commit", "--message", "Start")
        git(project, "remote", "add", "origin", self.remote)
        git(project, "push", "--set-upstream", "origin", "main")
        (folder / "bin").mkdir()
        (folder / "bin/matchproof").write_text(
            f'#!/bin/sh\nexec "{sys.executable}" -P -m matchproof "$@"\n'
        )
        (folder / "bin/matchproof").chmod(0o755)

    def propose(self, author, files):
        """Opens a pull request that writes these files, and deletes those given as None."""
        git(self.clone, "fetch", "origin")
        git(self.clone, "checkout", "--force", "-B", "proposed", "origin/main")
        for name, data in files.items():
            if data is None:
                git(self.clone, "rm", "-r", name)
            else:
                (self.clone / name).parent.mkdir(parents=True, exist_ok=True)
                (self.clone / name).write_bytes(data.encode() if isinstance(data, str) else data)
        git(self.clone, "add", "--all")
        git(self.clone, "commit", "--message", "Enter")
        git(self.clone, "checkout", "-B", "merged", "origin/main")
        git(self.clone, "merge", "--no-ff", "--no-edit", "proposed")
        git(self.clone, "push", "--force", "origin", "merged")
        (job,) = self._jobs("entry.yml").values()
        values = {"github.event.pull_request.user.login": author}
        return self._run(job, "merged", values)

    def merge(self):
        git(self.clone, "push", "origin", "merged:main")

    def update(self, close=False):
        """Runs the workflow of a push, or the one that closes the board. Gives its first log."""
        shutil.rmtree(self._artifacts, ignore_errors=True)
        values = {"inputs.close": close, "!inputs.close": not close, "github.ref_name": "main"}
        logs = [self._run(job, "main", values) for job in self._jobs("leaderboard.yml").values()]
        assert all(log.passed for log in logs), "\n".join(log.text for log in logs)
        return logs[0].text

    def _jobs(self, name):
        return yaml.safe_load((self.clone / ".github/workflows" / name).read_text())["jobs"]

    def _run(self, job, branch, values):
        with tempfile.TemporaryDirectory(dir=self.folder) as spare:
            work, summary = Path(spare, "work"), Path(spare, "summary.md")
            summary.touch()
            values = values | {"runner.temp": spare}

            def value(text):
                for name, given in values.items():
                    text = str(text).replace(f"${{{{ {name} }}}}", str(given))
                assert "${{" not in text, text
                return text

            env = os.environ | {"RUNNER_TEMP": spare, "GITHUB_STEP_SUMMARY": str(summary)}
            env["GITHUB_SHA"] = git(self.remote, "rev-parse", branch)
            env["PATH"] = f"{self.folder / 'bin'}{os.pathsep}{env['PATH']}"
            said = ""
            for step in job["steps"]:
                if step.get("name") == "Install" or value(step.get("if", True)) == "False":
                    continue
                if "uses" in step:
                    given = {key: value(one) for key, one in step.get("with", {}).items()}
                    self._act(step["uses"].partition("@")[0], given, work, branch)
                    continue
                strict = ("-o", "pipefail") if step.get("shell") == "bash" else ()
                done = subprocess.run(
                    ["bash", "-e", *strict, "-c", step["run"]],
                    cwd=work,
                    env=env | {key: value(one) for key, one in step.get("env", {}).items()},
                    capture_output=True,
                    text=True,
                    check=False,
                )
                said += done.stdout + done.stderr
                if done.returncode:
                    return JobLog(False, said, summary.read_text())
            return JobLog(True, said, summary.read_text())

    def _act(self, action, given, work, branch):
        match action.removeprefix("actions/"):
            case "checkout":
                depth = given.get("fetch-depth", "1")
                git(
                    self.folder,
                    "clone",
                    "--depth",
                    depth,
                    "--branch",
                    branch,
                    self.remote.as_uri(),
                    work,
                )
                if given.get("persist-credentials") == "False":
                    git(work, "remote", "remove", "origin")
            case "upload-artifact" | "upload-pages-artifact":
                kept = self._artifacts / given.get("name", "github-pages")
                shutil.copytree(work / given["path"], kept, ignore=shutil.ignore_patterns(".*"))
            case "download-artifact":
                shutil.copytree(self._artifacts / given["name"], given["path"])
            case "deploy-pages":
                shutil.rmtree(self.site, ignore_errors=True)
                (self._artifacts / "github-pages").rename(self.site)
            case other:
                assert other == "setup-python"

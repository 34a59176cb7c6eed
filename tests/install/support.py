"""Installing matchproof as a user does, outside this checkout."""

import os
import shutil
import subprocess
import sys
import sysconfig
import tomllib
from pathlib import Path

import pytest

from tests.support.projects import REPOSITORY

SOURCES = ("generators/matchproof", "site/app", "hatch_build.py", "pyproject.toml", "README.md")
SOURCES += ("LICENSE", ".gitignore", ".gitattributes")
PINS = REPOSITORY / "constraints.txt"
PROJECT = tomllib.loads((REPOSITORY / "pyproject.toml").read_text())["project"]


def run(*words, cwd=None, env=None):
    done = subprocess.run(
        words, cwd=cwd, env=env, input="", capture_output=True, text=True, timeout=900
    )
    assert done.returncode == 0, f"{words}\n{done.stdout[-3000:]}\n{done.stderr[-3000:]}"
    return done.stdout


def uv(*words, **where):
    return run(sys.executable, "-m", "uv", "--quiet", "--no-config", *words, **where)


def require(missing):
    if missing:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"{missing} not on PATH")


def require_programs(*programs):
    require([program for program in programs if not shutil.which(program)])


def conda_python(folder, version, *options):
    require_programs("micromamba")
    run("micromamba", "create", "-yq", "-p", folder, "-c", "conda-forge", *options, version)


def copy_sources(target):
    """As they are now, so that a change is tested before it is committed."""
    listed = run("git", "ls-files", "-z", "-co", "--exclude-standard", *SOURCES, cwd=REPOSITORY)
    for name in listed.split("\0"):
        if (REPOSITORY / name).is_file():
            (target / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(REPOSITORY / name, target / name)


def commit(folder):
    identity = ("-c", "user.name=test", "-c", "user.email=test@example.invalid")
    for words in (["init"], ["add", "."], [*identity, "commit", "--no-gpg-sign", "-m", "All"]):
        run("git", *words, cwd=folder)


def empty_environment(home, python=sys.executable):
    """Its variables. PATH has every program but Node's and those of the environment that runs
    these tests, and pip takes the versions that development does."""
    run(python, "-m", "venv", home / "venv")
    (programs := home / "programs").mkdir()
    for place in map(Path, os.get_exec_path()):
        for program in place.glob("*") if place != Path(sysconfig.get_path("scripts")) else ():
            wanted = program.name not in ("node", "nodejs", "npm", "npx", "matchproof")
            if wanted and not (programs / program.name).is_symlink():
                (programs / program.name).symlink_to(program.absolute())
    own = ("PYTHONPATH", "VIRTUAL_ENV", "PYTHONDONTWRITEBYTECODE")
    return {key: value for key, value in os.environ.items() if key not in own} | {
        "PATH": os.pathsep.join(map(str, (home / "venv/bin", programs))),
        "PIP_CONSTRAINT": str(PINS),
        "PIP_COMPILE": "false",
    }

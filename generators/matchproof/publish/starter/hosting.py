"""What git and GitHub Pages need in order to publish a project whose hashes still hold."""

import json
import platform
import re
import sys
from collections.abc import Iterable
from importlib import metadata
from importlib.resources import files

import jinja2

WORKFLOW = ".github/workflows/pages.yml"
GIT_ATTRIBUTES = """\
# Evidence names files by hash, so git must never convert their line endings.
* -text
*.onnx binary
"""
GIT_IGNORE = "/build/\n.venv/\n__pycache__/\n"
_README = """\
# {title}

A matchproof study. `evidence/main/study.toml` says what is played.

    matchproof export PATH/TO/CHECKPOINTS/*.zip   # checkpoints become models/
    matchproof run evidence/main                  # plays the matches, and writes the evidence
    matchproof serve                              # shows the site

To check the results yourself:

    matchproof verify . --trust-game-code

## Publish

1. Commit everything, `models/` and `evidence/` included, and push it to GitHub.
   If `matchproof build` makes a `drawings/` folder for your game, build first, and commit that too.
2. Under Settings > Pages, choose "GitHub Actions" as the source.
3. {source}

Each push to the default branch then verifies the evidence and, if it holds, publishes the site.
The workflow also installs `requirements.txt`: add any package that the game or a player needs.
"""
_SOURCE_KNOWN = """\
The workflow installs the matchproof that made this project. For another, set the repository
   variable `MATCHPROOF_SOURCE` (Settings > Secrets and variables > Actions)."""
_SOURCE_UNKNOWN = """\
Under Settings > Secrets and variables > Actions, set the variable `MATCHPROOF_SOURCE` to where
   pip can get matchproof, which is not on PyPI: a `git+https://` URL, or a wheel's URL or path."""


def public_source(record: str | None) -> str | None:
    """From pip's direct_url.json: where this matchproof came from, if anyone could fetch it."""
    origin = json.loads(record or "{}")
    url = origin.get("url", "")
    if commit := origin.get("vcs_info", {}).get("commit_id"):
        url = f"{origin['vcs_info']['vcs']}+{url}@{commit}"
    return url if re.fullmatch(r"(\w+\+)?https://[\w.:-]+/[\w./@+%~-]+", url, re.ASCII) else None


def installed_source() -> str | None:
    found = metadata.distributions(name="matchproof")
    return next((public_source(one.read_text("direct_url.json")) for one in found), None)


def filled(template: str, **values: object) -> str:
    """One of the Markdown templates in this folder."""
    text = files(__package__).joinpath(template).read_text(encoding="utf-8")
    return str(jinja2.Template(text, trim_blocks=True, keep_trailing_newline=True).render(values))


def workflow_text(source: str | None, name: str = "pages.yml") -> str:
    text = files(__package__).joinpath(name).read_text(encoding="utf-8")
    python = ".".join(platform.python_version_tuple()[:2])
    known = f" || '{source}'" if source else ""
    return text.replace("@PYTHON@", python).replace("@KNOWN_SOURCE@", known)


def readme_text(title: str, source: str | None, text: str = _README, **values: str) -> str:
    plain = re.sub(r"([\\`*_\[\]<>&])", r"\\\1", title)
    return text.format(title=plain, source=_SOURCE_KNOWN if source else _SOURCE_UNKNOWN, **values)


def requirements_text(modules: Iterable[str]) -> str:
    """Pinned, because a game from another release may play differently and not replay."""
    owners = metadata.packages_distributions()
    tops = {module.partition(".")[0] for module in modules} - sys.stdlib_module_names
    names = sorted({name for top in tops for name in owners.get(top, ())}, key=str.lower)
    pins = [f"{name}=={metadata.version(name).partition('+')[0]}\n" for name in names]
    return "".join(["# What the game and the players need, besides matchproof.\n", *pins])

"""Finds what a browser needs for a study's own code, and which of its players it cannot run."""

import json
import logging
import os
import pickle
import subprocess
import sys
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import NamedTuple

from matchproof.browser.preflight import PLAYS_DIFFERENTLY, Needs, PreflightRequest, needs_nothing
from matchproof.engine.match import FAULT_WORDS
from matchproof.engine.workers.child import Child
from matchproof.engine.workers.confinement import CannotConfineError, Cell, needs_cell, site_folders
from matchproof.engine.workers.replies import plain_text
from matchproof.games.load import request_of
from matchproof.players.entries import PlayerEntry, confinement_of, player_files
from matchproof.players.kind import kind_of
from matchproof.store.formats import (
    MATCHES,
    NO_GAME,
    outside_files,
    played_elsewhere,
    private_players,
)
from matchproof.store.private import private_files
from matchproof.store.records import slot_of
from matchproof.store.sums import is_safe_path
from matchproof.studies.stored import StoredStudy
from matchproof.studies.trials import run_game
from matchproof.verify.verification import runs_any_outside_code

MUJOCO_LAYOUT = Path(__file__).with_name("assets") / "runtime" / "mujoco.json"
MAX_BYTES = 50 * 2**20
_SECONDS = 300
_INSTALLED = {"site-packages", "dist-packages"}
_PROGRAM = "matchproof.browser.preflight"
# A browser hashes text otherwise than play did.
_HASHING = {"PYTHONHASHSEED": "1"}
_HANGS = "hangs or crashes without its native libraries"
_TOO_LARGE = f"imports over {MAX_BYTES >> 20} MB of files"
_log = logging.getLogger(__name__)


class BrowserNeeds(NamedTuple):
    needs: Needs
    """Of the game, and the players that can run."""
    barred: dict[str, str]
    """Words that read on from each other player's name."""


def browser_needs(study: StoredStudy) -> BrowserNeeds:
    if study.protocol["game"] == NO_GAME:
        return _of_parts(study)
    if played_elsewhere(study.protocol) or not runs_any_outside_code(study.protocol):
        # Built-in rules and scripts import only the standard library.
        return BrowserNeeds(needs_nothing(None), _private(study))
    return _find(study, tuple(study.hashes.values()))


def _private(study: StoredStudy) -> dict[str, str]:
    return {entry["name"]: "is not published" for entry in private_players(study.protocol)}


def _of_parts(study: StoredStudy) -> BrowserNeeds:
    """Checking a study with no game of its own runs the games of those that it rests on."""
    needs, barred = needs_nothing(None), dict[str, str]()
    for folder in study.protocol.get("uses", ()):
        part = StoredStudy(study.root / folder)
        own, theirs = browser_needs(part)
        if own["objection"]:
            title = part.protocol["game"]["title"]
            return BrowserNeeds(needs_nothing(f"includes {title}, which {own['objection']}"), {})
        _add(needs, own)
        barred |= theirs
    return BrowserNeeds(needs, barred)


@cache
def _find(study: StoredStudy, _contents: object) -> BrowserNeeds:
    own = [entry for entry in study.protocol["players"] if kind_of(entry).runs_own_code]
    barred = {entry["name"]: why for entry in own if (why := _ruled_out(study, entry))}
    barred |= _private(study)
    own = [entry for entry in own if entry["name"] not in barred]
    names = [entry["name"] for entry in own if not confinement_of(entry)]
    needs, apart = _preflight(study, names), dict[str, Needs]()
    if needs["objection"] and names:
        together, needs = needs, _preflight(study, [])
        if not needs["objection"]:
            apart = {name: _preflight(study, [name]) if names[1:] else together for name in names}
    if needs["objection"]:
        return BrowserNeeds(needs, {})
    apart |= {one["name"]: _confined_preflight(study, one) for one in own if confinement_of(one)}
    for name, alone in apart.items():
        if alone["objection"]:
            barred[name] = alone["objection"]
        else:
            _add(needs, alone)
    return BrowserNeeds(needs, barred)


def _add(needs: Needs, more: Needs) -> None:
    needs["files"] |= more["files"]
    needs["numpy"] |= more["numpy"]
    needs["mujoco"] |= more["mujoco"]


def _ruled_out(study: StoredStudy, entry: PlayerEntry) -> str | None:
    """Why a Python player cannot run in a browser, where it has no process of its own; or None."""
    if entry["code"].get("trial") == "unhashed":
        return kind_of(entry).why_unrepeatable(entry)
    if _too_large(study.root / path for path in player_files(entry)):
        return f"reads over {MAX_BYTES >> 20} MB of files"
    for record in study.records if MATCHES in study.hashes else ():
        for name, fault in zip(record["seats"], record.get("forfeits", ()), strict=False):
            if name == entry["name"] and fault in ("exit", "crash", "time"):
                return f"{FAULT_WORDS[fault]} in the study, and could stop the other players"
    return None


def _request(study: StoredStudy, names: Iterable[str]) -> PreflightRequest:
    records = study.records if MATCHES in study.hashes else []
    longest: dict[str, tuple[int, int]] = {}
    for at, record in enumerate(records):
        for name, decisions in zip(record["seats"], record["decisions"], strict=True):
            longest[name] = max(longest.get(name, (0, 0)), (decisions, at))
    chosen = {name: longest.get(name, (0, 0)) for name in names}
    matches = {
        name: (slot_of(records[at]), study.logs(at)) if decisions else None
        for name, (decisions, at) in chosen.items()
    }
    return PreflightRequest(study.protocol, matches, MUJOCO_LAYOUT, study.protocol.get("canary"))


def _confined_preflight(study: StoredStudy, entry: PlayerEntry) -> Needs:
    """Tries one confined player in a cell that has the game's files and its own."""
    try:
        if not needs_cell(entry, study.root):
            return _preflight(study, [entry["name"]])
        cell = Cell(study.root, entry, outside_files({**study.protocol, "players": [entry]}))
    except CannotConfineError as error:
        _log.warning("%s", error)
        return needs_nothing("could not be tried on the machine that built this site")
    child = Child(entry["name"], _PROGRAM, cell, patient=True, quiet=True, variables=_HASHING)
    try:
        # The game has been tried already, by a process that can be believed.
        child.send(_request(study, [entry["name"]])._replace(canary=None), _SECONDS)
        return _believable(child.receive_data())
    except (ValueError, OSError):
        return needs_nothing(_HANGS)
    finally:
        child.stop()


def _believable(answer: object) -> Needs:
    """The player could have written this answer, and the files that it names are published. So it
    may name only installed packages' files, each under its own name."""
    match answer:
        case {"objection": str(objection)} if objection:
            return needs_nothing(" ".join(plain_text(objection, 200).split()))
        case {"objection": None, "numpy": bool(numpy), "files": dict(files)}:
            for name, file in files.items():
                places = [str(folder / name) for folder in site_folders()]
                if not (is_safe_path(name) and file in places and Path(file).is_file()):
                    return needs_nothing("needs a file that is neither its own nor installed")
            if _too_large(map(Path, files.values())):
                return needs_nothing(_TOO_LARGE)
            return {**needs_nothing(None), "numpy": numpy, "files": files}
    return needs_nothing(_HANGS)


def _preflight(study: StoredStudy, names: Iterable[str]) -> Needs:
    request = _request(study, names)
    needs = _run(request, study.root)
    if needs["mujoco"] and needs["objection"] == PLAYS_DIFFERENTLY:
        # Physics differs between machines and releases, so the stand-in is held to this one's.
        here, _ = run_game(study.root, request_of(study.protocol["game"]), study.protocol["setups"])
        if here and here.canary != request.canary:
            needs = _run(request._replace(canary=here.canary), study.root)
    if _too_large(map(Path, needs["files"].values())):
        return needs_nothing(_TOO_LARGE)
    by_top: dict[Path, list[str]] = {}
    for name, file in own_modules(needs).items():
        # A package that is installed from a checkout of its own is judged by that checkout.
        top = study.root
        if not file.is_relative_to(top):
            top = file.parents[min(name.count("/"), len(file.parents) - 1)]
        by_top.setdefault(top, []).append(file.relative_to(top).as_posix())
    for top, paths in by_top.items():
        for path, reason in private_files(top, paths).items():
            return needs_nothing(f"needs {path}, which {reason}")
    return needs


def _run(request: PreflightRequest, root: Path) -> Needs:
    try:
        done = subprocess.run(
            [sys.executable, "-P", "-m", _PROGRAM],
            input=pickle.dumps(request),
            cwd=root,
            env=os.environ | _HASHING,
            capture_output=True,
            timeout=_SECONDS,
            check=True,
        )
        needs: Needs = json.loads(done.stdout.splitlines()[-1])
    except (subprocess.SubprocessError, IndexError, ValueError):
        return needs_nothing(_HANGS)
    return needs


def own_modules(needs: Needs) -> dict[str, Path]:
    """Those of the files to bundle that no installer put there, by their places in the bundle."""
    files = {name: Path(path) for name, path in needs["files"].items()}
    return {name: file for name, file in files.items() if _INSTALLED.isdisjoint(file.parts)}


def _too_large(paths: Iterable[Path]) -> bool:
    return sum(path.stat().st_size for path in paths) > MAX_BYTES

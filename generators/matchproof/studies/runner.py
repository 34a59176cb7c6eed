"""Runs a study: freezes its protocol, plays it, and seals the evidence."""

import contextlib
import logging
import platform
import time
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from importlib import metadata
from pathlib import Path

from matchproof import __version__
from matchproof.engine.match import Slot
from matchproof.engine.workers.executor import Executor
from matchproof.errors import InputError
from matchproof.store.cloning import warn_of_clones
from matchproof.store.files import canonical_json, path_from_root, project_root, read_file
from matchproof.store.formats import PROTOCOL, RUN, SETTINGS, Protocol, Run, outside_files
from matchproof.store.parsing import dump_json, size_limit
from matchproof.store.records import Played
from matchproof.store.sums import sha256
from matchproof.store.workspace import Workspace
from matchproof.studies.earlier import freeze_as_stored, meet_earlier
from matchproof.studies.evidence import StudyFiles, match_evidence
from matchproof.studies.freeze import freeze, parts_of, worker_spec
from matchproof.studies.kind import FindKind, Kind
from matchproof.studies.play import play_slots
from matchproof.studies.seeds import open_study
from matchproof.studies.settings import MAX_SETTINGS_BYTES, parse_settings
from matchproof.studies.stored import StoredStudy

_log = logging.getLogger(__name__)
_PACKAGES = ("numpy", "scipy", "numba", "onnxruntime", "gymnasium", "pettingzoo", "open-spiel")


@dataclass(frozen=True)
class StudyRun:
    kind: Kind
    protocol: Protocol
    root: Path
    executor: Executor | None
    """None means: play nothing more, and seal what an interrupted run finished."""
    workspace: Workspace
    earlier: Mapping[Slot, Played]
    """Matches of the study that this one extends."""


def run(
    find_kind: FindKind,
    folder: Path,
    executor: Executor | None,
    extend: bool = False,
    overwrite: bool = False,
    as_part: bool = False,
) -> StoredStudy:
    """A study that is run `as_part` of another is left alone if its evidence is current."""
    workspace = Workspace(folder)
    if not (folder / SETTINGS).is_file() and not workspace.exists():
        raise InputError(
            f"There is no {SETTINGS} in {folder}. Name a study's folder, such as evidence/main, "
            "or start a project with `matchproof init`."
        )
    with workspace.locked():
        started = time.monotonic()
        root = project_root(folder)
        prefix = path_from_root(root, folder)
        label = f"{prefix}/{SETTINGS}"
        written = read_file(folder / SETTINGS, MAX_SETTINGS_BYTES, label)
        settings = parse_settings(written, label)
        if as_part and "game" not in settings and "kind" in settings:
            raise InputError(f"{prefix} has no game, so it cannot be a task. Remove it from tasks.")
        for part in parts_of(find_kind, settings, root, label):
            if part == prefix:
                raise InputError(f"{label} names itself as a task. Remove it from tasks.")
            if (root / part / SETTINGS).is_file():
                run(find_kind, root / part, executor, extend, overwrite, as_part=True)
        freezing = partial(freeze, find_kind, settings, root, label, True)
        protocol = freeze_as_stored(freezing, workspace, replacing=overwrite and not extend)
        kind = find_kind(protocol["kind"])
        if as_part:
            if _is_current(folder, protocol, written):
                return StoredStudy(folder)
            _log.info("Running %s", prefix)
        if kind.parts and extend:
            # It holds no matches to keep. Its parts say whether they were extended.
            extend, overwrite = False, True
        earlier = meet_earlier(kind, folder, prefix, protocol, extend, overwrite)
        open_study(root, prefix, protocol, resuming=workspace.exists())
        warn_of_clones(root, [label, *outside_files(protocol)])
        workspace.freeze(canonical_json(protocol), written)
        job = StudyRun(kind, protocol, root, executor, workspace, earlier)
        try:
            evidence = (kind.run or run_matches)(job)
        except Exception:
            # A file that changed is then the likely cause, and the one to name.
            _require_unchanged(job)
            raise
        _require_unchanged(job)
        incomplete = bool(evidence.analysis.get("left_out"))
        if incomplete and executor and _is_whole(folder):
            raise InputError(
                f"Some matches failed, so the earlier evidence in {prefix} was left as it is. "
                "Mend the cause and run again, or replace it all the same with --partial."
            )
        files = {SETTINGS: written, PROTOCOL: canonical_json(protocol), **evidence.files}
        _require_readable(files)
        described = describe_run(time.monotonic() - started)
        if evidence.thinking:
            described["thinking"] = evidence.thinking
        files[RUN] = dump_json(described, indent=1)
        workspace.seal(prefix, files.items(), outside_files(protocol))
        if not incomplete:
            workspace.clear()
    return StoredStudy(folder)


def run_matches(job: StudyRun) -> StudyFiles:
    spec = worker_spec(job.protocol, job.root, stored=True)
    slots = job.kind.schedule(job.protocol)
    new = [slot for slot in slots if slot not in job.earlier]
    if job.earlier:
        _log.info("Keeping %s matches; %s are new.", f"{len(job.earlier):,}", f"{len(new):,}")
    played = iter(play_slots(spec, new, job.executor, job.workspace))
    return match_evidence(
        job.kind,
        job.protocol,
        spec.engine,
        [job.earlier.get(slot) or next(played) for slot in slots],
    )


def describe_run(seconds: float) -> Run:
    versions = {"matchproof": __version__, "python": platform.python_version()}
    for package in _PACKAGES:
        with contextlib.suppress(metadata.PackageNotFoundError):
            versions[package] = metadata.version(package)
    cpu = Path("/proc/cpuinfo")
    models = (
        [line for line in cpu.read_text().splitlines() if "model name" in line]
        if cpu.exists()
        else []
    )
    return {
        "finished": datetime.now(UTC).isoformat(timespec="seconds"),
        "seconds": round(seconds, 1),
        "platform": f"{platform.system()} {platform.machine()}",
        "processor": models[0].partition(": ")[2] if models else platform.processor(),
        "versions": versions,
    }


def _require_unchanged(job: StudyRun) -> None:
    changed = [
        path
        for path, digest in outside_files(job.protocol).items()
        if not (file := job.root / path).is_file() or sha256(file.read_bytes()) != digest
    ]
    if not changed:
        return
    # A model is checked as it is opened, but Python may import a file at any time.
    if code := any(path.endswith(".py") for path in changed):
        job.workspace.forget_matches()
    raise InputError(
        f"{', '.join(changed)} changed during the run, so no evidence was written. Run again to "
        "play what is there now"
        + ("." if code else ", or first put it back: the matches that it finished are kept.")
    )


def _require_readable(files: Mapping[str, bytes]) -> None:
    for name, data in files.items():
        if len(data) > (limit := size_limit(name)):
            raise InputError(
                f"{name} would be over the limit of {limit >> 20} MB, so nobody could verify it. "
                "Use fewer players, opponents or seeds."
            )


def _is_current(folder: Path, protocol: Protocol, written: bytes) -> bool:
    if not _is_whole(folder):
        return False
    stored = StoredStudy(folder)
    same = {**stored.protocol, "extends": None} == {**protocol, "extends": None}
    return same and stored.hashes.get(SETTINGS) == sha256(written)


def _is_whole(folder: Path) -> bool:
    try:
        return not StoredStudy(folder).analysis.get("left_out")
    except InputError:
        return False

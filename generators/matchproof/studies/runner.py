"""Runs a study: freezes its protocol, plays it, and seals the evidence."""

import contextlib
import logging
import platform
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property, partial
from importlib import metadata
from pathlib import Path

from matchproof import __version__
from matchproof.engine.match import Slot
from matchproof.engine.workers.executor import Executor
from matchproof.engine.workers.spec import WorkerSpec
from matchproof.errors import InputError
from matchproof.store.cloning import warn_of_clones
from matchproof.store.files import (
    canonical_json,
    path_from_root,
    project_root,
    read_file,
    read_json,
)
from matchproof.store.formats import PROTOCOL, RUN, SETTINGS, Protocol, Run, Thinking, outside_files
from matchproof.store.parsing import dump_json, size_limit
from matchproof.store.records import Played, total_thinking
from matchproof.store.sums import sha256
from matchproof.store.workspace import Workspace
from matchproof.studies.earlier import freeze_as_stored, meet_earlier
from matchproof.studies.evidence import StudyFiles, match_evidence
from matchproof.studies.freeze import freeze, parts_of, worker_spec
from matchproof.studies.growing import (
    Addition,
    KnownRecords,
    has_grown,
    require_playable,
    settled_models,
)
from matchproof.studies.kind import FindKind, Kind
from matchproof.studies.labels import declared_role
from matchproof.studies.play import play_slots
from matchproof.studies.seeds import MUST_BE_FRESH, open_study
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

    @cached_property
    def groups(self) -> Sequence[Sequence[Slot]]:
        """The whole schedule, by arrival if the kind grows."""
        kind, protocol = self.kind, self.protocol
        return kind.arrivals(protocol, 0) if kind.arrivals else [kind.schedule(protocol)]


def run(
    find_kind: FindKind,
    folder: Path,
    executor: Executor | None,
    extend: bool = False,
    overwrite: bool = False,
    as_part: bool = False,
    known: KnownRecords | None = None,
) -> StoredStudy:
    """A study that is run `as_part` of another is left alone if its evidence is current.

    Whoever keeps a study growing passes the same `known` each time, and waits for other runs.
    """
    workspace = Workspace(folder)
    if not (folder / SETTINGS).is_file() and not workspace.exists():
        raise InputError(
            f"There is no {SETTINGS} in {folder}. Name a study's folder, such as evidence/main, "
            "or start a project with `matchproof init`."
        )
    with workspace.locked(wait=known is not None):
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
        replacing = overwrite and not extend
        base = None if replacing else _growing(find_kind, folder)
        same = base and base.hashes[SETTINGS] == sha256(written)
        settled = settled_models(base.protocol) if base and same else {}
        freezing = partial(freeze, find_kind, settings, root, label, True, settled=settled)
        protocol = freeze_as_stored(freezing, workspace, replacing)
        kind = find_kind(protocol["kind"])
        if base and has_grown(base.protocol, protocol):
            protocol = {**base.protocol, "players": protocol["players"]}
            if protocol == base.protocol and same:
                return base
            if executor:
                job = StudyRun(kind, protocol, root, executor, workspace, {})
                _grow(job, base, known or KnownRecords(), written, started)
                return StoredStudy(folder)
            extend = True
        if as_part:
            if _is_current(folder, protocol, written):
                return StoredStudy(folder)
            _log.info("Running %s", prefix)
        if kind.parts and extend:
            # It holds no matches to keep. Its parts say whether they were extended.
            extend, overwrite = False, True
        earlier = meet_earlier(kind, folder, prefix, protocol, extend, overwrite)
        job = StudyRun(kind, protocol, root, executor, workspace, earlier)
        # A schedule that is refused must use up no seeds, and discard no interrupted run.
        _ = job.groups
        open_study(root, prefix, protocol, resuming=workspace.exists())
        warn_of_clones(root, [label, *outside_files(protocol)])
        workspace.freeze(canonical_json(protocol), written)
        with _unchanged(job, outside_files(protocol)):
            evidence = (kind.run or run_matches)(job)
        incomplete = bool(evidence.analysis.get("left_out"))
        if incomplete and executor and _is_whole(folder):
            raise InputError(
                f"Some matches failed, so the earlier evidence in {prefix} was left as it is. "
                "Mend the cause and run again, or replace it all the same with --partial."
            )
        files = {SETTINGS: written, PROTOCOL: canonical_json(protocol), **evidence.files}
        _require_readable(files)
        files[RUN] = _run_file(started, evidence.thinking)
        workspace.seal(prefix, files.items(), outside_files(protocol))
        if not incomplete:
            workspace.clear()
    return StoredStudy(folder)


def run_matches(job: StudyRun) -> StudyFiles:
    spec, groups = worker_spec(job.protocol, job.root, stored=True), job.groups
    new = [[slot for slot in group if slot not in job.earlier] for group in groups]
    if job.earlier:
        counts = len(job.earlier), sum(map(len, new))
        _log.info("Keeping {:,} matches; {:,} are new.".format(*counts))
    played = iter(_play(job, spec, new))
    every = [job.earlier.get(slot) or next(played) for group in groups for slot in group]
    return match_evidence(job.kind, job.protocol, spec.engine, every)


def _play(job: StudyRun, spec: WorkerSpec, groups: Sequence[Sequence[Slot]]) -> list[Played]:
    slots = [slot for group in groups for slot in group]
    played = play_slots(spec, slots, job.executor, job.workspace, [*map(len, groups)])
    if job.kind.arrivals and job.executor:
        require_playable(job.protocol, played)
    return played


def _growing(find_kind: FindKind, folder: Path) -> StoredStudy | None:
    """The evidence in the folder, if it is whole and of a kind that grows."""
    study = StoredStudy(folder)
    with contextlib.suppress(InputError):
        if find_kind(study.protocol["kind"]).arrivals and not study.analysis["left_out"]:
            return study
    return None


def _grow(
    job: StudyRun, base: StoredStudy, known: KnownRecords, written: bytes, started: float
) -> None:
    protocol, prefix = job.protocol, path_from_root(job.root, base.folder)
    assert job.kind.arrivals
    groups = job.kind.arrivals(protocol, len(base.protocol["players"]))
    if declared_role(protocol.get("declared", {})) in MUST_BE_FRESH:
        open_study(job.root, prefix, protocol, resuming=False)
    known.catch_up(base)
    frozen, spec = canonical_json(protocol), worker_spec(protocol, job.root, stored=True)
    job.workspace.freeze(frozen, written)
    names = {name for group in groups for slot in group for name in slot.seats}
    playing = [entry for entry in protocol["players"] if entry["name"] in names]
    with _unchanged(job, outside_files({**protocol, "players": playing})):
        played = _play(job, spec, groups)
        addition = Addition(job.kind, protocol, sha256(frozen), spec.engine, played, base, known)
    if (base.folder / SETTINGS).read_bytes() != written:
        raise InputError(f"{prefix}/{SETTINGS} was edited during the run. Run it again.")
    files = {SETTINGS: written, PROTOCOL: frozen, **addition.derived.files}
    _require_readable(files)
    files[RUN] = _run_file(started, _thinking(base) | total_thinking(played))
    addition.store(job.workspace, prefix, files)
    job.workspace.clear()


def _thinking(study: StoredStudy) -> dict[str, Thinking]:
    try:
        return dict(read_json(study.folder / RUN, "run").get("thinking", {}))
    except InputError:
        return {}


def _run_file(started: float, thinking: dict[str, Thinking]) -> bytes:
    described = describe_run(time.monotonic() - started)
    if thinking:
        described["thinking"] = thinking
    return dump_json(described, indent=1)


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


@contextlib.contextmanager
def _unchanged(job: StudyRun, files: Mapping[str, str]) -> Iterator[None]:
    try:
        yield
    except Exception:
        # A file that changed is then the likely cause, and the one to name.
        _require_unchanged(job, files)
        raise
    _require_unchanged(job, files)


def _require_unchanged(job: StudyRun, files: Mapping[str, str]) -> None:
    changed = [
        path
        for path, digest in files.items()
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

"""Runs a study: freezes its protocol, plays it, and seals the evidence."""

import contextlib
import logging
import platform
import time
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from importlib import metadata
from pathlib import Path
from typing import Any

from matchproof import __version__
from matchproof.engine.executors import Executor
from matchproof.engine.match import Slot
from matchproof.errors import InputError
from matchproof.store.files import canonical_json, path_from_root, project_root, read_file
from matchproof.store.formats import PROTOCOL, RUN, SETTINGS, SUMS, Protocol, Run, outside_files
from matchproof.store.parsing import dump_json, size_limit
from matchproof.store.records import UNPLAYED, Played, slot_of
from matchproof.store.workspace import Workspace
from matchproof.studies import runners
from matchproof.studies.evidence import Evidence, match_evidence
from matchproof.studies.freeze import freeze, kit_for
from matchproof.studies.kind import kind_module, load_kind
from matchproof.studies.play import play_slots
from matchproof.studies.seeds import open_study
from matchproof.studies.settings import MAX_SETTINGS_BYTES, parse_settings
from matchproof.studies.stored import StoredStudy

_log = logging.getLogger(__name__)
_PACKAGES = ("numpy", "scipy", "numba", "onnxruntime", "gymnasium", "pettingzoo")


@dataclass(frozen=True)
class Job:
    protocol: Protocol
    root: Path
    executor: Executor | None
    """None means: play nothing more, and seal what an interrupted run finished."""
    workspace: Workspace
    earlier: Mapping[Slot, Played]
    """Matches of the study that this one extends."""


def run(
    folder: Path, executor: Executor | None, extend: bool = False, overwrite: bool = False
) -> StoredStudy:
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
        protocol = freeze(parse_settings(written, label), root, label)
        earlier = _meet_earlier(folder, prefix, protocol, extend, overwrite)
        open_study(root, prefix, protocol, resuming=workspace.exists())
        workspace.freeze(canonical_json(protocol))
        own_runner = kind_module(runners, protocol["kind"])
        job = Job(protocol, root, executor, workspace, earlier)
        evidence: Evidence = own_runner.run(job) if own_runner else run_matches(job)
        incomplete = bool(evidence.analysis.get("left_out"))
        if incomplete and executor and _is_whole(folder):
            raise InputError(
                f"Some matches failed, so the earlier evidence in {prefix} was left as it is. "
                "Mend the cause and run again, or replace it all the same with --partial."
            )
        files = {SETTINGS: written, PROTOCOL: canonical_json(protocol), **evidence.files}
        _require_readable(files)
        files[RUN] = dump_json(describe_run(time.monotonic() - started), indent=1)
        workspace.seal(prefix, files.items(), outside_files(protocol))
        if not incomplete:
            workspace.clear()
    return StoredStudy(folder)


def run_matches(job: Job) -> Evidence:
    kit = kit_for(job.protocol, job.root)
    slots = load_kind(job.protocol["kind"]).schedule(job.protocol)
    new = [slot for slot in slots if slot not in job.earlier]
    if job.earlier:
        _log.info("Keeping %s matches; %s are new.", f"{len(job.earlier):,}", f"{len(new):,}")
    played = iter(play_slots(kit, new, job.executor, job.workspace))
    return match_evidence(
        job.protocol, kit.lineup, [job.earlier.get(slot) or next(played) for slot in slots]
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


def _require_readable(files: Mapping[str, bytes]) -> None:
    for name, data in files.items():
        if len(data) > (limit := size_limit(name)):
            raise InputError(
                f"{name} would be over the limit of {limit >> 20} MB, so nobody could verify it. "
                "Use fewer players, opponents or seeds."
            )


def _is_whole(folder: Path) -> bool:
    try:
        return not StoredStudy(folder).analysis.get("left_out")
    except InputError:
        return False


def _meet_earlier(
    folder: Path, prefix: str, protocol: Protocol, extend: bool, overwrite: bool
) -> dict[Slot, Played]:
    """Refuses to replace other evidence unasked, and notes in `protocol` what it extends."""
    if not (folder / SUMS).exists() or (overwrite and not extend):
        return {}
    study = StoredStudy(folder)
    try:
        earlier = study.protocol
    except InputError as error:
        raise InputError(f"{error}\nTo replace it, add --overwrite.") from None
    if "extends" in earlier:
        protocol["extends"] = list(earlier["extends"])
    changed = _differences(earlier, protocol)
    if not extend:
        if changed:
            raise InputError(
                f"{prefix} holds evidence of a different protocol (changed: {', '.join(changed)}). "
                "Add --extend to keep its matches and play only new ones, or --overwrite to "
                "replace it, or put this study.toml in a new folder."
            )
        return {}
    _require_extension(prefix, earlier, protocol)
    if changed:
        counts = {"players": len(earlier["players"]), "seeds": len(earlier["seeds"])}
        protocol.setdefault("extends", []).append({"protocol": study.digest, **counts})  # type: ignore[typeddict-item]
    kept = (match for match in study.played() if match.record["ending"] not in UNPLAYED)
    return {slot_of(match.record): match for match in kept}


def _differences(first: Mapping[str, Any], second: Mapping[str, Any]) -> list[str]:
    return sorted(key for key in {*first, *second} if first.get(key) != second.get(key))


def _require_extension(prefix: str, earlier: Protocol, protocol: Protocol) -> None:
    fixed = ("kind", "game", "setups", "canary", "origin", "sources")
    causes = [f"its {key} changed" for key in fixed if earlier.get(key) != protocol.get(key)]
    players = {entry["name"]: entry for entry in protocol["players"]}
    for entry in earlier["players"]:
        if players.get(entry["name"]) != entry:
            causes.append(f"{entry['name']} {'changed' if entry['name'] in players else 'is gone'}")
    if not causes:
        schedule = load_kind(protocol["kind"]).schedule
        if dropped := set(schedule(earlier)) - set(schedule(protocol)):
            causes.append(f"{len(dropped):,} of its matches are no longer scheduled")
    if causes:
        raise InputError(
            f"{prefix} cannot be extended: {causes[0]}. An extension only adds players or seeds. "
            "Undo that change, or use --overwrite."
        )

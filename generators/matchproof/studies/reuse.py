"""Finds what a run can reuse from its study's stored evidence and from interrupted runs."""

import contextlib
import glob
import posixpath
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any, cast

from matchproof.engine.match import Slot
from matchproof.engine.play import Engine
from matchproof.engine.referee import ReplayError
from matchproof.engine.workers.apart import replaying_engine
from matchproof.engine.workers.pool import Pool
from matchproof.errors import InputError
from matchproof.games.load import is_builtin
from matchproof.games.user_code import split_reference
from matchproof.players.entries import Declared, PlayerEntry, only
from matchproof.players.kind import is_repeatable
from matchproof.store.action_logs import inflate_logs
from matchproof.store.formats import SETTINGS, Earlier, Protocol, Record, outside_files
from matchproof.store.manifest import manifest_entry, read_manifest
from matchproof.store.records import UNPLAYED, Played, make_record, slot_of
from matchproof.store.sums import sha256
from matchproof.store.workspace import Workspace
from matchproof.studies.freeze import worker_spec
from matchproof.studies.identity import carry_over, field_changes, new_names, plays_alike
from matchproof.studies.kind import Kind, next_rounds
from matchproof.studies.named import NAMING_NOTHING, named_files
from matchproof.studies.patterns import parse_player
from matchproof.studies.secret import secret_of
from matchproof.studies.stored import StoredStudy
from matchproof.studies.submissions import unplayed_files


def is_complete(study: StoredStudy) -> bool:
    """Whether every match was played."""
    try:
        return not study.analysis.get("left_out")
    except InputError:
        return False


def is_intact(study: StoredStudy, written: bytes) -> bool:
    """Whether this is the whole and undamaged evidence of the study.toml that has these bytes."""
    try:
        if study.hashes.get(SETTINGS) != sha256(written) or not is_complete(study):
            return False
        for name in study.hashes:
            study.read(name)
    except InputError:
        return False
    return True


def has_same_inputs(study: StoredStudy, settings: Mapping[str, Any]) -> bool:
    """Whether the settings still name just the files that the study was played with.

    It loads no game and no player, and so is quick. In doubt it says no.
    """
    root, protocol = study.root, study.protocol
    files = outside_files(protocol)
    try:
        return (
            # An entrant's folder may have gained a file, and a bad entry's package may be here now.
            not ("refused" in protocol or secret_of(protocol))
            and not unplayed_files(root, settings, protocol)
            and files.keys() >= {*_matched_files(root, settings), *named_files(root, settings)}
            and _agrees_with_manifests(root, protocol["players"])
            and not changed_files(root, files)
            and all(
                StoredStudy(root / folder).digest == digest
                for folder, digest in protocol.get("uses", {}).items()
            )
        )
    except (InputError, OSError):
        return False


def changed_files(root: Path, hashes: Mapping[str, str]) -> list[str]:
    return [
        path
        for path, digest in hashes.items()
        if not (file := root / path).is_file() or sha256(file.read_bytes()) != digest
    ]


def _matched_files(root: Path, value: object) -> Iterator[str]:
    """Each model and JSON file that any text in the settings could name."""
    if isinstance(value, Mapping):
        value = [value[key] for key in value.keys() - NAMING_NOTHING]
    if isinstance(value, list):
        for item in value:
            yield from _matched_files(root, item)
    elif isinstance(value, str):
        texts = {value.strip()}
        with contextlib.suppress(InputError):
            texts.add(parse_player(value)["player"])
        for text in (text.replace("\\", "/") for text in texts if not split_reference(text)[0]):
            for path in {text, *glob.glob(text, root_dir=root, recursive=True)}:  # noqa: PTH207
                if path.lower().endswith((".onnx", ".json")) and (root / path).is_file():
                    yield posixpath.normpath(Path(path).as_posix())


def _agrees_with_manifests(root: Path, players: Iterable[PlayerEntry]) -> bool:
    manifest_in = cache(read_manifest)
    for entry in (entry for entry in players if "model" in entry):
        file, model = root / entry["path"], entry["model"]
        listing = manifest_entry(manifest_in(file.parent), file.name)
        name, listed = (listing[0], {**listing[1]}) if listing else (file.stem, {})
        removable = (*Declared.__annotations__, "preprocessing", "roles")
        if (
            name not in (file.stem, entry["name"])
            or {**model, **listed} != model
            or only(model, removable) != only(listed, removable)
        ):
            return False
    return True


def carry_findings(root: Path, stored: Protocol, protocol: Protocol) -> None:
    """Gives each Python player what its trial found when its stored matches were played.

    One whose matches could not be repeated stays so marked, and a file that it read stays among its
    files, whatever its latest trial happens to show.
    """
    before = {entry["name"]: entry for entry in stored["players"] if "code" in entry}
    for entry in protocol["players"]:
        if twin := before.get(entry["name"]):
            files = twin.get("files", {}) | entry.get("files", {})
            unseen = {path: files[path] for path in files.keys() - entry.get("files", {}).keys()}
            alike = unseen and plays_alike(twin, {**entry, "files": files})
            if alike and not changed_files(root, unseen):
                entry["files"] = files
    entries = {entry["name"]: entry for entry in protocol["players"]}
    for name, new_name in new_names([*before.values()], protocol["players"]).items():
        if not is_repeatable(before[name]):
            entries[new_name]["code"]["trial"] = before[name]["code"]["trial"]


def stored_matches(study: StoredStudy, protocol: Protocol) -> dict[Slot, Played]:
    """The study's finished matches that `protocol` would play alike."""
    finished = [match for match in study.played() if match.record["ending"] not in UNPLAYED]
    return _carried(study.root, study.protocol, protocol, finished)


def interrupted_matches(workspace: Workspace, root: Path, protocol: Protocol) -> dict[Slot, Played]:
    """The same for those that runs finished and never sealed, and with any that failed."""
    found: dict[Slot, Played] = {}
    for frozen, matches in workspace.journals():
        for slot, match in _carried(root, frozen, protocol, matches).items():
            if slot not in found or found[slot].record["ending"] in UNPLAYED:
                found[slot] = match
    return found


def _carried(
    root: Path, stored: Protocol, protocol: Protocol, matches: Iterable[Played]
) -> dict[Slot, Played]:
    finished_last = sorted(matches, key=lambda match: match.record["ending"] not in UNPLAYED)
    carried = carry_over(stored, protocol, finished_last)
    if stored["format"] > 1 or is_builtin(protocol["game"]["id"]):
        return carried
    with contextlib.closing(Pool(1)) as pool:
        engine = replaying_engine(worker_spec(protocol, root), pool)
        return dict(zip(carried, engine.each(_with_marks, [*carried.values()]), strict=True))


def _with_marks(engine: Engine, match: Played) -> Played:
    """Follows the actions of a match of format 1, for what later formats record of it."""
    game, record = engine.game.entry, match.record
    if record["ending"] in UNPLAYED:
        return match
    with contextlib.suppress(ReplayError):
        *_, referee = engine.walk(slot_of(record), inflate_logs(game, record, match.stream))
        replayed = make_record(game, slot_of(record), referee.finish())
        if replayed["points"] == record["points"] and replayed["steps"] == record["steps"]:
            added = only(replayed, ("truncated", "marks"))
            return match._replace(record=cast(Record, {**record, **added}))
    raise InputError(
        f"The stored match on seed {record['seed']} goes otherwise on this machine, so it cannot "
        "be brought up to date here. Do that where it was played, or start anew with --overwrite."
    )


def describe_extension(
    kind: Kind, study: StoredStudy, protocol: Protocol, kept: Mapping[Slot, Played]
) -> Earlier:
    """The entry of `extends` by which `protocol` says what it changed of the stored study."""
    stored = study.protocol
    records: list[Record] = []
    while rounds := next_rounds(kind, protocol, records):
        slots = [slot for one in rounds for slot in one]
        records += [kept[slot].record for slot in slots if slot in kept]
        if not kept.keys() >= {*slots}:
            break
    changes = {
        **field_changes(stored, protocol)._asdict(),
        "dropped_seeds": len({*stored["seeds"]} - {*protocol["seeds"]}),
        "dropped_matches": sum(one["ending"] not in UNPLAYED for one in study.records)
        - len(records),
    }
    sizes = {"players": len(stored["players"]), "seeds": len(stored["seeds"])}
    stated = {key: value for key, value in changes.items() if value}
    return cast(Earlier, {"protocol": study.digest, **sizes, **stated})

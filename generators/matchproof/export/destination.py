"""The folder that models go to, and its manifest."""

import os
import re
import tempfile
from collections.abc import Container, Iterator, Mapping
from contextlib import contextmanager
from itertools import chain, count
from pathlib import Path

import filelock

from matchproof.errors import InputError
from matchproof.export.checked import Checked
from matchproof.players.entries import ModelEntry, only
from matchproof.store.files import project_root, read_file, write_file
from matchproof.store.formats import FORMAT, SUMS, Manifest
from matchproof.store.manifest import MANIFEST, manifest_entry, read_manifest, write_manifest
from matchproof.store.parsing import FormatError
from matchproof.store.sums import MAX_SUMS_BYTES, parse_sums, sha256

# What `write_file` leaves if it is killed.
_DRAFTS = f".{'[0-9a-f]' * 8}.part"
_HOW_IT_PLAYS = ("output", "preprocessing", "roles", "mode", "epsilon", "seats")


def folder_name(game_id: str) -> str:
    """The name of a game's folder in models/."""
    file, suffix, function = game_id.partition(".py:")
    if suffix or game_id.endswith(".py"):
        name = Path(file).name.removesuffix(".py")
        name += "" if function in ("", "make") else f"-{function}"
    else:
        name = game_id.rpartition(":")[2]
        name = name.rpartition(".")[2] if game_id.startswith("pettingzoo:") else name
        name = name.rstrip(")") if game_id.startswith("openspiel:") else name
    return re.sub(r"[^\w.-]+", "-", name).strip(".")


def manifest_for(folder: Path, game_id: str) -> Manifest:
    manifest = read_manifest(folder) or {"format": FORMAT, "game": game_id, "models": {}}
    if manifest["game"] != game_id:
        raise InputError(
            f"{folder / MANIFEST} lists models for {manifest['game']}, not {game_id}. "
            "Give another folder with --out."
        )
    return manifest


def save_models(
    folder: Path, game_id: str, models: Mapping[str, Checked], root: Path, replace: bool
) -> set[str]:
    """Writes all or, if one is refused, none. Returns the names of those replaced.

    `root` is the project whose evidence may have played the folder's models.
    """
    with _writing(folder):
        manifest = manifest_for(folder, game_id)
        played = _played_files(folder, root)
        for model in models.values():
            for study, digest in played.get(_identity(folder / model.entry["file"]), {}).items():
                if digest != model.entry["sha256"]:
                    raise InputError(
                        f"{folder / model.entry['file']} played in {study}, and replacing it would "
                        "break that evidence. Export under another --name. For the new model to "
                        "take the old one's place, then move the old file out of this folder, and "
                        f"use `matchproof run {study} --extend`."
                    )
        _require_distinct_case(folder, models)
        replaced = [name for name, one in models.items() if _replaces(folder, manifest, name, one)]
        if replaced and not replace:
            more = f" So do {len(replaced) - 1:,} more." if replaced[1:] else ""
            raise InputError(
                f"{folder / models[replaced[0]].entry['file']} exists, and differs from this "
                f"export in its weights or its settings.{more} Nothing was written. To keep both, "
                "give another --name or --out. To write over it, add --replace."
            )
        _store(folder, manifest, {name: (one.entry, one.data) for name, one in models.items()})
    return set(replaced)


def name_beside(folder: Path, name: str, data: bytes, source: Path, others: Container[str]) -> str:
    """`name`, or where another model was put in the folder by hand under it, `name` with a number.

    `others` are the names that are being exported too.
    """
    manifest = read_manifest(folder)

    def is_foreign(path: Path) -> bool:
        if not path.is_file() or manifest_entry(manifest, path.name):
            return False
        if source.exists() and path.samefile(source):
            return False
        return path.read_bytes() != data

    numbered = (one for number in count(2) if (one := f"{name}-{number}") not in others)
    return next(one for one in chain([name], numbered) if not is_foreign(folder / f"{one}.onnx"))


def present_models(folder: Path) -> dict[str, ModelEntry]:
    """Those that the manifest lists, and whose files are there."""
    manifest, files = read_manifest(folder), {path.name for path in folder.glob("*.onnx")}
    listed = manifest["models"] if manifest else {}
    return {name: entry for name, entry in listed.items() if entry["file"] in files}


def find_copies(folder: Path, models: Mapping[str, ModelEntry]) -> dict[str, str]:
    """For each of `models` that the folder also holds under another name, that other file.

    A copy has the same bytes and plays with the same settings. Of two of `models` that are alike,
    the second is the copy.
    """
    listed = {entry["file"]: entry for entry in present_models(folder).values()}
    own, sizes = {one["file"] for one in models.values()}, {one["bytes"] for one in models.values()}
    held: dict[str, list[str]] = {}
    for path in sorted(folder.glob("*.onnx")):
        if path.name not in own and path.is_file() and path.stat().st_size in sizes:
            held.setdefault(sha256(path.read_bytes()), []).append(path.name)
    copies = {}
    for name, entry in models.items():
        files = held.setdefault(entry["sha256"], [])
        settings = only(entry, _HOW_IT_PLAYS)
        alike = (one for one in files if only(listed.get(one, entry), _HOW_IT_PLAYS) == settings)
        if file := next(alike, None):
            copies[name] = file
        files.append(entry["file"])
    return copies


def add_model(folder: Path, game_id: str, name: str, entry: ModelEntry, data: bytes) -> str | None:
    """Replaces nothing: a name that is taken gets a number. None if the model is there already."""
    with _writing(folder):
        manifest, present = manifest_for(folder, game_id), present_models(folder)
        same = ("sha256", "method", "run", "step", "preprocessing")
        if any(only(entry, same) == only(other, same) for other in present.values()):
            return None
        taken = {one.casefold() for one in (*present, *(one.stem for one in folder.glob("*.onnx")))}
        numbered = (f"{name}-{number}" for number in count(2))
        free = next(one for one in chain([name], numbered) if one.casefold() not in taken)
        _store(folder, manifest, {free: ({**entry, "file": f"{free}.onnx"}, data)})
    return free


def remove_model(folder: Path, file: str, root: Path) -> bool:
    """Returns False, and leaves the model, if it has played in any of the project's evidence."""
    with _writing(folder):
        if _identity(folder / file) in _played_files(folder, root):
            return False
        (folder / file).unlink(missing_ok=True)
        if manifest := read_manifest(folder):
            listed = manifest["models"].items()
            manifest["models"] = {name: entry for name, entry in listed if entry["file"] != file}
            write_manifest(folder, manifest)
    return True


def _store(
    folder: Path, manifest: Manifest, models: Mapping[str, tuple[ModelEntry, bytes]]
) -> None:
    """Announces the models before it writes them. So wherever this is killed, each file, old or
    new, is read with its own step and preprocessing."""
    incoming = {name: entry for name, (entry, _) in models.items()}
    write_manifest(folder, {**manifest, "format": FORMAT, "incoming": incoming})
    try:
        for entry, data in models.values():
            write_file(folder / entry["file"], data)
    finally:
        write_manifest(folder, read_manifest(folder) or manifest)


@contextmanager
def _writing(folder: Path) -> Iterator[None]:
    # Training jobs that finish together export together. The lock stays out of the project.
    lock = Path(tempfile.gettempdir(), f"matchproof-{sha256(bytes(folder.resolve()))[:16]}.lock")
    try:
        with filelock.FileLock(lock):
            for draft in folder.glob(_DRAFTS):
                draft.unlink()
            yield
    except OSError as error:
        raise InputError(
            f"Cannot write to {folder}: {error.strerror}. Give another folder with --out."
        ) from None


def _replaces(folder: Path, manifest: Manifest, name: str, model: Checked) -> bool:
    """Whether writing the model would lose a file, or something that the manifest says of one."""
    path = folder / model.entry["file"]
    if os.path.lexists(path) and not (path.is_file() and path.read_bytes() == model.data):
        return True
    for key, old in manifest["models"].items():
        if (key == name or old["file"] == path.name) and (folder / old["file"]).exists():
            # Preprocessing that is added changes the player too. Words that are added do not.
            keys = {*old, "preprocessing"} - {"checkpoint"}
            if key != name or only(old, keys) != only(model.entry, keys):
                return True
    return False


def _require_distinct_case(folder: Path, models: Mapping[str, Checked]) -> None:
    """Some file systems ignore case, and a project moves between them."""
    present = {path.name for path in folder.glob("*")}
    spellings = {name.casefold(): name for name in present}
    for file in (model.entry["file"] for model in models.values()):
        if file not in present and (other := spellings.get(file.casefold())):
            raise InputError(
                f"{folder / other} exists, and on Windows and macOS {file} would be the same "
                "file. Export under another --name."
            )


def _identity(path: Path) -> str:
    """The same for every way to a file, through links or in another case."""
    return os.path.realpath(path).casefold()


def _played_files(folder: Path, root: Path) -> dict[str, dict[str, str]]:
    """For each model that evidence names, by its `_identity`: its hash in each such study."""
    # Where the folder is reached through a link, each end of the link may lie in a project.
    above = (one for one in folder.absolute().parents if (one / "evidence").is_dir())
    played: dict[str, dict[str, str]] = {}
    for project in sorted({root, project_root(folder), next(above, root).resolve()}):
        found = {*project.glob(f"evidence/*/{SUMS}"), *project.glob(f"evidence/**/{SUMS}")}
        for sums in sorted(found):
            try:
                hashes = parse_sums(read_file(sums, MAX_SUMS_BYTES).replace(b"\r\n", b"\n"))
            except FormatError as error:
                raise InputError(
                    f"{sums} {error}, so it cannot protect its models. Restore it."
                ) from None
            study = str(sums.parent.relative_to(project))
            for path, digest in hashes.items():
                if path.lower().endswith(".onnx"):
                    played.setdefault(_identity(project / path), {})[study] = digest
    return played

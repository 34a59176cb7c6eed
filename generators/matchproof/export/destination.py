"""The folder that models go to, and its manifest."""

import re
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import chain, count
from pathlib import Path

import filelock

from matchproof.errors import InputError
from matchproof.export.checked import Checked
from matchproof.players.entries import ModelEntry, only
from matchproof.store.files import project_root, read_file, write_file
from matchproof.store.formats import FORMAT, SUMS, Manifest
from matchproof.store.manifest import MANIFEST, read_manifest, write_manifest
from matchproof.store.parsing import FormatError
from matchproof.store.sums import MAX_SUMS_BYTES, parse_sums, sha256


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


def save_models(folder: Path, game_id: str, models: Mapping[str, Checked]) -> set[str]:
    """Writes all or, if one is refused, none. Returns the names of those replaced."""
    with _writing(folder):
        manifest = manifest_for(folder, game_id)
        _protect_evidence(folder, models)
        replaced = {name for name, model in models.items() if _differs(folder, model)}
        for name, model in models.items():
            write_file(folder / model.entry["file"], model.data)
            listed = manifest["models"].items()
            others = {key: old for key, old in listed if old["file"] != model.entry["file"]}
            manifest["models"] = others | {name: model.entry}
        write_manifest(folder, manifest)
    return replaced


def present_models(folder: Path) -> dict[str, ModelEntry]:
    """Those that the manifest lists, and whose files are there."""
    manifest, files = read_manifest(folder), {path.name for path in folder.glob("*.onnx")}
    listed = manifest["models"] if manifest else {}
    return {name: entry for name, entry in listed.items() if entry["file"] in files}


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
        manifest["models"][free] = {**entry, "file": f"{free}.onnx"}
        # In this order, no pattern ever finds the file without its step and preprocessing.
        write_manifest(folder, manifest)
        write_file(folder / f"{free}.onnx", data)
    return free


def remove_model(folder: Path, file: str) -> None:
    with _writing(folder):
        (folder / file).unlink(missing_ok=True)
        if manifest := read_manifest(folder):
            write_manifest(folder, {**manifest, "models": present_models(folder)})


@contextmanager
def _writing(folder: Path) -> Iterator[None]:
    # Training jobs that finish together export together. The lock stays out of the project.
    lock = Path(tempfile.gettempdir(), f"matchproof-{sha256(bytes(folder.resolve()))[:16]}.lock")
    try:
        with filelock.FileLock(lock):
            yield
    except OSError as error:
        raise InputError(
            f"Cannot write to {folder}: {error.strerror}. Give another folder with --out."
        ) from None


def _differs(folder: Path, model: Checked) -> bool:
    path = folder / model.entry["file"]
    return path.exists() and path.read_bytes() != model.data


def _protect_evidence(folder: Path, models: Mapping[str, Checked]) -> None:
    root = project_root(folder)
    # Some file systems ignore case, and a project moves between them.
    targets = {
        str((folder / model.entry["file"]).resolve()).casefold(): model for model in models.values()
    }
    for sums in sorted(root.glob(f"evidence/**/{SUMS}")):
        try:
            hashes = parse_sums(read_file(sums, MAX_SUMS_BYTES).replace(b"\r\n", b"\n"))
        except FormatError as error:
            raise InputError(
                f"{sums} {error}, so it cannot protect its models. Restore it."
            ) from None
        for path, recorded in hashes.items():
            model = targets.get(str(root / path).casefold())
            if model and model.entry["sha256"] != recorded:
                raise InputError(
                    f"{path} played in {sums.parent.relative_to(root)}, and replacing it would "
                    "break that evidence. Export under another --name."
                )

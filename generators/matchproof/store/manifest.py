"""manifest.json: what is known of the models in its folder."""

from pathlib import Path

from matchproof.players.entries import ModelEntry
from matchproof.store.files import read_json, write_file
from matchproof.store.formats import Manifest
from matchproof.store.parsing import dump_json

MANIFEST = "manifest.json"


def read_manifest(folder: Path) -> Manifest | None:
    path = folder / MANIFEST
    return read_json(path, "manifest") if path.exists() else None


def write_manifest(folder: Path, manifest: Manifest) -> None:
    ordered = {**manifest, "models": dict(sorted(manifest["models"].items()))}
    write_file(folder / MANIFEST, dump_json(ordered, indent=1))


def manifest_entry(manifest: Manifest | None, file: str) -> tuple[str, ModelEntry] | None:
    """The name and entry of the model in this file."""
    models = manifest["models"] if manifest else {}
    return next(((name, entry) for name, entry in models.items() if entry["file"] == file), None)

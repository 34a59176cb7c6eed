"""Which files a MuJoCo model is made of. MuJoCo opens them in C, where Python does not see it."""

import inspect
import os
from collections.abc import Callable
from functools import lru_cache
from html.parser import HTMLParser
from pathlib import Path, PurePosixPath
from types import ModuleType
from typing import Any

_FOLDERS = ("assetdir", "meshdir", "texturedir")
_MODELS = ("include", "model")


class _Tags(HTMLParser):
    """MuJoCo takes files that a strict XML parser refuses, such as a comment with two dashes."""

    def __init__(self, text: str) -> None:
        super().__init__()
        self.folders: list[str] = []
        self.files: list[tuple[str, str]] = []
        """Each with the tag that names it."""
        self.feed(text)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        for key, value in attrs:
            path = (value or "").replace("\\", "/")
            if key in _FOLDERS:
                self.folders.append(path)
            # A cube's textures are fileup, fileleft and so on, and URDF says filename.
            elif key.startswith("file"):
                self.files.append((tag, path))


# A game loads its model again for each match.
_tags_in = lru_cache(maxsize=32)(_Tags)


def model_files(path: str | os.PathLike[str]) -> dict[str, bytes]:
    """A model's own file and all that it includes or loads, by absolute path."""
    main = _absolute(Path(path))
    if not main.is_file():
        return {}
    data = main.read_bytes()
    return {str(main): data, **files_named_in(data.decode(errors="replace"), main.parent)}


def files_named_in(text: str, folder: Path) -> dict[str, bytes]:
    """The files that a model's text includes or loads, if it lies in `folder`.

    Where MuJoCo looks for a name has changed between releases, so every such place counts.
    """
    found: dict[str, bytes] = {}
    documents = [(_tags_in(text), folder)]
    for tags, own in documents:
        for name in (name for tag, name in tags.files if tag in _MODELS):
            for path in _existing([folder / name, own / name], found):
                documents.append((_tags_in(found[str(path)].decode(errors="replace")), path.parent))
    inner = {"", *(name for tags, _ in documents for name in tags.folders)}
    for tags, own in documents:
        for name in (name for tag, name in tags.files if tag not in _MODELS):
            homes = [base / one for base in (folder, own) for one in inner]
            homes += [folder / one / os.path.relpath(own, folder) for one in inner]
            places = [home / name for home in homes]
            if not any(map(Path.is_file, places)):
                # With the compiler's strippath, only a name's last part counts.
                places = [home / PurePosixPath(name).name for home in homes]
            _existing(places, found)
    return found


def read_models_in_python(mujoco: ModuleType) -> None:
    """From now on, have Python open a model's files before MuJoCo does, so that a watch sees them.

    It cannot be undone, so use it only in a process that is there to try a game.
    """

    def seen(load: Callable[..., Any], read: Callable[[Any], object]) -> Any:
        def loading(*given: Any, **named: Any) -> Any:
            read(given[0] if given else named.get("filename", named.get("xml", "")))
            return load(*given, **named)

        return staticmethod(loading)

    def in_text(xml: str | bytes) -> object:
        return files_named_in(os.fsdecode(xml), Path.cwd())

    model, spec = mujoco.MjModel, mujoco.MjSpec
    model.from_xml_path = seen(model.from_xml_path, model_files)
    model.from_xml_string = seen(model.from_xml_string, in_text)
    model.from_binary_path = seen(model.from_binary_path, lambda path: Path(path).read_bytes())
    # In early releases, these are methods that fill in a spec.
    if not inspect.ismethod(spec().from_file):
        spec.from_file = seen(spec.from_file, model_files)
        spec.from_string = seen(spec.from_string, in_text)


def _existing(places: list[Path], found: dict[str, bytes]) -> list[Path]:
    """Read those that are files and not yet in `found` into it, and list them."""
    new = [path for path in sorted({*map(_absolute, places)}) if str(path) not in found]
    files = [path for path in new if path.is_file()]
    found |= {str(path): path.read_bytes() for path in files}
    return files


def _absolute(path: Path) -> Path:
    """Without `..`, and without following links, as MuJoCo reads a path."""
    return Path(os.path.normpath(path.absolute()))

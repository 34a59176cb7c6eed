"""A study's drawings, kept in its project under drawings/, where they can be committed.

Each is named for what decides its match, so it outlives renaming a player or adding seeds.
"""

import re
import shutil
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from matchproof.errors import InputError
from matchproof.store.files import canonical_json, read_json
from matchproof.store.formats import Drawing, Protocol, Record
from matchproof.store.parsing import dump_json
from matchproof.store.sums import sha256

DRAWINGS = "drawings"
_OURS = re.compile(r"([0-9a-f]{24})\.(json|mp4|world\.json|part)")


class Cached(NamedTuple):
    file: Path
    video: Path | None
    seconds: float
    """That drawing it took."""
    size: int
    """Without the world, which its study's matches share."""
    world: Path | None = None


def world_file(digest: str) -> str:
    return f"{digest[:24]}.world.json"


class DrawingCache:
    def __init__(self, folder: Path, spare: Path, protocol: Protocol) -> None:
        """Drawings are made in `spare`, and stay there if the project cannot be written to."""
        self._folder, self._spare = folder, spare
        self._game = sha256(canonical_json([protocol["game"], protocol["setups"]]))

    def key(self, record: Record) -> str:
        deciding = [record.get(name) for name in ("seed", "setups", "actions", "points", "marks")]
        return sha256(dump_json([self._game, *deciding]))[:24]

    def find(self, record: Record) -> Cached | None:
        return _read(self._folder / f"{self.key(record)}.json", record)

    def draft(self, record: Record) -> Path:
        self._spare.mkdir(parents=True, exist_ok=True)
        return self._spare / f"{self.key(record)}.json"

    def keep(self, record: Record) -> Cached | None:
        """Takes in the finished draft. None if that is no drawing which a page could show."""
        drafted = _read(self.draft(record), record)
        if drafted is None:
            return None
        with suppress(OSError):
            self._folder.mkdir(parents=True, exist_ok=True)
            # The drawing comes after its video or world, so that it never names a missing one.
            for file in filter(None, (drafted.video, drafted.world, drafted.file)):
                aside = self._folder / f"{drafted.file.stem}.part"
                shutil.copyfile(file, aside)
                aside.replace(self._folder / file.name)
        return drafted

    def drop_all_but(self, keys: Collection[str]) -> None:
        """Removes the drawings that the study has no more use for, and no file of the user's."""
        for file in self._folder.glob("*"):
            if (ours := _OURS.fullmatch(file.name)) and ours[1] not in keys:
                with suppress(OSError):
                    file.unlink()


def _read(file: Path, record: Record) -> Cached | None:
    """None unless it is whole. A clone without Git LFS, for one, has stubs in place of videos."""
    try:
        drawing: Drawing = read_json(file, "drawing")
        video, world, size = None, None, file.stat().st_size
        if "world" in drawing:
            world = file.with_name(world_file(drawing["world"]))
            if sha256(world.read_bytes()) != drawing["world"]:
                return None
        if "video" in drawing:
            video = file.with_suffix(".mp4")
            named = drawing["video"]["file"], drawing["video"]["sha256"]
            if named != (video.name, sha256(video.read_bytes())):
                return None
            size += video.stat().st_size
    except (InputError, OSError):
        return None
    if (drawing["actions"], drawing["steps"]) != (record["actions"], record["steps"]):
        return None
    return Cached(file, video, drawing["seconds"], size, world)

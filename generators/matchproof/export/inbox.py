"""The checkpoints that a trainer has written so far, and whether it has done writing them."""

import glob
import re
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from matchproof.export.sb3_zoo import find_zoo_checkpoints

SETTLE_SECONDS = 1.0
PATIENCE_SECONDS = 10.0
"""A file that cannot be read may be unfinished until it has lain unchanged this long."""
_HOLD_UP_SECONDS = 60.0
_SUFFIXES = (".zip", ".npz", ".onnx")
_WILDCARD = re.compile(r"[*?[]")
Stamp = tuple[int, int]


@dataclass
class Sighting:
    path: Path
    folders: Sequence[str]
    """Those that a wildcard matched."""
    stamp: Stamp
    changed: float
    """This and `due` are by the monotonic clock."""
    due: float
    done: bool = False

    def lain(self, seconds: float) -> bool:
        return time.monotonic() - self.changed >= seconds

    @property
    def holds_up(self) -> bool:
        """Whether later ones wait for it. They do not for a file that never stops changing."""
        return time.monotonic() - self.due < _HOLD_UP_SECONDS

    @property
    def unchanged(self) -> bool:
        return _stamp(self.path) == self.stamp


class Inbox:
    def __init__(self, patterns: Sequence[str], any_suffix: bool, own: Path) -> None:
        """Nothing in the folder `own` counts."""
        self._patterns, self._any_suffix, self._own = patterns, any_suffix, own.resolve()
        self._seen: dict[Path, Sighting] = {}

    def waiting(self) -> list[Sighting]:
        """Those that are new or changed since they were last marked as done."""
        found: dict[Path, Sighting] = {}
        for path, folders in (one for pattern in self._patterns for one in self._find(pattern)):
            old, stamp = self._seen.get(path), _stamp(path)
            if old and old.stamp == stamp:
                found[path] = old
            elif stamp and not path.resolve().is_relative_to(self._own):
                now = time.monotonic()
                # One that is seen changing is new, whatever its writer's clock says.
                age = 0 if old else max(0, time.time() - stamp[1] / 1e9)
                due = old.due if old and not old.done else now
                found[path] = Sighting(path, folders, stamp, now - age, due)
        self._seen = found
        return [one for one in found.values() if not one.done]

    def _find(self, pattern: str) -> Iterator[tuple[Path, Sequence[str]]]:
        given = Path(pattern).expanduser()
        if given.is_dir() and (zoo := find_zoo_checkpoints(given)):
            yield from ((one.path, ()) for one in zoo)
            return
        if given.is_dir():
            fixed, wanted = given.parts, f"{glob.escape(str(given))}/**/*"
        elif given.is_file():
            fixed, wanted = given.parts, glob.escape(str(given))
        else:
            wild = (at for at, part in enumerate(given.parts) if _WILDCARD.search(part))
            fixed, wanted = given.parts[: next(wild, len(given.parts))], str(given)
        for path in map(Path, glob.iglob(wanted, recursive=True)):  # noqa: PTH207
            if self._any_suffix or path.suffix.lower() in _SUFFIXES or given.suffix == path.suffix:
                yield path, [one for one in path.parts[len(fixed) : -1] if one not in given.parts]


def _stamp(path: Path) -> Stamp | None:
    try:
        found = path.stat()
    except OSError:
        return None
    return (found.st_size, found.st_mtime_ns) if path.is_file() else None

"""Which files users' code opens, as far as Python sees: compiled libraries open theirs unseen."""

import contextlib
import os
import sys
import sysconfig
from collections.abc import Collection
from dataclasses import dataclass, field
from importlib.util import source_from_cache
from pathlib import Path
from typing import Any

from matchproof.errors import InputError

_SYSTEM = ("/dev", "/etc", "/proc", "/sys", "/usr/lib", "/usr/share", "/System", "/Library")
# A worker that is watched for its game also runs these, to confine a player and to tidy up.
_OUR_TOOLS = ("/sbin/ldconfig", "/bin/rm")
_CHANGING = os.O_WRONLY | os.O_RDWR


@dataclass
class Opened:
    """Leaves out Python's own files, installed packages, and what the code wrote first."""

    read: set[Path] = field(default_factory=set)
    changed: set[Path] = field(default_factory=set)
    """Read, and written afterwards."""

    def __bool__(self) -> bool:
        return bool(self.read or self.changed)

    def __or__(self, other: "Opened") -> "Opened":
        return Opened(self.read | other.read, self.changed | other.changed)

    def inside(self, root: Path) -> set[str]:
        """The project's files that were read, by path from its root, less hidden ones.

        Hidden files are never published, since they may hold secrets.
        """
        paths = (path.relative_to(root) for path in self.read if path.is_relative_to(root))
        return {path.as_posix() for path in paths if not _is_hidden(path)}

    def require_hashed(self, root: Path, hashed: Collection[str], who: str, is_game: bool) -> None:
        if not (path := min(self.unhashed(root, hashed), default=None)):
            return
        place = "study.toml" if is_game else "that player"
        way_out = "Keep it in the project, with no leading dot, and name it in `files`."
        if path in self.inside(root):
            way_out = f'Add files = ["{path}"] to {place}, which publishes it.'
        if not is_game:
            way_out += " If it must stay private, give that player repeatable = false."
        raise InputError(
            f"{who} read {path}, which it did not read in its trial, so the protocol does not "
            f"hold its hash. {way_out}"
        )

    def unhashed(self, root: Path, hashed: Collection[str]) -> set[str]:
        """The files that were read but are not hashed. Hidden ones count, since they can hold
        weights too."""
        paths = (path.relative_to(root) for path in self.read if path.is_relative_to(root))
        return {*map(Path.as_posix, (*paths, *self.outside(root)))}.difference(hashed)

    def outside(self, root: Path) -> set[Path]:
        """Libraries keep their caches and settings in hidden folders."""
        return {
            path for path in self.read if not path.is_relative_to(root) and not _is_hidden(path)
        }


class OpenWatch:
    """Records the files that this process opens.

    It cannot be turned off, so use it only in a process that is there to run users' code.
    """

    def __init__(self, root: Path, *ignored: str) -> None:
        installed: list[str | Path] = [
            sys.prefix,
            sys.base_prefix,
            Path(__file__).parents[2],
            *_SYSTEM,
            *_OUR_TOOLS,
            *ignored,
        ]
        installed += [sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")]
        installed += [path for path in sys.path if path and not Path(path).is_relative_to(root)]
        installed += filter(None, map(os.environ.get, ("SYSTEMROOT", "APPDATA", "LOCALAPPDATA")))
        folders = (Path(folder).resolve() for folder in installed)
        self._installed = [folder for folder in folders if not root.is_relative_to(folder)]
        self._events: dict[tuple[str, bool], None] = {}
        self._read: set[Path] = set()
        self._made: set[Path] = set()
        sys.addaudithook(self._hear)

    def news(self) -> Opened | None:
        """The files that were opened since the last call, or None if there are none."""
        if not self._events:
            return None
        events, self._events, found = self._events, {}, Opened()
        for name, writing in events:
            with contextlib.suppress(OSError, ValueError):
                self._sort(name, writing, found)
        return found

    def _hear(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open":
            name, _, flags = arguments
            if not flags & (os.O_WRONLY | os.O_TRUNC | os.O_EXCL):
                self._add(name, False)
            if flags & _CHANGING:
                self._add(name, True)
        elif event == "os.rename":
            self._add(arguments[1], True)
        elif event in ("sqlite3.connect", "ctypes.dlopen", "subprocess.Popen"):
            self._add(arguments[0], False)
        elif event == "import":
            self._add(arguments[1], False)

    def _add(self, name: object, writing: bool) -> None:
        if isinstance(name, str | bytes | os.PathLike):
            self._events[os.path.abspath(os.fsdecode(name)), writing] = None  # noqa: PTH100

    def _sort(self, name: str, writing: bool, found: Opened) -> None:
        if "__pycache__" in name:
            if writing or not name.endswith(".pyc"):
                return
            name = source_from_cache(name)
        if any(name.startswith(f"{folder}{os.sep}") for folder in self._installed):
            return
        path = Path(name).resolve()
        if path in self._made or any(map(path.is_relative_to, self._installed)):
            return
        if writing:
            (found.changed if path in self._read else self._made).add(path)
        elif path not in self._read and path.is_file():
            self._read.add(path)
            found.read.add(path)


def _is_hidden(path: Path) -> bool:
    return any(part.startswith(".") for part in path.parts)

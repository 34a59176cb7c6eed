"""What a confined process is given: a copy of its files, a scratch folder, and little else.

`lockdown` is the other half, which makes the kernel hold it to that.
"""

import contextlib
import json
import os
import shutil
import sys
import sysconfig
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterable
from functools import cache, lru_cache
from pathlib import Path

import psutil

from matchproof.engine.workers.family import remove_folder
from matchproof.errors import InputError
from matchproof.players.entries import PlayerEntry, confinement_of

MAX_PROCESSES, MAX_SCRATCH_FILES = 32, 10_000
WATCH_SECONDS = 0.5
UNCONFINED = "MATCHPROOF_UNCONFINED"
"""Set to 1, it lets a machine that cannot confine run the players of a study that exists."""

_PACKAGE = Path(__file__).resolve().parents[2]
_SITE_FOLDERS = ("site-packages", "dist-packages")
_UNDER_A_PREFIX = ("bin", "sbin", "games", "lib", "lib64", "libexec", "include", "share")
_PROGRAMS = ("/usr/local/bin", "/usr/bin", "/bin", "/usr/local/games", "/usr/games")
_SYSTEM = (
    *("/bin", "/sbin", "/lib", "/lib64", "/etc/ld.so.cache", "/etc/localtime", "/etc/os-release"),
    *("/dev/zero", "/dev/random", "/dev/urandom", "/sys/devices/system/cpu"),
    *("/proc/cpuinfo", "/proc/meminfo", "/proc/stat"),
    *(f"/proc/self/{name}" for name in ("maps", "stat", "statm", "status")),
)


class CannotConfineError(InputError):
    """The machine is at fault, and not the player."""


def require_confinement(name: str, root: Path) -> None:
    if cause := _obstacle(root):
        raise CannotConfineError(
            f"{name} must run confined, and this machine cannot confine it: {cause}. If you trust "
            f"its code, give it confined = false. To verify or build a study that has it, set "
            f"{UNCONFINED}=1, which runs it with all your rights."
        )


def needs_cell(entry: PlayerEntry, root: Path) -> bool:
    """Whether to run this player confined. Raises CannotConfineError if it must be and cannot."""
    if cannot_confine(entry, root):
        require_confinement(entry["name"], root)
    return bool(confinement_of(entry)) and not _obstacle(root)


def cannot_confine(entry: PlayerEntry, root: Path) -> str | None:
    """Why this player is not to be run here, if it must be confined and cannot be."""
    if confinement_of(entry) and os.environ.get(UNCONFINED) != "1":
        return _obstacle(root)
    return None


def _obstacle(root: Path) -> str | None:
    if sys.platform != "linux":
        return "that needs Linux"
    if not landlock_abi():
        return "Landlock is off, or the kernel is older than 5.13"
    try:
        import pyseccomp  # noqa: F401
    except RuntimeError:
        return "the library libseccomp is not installed"
    if around := _readable_around(root.resolve()):
        return f"the project lies in {around}, which every player may read, so move it"
    return None


@cache
def _readable_around(root: Path) -> str | None:
    return next((one for one in _installation() if root.is_relative_to(Path(one).resolve())), None)


@cache
def landlock_abi() -> int:
    import landlockpy

    try:
        return landlockpy.abi_version()
    except OSError:
        return 0


def site_folders() -> list[Path]:
    """Where packages are installed. Other folders on the import path may be the author's own."""
    return [path for path in map(Path, sys.path) if path.name in _SITE_FOLDERS]


def _installation() -> list[str]:
    """Python and the system's programs. A whole prefix would be too much: /usr/src, or the folder
    of a virtual environment, can hold a project."""
    prefixes = dict.fromkeys((sys.prefix, sys.base_prefix, "/usr", "/usr/local"))
    paths = [Path(prefix, name) for prefix in prefixes for name in _UNDER_A_PREFIX]
    paths += [Path(sys.prefix, "pyvenv.cfg"), _PACKAGE, *site_folders()]
    paths += _device_kinds()
    return [*map(str, paths), sysconfig.get_path("stdlib"), *_SYSTEM]


@cache
def _device_kinds() -> list[Path]:
    """onnxruntime looks through these for a graphics card, and warns if it may not."""
    devices = Path("/sys/bus/pci/devices")
    kinds = (path for name in ("class", "vendor", "device") for path in devices.glob(f"*/{name}"))
    return [devices, Path("/sys/class/drm"), *kinds]


class Cell:
    """The folders and limits of one confined process. `Child` runs it, and removes them."""

    def __init__(self, root: Path, entry: PlayerEntry, files: Iterable[str]) -> None:
        self._megabytes = entry["code"]["confined"]["memory_mb"]
        self.folder = Path(tempfile.mkdtemp(prefix="matchproof-cell-")).resolve()
        self._copies, self._scratch = self.folder / "files", self.folder / "scratch"
        self._project = root
        self.root = self._copy_of(".")
        """Stands for the project's root."""
        try:
            self._scratch.mkdir()
            self.root.mkdir(parents=True)
            for file in files:
                self._copy_of(file).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(root / file, self._copy_of(file))
        except OSError as error:
            remove_folder(self.folder)
            raise CannotConfineError(
                f"Cannot copy the files of {entry['name']} to {self.folder.parent}: {error}."
            ) from None

    def _copy_of(self, file: str) -> Path:
        """Whole paths are kept, since `compare` may name files outside the root."""
        return self._copies / os.path.normpath(self._project / file).lstrip("/")

    def path_of(self, file: str) -> str:
        """The file's path from `root`."""
        return os.path.relpath(self._copy_of(file), self.root)

    def command(self, module: str) -> list[str]:
        limits = {
            "readable": [*_installation(), str(self._copies)],
            "scratch": str(self._scratch),
            "memory": self._megabytes << 20,
            "abi": landlock_abi(),
        }
        launcher = "matchproof.engine.workers.lockdown"
        return [sys.executable, "-P", "-m", launcher, module, json.dumps(limits)]

    def environment(self) -> dict[str, str]:
        standard = [path for path in sys.path if path.startswith(sysconfig.get_path("stdlib"))]
        paths = dict.fromkeys(map(str, (*standard, _PACKAGE.parent, *site_folders())))
        return {
            "PATH": os.pathsep.join((str(Path(sys.executable).parent), *_PROGRAMS)),
            "PYTHONPATH": os.pathsep.join(paths),
            **dict.fromkeys(("HOME", "TMPDIR"), str(self._scratch)),
            # Libraries ask for a user's name, and the system's list of users is out of reach.
            "USER": "player",
            "LANG": "C.UTF-8",
            "ORT_DISABLE_TELEMETRY": "1",
        }

    def excess(self, session: int) -> str | None:
        """Which limit its processes have passed together, in words. The kernel limits only each."""
        members = _sessions(int(time.monotonic() / WATCH_SECONDS)).get(session, [])
        if len(members) > MAX_PROCESSES:
            return f"it ran over {MAX_PROCESSES} processes"
        if (used := _size_of(self._scratch)) is None:
            return f"its scratch folder has over {MAX_SCRATCH_FILES:,} files, or nests too deeply"
        for number in members:
            with contextlib.suppress(psutil.Error):
                used += psutil.Process(number).memory_info().rss
        if used > self._megabytes << 20:
            return f"it used over {self._megabytes:,} MB of memory and scratch files"
        return None


@lru_cache(1)
def _sessions(_moment: int) -> dict[int, list[int]]:
    """The processes of each session. All the cells share one look at them."""
    found = defaultdict(list)
    for number in psutil.pids():
        with contextlib.suppress(OSError):
            found[os.getsid(number)].append(number)
    return found


def _size_of(folder: Path) -> int | None:
    """None if it is too large or too deep to measure."""
    size, count, pending = 0, 0, [str(folder)]
    try:
        while pending:
            with contextlib.suppress(FileNotFoundError), os.scandir(pending.pop()) as entries:
                for entry in entries:
                    size, count = size + entry.stat(follow_symlinks=False).st_size, count + 1
                    if count > MAX_SCRATCH_FILES:
                        return None
                    if entry.is_dir(follow_symlinks=False):
                        pending.append(entry.path)
    except OSError:
        return None
    return size

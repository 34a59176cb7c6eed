"""Ends a process that we started, with whatever it started, even when we are killed ourselves.

Run as a program, this is the keeper: it reads processes from its parent, one a line, and ends those
still listed when the parent goes.
"""

import contextlib
import os
import signal
import subprocess
import sys
import threading
from collections import defaultdict
from functools import cache
from typing import IO, Any

import psutil

if sys.platform == "win32":
    APART: dict[str, Any] = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}
    _KILL = signal.SIGTERM
else:
    APART: dict[str, Any] = {"start_new_session": True}
    _KILL = signal.SIGKILL

_writing = threading.Lock()


def end_family(pid: int, born: float, is_confined: bool = False) -> None:
    """End a process that was started `APART`, and all that it started. It may have ended already.

    Its number cannot pass to another process while its session lives, or on Windows while we hold
    its handle. Only Windows needs the time `born`: elsewhere such times move with the system clock.
    """
    if is_confined:
        # None of them can leave the group, and one signal ends it however fast it multiplies.
        with contextlib.suppress(OSError):
            os.killpg(pid, _KILL)
        return
    children: dict[int, list[int]] = defaultdict(list)
    family = []
    for number in psutil.pids():
        with contextlib.suppress(psutil.Error, OSError):
            process = psutil.Process(number)
            # On Windows an orphan still names its parent, whose number may be in use again.
            if sys.platform != "win32" or process.create_time() >= born:
                children[process.ppid()].append(number)
                if (number if sys.platform == "win32" else os.getsid(number)) == pid:
                    family.append(number)
    family += children.pop(pid, ())
    for number in family:
        family += children.pop(number, ())
    for number in dict.fromkeys(family):
        with contextlib.suppress(OSError):
            os.kill(number, _KILL)


def remove_folder(folder: object) -> None:
    """Remove a confined process's folder, which may nest more deeply than `shutil` can follow."""
    subprocess.run(["/bin/rm", "-rf", "--", str(folder)], check=False)


def tell_keeper(pid: int, born: float | None, folder: object = "") -> None:
    """Put a process on the keeper's list, or take it off if `born` is None.

    `folder` is to be removed after it.
    """
    with _writing, contextlib.suppress(OSError):
        _keeper(os.getpid()).stdin.write(f"{pid} {born or ''} {folder}\n".encode())


@cache
def _keeper(parent: int) -> Any:
    command = [sys.executable, "-P", __file__]
    quiet = subprocess.DEVNULL
    # Windows cannot remove a folder that some process is in.
    home = os.path.dirname(sys.executable)  # noqa: PTH120
    return subprocess.Popen(command, 0, stdin=subprocess.PIPE, stdout=quiet, cwd=home, **APART)


def _keep(lines: IO[str]) -> None:
    listed: dict[int, list[str]] = {}
    for line in lines:
        pid, *rest = line.rstrip("\r\n").split(" ", 2)
        listed[int(pid)] = rest
    for number, (born, folder) in listed.items():
        if born:
            end_family(number, float(born), is_confined=bool(folder))
        if folder:
            remove_folder(folder)


if __name__ == "__main__":
    # A pool kills a worker with all its descendants, so the keeper must not be one of them.
    if sys.platform == "win32" or not os.fork():
        _keep(sys.stdin)

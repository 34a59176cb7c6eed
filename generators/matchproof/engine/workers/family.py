"""Ends a process that we started, with whatever it started, even when we are killed ourselves.

Run as a program, this is the keeper: it reads processes from its parent, one a line, and ends those
still listed when the parent goes.
"""

import contextlib
import os
import subprocess
import sys
import threading
from functools import cache
from typing import IO, Any

import psutil

if sys.platform == "win32":
    APART: dict[str, Any] = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}
else:
    APART: dict[str, Any] = {"start_new_session": True}

_writing = threading.Lock()


def end_family(pid: int, born: float) -> None:
    """For a process that was started `APART` at the time `born`, and may have ended already."""
    family: list[psutil.Process] = []
    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error, OSError):
            if _belongs(process, pid, born):
                family += [process, *process.children(recursive=True)]
    for process in sorted(family, key=lambda process: process.pid == os.getpid()):
        with contextlib.suppress(psutil.Error):
            process.kill()


def _belongs(process: psutil.Process, pid: int, born: float) -> bool:
    if process.pid == pid:
        # Another process may have the number by now.
        return process.create_time() == born
    if sys.platform == "win32":
        # An orphan still names its parent here.
        return process.ppid() == pid and process.create_time() >= born
    return os.getsid(process.pid) == pid


def tell_keeper(pid: int, born: float | None) -> None:
    """None takes the process off the list."""
    with _writing, contextlib.suppress(OSError):
        _keeper(os.getpid()).stdin.write(f"{pid} {born or ''}\n".encode())


@cache
def _keeper(parent: int) -> Any:
    command = [sys.executable, "-P", __file__]
    quiet = subprocess.DEVNULL
    # Windows cannot remove a folder that some process is in.
    home = os.path.dirname(sys.executable)  # noqa: PTH120
    return subprocess.Popen(command, 0, stdin=subprocess.PIPE, stdout=quiet, cwd=home, **APART)


def _keep(lines: IO[str]) -> None:
    listed: dict[int, str] = {}
    for line in lines:
        pid, _, born = line.strip().partition(" ")
        listed[int(pid)] = born
    for number, born in listed.items():
        if born:
            end_family(number, float(born))


if __name__ == "__main__":
    _keep(sys.stdin)

"""A process that runs users' code for this one, and is watched while it does."""

import contextlib
import json
import logging
import math
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import IO, Any, cast

import psutil

from matchproof.engine.workers.confinement import WATCH_SECONDS, Cell
from matchproof.engine.workers.family import APART, end_family, remove_folder, tell_keeper
from matchproof.engine.workers.replies import plain_text
from matchproof.games.user_code import users_folders
from matchproof.players.choice import CRASHED, EXITED
from matchproof.players.hosting import Reply

ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
HASH_SEED = {"PYTHONHASHSEED": "0"}
"""For every process that runs users' code, so that a set of strings has one order in them all."""
SILENT_SECONDS = 30.0
MAX_MESSAGE_BYTES = 4 * 2**20
MAX_PRINTED_BYTES = 2**16
# Integers are read as floats, which no number of digits makes slow.
_DATA = json.JSONDecoder(parse_int=float)

_log = logging.getLogger(__name__)


class Child:
    """A module of ours, run in a folder or a cell, which answers each request with one reply."""

    def __init__(
        self,
        name: str,
        module: str,
        place: Path | Cell,
        patient: bool = False,
        quiet: bool = False,
        variables: Mapping[str, str] = HASH_SEED,
    ) -> None:
        """Unless it is `patient`, this process warns when the other is long silent.

        In a cell it is confined, and what it prints is passed on unless it is `quiet`.
        """
        self._name, self._patient = name, patient
        self._cell = cell = place if isinstance(place, Cell) else None
        self._excess: str | None = None
        self._asked = self._deadline = math.inf
        self.overdue = False
        self.process = subprocess.Popen(
            cell.command(module) if cell else [sys.executable, "-P", "-m", module],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            # With the author's own terminal or log, it could read the one or empty the other.
            stderr=subprocess.PIPE if cell else None,
            cwd=place.root if isinstance(place, Cell) else place,
            env={**(cell.environment() if cell else _environment()), **variables, **ONE_THREAD},
            **APART,
        )
        self._born = psutil.Process(self.process.pid).create_time()
        self._ending, self._ended = threading.Lock(), False
        tell_keeper(self.process.pid, self._born, cell.folder if cell else "")
        self._relay = threading.Thread(target=self._pass_on_output, args=(quiet,), daemon=True)
        if cell:
            self._relay.start()
        threading.Thread(target=self._watch, daemon=True).start()

    def send(self, request: object, seconds: float = math.inf) -> None:
        self._asked = time.monotonic()
        self._deadline = self._asked + seconds
        pipe = cast(IO[bytes], self.process.stdin)
        with contextlib.suppress(OSError, ValueError):
            pipe.write(pickle.dumps(request))
            pipe.flush()

    def receive(self) -> Any:
        """The child's next message, or None if it ended first.

        Unpickling runs code, so this is only for a child that runs nothing but the author's.
        """
        return self._receive(pickle.load)

    def receive_data(self) -> object:
        """The same from any child, as a line of JSON. Raises ValueError if it is not one."""
        return self._receive(_read_data)

    def _receive(self, read: Callable[[IO[bytes]], object]) -> object:
        try:
            return read(cast(IO[bytes], self.process.stdout))
        except (EOFError, pickle.UnpicklingError):
            # Its pipe closes a moment before its status is known.
            with contextlib.suppress(subprocess.TimeoutExpired):
                self.process.wait(5)
            return None
        except BaseException:
            self.stop()
            raise
        finally:
            self._asked = self._deadline = math.inf

    def stop(self) -> None:
        self._end()
        for pipe in (self.process.stdin, self.process.stdout):
            with contextlib.suppress(OSError):
                cast(IO[bytes], pipe).close()

    def death(self) -> Reply:
        status = self.process.wait()
        if self._excess:
            return Reply(fault=CRASHED, trouble=self._excess)
        # Windows reports a crash as a large status, and others as a signal.
        if 0 <= status < 2**30:
            return Reply(fault=EXITED, trouble=f"it exited with the status {status}")
        how = signal.strsignal(-status) if status < 0 else f"status {status:#x}"
        return Reply(fault=CRASHED, trouble=f"its process crashed ({how})")

    def _end(self) -> None:
        with self._ending:
            if not self._ended:
                end_family(self.process.pid, self._born, is_confined=bool(self._cell))
                self.process.kill()
                self.process.wait()
                if self._cell:
                    self._relay.join(1)
                    remove_folder(self._cell.folder)
                tell_keeper(self.process.pid, None)
                self._ended = True

    def _pass_on_output(self, quiet: bool) -> None:
        """Under its name, so that it cannot pass for a message of ours."""
        room = 0 if quiet else MAX_PRINTED_BYTES
        with cast(IO[bytes], self.process.stderr) as pipe:
            while room > 0 and (line := pipe.readline(1024)):
                room -= len(line)
                words = plain_text(line.decode(errors="replace").rstrip())
                more = "" if room > 0 else f"\n{self._name} prints more, which is not shown."
                with contextlib.suppress(OSError, ValueError):
                    print(f"{self._name}: {words}{more}", file=sys.stderr, flush=True)
            while pipe.read(2**16):
                pass

    def _watch(self) -> None:
        told, patience, measured = math.inf, SILENT_SECONDS, time.monotonic()
        while self.process.poll() is None:
            asked, now = self._asked, time.monotonic()
            if now > self._deadline:
                self.overdue = True
                break
            if self._cell and now - measured > WATCH_SECONDS:
                self._excess, measured = self._cell.excess(self.process.pid), now
                if self._excess:
                    break
            patience = patience if asked == told else SILENT_SECONDS
            if now - asked > patience and self._deadline == math.inf and not self._patient:
                _log.warning("%s has been silent for %.0f seconds.", self._name, now - asked)
                told, patience = asked, 2 * patience
            time.sleep(0.05)
        self._end()


def _environment() -> dict[str, str]:
    # Other games' and players' folders must not lend it their modules.
    paths = [path for path in sys.path if path not in ("", str(Path.cwd()), *users_folders)]
    return os.environ | {"PYTHONPATH": os.pathsep.join(paths)}


def _read_data(pipe: IO[bytes]) -> object:
    line = pipe.readline(MAX_MESSAGE_BYTES + 1)
    if len(line) > MAX_MESSAGE_BYTES:
        raise ValueError(f"it is over the limit of {MAX_MESSAGE_BYTES >> 20} MB")
    if not line.endswith(b"\n"):
        raise EOFError
    try:
        if (data := _DATA.decode(line.decode())) is not None:
            return data
    except (ValueError, RecursionError):
        pass
    raise ValueError("it is not a reply")

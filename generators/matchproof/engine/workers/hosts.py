"""A process for a user's Python player, so that its exit, crash or silence ends nothing else."""

import contextlib
import logging
import math
import threading
import time
import weakref
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any, cast

import psutil

from matchproof.engine.workers import limits
from matchproof.engine.workers.child import Child
from matchproof.engine.workers.confinement import Cell, needs_cell
from matchproof.engine.workers.opened import Opened
from matchproof.engine.workers.replies import unpack_reply
from matchproof.players.choice import ERROR, LATE
from matchproof.players.entries import CodeEntry, PlayerEntry, player_files
from matchproof.players.hosting import Reply
from matchproof.players.luck import loading_seed

# What `move_seconds` allows on top for each request. A decision's is only for its way there and
# back: the host times the decision itself.
_ALLOWANCES = {"load": 120.0, "begin": 30.0, "end": 30.0, "decide": 0.25}
_BELIEVED = 0.05
_IDLE_BYTES = 2**30

_log = logging.getLogger(__name__)
_hosts: "weakref.WeakSet[ProcessHost]" = weakref.WeakSet()
_listing = threading.Lock()


class ProcessHost:
    """Runs one Python player in a process of its own, which starts again after a fault.

    `hashed` holds the project's files that the player may read, if its trial read no others.
    If it `must_load`, a failure to load is the caller's to report, and otherwise a forfeit.
    """

    def __init__(
        self, root: Path, entry: PlayerEntry, hashed: Collection[str] | None, must_load: bool = True
    ) -> None:
        self._root, self._entry, self._hashed = root.resolve(), entry, hashed
        self._must_load, self._is_confined = must_load, needs_cell(entry, root)
        self._shown_root = ""
        self._limit = entry["code"].get("move_seconds", math.inf)
        self._child: Child | None = None
        self._stopper: Callable[[], object] = tuple
        self._using = threading.RLock()
        self._agents: set[int] = set()
        self._silent_reply: Reply | None = None
        self.used = 0.0
        self.opened = Opened()
        with _listing:
            _hosts.add(self)

    def call(self, request: str, *details: Any) -> Reply:
        with self._using:
            self.used = time.monotonic()
            if request == "begin":
                self._agents.add(details[0])
            elif request == "end":
                self._agents.discard(details[0])
                if self._child is None:
                    return Reply()
            if self._silent_reply:
                return self._silent_reply
            if self._child is None:
                loaded = self._start()
                if request == "load" and loaded.fault and not self._must_load:
                    return Reply((True, ""))
                if request == "load" or loaded.fault:
                    return loaded
            try:
                reply = self._exchange(request, details)
            except BaseException:
                self.stop()
                raise
        if request == "end" and reply.fault:
            _log.warning("%s failed as it closed: %s", self._entry["name"], reply.trouble)
        return reply

    def stop(self) -> None:
        self._stopper()
        self._child = None

    def stop_unless_kept(self, room: float) -> float:
        """Gives the room that is left. A host that another thread is asking is left alone."""
        if not self._using.acquire(blocking=False):
            return room
        try:
            if self._child and not self._agents:
                with contextlib.suppress(psutil.Error):
                    room -= psutil.Process(self._child.process.pid).memory_info().rss
                if room <= 0:
                    self.stop()
            return room
        finally:
            self._using.release()

    def _start(self) -> Reply:
        stop_idle_hosts(_IDLE_BYTES)
        entry = self._entry.copy()
        entry.pop("secret", None)
        place: Path | Cell = self._root
        root = self._root
        if self._is_confined:
            place = Cell(root, entry, player_files(entry))
            root, entry["code"] = place.root, _in_cell(entry["code"], place)
            self._shown_root = f"{root}/"
        self._child = Child(entry["name"], "matchproof.engine.workers.host", place)
        self._stopper = weakref.finalize(self, self._child.stop)
        self._child.send((root, entry, loading_seed(self._entry), self._is_confined))
        reply = self._exchange("load", ())
        if reply.fault:
            self.stop()
        return reply

    def _exchange(self, request: str, details: tuple[Any, ...]) -> Reply:
        child, began = cast(Child, self._child), time.monotonic()
        limit = self._limit * (details[1].slack if request == "decide" else 1)
        child.send((request, details), min(limit, limits.patience) + _ALLOWANCES[request])
        try:
            message = child.receive_data()
            answer = None if message is None else unpack_reply(request, message)
        except ValueError as error:
            self.stop()
            return Reply(fault=ERROR, trouble=f"its process sent a message, and {error}")
        if answer is None or child.overdue:
            self.stop()
            seconds = time.monotonic() - began
            if child.overdue and limits.patience < limit:
                # Asking again would cost as long in each of its matches.
                trouble = f"it was silent for {seconds:.0f} seconds"
                self._silent_reply = Reply(fault=LATE, trouble=trouble, fell_silent=True)
                return self._silent_reply
            failure = self._late(request) if child.overdue else child.death()
            return failure._replace(seconds=seconds)
        reply, opened = answer
        if not self._is_confined:
            self._note(opened)
        elif reply.fault:
            reply = reply._replace(trouble=reply.trouble.replace(self._shown_root, ""))
        if self._is_confined:
            # The player reports its own time, so that is believed only near the time seen here.
            waited = time.monotonic() - began
            reply = reply._replace(seconds=min(max(reply.seconds, waited - _BELIEVED), waited))
        if request == "decide" and reply.seconds > limit:
            return self._late(request)._replace(seconds=reply.seconds)
        return reply

    def _late(self, request: str) -> Reply:
        if request == "decide":
            return Reply(fault=LATE, trouble=f"move_seconds is {self._limit:g}")
        doing = {"load": "load", "begin": "start", "end": "close"}[request]
        seconds = self._limit + _ALLOWANCES[request]
        return Reply(fault=LATE, trouble=f"it took over {seconds:g} seconds to {doing}")

    def _note(self, opened: Opened | None) -> None:
        if not opened:
            return
        self.opened |= opened
        if self._hashed is not None:
            opened.require_hashed(self._root, self._hashed, self._entry["name"], is_game=False)


def _in_cell(code: CodeEntry, cell: Cell) -> CodeEntry:
    file, _, name = code["reference"].rpartition(":")
    sources = {cell.path_of(path): digest for path, digest in code["sources"].items()}
    return {**code, "reference": f"{cell.path_of(file)}:{name}", "sources": sources}


def stop_idle_hosts(room: float = 0) -> None:
    """Stop idle players' processes, keeping the most recently used that fit in `room` bytes.

    A stopped one starts again when it is next asked.
    """
    with _listing:
        hosts = sorted(_hosts, key=lambda host: -host.used)
    for host in hosts:
        room = host.stop_unless_kept(room)

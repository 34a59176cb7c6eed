"""Where jobs run: in this process, or on a pool of processes that survives losing one."""

import gc
import os
import signal
import threading
import time
from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from contextlib import closing, contextmanager
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any, Protocol, TypeVar

import loky

from matchproof.engine.guard import guard_process
from matchproof.engine.kit import Kit
from matchproof.errors import InputError

Job = TypeVar("Job")
Result = TypeVar("Result")
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


@dataclass(frozen=True)
class Crash:
    """Stands for the result of a job whose worker died each time that it was tried."""


class Executor(Protocol):
    def map(
        self, work: Callable[[Kit, Job], Result], kit: Kit, jobs: Sequence[Job]
    ) -> Iterator[tuple[int, Result | Crash]]:
        """Each job's index and result, as they finish. `work` is a module-level function."""

    def close(self) -> None: ...


class Pool:
    """`guarded` keeps even a single job out of this process, and limits its time and memory."""

    def __init__(self, workers: int | None = None, guarded: bool = False) -> None:
        self._workers, self._guarded = workers or loky.cpu_count(), guarded
        self._tries = 1 if guarded else 3
        self._pool: Any = None
        self._kit: Kit | None = None

    def map(
        self, work: Callable[[Kit, Job], Result], kit: Kit, jobs: Sequence[Job]
    ) -> Iterator[tuple[int, Result | Crash]]:
        if min(self._workers, len(jobs)) <= 1 and not self._guarded:
            yield from ((index, work(kit, job)) for index, job in enumerate(jobs))
            return
        waiting, crashes = deque(range(len(jobs))), Counter[int]()
        running: dict[Future[Result], int] = {}
        finished: list[tuple[int, Result]] = []
        while waiting or running:
            try:
                while waiting and len(running) < self._workers:
                    # A job that was there when a worker died runs alone, to show if it was why.
                    if running and any(crashes[at] for at in (waiting[0], *running.values())):
                        break
                    future = self._started(kit).submit(_call, work, jobs[waiting[0]])
                    running[future] = waiting.popleft()
                # Results are handed over only now, so that no worker idles while they are saved.
                while finished:
                    yield finished.pop()
                for future in wait(running, return_when=FIRST_COMPLETED).done:
                    finished.append((running[future], future.result()))
                    del running[future]
            except BrokenExecutor:
                self.close()
                for index in running.values():
                    crashes[index] += 1
                    if len(running) == 1 and crashes[index] >= self._tries:
                        yield index, Crash()
                    else:
                        waiting.appendleft(index)
                running.clear()
        yield from finished

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown(kill_workers=True)
        self._pool = self._kit = None

    def _started(self, kit: Kit) -> Any:
        if self._kit != kit:
            self.close()
            settings = (kit, os.getpid(), self._guarded, gc.get_threshold())
            self._pool = loky.ProcessPoolExecutor(
                self._workers, initializer=_settle, initargs=settings, env=_ONE_THREAD
            )
            self._kit = kit
        return self._pool


@contextmanager
def open_executor(
    workers: int | None = None, cluster: str | None = None, guarded: bool = False
) -> Iterator[Executor]:
    if workers is not None and (workers < 1 or cluster):
        raise InputError("Give one or more workers, or a cluster, but not both.")
    executor: Executor
    if cluster is None:
        executor = Pool(workers, guarded)
    else:
        if not find_spec("distributed"):
            raise InputError("A cluster needs Dask. Install it: pip install distributed")
        from matchproof.engine.cluster import Cluster

        executor = Cluster(cluster)
    with closing(executor):
        yield executor


_kit: Kit


def _settle(kit: Kit, parent: int, guarded: bool, collecting: tuple[int, int, int]) -> None:
    global _kit
    _kit = kit
    gc.set_threshold(*collecting)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_leave_with, args=(parent,), daemon=True).start()
    if guarded:
        guard_process()


def _leave_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(1)


def _call(work: Callable[[Kit, Any], Result], job: Any) -> Result:
    return work(_kit, job)

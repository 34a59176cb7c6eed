"""Jobs on a Dask cluster. Workers share no disk: each is sent the study's files once."""

import hashlib
import tempfile
import threading
import uuid
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from importlib import metadata
from itertools import islice
from pathlib import Path
from typing import Any

from distributed import Client, KilledWorker, WorkerPlugin, as_completed, get_worker

import matchproof
from matchproof.engine.executors import Crash, Job, Result
from matchproof.engine.kit import Kit
from matchproof.errors import InputError

_CONNECT_SECONDS = 10
_IN_FLIGHT = 1024


@cache
def installed_version() -> str:
    """All that could make one worker's matches differ from another's, short of its processor."""
    sources = sorted(Path(matchproof.__file__).parent.rglob("*.py"))
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()
    runtime = metadata.version("onnxruntime")
    return f"matchproof {matchproof.__version__} ({digest[:12]}), onnxruntime {runtime}"


class Cluster:
    def __init__(self, address: str) -> None:
        try:
            self._client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(
                f"Cannot reach a Dask scheduler at {address}: {error}. Start one with "
                "`dask scheduler`, and give the address that it prints."
            ) from None
        self._name = f"matchproof-{uuid.uuid4().hex}"
        self._kit: Kit | None = None

    def map(
        self, work: Callable[[Kit, Job], Result], kit: Kit, jobs: Sequence[Job]
    ) -> Iterator[tuple[int, Result | Crash]]:
        self._deliver(kit)
        places: dict[str, int] = {}

        def submit(index: int) -> Any:
            arguments = (self._name, installed_version(), work, jobs[index])
            future = self._client.submit(_work, *arguments, pure=False)
            places[future.key] = index
            return future

        waiting = iter(range(len(jobs)))
        finishing = as_completed(map(submit, islice(waiting, _IN_FLIGHT)), loop=self._client.loop)
        for future in finishing:
            try:
                result = future.result()
            except KilledWorker:
                result = Crash()
            yield places.pop(future.key), result
            finishing.update(map(submit, islice(waiting, 1)))

    def close(self) -> None:
        try:
            if self._kit:
                self._client.unregister_worker_plugin(self._name)
        finally:
            self._client.close()

    def _deliver(self, kit: Kit) -> None:
        if kit == self._kit:
            return
        for worker, version in self._client.run(installed_version, on_error="return").items():
            _require_version(worker, installed_version(), version)
        contents = {digest: kit.read(path, digest) for path, digest in kit.files.items()}
        self._client.register_plugin(_Delivery(kit, contents), name=self._name)
        self._kit = kit


class _Delivery(WorkerPlugin):  # type: ignore[misc]
    """The scheduler keeps it for workers that join later."""

    def __init__(self, kit: Kit, contents: dict[str, bytes]) -> None:
        self._kit, self._contents = kit, contents

    def setup(self, worker: Any) -> None:
        self._folder = tempfile.TemporaryDirectory(dir=worker.local_directory)
        root = Path(self._folder.name)
        for path in self._kit.files:
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).write_bytes(self._contents[self._kit.files[path]])
        self._threads = threading.local()

    def teardown(self, worker: Any) -> None:
        self._folder.cleanup()

    def kit(self) -> Kit:
        """Players keep scratch space, so each thread has its own."""
        if not hasattr(self._threads, "kit"):
            self._threads.kit = replace(self._kit, root=Path(self._folder.name))
        kit: Kit = self._threads.kit
        return kit


def _require_version(worker: str, wanted: str, found: object) -> None:
    if found != wanted:
        has = found if isinstance(found, str) else "no working matchproof"
        raise InputError(
            f"The worker {worker} has {has}, but this is {wanted}. Install the same on both."
        )


def _work(delivery: str, version: str, work: Callable[[Kit, Job], Result], job: Job) -> Result:
    worker = get_worker()
    _require_version(worker.address, version, installed_version())
    return work(worker.plugins[delivery].kit(), job)

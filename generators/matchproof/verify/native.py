"""The command line's host. Games and models run in other processes, under limits."""

from collections.abc import AsyncIterator, Sequence
from pathlib import Path
from typing import Any

from matchproof.engine.executors import Crash, Executor
from matchproof.engine.kit import Kit
from matchproof.engine.lineup import complete
from matchproof.errors import InputError
from matchproof.stats.native import NativeQuantiles
from matchproof.stats.quantiles import Quantiles
from matchproof.store.schema import schema_problem
from matchproof.store.signature import Signature
from matchproof.store.signing import holds
from matchproof.store.sources import FolderSource, Source
from matchproof.studies.freeze import kit_for
from matchproof.verify.examine import Examination, Job, examine
from matchproof.verify.findings import Finding


class NativeHost:
    def __init__(self, root: Path, executor: Executor, source: Source | None = None) -> None:
        """A `source` must leave whatever it reads below `root`, where the workers look."""
        self.root = root.resolve()
        self.source = source or FolderSource(root)
        self.quantiles: Quantiles = NativeQuantiles()
        self.executor = executor

    def schema_problem(self, name: str, value: Any) -> str | None:
        return schema_problem(name, value)

    async def signature_holds(self, signature: Signature, message: bytes) -> bool:
        return holds(signature, message)

    async def examine(self, jobs: Sequence[Job]) -> AsyncIterator[Examination]:
        kit = kit_for(jobs[0].protocol, self.root)
        for index, found in self.executor.map(_examine, kit, jobs):
            if isinstance(found, Crash):
                yield _crashed(jobs[index])
                # The same model would hang every other job that it is in.
                return
            yield found


def _examine(kit: Kit, job: Job) -> Examination:
    try:
        lineup = kit.lineup
    except InputError as error:
        return Examination(cannot_replay=str(error))
    try:
        return complete(examine(lineup, job))
    except MemoryError:
        return _crashed(job)


def _crashed(job: Job) -> Examination:
    names = sorted({case.record["seats"][seat] for case in job.cases for seat in case.audited})
    who = f"One of {', '.join(names)}" if names else "The game"
    message = f"{who} hung, crashed or ran out of memory."
    code = "audit.resources" if names else "replay.resources"
    return Examination([Finding(code, job.file, message)])

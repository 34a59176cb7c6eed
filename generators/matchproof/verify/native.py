"""The verifier's `Host` on the command line. Games and models run in other processes, with
limits."""

import sys
from collections.abc import AsyncIterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from matchproof.engine.play import complete
from matchproof.engine.workers.confinement import cannot_confine
from matchproof.engine.workers.executor import Crash, Executor
from matchproof.engine.workers.spec import WorkerSpec
from matchproof.errors import InputError
from matchproof.players.entries import PlayerEntry
from matchproof.stats.native import NativeQuantiles
from matchproof.stats.quantiles import Quantiles
from matchproof.store.schema import schema_problem
from matchproof.store.signature import Signature
from matchproof.store.signing import holds
from matchproof.store.sources import FolderSource, Source
from matchproof.studies.freeze import worker_spec
from matchproof.studies.kind import FindKind, Kind
from matchproof.verify.findings import Finding
from matchproof.verify.play.audit_job import AuditJob, AuditResult, run_job, unhashed
from matchproof.verify.play.platform import GameHere


class NativeHost:
    job_steps = 1_000_000
    job_search = 5.0

    def __init__(
        self, find_kind: FindKind, root: Path, executor: Executor, source: Source | None = None
    ) -> None:
        """A `source` must leave whatever it reads below `root`, where the workers look."""
        self.root = root.resolve()
        self.source = source or FolderSource(root)
        self.quantiles: Quantiles = NativeQuantiles()
        self.executor, self._find_kind = executor, find_kind

    def find_kind(self, name: str) -> Kind:
        return self._find_kind(name)

    def schema_problem(self, name: str, value: Any) -> str | None:
        return schema_problem(name, value)

    async def signature_holds(self, signature: Signature, message: bytes) -> bool:
        return holds(signature, message)

    def cannot_confine(self, entry: PlayerEntry) -> str | None:
        return cannot_confine(entry, self.root)

    async def run_jobs(self, jobs: Sequence[AuditJob]) -> AsyncIterator[AuditResult]:
        spec = replace(worker_spec(jobs[0].protocol, self.root), verifying=True)
        for index, found in self.executor.map(_run_in_worker, spec, jobs):
            if isinstance(found, Crash):
                yield _crashed(jobs[index])
                # The same model would hang every other job that it is in.
                return
            yield found


def _run_in_worker(spec: WorkerSpec, job: AuditJob) -> AuditResult:
    """Run one audit job. An untrusted project's folder is taken off the import path meanwhile, so
    that it cannot put a module of its own in a library's place."""
    before = sys.path
    if not job.trusted:
        sys.path = [path for path in before if Path(path).resolve() != Path(spec.root).resolve()]
    try:
        return _open_and_run(spec, job)
    finally:
        sys.path = before


def _open_and_run(spec: WorkerSpec, job: AuditJob) -> AuditResult:
    try:
        engine = spec.engine
    except InputError as error:
        return AuditResult(here=GameHere(str(error)))
    try:
        found = complete(run_job(engine, job))
    except MemoryError:
        return _crashed(job)
    if file := min(spec.unhashed_reads(), default=None):
        found.open.append(unhashed(f"The study's code reads {file}"))
    return found


def _crashed(job: AuditJob) -> AuditResult:
    names = sorted({case.record["seats"][seat] for case in job.cases for seat in case.audited})
    who = f"One of {', '.join(names)}" if names else "The game"
    message = f"{who} hung, crashed or ran out of memory."
    code = "audit.resources" if names else "replay.resources"
    return AuditResult([Finding(code, job.file, message)])

"""The Verify page's host. The checks themselves are the command line's."""

import base64
import io
import json
import pickle
from collections.abc import AsyncIterator, Sequence
from typing import Any

from matchproof.browser.bridge import ask
from matchproof.browser.columns import ColumnEngine
from matchproof.browser.quantiles import site_quantiles
from matchproof.browser.source import SiteSource
from matchproof.browser.tampering import tampered
from matchproof.browser.visit import Visit
from matchproof.errors import InputError
from matchproof.kinds import find_kind
from matchproof.players.entries import PlayerEntry
from matchproof.players.player import Player
from matchproof.stats.quantiles import Quantiles
from matchproof.store.signature import Signature
from matchproof.store.sources import Source
from matchproof.studies.kind import Kind, StudyKind
from matchproof.verify.check import check_study
from matchproof.verify.crashes import Unfinished, in_browser
from matchproof.verify.findings import Depth
from matchproof.verify.play.audit_job import AuditJob, AuditResult, run_job
from matchproof.verify.play.platform import GameHere
from matchproof.verify.verification import Scope


class WebHost:
    """Jobs pass between this page's own Workers as pickles. Nothing fetched is ever unpickled."""

    job_steps = 400_000
    job_search = 0.03

    def __init__(self, visit: Visit, source: Source, quantiles: Quantiles) -> None:
        self.source, self.quantiles, self._visit = source, quantiles, visit

    def find_kind(self, name: str) -> Kind:
        return find_kind(name)

    def schema_problem(self, name: str, value: Any) -> str | None:
        return self._visit.schema_problem(name, json.dumps(value))

    async def signature_holds(self, signature: Signature, message: bytes) -> bool:
        data = signature.value + signature.key[-32:] + signature.signed_bytes(message)
        return bool(await ask("ed25519", data=data) == b"true")

    def cannot_confine(self, entry: PlayerEntry) -> None:
        """A browser keeps all of a page's code from the reader's files."""

    async def run_jobs(self, jobs: Sequence[AuditJob]) -> AsyncIterator[AuditResult]:
        packed = [*map(_pack, jobs)]
        await ask("submit", packed)
        for _ in packed:
            yield _unpack(await ask("collect"))


class _AuditEngine(ColumnEngine):
    async def player(self, name: str) -> Player:
        """A player may fail to load for want of a connection, or of an operator in this runtime."""
        try:
            return await super().player(name)
        except InputError as error:
            raise Unfinished(str(error)) from None


async def check(
    visit: Visit,
    folder: str,
    depth: Depth | None,
    sample: int | None,
    tampering: str | None,
    barred: dict[str, str],
) -> dict[str, Any]:
    in_browser.set(True)
    source: Source = SiteSource()
    change = first = None
    if tampering:
        source, change, first = await tampered(source, folder, tampering)
    host = WebHost(visit, source, await site_quantiles())
    # The visitor has chosen to run this site's code. Deep searches take too long uncompiled.
    scope = Scope(depth, trust_code=True, sample=sample, slow_seconds=0, barred=barred, first=first)
    return {**(await check_study(host, folder, scope)).to_json(), "change": change}


async def examine_job(visit: Visit, packed: str) -> str:
    in_browser.set(True)
    job: AuditJob = _unpack(packed)
    try:
        engine = visit.engine(job.protocol, _AuditEngine)
    except InputError as error:
        return _pack(AuditResult(here=GameHere(str(error))))
    return _pack(await run_job(engine, job))


def _pack(value: object) -> str:
    packed = io.BytesIO()
    pickler = pickle.Pickler(packed)
    # A kind goes by its name, since its functions need not pickle.
    pickler.dispatch_table = {StudyKind: lambda kind: (find_kind, (kind.name,))}
    pickler.dump(value)
    return base64.b64encode(packed.getvalue()).decode()


def _unpack(packed: str | bytes) -> Any:
    return pickle.loads(base64.b64decode(packed))

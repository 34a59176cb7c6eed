"""Checks the entries that a study left out. Calling a good entry bad would remove a rival."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

from matchproof.folders import Deferred
from matchproof.store.formats import PROTOCOL, SETTINGS, Protocol, Refusal
from matchproof.store.parsing import FormatError, size_limit
from matchproof.store.sums import sha256
from matchproof.verify.crashes import in_browser
from matchproof.verify.findings import LeftOpen
from matchproof.verify.integrity import Evidence
from matchproof.verify.play.audit_job import AuditJob
from matchproof.verify.verification import TRUST, Host, Verification

# It needs processes and onnx, which a browser lacks.
_RETRY = Deferred[object]("matchproof.verify.play.retry_entry:retry_entry")
PRIVATE = "The author keeps entrants' files private.", "Verify it in the author's project."


async def check_refused(verification: Verification, evidence: Evidence, protocol: Protocol) -> None:
    """Part of the depth `full`: try each of them again, which must fail here too."""
    host, scope, report = verification.host, verification.scope, verification.report
    if "refused" not in protocol or not scope.wants("full"):
        return
    if report.findings or report.depth_reached not in ("replay", "full"):
        return
    path, before = evidence.path(PROTOCOL), len(report.open)
    job = AuditJob(host.find_kind(protocol["kind"]), protocol, path, trusted=scope.trust_code)
    for refusal in protocol["refused"]:
        if excuse := await _excuse(verification, protocol, refusal):
            report.leave_open(*excuse)
            continue
        retry = partial(_RETRY, job, await evidence.read(SETTINGS), refusal)
        async for _ in verification.run_jobs([replace(job, own=retry)]):
            pass
    if unconfirmed := report.open[before:]:
        del report.open[before:]
        report.depth_reached = "replay"
    for item in unconfirmed:
        verification.cannot_reach("full", path, item)


def unconfirmed(refusal: Refusal) -> str:
    return f"The reason for leaving out {refusal['name']} was not confirmed."


async def has_files(host: Host, hashes: Mapping[str, str]) -> bool:
    """Whether these private files are here all the same, as they are in their author's project."""
    try:
        for path, digest in hashes.items():
            data = None if in_browser.get() else await host.source.read(path, size_limit(path))
            if data is None or sha256(data) != digest:
                return False
    except FormatError:
        return False
    return True


async def _excuse(
    verification: Verification, protocol: Protocol, refusal: Refusal
) -> LeftOpen | None:
    what, files = unconfirmed(refusal), refusal["files"]
    if protocol.get("private_entries") and not await has_files(verification.host, files):
        return LeftOpen(what, *PRIVATE, "unclaimed")
    if in_browser.get():
        further = "`matchproof verify --trust-game-code` tries it."
        return LeftOpen(
            what, "A browser cannot try an entry.", further, "unchecked" if files else "unclaimed"
        )
    if files and refusal["path"].endswith(".py") and not verification.scope.trust_code:
        return LeftOpen(what, "Trying it again runs its code.", TRUST)
    return None

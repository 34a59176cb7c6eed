"""Verifies one study, depth by depth, stopping at the first that finds something."""

import io
from collections.abc import Awaitable, Callable
from typing import TypeAlias

from matchproof.errors import InputError
from matchproof.store.formats import ANALYSIS, MATCHES, PROTOCOL, STATES, Protocol
from matchproof.store.parsing import FormatError
from matchproof.store.sums import sha256
from matchproof.verify.crashes import stop_if_in_browser
from matchproof.verify.findings import Report, Stop
from matchproof.verify.integrity import Evidence, check_bytes, open_evidence
from matchproof.verify.play.replay import check_play
from matchproof.verify.protocol import read_protocol
from matchproof.verify.records import check_records
from matchproof.verify.refused import check_refused
from matchproof.verify.verification import Host, Scope, Verification

Check: TypeAlias = Callable[[Verification, Evidence, Protocol], Awaitable[None]]


async def check_study(host: Host, folder: str, scope: Scope) -> Report:
    """Verify one study. `folder` is its path from the root of the host's source."""
    if folder in scope.reports:
        return scope.reports[folder]
    verification = Verification(host, scope, Report(study=folder))
    try:
        evidence = await open_evidence(host, folder)
        verification.report.protocol, verification.report.sums = (
            evidence.digest,
            sha256(evidence.sums),
        )
        await check_bytes(verification, evidence)
        if verification.passed("bytes"):
            protocol = await read_protocol(evidence)
            if STATES in evidence.own:
                await _check_states(evidence, protocol)
            own = host.find_kind(protocol["kind"]).own_evidence
            check: Check = own.check.load() if own else check_matches
            await check(verification, evidence, protocol)
            await check_refused(verification, evidence, protocol)
    except Stop as stop:
        # The checks refuse evidence with these two. Any other exception was not foreseen.
        if (cause := stop.__context__) and not isinstance(cause, InputError | FormatError):
            stop_if_in_browser(f"The checker raised {type(cause).__name__}: {cause}")
        verification.report.add(*stop.finding)
    if any(code.startswith("bytes.") for code in verification.report.counts):
        # The files of a study that this one rests on are read later than its own.
        verification.report.depth_reached = None
    scope.reports[folder] = verification.report
    return verification.report


async def check_matches(verification: Verification, evidence: Evidence, protocol: Protocol) -> None:
    matches = await check_records(verification, evidence, protocol)
    if verification.passed("records"):
        await check_play(verification, matches, evidence.path(MATCHES))


async def read_used_study(
    evidence: Evidence, protocol: Protocol, folder: str
) -> tuple[Evidence, Protocol]:
    """A study that this one rests on. The protocol must name its protocol and analysis by hash."""
    path = evidence.path(PROTOCOL)
    named = {
        PROTOCOL: protocol.get("uses", {}).get(folder),
        ANALYSIS: evidence.outside.get(f"{folder}/{ANALYSIS}"),
    }
    if not all(named.values()):
        raise Stop("protocol.invalid", path, f"{path} does not name a study that it uses by hash.")
    used = await open_evidence(evidence.host, folder)
    if any(used.own.get(name) != digest for name, digest in named.items()):
        raise Stop("protocol.files", folder, f"{folder} is not the study that {path} names.")
    return used, await read_protocol(used)


async def _check_states(evidence: Evidence, protocol: Protocol) -> None:
    """Check that states.jsonl is well formed. Its hashes are tested only when `--expect` names
    one."""
    least, path = 0, evidence.path(STATES)
    for at, line in enumerate(io.BytesIO(await evidence.read(STATES)), 1):
        state = evidence.parse(STATES, line.removesuffix(b"\n"), "state", f" line {at}")
        if not least <= state["players"] <= len(protocol["players"]):
            raise Stop("records.schedule", path, f"Line {at} of {path} is no state that it had.")
        least = state["players"]

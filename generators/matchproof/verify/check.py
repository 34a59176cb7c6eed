"""Verifies one study, depth by depth, stopping at the first that finds something."""

from matchproof.store.formats import MATCHES, Protocol
from matchproof.store.sums import sha256
from matchproof.studies.kind import kind_module
from matchproof.verify import kinds
from matchproof.verify.findings import Report, Stop
from matchproof.verify.inquiry import Host, Inquiry, Request
from matchproof.verify.integrity import Evidence, check_bytes, open_evidence
from matchproof.verify.protocol import read_protocol
from matchproof.verify.records import check_records
from matchproof.verify.replay import check_play


async def check_study(host: Host, folder: str, request: Request) -> Report:
    """`folder` is the study's path from the root of the host's source."""
    inquiry = Inquiry(host, request, Report(study=folder))
    try:
        evidence = await open_evidence(host, folder)
        inquiry.report.protocol, inquiry.report.sums = evidence.digest, sha256(evidence.sums)
        await check_bytes(inquiry, evidence)
        if inquiry.passed("bytes"):
            protocol = await read_protocol(evidence)
            own = kind_module(kinds, protocol["kind"])
            await (own.check if own else check_matches)(inquiry, evidence, protocol)
    except Stop as stop:
        inquiry.report.add(*stop.finding)
    return inquiry.report


async def check_matches(inquiry: Inquiry, evidence: Evidence, protocol: Protocol) -> None:
    matches = await check_records(inquiry, evidence, protocol)
    if inquiry.passed("records"):
        await check_play(inquiry, matches, evidence.path(MATCHES))

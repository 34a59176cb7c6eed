"""A promotion holds if its studies do, and its verdict follows from them."""

from collections.abc import Mapping
from typing import Any

from matchproof.errors import InputError
from matchproof.kinds.promotion import analysis, solo
from matchproof.kinds.promotion.analysis import Stage
from matchproof.kinds.promotion.design import STAGES, PromotionProtocol
from matchproof.store.formats import ANALYSIS, PROTOCOL, SETTINGS, Protocol
from matchproof.verify.check import check_study, read_used_study
from matchproof.verify.comparison import leave_borderline
from matchproof.verify.findings import DEPTHS, Depth, Report, Stop
from matchproof.verify.integrity import Evidence
from matchproof.verify.records import first_difference
from matchproof.verify.verification import Verification


def conclude(protocol: Protocol, digest: str, stages: Mapping[str, Stage]) -> Mapping[str, Any]:
    """The analysis of either kind of promotion."""
    rule = analysis.conclude if protocol["kind"] == "promotion" else solo.conclude
    return rule(protocol, digest, stages)


async def check(
    verification: Verification, evidence: Evidence, protocol: PromotionProtocol
) -> None:
    evidence.require_only([SETTINGS, PROTOCOL, ANALYSIS])
    stages = {
        stage: await _read_stage(evidence, protocol, stage) for stage in STAGES[protocol["kind"]]
    }
    path = evidence.path(ANALYSIS)
    try:
        expected = conclude(protocol, evidence.digest, stages)
    except (InputError, LookupError, TypeError) as error:
        raise Stop(
            "records.analysis", path, f"No verdict follows from the studies: {error}"
        ) from None
    if difference := first_difference(
        await evidence.json(ANALYSIS, f"{protocol['kind']}.analysis"), expected
    ):
        raise Stop(
            "records.analysis", path, f"{path} does not follow from its studies: {difference}."
        )
    report, depths = verification.report, list[Depth]()
    for stage in stages:
        folder = protocol["design"]["studies"][stage]
        part = await check_study(verification.host, folder, verification.scope)
        report.absorb(part)
        depths.append(part.depth_reached or "bytes")
        if part.own_analysis:
            stages[stage] = stages[stage]._replace(analysis=part.own_analysis)
    report.depth_reached = min(depths, key=DEPTHS.index)
    if not report.findings:
        _compare_verdicts(report, expected, conclude(protocol, evidence.digest, stages))


def _compare_verdicts(report: Report, published: Mapping[str, Any], own: Mapping[str, Any]) -> None:
    stated, found = published["verdict"], own["verdict"]
    if found != stated:
        leave_borderline(report, f'The verifier\'s own results give "{found}", not "{stated}".')
    elif own["reasons"] != published["reasons"]:
        leave_borderline(report, f'The verifier\'s own results give "{found}" for other reasons.')


async def _read_stage(evidence: Evidence, protocol: PromotionProtocol, stage: str) -> Stage:
    folder, path = protocol["design"]["studies"].get(stage, ""), evidence.path(PROTOCOL)
    used, own = await read_used_study(evidence, protocol, folder)
    if own["kind"] != stage:
        raise Stop("protocol.invalid", path, f"{folder} is no study of the kind {stage}.")
    return Stage(own, await used.json(ANALYSIS, f"{stage}.analysis"))

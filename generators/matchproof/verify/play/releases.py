"""What it means that a study was played on another release of MuJoCo than the verifier has.

Releases change the physics, so an honest study's results may differ here. But a publisher can claim
any release. So the claim turns such a difference from a finding into something left open, and never
into a pass.
"""

from collections.abc import Mapping
from dataclasses import replace

from matchproof.store.versions import other_mujoco
from matchproof.verify.findings import Report
from matchproof.verify.play.audit_job import AuditJob, Doubt
from matchproof.verify.play.platform import GameHere


def note_release(report: Report, here: GameHere, stated: object) -> GameHere:
    """Say so if the releases differ, and return `here` with that sentence."""
    words = here.mujoco and other_mujoco(here.mujoco, stated)
    if not words:
        return here
    report.note(words)
    return replace(here, other_release=words)


def report_difference(report: Report, job: AuditJob, code: str, message: str) -> None:
    """Report results that differ by more than one release's rounding explains."""
    if job.here.other_release and code == "replay.drift":
        further = "Verify it with `matchproof verify`, on the release that played it."
        report.leave_open(message, job.here.other_release, further)
    else:
        report.add(code, job.file, message)


def check_starts(report: Report, job: AuditJob, doubts: Mapping[int, Doubt]) -> None:
    """Report matches that differ from their first position, which no rounding explains."""
    if unlike := [one.words for _, one in sorted(doubts.items()) if "release" in one.causes]:
        message = f"{len(unlike):,} of the matches start otherwise here. {unlike[0]}."
        report_difference(report, job, "replay.drift", message)

"""Tries again an entry that a study left out, as the study's own study.toml would enter it."""

from matchproof.engine.play import Engine
from matchproof.engine.workers.confinement import CannotConfineError
from matchproof.errors import InputError
from matchproof.store.formats import SETTINGS, Refusal
from matchproof.studies.entry_trial import EntryTrial
from matchproof.studies.refusals import failure_in_words, reason_of
from matchproof.studies.secret import draw_secret, secret_of
from matchproof.studies.settings import parse_settings
from matchproof.studies.submissions import (
    Submission,
    lists_inside,
    storable_text,
    submissions_by_request,
)
from matchproof.verify.findings import Finding, LeftOpen
from matchproof.verify.play.audit_job import AuditJob, AuditResult
from matchproof.verify.refused import unconfirmed
from matchproof.verify.verification import TRUST


async def retry_entry(
    job: AuditJob, written: bytes, refusal: Refusal, engine: Engine
) -> AuditResult:
    root, protocol, name = engine.resources.root, job.protocol, refusal["name"]

    def leave_open(why: str, further: str) -> AuditResult:
        return AuditResult(open=[LeftOpen(unconfirmed(refusal), why, further)])

    try:
        settings = parse_settings(written, SETTINGS)
    except InputError:
        settings = {}
    found = submissions_by_request(root, lists_inside(settings)).values()
    own = [one for each in found for one in each if storable_text(one.file) == refusal["path"]]
    if not own and refusal["files"]:
        message = f"{name} is left out for a file that no pattern of {SETTINGS} matches."
        return AuditResult(findings=[Finding("protocol.invalid", job.file, message)])
    if not own:
        why, further = "The study holds no file of it.", "Verify it in the author's project."
        return AuditResult(open=[LeftOpen(unconfirmed(refusal), why, further, "unclaimed")])
    if _runs_code(own[0]) and not job.trusted:
        return leave_open("Trying it again runs its code.", TRUST)
    secret = secret_of(protocol) or draw_secret()
    trial = EntryTrial(root, settings, engine.game, protocol["setups"], secret)
    try:
        entry = trial.enter(own[0], refusal.get("seat", 0))
        for match in trial.play(entry, [refusal["seed"]]) if "seed" in refusal else ():
            if match.record["ending"] == "failed" and "forfeits" in match.record:
                raise InputError(failure_in_words(match))
    except CannotConfineError as error:
        return leave_open(str(error), "Verify it on a machine that can.")
    except Exception as error:
        # The stated reason is on the study's pages, so a reader is told of any other.
        reason = reason_of(root, error)
        note = f"{name} cannot play here either, but the reason reads otherwise: {reason}"
        return AuditResult(notes=[] if reason == refusal["reason"] else [note])
    return leave_open(
        "It loads here, so the ranking lacks a player that may be sound.",
        "Ask the author to play the study again with it. Their machine may have lacked a package.",
    )


def _runs_code(submission: Submission) -> bool:
    python = submission.file.endswith(".py") or "wrappers" in submission.request
    return submission.is_handed_in and python

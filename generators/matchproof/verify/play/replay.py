"""Depths `replay` and `full`: hands out the audit jobs, and sums up their results."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from functools import partial

from matchproof.games.load import is_builtin
from matchproof.games.standard import is_standard
from matchproof.players.entries import PlayerEntry, player_files
from matchproof.players.kind import is_repeatable, kind_of
from matchproof.progress import progress
from matchproof.store.formats import Protocol, private_players
from matchproof.verify.findings import LeftOpen, Report
from matchproof.verify.play.audit import unaudited
from matchproof.verify.play.audit_job import AuditJob, Doubt, look_at_game
from matchproof.verify.play.jobs import choose_cases, cut_cases, steps_a_job
from matchproof.verify.play.own_matches import settle_doubts
from matchproof.verify.play.platform import GameHere
from matchproof.verify.play.releases import check_starts, note_release, report_difference
from matchproof.verify.records import Matches
from matchproof.verify.refused import PRIVATE, has_files
from matchproof.verify.verification import TRUST, Verification

# Rounding of 3e-5 in a network's outputs changes about one search in 10,000.
_OTHER_SEARCHES, _OTHER_SEARCHES_SHARE = 2, 1e-3
# Drift that is still slight can tip one reward, just before a match ends.
_UNMOVED, _UNMOVED_SHARE = 2, 1e-2
_RUN_UNCONFINED = (
    "Verify it on Linux with Landlock. Or, if you trust its code, set MATCHPROOF_UNCONFINED=1."
)


async def check_play(verification: Verification, matches: Matches, file: str) -> None:
    """Replay the matches and audit their decisions. `file` is the records' path, for findings."""
    protocol, report, scope = matches.protocol, verification.report, verification.scope
    job = AuditJob(matches.kind, protocol, file, trusted=scope.trust_code)
    here = await _look_at_game(verification, job)
    if here is None:
        return
    job = replace(job, here=note_release(report, here, matches.mujoco))
    excuses = {entry["name"]: _excuse(verification, entry) for entry in protocol["players"]}
    absent = await _absent_players(verification, protocol)
    excuses |= {name: LeftOpen(unaudited(name), *PRIVATE, "unclaimed") for name in absent}
    cases = choose_cases(verification, matches, [name for name in excuses if excuses[name]])
    steps = steps_a_job(verification, here.outside)
    groups = cut_cases(protocol, cases, steps, verification.host.job_search, here.compiled)
    doubts: dict[int, Doubt] = {}
    decisions, other_searches = Counter[str](), Counter[str]()
    unasked: dict[str, LeftOpen] = {}
    label = "Auditing" if scope.wants("full") else "Replaying"
    progress(label, 0, len(cases))
    async for found in verification.run_jobs([replace(job, cases=group) for group in groups]):
        report.replayed += found.cases
        report.audited += found.audited
        decisions += found.decisions
        other_searches += found.other_searches
        unasked |= found.excuses
        doubts |= found.doubts
        progress(label, report.replayed, len(cases))
    report.decisions += decisions.total()
    excuses |= unasked
    for name, count in other_searches.items():
        if count > _OTHER_SEARCHES + _OTHER_SEARCHES_SHARE * decisions[name]:
            share = f"{count:,} of its {decisions[name]:,} searches"
            report.add("audit.action", file, f"{name} chooses otherwise than the log in {share}.")
    _check_unmoved(report, job, doubts)
    check_starts(report, job, doubts)
    if doubts and not report.findings:
        barred = {p["name"] for p in protocol["players"] if verification.host.cannot_confine(p)}
        barred |= unasked.keys() | absent | scope.barred.keys()
        await settle_doubts(verification, matches, job, doubts, barred)
    if report.replayed < len(cases) or any(code.startswith("replay.") for code in report.counts):
        return
    notes = matches.kind.notes
    if not scope.trust_code and notes and notes.without_own_code(protocol) is not protocol:
        what = "The study's own checks were not run on its matches."
        verification.cannot_reach(
            "replay", file, LeftOpen(what, "They are its author's code.", TRUST)
        )
        return
    report.depth_reached = "replay"
    standing = [excuse for excuse in excuses.values() if excuse and scope.wants("full")]
    for excuse in standing:
        verification.cannot_reach("full", file, excuse)
    if not standing:
        verification.passed(scope.depth or "full")


async def _look_at_game(verification: Verification, job: AuditJob) -> GameHere | None:
    """Open the game on this machine and try it. None if no match can be replayed."""
    report, game, what = verification.report, job.protocol["game"]["id"], "No match was replayed."
    if not job.trusted and not is_standard(job.protocol["game"], job.protocol["setups"]):
        why = f"Replaying {game} runs code, or passes arguments, of its author's choosing."
        verification.cannot_reach("replay", job.file, LeftOpen(what, why, TRUST))
        return None
    look = replace(job, own=partial(look_at_game, job.protocol))
    (here,) = [found.here async for found in verification.run_jobs([look])]
    if here is None:
        return None
    if is_builtin(game) and (here.unusable or here.misdescribed):
        report.add(
            "replay.canary", job.file, f"This is not {game}: {here.unusable or 'it differs'}."
        )
    elif here.unusable:
        why = f"{game} cannot be played here as it is described: {here.unusable}"
        further = "Install the packages that the study was made with, and verify it again."
        verification.cannot_reach(
            "replay", job.file, LeftOpen(what, f"{why.rstrip('.')}.", further)
        )
        return None
    elif not here.same_canary and not here.outside:
        message = f"This is not {game}: its canary matches come out differently here."
        report.add("replay.canary", job.file, message)
    elif not here.same_canary:
        report.note(
            f"A short test of {job.protocol['game']['title']} gives other numbers here than it "
            "gave the study's author. That is usual between machines, which round differently. "
            "Another version of the game would also cause it."
        )
    if here.misdescribed and not report.findings:
        report.leave_open(
            f"The protocol's description of {game} was not confirmed.",
            f"These are otherwise here: {', '.join(here.misdescribed)}.",
            "Verify it with the version of the game that the study was made with.",
        )
    return None if report.findings else here


def _check_unmoved(report: Report, job: AuditJob, doubts: Mapping[int, Doubt]) -> None:
    """Points that differ while the positions do not are false, unless that is very rare."""
    unmoved = [one.words for _, one in sorted(doubts.items()) if "unmoved" in one.causes]
    if not unmoved:
        return
    what = f"In {len(unmoved):,} of the matches, the points differ while the positions do not."
    if len(unmoved) > _UNMOVED + _UNMOVED_SHARE * len(doubts):
        report_difference(report, job, "replay.drift", f"{what} {unmoved[0]}.")
    else:
        further = "Verify it on the kind of machine that played it."
        report.leave_open(what, f"{unmoved[0]}.", further)


async def _absent_players(verification: Verification, protocol: Protocol) -> set[str]:
    """The entrants whose files are private, unless this is the project that holds them."""
    private = private_players(protocol) if verification.scope.wants("full") else []
    host = verification.host
    return {one["name"] for one in private if not await has_files(host, player_files(one))}


def _excuse(verification: Verification, entry: PlayerEntry) -> LeftOpen | None:
    """Why a player's decisions cannot be checked."""
    what = unaudited(entry["name"])
    if not is_repeatable(entry):
        why = f"It {kind_of(entry).why_unrepeatable(entry)}, so its choices cannot be repeated."
        way = "in which it repeats" if "code" in entry else "that budgets it by work"
        return LeftOpen(what, why, f"Ask its author for a study {way}.", "unclaimed")
    if barred := verification.scope.barred.get(entry["name"]):
        return LeftOpen(what, barred, "`matchproof verify --trust-game-code` audits it.")
    if kind_of(entry).runs_own_code and not verification.scope.trust_code:
        return LeftOpen(what, "Auditing Python players runs their code.", TRUST)
    if cause := verification.host.cannot_confine(entry):
        return LeftOpen(what, f"It must run confined, and cannot here: {cause}.", _RUN_UNCONFINED)
    return None

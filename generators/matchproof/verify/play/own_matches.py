"""Settles matches in doubt: the verifier plays each from its seed, and uses its own results.

A match is in doubt where the log and this machine part for a cause that an honest study can have,
such as a near tie. The verifier's results then stand in for the published ones, and must tell the
reader the same.
"""

import math
import secrets
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

from matchproof.bounds import MAX_SEED
from matchproof.engine.match import Slot
from matchproof.players.kind import is_repeatable, kind_of
from matchproof.progress import progress
from matchproof.stats.estimate import mean_interval
from matchproof.stats.interval import Interval
from matchproof.store.formats import Protocol, Record
from matchproof.store.records import UNPLAYED, slot_of
from matchproof.studies.kind import analyse_study, as_played, derive_schedule
from matchproof.verify.comparison import ASK_FOR_MORE, compare_results, show_beside
from matchproof.verify.crashes import stop_if_in_browser
from matchproof.verify.play.audit_job import AuditJob, Doubt, play_alone
from matchproof.verify.play.gaps import (
    FALSE_ALARM,
    LAST_BITS,
    RARE_MATCHES,
    SUSPICION,
    chance_allowance,
    half_width,
    honest_games,
    other_forfeits,
    points_by_player,
    unlike_figures,
    unlike_widths,
)
from matchproof.verify.play.jobs import cut_records, steps_a_job
from matchproof.verify.play.releases import report_difference
from matchproof.verify.records import Matches, first_difference
from matchproof.verify.verification import TRUST, Verification

# Where a gap is suspect, the verifier plays further seeds, up to this many times as many. Fewer
# than a hundred misjudge the spread of skewed scores.
_FURTHER_TIMES, _FEWEST_SEEDS = 4, 100
_OF_TIME = {"time", "speed"}
# A continuous action that is rounded otherwise sets a chaotic game adrift just as well.
_OF_DRIFT = {"drift", "rounding"}


@dataclass(frozen=True)
class _Results:
    records: Sequence[Record]
    analysis: Any
    estimates: Mapping[str, Interval]


@dataclass(frozen=True)
class _Table:
    """Plays and analyses the verifier's own matches."""

    verification: Verification
    matches: Matches
    job: AuditJob
    barred: Collection[str]
    """Players that cannot be asked here."""

    @cached_property
    def protocol(self) -> Protocol:
        """With the rounds that were published, wherever the verifier's results would have led."""
        return as_played(self.matches.kind, self.matches.protocol, self.matches.records)

    @property
    def can_play_further(self) -> bool:
        """Where results decide the rounds, further seeds would be another study."""
        return not (self.barred or self.matches.kind.adaptive)

    async def play(self, records: Sequence[Record]) -> dict[Slot, Record]:
        job, host, played = self.job, self.verification.host, dict[Slot, Record]()
        steps = steps_a_job(self.verification, job.here.outside)
        jobs = [
            replace(job, own=partial(play_alone, job, [*map(slot_of, group)]))
            for group in cut_records(job.protocol, records, steps, host.job_search)
        ]
        async for found in self.verification.run_jobs(jobs):
            played |= found.played
            progress("Playing matches in doubt", len(played), len(records))
        return played

    async def play_further_seeds(self, so_far: Sequence[Record]) -> _Results:
        """The results of these matches together with those of more seeds, drawn at random."""
        protocol = self.matches.protocol
        seeds = list(dict.fromkeys(record["seed"] for record in so_far))
        wanted = max(_FURTHER_TIMES * len(seeds), _FEWEST_SEEDS) - len(seeds)
        further = {secrets.randbelow(MAX_SEED + 1) for _ in range(wanted)} - {*protocol["seeds"]}
        protocol = {**protocol, "seeds": [*seeds, *further]}
        every = derive_schedule(self.matches.kind, protocol, [])
        slots = [slot for slot in every if slot.seed in further]
        longest = max(so_far, key=lambda record: record["steps"])
        played = await self.play([_moved_to(slot, longest) for slot in slots])
        return self.analyse([*so_far, *(played[one] for one in slots if one in played)], protocol)

    def analyse(self, records: Sequence[Record], protocol: Protocol | None = None) -> _Results:
        kind, quantiles = self.matches.kind, self.verification.host.quantiles
        digest = self.matches.analysis["protocol"]
        analysis = analyse_study(kind, protocol or self.protocol, digest, records, quantiles)
        estimates = kind.analysis.measures(analysis) or {
            f"the mean of {name}": mean_interval(points, quantiles)
            for name, points in points_by_player(records).items()
        }
        return _Results(records, analysis, estimates)


async def settle_doubts(
    verification: Verification,
    matches: Matches,
    job: AuditJob,
    doubts: Mapping[int, Doubt],
    absent: set[str],
) -> None:
    """Play the matches in doubt, and report how the results hold. `absent` players cannot play."""
    report, players = verification.report, matches.protocol["players"]
    report.tolerated += sum(
        one.causes[cause] for one in doubts.values() for cause in ("tie", "rounding", "search")
    )
    if timed := sum(bool(one.causes.keys() & _OF_TIME) for one in doubts.values()):
        report.note(f"In {timed:,} of the matches, a decision comes in time on one machine only.")
    untrusted = {one["name"] for one in players if kind_of(one).runs_own_code and not job.trusted}
    table = _Table(verification, matches, job, untrusted | absent)
    own = await _play_in_doubt(table, doubts)
    if not own:
        return
    differing = [at for at in own if not _same_but_for_rounding(job, matches.records[at], own[at])]
    by_luck = {one["name"] for one in players if not is_repeatable(one)}
    report.differing += len(differing)
    report.drifted += sum(
        bool(doubts[at].causes.keys() & _OF_DRIFT or by_luck & {*own[at]["seats"]})
        for at in differing
    )
    published = table.analyse(matches.records)
    ours = table.analyse([own.get(at, record) for at, record in enumerate(matches.records)])
    report.own_analysis, report.own_records = ours.analysis, ours.records
    if differing:
        show_beside(report, published.estimates, ours.estimates)
    await _weigh_gaps(table, {at: doubts[at] for at in own}, published, ours)
    if report.findings:
        return
    for name, stated, found in other_forfeits(published.records, ours.records):
        report.note(f"{name} forfeits {found:,} of its matches here, and {stated:,} as published.")
    if matches.kind.analysis.measures(ours.analysis):
        compare_results(report, matches.kind, matches.protocol, matches.analysis, ours.analysis)
    elif differing or first_difference(published.analysis, ours.analysis):
        what = "What the study takes from its matches in doubt was not confirmed."
        report.leave_open(what, "They go otherwise here.", ASK_FOR_MORE)


async def _play_in_doubt(table: _Table, doubts: Mapping[int, Doubt]) -> dict[int, Record]:
    """The verifier's own record of each match in doubt, where that is not the published one."""
    report, published, job = table.verification.report, table.matches.records, table.job
    playable = [at for at in sorted(doubts) if {*published[at]["seats"]}.isdisjoint(table.barred)]
    if len(playable) < len(doubts):
        what = f"{len(doubts) - len(playable):,} matches in doubt were not played again."
        further = "Verify it where that player can be audited." if job.trusted else TRUST
        report.leave_open(what, "That runs a Python player's code.", further)
    played = await table.play([published[at] for at in playable])
    report.doubted += len(playable)
    own: dict[int, Record] = {}
    for at in playable:
        record = played.get(slot_of(published[at]))
        if record is None or record["ending"] in UNPLAYED:
            message = f"{doubts[at].words}. Played again here, that match cannot be finished."
            stop_if_in_browser(message)
            report.add(_code_for(doubts), job.file, message)
            return {}
        if "notes" in record:
            # Notes that need the project's code stay as they were.
            record = {**record, "notes": published[at]["notes"] | record["notes"]}
        if record != published[at]:
            own[at] = record
    return own


def _same_but_for_rounding(job: AuditJob, published: Record, own: Record) -> bool:
    """Continuous actions differ in their last bits, so only other moves make another match."""
    game = job.protocol["game"]
    continuous = any(one["actions"]["kind"] == "box" for one in game.get("spaces", [game]))
    ignored = {"marks": None, "actions": None} if continuous else {"marks": None}
    return not first_difference({**published, **ignored}, {**own, **ignored}, tolerance=LAST_BITS)


async def _weigh_gaps(
    table: _Table, doubts: Mapping[int, Doubt], published: _Results, own: _Results
) -> None:
    """Report each published figure that lies further from the verifier's than chance explains.

    Every allowance comes from the verifier's results. The published ones can only narrow it.
    """
    report = table.verification.report
    beyond, seen = await _beyond_chance(table, published, own)
    widths = unlike_widths(published.estimates, own.estimates, bool(report.drifted))
    shifts, widenings = _largest_shifts(table, doubts, own, seen) if beyond or widths else ({}, {})
    for name, (value, allowed) in beyond.items():
        stated, shift = published.estimates[name]["value"], shifts.get(name, 0.0)
        what = (
            f"When the verifier plays the {len(doubts):,} in doubt itself, {name} is "
            f"{value:.4g}, not {stated:.4g}."
        )
        at_most = max(allowed + shift, RARE_MATCHES * shift if report.drifted else 0.0)
        if all(one.causes.keys() == {"speed"} for one in doubts.values()):
            why = "A player is so near move_seconds that the machine's speed decides."
            report.leave_open(what, why, ASK_FOR_MORE)
        elif abs(stated - value) <= (1 + LAST_BITS) * at_most:
            why = "So few matches can turn either way between two honest machines."
            report.leave_open(what, why, ASK_FOR_MORE, "chance" if report.drifted else "unchecked")
        else:
            first = doubts[min(doubts)].words
            message = f"{what} The first is {first[0].lower()}{first[1:]}."
            report_difference(report, table.job, _code_for(doubts), message)
    protocol = table.matches.protocol
    others = [*unlike_figures(protocol, published.records, own.records, bool(report.drifted))]
    for name, (stated, found) in widths.items():
        if abs(stated - found) > RARE_MATCHES * widenings.get(name, 0.0):
            others.append((f"half-width of the interval for {name}", stated, found))
    if others and not report.findings:
        name, stated, found = others[0]
        what = f"The {name} is {found:.4g} here, not {stated:.4g}."
        report.leave_open(what, "Matches in doubt decide it.", ASK_FOR_MORE)


async def _beyond_chance(
    table: _Table, published: _Results, own: _Results
) -> tuple[dict[str, tuple[float, float]], Sequence[Record]]:
    """Each estimate that is too far off, with the verifier's value and the gap that chance allows.

    Also gives every match that the verifier has seen, which includes any further seeds.
    """
    theirs, ours, seen = published.estimates, own.estimates, own.records

    def gap(name: str) -> float:
        return abs(theirs[name]["value"] - ours[name]["value"])

    moved = [
        name
        for name in theirs
        if name in ours
        and not math.isclose(
            theirs[name]["value"], ours[name]["value"], rel_tol=LAST_BITS, abs_tol=1e-9
        )
    ]
    allowed = {name: half_width(ours[name]) / 2 for name in moved}
    if table.verification.report.drifted:
        blocks = own.analysis["blocks"]
        for name in moved:
            # A few picked seeds can make the verifier's own interval as wide as a forger likes.
            width = min(half_width(theirs[name]), half_width(ours[name]))
            allowed[name] = chance_allowance(width, blocks, blocks, len(moved), SUSPICION)
        if suspect := [name for name in moved if gap(name) > allowed[name]]:
            more = await table.play_further_seeds(seen) if table.can_play_further else own
            sharper = {name: more.estimates[name] for name in suspect if name in more.estimates}
            ours, seen = {**ours, **sharper}, more.records
            for name, estimate in sharper.items():
                allowed[name] = chance_allowance(
                    half_width(estimate), blocks, more.analysis["blocks"], len(moved), FALSE_ALARM
                )
    beyond = (name for name in moved if gap(name) > allowed[name])
    return {name: (ours[name]["value"], allowed[name]) for name in beyond}, seen


def _largest_shifts(
    table: _Table, doubts: Mapping[int, Doubt], own: _Results, seen: Sequence[Record]
) -> tuple[dict[str, float], dict[str, float]]:
    """The most that one match which looks honest moves each estimate, and its half-width."""
    published, shifts, widenings = table.matches.records, dict[str, float](), dict[str, float]()
    for game in honest_games(doubts, published, own.records, seen, table.job.here.by_chance):
        but_one = list(own.records)
        for match in game:
            but_one[match] = published[match]
        for name, estimate in table.analyse(but_one).estimates.items():
            if name in own.estimates:
                shift = abs(estimate["value"] - own.estimates[name]["value"])
                shifts[name] = max(shifts.get(name, 0.0), shift)
                widening = abs(half_width(estimate) - half_width(own.estimates[name]))
                widenings[name] = max(widenings.get(name, 0.0), widening, shift)
    return shifts, widenings


def _code_for(doubts: Mapping[int, Doubt]) -> str:
    causes = {cause for doubt in doubts.values() for cause in doubt.causes}
    if causes <= _OF_TIME:
        return "audit.forfeit"
    return "replay.drift" if "drift" in causes else "audit.near_ties"


def _moved_to(slot: Slot, record: Record) -> Record:
    """A stand-in that says where to play, and about how long."""
    return {**record, "seed": slot.seed, "seats": [*slot.seats], "setups": [*slot.setups]}

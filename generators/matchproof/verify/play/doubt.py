"""In doubt, the verifier plays the match itself, and analyses the study with its own results.

Every allowance comes from those results. The published numbers can only call for a closer look.
"""

import math
import secrets
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from statistics import fmean, pstdev
from typing import Any

from matchproof.bounds import MAX_SEED
from matchproof.engine.match import FAULT_WORDS, Slot
from matchproof.players.kind import kind_of
from matchproof.progress import progress
from matchproof.stats.agreement import FALSE_ALARM, SUSPICION, chance_allowance
from matchproof.stats.estimate import mean_interval
from matchproof.stats.interval import Interval
from matchproof.store.formats import Protocol, Record
from matchproof.store.records import UNPLAYED, slot_of
from matchproof.studies.kind import analyse_study
from matchproof.studies.results import game_of
from matchproof.verify.findings import Beside
from matchproof.verify.play.examine import AuditJob, Doubt, play_alone
from matchproof.verify.play.jobs import cut_records, steps_a_job
from matchproof.verify.records import Matches, first_difference
from matchproof.verify.verification import TRUST, Verification

# Where a gap is suspect, the verifier plays further seeds, up to this many times as many. Fewer
# than a hundred misjudge the spread of skewed scores.
_FURTHER_TIMES, _FEWEST_SEEDS = 4, 100
# A collapse that all those matches happen to lack comes more often than this in under 0.1% of
# honest studies, whatever its rate.
_RARE_MATCHES = 3
_FLOORS_TRIED = 16
# Two honest plays seldom differ by more: in an interval's width, and in a metric's standard errors.
_WIDTH_RATIO, _METRIC_ERRORS = 3, 4
_LAST_BITS = 1e-6
_OF_TIME = {"time", "speed"}
BORDERLINE = "That is borderline, and matches in doubt decide it."
ASK_FOR_MORE = "Verify it on the kind of machine that played it, or ask its author for more seeds."


async def settle_doubts(
    verification: Verification,
    matches: Matches,
    job: AuditJob,
    doubts: Mapping[int, Doubt],
    absent: set[str],
) -> None:
    """`absent` players cannot be asked here."""
    report, published = verification.report, matches.records
    report.tolerated += sum(
        one.causes[cause] for one in doubts.values() for cause in ("tie", "rounding", "search")
    )
    players = matches.protocol["players"]
    barred = {one["name"] for one in players if kind_of(one).runs_own_code and not job.trusted}
    barred |= absent
    playable = [match for match in sorted(doubts) if not barred & {*published[match]["seats"]}]
    if len(playable) < len(doubts):
        what = f"{len(doubts) - len(playable):,} matches in doubt were not played again."
        further = "Verify it where that player can be audited." if job.trusted else TRUST
        report.leave_open(what, "That runs a Python player's code.", further)
    if timed := sum(bool(one.causes.keys() & _OF_TIME) for one in doubts.values()):
        report.note(f"In {timed:,} of the matches, a forfeit on time goes otherwise here.")
    weighing = _Weighing(verification, matches, job, doubts, barred)
    played = await weighing.play([published[match] for match in playable])
    report.doubted += len(playable)
    report.drifted += sum("drift" in doubts[match].causes for match in playable)
    own = {match: played.get(slot_of(published[match])) for match in playable}
    if broken := [at for at, one in own.items() if one is None or one["ending"] in UNPLAYED]:
        message = f"{doubts[broken[0]].words}. Played again here, that match cannot be finished."
        report.add(weighing.code, job.file, message)
    elif own:
        await weighing.weigh(
            {at: _in_place_of(published[at], one) for at, one in own.items() if one}
        )


def _in_place_of(published: Record, own: Record) -> Record:
    """Notes that need the project's code stay as they were."""
    return {**own, "notes": published["notes"] | own["notes"]} if "notes" in own else own


class _Weighing:
    def __init__(
        self,
        verification: Verification,
        matches: Matches,
        job: AuditJob,
        doubts: Mapping[int, Doubt],
        barred: set[str],
    ) -> None:
        self._verification, self._report = verification, verification.report
        self._matches, self._job, self._doubts, self._barred = matches, job, doubts, barred
        causes = {cause for doubt in doubts.values() for cause in doubt.causes}
        # A continuous action that is rounded otherwise sets a chaotic game adrift just as well.
        self._adrift = bool(causes & {"drift", "rounding"})
        self.code = "replay.drift" if "drift" in causes else "audit.near_ties"
        self._only_speed = causes == {"speed"}
        if causes <= _OF_TIME:
            self.code = "audit.forfeit"

    async def play(self, records: Sequence[Record]) -> dict[Slot, Record]:
        job, played = self._job, dict[Slot, Record]()
        steps = steps_a_job(self._verification, job.here.outside)
        jobs = [
            replace(job, own=partial(play_alone, job, [*map(slot_of, group)]))
            for group in cut_records(
                job.protocol, records, steps, self._verification.host.job_search
            )
        ]
        async for found in self._verification.examine(jobs):
            played |= found.played
            progress("Playing matches in doubt", len(played), len(records))
        return played

    async def weigh(self, own: Mapping[int, Record]) -> None:
        matches, report = self._matches, self._report
        records = [own.get(match, record) for match, record in enumerate(matches.records)]
        theirs, stated = self._measure(matches.protocol, matches.records)
        in_place, analysis = self._measure(matches.protocol, records)
        ours, report.own_analysis = in_place, analysis
        report.own_records = records
        moved = {
            name: abs(theirs[name]["value"] - ours[name]["value"])
            for name in theirs
            if name in ours and not _same(theirs[name]["value"], ours[name]["value"])
        }
        allowed = {name: half_width(ours[name]) / 2 for name in moved}
        seen = list(records)
        # A few picked seeds can make the verifier's own interval as wide as a forger likes.
        widths = {name: min(half_width(theirs[name]), half_width(ours[name])) for name in moved}
        if self._adrift and any(moved[name] > widths[name] / 2 for name in moved):
            report.drifted = report.doubted
            allowed, ours = await self._chance(ours, moved, widths, seen)
            moved = {name: abs(theirs[name]["value"] - ours[name]["value"]) for name in moved}
        beyond = [name for name in moved if moved[name] > allowed[name]]
        unlike = [
            name for name in theirs if name in ours and self._unlike(theirs[name], in_place[name])
        ]
        floors = self._floors(own, records, seen, in_place) if beyond or unlike else {}
        if report.drifted or beyond:
            report.own += [
                Beside(name, theirs[name]["value"], ours[name]["value"], allowed.get(name))
                for name in theirs
                if name in ours
            ]
        for name in beyond:
            words = (
                f"{name} is {ours[name]['value']:.4g}, not {theirs[name]['value']:.4g}, when the "
                f"verifier plays the {len(own):,} in doubt itself"
            )
            floor = floors.get(name, 0.0)
            if self._only_speed:
                why = "A player is so near move_seconds that the machine's speed decides."
                report.leave_open(f"{words[0].upper()}{words[1:]}.", why, ASK_FOR_MORE)
            elif moved[name] > (1 + _LAST_BITS) * max(
                allowed[name] + floor, floor * _RARE_MATCHES * self._adrift
            ):
                first = self._doubts[min(own)].words
                message = (
                    f"{words[0].upper()}{words[1:]}. The first is {first[0].lower()}{first[1:]}."
                )
                report.add(self.code, self._job.file, message)
            else:
                why = "So few matches can turn either way between two honest machines."
                report.leave_open(f"{words[0].upper()}{words[1:]}.", why, ASK_FOR_MORE)
        if not report.ok:
            return
        self._compare_claims(stated, analysis, own)
        others = [*self._unlike_endings(records), *_unlike_metrics(matches.records, records)]
        for name in unlike:
            published, here = half_width(theirs[name]), half_width(in_place[name])
            if abs(published - here) > _RARE_MATCHES * floors.get(name, 0.0):
                others.append((f"half-width of the interval for {name}", published, here))
        for name, published, here in others[:1]:
            what = f"The {name} is {here:.4g} here, not {published:.4g}."
            report.leave_open(what, "Matches in doubt decide it.", ASK_FOR_MORE)

    def _unlike(self, theirs: Interval, ours: Interval) -> bool:
        """A true mean may stand on invented scores, which then show in its interval."""
        published, here = half_width(theirs), half_width(ours)
        if abs(published - here) <= _LAST_BITS * max(abs(ours["value"]), 1):
            return False
        if self._adrift:
            return max(published, here) > _WIDTH_RATIO * min(published, here)
        return abs(published - here) > here / 2

    def _unlike_endings(self, own: Sequence[Record]) -> Iterator[tuple[str, float, float]]:
        """A match that was lost anyway can be given any ending, and no score moves."""
        protocol = self._matches.protocol
        theirs, ours = _endings(protocol, self._matches.records), _endings(protocol, own)
        for name in sorted({*theirs, *ours}):
            fewer, more = sorted((len(theirs[name] - ours[name]), len(ours[name] - theirs[name])))
            error = math.sqrt(fewer + (more if self._adrift else fewer))
            if more - fewer > max(_RARE_MATCHES, _METRIC_ERRORS * error):
                yield f"number of {name}", len(theirs[name]), len(ours[name])

    def _measure(
        self, protocol: Protocol, records: Sequence[Record]
    ) -> tuple[Mapping[str, Interval], Any]:
        kind, quantiles = self._matches.kind, self._verification.host.quantiles
        analysis = analyse_study(
            kind, protocol, self._matches.analysis["protocol"], records, quantiles
        )
        if measures := kind.measures(analysis):
            return measures, analysis
        points = _points_by_player(records)
        means = {name: mean_interval(points[name], quantiles) for name in points}
        return {f"the mean of {name}": means[name] for name in means}, analysis

    async def _chance(
        self,
        ours: Mapping[str, Interval],
        moved: Mapping[str, float],
        widths: Mapping[str, float],
        seen: list[Record],
    ) -> tuple[dict[str, float], Mapping[str, Interval]]:
        """The gaps that chance allows, and the verifier's estimates, sharpened where suspect."""
        blocks = len({record["seed"] for record in seen})

        def allowance(width: float, measured_on: int, alpha: float) -> float:
            return chance_allowance(width, blocks, measured_on, len(moved), alpha)

        allowed = {name: allowance(widths[name], blocks, SUSPICION) for name in moved}
        suspect = [name for name in moved if moved[name] > allowed[name]]
        if not suspect:
            return allowed, ours
        sharper, measured_on = (ours, blocks) if self._barred else await self._play_further(seen)
        sharper = {name: sharper[name] for name in suspect if name in sharper}
        for name, estimate in sharper.items():
            allowed[name] = allowance(half_width(estimate), measured_on, FALSE_ALARM)
        return allowed, {**ours, **sharper}

    async def _play_further(self, seen: list[Record]) -> tuple[Mapping[str, Interval], int]:
        """Adds those matches to `seen`, and gives the estimates on all of its seeds."""
        protocol = self._matches.protocol
        seeds = list(dict.fromkeys(record["seed"] for record in seen))
        wanted = max(_FURTHER_TIMES * len(seeds), _FEWEST_SEEDS) - len(seeds)
        further = {secrets.randbelow(MAX_SEED + 1) for _ in range(wanted)} - {*protocol["seeds"]}
        protocol = {**protocol, "seeds": [*seeds, *further]}
        slots = [slot for slot in self._matches.kind.schedule(protocol) if slot.seed in further]
        like = max(seen, key=lambda record: record["steps"])
        played = await self.play([_at(like, slot) for slot in slots])
        seen += [played[slot] for slot in slots if slot in played]
        measures, analysis = self._measure(protocol, seen)
        return measures, analysis["blocks"]

    def _floors(
        self,
        own: Mapping[int, Record],
        records: Sequence[Record],
        seen: Sequence[Record],
        ours: Mapping[str, Interval],
    ) -> dict[str, float]:
        """The most that one match which looks honest moves each estimate.

        Such a match has one near tie, or has drifted to points that the verifier saw for itself.
        """
        published, points = self._matches.records, _points_by_player(seen)
        least = min([*self._job.here.by_chance, *(min(one) for one in points.values())])

        def looks_honest(match: int) -> bool:
            causes, record = self._doubts[match].causes, published[match]
            if not causes.keys() & {"drift", "rounding"}:
                return causes.total() == 1
            seats = zip(record["seats"], record["points"], strict=True)
            return all(least <= value <= max(points[name]) for name, value in seats)

        def change(match: int) -> tuple[object, ...]:
            before, after = published[match], own[match]
            gaps = zip(before["points"], after["points"], strict=True)
            differs = (before.get(key) != after.get(key) for key in ("result", "notes"))
            return any(differs), max(abs(one - other) for one, other in gaps)

        # A game that repeats on many seeds is one match, and its one near tie recurs in them all.
        games: dict[Hashable, list[int]] = {}
        for match in sorted(filter(looks_honest, own), key=change):
            same = "drift" not in self._doubts[match].causes
            key = (game_of(published[match]), game_of(own[match])) if same else match
            games.setdefault(key, []).append(match)
        floors: dict[str, float] = {}
        for same_game in list(games.values())[-_FLOORS_TRIED:]:
            but_one = list(records)
            for match in same_game:
                but_one[match] = published[match]
            for name, estimate in self._measure(self._matches.protocol, but_one)[0].items():
                if name in ours:
                    shift = abs(estimate["value"] - ours[name]["value"])
                    floors[name] = max(floors.get(name, 0.0), shift)
        return floors

    def _compare_claims(self, stated: Any, analysis: Any, own: Mapping[int, Record]) -> None:
        kind, report, published = self._matches.kind, self._report, self._matches.records
        if not kind.measures(analysis):
            moves = any(published[at]["actions"] != own[at]["actions"] for at in own)
            if moves or first_difference(stated, analysis):
                what = "What the study takes from its matches in doubt was not confirmed."
                report.leave_open(what, "They go otherwise here.", ASK_FOR_MORE)
            return
        theirs, ours = ({*kind.claims(one)} for one in (self._matches.analysis, analysis))
        lost = sorted(theirs - ours)
        gained = [] if report.drifted else sorted(ours - theirs)
        for claims, whose in ((lost, "published results"), (gained, "verifier's own results")):
            if claims:
                more = f" (and {len(claims) - 1:,} more)" if claims[1:] else ""
                report.leave_open(
                    f"Only the {whose} show that {claims[0]}{more}.",
                    BORDERLINE,
                    ASK_FOR_MORE,
                )


def _at(like: Record, slot: Slot) -> Record:
    """A stand-in that says where to play, and about how long."""
    return {**like, "seed": slot.seed, "seats": [*slot.seats], "setups": [*slot.setups]}


def _points_by_player(records: Iterable[Record]) -> dict[str, list[float]]:
    points: dict[str, list[float]] = {}
    for record in records:
        if record["ending"] not in UNPLAYED:
            for name, value in zip(record["seats"], record["points"], strict=True):
                points.setdefault(name, []).append(value)
    return points


def _endings(protocol: Protocol, records: Iterable[Record]) -> dict[str, set[int]]:
    """The matches that ended in each way that pages count."""
    found: dict[str, set[int]] = defaultdict(set)
    for match, record in enumerate(records):
        if "truncated" in record and protocol["format"] > 1:
            found["truncated matches"].add(match)
        if record["ending"] == "cap":
            found["matches that reached the cap"].add(match)
        for name, fault in zip(record["seats"], record.get("forfeits", ()), strict=False):
            if fault:
                found[f"matches in which {name} {FAULT_WORDS[fault]}"].add(match)
    return found


def _unlike_metrics(
    published: Sequence[Record], own: Sequence[Record]
) -> Iterator[tuple[str, float, float]]:
    """Each metric whose mean is not borne out: its name, and both means."""
    theirs, ours = _metrics_by_player(published), _metrics_by_player(own)
    for player, metric in sorted({*theirs, *ours}):
        stated, found = (one.get((player, metric), [0.0]) for one in (theirs, ours))
        before, after = fmean(stated), fmean(found)
        error = pstdev(found) * math.sqrt(2 / len(found))
        if abs(before - after) > _METRIC_ERRORS * error and not _same(before, after):
            yield f"mean {metric} of {player}", before, after


def _metrics_by_player(records: Iterable[Record]) -> dict[tuple[str, str], list[float]]:
    values: dict[tuple[str, str], list[float]] = {}
    for record in records:
        for seats in (record.get("metrics", ()), record.get("player_metrics", ())):
            for name, metrics in zip(record["seats"], seats, strict=False):
                for metric, value in metrics.items():
                    values.setdefault((name, metric), []).append(value)
    return values


def half_width(estimate: Interval) -> float:
    low, high = estimate["low"], estimate["high"]
    return 0.0 if low is None or high is None else (high - low) / 2


def _same(first: float, second: float) -> bool:
    return abs(first - second) <= _LAST_BITS * max(abs(first), abs(second), 1e-3)

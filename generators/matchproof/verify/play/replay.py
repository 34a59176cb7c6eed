"""Depths `replay` and `full`: chooses what to examine, and weighs what comes back."""

import math
import random
import secrets
from collections.abc import Sequence

from matchproof.games.load import is_builtin
from matchproof.players.entries import PlayerEntry
from matchproof.players.kind import cost_of, is_repeatable, kind_of
from matchproof.progress import progress
from matchproof.store.formats import Protocol, Record
from matchproof.studies.kind import analyse_study
from matchproof.verify.play.examine import AuditJob, Case
from matchproof.verify.records import Matches
from matchproof.verify.verification import Verification, runs_outside_code

_JOB_MATCHES = 256
_JOB_STEPS = 250_000
_SLOW_MATCH_SECONDS = 0.05


async def check_play(verification: Verification, matches: Matches, file: str) -> None:
    """`file` holds the records."""
    protocol, report, scope = matches.protocol, verification.report, verification.scope
    game = protocol["game"]["id"]
    if runs_outside_code(protocol) and not scope.trust_code:
        reason = (
            f"Replaying {game} runs code that the study names. Add --trust-game-code to allow it."
        )
        return verification.cannot_reach("replay", file, reason)
    async for found in verification.host.examine(
        [AuditJob(matches.kind, protocol, file, [], check_game=True)]
    ):
        for finding in found.findings:
            report.add(*finding)
        if found.cannot_replay and is_builtin(game):
            report.add("replay.canary", file, f"This is not {game}: {found.cannot_replay}.")
        elif found.cannot_replay:
            reason = f"Cannot replay here: {game} differs on this platform ({found.cannot_replay})."
            return verification.cannot_reach(
                "replay", file, f"{reason} That is no sign of forgery."
            )
    if not report.ok:
        return None
    excuses = {entry["name"]: _excuse(verification, entry) for entry in protocol["players"]}
    cases = _choose_cases(verification, matches, excuses)
    own_play: dict[int, Record] = {}
    label = "Auditing" if scope.wants("full") else "Replaying"
    progress(label, 0, len(cases))
    async for found in verification.host.examine(_jobs(matches, file, cases)):
        for finding in found.findings:
            if finding not in report.findings:
                report.add(*finding)
        for note in found.notes:
            report.note(note)
        report.replayed += found.cases
        report.audited += found.audited
        report.decisions += found.decisions
        report.tolerated += found.tolerated
        own_play |= found.own_play
        progress(label, report.replayed, len(cases))
    if own_play and report.ok:
        _weigh_near_ties(verification, matches, own_play, file)
    all_replayed = report.replayed == len(cases)
    if all_replayed and not any(code.startswith("replay.") for code in report.counts):
        report.depth_reached = "replay"
    reasons = dict.fromkeys(filter(None, excuses.values())) if scope.wants("full") else {}
    for reason in reasons:
        verification.cannot_reach("full", file, reason)
    if scope.wants("full") and not reasons:
        verification.passed("full")
    return None


def _excuse(verification: Verification, entry: PlayerEntry) -> str | None:
    """Why a player's decisions cannot be checked."""
    if not is_repeatable(entry):
        return f"{entry['name']} searches against the clock, so its choices cannot be repeated."
    if kind_of(entry).runs_own_code and not verification.scope.trust_code:
        return "Auditing Python players runs their code. Add --trust-game-code to allow it."
    return None


def _choose_cases(
    verification: Verification, matches: Matches, excuses: dict[str, str | None]
) -> list[Case]:
    scope, report, records = verification.scope, verification.report, matches.records
    seed = secrets.randbelow(2**32) if scope.sample_seed is None else scope.sample_seed
    order = list(range(len(records)))
    random.Random(seed).shuffle(order)
    costs, budget, skipped = _search_costs(matches.protocol), scope.slow_seconds, 0
    cases: dict[int, Case] = {}
    for match in order[: scope.sample]:
        record = records[match]
        seats = [seat for seat, name in enumerate(record["seats"]) if not excuses[name]]
        if not scope.wants("full"):
            seats = []
        seconds = sum(costs[record["seats"][seat]] * record["decisions"][seat] for seat in seats)
        if seconds > _SLOW_MATCH_SECONDS:
            # The match that overdraws the budget is still taken, so that no player is too slow
            # ever to be audited.
            skipped += budget <= 0
            seats, budget = (seats if budget > 0 else []), budget - seconds
        cases[match] = Case(match, record, matches.streams[match], seats, matches.traces.get(match))
    if skipped or len(cases) < len(records):
        report.sample_seed = seed
        what = f"{len(cases) - skipped:,} of {len(records):,} matches"
        rest = " The others, whose players search slowly, were only replayed." if skipped else ""
        report.note(f"A sample of {what} was checked, drawn with the seed {seed}.{rest}")
    return [cases[match] for match in sorted(cases)]


def _search_costs(protocol: Protocol) -> dict[str, float]:
    return {one["name"]: cost_of(one, protocol["game"]).searching for one in protocol["players"]}


def _jobs(matches: Matches, file: str, cases: Sequence[Case]) -> list[AuditJob]:
    protocol, costs = matches.protocol, _search_costs(matches.protocol)
    groups: list[list[Case]] = []
    load = math.inf
    for case in cases:
        if load >= 1:
            groups.append([])
            load = 0.0
        groups[-1].append(case)
        steps = case.record["steps"]
        seconds = steps * sum(costs[case.record["seats"][seat]] for seat in case.audited)
        load += max(1 / _JOB_MATCHES, steps / _JOB_STEPS, seconds / 5)
    return [AuditJob(matches.kind, protocol, file, group) for group in groups]


def _weigh_near_ties(
    verification: Verification, matches: Matches, own_play: dict[int, Record], file: str
) -> None:
    """A forger could take the other side of a near tie in order to re-roll the rest of a match."""
    protocol, digest = matches.protocol, matches.analysis["protocol"]
    records = [own_play.get(match, record) for match, record in enumerate(matches.records)]
    measures = matches.kind.measures
    ours = measures(
        analyse_study(matches.kind, protocol, digest, records, verification.host.quantiles)
    )
    for name, published in measures(matches.analysis).items():
        low, value, high = published["low"], published["value"], published["high"]
        allowed = 0.0 if low is None or high is None else (high - low) / 4
        if abs(ours[name]["value"] - value) > allowed + 1e-9 * max(1, abs(value)):
            verification.report.add(
                "audit.near_ties",
                file,
                f"When the players settle their own near ties, {name} is "
                f"{ours[name]['value']:.4g}, not {value:.4g}.",
            )

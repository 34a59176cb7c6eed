"""Chooses the matches and seats to audit, and cuts them into jobs."""

import random
import secrets
from collections.abc import Collection, Sequence

from matchproof.engine.workers.tiles import cut_into_tiles
from matchproof.games.seats import observation_sizes
from matchproof.players.kind import cost_of
from matchproof.store.formats import Protocol, Record
from matchproof.verify.play.audit_job import Case
from matchproof.verify.records import Matches
from matchproof.verify.verification import Verification

_JOB_MATCHES = 4096
_JOB_NUMBERS = 1 << 25
_OUTSIDE_SLOWDOWN, _COMPILED_PACE = 25, 12
_SLOW_SEAT_SECONDS = 0.05


def choose_cases(
    verification: Verification, matches: Matches, excused: Collection[str]
) -> list[Case]:
    scope, report, records = verification.scope, verification.report, matches.records
    seed = secrets.randbelow(2**32) if scope.sample_seed is None else scope.sample_seed
    order = list(range(len(records)))
    random.Random(seed).shuffle(order)
    order.sort(key=lambda match: match != scope.first)
    costs, budget, skipped = _search_costs(matches.protocol), scope.slow_seconds, 0
    cases: list[Case] = []
    for match in order[: scope.sample]:
        record = records[match]
        seconds = {
            seat: costs[name] * record["decisions"][seat]
            for seat, name in enumerate(record["seats"])
            if scope.wants("full") and name not in excused
        }
        slow = [seat for seat in seconds if seconds[seat] > _SLOW_SEAT_SECONDS]
        # The match that overdraws the budget is still taken, so that no player is too slow ever
        # to be audited.
        seats = [seat for seat in seconds if budget > 0 or seat not in slow]
        skipped += len(seats) < len(seconds)
        budget -= sum(seconds[seat] for seat in slow)
        cases.append(Case(match, record, matches.streams[match], seats, matches.traces.get(match)))
    if skipped or len(cases) < len(records):
        report.sample_seed = seed
        drawn = f"A sample of {len(cases) - skipped:,} was drawn, with the seed {seed}."
        if skipped:
            drawn += " In others, only the players that do not search slowly were audited."
        report.leave_open(
            f"{len(records) - len(cases) + skipped:,} of {len(records):,} matches were not checked "
            "in full.",
            drawn,
            f"With --sample {len(records)}, `matchproof verify` checks them all, however slowly.",
            "chance" if skipped else "asked",
        )
    return cases


def cut_cases(
    protocol: Protocol, cases: Sequence[Case], job_steps: int, job_search: float, compiled: bool
) -> list[list[Case]]:
    """A batch takes one row from each match, so a job holds many matches of few players."""
    costs, width = _search_costs(protocol), max(observation_sizes(protocol["game"]))
    pace = _COMPILED_PACE if compiled else 1

    def load(case: Case) -> float:
        record = case.record
        seconds = sum(costs[record["seats"][s]] * record["decisions"][s] for s in case.audited)
        numbers = sum(record["decisions"]) * width / pace
        return max(
            1 / _JOB_MATCHES,
            record["steps"] / job_steps / pace,
            seconds / job_search,
            min(numbers / _JOB_NUMBERS, 0.125),
        )

    places = {entry["name"]: at for at, entry in enumerate(protocol["players"])}
    ordered = sorted(cases, key=lambda case: case.match)
    lineups = [[places[name] for name in case.record["seats"]] for case in ordered]
    jobs = cut_into_tiles(lineups, [*map(load, ordered)])
    return [[ordered[index] for index in job] for job in jobs]


def cut_records(
    protocol: Protocol, records: Sequence[Record], job_steps: int, job_search: float
) -> list[list[Record]]:
    """Cut records into jobs of about equal work, to be played again one row at a time."""
    costs = _search_costs(protocol)

    def load(record: Record) -> float:
        seconds = record["steps"] * sum(costs[name] for name in record["seats"])
        return max(1 / 64, record["steps"] / min(job_steps, 50_000), seconds / job_search)

    jobs = cut_into_tiles([[0]] * len(records), [*map(load, records)])
    return [[records[index] for index in job] for job in jobs]


def steps_a_job(verification: Verification, outside: bool) -> int:
    return verification.host.job_steps // (_OUTSIDE_SLOWDOWN if outside else 1)


def _search_costs(protocol: Protocol) -> dict[str, float]:
    return {one["name"]: cost_of(one, protocol["game"]).searching for one in protocol["players"]}

"""Replays and audits a batch of matches. This is the part that runs games and models."""

from collections.abc import Awaitable, Callable, Collection, Sequence
from dataclasses import dataclass, field, replace

from matchproof.engine.canary import canary
from matchproof.engine.match import Outcome
from matchproof.engine.play import Engine, ReplayError
from matchproof.engine.trace import positions
from matchproof.errors import InputError
from matchproof.games.rules_file import RulesGame
from matchproof.store.action_logs import inflate_logs
from matchproof.store.formats import Protocol, Record, Trace
from matchproof.store.records import describe, make_record, slot_of
from matchproof.studies.kind import Kind
from matchproof.verify.findings import Finding
from matchproof.verify.play.audit import SeatAudit


@dataclass(frozen=True)
class Case:
    match: int
    record: Record
    stream: bytes
    audited: Collection[int]
    """The seats whose decisions are to be checked."""
    trace: Trace | None = None


@dataclass(frozen=True)
class AuditJob:
    kind: Kind
    protocol: Protocol
    file: str
    """Where the records are, for findings to name."""
    cases: Sequence[Case]
    check_game: bool = False
    own: Callable[[Engine], Awaitable["Examination"]] | None = None
    """A kind's own work with the game and players, in place of any cases. It must pickle."""


@dataclass
class Examination:
    findings: list[Finding] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    cannot_replay: str | None = None
    """Why the game here is not the game that was played."""
    cases: int = 0
    audited: int = 0
    decisions: int = 0
    tolerated: int = 0
    own_play: dict[int, Record] = field(default_factory=dict)
    """How each match with a near tie ends when the players here make their own choices."""


async def examine(engine: Engine, job: AuditJob) -> Examination:
    if job.own:
        return await job.own(engine)
    found = Examination(cases=len(job.cases))
    if job.check_game:
        found.cannot_replay = _game_difference(engine, job.protocol)
    unusable = await _unusable_players(engine, job, found)
    near_ties: list[Case] = []
    for case in job.cases:
        tolerated = found.tolerated
        seats = [seat for seat in case.audited if case.record["seats"][seat] not in unusable]
        for code, problem in await _examine_case(engine, job, replace(case, audited=seats), found):
            where = f"Line {case.match + 1}, {describe(slot_of(case.record))}"
            found.findings.append(Finding(code, job.file, f"{where}: {problem}."))
        if found.tolerated > tolerated and len(seats) == len(case.record["seats"]):
            near_ties.append(case)
    slots = [slot_of(case.record) for case in near_ties]
    for case, slot, outcome in zip(near_ties, slots, await engine.play(slots), strict=True):
        found.own_play[case.match] = {
            **case.record,
            **make_record(job.protocol["game"], slot, outcome),
        }
    return found


def _game_difference(engine: Engine, protocol: Protocol) -> str | None:
    if engine.game.entry != protocol["game"]:
        return "it describes itself differently here"
    try:
        same = canary(engine.game, protocol["setups"]) == protocol.get("canary")
    except Exception as error:
        return f"it raises {type(error).__name__} here: {error}"
    return None if same else "its canary matches come out differently here"


async def _unusable_players(engine: Engine, job: AuditJob, found: Examination) -> set[str]:
    unusable: set[str] = set()
    for name in sorted({case.record["seats"][seat] for case in job.cases for seat in case.audited}):
        try:
            if not (await engine.player(name)).misdescribed():
                continue
            problem = f"The protocol misstates the inputs or outputs of {name}."
        except InputError as error:
            problem = str(error)
        unusable.add(name)
        found.findings.append(
            Finding("audit.model", engine.entries[name].get("path", name), problem)
        )
    return unusable


async def _examine_case(
    engine: Engine, job: AuditJob, case: Case, found: Examination
) -> list[tuple[str, str]]:
    record, slot = case.record, slot_of(case.record)
    logs = inflate_logs(job.protocol["game"], record, case.stream)
    audits = {
        seat: SeatAudit(await engine.player(slot.seats[seat]), record, seat, logs[seat])
        for seat in case.audited
    }
    try:
        for item in engine.follow(slot, logs, watch=bool(audits)):
            if isinstance(item, Outcome):
                outcome = item
            elif item.seat in audits:
                await audits[item.seat].watch(item)
        if problem := _replay_problem(engine, job, case, outcome, found):
            return [problem]
    except ReplayError as error:
        return [("replay.actions", str(error))]
    except MemoryError:
        raise
    except Exception as error:
        return [("replay.actions", f"replaying raised {type(error).__name__}: {error}")]
    for audit in audits.values():
        audit.conclude()
        found.decisions += audit.decisions
        found.tolerated += audit.tolerated
    found.audited += len(audits) == len(slot.seats)
    return [audit.problem for audit in audits.values() if audit.problem]


def _replay_problem(
    engine: Engine, job: AuditJob, case: Case, outcome: Outcome, found: Examination
) -> tuple[str, str] | None:
    record, slot = case.record, slot_of(case.record)
    annotate = job.kind.annotate
    replayed = {
        "points": list(outcome.points),
        "ending": outcome.ending,
        "steps": outcome.steps,
        "metrics": list(outcome.metrics) if any(outcome.metrics) else None,
        "notes": annotate(job.protocol, engine, slot, outcome.logs) if annotate else None,
    }
    for key, value in replayed.items():
        if record.get(key) != value:
            return "replay.outcome", f"its actions give the {key} {value}, not {record.get(key)}"
    if case.trace is None:
        return None
    shown = positions(engine, slot, outcome.logs, outcome.steps)
    differing = {key for key, value in shown.items() if case.trace.get(key) != value}
    drawn_elsewhere = not isinstance(engine.game, RulesGame)
    if differing and drawn_elsewhere and _final(case.trace["points"]) == _final(shown["points"]):
        found.notes.append(
            "This game draws itself differently here, so its traces were checked for their "
            "results but not their pictures."
        )
    elif differing:
        return "replay.trace", f"its trace has other {min(differing)} than its actions give"
    return None


def _final(tracks: Sequence[object]) -> list[object]:
    return [track[-1] if isinstance(track, list) and track else track for track in tracks]

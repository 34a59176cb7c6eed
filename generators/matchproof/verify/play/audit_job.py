"""Replays and audits a batch of matches. This is the part that runs games and models."""

import contextlib
import secrets
from collections import Counter
from collections.abc import Awaitable, Callable, Collection, Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from random import Random
from typing import Any, cast

from matchproof.engine.match import Outcome, Slot
from matchproof.engine.play import Engine
from matchproof.engine.referee import ReplayError
from matchproof.engine.trace import traced
from matchproof.errors import InputError
from matchproof.games.backends import most_matches
from matchproof.games.user_code import source_hashes
from matchproof.players.kind import is_repeatable
from matchproof.players.player import Player
from matchproof.store.action_logs import inflate_logs
from matchproof.store.formats import Protocol, Record, Trace, outside_files
from matchproof.store.records import UNPLAYED, describe, make_record, slot_of
from matchproof.studies.kind import Kind
from matchproof.verify.crashes import stop_if_in_browser
from matchproof.verify.findings import Finding, LeftOpen
from matchproof.verify.play.audit import Cause, Problem, lacking_package
from matchproof.verify.play.audit_batch import Replay, audit_batch
from matchproof.verify.play.platform import GameHere, drift_causes, try_game

_UNCHECKED_PICTURES = "Its traces were checked for their results and moves, but not their pictures."
# A batch has room for as many actions in every match as its longest has.
_MOST_LOG_BYTES = 1 << 26
_OTHER_WORDS = LeftOpen(
    "The moves that the traces tell were not confirmed.",
    "The game tells the recorded actions in other words here.",
    "Verify it with the version of the game that the study was made with.",
)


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
    cases: Sequence[Case] = ()
    here: GameHere = field(default_factory=GameHere)
    trusted: bool = False
    """Whether the project's own Python may be run."""
    own: Callable[[Engine], Awaitable["AuditResult"]] | None = None
    """Other work with the game and players, in place of any cases. It must pickle."""


@dataclass
class Doubt:
    """A match that may honestly have gone otherwise here."""

    causes: Counter[Cause]
    words: str
    """What first showed it."""


@dataclass
class AuditResult:
    findings: list[Finding] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    open: list[LeftOpen] = field(default_factory=list)
    here: GameHere | None = None
    cases: int = 0
    audited: int = 0
    decisions: Counter[str] = field(default_factory=Counter)
    """By player."""
    other_searches: Counter[str] = field(default_factory=Counter)
    excuses: dict[str, LeftOpen] = field(default_factory=dict)
    """Why a player could not be asked here, by its name."""
    doubts: dict[int, Doubt] = field(default_factory=dict)
    played: dict[Slot, Record] = field(default_factory=dict)
    redone: dict[Hashable, Any] = field(default_factory=dict)
    """What a kind's own work found to be otherwise here, for it to weigh."""


async def run_job(engine: Engine, job: AuditJob) -> AuditResult:
    if job.own:
        return await job.own(engine)
    found, chance = AuditResult(cases=len(job.cases)), Random(secrets.randbits(64))
    players = await _usable_players(engine, job, found)
    replays = [_replay_of(job, case, players) for case in job.cases]
    quick = [replay for replay in replays if not _stepwise_players(replay)]
    longest = max((len(replay.logs) * max(map(len, replay.logs)) for replay in quick), default=0)
    size = min(most_matches(engine.game), 1 + _MOST_LOG_BYTES // (1 + longest))
    for first in range(0, len(quick), size):
        await audit_batch(engine, quick[first : first + size], chance)
    await _audit_stepwise(engine, [*filter(_stepwise_players, replays)], chance)
    for case, replay in zip(job.cases, replays, strict=True):
        _conclude(engine, job, case, replay, found)
    return found


async def look_at_game(protocol: Protocol, engine: Engine) -> AuditResult:
    imports = [*_unhashed_imports(protocol, engine.resources.root)]
    return AuditResult(open=imports, here=try_game(engine, protocol))


def _unhashed_imports(protocol: Protocol, root: Path) -> Iterator[LeftOpen]:
    """A folder, unlike an address or an archive, may hold code that no hash covers."""
    # The code of a player that cannot be repeated is never run here.
    players = (one["code"] for one in protocol["players"] if "code" in one and is_repeatable(one))
    files = [code["reference"].rpartition(":")[0] for code in players]
    files += [path for path in protocol.get("sources", ()) if path.endswith(".py")]
    hashed = outside_files(protocol)
    for file in dict.fromkeys(files):
        # Code that cannot be read is reported where it is run.
        with contextlib.suppress(InputError):
            if others := source_hashes(root, file).keys() - hashed.keys():
                yield unhashed(f"{file} imports {min(others)}")


def unhashed(use: str) -> LeftOpen:
    return LeftOpen(
        f"{use}, which was not checked.",
        "The protocol does not give its hash.",
        "Verify the study's archive, which holds only hashed files.",
    )


async def play_alone(job: AuditJob, slots: Sequence[Slot], engine: Engine) -> AuditResult:
    """Play matches again from their seeds, with no log, and no model seeing more than one row."""
    found, notes = AuditResult(), job.kind.notes
    for slot, outcome in zip(slots, await engine.unbatched.play(slots), strict=True):
        record = found.played[slot] = make_record(job.protocol["game"], slot, outcome)
        if notes and record["ending"] not in UNPLAYED:
            record["notes"] = dict(notes.annotate(_runnable(job), engine, slot, outcome.logs))
    return found


def _runnable(job: AuditJob) -> Protocol:
    if job.trusted or not job.kind.notes:
        return job.protocol
    return job.kind.notes.without_own_code(job.protocol)


async def _usable_players(engine: Engine, job: AuditJob, found: AuditResult) -> dict[str, Player]:
    usable: dict[str, Player] = {}
    for name in sorted({case.record["seats"][seat] for case in job.cases for seat in case.audited}):
        try:
            player = await engine.player(name)
            if player.misdescribed():
                raise InputError(f"The protocol misstates the inputs or outputs of {name}.")
            usable[name] = player
        except InputError as error:
            entry = engine.entries[name]
            if "code" in entry and (excuse := lacking_package(name, str(error))):
                found.excuses[name] = excuse
            else:
                found.findings.append(Finding("audit.model", entry.get("path", name), str(error)))
    return usable


def _replay_of(job: AuditJob, case: Case, players: dict[str, Player]) -> Replay:
    names = case.record["seats"]
    audited = {seat: players[names[seat]] for seat in case.audited if names[seat] in players}
    logs = inflate_logs(job.protocol["game"], case.record, case.stream)
    return Replay(case.record, logs, audited)


def _stepwise_players(replay: Replay) -> list[Player]:
    return [player for player in replay.audited.values() if player.stepwise]


async def _audit_stepwise(engine: Engine, replays: Sequence[Replay], chance: Random) -> None:
    """A search's moves could depend on the other matches in its batch. So one random match is
    audited by itself. If its moves differ, so is every match. Otherwise the rest go as many at
    once as their players allow."""
    waiting, size = chance.sample(replays, len(replays)), 1
    limits = [player.most_alive for replay in replays for player in _stepwise_players(replay)]
    most = min([most_matches(engine.game), *filter(None, limits)])
    while waiting:
        group, waiting = waiting[:size], waiting[size:]
        await audit_batch(engine, group, chance)
        if size == 1 and any(audit.doubts["search"] for audit in group[0].audits):
            most = 1
        size = most


def _replay_problems(
    engine: Engine, job: AuditJob, case: Case, replay: Replay, found: AuditResult
) -> tuple[Outcome | None, list[Problem]]:
    """The outcome that the logs give, if they are a match, and how the record differs from it."""
    outcome = cast(Outcome, replay.outcome)
    if outcome.trouble.partition(":")[0].endswith("MemoryError"):
        raise MemoryError(outcome.trouble)
    is_match = outcome.ending != "failed" and list(outcome.logs) == list(replay.logs)
    try:
        if is_match:
            return outcome, _differences(engine, job, case, outcome, found)
        # The referee says why not.
        *_, referee = engine.walk(slot_of(case.record), replay.logs)
        referee.board.close()
        if outcome.trouble:
            stop_if_in_browser(f"Line {case.match + 1} of {job.file}: {outcome.trouble}")
        words = outcome.trouble or f"its actions do not fit the game at step {outcome.steps}"
    except ReplayError as error:
        words = str(error)
    except MemoryError:
        raise
    except (Exception, SystemExit) as error:
        words = f"replaying raised {type(error).__name__}: {error}"
        stop_if_in_browser(f"Line {case.match + 1} of {job.file}: {words}")
    return outcome if is_match else None, [Problem("replay.actions", words)]


def _conclude(
    engine: Engine, job: AuditJob, case: Case, replay: Replay, found: AuditResult
) -> None:
    record = case.record
    outcome, replayed = _replay_problems(engine, job, case, replay, found)
    replay.audits.sort(key=lambda audit: audit.seat)
    audited = [audit.problem for audit in replay.audits if audit.problem]
    causes: Counter[Cause] = Counter()
    for audit in replay.audits:
        name = record["seats"][audit.seat]
        causes += audit.doubts
        found.decisions[name] += audit.decisions
        found.other_searches[name] += audit.doubts["search"]
        if audit.excuse:
            found.excuses[name] = audit.excuse
    found.audited += sum(not one.excuse for one in replay.audits) == len(record["seats"])
    problems = replayed + audited
    if not problems and not causes:
        return
    where = f"Line {case.match + 1}, {describe(slot_of(record))}"
    if problems:
        drift = drift_causes(job.here, engine, job.protocol, record, replay.logs, outcome, problems)
        if not drift:
            for code, words, _ in replayed or audited:
                found.findings.append(Finding(code, job.file, f"{where}: {words}."))
            return
        causes.update(drift)
        where += f": {problems[0].words}"
    found.doubts[case.match] = Doubt(causes, where)


def _differences(
    engine: Engine, job: AuditJob, case: Case, outcome: Outcome, found: AuditResult
) -> list[Problem]:
    record, slot = case.record, slot_of(case.record)
    replayed: dict[str, object] = {
        "points": list(outcome.points),
        "ending": outcome.ending,
        "steps": outcome.steps,
        "metrics": list(outcome.metrics) if any(outcome.metrics) else None,
        "notes": None,
    }
    if job.protocol["format"] > 1 or "truncated" in record:
        replayed["truncated"] = outcome.truncated or None
    if notes := job.kind.notes:
        runnable = _runnable(job)
        unchecked = record.get("notes", {}) if runnable is not job.protocol else {}
        replayed["notes"] = {**unchecked, **notes.annotate(runnable, engine, slot, outcome.logs)}
    for key, value in replayed.items():
        if record.get(key) != value:
            words = f"its actions give the {key} {value}, not {record.get(key)}"
            return [Problem("replay.outcome", words)]
    if case.trace is None:
        return []
    shown = traced(engine, slot, outcome.logs, outcome.steps)
    differing = {key for key, value in shown.items() if case.trace.get(key) != value}
    if job.here.outside and _final(case.trace["points"]) == _final(shown["points"]):
        # Before format 3, an outside game's trace held pictures, which set its stride too.
        if job.protocol["format"] < 3 and differing - {"events"}:
            found.notes.append(_UNCHECKED_PICTURES)
            differing &= {"events"}
        if "events" in differing:
            found.open.append(_OTHER_WORDS)
            differing.remove("events")
    if differing:
        return [
            Problem("replay.trace", f"its trace has other {min(differing)} than its actions give")
        ]
    return []


def _final(tracks: Sequence[object]) -> list[object]:
    return [track[-1] if isinstance(track, list) and track else track for track in tracks]

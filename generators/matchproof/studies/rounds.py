"""Plays a study round by round: asks its kind for the next, and plays the matches that it lacks."""

import contextlib
import logging
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TypeAlias

from matchproof.engine.match import Slot
from matchproof.engine.play import Engine
from matchproof.engine.workers.executor import Executor
from matchproof.engine.workers.spec import WorkerSpec
from matchproof.errors import InputError
from matchproof.players.entries import PlayerEntry
from matchproof.store.formats import Protocol, Record
from matchproof.store.records import UNPLAYED, Played
from matchproof.store.workspace import Workspace
from matchproof.studies.evidence import StudyFiles, match_evidence
from matchproof.studies.freeze import worker_spec
from matchproof.studies.kind import Kind, Round, next_rounds
from matchproof.studies.play import play_slots
from matchproof.studies.recheck import rechecked
from matchproof.studies.refusals import require_no_failed_entrant
from matchproof.studies.stored import StoredStudy

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class StudyRun:
    """A frozen protocol, and all that is known of its matches before they are played."""

    kind: Kind
    protocol: Protocol
    root: Path
    executor: Executor | None
    """None means: play nothing more, and seal what an interrupted run finished."""
    workspace: Workspace | None = None
    kept: Mapping[Slot, Played] = field(default_factory=dict)
    """Stored matches, to be taken wherever a round has their slot."""
    resumed: Mapping[Slot, Played] = field(default_factory=dict)
    """Matches that an interrupted run finished. They are checked with those that are played."""
    before: Sequence[Record] = ()
    """The records of the first rounds, where they stay on disk and the others are appended."""
    stored: StoredStudy | None = None
    """The evidence in the folder, if it is of this same study."""

    @cached_property
    def first_rounds(self) -> Sequence[Round]:
        return next_rounds(self.kind, self.protocol, self.before)


class UnplayableError(InputError):
    """Some of an arrival's matches failed."""

    def __init__(self, entry: PlayerEntry, match: Played) -> None:
        cause = match.trouble or "a player failed or moved illegally"
        super().__init__(
            f"{entry['name']} cannot be rated: its match on seed {match.record['seed']} failed "
            f"({cause.rstrip('.')}), so nothing was added. Mend the cause, or leave it out."
        )
        self.entry = entry


Run: TypeAlias = Callable[[StudyRun], StudyFiles]


def make_evidence(job: StudyRun) -> StudyFiles:
    """Play the study's matches and write their evidence, or have its kind do so in its own way."""
    if job.kind.own_evidence:
        run: Run = job.kind.own_evidence.run.load()
        return run(job)
    with checked_matches(job) as (matches, engine):
        return match_evidence(job.kind, job.protocol, engine, matches)


@contextlib.contextmanager
def checked_matches(job: StudyRun) -> Iterator[tuple[list[Played], Engine]]:
    """Plays the study, and gives its matches and the engine to write their evidence with.

    A player that turns out not to repeat is marked so in the job's protocol.
    """
    spec, began = worker_spec(job.protocol, job.root, stored=True), time.monotonic()
    matches, new = play_rounds(job, spec)
    if job.executor:
        require_no_failed_entrant(job.protocol, new)
    if job.kind.design.grows and job.executor:
        _require_playable(job.protocol, new)
    with rechecked(spec, new, job.executor, time.monotonic() - began) as engine:
        yield matches, engine


def play_rounds(job: StudyRun, spec: WorkerSpec) -> tuple[list[Played], list[Played]]:
    """Every match that follows `job.before`, in order; and those of them that were not kept."""
    matches, new, records = list[Played](), list[Played](), [*job.before]
    rounds = job.first_rounds
    while rounds:
        lacking = [[slot for slot in one if slot not in job.kept] for one in rounds]
        slots, sizes = [slot for one in lacking for slot in one], [*map(len, lacking)]
        if kept := sum(map(len, rounds)) - len(slots):
            _log.info("Keeping %s matches; %s are new.", f"{kept:,}", f"{len(slots):,}")
        played = play_slots(spec, slots, job.executor, job.workspace, sizes, job.resumed)
        fresh = iter(played)
        finished = [job.kept.get(slot) or next(fresh) for one in rounds for slot in one]
        matches += finished
        new += played
        records += (match.record for match in finished)
        rounds = next_rounds(job.kind, job.protocol, records)
        if rounds and played and job.executor and job.kind.adaptive:
            _log.info("%s", job.kind.adaptive.status(job.protocol, records))
    return matches, new


def _require_playable(protocol: Protocol, played: Sequence[Played]) -> None:
    """Refuse a newcomer to a growing study if one of its matches failed.

    That match would take its seed from every player, for good.
    """
    for match in played:
        if match.record["ending"] in UNPLAYED:
            seated = [one for one in protocol["players"] if one["name"] in match.record["seats"]]
            raise UnplayableError(seated[-1], match)

"""One verification: what was asked, what it runs on, and what it has found."""

import typing
from collections.abc import AsyncIterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from matchproof.games.load import is_builtin
from matchproof.games.standard import is_standard
from matchproof.players.entries import PlayerEntry
from matchproof.players.kind import kind_of
from matchproof.stats.quantiles import Quantiles
from matchproof.store.formats import NO_GAME, Protocol
from matchproof.store.signature import Signature
from matchproof.store.sources import Source
from matchproof.studies.kind import Kind
from matchproof.verify.findings import DEPTHS, Depth, LeftOpen, Reason, Report
from matchproof.verify.play.audit_job import AuditJob, AuditResult

TRUST = "Add --trust-game-code to allow it."


class Host(typing.Protocol):
    """What differs between the command line and a browser."""

    job_search: float
    """Roughly how much searching to give one job, in the seconds that compiled code takes."""
    job_steps: int
    """Of a rules file, that it replays and audits in a few seconds."""

    @property
    def source(self) -> Source: ...

    @property
    def quantiles(self) -> Quantiles: ...

    def find_kind(self, name: str) -> Kind: ...

    def schema_problem(self, name: str, value: Any) -> str | None:
        """Words that read on from a file's name, such as "does not fit its schema: …"."""

    async def signature_holds(self, signature: Signature, message: bytes) -> bool: ...

    def cannot_confine(self, entry: PlayerEntry) -> str | None:
        """Why a player that must be confined cannot be here, and so is not to be run."""

    def run_jobs(self, jobs: Sequence[AuditJob]) -> AsyncIterator[AuditResult]:
        """The result of `audit_job.run_job` for each job, in any order. Only this runs games,
        models or users' code, and only this needs keeping apart from the verifier."""


@dataclass(frozen=True)
class Scope:
    depth: Depth | None = None
    """None goes as deep as the evidence allows. Naming a depth past that is a finding."""
    trust_code: bool = False
    sample: int | None = None
    """Replay and audit only this many matches."""
    sample_seed: int | None = None
    slow_seconds: float = 45.0
    """Roughly how long to spend auditing players that search."""
    barred: Mapping[str, str] = field(default_factory=dict)
    """Why a player cannot run here, by its name."""
    first: int | None = None
    """A match that any sample begins with."""
    reports: dict[str, Report] = field(default_factory=dict, init=False, compare=False)
    """Of the studies checked so far, since one that others rest on is met again."""

    @property
    def sampling(self) -> Reason:
        """Why what a sample leaves out is open: at the reader's wish, or the verifier's."""
        return "asked" if self.sample else "chance"

    def wants(self, depth: Depth) -> bool:
        return DEPTHS.index(depth) <= DEPTHS.index(self.depth or "full")


@dataclass(frozen=True)
class Verification:
    host: Host
    scope: Scope
    report: Report = field(default_factory=Report)

    def passed(self, depth: Depth) -> bool:
        """Close a depth. True if it found nothing, and a deeper one is wanted."""
        if self.report.findings:
            return False
        self.report.depth_reached = depth
        if depth == self.scope.depth != "full":
            what = f"Nothing was checked beyond the depth {depth}."
            self.report.leave_open(what, "You named that depth.", "Leave out --depth.", "asked")
        return depth != (self.scope.depth or "full")

    def cannot_reach(self, depth: Depth, file: str, item: LeftOpen) -> None:
        """Say what stands in the way of a depth. It is a finding if the reader named that depth."""
        if self.scope.depth is None:
            self.report.leave_open(*item)
        elif self.scope.wants(depth):
            self.report.add("depth.unreached", file, item.words)

    async def run_jobs(self, jobs: Sequence[AuditJob]) -> AsyncIterator[AuditResult]:
        """Have the host run these jobs, and add what each finds to the report."""
        if not jobs:
            return
        async for found in self.host.run_jobs(jobs):
            for finding in found.findings:
                if finding not in self.report.findings:
                    self.report.add(*finding)
            for note in found.notes:
                self.report.note(note)
            for item in found.open:
                self.report.leave_open(*item)
            yield found


def runs_any_outside_code(protocol: Protocol) -> bool:
    """Whether checking all of it needs Python that matchproof does not ship."""
    game = protocol["game"] != NO_GAME and not is_builtin(protocol["game"]["id"])
    return game or runs_authors_code(protocol)


def runs_authors_code(protocol: Protocol) -> bool:
    """Whether checking all of it runs code that its author chose, which a reader must trust."""
    own_files = any(path.endswith(".py") for path in protocol.get("sources", ()))
    players = any(kind_of(entry).runs_own_code for entry in protocol["players"])
    game = protocol["game"] != NO_GAME and not is_standard(protocol["game"], protocol["setups"])
    return own_files or players or game

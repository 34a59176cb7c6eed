"""The interface that each kind of study (arena, league, suite and so on) fills in."""

import typing
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from operator import itemgetter
from pathlib import Path
from typing import Any, Generic, TypeAlias, TypeVar

from matchproof.bounds import MAX_SLOTS
from matchproof.engine.match import Slot
from matchproof.engine.play import Engine
from matchproof.errors import InputError
from matchproof.folders import Deferred
from matchproof.games.contract import Game, Setup
from matchproof.players.entries import PlayerEntry, PlayerRequest
from matchproof.stats.interval import Interval
from matchproof.stats.quantiles import Quantiles
from matchproof.store.formats import Design, Protocol, ProtocolOf, Record, Summary
from matchproof.store.records import UNPLAYED, slot_of
from matchproof.studies.claims import Lead
from matchproof.studies.results import broken_seeds, complete_blocks

DEFAULT_SEEDS, ONE_SEAT_SEEDS = 10, 100
Requested = TypeVar("Requested")
Analysis = TypeVar("Analysis")
Round: TypeAlias = Sequence[Slot]
"""Slots that follow from the protocol and the records before them."""
SeedScores: TypeAlias = Callable[
    [ProtocolOf[Design], Sequence[Record]], Mapping[str, Sequence[float]]
]


class Planner(typing.Protocol):
    """What a kind is given in order to turn study.toml into its design."""

    game: Game
    setups: list[Setup]
    """The corpus that the protocol will hold. A kind may replace it."""
    seeds: list[int]
    """A kind may replace them with those of a study that it uses."""
    uses: dict[str, str]
    players: dict[str, PlayerEntry]
    """Those entered so far."""
    sources: dict[str, str]
    """The hashes of further files of the project that the study rests on."""
    earlier: Protocol | None
    """The stored study, where its matches may be kept."""

    @property
    def root(self) -> Path: ...

    def enter(self, requests: Sequence[PlayerRequest]) -> list[PlayerEntry]:
        """Check these players and add them to the protocol."""

    def at_seat(self, seat: int) -> "Planner":
        """Enters players for seats like this one, and keeps them apart until they are admitted."""

    def admit(self, entry: PlayerEntry) -> PlayerEntry:
        """Add a variant of a player that has been checked."""

    def add_code(self, file: str) -> str:
        """Hash a Python file into the protocol, and give the path by which it names it."""


def _nothing(*_arguments: object) -> Any:
    return {}


def unchanged(value: Analysis) -> Analysis:
    return value


@dataclass(frozen=True)
class KindDesign(Generic[Requested, Design]):
    """How a kind of study gets from study.toml to the matches that it plays."""

    settings: type[Requested]
    """The TypedDict of its study.toml."""
    shape: type[Design]
    """The TypedDict of its protocol's `design`."""
    plan: Callable[[Requested, Planner], Design]
    seats: Collection[int]
    """The numbers of seats that its game may have."""
    schedule: Callable[[ProtocolOf[Design]], Sequence[Slot]] = _nothing
    """Gives every slot from the protocol alone. Without `rounds`, that is the only round."""
    rounds: Callable[[ProtocolOf[Design], Sequence[Record]], Sequence[Round]] | None = None
    """Gives the round that follows these records, or none at the end; or several rounds, if none
    depends on another's results. It may not read a record's `notes`."""
    grows: bool = False
    """Whether a player that is added at the end of its protocol adds one round, and changes no
    earlier one. Such a study takes newcomers without `--extend`."""
    unlike_seats: bool = False
    """Whether it can study a game whose seats have different spaces."""
    takes_over_seeds: bool = True
    """Whether the seeds of a study that it uses pass to it, since it plays nobody new on them."""
    one_seat_seeds: int = DEFAULT_SEEDS
    """How many seeds a new study of a one-seat game plays, unless it says."""


@dataclass(frozen=True)
class KindAnalysis(Generic[Design, Analysis]):
    """How a kind of study gets from its records to its findings."""

    shape: type[Analysis]
    """The TypedDict of its analysis.json."""
    analyse: Callable[[ProtocolOf[Design], Sequence[Record], Quantiles], Mapping[str, object]] = (
        _nothing
    )
    """Gives what follows the `Summary` in analysis.json. Its records are of complete seeds only."""
    versions: tuple[int, ...] = (1,)
    """Every version of the analysis, the current one last. `analyse` reads which from the
    protocol."""
    featured: Callable[[ProtocolOf[Design], Analysis, Sequence[Record]], Mapping[int, str]] = (
        _nothing
    )
    """Picks matches for the catalog, by line of the records, each with its reason."""
    measures: Callable[[Analysis], Mapping[str, Interval]] = _nothing
    """The estimates that matches in doubt must not move. Without any, mean points are weighed."""
    claims: Callable[[Analysis], Iterable[str]] = _nothing
    """Its verdicts, each in words that follow "the results show that"."""
    leads: Callable[[ProtocolOf[Design], Analysis], Iterable[Lead]] = _nothing
    """What pages compare two at a time. Matches in doubt must not turn one, or how clear it is."""
    reported: Callable[[Any], Mapping[str, Any]] = unchanged
    """The analysis for JSON and Python results. It leaves out figures that an earlier version
    stored and that nobody should use."""
    field_scores: Callable[[Analysis], Mapping[str, Interval]] = _nothing
    """Each ranked player's score against the field, best first. `exploit` tries the top ones."""
    block_scores: SeedScores[Design] = _nothing
    """Each ranked thing's score on each seed, which `verify --fresh` tests."""
    even_scores: SeedScores[Design] | None = None
    """Scores that a suite can compare, where `block_scores` may rest on different opponents for
    different players. It gives scores against the same opponents, or none."""


@dataclass(frozen=True)
class Notes(Generic[Design]):
    """How a kind writes `notes` into each record, as a gate does with the results of its checks."""

    annotate: Callable[[ProtocolOf[Design], Engine, Slot, Sequence[bytes]], Mapping[str, object]]
    """Gives a match's notes from its action logs. The verifier calls it again in a replay."""
    without_own_code: Callable[[ProtocolOf[Design]], ProtocolOf[Design]] = unchanged
    """Removes from the protocol whatever has `annotate` run the project's Python. It returns the
    same object if there is nothing to remove."""


@dataclass(frozen=True)
class Contest(Generic[Design]):
    """A kind's own form of experiment, in which two contenders each meet the study's field.

    Without one, an experiment is a duel of two players.
    """

    noun: str
    key: str
    """The key under which an experiment's design lists its two contenders."""
    contenders: Callable[[ProtocolOf[Design]], list[str]]
    narrow: Callable[[ProtocolOf[Design], Sequence[str]], ProtocolOf[Design]]
    """Cuts the protocol down to these two contenders, so that `block_scores` are theirs alone."""
    in_points: bool = False
    """Whether the gap between them takes the interval of mean points."""


@dataclass(frozen=True)
class Adaptive(Generic[Design]):
    """What more a kind needs if its results decide its rounds, as a race's do."""

    as_played: Callable[[ProtocolOf[Design], Sequence[Record]], ProtocolOf[Design]]
    """Fixes the rounds that these records took, in a protocol that is never stored. The verifier's
    own results can then be analysed along the same rounds. Given other seeds, that protocol plays
    what `block_scores` scores, for `verify --fresh`."""
    status: Callable[[ProtocolOf[Design], Sequence[Record]], str]
    """Where the study stands after these rounds, for whoever is waiting for it."""


@dataclass(frozen=True)
class OwnEvidence:
    """How to run and verify a kind that is more than a schedule of matches, such as a suite.

    The runner and the verifier call these in place of their own steps, and define their types.
    """

    run: Deferred[Any]
    """Writes the evidence: a `studies.rounds.Run`."""
    check: Deferred[Any]
    """Verifies it, once its bytes and protocol have passed: a `verify.check.Check`."""
    parts: Callable[[Any, Path], Sequence[str]] | None = None
    """For a kind with no game of its own. From its settings and the project's root, it gives the
    folders of the studies that `run` plays first."""
    origins: Collection[str] = ("run",)
    """What its protocol may give as its `origin`. With several, `check` tells which is true."""
    schemas: Mapping[str, object] = field(default_factory=dict)
    """The types of any further files that it writes."""


@dataclass(frozen=True)
class StudyKind(Generic[Requested, Design, Analysis]):
    """A kind of study: its design, its analysis and its pages. Few kinds need the rest."""

    name: str
    design: KindDesign[Requested, Design]
    analysis: KindAnalysis[Design, Analysis]
    pages: Deferred[Any]
    """Its `KindPages`, which `pages.kind.pages_of` loads."""
    notes: Notes[Design] | None = None
    contest: Contest[Design] | None = None
    own_evidence: OwnEvidence | None = None
    adaptive: Adaptive[Design] | None = None

    @property
    def origins(self) -> Collection[str]:
        """What its protocol may give as its `origin`."""
        return self.own_evidence.origins if self.own_evidence else ("run",)


Kind: TypeAlias = StudyKind[Any, Any, Any]
FindKind: TypeAlias = Callable[[str], Kind]
"""Finds a kind by its name. The runner and the verifier are handed this, and import no kind."""


def require_slots(count: int) -> None:
    """Refuse a study with too many matches. Call it before building the schedule."""
    if count > MAX_SLOTS:
        raise InputError(
            f"The study has {count:,} matches, over the limit of {MAX_SLOTS:,}. "
            "Use fewer seeds or players, or have each player meet fewer others."
        )


def next_rounds(kind: Kind, protocol: Protocol, records: Sequence[Record]) -> Sequence[Round]:
    """The rounds that follow these records. None does at the end, or after an unplayed match."""
    if kind.design.rounds is None:
        rounds = [] if records else [kind.design.schedule(protocol)]
    elif any(record["ending"] in UNPLAYED for record in records):
        rounds = []
    else:
        rounds = [*kind.design.rounds(protocol, records)]
    require_slots(len(records) + sum(map(len, rounds)))
    return rounds if any(rounds) else []


def as_played(kind: Kind, protocol: Protocol, records: Sequence[Record]) -> Protocol:
    """The protocol, with rounds that no longer depend on results. See `Adaptive`."""
    return kind.adaptive.as_played(protocol, records) if kind.adaptive else protocol


def derive_schedule(kind: Kind, protocol: Protocol, records: Sequence[Record]) -> list[Slot]:
    """The slots of each round in turn, up to the first round that the records do not fill."""
    slots: list[Slot] = []
    while rounds := next_rounds(kind, protocol, records[: len(slots)]):
        start = len(slots)
        slots += chain.from_iterable(rounds)
        if (
            kind.design.rounds is None
            or [*map(slot_of, records[start : len(slots)])] != slots[start:]
        ):
            break
    return slots


def analyse_study(
    kind: Kind, protocol: Protocol, digest: str, records: Sequence[Record], quantiles: Quantiles
) -> dict[str, Any]:
    """The whole of analysis.json. `digest` is the protocol's hash."""
    endings = Counter(map(itemgetter("ending"), records))
    broken = not endings.keys().isdisjoint(UNPLAYED)
    complete = complete_blocks(records) if broken else records
    summary: Summary = {
        "protocol": digest,
        "matches": len(records),
        "steps": sum(map(itemgetter("steps"), records)),
        "decisions": sum(map(sum, map(itemgetter("decisions"), records))),
        "endings": dict(sorted(endings.items())),
        "blocks": len({record["seed"] for record in complete}),
        "left_out": sorted(broken_seeds(records)) if broken else [],
    }
    return {**summary, **kind.analysis.analyse(protocol, complete, quantiles)}

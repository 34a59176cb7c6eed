"""What a kind of study supplies. Those that play matches share one runner and one audit."""

import importlib
import pkgutil
import typing
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

from matchproof.bounds import MAX_SLOTS
from matchproof.engine.lineup import Lineup
from matchproof.engine.match import Slot
from matchproof.errors import InputError, suggest
from matchproof.games.contract import Game, Setup
from matchproof.players.entries import PlayerEntry
from matchproof.stats.estimate import Estimate
from matchproof.stats.quantiles import Quantiles
from matchproof.store.formats import Interval, Protocol, Record, Summary
from matchproof.store.records import UNPLAYED
from matchproof.studies import kinds
from matchproof.studies.settings import PlayerRequest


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

    @property
    def root(self) -> Path: ...

    def enter(self, requests: Sequence[PlayerRequest]) -> list[PlayerEntry]:
        """Check these players and add them to the protocol."""

    def admit(self, entry: PlayerEntry) -> PlayerEntry:
        """Add a variant of a player that has been checked."""

    def add_code(self, file: str) -> str:
        """Hash a Python file into the protocol, and give the path by which it names it."""


def _nothing(*_arguments: object) -> Any:
    return {}


@dataclass(frozen=True)
class Kind:
    seats: tuple[int, ...]
    settings: type
    """TypedDicts: study.toml, the protocol's `design`, and analysis.json."""
    design: type
    analysis: type
    plan: Callable[[Any, Planner], Any]
    schedule: Callable[[Protocol], list[Slot]]
    analyse: Callable[[Protocol, Sequence[Record], Quantiles], Mapping[str, Any]]
    """Is given whole blocks only, and gives what follows the `Summary`."""
    featured: Callable[[Protocol, Any, Sequence[Record]], Mapping[int, str]] = _nothing
    """Matches for the catalog, by line of the records, each with its reason."""
    measures: Callable[[Any], Mapping[str, Interval]] = _nothing
    """The numbers of an analysis that near ties must not move."""
    block_scores: Callable[[Protocol, Sequence[Record]], Mapping[str, Sequence[float]]] = _nothing
    """Each ranked thing's score on each seed, which `verify --fresh` tests."""
    annotate: Callable[[Protocol, Lineup, Slot, Sequence[bytes]], dict[str, Any]] | None = None
    """A record's `notes`, from its action logs. A replay checks them."""
    versions: tuple[int, ...] = (1,)
    """Of the analysis, the current one last. `analyse` finds which in the protocol."""
    schemas: Mapping[str, object] = field(default_factory=dict)
    """The types of any further files."""


def module_names(package: ModuleType) -> list[str]:
    names = (module.name for module in pkgutil.iter_modules(package.__path__))
    return [name for name in names if not name.startswith("_")]


def kind_module(package: ModuleType, kind: str) -> ModuleType | None:
    """A kind's own part in one of the packages that have a module per kind."""
    if kind not in module_names(package):
        return None
    return importlib.import_module(f"{package.__name__}.{kind}")


@cache
def load_kind(name: str) -> Kind:
    module = kind_module(kinds, name)
    if module is None:
        raise InputError(
            f'There is no kind of study "{name}". {suggest(name, module_names(kinds))}'
        )
    kind: Kind = module.KIND
    return kind


def require_slots(count: int) -> None:
    """Call before building a schedule."""
    if count > MAX_SLOTS:
        raise InputError(
            f"The study has {count:,} matches, over the limit of {MAX_SLOTS:,}. "
            "Use fewer seeds, players or opponents."
        )


def interval(estimate: Estimate) -> Interval:
    return {"value": estimate.value, "low": estimate.low, "high": estimate.high}


def analyse_study(
    protocol: Protocol, digest: str, records: Sequence[Record], quantiles: Quantiles
) -> dict[str, Any]:
    """The whole of analysis.json. `digest` is the protocol's hash."""
    broken = {record["seed"] for record in records if record["ending"] in UNPLAYED}
    whole = [record for record in records if record["seed"] not in broken]
    summary: Summary = {
        "protocol": digest,
        "matches": len(records),
        "steps": sum(record["steps"] for record in records),
        "decisions": sum(sum(record["decisions"]) for record in records),
        "endings": dict(sorted(Counter(record["ending"] for record in records).items())),
        "blocks": len({record["seed"] for record in whole}),
        "left_out": sorted(broken),
    }
    return {**summary, **load_kind(protocol["kind"]).analyse(protocol, whole, quantiles)}

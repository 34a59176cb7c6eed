"""Imported matches as a study's files."""

import io
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any

from matchproof.bounds import MAX_SEED
from matchproof.errors import InputError, suggest
from matchproof.games.contract import GameEntry
from matchproof.kinds.imported import KIND
from matchproof.kinds.imported.design import ImportedDesign, ImportedProtocol, imported_record
from matchproof.kinds.imported.reading.matches import Match
from matchproof.stats.native import NativeQuantiles
from matchproof.store.files import canonical_json
from matchproof.store.formats import ANALYSIS, FORMAT, MATCHES, PROTOCOL, Protocol, Record
from matchproof.store.parsing import MAX_FILE_BYTES, MAX_JSON_BYTES, dump_json
from matchproof.store.schema import require_schema
from matchproof.store.sums import sha256
from matchproof.store.workspace import Workspace
from matchproof.studies.earlier import freeze_as_stored
from matchproof.studies.evidence import StudyFiles
from matchproof.studies.kind import analyse_study

_FORMS_KEPT = 2**16


@dataclass(frozen=True)
class Account:
    """What the author says of the results."""

    title: str
    game: str
    description: str | None = None
    baselines: Sequence[str] = ()
    anchor: str | None = None


def imported_evidence(
    matches: Sequence[Match], account: Account, workspace: Workspace, replacing: bool
) -> tuple[Protocol, StudyFiles]:
    records, own_seeds = _records(matches)
    lines = _lines(records)
    names = sorted({name for seats in {match.seats for match in matches} for name in seats})
    for name in filter(None, [*account.baselines, account.anchor]):
        if name not in names:
            raise InputError(f'"{name}" is not among the players. {suggest(name, names[:50])}')
    design: ImportedDesign = {
        "ranked": [name for name in names if name not in account.baselines],
        "baselines": [name for name in names if name in account.baselines],
        "anchor": account.anchor or next((n for n in names if n.casefold() == "random"), None),
        "results": sha256(lines),
        "scored": matches[0].scored,
        "seeded": sum(match.seed is not None for match in matches),
        "own_seeds": own_seeds,
    }
    if not design["ranked"]:
        raise InputError("Every player is a baseline, which leaves none to rank. Name fewer.")
    newest: ImportedProtocol = {
        "format": FORMAT,
        "title": account.title,
        "kind": "imported",
        "origin": "imported",
        "game": _unseen_game(account.game),
        "players": [{"name": name, "kind": "imported", "mode": "sampled"} for name in names],
        "seeds": sorted({record["seed"] for record in records}),
        "setups": [],
        "design": design,
        "analysis_version": KIND.versions[-1],
        "logs_per_file": 1,
    }
    if account.description:
        newest["description"] = account.description
    protocol = freeze_as_stored(partial(_in_edition_of, newest), workspace, replacing)
    frozen = canonical_json(protocol)
    require_schema("protocol", protocol, "The imported study")
    analysis: Any = analyse_study(KIND, protocol, sha256(frozen), records, NativeQuantiles())
    files = {PROTOCOL: frozen, MATCHES: lines, ANALYSIS: dump_json(analysis)}
    if len(files[ANALYSIS]) > MAX_JSON_BYTES or len(lines) > MAX_FILE_BYTES:
        raise InputError("These results give more than a verifier will read. Import fewer players.")
    return protocol, StudyFiles(analysis, files)


def _in_edition_of(newest: Protocol, like: Protocol | None) -> Protocol:
    if like and like["kind"] == KIND.name and like["analysis_version"] in KIND.versions:
        return {**newest, "format": like["format"], "analysis_version": like["analysis_version"]}
    return newest


def _records(matches: Sequence[Match]) -> tuple[list[Record], bool]:
    """Seeds that a record cannot hold are numbered, and a match without one is its own block."""
    # Records that differ only in their seed share their lists, which halves a large import.
    like = lru_cache(_FORMS_KEPT)(partial(imported_record, 0))
    seeds = (match.seed for match in matches)
    if all(
        seed and seed.isascii() and seed.isdecimal() and int(seed) <= MAX_SEED for seed in seeds
    ):
        return [{**like(m.seats, m.points), "seed": int(m.seed or 0)} for m in matches], True
    blocks: dict[str, int] = {}
    records: list[Record] = []
    count = 0
    for match in matches:
        block = blocks.setdefault(match.seed, count + 1) if match.seed else count + 1
        count = max(count, block)
        records.append({**like(match.seats, match.points), "seed": block})
        if match.seed:
            records[-1]["notes"] = {"seed": match.seed}
    return records, False


def _lines(records: Iterable[Record]) -> bytes:
    @lru_cache(_FORMS_KEPT)
    def after_seed(first: str, second: str, *points: float) -> bytes:
        return dump_json(imported_record(0, (first, second), points)).partition(b",")[2]

    written = io.BytesIO()
    for one in records:
        if "notes" in one:
            written.write(dump_json(one))
        else:
            written.write(b'{"seed":%d,' % one["seed"] + after_seed(*one["seats"], *one["points"]))
    return written.getvalue()


def _unseen_game(title: str) -> GameEntry:
    return {
        "id": "imported:results",
        "title": title,
        "outcome": "points",
        "seats": ["A", "B"],
        "observation": [],
        "actions": {"kind": "discrete", "sizes": [1]},
        "cap": 0,
        "opening": 0,
    }

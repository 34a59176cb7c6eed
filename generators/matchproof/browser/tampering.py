"""Forges a study in memory, so that a visitor can watch the checks catch it."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from matchproof.errors import InputError
from matchproof.players.kind import cost_of
from matchproof.store.formats import CATALOG, MATCHES, PROTOCOL, SIGNATURE, SUMS, Protocol, Record
from matchproof.store.parsing import MAX_FILE_BYTES, dump_json
from matchproof.store.records import UNPLAYED, describe, slot_of
from matchproof.store.sources import Source
from matchproof.store.sums import parse_sums, sha256, study_prefix

_MODEL = ("path", "model", "preprocessing")
_NO_STYLE = (*_MODEL, "name", "method", "run", "step", "declared", "labels")


@dataclass
class Forgery:
    """A source in which some of one study's files are replaced."""

    genuine: Source
    folder: str
    changed: dict[str, bytes | None] = field(default_factory=dict)

    async def read(self, path: str, limit: int) -> bytes | None:
        return self.changed[path] if path in self.changed else await self.genuine.read(path, limit)

    def list_files(self, folder: str) -> list[str] | None:
        return self.genuine.list_files(folder)

    async def own(self, name: str) -> bytes:
        data = await self.read(f"{self.folder}/{name}", MAX_FILE_BYTES)
        if data is None:
            raise InputError(f"{self.folder}/{name} is missing.")
        return data

    def replace(self, name: str, data: bytes | None) -> None:
        self.changed[f"{self.folder}/{name}"] = data

    async def rehash(self, name: str, data: bytes) -> None:
        """Replace a file and its line of SHA256SUMS. A forger cannot sign, so drops that."""
        old, new = sha256(await self.own(name)), sha256(data)
        self.replace(SUMS, (await self.own(SUMS)).replace(old.encode(), new.encode()))
        self.replace(SIGNATURE, None)
        self.replace(name, data)


class Tampered(NamedTuple):
    source: Source
    words: str
    match: int | None = None
    """One in which the forgery shows, which a sample must not miss."""


class Swap(NamedTuple):
    players: tuple[str, str]
    match: int


async def tampered(source: Source, folder: str, how: str) -> Tampered:
    """`how` is "record", "rehashed" or "models"."""
    forgery = Forgery(source, folder)
    lines = (await forgery.own(MATCHES)).splitlines(keepends=True)
    if how == "models":
        return await _swap_models(forgery, [*map(json.loads, lines)])
    # The catalog quotes its matches, so a change to one shows even where no estimate moves.
    listed = CATALOG.encode() in await forgery.own(SUMS)
    quoted = json.loads(await forgery.own(CATALOG))["matches"] if listed else []
    at = quoted[0]["match"] if quoted else 0
    change = _change_a_record(lines, at)
    if how == "record":
        forgery.replace(MATCHES, b"".join(lines))
        return Tampered(forgery, change)
    await forgery.rehash(MATCHES, b"".join(lines))
    return Tampered(forgery, f"{change} The hashes were recomputed to match.")


def find_swap(protocol: Protocol, records: Sequence[Record]) -> Swap | None:
    """Two models that the records show to play differently, all else being equal."""
    styles = {
        entry["name"]: dump_json(
            [item for item in sorted(entry.items()) if item[0] not in _NO_STYLE]
        )
        for entry in protocol["players"]
        if "model" in entry and not cost_of(entry, protocol["game"]).searching
    }
    first: dict[object, tuple[str, str]] = {}
    for match, record in enumerate(records):
        seed, seats, setups = slot_of(record)
        for seat, name in enumerate(seats):
            if name not in styles or record["ending"] in UNPLAYED:
                continue
            # With two players only, the same seed seats each in the other's place.
            rivals = [(*seats[:seat], None, *seats[seat + 1 :]), frozenset(seats)]
            for among in rivals:
                place = (seed, setups, seat, styles[name], among)
                other, actions = first.setdefault(place, (name, record["actions"]))
                if other != name and actions != record["actions"]:
                    return Swap((other, name), match)
    return None


def _change_a_record(lines: list[bytes], at: int) -> str:
    record: Record = json.loads(lines[at])
    before, points = _score(record), record["points"]
    seat = int(record.get("result") == 1)
    points[seat] = max(points) + 1
    if "result" in record:
        record["result"] = 1 - seat
    lines[at] = dump_json(record)
    return (
        f"The match of {describe(slot_of(record))} was changed from {before} to {_score(record)}."
    )


def _score(record: Record) -> str:
    return "–".join(f"{points:g}" for points in record["points"])


async def _swap_models(forgery: Forgery, records: Sequence[Record]) -> Tampered:
    genuine = await forgery.own(PROTOCOL)
    protocol = json.loads(genuine)
    swap = find_swap(protocol, records)
    if swap is None:
        raise InputError("No two models of this study are seen to play differently.")
    one, other = (dict(entry) for entry in protocol["players"] if entry["name"] in swap.players)
    # A greedy twin of either goes with it.
    for entry in protocol["players"]:
        for own, theirs in ((one, other), (other, one)):
            if entry.get("path") == own["path"]:
                entry.pop("preprocessing", None)
                entry |= {key: theirs[key] for key in _MODEL if key in theirs}
                break
    forged = dump_json(protocol)
    hashes = parse_sums(await forgery.own(SUMS))
    prefix = study_prefix(hashes)
    for name in (path.removeprefix(prefix) for path in hashes if path.startswith(prefix)):
        if name.endswith(".json") and name != PROTOCOL:
            data = await forgery.own(name)
            await forgery.rehash(
                name, data.replace(sha256(genuine).encode(), sha256(forged).encode())
            )
    await forgery.rehash(PROTOCOL, forged)
    words = f"The models of {' and '.join(swap.players)} were swapped, and every hash recomputed."
    return Tampered(forgery, words, swap.match)

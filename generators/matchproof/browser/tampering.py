"""Forges a study in memory, so that a visitor can watch the checks catch it."""

import json
from dataclasses import dataclass, field

from matchproof.errors import InputError
from matchproof.players.kind import kind_of
from matchproof.store.formats import MATCHES, PROTOCOL, SIGNATURE, SUMS, Protocol, Record
from matchproof.store.parsing import MAX_FILE_BYTES, dump_json
from matchproof.store.records import UNPLAYED, describe, slot_of
from matchproof.store.sources import Source
from matchproof.store.sums import parse_sums, sha256, study_prefix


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


async def tampered(source: Source, folder: str, how: str) -> tuple[Source, str]:
    """`how` is "record", "rehashed" or "models". Gives the forgery, and it in words."""
    forgery = Forgery(source, folder)
    if how == "models":
        return forgery, await _pass_models_on(forgery)
    records, change = _change_a_record(await forgery.own(MATCHES))
    if how == "record":
        forgery.replace(MATCHES, records)
        return forgery, change
    await forgery.rehash(MATCHES, records)
    return forgery, f"{change} The hashes were recomputed to match."


def _change_a_record(data: bytes) -> tuple[bytes, str]:
    lines = data.splitlines(keepends=True)
    at = next(at for at, line in enumerate(lines) if json.loads(line)["ending"] not in UNPLAYED)
    record: Record = json.loads(lines[at])
    before, points = _score(record), record["points"]
    seat = int(record.get("result") == 1)
    points[seat] = max(points) + 1
    if "result" in record:
        record["result"] = 1 - seat
    lines[at] = dump_json(record)
    where = f"Line {at + 1} of {MATCHES}, {describe(slot_of(record))},"
    return b"".join(lines), f"{where} was changed from {before} to {_score(record)}."


def _score(record: Record) -> str:
    return "–".join(f"{points:g}" for points in record["points"])


async def _pass_models_on(forgery: Forgery) -> str:
    genuine = await forgery.own(PROTOCOL)
    protocol: Protocol = json.loads(genuine)
    players = [entry for entry in protocol["players"] if kind_of(entry).trained]
    models = [(entry["path"], entry["model"]) for entry in players]
    for entry, (path, model) in zip(players, models[1:] + models[:1], strict=True):
        entry["path"], entry["model"] = path, model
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
    return (
        f"Each of the {len(players)} models was credited with another's matches, and every hash "
        "was recomputed to match."
    )

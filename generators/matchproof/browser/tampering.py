"""Forges a study in memory, so that a visitor can watch the checks catch it.

A suite or a promotion has no matches of its own, so one of the studies under it is forged.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from matchproof.errors import InputError
from matchproof.kinds.suite.design import SCORES, ScoreFile
from matchproof.players.kind import cost_of
from matchproof.store.formats import (
    CATALOG,
    MATCHES,
    PROTOCOL,
    SIGNATURE,
    SUMS,
    Protocol,
    Record,
    private_players,
)
from matchproof.store.parsing import MAX_FILE_BYTES, dump_json
from matchproof.store.records import UNPLAYED, describe, slot_of
from matchproof.store.sources import Source
from matchproof.store.sums import parse_sums, sha256, study_prefix

_MODEL = ("path", "model", "preprocessing")
_NO_STYLE = (*_MODEL, "name", "method", "run", "step", "declared", "labels")


@dataclass
class Forgery:
    """A source in which some files are replaced."""

    genuine: Source
    folder: str
    """The study that is to be checked."""
    changed: dict[str, bytes | None] = field(default_factory=dict)

    async def read(self, path: str, limit: int) -> bytes | None:
        return self.changed[path] if path in self.changed else await self.genuine.read(path, limit)

    def list_files(self, folder: str) -> list[str] | None:
        return self.genuine.list_files(folder)

    async def require(self, path: str) -> bytes:
        data = await self.read(path, MAX_FILE_BYTES)
        if data is None:
            raise InputError(f"{path} is missing.")
        return data

    async def files_of(self, folder: str) -> list[str]:
        """A study's own hashed files, by path from its folder."""
        hashes = parse_sums(await self.require(f"{folder}/{SUMS}"))
        prefix = study_prefix(hashes)
        return [path.removeprefix(prefix) for path in hashes if path.startswith(prefix)]

    async def replace_and_rehash(self, folder: str, name: str, data: bytes) -> None:
        """Replace a file, then its hash in each file that quotes it, then those files' hashes."""
        texts = {f"{folder}/{name}": await self.require(f"{folder}/{name}")}
        for study in {folder, self.folder}:
            quoting = [one for one in await self.files_of(study) if one.endswith(".json")]
            for path in (f"{study}/{one}" for one in (*quoting, SUMS)):
                texts[path] = await self.require(path)
            # A forger cannot sign.
            self.changed[f"{study}/{SIGNATURE}"] = None

        def replace(path: str, new: bytes) -> None:
            before, after = sha256(texts[path]).encode(), sha256(new).encode()
            texts[path] = self.changed[path] = new
            for other in texts:
                if before in texts[other]:
                    replace(other, texts[other].replace(before, after))

        replace(f"{folder}/{name}", data)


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
    targets = [folder]
    if not {MATCHES, SCORES} & {*await forgery.files_of(folder)}:
        targets = [*json.loads(await forgery.require(f"{folder}/{PROTOCOL}"))["uses"]]
    if how == "models":
        return await _swap_models(forgery, targets)
    name, data, words = await _change_a_result(forgery, targets[0])
    if targets[0] != folder:
        words = f"{targets[0]}: {words}"
    if how == "record":
        forgery.changed[f"{targets[0]}/{name}"] = data
        return Tampered(forgery, words)
    await forgery.replace_and_rehash(targets[0], name, data)
    return Tampered(forgery, f"{words} The hashes were recomputed to match.")


def find_swap(protocol: Protocol, records: Sequence[Record]) -> Swap | None:
    """Two models that the records show to play differently, all else being equal."""
    # A model that fails in another's match would stop the check, and so show nothing.
    failing = {
        name
        for record in records
        for name, fault in zip(record["seats"], record.get("forfeits", ()), strict=False)
        if fault
    }
    styles = {
        entry["name"]: dump_json(
            [item for item in sorted(entry.items()) if item[0] not in _NO_STYLE]
        )
        for entry in protocol["players"]
        if "model" in entry and not cost_of(entry, protocol["game"]).searching
        if entry["name"] not in failing and entry not in private_players(protocol)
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


async def _change_a_result(forgery: Forgery, folder: str) -> tuple[str, bytes, str]:
    """The name of the file to replace, its new bytes, and the change in words."""
    files = await forgery.files_of(folder)
    if SCORES in files:
        scores: ScoreFile = json.loads(await forgery.require(f"{folder}/{SCORES}"))
        words = _raise_a_score(scores)
        return SCORES, dump_json(scores), words
    lines = (await forgery.require(f"{folder}/{MATCHES}")).splitlines(keepends=True)
    # The catalog quotes its matches, so a change to one shows even where no estimate moves.
    quoted = []
    if CATALOG in files:
        quoted = json.loads(await forgery.require(f"{folder}/{CATALOG}"))["matches"]
    words = _change_a_record(lines, quoted[0]["match"] if quoted else 0)
    return MATCHES, b"".join(lines), words


def _raise_a_score(file: ScoreFile) -> str:
    # A run counts by its last step.
    row = max(file["scores"], key=lambda row: row["step"] or 0)
    on_task = [other["score"] for other in file["scores"] if other["task"] == row["task"]]
    before, row["score"] = row["score"], 2 * max(on_task) - min(on_task) + 1
    return (
        f"The score of {row['method']} on {row['task']}, in run {row['run']}, was changed from "
        f"{before:g} to {row['score']:g}."
    )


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


async def _swap_models(forgery: Forgery, folders: Sequence[str]) -> Tampered:
    for folder in folders:
        if MATCHES not in await forgery.files_of(folder):
            continue
        protocol = json.loads(await forgery.require(f"{folder}/{PROTOCOL}"))
        lines = (await forgery.require(f"{folder}/{MATCHES}")).splitlines()
        if swap := find_swap(protocol, [*map(json.loads, lines)]):
            _exchange(protocol["players"], swap.players)
            await forgery.replace_and_rehash(folder, PROTOCOL, dump_json(protocol))
            names = " and ".join(swap.players)
            words = f"The models of {names} were swapped, and every hash recomputed."
            where = "" if folder == forgery.folder else f"{folder}: "
            return Tampered(forgery, where + words, swap.match)
    raise InputError("No two models of this study are seen to play differently.")


def _exchange(players: Sequence[dict[str, Any]], names: tuple[str, str]) -> None:
    one, other = (dict(entry) for entry in players if entry["name"] in names)
    # A greedy twin of either goes with it.
    for entry in players:
        for own, theirs in ((one, other), (other, one)):
            if entry.get("path") == own["path"]:
                entry.pop("preprocessing", None)
                entry |= {key: theirs[key] for key in _MODEL if key in theirs}
                break

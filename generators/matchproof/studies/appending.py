"""Appends rounds to a study's files, at a cost that hardly depends on what they hold already."""

import hashlib
import json
from array import array
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, cast

from matchproof.engine.play import Engine
from matchproof.errors import InputError
from matchproof.players.entries import PlayerEntry
from matchproof.store.formats import (
    MATCHES,
    SIGNATURE,
    STATES,
    SUMS,
    UNHASHED,
    Protocol,
    Record,
    published_files,
)
from matchproof.store.growth import grow_files
from matchproof.store.parsing import MAX_FILE_BYTES, dump_json, parse_json
from matchproof.store.records import Played
from matchproof.store.sums import format_sums, sha256
from matchproof.store.workspace import Workspace
from matchproof.studies.evidence import StudyFiles, annotated_records, derived_files, log_files
from matchproof.studies.history import state_line
from matchproof.studies.kind import Kind
from matchproof.studies.stored import StoredStudy

_LISTS = ("seats", "points", "decisions", "setups", "forfeits")
_VALUES = ("seed", "result", "steps", "actions")
_BYTES_AT_ONCE = 1 << 20


def reusable_models(protocol: Protocol) -> dict[str, PlayerEntry]:
    """The entries of stored models, by path, which need no new inspection when a league grows.

    A model that is entered twice is left out, since its path does not say which entry is meant.
    """
    models = [entry for entry in protocol["players"] if "model" in entry]
    uses = Counter(entry["path"] for entry in models)
    return {entry["path"]: entry for entry in models if uses[entry["path"]] == 1}


class KnownRecords:
    """What an analysis needs of each stored record. It reads only lines that it has not seen."""

    def __init__(self) -> None:
        self._forget()

    def _forget(self) -> None:
        self.records: list[Record] = []
        self.hash = hashlib.sha256()
        self._starts = array("q", [0])
        self._shared: dict[object, Any] = {}

    @property
    def size(self) -> int:
        return self._starts[-1]

    def catch_up(self, study: StoredStudy) -> None:
        path = study.folder / MATCHES
        size = path.stat().st_size
        for _ in range(2):
            with path.open("rb") as file:
                file.seek(self.size)
                with_rest = self.hash.copy()
                while data := file.read(_BYTES_AT_ONCE):
                    with_rest.update(data)
                if with_rest.hexdigest() == study.hashes.get(MATCHES) and file.tell() == size:
                    file.seek(self.size)
                    while lines := file.readlines(_BYTES_AT_ONCE):
                        self.add(lines)
                    return
            self._forget()
        raise study.damaged(MATCHES, f"is not the file that {SUMS} lists")

    def add(self, lines: Sequence[bytes]) -> None:
        shared = self._shared.setdefault
        for line, record in zip(lines, json.loads(b"[%b]" % b",".join(lines)), strict=True):
            slim = {key: record[key] for key in _VALUES if key in record}
            slim["ending"] = shared(record["ending"], record["ending"])
            for key in _LISTS:
                if key in record:
                    slim[key] = shared(tuple(record[key]), record[key])
            self.records.append(cast(Record, slim))
            self._starts.append(self._starts[-1] + len(line))
            self.hash.update(line)

    def stored_line(self, study: StoredStudy, line: int) -> Record:
        with (study.folder / MATCHES).open("rb") as file:
            file.seek(self._starts[line])
            return cast(Record, parse_json(file.readline()))


class Addition:
    """New matches, and the files that follow from them. Nothing is written before `store`."""

    def __init__(
        self,
        kind: Kind,
        protocol: Protocol,
        digest: str,
        engine: Engine,
        played: Sequence[Played],
        study: StoredStudy,
        known: KnownRecords,
    ) -> None:
        self._protocol, self._study, self._known = protocol, study, known
        self._first = first = len(known.records)
        records = annotated_records(kind, protocol, engine, played)
        self._new = [
            Played(*pair) for pair in zip(records, (m.stream for m in played), strict=True)
        ]
        lines = [dump_json(match.record) for match in self._new]
        known.add(lines)
        if known.size > MAX_FILE_BYTES:
            raise InputError(
                f"{MATCHES} would be over the limit of {MAX_FILE_BYTES >> 20} MB, so nobody could "
                "verify it. Start another study."
            )
        self._appended = {MATCHES: b"".join(lines), **dict(log_files(protocol, self._new, first))}
        self._appended[STATES] = state_line(study, protocol)
        self.derived: StudyFiles = derived_files(
            kind,
            protocol,
            digest,
            engine,
            known.records,
            self._match,
            partial(_trace, study, digest),
        )

    def store(self, workspace: Workspace, prefix: str, files: Mapping[str, bytes]) -> None:
        """Append the new matches to the study's files. `files` are those that are written
        afresh."""
        study = self._study
        own = {name: study.hashes[name] for name in study.hashes if not name.startswith("traces/")}
        own[MATCHES] = self._known.hash.hexdigest()
        for name in self._appended.keys() - {MATCHES}:
            if name not in own and (study.folder / name).exists():
                raise study.damaged(name, f"is not listed in {SUMS}")
            own[name] = sha256((study.read(name) if name in own else b"") + self._appended[name])
        own |= {name: sha256(data) for name, data in files.items() if name not in UNHASHED}
        hashes = published_files(self._protocol) | {f"{prefix}/{name}": own[name] for name in own}
        replaced = {**files, SUMS: format_sums(hashes)}
        gone = [*sorted(study.hashes.keys() - own.keys()), SIGNATURE]
        grow_files(study.folder, workspace.growth, self._appended, replaced, gone)

    def _match(self, line: int) -> Played:
        if line >= self._first:
            return self._new[line - self._first]
        stream = self._study.stream(line, self._first)
        return Played(self._known.stored_line(self._study, line), stream)


def _trace(study: StoredStudy, digest: str, name: str) -> bytes | None:
    """A match that stays in the catalog has the same trace, under the new protocol's hash."""
    if name not in study.hashes:
        return None
    return study.read(name).replace(study.digest.encode(), digest.encode(), 1)

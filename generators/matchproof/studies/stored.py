"""Reads one's own evidence from disk, checking each file's hash but re-deriving nothing."""

import contextlib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from matchproof.errors import InputError
from matchproof.store.action_logs import inflate_logs, log_file, split_streams
from matchproof.store.files import project_root, read_file, read_json
from matchproof.store.formats import ANALYSIS, MATCHES, PROTOCOL, SETTINGS, SUMS, Protocol, Record
from matchproof.store.parsing import MAX_FILE_BYTES, FormatError, parse_json
from matchproof.store.records import Played
from matchproof.store.schema import require_schema
from matchproof.store.sums import MAX_SUMS_BYTES, parse_sums, sha256, study_prefix
from matchproof.studies.settings import MAX_SETTINGS_BYTES, parse_settings


def study_folder(path: str | Path) -> Path:
    """Takes the folder, or a file in it."""
    given = Path(path).resolve()
    return given.parent if given.name in (SETTINGS, PROTOCOL, SUMS) else given


def read_settings(folder: Path, label: str) -> dict[str, Any]:
    """The folder's study.toml, as it is now. `label` names it in messages."""
    return parse_settings(read_file(folder / SETTINGS, MAX_SETTINGS_BYTES, label), label)


def stored_in(folder: Path) -> "StoredStudy | None":
    """The evidence in the folder, if its protocol can be read."""
    with contextlib.suppress(InputError):
        if (study := StoredStudy(folder)).protocol:
            return study
    return None


@dataclass(frozen=True)
class StoredStudy:
    folder: Path

    @cached_property
    def root(self) -> Path:
        return project_root(self.folder)

    @cached_property
    def hashes(self) -> dict[str, str]:
        """The listed hash of each of the study's own files, by path from its folder."""
        if not (self.folder / SUMS).is_file():
            raise InputError(f"{self.folder} holds no evidence. Make it with `matchproof run`.")
        try:
            listed = parse_sums(read_file(self.folder / SUMS, MAX_SUMS_BYTES))
            prefix = study_prefix(listed)
        except FormatError as error:
            raise self.damaged(SUMS, str(error)) from None
        own = (path for path in listed if path.startswith(prefix))
        return {path.removeprefix(prefix): listed[path] for path in own}

    @property
    def digest(self) -> str:
        return self.hashes[PROTOCOL]

    def read(self, name: str) -> bytes:
        expected = self.hashes.get(name)
        data = read_file(self.folder / name, MAX_FILE_BYTES)
        if sha256(data) != expected:
            raise self.damaged(name, f"is not the file that {SUMS} lists")
        return data

    @cached_property
    def protocol(self) -> Protocol:
        if (self.folder / PROTOCOL).is_file():
            # A newer format may lay out its hashes differently, so it is refused first.
            protocol: Protocol = read_json(self.folder / PROTOCOL, "protocol")
        self.read(PROTOCOL)
        return protocol

    @cached_property
    def analysis(self) -> Any:
        self.read(ANALYSIS)
        return read_json(self.folder / ANALYSIS, f"{self.protocol['kind']}.analysis")

    @cached_property
    def records(self) -> list[Record]:
        try:
            records = [parse_json(line) for line in self.read(MATCHES).splitlines()]
        except FormatError as error:
            raise self.damaged(MATCHES, str(error)) from None
        for record in records:
            require_schema("record", record, str(self.folder / MATCHES))
        return records

    def played(self) -> list[Played]:
        firsts = range(0, len(self.records), self.protocol["logs_per_file"])
        streams = [stream for first in firsts for stream in self._streams(first, len(self.records))]
        return [Played(*pair) for pair in zip(self.records, streams, strict=True)]

    def logs(self, match: int) -> list[bytes]:
        stream = self.stream(match, len(self.records))
        try:
            return inflate_logs(self.protocol["game"], self.records[match], stream)
        except FormatError as error:
            raise self.damaged(log_file(self.protocol, match), str(error)) from None

    def stream(self, match: int, matches: int) -> bytes:
        """One match's compressed action logs. `matches` is how many matches the study has."""
        place = match % self.protocol["logs_per_file"]
        return self._streams(match - place, matches)[place]

    def _streams(self, first: int, matches: int) -> list[bytes]:
        name = log_file(self.protocol, first)
        count = min(self.protocol["logs_per_file"], matches - first)
        try:
            return split_streams(self.read(name), count)
        except FormatError as error:
            raise self.damaged(name, str(error)) from None

    def damaged(self, name: str, cause: str) -> InputError:
        return InputError(
            f"{self.folder / name} {cause}. `matchproof verify` says what changed; restore it, or "
            "run the study again."
        )

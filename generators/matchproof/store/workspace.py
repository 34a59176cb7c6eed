"""Where a run keeps its work until the evidence is whole: `.run/STUDY` beside the study."""

import contextlib
import logging
import re
import shutil
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import filelock

from matchproof.errors import InputError
from matchproof.store.action_logs import join_streams, split_streams
from matchproof.store.files import make_ignored_folder, write_file
from matchproof.store.formats import PROTOCOL, SETTINGS, SIGNATURE, SUMS, UNHASHED, Protocol
from matchproof.store.growth import finish_growth
from matchproof.store.ownership import require_room, sealed_files
from matchproof.store.parsing import dump_json, parse_json
from matchproof.store.records import Played
from matchproof.store.sums import format_sums, same_text, sha256

_log = logging.getLogger(__name__)
# Digits of a hash in a name. Windows allows a path 260 characters.
_SHORT = 12
_MATCHES_FILE = re.compile("[0-9a-f]+")


class Workspace:
    def __init__(self, study: Path) -> None:
        self.study = study
        self._folder = study.parent / ".run" / study.name
        self._draft, self._ready = self._folder / "draft", self._folder / "ready"
        self._journal, self.growth = self._folder / "journal", self._folder / "growth"
        self._outdated = self._folder / "outdated.json"

    def exists(self) -> bool:
        return self._folder.exists()

    @contextlib.contextmanager
    def locked(self, wait: bool = False) -> Iterator[None]:
        make_ignored_folder(self._folder.parent)
        lock = filelock.FileLock(self._folder.parent / f"{self.study.name}.lock", blocking=wait)
        try:
            lock.acquire()
        except filelock.Timeout:
            raise InputError(
                f"Another run is working on {self.study.name}. Wait for it to end, or stop it."
            ) from None
        try:
            self._take_up_older()
            self._install()
            finish_growth(self.study, self.growth)
            yield
        finally:
            lock.release()

    def freeze(self, protocol: bytes, settings: bytes) -> None:
        """Opens the journal in which this protocol's matches are kept as they finish."""
        require_room(self.study, {SETTINGS: settings, PROTOCOL: protocol})
        self._journal = self._folder / "journal" / sha256(protocol)[:_SHORT]
        write_file(self._journal / PROTOCOL, protocol)

    def forget_matches(self) -> None:
        for file in self._journal.iterdir():
            if file.name != PROTOCOL:
                file.unlink()

    def keep(self, matches: Sequence[Played]) -> None:
        body = dump_json([[match.record, match.trouble, match.thinking] for match in matches])
        body += join_streams([match.stream for match in matches])
        self.keep_work(sha256(body)[:_SHORT], body)

    def journals(self) -> Iterator[tuple[Protocol, list[Played]]]:
        """The protocol of each run that was interrupted here, and the matches that it finished."""
        for frozen in sorted(self._folder.glob(f"journal/*/{PROTOCOL}")):
            matches = []
            for file in sorted(frozen.parent.iterdir()):
                if _MATCHES_FILE.fullmatch(file.name) and (body := _read_checked(file)):
                    head, _, tail = body.partition(b"\n")
                    rows = parse_json(head)
                    for row, stream in zip(rows, split_streams(tail, len(rows)), strict=True):
                        matches.append(Played(row[0], stream, *row[1:]))
            yield parse_json(frozen.read_bytes()), matches

    def interrupted(self) -> list[Protocol]:
        """The protocols of the runs that were interrupted here, the latest first."""
        files = self._folder.glob(f"journal/*/{PROTOCOL}")
        latest_first = sorted(files, key=lambda file: -file.stat().st_mtime_ns)
        return [parse_json(file.read_bytes()) for file in latest_first]

    def keep_work(self, name: str, data: bytes) -> None:
        """Saves any result that only this protocol's run can use."""
        write_file(self._journal / name, sha256(data).encode() + data)

    def kept_work(self, name: str) -> bytes | None:
        return _read_checked(file) if (file := self._journal / name).exists() else None

    def seal(
        self, prefix: str, files: Iterable[tuple[str, bytes]], outside: dict[str, str]
    ) -> None:
        """Write the files with their SHA256SUMS, then put them in place of any earlier evidence.

        `prefix` is the study's path from the root, and `outside` has the hashes of models and code.
        """
        for leftover in (self._draft, self._ready):
            shutil.rmtree(leftover, ignore_errors=True)
        self._outdated.unlink(missing_ok=True)
        written, hashes = dict(files), dict(outside)
        require_room(self.study, written)
        for name, data in written.items():
            write_file(self._draft / name, data)
            if name not in UNHASHED:
                hashes[f"{prefix}/{name}"] = sha256(data)
        write_file(self._draft / SUMS, format_sums(hashes))
        self._draft.rename(self._ready)
        self._install()

    def clear(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)

    def _install(self) -> None:
        """Moves the sealed files in one by one, so that the user's own stay where they are.

        SUMS comes last, so the next run can finish from any point.
        """
        if not (self._ready / SUMS).exists():
            return
        files = (path for path in self._ready.rglob("*") if path.is_file())
        names = {path.relative_to(self._ready).as_posix() for path in files}
        if not self._outdated.exists():
            write_file(self._outdated, dump_json(self._prepare(names)))
        for name in parse_json(self._outdated.read_bytes()):
            (self.study / name).unlink(missing_ok=True)
            if "/" in name:
                # It stays if anything is left in it.
                with contextlib.suppress(OSError):
                    (self.study / name).parent.rmdir()
        if SETTINGS in names:
            self._keep_edited_settings()
        for name in sorted(names, key=lambda name: (name == SUMS, name)):
            (self.study / name).parent.mkdir(parents=True, exist_ok=True)
            (self._ready / name).replace(self.study / name)
        self._outdated.unlink()

    def _prepare(self, names: set[str]) -> list[str]:
        """Saves edits to the earlier evidence. Returns its files that `names` do not replace."""
        sealed = sealed_files(self.study)
        for name, digest in sealed.items():
            if (file := self.study / name).is_file() and not same_text(file.read_bytes(), digest):
                _log.warning(f"{file} had been changed. That version is in {self._save(file)}.")
        outdated = sorted(sealed.keys() - names)
        sums = self.study / SUMS
        if sums.exists() and sums.read_bytes() != (self._ready / SUMS).read_bytes():
            outdated.append(SIGNATURE)
        return outdated

    def _keep_edited_settings(self) -> None:
        file = self.study / SETTINGS
        if file.exists() and file.read_bytes() != (self._ready / SETTINGS).read_bytes():
            _log.warning(
                f"{SETTINGS} was edited during the run, and the evidence holds the one that was "
                f"played. Your edit is in {self._save(file)}: to play it, move it over {file} and "
                "run again."
            )

    def _save(self, file: Path) -> Path:
        """Copies an edited file to a place beside the study's folder."""
        data = file.read_bytes()
        kept = self.study.with_name(f"{self.study.name}.edited-{sha256(data)[:8]}{file.suffix}")
        write_file(kept, data)
        return kept

    def _take_up_older(self) -> None:
        """What a run of 0.1.0 left: evidence that it had moved aside."""
        if (previous := self._folder / "previous").exists() and not self.study.exists():
            previous.rename(self.study)


def _read_checked(file: Path) -> bytes | None:
    """What follows the hash at the start of a journal's file, unless it is damaged."""
    data = file.read_bytes()
    return data[64:] if data[:64] == sha256(data[64:]).encode() else None

"""Where a run keeps its work until the evidence is whole: `.run/STUDY` beside the study."""

import contextlib
import logging
import shutil
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import filelock

from matchproof.errors import InputError
from matchproof.store.action_logs import join_streams, split_streams
from matchproof.store.files import write_file
from matchproof.store.formats import PROTOCOL, SETTINGS, SIGNATURE, SUMS, UNHASHED
from matchproof.store.growth import finish_growth
from matchproof.store.parsing import FormatError, dump_json, parse_json
from matchproof.store.records import Played
from matchproof.store.sums import format_sums, parse_sums, sha256, study_prefix

_log = logging.getLogger(__name__)
# Digits of a hash in a name. Windows allows a path 260 characters.
_SHORT = 12


class Workspace:
    def __init__(self, study: Path) -> None:
        self.study = study
        self._folder = study.parent / ".run" / study.name
        self._draft, self._ready = self._folder / "draft", self._folder / "ready"
        self._journal, self.growth = self._folder / "journal", self._folder / "growth"
        self._settings: bytes | None = None

    def exists(self) -> bool:
        return self._folder.exists()

    @contextlib.contextmanager
    def locked(self, wait: bool = False) -> Iterator[None]:
        self._folder.parent.mkdir(exist_ok=True)
        if not (ignore := self._folder.parent / ".gitignore").exists():
            write_file(ignore, b"*\n")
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
        """Matches played under any other protocol are kept apart, and never mixed in."""
        self._settings = settings
        self._journal = self._folder / "journal" / sha256(protocol)[:_SHORT]
        write_file(self._journal / PROTOCOL, protocol)

    def forget_matches(self) -> None:
        for shard in self._journal.iterdir():
            if shard.name != PROTOCOL:
                shard.unlink()

    def frozen(self) -> list[bytes]:
        """The protocols of the runs that were interrupted here."""
        return [path.read_bytes() for path in sorted(self._folder.glob(f"journal/*/{PROTOCOL}"))]

    def keep(self, key: str, matches: Sequence[Played]) -> None:
        body = dump_json([[match.record, match.trouble, match.thinking] for match in matches])
        body += join_streams([match.stream for match in matches])
        write_file(self._journal / key[:_SHORT], sha256(body).encode() + body)

    def kept(self, key: str) -> list[Played] | None:
        try:
            data = (self._journal / key[:_SHORT]).read_bytes()
        except FileNotFoundError:
            return None
        if data[:64] != sha256(data[64:]).encode():
            return None
        head, _, tail = data[64:].partition(b"\n")
        rows = parse_json(head)
        streams = split_streams(tail, len(rows))
        return [Played(row[0], stream, *row[1:]) for row, stream in zip(rows, streams, strict=True)]

    def seal(
        self, prefix: str, files: Iterable[tuple[str, bytes]], outside: dict[str, str]
    ) -> None:
        """Write the files with their SHA256SUMS, then put them in place of any earlier evidence.

        `prefix` is the study's path from the root, and `outside` has the hashes of models and code.
        """
        for leftover in (self._draft, self._ready):
            shutil.rmtree(leftover, ignore_errors=True)
        hashes = dict(outside)
        for name, data in files:
            write_file(self._draft / name, data)
            if name not in UNHASHED:
                hashes[f"{prefix}/{name}"] = sha256(data)
        sums = format_sums(hashes)
        write_file(self._draft / SUMS, sums)
        self._keep_edit()
        if (self.study / SUMS).exists():
            self._carry_over(sums)
        self._draft.rename(self._ready)
        self._install()

    def clear(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)

    def _install(self) -> None:
        """Entry by entry, since Windows cannot rename a folder that somebody's shell is in.

        SUMS is the last to go and the last to come, so the next run can finish from any point.
        """
        if not (self._ready / SUMS).exists():
            return
        self.study.mkdir(exist_ok=True)
        with contextlib.suppress(FileNotFoundError):
            (self._ready / SETTINGS).replace(self.study / SETTINGS)
        if (self.study / SUMS).exists():
            for entry in _sums_last(self.study):
                if entry.name != SETTINGS:
                    _remove(entry)
        for entry in _sums_last(self._ready):
            _remove(self.study / entry.name)
            entry.replace(self.study / entry.name)

    def _take_up_older(self) -> None:
        """What a run of 0.1.0 left: evidence that it had moved aside, and names in full."""
        if (previous := self._folder / "previous").exists() and not self.study.exists():
            previous.rename(self.study)
        for pattern in ("journal/*/", "journal/"):
            for path in sorted(self._folder.glob(pattern + "?" * 64)):
                if not (short := path.with_name(path.name[:_SHORT])).exists():
                    path.rename(short)

    def _keep_edit(self) -> None:
        """Evidence holds the study.toml that was played, and no other file may lie in it."""
        file = self.study / SETTINGS
        if self._settings is None or not file.exists():
            return
        if (edited := file.read_bytes()) != self._settings:
            kept = self.study.with_name(f"{self.study.name}.edited-{sha256(edited)[:8]}.toml")
            write_file(kept, edited)
            _log.warning(
                f"{SETTINGS} was edited during the run, and the evidence holds the one that was "
                f"played. Your edit is in {kept}: to play it, move it over {file} and run again."
            )

    def _carry_over(self, sums: bytes) -> None:
        """Keep the user's own files, and a signature that still holds."""
        earlier = (self.study / SUMS).read_bytes()
        try:
            listed = parse_sums(earlier.replace(b"\r\n", b"\n"))
            prefix = study_prefix(listed)
            ours = {path.removeprefix(prefix) for path in listed}
        except FormatError:
            ours = set()
        if earlier != sums:
            ours.add(SIGNATURE)
        for path in self.study.rglob("*"):
            name = path.relative_to(self.study).as_posix()
            if path.is_file() and name not in ours and not (self._draft / name).exists():
                write_file(self._draft / name, path.read_bytes())


def _sums_last(folder: Path) -> list[Path]:
    return sorted(folder.iterdir(), key=lambda entry: entry.name == SUMS)


def _remove(entry: Path) -> None:
    if entry.is_dir() and not entry.is_symlink():
        shutil.rmtree(entry)
    else:
        entry.unlink(missing_ok=True)

"""Runs a study: freezes its protocol, plays the matches that it lacks, and seals the evidence."""

import contextlib
import logging
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from matchproof.engine.match import Slot
from matchproof.engine.workers.executor import Executor
from matchproof.errors import InputError
from matchproof.store.cloning import warn_of_clones
from matchproof.store.files import (
    canonical_json,
    path_from_root,
    project_root,
    read_file,
)
from matchproof.store.formats import (
    FORMAT,
    MATCHES,
    PROTOCOL,
    RUN,
    SETTINGS,
    SIGNATURE,
    SUMS,
    Protocol,
    Refusal,
    outside_files,
    played_elsewhere,
    published_files,
)
from matchproof.store.parsing import size_limit
from matchproof.store.records import Played, total_thinking
from matchproof.store.sums import sha256
from matchproof.store.workspace import Workspace
from matchproof.studies import reuse
from matchproof.studies.appending import Addition, KnownRecords, reusable_models
from matchproof.studies.forfeits import forfeit_messages
from matchproof.studies.freeze import freeze, parts_of
from matchproof.studies.history import differences, repeats, states_for, with_first_players
from matchproof.studies.identity import field_changes, game_change
from matchproof.studies.kind import FindKind, Kind
from matchproof.studies.labels import declared_role
from matchproof.studies.named import list_published
from matchproof.studies.refusals import FailedEntriesError
from matchproof.studies.rounds import StudyRun, checked_matches, make_evidence
from matchproof.studies.run_file import run_file
from matchproof.studies.secret import secret_of
from matchproof.studies.seeds import MUST_BE_FRESH, open_study
from matchproof.studies.settings import MAX_SETTINGS_BYTES, parse_settings
from matchproof.studies.stored import StoredStudy, stored_in

_log = logging.getLogger(__name__)


def run(
    find_kind: FindKind,
    folder: Path,
    executor: Executor | None,
    extend: bool = False,
    overwrite: bool = False,
    known: KnownRecords | None = None,
    close: bool = False,
) -> StoredStudy:
    """Writes the evidence for a folder's study.toml. A finished, unchanged study is left alone.

    `extend` keeps every stored match that is still scheduled, and `overwrite` keeps none. Whoever
    keeps a study growing passes the same `known` each time, and waits for other runs.
    `close` plays a study with entrants anew, and marks its standings as final.
    """
    overwrite = close or (overwrite and not extend)
    _Runner(find_kind, folder, executor, extend, overwrite, known, close).run()
    return StoredStudy(folder)


@dataclass
class _Runner:
    find_kind: FindKind
    folder: Path
    executor: Executor | None
    extend: bool
    overwrite: bool
    known: KnownRecords | None = None
    close: bool = False
    failed: Sequence[Refusal] = ()
    """The entries that have failed a match in this run."""
    used_by: str | None = None
    """The study that this one is run for. An unchanged part is not played again to overwrite it."""
    started: float = field(default_factory=time.monotonic)
    stored: StoredStudy | None = None
    """The evidence that the folder holds, once it is locked."""

    def run(self) -> None:
        if not (self.workspace.exists() or (self.folder / SETTINGS).is_file()):
            self._require_imported()
        with self.workspace.locked(wait=self.known is not None):
            self.stored = stored_in(self.folder)
            if self.stored and _is_imported(self.stored):
                self._update_import(self.stored)
                return None
            self._run_parts()
            while True:
                try:
                    return self._bring_up_to_date()
                except FailedEntriesError as error:
                    # The journal keeps the others' matches, so none is played twice.
                    self.failed = [*self.failed, *error.refusals(self.root, self.settings)]

    def _bring_up_to_date(self) -> None:
        # The first look needs no protocol, and so loads no game and no player.
        if self._is_finished() or self._is_finished(protocol := self._freeze()):
            self._leave_alone()
            return
        if self.used_by:
            _log.info("Running %s", self.prefix)
        if not self._append_arrivals(protocol):
            self._play_and_seal(self._gather_matches(protocol))

    @cached_property
    def workspace(self) -> Workspace:
        return Workspace(self.folder)

    @cached_property
    def root(self) -> Path:
        return project_root(self.folder)

    @cached_property
    def prefix(self) -> str:
        return path_from_root(self.root, self.folder)

    @property
    def label(self) -> str:
        return f"{self.prefix}/{SETTINGS}"

    @cached_property
    def written(self) -> bytes:
        return read_file(self.folder / SETTINGS, MAX_SETTINGS_BYTES, self.label)

    @cached_property
    def settings(self) -> Mapping[str, Any]:
        return parse_settings(self.written, self.label)

    def _require_imported(self) -> None:
        stored = stored_in(self.folder)
        if not (stored and _is_imported(stored)):
            raise InputError(
                f"There is no {SETTINGS} in {self.folder}. Name a study's folder, such as "
                "evidence/main, or start a project with `matchproof init`."
            )

    def _update_import(self, stored: StoredStudy) -> None:
        """Imported results have no study.toml and nothing to play, but can be analysed again."""
        if not (self.extend and self._is_outdated(stored)):
            _log.info("%s was imported, so there is nothing to play.", self.folder.name)
            self._offer_update(stored)
            return
        kind = self.find_kind(stored.protocol["kind"])
        today: Protocol = {**stored.protocol, "format": FORMAT}
        today["analysis_version"] = kind.analysis.versions[-1]
        job = StudyRun(kind, today, self.root, None, self.workspace, stored=stored)
        files = {
            **make_evidence(job).files,
            PROTOCOL: canonical_json(today),
            **states_for(stored, today),
        }
        self._seal(job, files | {RUN: run_file(self.started, stored, {}, played=False)})
        self.workspace.clear()

    def _run_parts(self) -> None:
        """Plays a suite's tasks. To extend a study, it also updates the others that it rests on."""
        if self.used_by and "game" not in self.settings and "kind" in self.settings:
            raise InputError(
                f"{self.prefix} has no game, so it cannot be a task. Remove it from tasks."
            )
        tasks = parts_of(self.find_kind, self.settings, self.root, self.label)
        if self.prefix in tasks:
            raise InputError(f"{self.label} names itself as a task. Remove it from tasks.")
        parts = [task for task in tasks if (self.root / task / SETTINGS).is_file()]
        for used in self.stored.protocol.get("uses", ()) if self.stored and self.extend else ():
            study = stored_in(self.root / used)
            if used not in parts and study and self._is_outdated(study):
                parts.append(used)
        for part in parts:
            now = time.monotonic()
            replace(
                self, folder=self.root / part, known=None, used_by=self.prefix, started=now
            ).run()

    def _is_outdated(self, study: StoredStudy) -> bool:
        protocol = study.protocol
        newest = FORMAT, self.find_kind(protocol["kind"]).analysis.versions[-1]
        return (protocol["format"], protocol["analysis_version"]) < newest

    def _is_finished(self, protocol: Protocol | None = None) -> bool:
        """Whether there is nothing to write. With no protocol to compare, it may miss that."""
        stored = self.stored
        if not stored or (self.overwrite and not self.used_by):
            return False
        if self.extend and self._is_outdated(stored):
            return False
        if protocol is None:
            same = reuse.has_same_inputs(stored, self.settings)
        else:
            # A study whose parts were brought up to date must name their new hashes.
            same = (
                stored.protocol.get("uses") == protocol.get("uses")
                and not reuse.changed_files(self.root, stored.protocol.get("sources", {}))
                and not self._differences(stored, protocol)
            )
        return same and reuse.is_intact(stored, self.written)

    def _leave_alone(self) -> None:
        if self.stored and not (self.used_by or self.known):
            _log.info(
                "%s is finished and unchanged, so it was left as it is. To play it again, "
                "add --overwrite.",
                self.prefix,
            )
            self._offer_update(self.stored)

    def _offer_update(self, stored: StoredStudy) -> None:
        if self._is_outdated(stored):
            _log.info(
                "It has an earlier format or analysis. --extend brings it up to date, and plays "
                "nothing."
            )

    def _freeze(self) -> Protocol:
        stored = None if self.overwrite else self.stored
        freeze_settings = partial(
            freeze, self.find_kind, self.settings, self.root, self.label, failed=self.failed
        )
        if stored is None:
            protocol = freeze_settings(secret=self._unpublished_secret())
            return {**protocol, "closed": True} if self.close else protocol
        earlier, reusable = stored.protocol, {}
        unedited = stored.hashes.get(SETTINGS) == sha256(self.written)
        if unedited and self.find_kind(earlier["kind"]).design.grows:
            reusable = reusable_models(earlier)
        protocol = freeze_settings(
            earlier=earlier, reusable=reusable, secret=self._unpublished_secret()
        )
        reuse.carry_findings(self.root, earlier, protocol)
        if "extends" in earlier:
            protocol["extends"] = list(earlier["extends"])
        if "closed" in earlier:
            self._require_no_late_entry(earlier, protocol)
            protocol["closed"] = True
        return protocol

    def _require_no_late_entry(self, closed: Protocol, protocol: Protocol) -> None:
        changes = field_changes(closed, protocol)
        if late := [*changes.added, *changes.replaced]:
            raise InputError(
                f"{self.prefix} is closed, and these are new or have changed since: "
                f"{', '.join(late)}. Undo that, or play everyone again: `matchproof close "
                f"{self.prefix}` gives new final standings, and --overwrite provisional ones."
            )

    def _unpublished_secret(self) -> str | None:
        """That of an interrupted run, whose matches can be resumed only with it."""
        published = secret_of(self.stored.protocol) if self.stored else None
        drawn = map(secret_of, self.workspace.interrupted())
        return next((secret for secret in drawn if secret not in (None, published)), None)

    def _differences(self, stored: StoredStudy, protocol: Protocol) -> list[str]:
        return differences(self.find_kind, self.root, stored.protocol, protocol)

    def _append_arrivals(self, protocol: Protocol) -> bool:
        """If a study has only grown, plays its newcomers and appends their matches to its files."""
        stored, kind = self.stored, self.find_kind(protocol["kind"])
        if not (stored and kind.design.grows and self.executor) or self.overwrite:
            return False
        count = len(stored.protocol["players"])
        if with_first_players(protocol, count) != stored.protocol or not reuse.is_complete(stored):
            return False
        if protocol == stored.protocol and stored.hashes[SETTINGS] == sha256(self.written):
            # Only damage leaves such a study unfinished, and appending does not mend that.
            return False
        known = self.known or KnownRecords()
        known.catch_up(stored)
        job = replace(self._job(kind, protocol), before=known.records)
        self._start(job, outside_files(stored.protocol))
        names = {name for one in job.first_rounds for slot in one for name in slot.seats}
        playing = [entry for entry in protocol["players"] if entry["name"] in names]
        with (
            self._watching(outside_files({**protocol, "players": playing})),
            checked_matches(job) as (played, engine),
        ):
            if with_first_players(protocol, count) != stored.protocol:
                # An earlier player turned out not to repeat, so its entry must be written again.
                return False
            frozen = canonical_json(protocol)
            addition = Addition(kind, protocol, sha256(frozen), engine, played, stored, known)
        if (self.folder / SETTINGS).read_bytes() != self.written:
            raise InputError(f"{self.label} was edited during the run. Run it again.")
        files = {SETTINGS: self.written, PROTOCOL: frozen, **addition.derived.files}
        _require_readable(files)
        errors = forfeit_messages(self.root, protocol, played, stored)
        files[RUN] = run_file(self.started, stored, total_thinking(played), errors=errors)
        addition.store(self.workspace, self.prefix, files)
        self.workspace.clear()
        return True

    def _job(self, kind: Kind, protocol: Protocol) -> StudyRun:
        resumed = reuse.interrupted_matches(self.workspace, self.root, protocol)
        return StudyRun(kind, protocol, self.root, self.executor, self.workspace, resumed=resumed)

    def _gather_matches(self, protocol: Protocol) -> StudyRun:
        """Takes the stored matches that the run may keep. Refuses to replace evidence unasked."""
        stored, kind = self.stored, self.find_kind(protocol["kind"])
        job = self._job(kind, protocol)
        if self.overwrite:
            return job
        if stored is None:
            self._require_no_evidence(protocol)
            return job
        count = len(stored.protocol["players"])
        start = with_first_players(protocol, count) if kind.design.grows else protocol
        if changed := self._differences(stored, start):
            return replace(job, kept=self._extend(stored, job, changed))
        kept = self._undamaged_matches(stored, protocol)
        if reuse.is_complete(stored) or not repeats(protocol):
            return replace(job, kept=kept, stored=stored)
        # Its other matches then get the batches, and so the bytes, of an undisturbed run.
        return replace(job, resumed={**job.resumed, **kept}, stored=stored)

    def _require_no_evidence(self, protocol: Protocol) -> None:
        if (self.folder / SUMS).exists():
            try:
                _ = StoredStudy(self.folder).protocol
            except InputError as error:
                raise InputError(f"{error}\nTo replace it, add --overwrite.") from None
        if (self.folder / MATCHES).exists() and not repeats(protocol):
            raise _irreplaceable(f"{self.prefix} holds {MATCHES} but no {SUMS}.")

    def _extend(self, stored: StoredStudy, job: StudyRun, changed: list[str]) -> dict[Slot, Played]:
        """Gives the matches to keep, and notes in the job's protocol what it changes."""
        has_matches, cause = MATCHES in stored.hashes, None
        if {"kind", "origin"} & {*changed}:
            cause = "its kind changed"
        elif has_matches:
            cause = game_change(stored.protocol, job.protocol)
        refusal = (
            f"{self.prefix} holds evidence of a different protocol (changed: {', '.join(changed)})."
        )
        if cause:
            raise InputError(
                f"{refusal} It cannot be extended: {cause}. Undo that change, add --overwrite to "
                "replace it, or put this study.toml in a new folder."
            )
        changes = field_changes(stored.protocol, job.protocol)
        losses = [f"{name} changed" for name in changes.replaced]
        losses += [f"{name} is gone" for name in changes.withdrawn]
        if not self.extend:
            raise InputError(
                f"{refusal}{_sentence(losses)} Add --extend to keep the matches that are still "
                "scheduled and play the others, or --overwrite to replace it, or put this "
                "study.toml in a new folder."
            )
        if not has_matches:
            return {}
        kept = reuse.stored_matches(stored, job.protocol)
        extension = reuse.describe_extension(job.kind, stored, job.protocol, kept)
        job.protocol.setdefault("extends", []).append(extension)
        if dropped := extension.get("dropped_matches"):
            _log.info(f"Discarding {dropped:,} of the stored matches.{_sentence(losses)}")
        return kept

    def _undamaged_matches(self, stored: StoredStudy, protocol: Protocol) -> dict[Slot, Played]:
        if MATCHES not in stored.hashes:
            return {}
        try:
            stored.played()
        except InputError as error:
            if repeats(protocol):
                return {}
            raise _irreplaceable(str(error)) from None
        return reuse.stored_matches(stored, protocol)

    def _start(self, job: StudyRun, published: Mapping[str, str]) -> None:
        """Opens the seeds and the journal. `published` are files that were announced before."""
        # A schedule that is refused must use up no seeds.
        _ = job.first_rounds
        protocol, stored = job.protocol, self.stored
        if not job.before or declared_role(protocol.get("declared", {})) in MUST_BE_FRESH:
            same = stored and not self._differences(stored, protocol)
            formerly = stored.digest if stored and same else None
            resuming = self.workspace.exists() or bool(same and not self.overwrite)
            takes_over = job.kind.design.takes_over_seeds
            open_study(self.root, self.prefix, protocol, resuming, formerly, takes_over)
        list_published(self.root, published_files(protocol).keys() - published.keys(), self.label)
        self.workspace.freeze(canonical_json(protocol), self.written)

    def _play_and_seal(self, job: StudyRun) -> None:
        protocol, same = job.protocol, job.stored
        warn_of_clones(self.root, [self.label, *outside_files(protocol)])
        self._start(job, {})
        with self._watching(outside_files(protocol)):
            evidence = make_evidence(job)
        incomplete = bool(evidence.analysis.get("left_out"))
        if incomplete and self.executor and self.stored and reuse.is_complete(self.stored):
            raise InputError(
                f"Some matches failed, so the earlier evidence in {self.prefix} was left as it is. "
                "Mend the cause and run again, or replace it all the same with --partial."
            )
        files = {SETTINGS: self.written, PROTOCOL: canonical_json(protocol), **evidence.files}
        if same:
            files |= states_for(same, protocol)
        played = not (same and job.kept and len(job.kept) == evidence.analysis["matches"])
        earlier = self.stored if job.kept else None
        errors = forfeit_messages(self.root, protocol, evidence.forfeited, earlier)
        files[RUN] = run_file(self.started, earlier, evidence.thinking, played, errors)
        self._seal(job, files)
        if not incomplete:
            self.workspace.clear()

    def _seal(self, job: StudyRun, files: Mapping[str, bytes]) -> None:
        _require_readable(files)
        updated = job.stored and self._is_outdated(job.stored)
        signed = (self.folder / SIGNATURE).exists()
        self.workspace.seal(self.prefix, files.items(), published_files(job.protocol))
        if signed and not (self.folder / SIGNATURE).exists():
            _log.warning("The signature was of its earlier files. Sign %s again.", self.prefix)
        if job.stored and updated:
            _log.info(
                "%s is up to date. `verify --expect` also takes its earlier hash, %s.",
                *(self.prefix, job.stored.digest[:12]),
            )
            self._name_dependants(job.stored.digest)

    def _name_dependants(self, digest: str) -> None:
        for folder in sorted(path.parent for path in self.folder.parent.glob(f"*/{SUMS}")):
            other, name = stored_in(folder), folder.relative_to(self.root).as_posix()
            if other and digest in other.protocol.get("uses", {}).values() and name != self.used_by:
                _log.warning("%s rests on it. Next: matchproof run %s --extend", name, name)

    @contextlib.contextmanager
    def _watching(self, files: Mapping[str, str]) -> Iterator[None]:
        """Refuses matches that were played while one of these files changed."""
        try:
            yield
        except Exception:
            # A file that changed is then the likely cause, and the one to name.
            self._require_unchanged(files)
            raise
        self._require_unchanged(files)

    def _require_unchanged(self, files: Mapping[str, str]) -> None:
        if not (changed := reuse.changed_files(self.root, files)):
            return
        # A model is checked as it is opened, but Python may import a file at any time.
        if code := any(path.endswith(".py") for path in changed):
            self.workspace.forget_matches()
        raise InputError(
            f"{', '.join(changed)} changed during the run, so no evidence was written. Run again "
            "to play what is there now"
            + ("." if code else ", or first put it back: the matches that it finished are kept.")
        )


def _sentence(clauses: Sequence[str]) -> str:
    """The first few, after a space; or nothing."""
    more = f", and so on for {len(clauses) - 5:,} more" if clauses[5:] else ""
    return f" The player {', '.join(clauses[:5])}{more}." if clauses else ""


def _is_imported(study: StoredStudy) -> bool:
    return played_elsewhere(study.protocol) and not (study.folder / SETTINGS).is_file()


def _irreplaceable(trouble: str) -> InputError:
    return InputError(
        f"{trouble}\nThis study's matches cannot be repeated, so they are replaced only if you "
        "add --overwrite."
    )


def _require_readable(files: Mapping[str, bytes]) -> None:
    for name, data in files.items():
        if len(data) > (limit := size_limit(name)):
            raise InputError(
                f"{name} would be over the limit of {limit >> 20} MB, so nobody could verify it. "
                "Use fewer players, opponents or seeds."
            )

"""From the players that a user names to the entries that a protocol freezes."""

import logging
import posixpath
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import cast

from matchproof.bounds import MAX_PLAYERS
from matchproof.engine.canary import probe_questions
from matchproof.engine.workers.confinement import CannotConfineError, require_confinement
from matchproof.errors import InputError, suggest
from matchproof.games.contract import Game, Setup
from matchproof.games.seats import game_at
from matchproof.games.user_code import source_hashes
from matchproof.players.entries import (
    Declared,
    Mode,
    ModelEntry,
    PlayerEntry,
    PlayerRequest,
    PlayerSettings,
    only,
    player_files,
)
from matchproof.players.kind import misnaming, player_kinds
from matchproof.players.player import Question
from matchproof.players.preprocessing import own_space, requested_steps
from matchproof.store.files import path_from_root, read_file
from matchproof.store.formats import Manifest, Protocol, Refusal
from matchproof.store.manifest import manifest_entry, read_manifest
from matchproof.store.parsing import MAX_FILE_BYTES
from matchproof.store.sums import sha256
from matchproof.studies.model_cost import require_affordable_model
from matchproof.studies.named import matching_files
from matchproof.studies.own_files import own_files
from matchproof.studies.patterns import expand, file_and_attribute, parse_player
from matchproof.studies.refusals import (
    refuse,
    require_fit_to_enter,
    require_harmless_model,
    standing_refusal,
)
from matchproof.studies.secret import draw_secret
from matchproof.studies.submissions import (
    ENTRANT_MOVE_SECONDS,
    Submission,
    request_key,
    submissions_by_request,
    takes_entrants,
)
from matchproof.studies.trials import (
    declared_files,
    explain_withheld,
    file_hashes,
    require_loading,
    try_player,
    withhold,
)

_log = logging.getLogger(__name__)


@dataclass
class StudyPlanner:
    """The `Planner` that kinds of study are given, and the `Intake` that kinds of player are."""

    root: Path
    game: Game
    setups: list[Setup]
    mode: Mode | None = None
    stored: bool = True
    """Unless the protocol will be evidence, files may lie anywhere and names may repeat."""
    move_seconds: float | None = None
    memory_mb: int = 2048
    secret: str = field(default_factory=draw_secret)
    """What the study's secret will be, if it needs one."""
    seeds: list[int] = field(default_factory=list)
    uses: dict[str, str] = field(default_factory=dict)
    sources: dict[str, str] = field(default_factory=dict)
    named: Collection[str] = ()
    """Files that may be hashed even if git ignores them or they look like credentials."""
    players: dict[str, PlayerEntry] = field(default_factory=dict)
    played: Sequence[PlayerEntry] = ()
    earlier: Protocol | None = None
    reusable: Mapping[str, PlayerEntry] = field(default_factory=dict)
    """By path, models that these same settings entered before. They are not inspected again."""
    submissions: Mapping[str, list[Submission]] = field(default_factory=dict)
    """What the study's patterns for entrants found, by `request_key`."""
    failed: Sequence[Refusal] = ()
    """Entries that are known to fail a match. They stay out unless their files have changed."""
    refused: list[Refusal] = field(default_factory=list)
    """The entries that were left out so far."""
    seat: int = 0
    _entrants: dict[str, str] = field(default_factory=dict)
    """Each entrant's own folder or file, by its path. A pattern for entrants is a key as well."""
    _manifests: dict[Path, Manifest | None] = field(default_factory=dict)

    def enter(self, requests: Sequence[PlayerRequest]) -> list[PlayerEntry]:
        wanted = [one for request in requests for one in self._wanted(parse_player(request))]
        if len(self.players) + len(wanted) > MAX_PLAYERS:
            raise InputError(f"A study may have {MAX_PLAYERS:,} players at most. Name fewer.")
        return [self.admit(entry) for entry in map(self._enter_one, wanted) if entry]

    @property
    def has_entrants(self) -> bool:
        """A pattern for entrants counts even before it matches any."""
        return bool(self._entrants) or any("entrant" in one for one in self.players.values())

    def at_seat(self, seat: int) -> "StudyPlanner":
        """Enters players for seats like this one, and keeps them apart until they are admitted."""
        return replace(self, game=game_at(self.game, seat), players={}, seat=seat)

    def add_code(self, file: str) -> str:
        path = self.locate(file.replace("\\", "/"))
        hashes = source_hashes(self.root, path)
        if self.stored and (private := withhold(self.root, hashes, {path, *self.named})):
            raise InputError(f"Nobody else could run {path}. {explain_withheld(private)}.")
        self.sources |= hashes
        return path

    def code_hashes(self, request: PlayerSettings) -> dict[str, str]:
        file = self.locate(request["player"].rpartition(":")[0])
        among = None
        if request.get("entrant") and request.get("confined", True):
            granted = matching_files(self.root, request.get("files", ()))
            among = {*self._entrant_files(request), *granted}
        return source_hashes(self.root, file, among)

    def _entrant_files(self, request: PlayerSettings) -> set[str]:
        """What an entrant's entry is made of, by the paths that the protocol will give."""
        path, _, attribute = request["player"].rpartition(":")
        own = {*map(self.locate, own_files(self.root, path, self._entrants.get(path, path)))}
        file = self.locate(path)
        for stored in (one for one in self.played if "code" in one and "secret" not in one):
            # An entry that played before entrants had folders keeps the files that it had then.
            held = {name for name in player_files(stored) if (self.root / name).is_file()}
            if stored["code"]["reference"] == f"{file}:{attribute}" and (
                stored["code"]["sources"].get(file) == sha256(self.read(file, MAX_FILE_BYTES))
            ):
                return held if stored["code"].get("trial") == "repeats" else held | own
        return own

    @cached_property
    def questions(self) -> list[Question]:
        return probe_questions(self.game, self.setups)

    def enter_submission(self, submission: Submission) -> PlayerEntry:
        """Checks someone else's entry, without adding it to the protocol."""
        if submission.lacks:
            raise InputError(submission.lacks)
        self._entrants[submission.file] = submission.place
        own_files(self.root, submission.file, submission.place)
        if submission.file.lower().endswith(".onnx"):
            listed = self.listed(submission.file) if submission.place != submission.file else None
            require_harmless_model(self.root, submission.file, listed[1] if listed else None)
            self._try_model(submission.file)
        entry = self._reuse(submission.request) or self._resolve(submission.request)
        # The analysis groups players by these, so an entrant's manifest has no say in them.
        if submission.place != submission.file:
            unasked = {"method", "run", "step"} - submission.request.keys()
            entry = cast(PlayerEntry, only(entry, entry.keys() - unasked))
        if self.stored:
            require_fit_to_enter(self.root, entry)
        return entry

    def _try_model(self, path: str) -> None:
        """One that has played in this study has shown its cost, and keeps its place."""
        digest = sha256(self.read(path, MAX_FILE_BYTES))
        if not any("model" in one and one["model"]["sha256"] == digest for one in self.played):
            seconds = self.move_seconds or ENTRANT_MOVE_SECONDS
            require_affordable_model(self.root, path, seconds, self.memory_mb)

    def _wanted(self, request: PlayerSettings) -> Sequence[PlayerSettings | Submission]:
        if not takes_entrants(self.root, request, self.played):
            return expand(self.root, request)
        known = self.submissions.get(request_key(request))
        if known is None:
            known = submissions_by_request(self.root, [[request]])[request_key(request)]
        # Unless another pattern found an entry, this one is probably mistyped.
        if not any(one.is_handed_in for own in (known, *self.submissions.values()) for one in own):
            expand(self.root, request)
        pattern = file_and_attribute(request)[0]
        self._entrants.setdefault(pattern, pattern)
        return known

    def _enter_one(self, wanted: PlayerSettings | Submission) -> PlayerEntry | None:
        """None for a bad entry, which is left out so that it costs nobody else anything."""
        if not isinstance(wanted, Submission):
            return self._reuse(wanted) or self._resolve(wanted)
        if not self.stored:
            return self.enter_submission(wanted)
        refusal = standing_refusal(self.root, wanted, self.failed)
        try:
            if not refusal:
                return self.enter_submission(wanted)
        except CannotConfineError:
            raise
        except Exception as error:
            refusal = refuse(self.root, wanted, error, self.seat, self.earlier)
        if refusal not in self.refused:
            _log.warning("%s is left out. %s", refusal["name"], refusal["reason"])
            self.refused.append(refusal)
        return None

    def admit(self, entry: PlayerEntry) -> PlayerEntry:
        name = entry["name"]
        if objection := misnaming(entry):
            raise InputError(f"{objection} Correct the number after the @, or leave it out.")
        if name in self.players and self.stored:
            raise InputError(
                f'Two players have the name "{name}". Remove the duplicate, or rename one: '
                '{ player = "…", name = "…" }.'
            )
        for number in range(2, len(self.players) + 2):
            if entry["name"] in self.players:
                entry["name"] = f"{name} ({number})"
        self.players[entry["name"]] = entry
        return entry

    def _reuse(self, settings: PlayerSettings) -> PlayerEntry | None:
        if not (entry := self.reusable.get(posixpath.normpath(settings["player"]))):
            return None
        file, model = self.root / entry["path"], entry["model"]
        if not file.is_file() or file.stat().st_size != model["bytes"]:
            return None
        listed = self.listed(entry["path"])
        digest = listed[1]["sha256"] if listed else sha256(file.read_bytes())
        return entry.copy() if digest == model["sha256"] else None

    def _resolve(self, settings: PlayerSettings) -> PlayerEntry:
        text = settings["player"]
        kind = next(kind for kind in player_kinds().values() if kind.claims(settings))
        for key, value in settings.get("parameters", {}).items():
            if kind.takes_parameters and not kind.runs_own_code and type(value) not in (int, float):
                raise InputError(f"The {key} of {text} is {value!r:.40}. Give a number.")
        entry = kind.enter(settings, self)
        if "parameters" in settings and not kind.takes_parameters:
            key = next(iter(settings["parameters"]), "parameters")
            known = PlayerSettings.__annotations__.keys() - {"player", "parameters"}
            raise InputError(f'{text} has no option "{key}". {suggest(key, known)}')
        if "files" in settings and not kind.runs_own_code:
            raise InputError(
                f"{text} reads no files. Remove them, or give them to a Python player."
            )
        if "repeatable" in settings and not kind.runs_own_code:
            raise InputError(
                f"{text} takes no `repeatable`: only a Python player can be excused from the "
                "audit. Remove it."
            )
        if "confined" in settings and not kind.runs_own_code:
            raise InputError(f"{text} runs no Python of its own, so remove its `confined`.")
        if settings.get("entrant"):
            entry["entrant"], entry["secret"] = True, self.secret
        if "preprocessing" not in entry and (
            steps := requested_steps(settings, self.game.entry, {})
        ):
            if not kind.takes_preprocessing:
                raise InputError(f"{text} is built in, and takes no preprocessing. Remove it.")
            entry["preprocessing"] = steps
        keys = ("name", "temperature", "epsilon", "commit", *Declared.__annotations__)
        entry.update(cast(PlayerEntry, only(settings, keys)))
        space = own_space(self.game.entry, entry.get("preprocessing", {}))
        if entry.get("epsilon") and space["kind"] == "box":
            raise InputError(f"{text} has an epsilon, but its actions are continuous. Remove it.")
        if "temperature" in entry and entry["mode"] == "greedy":
            raise InputError(
                f'{text} has a temperature, but plays greedily. Remove it, or set mode = "sampled".'
            )
        if kind.runs_own_code:
            self._try(entry, settings)
        return entry

    def _try(self, entry: PlayerEntry, settings: PlayerSettings) -> None:
        if self.move_seconds:
            entry["code"]["move_seconds"] = self.move_seconds
        code = entry["code"]
        files = declared_files(self.root, settings.get("files", ()))
        if "entrant" in entry:
            files |= file_hashes(self.root, self._entrant_files(settings) - code["sources"].keys())
        if files:
            entry["files"] = files
        if settings.get("confined", "entrant" in entry):
            require_confinement(entry["name"], self.root)
            code["confined"] = {"memory_mb": self.memory_mb}
        if not settings.get("repeatable", True):
            code["trial"] = "declared"
        if self.stored:
            named = {code["reference"].rpartition(":")[0], *self.named}
            try_player(self.root, entry, self.game, self.setups, self.sources, named)
        else:
            require_loading(self.root, entry, self.game)

    def locate(self, path: str) -> str:
        return path_from_root(self.root, path) if self.stored else path

    def read(self, path: str, limit: int) -> bytes:
        return read_file(self.root / path, limit, path)

    def listed(self, path: str) -> tuple[str, ModelEntry] | None:
        file = self.root / path
        if file.parent not in self._manifests:
            self._manifests[file.parent] = read_manifest(file.parent)
        return manifest_entry(self._manifests[file.parent], file.name)

"""From the players that a user names to the entries that a protocol freezes."""

import glob
import posixpath
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, cast

from matchproof.bounds import MAX_PLAYERS
from matchproof.engine.canary import probe_questions
from matchproof.engine.workers.confinement import require_confinement
from matchproof.errors import InputError, suggest
from matchproof.games.contract import Game, Setup
from matchproof.games.seats import game_at
from matchproof.games.user_code import source_hashes, split_reference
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
from matchproof.store.formats import Manifest, Protocol
from matchproof.store.manifest import manifest_entry, read_manifest
from matchproof.store.parsing import MAX_FILE_BYTES
from matchproof.store.schema import require_schema
from matchproof.store.sums import sha256
from matchproof.studies.named import matching_files
from matchproof.studies.own_files import WILDCARD, own_files, own_places
from matchproof.studies.secret import draw_secret
from matchproof.studies.trials import (
    declared_files,
    explain_withheld,
    file_hashes,
    require_loading,
    try_player,
    withhold,
)

_OPTIONS = re.compile(r"(.+):((?:\w+|inputs\.\w+)=[^:]*)")


def parse_player(request: PlayerRequest) -> PlayerSettings:
    """Text is PLAYER or PLAYER:key=value,key=value, where other keys are its parameters."""
    if not isinstance(request, str):
        return request
    match = _OPTIONS.fullmatch(request.strip())
    settings: dict[str, Any] = {"player": match[1] if match else request.strip()}
    for option in re.split(r",(?!\s*\d+\s*(?:,|$))", match[2]) if match else ():
        key, _, text = (piece.strip() for piece in option.partition("="))
        value = (
            text
            if key in ("name", "method", "run", "output_name", "value_name")
            else _literal(text)
        )
        if key in ("axes", "shape"):
            settings[key] = [*map(_literal, text.split(","))]
        elif key.startswith("inputs."):
            settings.setdefault("inputs", {})[key.removeprefix("inputs.")] = text
        elif key in ("files", "wrappers"):
            settings.setdefault(key, []).append(text)
        elif key in PlayerSettings.__annotations__:
            settings[key] = value
        else:
            settings.setdefault("parameters", {})[key] = value
    require_schema("player", settings, f'The player "{request}"')
    return cast(PlayerSettings, settings)


def _literal(text: str) -> object:
    if re.fullmatch(r"-?\d{1,15}(\.\d*)?([eE]-?\d{1,2})?|-?\.\d+", text):
        return int(text) if text.lstrip("-").isdecimal() else float(text)
    return {"true": True, "false": False}.get(text, text)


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
    _entrants: dict[str, str] = field(default_factory=dict)
    """Each entrant's own folder or file, by its path. A pattern for entrants is a key as well."""
    _manifests: dict[Path, Manifest | None] = field(default_factory=dict)

    def enter(self, requests: Sequence[PlayerRequest]) -> list[PlayerEntry]:
        wanted = [one for request in requests for one in self._expand(parse_player(request))]
        if len(self.players) + len(wanted) > MAX_PLAYERS:
            raise InputError(f"A study may have {MAX_PLAYERS:,} players at most. Name fewer.")
        return [self.admit(self._reuse(one) or self._resolve(one)) for one in wanted]

    @property
    def has_entrants(self) -> bool:
        """A pattern for entrants counts even before it matches any."""
        return bool(self._entrants) or any("entrant" in one for one in self.players.values())

    def at_seat(self, seat: int) -> "StudyPlanner":
        """Enters players for seats like this one, and keeps them apart until they are admitted."""
        return replace(self, game=game_at(self.game, seat), players={})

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

    def _expand(self, settings: PlayerSettings) -> list[PlayerSettings]:
        pattern = settings["player"].replace("\\", "/")
        file, attribute = split_reference(pattern)
        wanted = file or pattern
        if not WILDCARD.search(wanted) or (self.root / wanted).exists():
            return [{**settings, "player": pattern}]
        paths = glob.glob(wanted, root_dir=self.root, recursive=True)  # noqa: PTH207
        if file:
            paths = sorted((Path(path).as_posix() for path in paths), key=_natural)
            if settings.get("entrant", True):
                settings = {**settings, "entrant": True}
                self._entrants |= {file: file, **own_places(file, paths)}
            if not paths or not attribute:
                cause = "names no class or function" if paths else "matches no file"
                raise InputError(
                    f"{pattern} {cause}. Write PATTERN.py:name, starting from the project's root."
                )
            return [
                {"name": _matched(file, path), **settings, "player": path + attribute}
                for path in paths
            ]
        models = [Path(path).as_posix() for path in paths if path.lower().endswith(".onnx")]
        if not models:
            raise InputError(
                f"No ONNX file matches {pattern}. Add models with `matchproof export`, remove the "
                "pattern if you enter none, or correct it: it starts from the project's root."
            )
        return [{**settings, "player": path} for path in sorted(models, key=_natural)]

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


def _matched(pattern: str, path: str) -> str:
    """The folders and file that stand where the pattern has wildcards, whatever else it matches."""
    wanted, parts = Path(pattern).parts, Path(path).with_suffix("").parts
    wild = [at for at, part in enumerate(wanted) if WILDCARD.search(part)]
    return "-".join(parts[wild[0] : len(parts) - len(wanted) + wild[-1] + 1]) or parts[-1]


def _natural(path: str) -> list[str]:
    """Sorts step-2 before step-10."""
    return [piece.zfill(20) if piece.isdecimal() else piece for piece in re.split(r"(\d+)", path)]

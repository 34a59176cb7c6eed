"""From the files that a trainer writes to models in a league's folder, one at a time."""

import hashlib
import logging
import math
import re
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, cast

import tomli_w

from matchproof.api.export import export_models
from matchproof.errors import InputError
from matchproof.export.destination import add_model, present_models
from matchproof.export.finding import find_loaders
from matchproof.export.inbox import PATIENCE_SECONDS, SETTLE_SECONDS, Inbox, Sighting
from matchproof.export.naming import Naming, name_arrival
from matchproof.export.sb3_zoo import read_zoo_checkpoint
from matchproof.players.entries import ModelEntry
from matchproof.progress import without_progress
from matchproof.store.files import path_from_root, project_root, read_file, write_file
from matchproof.store.formats import SETTINGS
from matchproof.store.schema import require_schema
from matchproof.studies.freeze import open_game
from matchproof.studies.kind import ONE_SEAT_SEEDS
from matchproof.studies.patterns import parse_player
from matchproof.studies.settings import MAX_SETTINGS_BYTES, parse_settings

_log = logging.getLogger(__name__)
_OF_GAME = ("game", "arguments", "wrappers", "outcome", "cap")
_FOLDER_OF_MODELS = re.compile(r"([^*?\[]+)/\*\.onnx")
_FIRST_SEEDS = 20
_TRIAL_MATCHES = 2


class CheckpointIntake:
    def __init__(self, study: Path, sources: Sequence[str], options: Mapping[str, Any]) -> None:
        """`options` are those of `export_models`. With a game, they start a league that is new."""
        self._study, self._root, self._options = study, project_root(study), dict(options)
        self._loaders = find_loaders(sources)
        patterns = [source for source in sources if source not in self._loaders]
        if not patterns:
            raise InputError("Say where the checkpoints will be, as in --checkpoints 'runs/*.zip'.")
        if not (study / SETTINGS).exists():
            self._start_league()
        settings = self._read_settings()
        self.folder = self._models_folder(settings, self._options.pop("out", None))
        if "expect_return" not in options:
            # Enough to compare outputs. It is the league that measures play.
            self._options.setdefault("matches", _TRIAL_MATCHES)
        if "seats" in settings:
            self._options.setdefault("seat", settings["seats"][0])
        self._inbox = Inbox(patterns, bool(self._loaders), self.folder)
        self._taken = {one.get("checkpoint") for one in present_models(self.folder).values()}
        self._origins: dict[str, Path] = {}
        self.skipped: dict[str, str] = {}
        """Why, by path."""

    def waiting(self) -> list[Sighting]:
        """In order of step, where their paths give one, and else as they were written."""
        return sorted(self._inbox.waiting(), key=lambda one: (self._step(one), one.stamp[1]))

    def take(self, waiting: Sequence[Sighting]) -> Iterator[str]:
        """Gives the name of each new model, and stops at a file that is worth waiting for."""
        for one in waiting:
            if one.lain(SETTLE_SECONDS) and (name := self._attempt(one)):
                yield name
            if not one.done and one.holds_up:
                return

    def skip_model(self, name: str, reason: str) -> None:
        self._skip(self._origins.get(name, Path(name)), reason)

    def _skip(self, path: Path, reason: str) -> None:
        self.skipped[str(path)] = reason
        _log.warning("Skipped %s. %s", path, reason)

    def _attempt(self, one: Sighting) -> str | None:
        # Asked first, so that no file is given up on for a try that began while it was young.
        last_try = one.lain(PATIENCE_SECONDS)
        try:
            name = self._export(one)
        except (InputError, OSError) as error:
            if last_try and one.unchanged:
                one.done = True
                self._skip(one.path, str(error))
            return None
        if one.done:
            self.skipped.pop(str(one.path), None)
        return name

    def _export(self, one: Sighting) -> str | None:
        with one.path.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()
        if digest in self._taken:
            one.done = True
            return None
        options = {**self._options, "name": "model", "study": self._study}
        with tempfile.TemporaryDirectory() as spare, without_progress():
            result = export_models(*self._loaders, one.path, out=spare, **options)
            if not result.ok:
                returned = result["models"][0]["mean_return"]
                raise InputError(f"Its return, {returned:.4g}, is far below --expect-return.")
            entry = present_models(Path(spare))["model"]
            data = Path(spare, entry["file"]).read_bytes()
        if not one.unchanged:
            return None
        naming = self._naming(one, entry.get("step"), present_models(self.folder).values())
        entry.update(cast(Any, {**naming.declared, "checkpoint": digest}))
        name = add_model(self.folder, result["game"], naming.name, entry, data)
        one.done = True
        self._taken.add(digest)
        if name:
            self._origins[name] = one.path
        return name

    def _naming(
        self, one: Sighting, trained_steps: int | None = None, present: Iterable[ModelEntry] = ()
    ) -> Naming:
        options = self._options
        stated = {key: str(one) for key, one in options.items() if key in ("method", "run")}
        zoo = None if self._loaders else read_zoo_checkpoint(one.path)
        pattern, template = options.get("pattern"), options.get("name")
        return name_arrival(
            one.path, one.folders, pattern, template, stated, zoo, trained_steps, present
        )

    def _step(self, one: Sighting) -> float:
        try:
            return self._naming(one).declared.get("step", math.inf)
        except (InputError, OSError):
            return math.inf

    def _start_league(self) -> None:
        options, prefix = self._options, path_from_root(self._root, self._study)
        if "game" not in options:
            raise InputError(
                f"There is no {SETTINGS} in {prefix}. Name a league's folder, or add --game to "
                "start one there."
            )
        out = Path(options.get("out", self._root / "models" / self._study.name)).resolve()
        settings = {
            "kind": "league",
            **{key: options[key] for key in _OF_GAME if key in options},
            **({"seats": [options["seat"]]} if "seat" in options else {}),
            "seeds": _FIRST_SEEDS,
            "players": [f"{path_from_root(self._root, out)}/*.onnx"],
            "baselines": ["random"],
        }
        require_schema("league.settings", settings, "An option")
        if len(open_game(settings, self._root).entry["seats"]) == 1:
            settings["seeds"] = ONE_SEAT_SEEDS
        write_file(self._study / SETTINGS, tomli_w.dumps(settings).encode())
        _log.info("Wrote %s/%s.", prefix, SETTINGS)

    def _read_settings(self) -> dict[str, Any]:
        label = f"{path_from_root(self._root, self._study)}/{SETTINGS}"
        written = read_file(self._study / SETTINGS, MAX_SETTINGS_BYTES, label)
        settings = parse_settings(written, label)
        if str(settings.get("kind")).lower() != "league":
            raise InputError(f'{label} is not a league. Give it kind = "league", or name another.')
        require_schema("league.settings", settings, label)
        for key in _OF_GAME:
            if self._options.pop(key, settings.get(key)) != settings.get(key):
                raise InputError(f"The option {key} is not as {label} has it. Leave it out.")
        open_game(settings, self._root)
        return settings

    def _models_folder(self, settings: Mapping[str, Any], out: str | Path | None) -> Path:
        patterns = (parse_player(one)["player"].replace("\\", "/") for one in settings["players"])
        found = (_FOLDER_OF_MODELS.fullmatch(pattern) for pattern in patterns)
        folders = [(self._root / one[1]).resolve() for one in found if one]
        if out is not None and Path(out).resolve() not in folders:
            raise InputError(
                f'The league would not find models in {out}. Add "{out}/*.onnx" to its players.'
            )
        if out is None and len(folders) != 1:
            raise InputError(
                "The league's players must say where new models go. List one folder, as in "
                f'"models/{self._study.name}/*.onnx"; or, of several, choose one with --out.'
            )
        return folders[0] if out is None else Path(out).resolve()

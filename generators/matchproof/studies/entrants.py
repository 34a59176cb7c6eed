"""From the players that a user names to the entries that a protocol freezes."""

import glob
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, cast

from matchproof.bounds import MAX_PLAYERS
from matchproof.errors import InputError, suggest
from matchproof.games.contract import Game, Setup
from matchproof.games.panel_hooks import panel_hooks
from matchproof.games.user_code import load_attribute, source_hashes
from matchproof.players.entries import Declared, Mode, PlayerEntry, Preprocessing
from matchproof.players.graph import MAX_MODEL_BYTES
from matchproof.players.player import Question
from matchproof.players.preprocessing import check_preprocessing, own_space
from matchproof.store.files import path_from_root, read_file
from matchproof.store.formats import Manifest
from matchproof.store.manifest import manifest_entry, read_manifest
from matchproof.store.schema import require_schema
from matchproof.store.sums import sha256
from matchproof.studies.models import inspect_model, probe_questions
from matchproof.studies.settings import PlayerRequest, PlayerSettings

_OPTIONS = re.compile(r"(.+):(\w+=[^:]*)")
_CHECKPOINTS = (".zip", ".pt", ".pth", ".pkl", ".npz", ".ckpt", ".safetensors")
_WITH_DISTRIBUTION = ("logits", "probabilities", "gaussian", "squashed_gaussian")


def parse_player(request: PlayerRequest) -> PlayerSettings:
    """Text is PLAYER or PLAYER:key=value,key=value, where other keys are a script's parameters."""
    if not isinstance(request, str):
        return request
    match = _OPTIONS.fullmatch(request.strip())
    settings: dict[str, Any] = {"player": match[1] if match else request.strip()}
    for option in match[2].split(",") if match else ():
        key, _, text = (piece.strip() for piece in option.partition("="))
        value = text if key in ("name", "method", "run", "output_name") else _literal(text)
        if key in PlayerSettings.__annotations__:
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
class Entrants:
    """The `Planner` that kinds of study are given."""

    root: Path
    game: Game
    setups: list[Setup]
    mode: Mode | None = None
    stored: bool = True
    """Unless the protocol will be evidence, files may lie anywhere and names may repeat."""
    seeds: list[int] = field(default_factory=list)
    uses: dict[str, str] = field(default_factory=dict)
    sources: dict[str, str] = field(default_factory=dict)
    players: dict[str, PlayerEntry] = field(default_factory=dict)
    _manifests: dict[Path, Manifest | None] = field(default_factory=dict)

    def enter(self, requests: Sequence[PlayerRequest]) -> list[PlayerEntry]:
        wanted = [one for request in requests for one in self._expand(parse_player(request))]
        if len(self.players) + len(wanted) > MAX_PLAYERS:
            raise InputError(f"A study may have {MAX_PLAYERS:,} players at most. Name fewer.")
        return [self.admit(self._resolve(settings)) for settings in wanted]

    def add_code(self, file: str) -> str:
        path = self._path(file.replace("\\", "/"))
        self.sources |= source_hashes(self.root, path)
        return path

    @cached_property
    def _questions(self) -> list[Question]:
        return probe_questions(self.game, self.setups)

    def _expand(self, settings: PlayerSettings) -> list[PlayerSettings]:
        pattern = settings["player"].replace("\\", "/")
        if not re.search(r"[*?[]", pattern) or (self.root / pattern).exists():
            return [{**settings, "player": pattern}]
        paths = glob.glob(pattern, root_dir=self.root, recursive=True)  # noqa: PTH207
        models = [path for path in paths if path.lower().endswith(".onnx")]
        if not models:
            raise InputError(
                f"No ONNX file matches {pattern}. Add models with `matchproof export`, or correct "
                "the pattern: it starts from the project's root."
            )
        return [{**settings, "player": path} for path in sorted(models, key=_natural)]

    def admit(self, entry: PlayerEntry) -> PlayerEntry:
        name = entry["name"]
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

    def _resolve(self, settings: PlayerSettings) -> PlayerEntry:
        text = settings["player"]
        if ".py:" in text:
            entry = self._python(settings)
        elif "." in text or "/" in text:
            entry = self._model(settings)
        else:
            entry = self._builtin(settings)
        if "parameters" in settings and entry["kind"] != "script":
            key = next(iter(settings["parameters"]), "parameters")
            known = PlayerSettings.__annotations__.keys() - {"player", "parameters"}
            raise InputError(f'{text} has no option "{key}". {suggest(key, known)}')
        if "preprocessing" not in entry and (steps := self._steps(settings, {})):
            if entry["kind"] != "python":
                raise InputError(f"{text} is built in, and takes no preprocessing. Remove it.")
            entry["preprocessing"] = steps
        keys = ("name", "temperature", "epsilon", "commit", *Declared.__annotations__)
        entry.update(cast(PlayerEntry, _only(settings, keys)))
        space = own_space(self.game.entry, entry.get("preprocessing", {}))
        if entry.get("epsilon") and space["kind"] == "box":
            raise InputError(f"{text} has an epsilon, but its actions are continuous. Remove it.")
        if "temperature" in entry and entry["mode"] == "greedy":
            raise InputError(
                f'{text} has a temperature, but plays greedily. Remove it, or set mode = "sampled".'
            )
        return entry

    def _steps(self, settings: PlayerSettings, declared: Preprocessing) -> Preprocessing:
        steps = cast(Preprocessing, {**declared, **_only(settings, Preprocessing.__annotations__)})
        check_preprocessing(settings["player"], self.game.entry, steps)
        return steps

    def _path(self, path: str) -> str:
        return path_from_root(self.root, path) if self.stored else path

    def _builtin(self, settings: PlayerSettings) -> PlayerEntry:
        name = settings["player"].lower()
        if name == "random":
            about = "Picks among the legal actions at random."
            return {"name": name, "kind": "random", "mode": "sampled", "about": about}
        scripts = {script.name: script for script in self.game.scripts}
        if any(script.name == name for script in panel_hooks(self.game.entry["id"]).diagnostics):
            raise InputError(
                f"{name} is a diagnostic: it sees the future, so it may not play. "
                'Name it among the rankers of a study with kind = "panel".'
            )
        if name not in scripts:
            raise InputError(
                f'{self.game.entry["id"]} has no built-in player "{settings["player"]}". '
                f"{suggest(name, ['random', *scripts])} Others are FILE.onnx or FILE.py:name."
            )
        script = scripts[name]
        parameters = {**script.parameters, **settings.get("parameters", {})}
        if objection := script.objection(parameters):
            raise InputError(objection)
        return {
            "name": name,
            "kind": "script",
            "mode": "greedy",
            "about": script.about,
            "script": {
                "name": name,
                "version": script.version,
                "parameters": parameters,
                "repeatable": not (script.clock and parameters[script.clock]),
            },
        }

    def _python(self, settings: PlayerSettings) -> PlayerEntry:
        file, _, name = settings["player"].rpartition(":")
        file = self._path(file)
        load_attribute(self.root, f"{file}:{name}")
        return {
            "name": name,
            "kind": "python",
            "mode": "greedy",
            "code": {"reference": f"{file}:{name}", "sources": source_hashes(self.root, file)},
        }

    def _model(self, settings: PlayerSettings) -> PlayerEntry:
        label = settings["player"]
        file = self.root / label
        if file.suffix.lower() in _CHECKPOINTS:
            raise InputError(f"{label} is a checkpoint. Make it ONNX with `matchproof export`.")
        if not file.is_file():
            nearby = [path.name for path in file.parent.glob("*.onnx")]
            way_out = suggest(file.name, nearby) if nearby else "Check the path."
            raise InputError(f"There is no model at {label}. {way_out}")
        path, data = self._path(label), read_file(file, MAX_MODEL_BYTES, label)
        if file.parent not in self._manifests:
            self._manifests[file.parent] = read_manifest(file.parent)
        name, listed = manifest_entry(self._manifests[file.parent], file.name) or (file.stem, None)
        if listed and listed["sha256"] != sha256(data):
            raise InputError(
                f"{label} is not the file that the manifest beside it describes. Restore it, or "
                "bring the manifest up to date with `matchproof export`."
            )
        steps = self._steps(settings, listed.get("preprocessing", {}) if listed else {})
        kind = settings.get("output") or (listed["output"] if listed else None)
        output = settings.get("output_name") or (listed["outputs"][0]["name"] if listed else None)
        model = inspect_model(label, data, self.game, self._questions, steps, kind, output)
        model = {**listed, **model} if listed else model
        sampled = model["output"] in _WITH_DISTRIBUTION
        mode = settings.get("mode") or (self.mode if sampled else None)
        entry: PlayerEntry = {
            "name": name,
            "kind": "onnx",
            "mode": mode or ("sampled" if sampled else "greedy"),
            "path": path,
            "model": model,
        }
        if model["output"] == "action" and entry["mode"] == "sampled":
            raise InputError(f"{label} gives an action, not a distribution. Leave it greedy.")
        entry.update(cast(PlayerEntry, _only(model, Declared.__annotations__)))
        if steps:
            entry["preprocessing"] = steps
        return entry


def _only(values: Any, keys: Any) -> dict[str, Any]:
    return {key: values[key] for key in keys if key in values}


def _natural(path: str) -> list[str]:
    """Sorts step-2 before step-10."""
    return [piece.zfill(20) if piece.isdecimal() else piece for piece in re.split(r"(\d+)", path)]

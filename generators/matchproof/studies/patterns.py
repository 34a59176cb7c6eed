"""Reads the players that a user writes, and finds the files that their patterns match."""

import glob
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, cast

from matchproof.errors import InputError
from matchproof.games.user_code import split_reference
from matchproof.players.entries import PlayerRequest, PlayerSettings
from matchproof.store.schema import require_schema
from matchproof.studies.own_files import WILDCARD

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


def player_lists(settings: Mapping[str, Any]) -> Iterator[list[PlayerSettings]]:
    """Each list of players in a study.toml: the study's own, its baselines, and each side's."""
    sides = settings.get("sides", {}).values()
    for holder in (settings, *sides):
        for requests in (holder.get("players", ()), holder.get("baselines", ())):
            yield [parse_player(one) for one in requests if isinstance(one, str) or "player" in one]


def file_and_attribute(request: PlayerSettings) -> tuple[str, str]:
    """Its path or pattern, and what follows that of a Python player, such as ":Agent"."""
    text = request["player"].replace("\\", "/")
    file, attribute = split_reference(text)
    return (file, attribute) if file else (text, "")


def is_pattern(root: Path, request: PlayerSettings) -> bool:
    file = file_and_attribute(request)[0]
    return bool(WILDCARD.search(file)) and not (root / file).exists()


def is_python(request: PlayerSettings) -> bool:
    return bool(split_reference(request["player"])[0])


def names_by_folder(request: PlayerSettings) -> bool:
    """Whether all that its pattern matches have one file name, as in submissions/*/model.onnx."""
    return not WILDCARD.search(Path(file_and_attribute(request)[0]).name)


def matching_paths(root: Path, request: PlayerSettings) -> list[str]:
    """The Python files or the models that a pattern matches, with step-2 before step-10."""
    found = glob.glob(file_and_attribute(request)[0], root_dir=root, recursive=True)  # noqa: PTH207
    paths = [path for path in found if is_python(request) or path.lower().endswith(".onnx")]
    return sorted((Path(path).as_posix() for path in paths), key=natural_order)


def expand(root: Path, request: PlayerSettings) -> list[PlayerSettings]:
    """A request for each file that a pattern matches, of which there must be one."""
    file, attribute = file_and_attribute(request)
    if not is_pattern(root, request):
        return [{**request, "player": file + attribute}]
    paths = matching_paths(root, request)
    if is_python(request) and not (paths and attribute):
        cause = "names no class or function" if paths else "matches no file"
        raise InputError(
            f"{file}{attribute} {cause}. Write PATTERN.py:name, starting from the project's root."
        )
    if not paths:
        raise InputError(
            f"No ONNX file matches {file}. Add models with `matchproof export`, remove the "
            "pattern if you enter none, or correct it: it starts from the project's root."
        )
    if not (is_python(request) or names_by_folder(request)):
        return [{**request, "player": path} for path in paths]
    return [
        {"name": matched_name(file, path), **request, "player": path + attribute} for path in paths
    ]


def matched_name(pattern: str, path: str) -> str:
    """The folders and file that stand where the pattern has wildcards, whatever else it matches."""
    wanted, parts = Path(pattern).parts, Path(path).with_suffix("").parts
    wild = [at for at, part in enumerate(wanted) if WILDCARD.search(part)]
    return "-".join(parts[wild[0] : len(parts) - len(wanted) + wild[-1] + 1]) or parts[-1]


def natural_order(path: str) -> list[str]:
    return [piece.zfill(20) if piece.isdecimal() else piece for piece in re.split(r"(\d+)", path)]

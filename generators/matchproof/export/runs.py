"""A folder of training runs, sorted by game."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from matchproof.errors import InputError
from matchproof.export.naming import match_pattern
from matchproof.export.sb3_zoo import read_zoo_checkpoint
from matchproof.games.builtin import builtin_names

GAME = "{game}"
_FIELD = {"game": "[^/]+"}
_ENDINGS = (".zip", ".onnx", ".npz")
_EXAMPLE = "'{game}/{method}/seed{run}/model.zip'"


@dataclass
class GameRuns:
    game: str
    """As --game takes it."""
    arguments: dict[str, Any]
    pattern: str | None
    """As export takes it."""
    from_zoo: bool
    checkpoints: list[Path] = field(default_factory=list)


def find_runs(
    logs: Path, pattern: str | None, game: str | None
) -> tuple[list[GameRuns], dict[Path, str]]:
    """Then the files that could be checkpoints and are left out, each with the reason."""
    if not logs.is_dir():
        raise InputError(f"{logs} is no folder. Give --from the folder that holds your runs.")
    if pattern is not None and "{method}" not in pattern:
        raise InputError(f"--pattern must say where the method is, as in {_EXAMPLE}.")
    if game and (GAME in game) != (GAME in (pattern or "")):
        raise InputError(
            f"--game and --pattern must both have {GAME}, or neither. Leave out --game, or write "
            f"it as in --game 'pettingzoo:mpe2.{GAME}'."
        )
    # An unknown field is the pattern's fault, and no file's.
    match_pattern(logs, pattern or "", _FIELD)
    groups: list[GameRuns] = []
    left: dict[Path, str] = {}
    for path in _files(logs, _ENDINGS if pattern else _ENDINGS[:1]):
        try:
            found = _place(path, pattern, game)
        except InputError as error:
            left[path] = str(error)
            continue
        same = [one for one in groups if (one.game, one.arguments) == (found.game, found.arguments)]
        groups += [] if same else [found]
        (same or [found])[0].checkpoints.append(path)
    if not groups:
        cause = next(
            iter(left.values()), "It holds no .zip" + (", .onnx or .npz." if pattern else ".")
        )
        raise InputError(
            f"{logs} holds no runs that can be read. {cause} Outside RL Zoo's layout, say what the "
            f"paths mean, as in --pattern {_EXAMPLE}."
        )
    return sorted(groups, key=lambda one: one.game), left


def _files(logs: Path, endings: tuple[str, ...]) -> list[Path]:
    found: list[Path] = []
    seen: set[Path] = set()
    # Runs are often gathered by links, which may also lead back up.
    for folder, below, names in os.walk(logs, followlinks=True):
        if (real := Path(folder).resolve()) in seen:
            below.clear()
            continue
        seen.add(real)
        below[:] = sorted(name for name in below if not name.startswith("."))
        kept = (name for name in names if name.lower().endswith(endings))
        # Stable-Baselines3 logs its evaluations under this name.
        found += [Path(folder, one) for one in kept if one[0] != "." and one != "evaluations.npz"]
    return sorted(found)


def _place(path: Path, pattern: str | None, game: str | None) -> GameRuns:
    zoo = read_zoo_checkpoint(path)
    named = None
    if pattern:
        fields = match_pattern(path, pattern, _FIELD)
        if fields is None:
            raise InputError(f"{path} does not fit the pattern.")
        if named := fields.get("game"):
            pattern = pattern.replace(GAME, named)
    if game:
        return GameRuns(game.replace(GAME, named or ""), {}, pattern, bool(zoo))
    if zoo:
        return GameRuns(zoo.game, dict(zoo.arguments), pattern, True)
    if named:
        return GameRuns(
            named if named in builtin_names() else f"gymnasium:{named}", {}, pattern, False
        )
    cause = f"--pattern has no {GAME}" if pattern else "RL Zoo's args.yml is not beside it"
    raise InputError(f"Nothing says which game {path} plays: {cause}.")

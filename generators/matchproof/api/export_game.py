"""The game that `export` checks models in, and where that game's studies look for them."""

import logging
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from matchproof.errors import InputError
from matchproof.export.destination import folder_name
from matchproof.export.sb3_zoo import ZooCheckpoint, game_name, shared_game
from matchproof.export.seating import Seating
from matchproof.export.zoo_games import (
    arguments_for_make,
    require_one_game,
)
from matchproof.games.contract import GameEntry, Wrapper
from matchproof.games.load import is_own
from matchproof.games.retired import current_game
from matchproof.games.user_code import split_reference
from matchproof.publish.starter.study import wrappers_line
from matchproof.store.files import write_file

_log = logging.getLogger(__name__)


def study_settings(
    root: Path,
    studies: Mapping[Path, dict[str, Any]],
    game: str | None,
    zoo: Sequence[ZooCheckpoint],
    arguments: Mapping[str, Any],
) -> tuple[Path | None, dict[str, Any]]:
    """A study of this game, whose arguments, wrappers and outcome rule then hold here too. Without
    one, the settings that the Zoo trained with."""
    if game is None and (trained := shared_game(zoo)):
        game = trained.game
    if game is None:
        games = ", ".join(dict.fromkeys(one["game"] for one in studies.values()))
        cause = f"This project plays {games}" if studies else "No study here names a game"
        raise InputError(f"{cause}. Say which game the checkpoints play with --game.")
    played, needed, for_make = current_game(game)[0], dict[str, Any](), dict[str, Any]()
    if zoo and is_own(game):
        require_one_game(game, zoo)
        needed = for_make = arguments_for_make(game, root, zoo[0], arguments)
    elif zoo and all(
        (current_game(one.game)[0], one.arguments) == (played, zoo[0].arguments) for one in zoo
    ):
        needed = dict(zoo[0].arguments)
    for path, settings in studies.items():
        stated = settings.get("arguments")
        # One function may serve many games, and the study must be of this one.
        same_id = not for_make or (
            isinstance(stated, dict) and next(iter(for_make.items())) in stated.items()
        )
        if current_game(settings["game"])[0] == played and same_id:
            return path, dict(settings)
    all_arguments = {**needed, **arguments}
    return None, {"game": game} | ({"arguments": all_arguments} if all_arguments else {})


def warn_of_other_games(game: GameEntry, zoo: Iterable[ZooCheckpoint]) -> None:
    """A game of the user's own may well be the same one, wrapped."""
    played = game_name(game["id"]), game.get("arguments", {})

    def as_played(one: ZooCheckpoint) -> tuple[str, dict[str, Any]]:
        current, needed = current_game(one.game)
        return game_name(current), {**needed, **one.arguments}

    others = {
        one.setting: one.path for one in zoo if ".py" not in game["id"] and as_played(one) != played
    }
    here = game["id"] + (f" with {played[1]}" if played[1] else "")
    for setting, path in others.items():
        _log.warning(f"{path} was trained on {setting}, and is exported for {here}.")


def add_wrappers(study_file: Path, wrappers: Sequence[Wrapper]) -> list[str]:
    """Writes the game's wrappers into a study that has yet to get its first model, and says so."""
    text = study_file.read_bytes().decode()
    game_line = re.search(r"(?m)^\ufeff?[ \t]*game[ \t]*=[^\r\n]*(\r?\n|\Z)", text)
    if not (wrappers and game_line):
        return []
    line, ending = wrappers_line(wrappers), game_line[1] or "\n"
    pieces = text[: game_line.start(1)], line, text[game_line.end() :]
    write_file(study_file, ending.join(pieces).encode())
    return [f"Added to {os.path.relpath(study_file)}: {line}"]


def usual_folder(root: Path, seating: Seating, game_id: str) -> Path:
    """Where the study looks for its players, if that is one folder."""
    players: Iterable[Any] = seating.players if isinstance(seating.players, list) else []
    globs = (re.fullmatch(r"(models/[^*?\[]+)/\*\.onnx", str(player)) for player in players)
    folders = {found[1] for found in globs if found}
    usual = "/".join(["models", *map(folder_name, filter(None, (game_id, seating.name)))])
    folder = root / (folders.pop() if len(folders) == 1 else usual)
    return Path(os.path.relpath(folder))


def as_evidence_names(game_id: str, root: Path) -> str:
    """A manifest is published, so it holds no path of this machine."""
    file, rest = split_reference(game_id)
    if not Path(file).is_absolute():
        return game_id
    real = Path(file).resolve()
    return (real.relative_to(root).as_posix() if real.is_relative_to(root) else real.name) + rest

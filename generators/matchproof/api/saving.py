"""Turns a comparison into a study: live networks become files, which play every match again."""

import inspect
import logging
import math
import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import Any

import tomli_w

from matchproof.api.comparing import Comparison, lineup
from matchproof.api.live import Cast, GivenGame, GivenPlayer, take_cast
from matchproof.api.result import Result
from matchproof.api.run import run_study
from matchproof.engine.canary import canary
from matchproof.errors import InputError
from matchproof.export.checked import export_checkpoint
from matchproof.export.destination import add_model, folder_name, present_models
from matchproof.export.live import HeldNetwork
from matchproof.games.adapters import AdaptedGame
from matchproof.games.contract import Game
from matchproof.games.live import held, is_live, plain_name
from matchproof.pages.tables import Column, Table, amount, rounded
from matchproof.players.entries import PlayerRequest, Preprocessing
from matchproof.progress import progress
from matchproof.publish.reports import study_exhibit
from matchproof.store.files import path_from_root, project_root, write_file
from matchproof.store.formats import SETTINGS, Record
from matchproof.store.records import slot_of
from matchproof.studies.freeze import open_game
from matchproof.studies.patterns import parse_player
from matchproof.studies.planner import StudyPlanner
from matchproof.studies.stored import StoredStudy

_log = logging.getLogger(__name__)
_TRIAL_MATCHES = 3
# Rounding in a network's last bits moves a continuous game's score by less than this share.
_ROUNDING = 1e-4


def save_comparison(
    cast: Cast,
    played: Comparison,
    folder: Path,
    game: str | None,
    files: Mapping[str, str],
    overwrite: bool,
    workers: int | None,
) -> Result:
    """`game` and `files` name the files that hold what was live, and cannot be exported."""
    if played.sequential:
        raise InputError(
            "A sequential test stops when it has a verdict, and a study of just those seeds would "
            "overstate it. Compare on a fixed number of seeds and save that, or use `promote`."
        )
    if folder.is_file() or (folder.is_dir() and any(folder.iterdir()) and not overwrite):
        raise InputError(f"{folder} exists. Choose another folder, or give overwrite=True.")
    root, protocol = project_root(folder), played.protocol
    settings = stored_settings(cast, root, game)
    if wrappers := protocol["game"].get("wrappers"):
        # A model's manifest may have brought them.
        settings.setdefault("wrappers", wrappers)
    named = open_game(settings, root)
    is_renamed = game or is_live(cast.settings["game"])
    if is_renamed and canary(named, protocol["setups"]) != protocol["canary"]:
        raise InputError(
            f"{settings['game']} is not the game that was compared: random play goes otherwise "
            "in it. Make it with the same arguments and wrappers."
        )
    names = [entry["name"] for entry in protocol["players"]]
    players = stored_players(cast, _with_names(cast.players, names), named, root, files)
    if "find" not in settings:
        settings["seeds"] = _spelled(protocol["seeds"])
    settings |= lineup(players, named.entry, settings)
    if len(named.entry["seats"]) == 1:
        settings.pop("rank_by", None)
    write_file(folder / SETTINGS, tomli_w.dumps(settings).encode())
    result = run_study(folder, overwrite=overwrite, workers=workers)
    stored = StoredStudy(folder)
    rows = [_difference(name, played.records, stored.records) for name in names]
    table = _difference_table(path_from_root(root, folder), rows)
    if any(row["differing"] for row in rows):
        _log.warning(table.notes[0])
    data = {**result.data, "study": str(folder), "replayed": rows}
    tables = [*result._tables, table]
    return Result(data, tables, result.ok, exhibit=study_exhibit(stored, tables))


def as_files(
    players: Sequence[GivenPlayer], game: GivenGame, options: Mapping[str, Any], root: Path
) -> tuple[list[str], dict[str, Any]]:
    """For a command that stores evidence at once: its players as text, and its game's settings.

    Paths then start from the project's root. Live networks are exported to its models.
    """
    cast = take_cast(players, game, options)
    if len(cast.players) != len(players):
        raise InputError("Each player has a place of its own here. Give one in each dictionary.")
    settings, texts = stored_settings(cast, root), []
    if all(isinstance(one, str) for one in cast.players):
        return [_from_root(cast, root, str(one).strip()) for one in cast.players], settings
    named = open_game(settings, root)
    planner = StudyPlanner(cast.root, named, [*named.corpus()], options.get("mode"), stored=False)
    planner.enter([one for one in cast.players if is_live(parse_player(one)["player"])])
    for one in stored_players(cast, cast.players, named, root, {}):
        given: dict[str, Any] = {"player": one} if isinstance(one, str) else one
        given |= given.pop("parameters", {})
        file = given.pop("player")
        pairs = ",".join(f"{key}={_as_text(value)}" for key, value in given.items())
        texts.append(f"{file}:{pairs}" if pairs else file)
    return texts, settings


def _as_text(option: object) -> str:
    """As the command line writes it."""
    if isinstance(option, list):
        return ",".join(map(str, option))
    return str(option).lower() if isinstance(option, bool) else str(option)


def stored_settings(cast: Cast, root: Path, game: str | None = None) -> dict[str, Any]:
    """The game's settings as study.toml has them, with every path from the project's root."""
    settings = dict(cast.settings)
    if game is None and is_live(settings["game"]):
        live = held(settings["game"])
        if not (game := _file_of(live.function, root)):
            raise InputError(
                f"{live.name} {live.differences}, so a reader could not make it. It must first be "
                "put in a file: write a function `make()` that returns it, with its wrappers, in "
                'game.py. Then give game="game.py:make", or its name if it has one.'
            )
    settings["game"] = game or settings["game"]
    settings["game"] = _from_root(cast, root, settings["game"].strip())
    if ".py:" in settings.get("outcome", ""):
        settings["outcome"] = _from_root(cast, root, settings["outcome"])
    if isinstance(settings.get("setups"), str):
        settings["setups"] = path_from_root(root, cast.root / settings["setups"])
    return settings


def stored_players(
    cast: Cast, players: Sequence[PlayerRequest], game: Game, root: Path, files: Mapping[str, str]
) -> list[Any]:
    """The players as study.toml has them. Live networks are exported to the project's models."""
    requests: list[dict[str, Any]] = [dict(parse_player(one)) for one in players]
    live = {one["name"]: held(one["player"]) for one in requests if is_live(one["player"])}
    if strangers := files.keys() - live.keys():
        raise InputError(
            f'No live player is named "{min(strangers)}". They are: {", ".join(live)}.'
        )
    places, networks = dict(files), dict[str, HeldNetwork]()
    for name, player in live.items():
        if isinstance(player, HeldNetwork) and name not in places:
            networks[name] = player
        elif place := places.get(name) or _file_of(player.given, root):
            places[name] = place
        else:
            raise InputError(
                f"{name} is Python code in memory, which a reader could not run. It must first be "
                f'put in a file. Then name that: save(…, players={{"{name}": "FILE.py:act"}}).'
            )
    exported = _export(networks, game, root)
    for request in requests:
        name = request.get("name", "") if is_live(request["player"]) else ""
        if name in exported:
            request["player"] = exported[name]
            # The manifest holds these.
            for key in ("output", *Preprocessing.__annotations__):
                request.pop(key, None)
        else:
            request["player"] = _from_root(cast, root, places.get(name, request["player"]))
    return [one if len(one) > 1 else one["player"] for one in requests]


def _with_names(players: Sequence[PlayerRequest], names: Sequence[str]) -> list[PlayerRequest]:
    """A comparison numbers the players that share a name, and a study must be told those names."""
    if len(players) != len(names):
        return list(players)
    named = zip(players, names, strict=True)
    return [{**parse_player(one), "name": name} if one != name else one for one, name in named]


def _export(networks: Mapping[str, HeldNetwork], game: Game, root: Path) -> dict[str, str]:
    """Each one's file. None is written until all have passed, and no other model is replaced."""
    checked, paths, game_id = {}, {}, game.entry["id"]
    for done, (name, network) in enumerate(networks.items()):
        progress("Exporting", done, len(networks))
        adapted = game if isinstance(game, AdaptedGame) else None
        request = replace(network.request, game=game.entry, adapted=adapted)
        checked[name] = export_checkpoint(request, game, "model.onnx", _TRIAL_MATCHES)
        progress("Exporting", done + 1, len(networks))
    folder = root / "models" / folder_name(game_id)
    for name, model in checked.items():
        stem = add_model(folder, game_id, plain_name(name), model.entry, model.data)
        present = present_models(folder)
        same = (one for one in present.values() if {**one, "file": "model.onnx"} == model.entry)
        paths[name] = path_from_root(root, folder / (present[stem] if stem else next(same))["file"])
    return paths


def _file_of(code: Any, root: Path) -> str | None:
    """FILE.py:name, for a function or class that was imported from a file of the project."""
    # Loading a game's file takes its module out of `sys.modules`, but a function still knows it.
    members = getattr(code, "__globals__", None) or getattr(inspect.getmodule(code), "__dict__", {})
    file, name = members.get("__file__"), getattr(code, "__qualname__", "")
    if not file or members["__name__"] == "__main__" or members.get(name) is not code:
        return None
    path = Path(file).resolve()
    if not path.is_relative_to(root) or "site-packages" in path.parts:
        return None
    return f"{path.as_posix()}:{name}"


def _from_root(cast: Cast, root: Path, text: str) -> str:
    """Paths were given from where the program stood. Built-in names and outside games are none."""
    drive, rest = os.path.splitdrive(text.replace("\\", "/"))
    file, colon, name = rest.partition(":")
    if not any(mark in file for mark in "./*"):
        return text
    return path_from_root(root, cast.root / (drive + file)) + colon + name


def _spelled(seeds: Sequence[int]) -> int | list[int]:
    return len(seeds) if list(seeds) == [*range(1, len(seeds) + 1)] else list(seeds)


def _difference(name: str, live: Sequence[Record], saved: Sequence[Record]) -> dict[str, Any]:
    again = {slot_of(record): record for record in saved}
    pairs = [
        (record["points"][seat], again[slot_of(record)]["points"][seat])
        for record in live
        for seat, player in enumerate(record["seats"])
        # A race whose results differ in one round may play other matches in the next.
        if player == name and slot_of(record) in again
    ]
    return {
        "name": name,
        "matches": len(pairs),
        "differing": sum(not math.isclose(*pair, rel_tol=_ROUNDING) for pair in pairs),
        "compared": fmean(before for before, _ in pairs),
        "saved": fmean(after for _, after in pairs),
        "largest_difference": max(abs(before - after) for before, after in pairs),
    }


def _difference_in_words(row: Mapping[str, Any]) -> str:
    return (
        f"For {row['name']}, the score changed in {row['differing']:,} of {row['matches']:,} "
        f"matches: its mean was {amount(row['compared'])} in the comparison, and is "
        f"{amount(row['saved'])} in the study."
    )


def _difference_table(study: str, rows: Sequence[Mapping[str, Any]]) -> Table:
    columns = [
        Column("Player"),
        Column("Matches", rounded),
        Column("Differ", rounded),
        Column("Mean as compared", amount),
        Column("Mean as saved", amount),
        Column("Largest difference", "{:.2g}".format),
    ]
    note = "Every match was played again from the saved files, with the same points."
    if differing := [_difference_in_words(row) for row in rows if row["differing"]]:
        note = (
            f"Every match was played again from the saved files. {' '.join(differing)} The study "
            "holds the new results. A few matches can differ because an exported network rounds "
            "differently, which can tip a close choice of action. If a mean has moved far, check "
            "that the saved player and game are the ones that you compared."
        )
    cells = [[*row.values()] for row in rows]
    return Table("replayed", f"Saved as {study}", columns, cells, [note])

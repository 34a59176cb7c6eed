"""From a game's name, or its entry in a protocol, to the game."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from matchproof.errors import InputError, suggest
from matchproof.games.builtin import builtin_names, load_builtin
from matchproof.games.contract import Game, GameEntry, WrapperRequest
from matchproof.games.retired import current_game
from matchproof.games.rules_file import RulesGame, describe_rules
from matchproof.games.user_code import load_module, source_hashes, split_reference
from matchproof.games.wrapper_list import read_wrappers


def is_builtin(game_id: str) -> bool:
    """Any other game means running code that matchproof does not ship."""
    return ":" not in game_id and not game_id.endswith(".py")


def is_own(game_id: str) -> bool:
    """A file of the user's, and not a game from some package."""
    return bool(split_reference(game_id)[0])


def load_game(
    game_id: str,
    root: Path,
    *,
    version: int | None = None,
    arguments: Mapping[str, Any] | None = None,
    wrappers: Sequence[WrapperRequest] | None = None,
    outcome: str | None = None,
    cap: int | None = None,
    opening: int | None = None,
    perfect_information: bool = False,
) -> Game:
    game: Game
    is_adapted = ":" in split_reference(game_id)[1]
    if wrappers and (not is_adapted or game_id.startswith(("openspiel:", "pgx:", "gymnax:"))):
        raise InputError(
            f"{game_id} takes no wrappers: only games of Gymnasium and PettingZoo do. Remove them."
        )
    if game_id.startswith("openspiel:"):
        from matchproof.games.adapters.spiel import load_spiel

        game = load_spiel(game_id, arguments or {}, outcome)
    elif game_id.startswith(("pgx:", "gymnax:")):
        game = _load_jax(game_id, arguments or {}, outcome)
    elif is_adapted:
        from matchproof.games.adapters import load_adapted

        played, needed = current_game(game_id)
        given = {**needed, **(arguments or {})}
        game = load_adapted(played, root, given, outcome, read_wrappers(wrappers or ()))
        if played != game_id:
            game.entry["replaces"] = game_id.removeprefix("gymnasium:")
    elif arguments or outcome not in (None, "points"):
        raise InputError(
            f"{game_id} takes no arguments or outcome rule: its rules decide. Remove them."
        )
    elif is_builtin(game_id):
        name = game_id.lower().replace("-", "_").replace(" ", "_")
        if name not in builtin_names():
            raise InputError(
                f'There is no built-in game "{game_id}". {suggest(name, builtin_names())} '
                "Other games are FILE.py, FILE.py:make, gymnasium:ID, pettingzoo:ID, "
                "openspiel:NAME, pgx:NAME or gymnax:ID."
            )
        game = load_builtin(name, version)
    else:
        game = _load_rules(game_id, root)
    if cap is not None:
        game.entry["cap"] = cap
    if opening is not None:
        game.entry["opening"] = opening
    if perfect_information:
        game.entry["perfect_information"] = True
    return game


def request_of(entry: GameEntry) -> dict[str, Any]:
    """The arguments of `load_game`, but for the root, that give this entry's game."""
    return {
        "game_id": entry["id"],
        **{key: entry.get(key) for key in ("version", "arguments", "wrappers")},
        "outcome": entry["outcome"],
        "cap": entry["cap"],
        "opening": entry["opening"],
        "perfect_information": entry.get("perfect_information", False),
    }


def restore_game(entry: GameEntry, root: Path) -> Game:
    """Unless the game is built in, the caller must have decided to trust its code."""
    if current_game(entry["id"])[0] != entry["id"]:
        raise InputError(
            f"The installed Gymnasium has retired {entry['id']}, which this study played. Install "
            "the release that the study was made with."
        )
    game = load_game(root=root, **request_of(entry))
    if "replaces" in entry and entry["id"].startswith("gymnasium:"):
        game.entry["replaces"] = entry["replaces"]
    if ":" in entry["id"]:
        # It only paces what is shown, and releases have worked it out differently.
        game.entry.pop("rate", None)
        if "rate" in entry:
            game.entry["rate"] = entry["rate"]
    return game


def _load_jax(game_id: str, arguments: Mapping[str, Any], outcome: str | None) -> Game:
    from matchproof.games.adapters.makers import cannot_make

    try:
        from matchproof.games.adapters.jax_games import load_jax_game

        return load_jax_game(game_id, arguments, outcome)
    except InputError:
        raise
    except Exception as error:
        raise cannot_make(game_id, error) from error


def _load_rules(file: str, root: Path) -> RulesGame:
    rules = load_module(root, file)
    entry = describe_rules(file, rules)
    entry["sources"] = source_hashes(root, file)
    return RulesGame(entry, rules, corpus=getattr(rules, "corpus", tuple))

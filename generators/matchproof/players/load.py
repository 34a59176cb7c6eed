"""From a protocol's entry to a player."""

from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import TypeAlias

from matchproof.errors import InputError
from matchproof.games.contract import Game
from matchproof.games.scripts import Script
from matchproof.games.user_code import load_attribute
from matchproof.players.entries import PlayerEntry, ScriptEntry
from matchproof.players.player import Player
from matchproof.players.policy import Network, Policy
from matchproof.players.scripted import PythonPlayer, ScriptPlayer

OpenNetwork: TypeAlias = Callable[[PlayerEntry], Awaitable[Network]]


def find_script(game: Game, wanted: ScriptEntry) -> Script:
    for script in game.scripts:
        if (script.name, script.version) == (wanted["name"], wanted["version"]):
            return script
    raise InputError(
        f"This matchproof has no version {wanted['version']} of the player {wanted['name']}. "
        "Upgrade matchproof."
    )


async def load_player(
    entry: PlayerEntry, game: Game, root: Path, open_network: OpenNetwork
) -> Player:
    """Runs a Python player's code, so the caller must have decided to trust it."""
    if entry["kind"] == "onnx":
        return Policy(entry, game.entry, await open_network(entry))
    if entry["kind"] == "script":
        return ScriptPlayer(entry, game.entry, find_script(game, entry["script"]))
    if entry["kind"] == "python":
        return PythonPlayer(entry, game.entry, load_attribute(root, entry["code"]["reference"]))
    return Player(entry, game.entry)

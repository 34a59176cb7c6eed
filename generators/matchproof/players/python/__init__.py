"""A user's own Python: FILE.py:name."""

from collections.abc import Iterator
from pathlib import Path

from matchproof.games.contract import Game, GameEntry
from matchproof.games.user_code import load_attribute, source_hashes
from matchproof.players.entries import PlayerEntry, PlayerSettings
from matchproof.players.kind import Intake, PlayerKind, Resources, Trait
from matchproof.players.player import Player
from matchproof.players.python.player import PythonPlayer


class PythonKind(PlayerKind):
    name, title, parts, precedence = "python", "Python player", frozenset({"code"}), 2
    takes_preprocessing = runs_own_code = True

    def claims(self, request: PlayerSettings) -> bool:
        return ".py:" in request["player"]

    def enter(self, request: PlayerSettings, intake: Intake) -> PlayerEntry:
        file, _, name = request["player"].rpartition(":")
        file = intake.locate(file)
        load_attribute(intake.root, f"{file}:{name}")
        return {
            "name": name,
            "kind": self.name,
            "mode": "greedy",
            "code": {"reference": f"{file}:{name}", "sources": source_hashes(intake.root, file)},
        }

    async def open(self, entry: PlayerEntry, game: Game, resources: Resources) -> Player:
        code = load_attribute(resources.root, entry["code"]["reference"])
        return PythonPlayer(entry, game.entry, code)

    def problems(self, entry: PlayerEntry, game: GameEntry) -> Iterator[str]:
        file = entry["code"]["reference"].rpartition(":")[0]
        if file not in entry["code"]["sources"]:
            yield f"It names {file}, whose hash it does not give."

    def preflight(self, entry: PlayerEntry, root: Path) -> None:
        load_attribute(root, entry["code"]["reference"])

    def traits(self, entry: PlayerEntry) -> Iterator[Trait]:
        yield Trait("Code", [entry["code"]["reference"]])
        for path, digest in entry["code"]["sources"].items():
            yield Trait("File", [digest], file=path)


KIND = PythonKind()

"""A user's own Python: FILE.py:name."""

import json
from collections.abc import Iterator
from functools import partial

from matchproof.games.contract import Game, GameEntry
from matchproof.players.entries import PlayerEntry, PlayerSettings
from matchproof.players.kind import Intake, PlayerKind, Resources, Trait
from matchproof.players.luck import loading_seed
from matchproof.players.player import Player
from matchproof.players.python.agents import Agents
from matchproof.players.python.player import PythonPlayer


class PythonKind(PlayerKind):
    name, title, parts, precedence = "python", "Python player", frozenset({"code"}), 2
    takes_parameters = takes_preprocessing = runs_own_code = True

    def claims(self, request: PlayerSettings) -> bool:
        return ".py:" in request["player"]

    def enter(self, request: PlayerSettings, intake: Intake) -> PlayerEntry:
        file, _, name = request["player"].rpartition(":")
        file = intake.locate(file)
        entry: PlayerEntry = {
            "name": name,
            "kind": self.name,
            "mode": "greedy",
            "code": {"reference": f"{file}:{name}", "sources": intake.code_hashes(request)},
        }
        if parameters := request.get("parameters"):
            entry["parameters"] = parameters
        return entry

    async def open(self, entry: PlayerEntry, game: Game, resources: Resources) -> Player:
        host = resources.host or partial(Agents, resources.root, loading_seed=loading_seed(entry))
        return PythonPlayer(entry, game.entry, resources.root, partial(host, entry))

    def repeatable(self, entry: PlayerEntry) -> bool:
        return entry["code"].get("trial", "repeats") == "repeats"

    def why_unrepeatable(self, entry: PlayerEntry) -> str:
        if entry["code"].get("trial") == "unhashed":
            return "needs a file that the evidence does not hold"
        if entry["code"].get("trial") == "declared":
            return "is declared by the study's author not to repeat its play"
        return "does not play the same match the same way twice"

    def problems(self, entry: PlayerEntry, game: GameEntry) -> Iterator[str]:
        file = entry["code"]["reference"].rpartition(":")[0]
        if file not in entry["code"]["sources"]:
            yield f"It names {file}, whose hash it does not give."

    def traits(self, entry: PlayerEntry) -> Iterator[Trait]:
        yield Trait("Code", [entry["code"]["reference"]])
        if parameters := entry.get("parameters"):
            given = (
                f"{key} = {json.dumps(value, ensure_ascii=False)}"
                for key, value in parameters.items()
            )
            yield Trait("Parameters", [*given], checked=self.repeatable(entry))
        if limit := entry["code"].get("move_seconds"):
            yield Trait("Time limit", [], f"{limit:g} s a decision", checked=self.repeatable(entry))
        if limits := entry["code"].get("confined"):
            words = f"to its own files, with no network and {limits['memory_mb']:,} MB of memory"
            yield Trait("Confined", [], words, checked=self.repeatable(entry))
        for path, digest in (entry["code"]["sources"] | entry.get("files", {})).items():
            yield Trait("File", [digest], file=path)


KIND = PythonKind()

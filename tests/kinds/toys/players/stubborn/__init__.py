"""A toy kind of player: NAME.moves lists actions, and it plays the first that is legal."""

import hashlib

from matchproof.players import choice
from matchproof.players.kind import PlayerKind, Trait
from matchproof.players.player import Player


class Stubborn(Player):
    def __init__(self, entry, game, moves):
        super().__init__(entry, game, choice.PACKED)
        self.moves = moves

    async def think(self, questions):
        return [[next(move for move in self.moves if asked.legal[move])] for asked in questions]


class StubbornKind(PlayerKind):
    name, title = "stubborn", "list of favourite moves"

    def claims(self, request):
        return request["player"].endswith(".moves")

    def enter(self, request, intake):
        path = intake.locate(request["player"])
        files = {path: hashlib.sha256(intake.read(path, 2**20)).hexdigest()}
        name = path.removesuffix(".moves")
        return {"name": name, "kind": self.name, "mode": "greedy", "files": files}

    async def open(self, entry, game, resources):
        (path,) = entry["files"]
        return Stubborn(entry, game.entry, [*map(int, (resources.root / path).read_text().split())])

    def traits(self, entry):
        return [Trait("Favourites", file=path) for path in entry["files"]]


KIND = StubbornKind()

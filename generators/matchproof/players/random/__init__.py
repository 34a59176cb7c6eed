"""Uniform random play."""

from matchproof.players.entries import PlayerEntry, PlayerSettings
from matchproof.players.kind import Intake, PlayerKind

RANDOM: PlayerEntry = {"name": "random", "kind": "random", "mode": "sampled"}


class RandomKind(PlayerKind):
    name, title, by_chance = "random", "uniform random", True

    def claims(self, request: PlayerSettings) -> bool:
        return request["player"].lower() == "random"

    def enter(self, request: PlayerSettings, intake: Intake) -> PlayerEntry:
        return {**RANDOM, "about": "Picks among the legal actions at random."}


KIND = RandomKind()

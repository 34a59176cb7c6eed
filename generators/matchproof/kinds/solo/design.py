"""The design: every player on every seed."""

from typing import NotRequired, TypedDict

from matchproof.engine.match import Slot, deal
from matchproof.errors import InputError
from matchproof.players.entries import PlayerRequest
from matchproof.store.formats import ProtocolOf
from matchproof.studies.kind import Planner, require_slots
from matchproof.studies.settings import Settings


class SoloSettings(Settings):
    players: list[PlayerRequest]
    """The first is the one that the others are compared with."""
    baselines: NotRequired[list[PlayerRequest]]


class SoloDesign(TypedDict):
    baselines: list[str]


SoloProtocol = ProtocolOf[SoloDesign]


def plan(settings: SoloSettings, planner: Planner) -> SoloDesign:
    if not planner.enter(settings["players"]):
        raise InputError("A solo study needs a player. Add one to players.")
    return {"baselines": [entry["name"] for entry in planner.enter(settings.get("baselines", []))]}


def schedule(protocol: SoloProtocol) -> list[Slot]:
    require_slots(len(protocol["players"]) * len(protocol["seeds"]))
    dealt = [(seed, deal(seed, protocol["setups"], 1)) for seed in protocol["seeds"]]
    return [
        Slot(seed, (entry["name"],), setups)
        for entry in protocol["players"]
        for seed, setups in dealt
    ]

"""A quick comparison: a small study that is played and analysed, but not stored."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from matchproof.engine.executors import Executor
from matchproof.errors import InputError
from matchproof.store.formats import Protocol, Record
from matchproof.store.records import UNPLAYED
from matchproof.studies.freeze import freeze, kit_for, open_game
from matchproof.studies.kind import load_kind
from matchproof.studies.play import play_slots
from matchproof.studies.settings import PlayerRequest


@dataclass(frozen=True)
class Trial:
    protocol: Protocol
    records: list[Record]


def plan_comparison(players: Sequence[PlayerRequest], settings: Mapping[str, Any]) -> Protocol:
    """With two seats, the first player meets each of the others."""
    root = Path.cwd()
    if len(open_game(settings, root, stored=False).entry["seats"]) == 1:
        design = {"kind": "solo", "players": list(players)}
    elif len(players) < 2:
        raise InputError(f"{settings['game']} has two seats. Name a second player, such as random.")
    else:
        design = {"kind": "arena", "players": [players[0]], "baselines": list(players[1:])}
    return freeze({**settings, **design}, root, "The comparison", stored=False)


def play_comparison(protocol: Protocol, executor: Executor) -> Trial:
    slots = load_kind(protocol["kind"]).schedule(protocol)
    records = [match.record for match in play_slots(kit_for(protocol, Path.cwd()), slots, executor)]
    broken = {record["seed"] for record in records if record["ending"] in UNPLAYED}
    if len(broken) == len(protocol["seeds"]):
        raise InputError(
            "No seed was played in full, so there is nothing to compare. Mend what failed."
        )
    return Trial(protocol, records)

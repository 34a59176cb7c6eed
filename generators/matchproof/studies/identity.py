"""Says when two protocols have the same player, and so which matches one can take from the other.

A match is decided by the game, its seed, its setups, and its players' files and options. Names,
declared labels and what a trial found have no part in it.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

from matchproof.engine.match import Slot
from matchproof.games.contract import Setup
from matchproof.players.entries import Declared, PlayerEntry, confinement_of
from matchproof.store.formats import Protocol
from matchproof.store.records import Played, slot_of

_Named = TypeVar("_Named", PlayerEntry, Setup)
_LABELS = {"name", "path", "entrant", *Declared.__annotations__}
_FOUND = ("code", "files", "entrant")
_MODEL_LABELS = {"file", "source", "checkpoint", "seats", *Declared.__annotations__}


class FieldChanges(NamedTuple):
    """What became of a study's players, by name."""

    added: list[str]
    replaced: list[str]
    withdrawn: list[str]
    renamed: dict[str, str]


def without(values: Mapping[str, Any], keys: Iterable[str]) -> dict[str, Any]:
    return {key: values[key] for key in values.keys() - keys}


def is_same_entry(stored: PlayerEntry, entry: PlayerEntry) -> bool:
    """Whether it is the same player, under the same name and labels."""
    return stored == entry or (
        plays_alike(stored, entry) and without(stored, _FOUND) == without(entry, _FOUND)
    )


def plays_alike(stored: PlayerEntry, entry: PlayerEntry) -> bool:
    """Whether the matches of the `stored` player are those of `entry` too.

    A model is known by its hash. Python files are known by their paths as well, which code can see.
    """
    if _options(stored) != _options(entry):
        return False
    # Confining a player that was free keeps its matches, but a change to its limits does not.
    if (limits := confinement_of(stored)) and limits != confinement_of(entry):
        return False
    before, now = _other_files(stored), _other_files(entry)
    # Such a player was free to read files that no trial saw it open, so one more may be seen today.
    if "code" in stored and stored["code"].get("trial") in (None, "varies", "declared"):
        return before.items() <= now.items()
    return before == now


def _options(entry: PlayerEntry) -> list[dict[str, Any]]:
    return [
        without(entry, {*_LABELS, "model", "code", "files"}),
        without(entry.get("model", {}), _MODEL_LABELS),
        without(entry.get("code", {}), ("trial", "sources", "confined")),
    ]


def _other_files(entry: PlayerEntry) -> dict[str, str]:
    return entry.get("files", {}) | (entry["code"]["sources"] if "code" in entry else {})


def game_change(stored: Protocol, protocol: Protocol) -> str | None:
    """Why no match of `stored` is a match of `protocol`, in words, if that is so."""
    if without(stored["game"], ["title", "rate"]) != without(protocol["game"], ["title", "rate"]):
        return "its game changed"
    # The canary is played on the setups, so it says nothing once they differ.
    if stored["setups"] == protocol["setups"] and stored.get("canary") != protocol.get("canary"):
        return "its game does not play here as it did"
    if not has_same_sources(stored, protocol):
        return "a file that it rests on changed"
    return None


def has_same_sources(stored: Protocol, protocol: Protocol) -> bool:
    before, now = stored.get("sources", {}), protocol.get("sources", {})
    # Format 1 did not hash the data that a game reads, and format 2 missed a robot's model.
    if stored["format"] < 2 or (stored["format"] == 2 and stored.get("unhashed")):
        return before.items() <= now.items()
    return before == now


def new_names(stored: Sequence[PlayerEntry], players: Sequence[PlayerEntry]) -> dict[str, str]:
    """For each stored player that is still there, the name that it has among `players`."""
    return _pair_off(stored, players, plays_alike)


def field_changes(stored: Protocol, protocol: Protocol) -> FieldChanges:
    names = new_names(stored["players"], protocol["players"])
    staying = {*names.values()}
    gone = [entry["name"] for entry in stored["players"] if entry["name"] not in names]
    new = [entry["name"] for entry in protocol["players"] if entry["name"] not in staying]
    return FieldChanges(
        added=[name for name in new if name not in gone],
        replaced=[name for name in new if name in gone],
        withdrawn=[name for name in gone if name not in new],
        renamed={before: now for before, now in names.items() if before != now},
    )


def carry_over(
    stored: Protocol, protocol: Protocol, matches: Iterable[Played]
) -> dict[Slot, Played]:
    """Those of these matches of `stored` that `protocol` would play alike, under its own names."""
    if game_change(stored, protocol):
        return {}
    names = new_names(stored["players"], protocol["players"])
    setups = _pair_off(stored["setups"], protocol["setups"], _deals_alike)
    carried = {}
    for match in matches:
        record = match.record.copy()
        if names.keys() >= {*record["seats"]} and setups.keys() >= {*record.get("setups", ())}:
            record["seats"] = [names[name] for name in record["seats"]]
            if "setups" in record:
                record["setups"] = [setups[name] for name in record["setups"]]
            carried[slot_of(record)] = match._replace(record=record)
    return carried


def _deals_alike(stored: Setup, setup: Setup) -> bool:
    # A setup that gives the game nothing else is told from the others by its name.
    labels = ["name"] if stored.keys() & {"values", "options"} else []
    return without(stored, labels) == without(setup, labels)


def _pair_off(
    stored: Sequence[_Named], present: Sequence[_Named], alike: Callable[[_Named, _Named], bool]
) -> dict[str, str]:
    """Pairs each with one that is alike, and first with its namesake.

    No two share a partner, so a match that cannot be repeated is never counted twice.
    """
    free = {one["name"]: one for one in present}
    names = {}
    for one in stored:
        if one["name"] in free and alike(one, free[one["name"]]):
            names[one["name"]] = free.pop(one["name"])["name"]
    for one in (one for one in stored if one["name"] not in names):
        if partner := next((name for name in free if alike(one, free[name])), None):
            names[one["name"]] = free.pop(partner)["name"]
    return names

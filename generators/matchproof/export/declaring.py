"""Settles the method, run and step that the manifest gives each exported model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, cast

from matchproof.export.naming import Naming
from matchproof.players.entries import ModelEntry, only

PLACE = ("method", "run", "step")


@dataclass
class Declarations:
    """What the user must be told, by the models' names."""

    tied: dict[str, str] = field(default_factory=dict)
    """Each model that is left out of its run, and the one that holds its step."""
    kept: list[str] = field(default_factory=list)
    """Those that keep what the manifest says, though their paths suggest something else."""
    changed: list[str] = field(default_factory=list)
    """Those that the manifest listed with another method, run or step."""


def declare(
    namings: Sequence[Naming],
    entries: Mapping[str, ModelEntry],
    present: Mapping[str, ModelEntry],
    replace: bool,
) -> Declarations:
    """Settles, in `entries`, what was read from folders and not stated by the user.

    It gives way to what the manifest says of a model that is `present`, unless `replace` is set.
    It never puts two models at one step of a run.
    """
    told = Declarations()
    placed = [one for one in namings if one.place is not None and one.name in entries]
    listed = {
        one.name
        for one in placed
        if not replace and one.name in present and only(present[one.name], one.said) == one.said
    }
    # A copy under an earlier name is reported as a copy, and is no rival.
    exported = {entry["sha256"] for entry in entries.values()}
    others = {
        name: old
        for name, old in present.items()
        if name in listed or (name not in entries and old["sha256"] not in exported)
    }
    holders = {_place(old): name for name, old in others.items()}
    for naming in sorted(placed, key=lambda one: _precedence(one, entries[one.name])):
        name, entry = naming.name, entries[naming.name]
        holder = _rival(entry, holders) or name
        if holder != name:
            del entry["method"], entry["run"]
        if name in listed and _place(entry) != _place(present[name]):
            _set_place(entry, present[name])
            told.kept.append(name)
        elif holder != name:
            told.tied[name] = holder
        holders.setdefault(_place(entry), name)
    told.kept.sort()
    again = (name for name in entries if name in present)
    told.changed = [name for name in again if _place(entries[name]) != _place(present[name])]
    return told


def _place(entry: ModelEntry) -> tuple[object, ...]:
    return tuple(entry.get(key) for key in PLACE)


def _rival(entry: ModelEntry, holders: Mapping[tuple[object, ...], str]) -> str | None:
    """A model of the same run that no step tells from this one."""
    place = _place(entry)
    if place in holders or "step" in entry:
        return holders.get(place)
    return next((name for other, name in holders.items() if other[:2] == place[:2]), None)


def _set_place(entry: ModelEntry, source: ModelEntry) -> None:
    fields = cast(dict[str, Any], entry)
    for key in PLACE:
        fields.pop(key, None)
    fields.update(only(source, PLACE))


def _precedence(naming: Naming, entry: ModelEntry) -> tuple[bool, ...]:
    """A callback saves before the step's update, so the file saved after training is the later."""
    is_final = "final" in naming.checkpoint.stem.lower()
    return "step" not in entry, "step" in naming.fields, not is_final

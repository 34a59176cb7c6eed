"""Checks the keys of study.toml against its kind, and suggests what a wrong key meant."""

from collections.abc import Mapping
from difflib import get_close_matches
from itertools import islice
from typing import Any

from matchproof.errors import InputError
from matchproof.store.files import canonical_json
from matchproof.store.schema import load_schema, require_schema, schema_problem
from matchproof.studies.default_kind import CHOSEN_KINDS, stated_kind
from matchproof.studies.kind import FindKind

_MOST_KEYS = 50


def check_keys(find_kind: FindKind, settings: Mapping[str, Any], label: str) -> None:
    """Refuse a study.toml with wrong keys, before its game is opened and its kind is chosen."""
    canonical_json(dict(settings))
    if name := stated_kind(settings):
        require_keys(find_kind(name).name, settings, label)
    elif all(schema_problem(f"{one}.settings", dict(settings)) for one in CHOSEN_KINDS):
        nearest = max((*CHOSEN_KINDS, "race"), key=lambda one: _resembles(settings, one))
        require_schema(f"{nearest}.settings", dict(settings), label)


def require_keys(name: str, settings: Mapping[str, Any], label: str) -> None:
    """Refuse keys that this kind does not take. Another kind's key is named as such."""
    own = _keys(name)
    for key in (key for key in settings if key not in own and name in CHOSEN_KINDS):
        if others := [f'"{one}"' for one in CHOSEN_KINDS if key in _keys(one)]:
            way_out = f"It is for {' or '.join(others)}. Remove it, or name another kind."
            if "sides" in own and key in ("players", "baselines"):
                way_out = "List every player in its side's players, under [sides.NAME]."
            raise InputError(
                f'{label} has the key "{key}", which the kind "{name}" does not take. {way_out}'
            )
    require_schema(f"{name}.settings", dict(settings), label)


def _keys(name: str) -> list[str]:
    return [*load_schema(f"{name}.settings")["properties"]]


def _resembles(settings: Mapping[str, Any], name: str) -> int:
    """How many of the keys that were written are this kind's, or nearly."""
    own = _keys(name)
    written = ("sides" if _lists_sides(value) else key.lower() for key, value in settings.items())
    return sum(bool(get_close_matches(key, own, 1, 0.8)) for key in islice(written, _MOST_KEYS))


def _lists_sides(value: object) -> bool:
    """Whether a value looks like a table of sides under another key, such as [teams.NAME]."""
    inner = value.values() if isinstance(value, dict) else ()
    return any(isinstance(one, dict) and "seats" in one for one in inner)

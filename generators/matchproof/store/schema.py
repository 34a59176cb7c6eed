"""Checks values against the JSON Schemas that ship in the package."""

import json
from functools import cache
from pathlib import Path
from typing import Any

import jsonschema_rs

from matchproof.errors import InputError, suggest

_SHOWN = 160


@cache
def load_schema(name: str) -> Any:
    """The store's own, or one that lies in a kind of study's folder."""
    for folder in ("store", "kinds/*"):
        for path in Path(__file__).parents[1].glob(f"{folder}/schemas/{name}.json"):
            return json.loads(path.read_bytes())
    raise InputError(f'This matchproof knows no file of the sort "{name}". Upgrade matchproof.')


@cache
def _validator(name: str) -> Any:
    return jsonschema_rs.Draft202012Validator(load_schema(name))


def schema_problem(name: str, value: Any) -> str | None:
    """The first way in which a value does not fit, in words."""
    validator = _validator(name)
    if validator.is_valid(value):
        return None
    errors = [_deepest(error) for error in validator.iter_errors(value)]
    # A misspelt key is also a missing one, and the misspelling is the more useful to hear of.
    error = min(errors, key=lambda error: not hasattr(error.kind, "unexpected"))
    place = "".join(f"[{at}]" if isinstance(at, int) else f".{at}" for at in error.instance_path)
    where = f" in {place.lstrip('.')}" if place else ""
    if hasattr(error.kind, "unexpected"):
        holder = load_schema(name)
        for step in error.schema_path[:-1]:
            holder = holder[step]
        key = error.kind.unexpected[0][:_SHOWN]
        return f'has an unknown key "{key}"{where}. {suggest(key, holder.get("properties", ()))}'
    message = error.message
    if hasattr(error.kind, "options") and isinstance(error.instance, str):
        way_out = suggest(error.instance, map(str, error.kind.options))
        return f'has an unknown value "{error.instance[:_SHOWN]}"{where}. {way_out}'
    if hasattr(error.kind, "context"):
        message = message.partition(" is not valid under")[0] + " is of no type that fits"
    if len(message) > 2 * _SHOWN:
        message = f"{message[:_SHOWN]} … {message[-_SHOWN:]}"
    return f"does not fit its schema{where}: {message}."


def require_schema(name: str, value: Any, file: str) -> None:
    if problem := schema_problem(name, value):
        raise InputError(f"{file} {problem}")


def _deepest(error: Any) -> Any:
    """Of a union's alternatives, the complaint from the one that has the value's type."""
    for branch in getattr(error.kind, "context", ()):
        if branch[0].kind.name != "type" or branch[0].instance_path != error.instance_path:
            return _deepest(min(branch, key=lambda inner: not hasattr(inner.kind, "unexpected")))
    return error

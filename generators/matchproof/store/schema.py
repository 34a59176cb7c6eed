"""Checks values against the JSON Schemas that ship in the package.

`jsonschema` decides, and says what is wrong. It is far too slow for the records and traces of a
large study (`make bench ONLY=schemas`), so those that `jsonschema_rs` accepts are not given to it.
"""

import json
import re
from collections.abc import Iterator
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any

import jsonschema_rs
from jsonschema import Draft202012Validator, ValidationError, validators

from matchproof.errors import InputError, suggest

_SHOWN = 160
_MOST_ERRORS = 50
_SMALL = ("settings", "player", "setups", "manifest", "ledger", "run", "state", "catalog")
"""The endings of the names of schemas whose files do not grow with a study's matches."""
_SHARED = "../../schemas/shared.json"


@cache
def load_schema(name: str) -> Any:
    """A schema by name, from the store or from a kind of study, with all that it refers to."""
    for folder in ("store", "kinds/*"):
        for path in Path(__file__).parents[1].glob(f"{folder}/schemas/{name}.json"):
            return _with_shared_definitions(path)
    raise InputError(f'This matchproof knows no file of the sort "{name}". Upgrade matchproof.')


def _with_shared_definitions(path: Path) -> Any:
    text = path.read_text(encoding="utf-8")
    schema = json.loads(text.replace(f"{_SHARED}#", "#"))
    if _SHARED in text:
        shared = json.loads((path.parent / _SHARED).read_bytes())
        schema["$defs"] = shared["$defs"] | schema.get("$defs", {})
    return schema


def _check_pattern(_: Any, pattern: str, value: Any, __: Any) -> Iterator[ValidationError]:
    """Python's $ lets a last line break through. JSON Schema's does not, nor does a browser's."""
    if isinstance(value, str) and not re.search(re.sub(r"\$$", r"\\Z", pattern), value):
        yield ValidationError(f"{value!r} does not match {pattern!r}")


@cache
def validator(name: str) -> Any:
    strict = validators.extend(Draft202012Validator, {"pattern": _check_pattern})  # type: ignore[no-untyped-call]
    return strict(load_schema(name))


@cache
def bulk_validator(name: str) -> Any:
    return jsonschema_rs.Draft202012Validator(load_schema(name))


def schema_problem(name: str, value: Any) -> str | None:
    """The first way in which a value does not fit, in words."""
    if not name.endswith(_SMALL) and bulk_validator(name).is_valid(value):
        return None
    errors = [*map(_deepest, islice(validator(name).iter_errors(value), _MOST_ERRORS))]
    if not errors:
        return None
    error, is_toml = _most_useful(errors), name.endswith(".settings")
    place = "".join(f"[{at}]" if isinstance(at, int) else f".{at}" for at in error.absolute_path)
    where = f" in {place.lstrip('.')}" if place else ""
    if error.validator == "additionalProperties":
        known = error.schema.get("properties", ())
        key = next(str(key) for key in error.instance if key not in known)[:_SHOWN]
        way_out = suggest(key, known)
        is_complete = {*error.schema.get("required", ())} <= {*error.instance}
        if is_toml and key in load_schema(name).get("properties", ()) and is_complete:
            way_out = "That key is the whole study's, so it goes above the first [heading]."
        return f'has an unknown key "{key}"{where}. {way_out}'
    if error.validator == "enum" and isinstance(error.instance, str):
        way_out = suggest(error.instance, map(str, error.validator_value))
        return f'has an unknown value "{error.instance[:_SHOWN]}"{where}. {way_out}'
    way_out = _how_to_write(error) if is_toml and error.validator == "type" else ""
    return f"does not fit its schema{where}: {_complaint(error)}.{way_out}"


def require_schema(name: str, value: Any, file: str) -> None:
    if problem := schema_problem(name, value):
        raise InputError(f"{file} {problem}")


def _most_useful(errors: list[Any]) -> Any:
    """A misspelt key is also a missing one, and the misspelling is the more useful to hear of."""
    return min(errors, key=lambda error: error.validator != "additionalProperties")


def _deepest(error: Any) -> Any:
    """The most useful complaint about a value that fits no alternative of a union.

    It comes from the alternative with the fewest complaints, among those of the value's type.
    """
    branches: dict[int, list[Any]] = {}
    for inner in error.context:
        branches.setdefault(inner.relative_schema_path[0], []).append(inner)
    for branch in sorted(branches.values(), key=len):
        if not any(inner.validator == "type" and not inner.relative_path for inner in branch):
            return _deepest(_most_useful(branch))
    return error


def _complaint(error: Any) -> str:
    """The library's message, with values spelt as the file spells them and not as Python does."""
    value, message = json.dumps(error.instance, ensure_ascii=False, default=str), error.message
    if error.context:
        message = f"{value} is of no type that fits"
    elif message.startswith(shown := repr(error.instance)):
        message = value + message[len(shown) :].replace("'", '"')
    else:
        message = message.replace("'", '"')
    return f"{message[:_SHOWN]} … {message[-_SHOWN:]}" if len(message) > 2 * _SHOWN else message


def _how_to_write(error: Any) -> str:
    """The TOML for a value that has the wrong type, as a further sentence."""
    schema, path, value = error.schema, [*error.absolute_path], error.instance
    wanted = schema["type"]
    if wanted == "array" and isinstance(value, str):
        return f" Write it as a list: {json.dumps([value[:_SHOWN]], ensure_ascii=False)}."
    if wanted == "string" and isinstance(value, int | float):
        return " It takes a name or other text, in quotes."
    if wanted != "object" or not path:
        return ""
    if any(isinstance(step, int) for step in path):
        return " Write it as { KEY = VALUE, KEY = VALUE }."
    inner = schema.get("additionalProperties")
    heading = ".".join([*path, "NAME"] if isinstance(inner, dict) and "$ref" in inner else path)
    keys = f", with {' and '.join(schema['required'])}" if schema.get("required") else ""
    return f" Write it under the heading [{heading}]{keys}."

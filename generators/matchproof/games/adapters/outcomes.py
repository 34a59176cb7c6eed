"""Outcome rules: where an outside game's points come from."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from matchproof.errors import InputError
from matchproof.games.user_code import load_attribute, source_hashes

CHOICES = (
    '"return" (the sum of rewards), "info:KEY" (the last value of that key in each seat\'s info) '
    'or "FILE.py:name" (a function of env, seat, total and info)'
)


@dataclass(frozen=True)
class OutcomeRule:
    name: str
    key: str | None = None
    function: Callable[..., Any] | None = None
    sources: Mapping[str, str] = field(default_factory=dict)


def find_rule(name: str, root: Path) -> OutcomeRule:
    file = name.rpartition(":")[0]
    if name == "return":
        return OutcomeRule(name)
    if name.startswith("info:") and (key := name.removeprefix("info:").strip()):
        return OutcomeRule(name, key=key)
    if file.endswith(".py") and not Path(file).is_absolute() and ".." not in Path(file).parts:
        return OutcomeRule(name, None, load_attribute(root, name), source_hashes(root, file))
    raise InputError(
        f'"{name}" is no outcome rule. Use {CHOICES}, by its path from the project\'s root.'
    )


def look_up(info: Any, key: str) -> Any:
    """Dots lead into inner dictionaries. None where there is no such key."""
    if key in info:
        return info[key]
    outer, dot, inner = key.partition(".")
    return look_up(info[outer], inner) if dot and isinstance(info.get(outer), Mapping) else None

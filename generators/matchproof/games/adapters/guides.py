"""A guide from an outside game's docstring, as Gymnasium and PettingZoo write theirs."""

import inspect
import re
from collections.abc import Sequence
from typing import Any

from matchproof.games.contract import GameEntry
from matchproof.games.guide import HowToPlay, read_guide
from matchproof.games.seats import action_spaces

_MOST_RULES = 4
_HEADING = re.compile(r"^ *#{2,} *(.+)$", re.MULTILINE)
_NOT_PROSE = re.compile(r"```.*?```|^[ \t]*(?:[|#!]|[-*] |\d\. )[^\n]*", re.DOTALL | re.MULTILINE)
_MARKUP = re.compile(r"<[^>\n]+>|\[(?=[^\]]*\]\()|\]\([^)]*\)|[`*]")
_ASIDE = re.compile(r"is part of|corresponds to|based on|Please read|https?:|diagram|[Gg]if\b")
# Such a paragraph says again what the text before it said.
_OF_A_PICTURE = re.compile(r"As (?:seen|shown) in the (?:[Gg]if|diagram)\b")
_GOAL = re.compile(r"\b(goal is|goal of|objective|winner|involves|must|wins?)\b")
_ENDING = re.compile(r"^ *\d\. (?:Termination: )?(?!.*(?:length|`|:$))(.+?)\.?$", re.MULTILINE)
# An item of a list, or a row of a table.
_NUMBERED = re.compile(r"^[ \t]*[-*|] *(\d+)(?::| *\|) *([^|\n]+?)\.?(?: *\|.*)?$", re.MULTILINE)
# With its subsections: up to the next heading that is no deeper.
_ACTION_SPACE = re.compile(
    r"^ *(#{2,}) *action space *$(.*?)(?=^ *(?!\1#)#{2,} |\Z)",
    re.DOTALL | re.MULTILINE | re.IGNORECASE,
)
_LISTED = re.compile(r"action space: `\[([\w, ]+)\]`$", re.MULTILINE)


def read_docs(entry: GameEntry, env: Any) -> HowToPlay:
    """A game's `metadata["guide"]` comes first."""
    text = _docstring(type(env.unwrapped))
    opening, *parts = _HEADING.split(text)
    sections = {title.lower(): body for title, body in zip(parts[::2], parts[1::2], strict=True)}
    told = _sentences(f"{opening}\n\n{sections.get('description', '')}")
    if goal := next(filter(_GOAL.search, told), None):
        told.remove(goal)
    own = (getattr(env, "metadata", None) or {}).get("guide")
    lines = [goal or read_guide(entry, "")["goal"], *told[:_MOST_RULES]]
    if endings := _ENDING.findall(sections.get("episode end", "")):
        lines.append(f"It ends if: {'; '.join(endings)}.")
    guide = read_guide(entry, str(own or "\n".join(lines)))
    # A wrapper may have given the numbers other meanings.
    if not _remaps(env):
        spaces = action_spaces(entry)
        names = _action_names(text)
        fitting = (
            space["kind"] == "discrete" and space["sizes"] == [len(names)] for space in spaces
        )
        guide["actions"] = [names if fits else [] for fits in fitting]
    return guide


def _remaps(env: Any) -> bool:
    layers = [env]
    while (inner := vars(layers[-1]).get("env")) is not None:
        layers.append(inner)
    return any(base.__name__ == "ActionWrapper" for one in layers for base in type(one).__mro__)


def _docstring(kind: type) -> str:
    """The class's own, or its module's where that is the one with headings."""
    own, module = vars(kind).get("__doc__") or "", inspect.getmodule(kind)
    of_module = (module.__doc__ if module else None) or ""
    own, of_module = inspect.cleandoc(own), inspect.cleandoc(of_module)
    return of_module if _HEADING.search(of_module) and not _HEADING.search(own) else own


def _sentences(text: str) -> list[str]:
    found: list[str] = []
    for paragraph in re.split(r"\n\s*\n", _NOT_PROSE.sub("", text)):
        plain = " ".join(_MARKUP.sub("", paragraph).split())
        if _OF_A_PICTURE.match(plain):
            continue
        # An author's initial ends no sentence.
        found += re.split(r"(?<=[.!?])(?<!(?:by|of) [A-Z]\.) (?=[A-Z])", plain)
    return [one for one in found if one.endswith((".", "!")) and not _ASIDE.search(one)]


def _action_names(text: str) -> list[str]:
    section = _ACTION_SPACE.search(text)
    numbered: Sequence[tuple[str, str]] = _NUMBERED.findall(section[2] if section else "")
    # A second table, which starts from 0 again, is of a variant of the game.
    again = (at for at, (number, _) in enumerate(numbered) if at and int(number) == 0)
    numbered = numbered[: next(again, None)]
    if numbered and [int(number) for number, _ in numbered] == [*range(len(numbered))]:
        return [name for _, name in numbered]
    listed = {*_LISTED.findall(text)}
    return listed.pop().replace("_", " ").split(", ") if len(listed) == 1 else []

"""What a site holds besides evidence: matchproof/site.json. All of it is its author's word."""

from dataclasses import asdict, dataclass, field
from typing import Any

from matchproof.pages.abilities import Abilities
from matchproof.store.parsing import FormatError, dump_json, parse_json
from matchproof.store.sums import is_safe_path

OUTLINE = "matchproof/site.json"
MAX_STUDIES = 1000


@dataclass(frozen=True)
class Outline:
    version: str
    name: str
    description: str
    lead: str
    """The study that the home page opens with."""
    studies: list[str]
    """Folders under evidence/."""
    unrun: dict[str, dict[str, str]]
    """The title, status and declared labels of each study that has no evidence yet."""
    menu: dict[str, str]
    """The address of each of the author's own sections, by its title."""
    prose: str
    """The HTML of the author's index.md."""
    bundled: bool = False
    """Its pages are written to open from a disk."""
    abilities: dict[str, Abilities] = field(default_factory=dict)
    """By study. A site of an earlier release states none."""

    def to_json(self) -> bytes:
        return dump_json(asdict(self), 1)


def parse_outline(data: bytes) -> Outline:
    value = parse_json(data)
    shape = {
        **dict.fromkeys(("version", "name", "description", "lead", "prose"), str),
        "studies": [str],
        "unrun": {str: {str: str}},
        "menu": {str: str},
    }
    if not isinstance(value, dict) or not all(_fits(value.get(key), shape[key]) for key in shape):
        raise FormatError("is not the outline of a site")
    stated = value.get("abilities", {})
    if not isinstance(stated, dict):
        raise FormatError("is not the outline of a site")
    outline = Outline(
        **{key: value[key] for key in shape},
        bundled=value.get("bundled") is True,
        abilities={name: _parse_abilities(one) for name, one in stated.items()},
    )
    names = outline.studies
    if len(set(names)) < len(names) or len(names) > MAX_STUDIES or outline.lead not in names:
        raise FormatError(f"must list from 1 to {MAX_STUDIES:,} studies, its lead among them")
    if not all(name and is_safe_path(name) and "/" not in name for name in names):
        raise FormatError("names a study outside evidence/")
    return outline


def _parse_abilities(value: Any) -> Abilities:
    shape = {"runs": bool, "barred": [str], "drawn": [[int]], "worlds": [str], "mujoco": bool}
    if isinstance(value, dict) and all(_fits(value.get(key), shape[key]) for key in shape):
        ends = [end for pair in value["drawn"] for end in pair]
        in_order = all(len(pair) == 2 for pair in value["drawn"]) and [0, *ends] == sorted(
            [0, *ends]
        )
        if in_order and all(map(is_safe_path, value["worlds"])):
            return Abilities(**{key: value[key] for key in shape})
    raise FormatError("does not say what a study can do in a browser")


def _fits(value: Any, shape: Any) -> bool:
    if isinstance(shape, list):
        return isinstance(value, list) and all(_fits(item, shape[0]) for item in value)
    if isinstance(shape, dict):
        return isinstance(value, dict) and all(_fits(item, shape[str]) for item in value.values())
    return isinstance(value, shape)

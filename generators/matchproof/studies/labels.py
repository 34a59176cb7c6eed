"""The three labels on every study: its status, its evidence, and what its players could see."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from matchproof.errors import InputError, suggest
from matchproof.games.contract import GameEntry
from matchproof.games.load import is_builtin
from matchproof.players.kind import is_repeatable, kind_of
from matchproof.store.formats import Protocol, played_elsewhere, private_players

MEANINGS = {
    "status": {
        "completed": "It finished, and its results can be used.",
        "rejected": "What it tested failed, or its author retired it.",
        "paused": "It stopped before every match was played.",
        "support-only": "Other studies rest on it. It makes no claim of its own.",
        "proposal": "It is written down and has not been run.",
        "unknown": "Its evidence cannot be read, or its author does not trust it.",
    },
    "evidence": {
        "reproducible": "Every decision is recorded, and can be made again from the files.",
        "replayable": "Every action is recorded, but some player's choices may not repeat.",
        "recorded": "Only the results stand: they were imported, or the game's files are missing.",
        "none": "Nothing backs it yet.",
    },
    "reads": {
        "public": "Players are handed only what the game shows their seat.",
        "oracle": "By its author's word, a player or its teacher saw hidden or future values.",
        "diagnostic": "It measures with something that may not play.",
        "unknown": "Nothing here shows what the players could see.",
    },
}
"""The first of each is the ordinary one."""
_DECLARABLE = {
    "role": ("training", "development", "fresh", "protected", "final", "diagnostic"),
    "status": ("rejected", "paused", "support-only", "unknown"),
    "reads": ("oracle", "diagnostic"),
}


@dataclass(frozen=True)
class Labels:
    status: str
    evidence: str
    reads: str
    role: str
    """Of its seeds."""
    declared: tuple[str, ...]
    """Which labels are the author's word, and not derived."""


def check_declared(declared: Mapping[str, str], label: str) -> None:
    """An author may lower a study's labels, and never raise them."""
    for key, value in declared.items():
        if key not in _DECLARABLE:
            raise InputError(f'{label} cannot declare "{key}". {suggest(key, _DECLARABLE)}')
        if value not in _DECLARABLE[key]:
            derived = "That follows from the evidence. " if value in MEANINGS.get(key, ()) else ""
            raise InputError(
                f'{label} cannot declare the {key} "{value}". '
                f"{derived}{suggest(value, _DECLARABLE[key])}"
            )


def declared_role(declared: Mapping[str, str]) -> str:
    return _allowed(declared).get("role", "development")


def label_study(protocol: Protocol, analysis: Mapping[str, Any]) -> Labels:
    """An analysis with a verdict of its own may give a `status` or `reads` among its `labels`."""
    repeatable = all(map(is_repeatable, protocol["players"])) and not private_players(protocol)
    derived = {
        "status": "completed",
        "evidence": "reproducible" if repeatable else "replayable",
        "reads": "public",
        **analysis.get("labels", {}),
    }
    if analysis.get("left_out"):
        derived["status"] = "paused"
    if protocol.get("unhashed"):
        derived["evidence"] = "recorded"
    if played_elsewhere(protocol):
        derived |= {"evidence": "recorded", "reads": "unknown"}
    labels = _with_declared(derived, protocol.get("declared", {}))
    # A search is handed copies of the whole game, which only a declaration says hide nothing.
    searched = any(kind_of(entry).effort(entry) for entry in protocol["players"])
    if searched and "reads" not in labels.declared and not _known_to_hide_nothing(protocol["game"]):
        return replace(labels, declared=(*labels.declared, "reads"))
    return labels


def _known_to_hide_nothing(game: GameEntry) -> bool:
    return is_builtin(game["id"]) and not game.get("perfect_information")


def label_unrun(status: str, declared: Mapping[str, str]) -> Labels:
    return _with_declared({"status": status, "evidence": "none", "reads": "unknown"}, declared)


def _with_declared(derived: Mapping[str, str], declared: Mapping[str, str]) -> Labels:
    said = {key: value for key, value in _allowed(declared).items() if key in derived}
    # A word from the author must not hide a rejection or a missing match.
    if derived["status"] in ("rejected", "paused") and said.get("status") != "rejected":
        said.pop("status", None)
    return Labels(**{**derived, **said}, role=declared_role(declared), declared=tuple(said))


def _allowed(declared: Mapping[str, str]) -> dict[str, str]:
    return {key: value for key, value in declared.items() if value in _DECLARABLE.get(key, ())}

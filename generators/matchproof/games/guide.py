"""How to play a game, in a few lines for a visitor. It is no part of any evidence."""

from typing import Protocol, TypedDict, runtime_checkable

from matchproof.games.contract import Game, GameEntry

MOST_LINES, MOST_CHARACTERS = 8, 300


class HowToPlay(TypedDict):
    goal: str
    rules: list[str]
    actions: list[list[str]]
    """For each seat, its choices in words, where the game's entry only numbers them."""


@runtime_checkable
class Guided(Protocol):
    def guide(self) -> HowToPlay: ...


def guide_of(game: Game) -> HowToPlay:
    return game.guide() if isinstance(game, Guided) else read_guide(game.entry, "")


def read_guide(entry: GameEntry, text: str) -> HowToPlay:
    """The text's first line is the goal, and each further one a rule."""
    lines = [_cut(line.strip()) for line in text.splitlines() if line.strip()]
    measure = "reward" if entry["outcome"] == "return" else "points"
    goal, *rules = lines[:MOST_LINES] or [f"End the match with the most {measure}."]
    return {"goal": goal, "rules": rules, "actions": []}


def _cut(line: str) -> str:
    return line if len(line) <= MOST_CHARACTERS else f"{line[: MOST_CHARACTERS - 1]}…"

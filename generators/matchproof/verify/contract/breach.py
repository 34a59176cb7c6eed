"""One way in which a game breaks the contract."""

import traceback
from pathlib import Path
from typing import NamedTuple

from matchproof.games.contract import GameEntry


class Breach(NamedTuple):
    code: str
    message: str


class BreachError(Exception):
    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.breach = Breach(code, message)


def locate(error: BaseException, entry: GameEntry, root: Path) -> str:
    """The error, with the last line of the game's own code that it passed through."""
    files = {str((root / name).absolute()): name for name in entry.get("sources", {})}
    frames = [one for one in traceback.extract_tb(error.__traceback__) if one.filename in files]
    where = [f" in {one.name} ({files[one.filename]}, line {one.lineno})" for one in frames]
    return f"{type(error).__name__}{''.join(where[-1:])}: {error}"

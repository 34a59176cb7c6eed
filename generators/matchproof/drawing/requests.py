"""What the process that draws is asked, and what it answers."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple, TypeAlias

from matchproof.store.formats import Record

Style: TypeAlias = Literal["browser", "poses", "pixels", "text"]
"""What becomes of a game that renders pictures: the shapes that a browser's stand-in for pygame
records, the poses of a robot's bodies, its own pixels, or the text that it renders. Other games
give their scenes in any style."""
CONTAINERS = (".mp4", ".webm", ".gif")


class Way(NamedTuple):
    """One way to try drawing a game. Each needs a new process."""

    style: Style
    graphics: str | None = None
    """A value for MUJOCO_GL."""


class LoggedMatch(NamedTuple):
    record: Record
    logs: Sequence[bytes]


class Draw(NamedTuple):
    """Write a `Drawing` to `file`, and any video or world beside it."""

    match: LoggedMatch
    file: Path


class Film(NamedTuple):
    """Write one video of these matches, side by side, with names and points."""

    matches: Sequence[LoggedMatch]
    file: Path


class Loaded(NamedTuple):
    """The first answer: which other ways could help, should this one fail."""

    has_pixels: bool = False
    has_text: bool = False
    uses_mujoco: bool = False
    trouble: str | None = None


class Done(NamedTuple):
    seconds: float
    """Of processor time."""
    trouble: str | None = None
    strayed: bool = False
    """The trouble is that the replay was not the recorded match."""

"""An experiment that a visitor ran in their browser, as the one file that they export."""

from typing import Annotated, NotRequired, TypedDict

from matchproof.bounds import Count, Fits
from matchproof.stats.interval import Interval
from matchproof.store.formats import Protocol, Record

MAX_SEEDS = 200
Base64 = Annotated[str, Fits(pattern="^[A-Za-z0-9+/]*={0,2}$")]


class Verdict(TypedDict):
    """From the first player's side, over the seeds whose every match was played."""

    seeds: Count
    estimate: Interval
    """With two seats, its score, or its margin if points count. With one, or for a team or an
    entrant, its mean less that of any second."""
    wins: Count
    draws: Count
    losses: Count


class Experiment(TypedDict):
    format: int
    protocol: Protocol
    """A study that compares two, or a solo study of one. `uses` names the study that it tests."""
    matches: Annotated[list[Record], Fits(minItems=1, maxItems=2 * MAX_SEEDS)]
    logs: Annotated[list[Base64], Fits(maxItems=2 * MAX_SEEDS)]
    """Each match's zlib stream, as in actions/*.bin. Empty for a match that was not played."""
    verdict: Verdict | None
    files: dict[str, Base64]
    """The models and code that the protocol names, by path, where they are small enough."""
    mujoco: NotRequired[str]
    """The browser's release of MuJoCo, if the game runs on it."""

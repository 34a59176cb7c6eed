"""Where things are, as targets of links: from a study's own pages, or from the site's root."""

import hashlib
import re
from string import ascii_lowercase
from typing import Literal, TypeAlias
from urllib.parse import quote, urlencode

OVERVIEW, METHOD, VERIFY = "", "method/", "verify/"
STUDIES, HOW_IT_WORKS = "/studies/", "/how-it-works/"
SITE = "https://THIS-SITE"
"""In text to copy, where a script puts the real address."""
GROUPS = "matches/groups.json"
Derivation: TypeAlias = Literal["elo", "points", "cases", "statistic"]
"""Why a number is no plain count or mean of its matches. The list has the words for each."""
_PLAIN = re.compile(r"[a-z0-9][a-z0-9_-]{0,59}")
_DEVICE = re.compile(r"con|prn|aux|nul|(com|lpt)\d")


def slug(name: str) -> str:
    """Safe in a path or an id on any system, and different for different names."""
    if _PLAIN.fullmatch(name) and "--" not in name and not _DEVICE.fullmatch(name):
        return name
    words = "-".join(re.findall(r"[a-z0-9]+", name.lower()))[:40] or "x"
    return f"{words}--{hashlib.sha256(name.encode()).hexdigest()[:10]}"


def _query(**values: object) -> str:
    given = {key: value for key, value in values.items() if value is not None}
    return f"?{urlencode(given)}" if given else ""


def player(name: str) -> str:
    return f"players/{slug(name)}/"


def left_out(name: str) -> str:
    """The page of an entrant whose entry could not play."""
    return f"left-out/{slug(name)}/"


def versus(opponent: str) -> str:
    """The id of a direct matchup on a player's page."""
    return f"against-{slug(opponent)}"


def matchup(name: str, opponent: str) -> str:
    return f"{player(name)}#{versus(opponent)}"


def matches(
    player: str | None = None,
    opponent: str | None = None,
    *,
    seed: int | None = None,
    setup: str | None = None,
    ending: str | None = None,
    seat: int | None = None,
    field: Literal["ranked", "baselines"] | None = None,
    less: str | None = None,
    note: Derivation | None = None,
) -> str:
    """The list of matches, narrowed, with the player's score in them.

    `setup` is a name or a tag, on the player's side. `opponent` may have a name on each line.
    `less` is a player whose score to take away. A number that the list will not give has a `note`.
    """
    who = {"player": player, "opponent": opponent, "field": field, "less": less}
    return "matches/" + _query(**who, seat=seat, seed=seed, setup=setup, ending=ending, note=note)


def counted_for(
    group: str, less: str | None = None, opponent: str | None = None, note: Derivation | None = None
) -> str:
    """The matches of one of a kind's `groups`, and its score less that of another."""
    return "matches/" + _query(group=group, less=less, opponent=opponent, note=note)


def watch(line: int | None = None, *, pair: bool = False, step: int | None = None) -> str:
    """A line of the records, from 0."""
    return "watch/" + _query(match=line, pair=1 if pair else None, step=step)


def live(first: str, second: str | None = None) -> str:
    return "watch/" + _query(live=1, a=first, b=second)


def live_in(seat: int, name: str) -> str:
    """The other seats are filled as in the first recorded match."""
    return "watch/" + _query(live=1, **{ascii_lowercase[seat]: name})


def play_against(name: str) -> str:
    """Live, with the reader in the first seat."""
    return "watch/" + _query(live=1, you="a", b=name)


def join() -> str:
    """Live, with the reader in the losing seat of the catalog's first match."""
    return "watch/" + _query(live=1, you="any")


def experiment(first: str, second: str | None = None) -> str:
    return "experiment/" + _query(a=first, b=second, seeds="fresh")


def study(name: str) -> str:
    """Another study's pages, by the name of its folder."""
    return f"{STUDIES}{quote(name)}/"


def within(home: str | None, target: str) -> str | None:
    """A target among the pages of a study that the site may lack."""
    return None if home is None else home + target


def file(path: str) -> str:
    """A file of the project, by its path from the root."""
    return f"/{quote(path)}"

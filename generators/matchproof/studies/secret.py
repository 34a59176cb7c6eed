"""The secret of a study with entrants, from which its players' luck and its drawn seeds follow."""

import itertools
import logging
import secrets

from matchproof.players.entries import PlayerEntry
from matchproof.players.luck import keyed_hash
from matchproof.store.formats import Protocol

_log = logging.getLogger(__name__)


def draw_secret() -> str:
    return secrets.token_hex(16)


def secret_of(protocol: Protocol) -> str | None:
    """Every player's entry holds it, so that it goes wherever the player does."""
    return next((entry["secret"] for entry in protocol["players"] if "secret" in entry), None)


def drawn_seeds(secret: str, count: int) -> list[int]:
    """A longer list begins with the shorter, so that a study can be extended."""
    seeds: dict[int, None] = {}
    numbers = itertools.count()
    while len(seeds) < count:
        seeds[int.from_bytes(keyed_hash(secret, "seed", next(numbers))[:4])] = None
    return [*seeds]


def keeps_open_luck(earlier: Protocol | None, players: list[PlayerEntry]) -> bool:
    """Whether some of these entrants have stored matches that were played with no secret.

    Drawing one would discard all of those matches, so such a study goes on without.
    """
    if earlier is None or secret_of(earlier):
        return False
    if {*map(_file, earlier["players"])}.isdisjoint(_file(p) for p in players if "entrant" in p):
        return False
    _log.warning(
        "This study was first played without a secret, so an entrant can work out its rival's "
        "luck. Before you rely on its ranking, play it again with --overwrite."
    )
    return True


def _file(entry: PlayerEntry) -> str:
    return entry["code"]["reference"] if "code" in entry else entry.get("path", entry["kind"])

"""Where a player's chance comes from: the match's seed, and the study's secret if it has one.

The mixer in `games.draws` can be run backwards, so one draw gives away the seed and every other
draw. In a study with entrants, all that a player draws passes through HMAC-SHA-256 instead.
"""

import hmac

from matchproof.games.draws import SEAT_STREAM, draw_from, stream_key
from matchproof.players.entries import PlayerEntry


def keyed_hash(secret: str, *words: object) -> bytes:
    return hmac.digest(bytes.fromhex(secret), " ".join(map(str, words)).encode(), "sha256")


def seat_key(entry: PlayerEntry, seed: int, seat: int) -> int:
    """The key of a player's draws in one match.

    With a secret, each player has its own. Otherwise an agent could note its luck in one seat, and
    so know its rival's when they change seats.
    """
    if "secret" not in entry:
        return stream_key(seed, SEAT_STREAM + seat)
    return int.from_bytes(keyed_hash(entry["secret"], "seat", seed, seat, _maker(entry))[:4])


def loading_seed(entry: PlayerEntry) -> int:
    """What seeds an agent's generators while its file is imported."""
    return _generator_seed(entry["secret"], "load", _maker(entry)) if "secret" in entry else 0


def match_seed(entry: PlayerEntry, key: int) -> int:
    """What seeds an agent's generators as a match begins."""
    return _generator_seed(entry["secret"], "begin", key) if "secret" in entry else key


def decision_luck(entry: PlayerEntry, key: int, decision: int) -> tuple[float, int]:
    """An agent's `luck` for one decision, and what seeds its generators for it."""
    if "secret" not in entry:
        # The seed is not made from the luck, which also decides when an epsilon takes over.
        return draw_from(key, decision), int(draw_from(key ^ 0x2545F491, decision) * 2**32)
    digest = keyed_hash(entry["secret"], "decide", key, decision)
    return (int.from_bytes(digest[:4]) + 0.5) / 2**32, int.from_bytes(digest[16:])


def _generator_seed(secret: str, *words: object) -> int:
    return int.from_bytes(keyed_hash(secret, *words)[16:])


def _maker(entry: PlayerEntry) -> str:
    """What tells a player from its rivals. Its name does not, since renaming changes no match."""
    if "code" in entry:
        return entry["code"]["reference"]
    if "model" in entry:
        return entry["model"]["sha256"]
    return entry["script"]["name"] if "script" in entry else entry["kind"]

"""Chooses the kind of study where study.toml names none, and checks that a kind suits its game."""

import logging
import math
from collections.abc import Mapping, Sequence
from statistics import fmean, pvariance
from typing import Any, Literal

from matchproof.engine.canary import random_play
from matchproof.errors import InputError
from matchproof.games.contract import Game, Setup
from matchproof.games.load import is_builtin
from matchproof.games.seats import is_duel
from matchproof.players.player import Question
from matchproof.store.formats import Protocol
from matchproof.studies.kind import Kind

Stakes = Literal["shared", "mostly shared", "opposed", "unclear"]
CHOSEN_KINDS = ("arena", "solo", "tables", "partners", "sides")
"""Those that a study can have without naming one."""
_log = logging.getLogger(__name__)
_MATCHES = 12
_DUEL_KEYS = {"baselines", "opponents", "anchor"}
_RACED_KINDS, _RACE_KEYS = ("arena", "solo"), {"find", "within", "budget"}


def stakes_of(game: Game, corpus: Sequence[Setup]) -> Stakes:
    """How the seats' points go together: by the game's own word, or else in random play."""
    declared: Stakes | None = getattr(game, "stakes", None)
    if declared:
        return declared
    rows = [
        item
        for seed in range(_MATCHES)
        for item in random_play(game, seed, corpus)
        if not isinstance(item, Question)
    ]
    between = pvariance([fmean(row) for row in rows])
    within = fmean(pvariance(row) for row in rows)
    if math.isclose(between, 0, abs_tol=1e-9 * within):
        return "opposed" if within else "unclear"
    return "shared" if not within else "mostly shared" if within < between / 4 else "unclear"


def stated_kind(settings: Mapping[str, Any]) -> str | None:
    """The kind that study.toml names, or that its keys imply whatever the game."""
    named = settings.get("kind")
    name = named.lower() if isinstance(named, str) else "sides" if "sides" in settings else None
    if name in (None, *_RACED_KINDS) and settings.keys() & _RACE_KEYS:
        return "race"
    if name != "race" and "find" in settings:
        way_out = "Remove find, or name another kind."
        if name == "league":
            way_out = "Remove find: `matchproof compare --league` races a league's checkpoints."
        raise InputError(f'find races an arena or a solo study, not the kind "{name}". {way_out}')
    return name


def choose_kind(
    settings: Mapping[str, Any],
    game: Game,
    corpus: Sequence[Setup],
    earlier: Protocol | None = None,
) -> str:
    """The kind that study.toml states, or else the one that suits its game.

    `earlier` is the stored protocol of the same study. If that was an arena, it stays one.
    """
    stated = stated_kind(settings)
    if stated == "race":
        _require_rivals(settings, game, corpus)
    return stated or _kind_of_game(settings, game, corpus, earlier)


def _require_rivals(settings: Mapping[str, Any], game: Game, corpus: Sequence[Setup]) -> None:
    """Refuse to race in a game that would make neither an arena nor a solo study."""
    entry, reason = game.entry, None
    if len(entry["seats"]) > 1 and not is_duel(entry):
        reason = f"has the seats {', '.join(entry['seats'])}"
    elif "kind" not in settings and _kind_of_game(settings, game, corpus) not in _RACED_KINDS:
        reason = "gives both seats the same points"
    if reason:
        raise InputError(
            "A race needs a game of one seat, or of two like seats that oppose each other, and "
            f"{entry['id']} {reason}. Remove find, and the study ranks every player."
        )


def _kind_of_game(
    settings: Mapping[str, Any],
    game: Game,
    corpus: Sequence[Setup],
    earlier: Protocol | None = None,
) -> str:
    entry = game.entry
    if "spaces" in entry:
        raise _needs_sides(game)
    if len(entry["seats"]) == 1:
        return "solo"
    was_arena = earlier is not None and earlier["kind"] == "arena"
    if is_duel(entry) and (was_arena or is_builtin(entry["id"]) or settings.keys() & _DUEL_KEYS):
        return "arena"
    stakes = stakes_of(game, corpus)
    if stakes == "shared" or is_duel(entry):
        return "partners" if stakes == "shared" else "arena"
    if stakes != "opposed":
        raise InputError(
            f"Random play does not show whether the seats of {entry['id']} play with each other or "
            'against each other. Say so: kind = "partners" or kind = "tables", or list [sides].'
        )
    return "tables"


def require_suited(kind: Kind, game: Game) -> None:
    entry, seats = game.entry, len(game.entry["seats"])
    if "spaces" in entry and not kind.design.unlike_seats:
        raise _needs_sides(game)
    if seats not in kind.design.seats:
        raise InputError(
            f"{entry['id']} has {seats} seat{'s' if seats > 1 else ''}, which does not suit the "
            f'kind "{kind.name}". Leave kind out, and the right one is chosen.'
        )


def review_wins(settings: Mapping[str, Any], game: Game, corpus: Sequence[Setup]) -> None:
    """Refuse or warn about counting wins in a game whose two seats always get the same points.

    An author who names an outcome rule gets only the warning.
    """
    game_id = game.entry["id"]
    if is_builtin(game_id) or settings.get("rank_by") == "points":
        return
    if stakes_of(game, corpus) == "shared":
        words = (
            f"In {game_id}, both seats get the same points, so every match would be a draw. To "
            'see who does well with whom, run a study with kind = "partners".'
        )
        if ":" in game_id and not settings.get("outcome"):
            raise InputError(words)
        _log.warning(words)


def review_partners(settings: Mapping[str, Any], game: Game, corpus: Sequence[Setup]) -> None:
    """Warn about a study of partners in a game where one seat's gain is another's loss.

    It is only a warning, since better players than random may find points to share.
    """
    if settings.get("kind", "").lower() == "partners" and stakes_of(game, corpus) == "opposed":
        _log.warning(
            f"In {game.entry['id']}, what one seat gains the others lose, so all partners will "
            "score the same. To rank them as rivals, leave kind out."
        )


def _needs_sides(game: Game) -> InputError:
    return InputError(
        f"The seats of {game.entry['id']} ({', '.join(game.entry['seats'])}) differ in what they "
        "see or do, so no model can take them all. Give each side its own players, under "
        "[sides.NAME] in study.toml; `matchproof init` writes these."
    )

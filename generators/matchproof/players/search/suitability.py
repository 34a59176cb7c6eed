"""Whether a game can be searched, and searched without seeing what a seat may not."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import cycle, islice
from typing import cast

from matchproof.errors import InputError
from matchproof.games.contract import Board, Game, Setup
from matchproof.games.draws import draw
from matchproof.games.lookahead import Imaginable, Searchable
from matchproof.players.choice import IDLE

_SEEDS, _MATCHES, _STEPS, _CHANCE = 32, 3, 60, 1 << 31
View = tuple[object, ...]


def require_turns(name: str, game: Game, corpus: Sequence[Setup]) -> None:
    for seed in range(_MATCHES) if _is_one_choice(game) and _has_like_seats(game) else ():
        with closing(game.start(seed, _dealt(game, corpus))) as board:
            if any(len(board.deciding()) > 1 for _ in _random_views(game, board, seed)):
                raise InputError(
                    f"{name} cannot search {game.entry['id']}: its seats move at once, and a "
                    "search needs them to take turns."
                )


def require_declared(name: str, game: Game) -> None:
    """What can be told without playing."""
    entry = game.entry
    own = game.perfect_information if isinstance(game, Searchable) else None
    if not _is_one_choice(game):
        cause = "a search tries one choice at a time, and its actions are not a single choice."
    elif not _has_like_seats(game):
        cause = "a search needs one seat, or two with the same spaces."
    elif not isinstance(game, Searchable):
        cause = "its matches cannot be copied."
    elif own is not None and not own:
        cause = "it says that it hides information, which a copy of the game would give away."
    elif not own and not entry.get("perfect_information"):
        cause = (
            "it does not declare perfect information, and a copy of the game would give away "
            "whatever it hides. If it hides nothing from either seat, add "
            "perfect_information = true to study.toml, or --perfect-information to the command."
        )
    else:
        return
    raise InputError(f"{name} cannot search {entry['id']}: {cause}")


def require_fair_copies(name: str, game: Game, corpus: Sequence[Setup]) -> None:
    """Tries the declaration in random play. That can show it false, but never prove it."""
    setups = _dealt(game, corpus)
    try:
        cause = _fault_in_copies(game, setups) or _hidden_chance(game, setups)
    except InputError:
        raise
    except Exception as error:
        cause = (
            f"copying a match raised {type(error).__name__}: {error}. Give the game a "
            "__deepcopy__ that leaves out what cannot be copied."
        )
    if cause:
        raise InputError(f"{name} cannot search {game.entry['id']}: {cause}")


def _is_one_choice(game: Game) -> bool:
    return game.entry["actions"]["kind"] == "discrete" and len(game.entry["actions"]["sizes"]) == 1


def _has_like_seats(game: Game) -> bool:
    return len(game.entry["seats"]) <= 2 and "spaces" not in game.entry


def _dealt(game: Game, corpus: Sequence[Setup]) -> list[Setup]:
    return [*islice(cycle(corpus), len(game.entry["seats"]))]


def _fault_in_copies(game: Game, setups: Sequence[Setup]) -> str | None:
    for seed in range(_MATCHES):
        with closing(game.start(seed, setups)) as untouched:
            expected = [*_random_views(game, untouched, seed)]
        with closing(cast(Imaginable, game.start(seed, setups))) as board:
            for step, view in enumerate(_random_views(game, board, seed)):
                if [view] != expected[step : step + 1]:
                    return (
                        "playing on in a copy changed the match itself. Keep the whole position "
                        "in the game's own attributes, and none of it in globals or closures."
                    )
                if step % 8 == 2:
                    one, other = (_future(game, board, step) for _ in range(2))
                    if one != other or one[0] != view:
                        return (
                            "a copy of a match is not in the same position, or does not repeat. "
                            "Give the game a __deepcopy__ that copies all of its state."
                        )
    return None


def _hidden_chance(game: Game, setups: Sequence[Setup]) -> str | None:
    """Matches that look alike must go on alike in their copies, whatever their seeds."""
    futures: dict[View, list[View]] = {}
    for seed in range(_SEEDS):
        with closing(cast(Imaginable, game.start(seed, setups))) as board:
            future = _future(game, board, 0)
        if futures.setdefault(future[0], future) != future:
            return (
                "it holds chance that the seat to move cannot see, such as a hand or a shuffled "
                "deck, and a copy would give that away. Draw each card when it is shown; or, in an "
                "outside game, shuffle what is unseen in a method reseed(seed)."
            )
    return None


def _future(game: Game, board: Imaginable, taken: int) -> list[View]:
    views = _random_views(game, board.copy(_CHANCE), _CHANCE)
    return [*islice(views, max(1, game.entry["cap"] - taken))]


def _random_views(game: Game, board: Board, luck: int) -> Iterator[View]:
    """What the seats to move are shown, at each step of random play."""
    for step in range(min(_STEPS, game.entry["cap"])):
        deciding = tuple(board.deciding())
        seen = tuple((*board.observe(seat), board.legal(seat)) for seat in deciding)
        yield deciding, seen, () if deciding else tuple(board.points())
        if len(deciding) != 1:
            return
        allowed = [action for action, flag in enumerate(board.legal(deciding[0])) if flag]
        actions = [IDLE] * len(game.entry["seats"])
        actions[deciding[0]] = allowed[int(draw(luck, 0, step) * len(allowed))]
        board.step(actions)

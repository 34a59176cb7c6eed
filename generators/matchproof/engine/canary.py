"""Fixed matches of random play, which pin a game's behaviour."""

import hashlib
from collections.abc import Iterator, Sequence
from itertools import chain, islice, zip_longest

from matchproof.engine.match import deal
from matchproof.engine.referee import Referee
from matchproof.errors import InputError
from matchproof.games.contract import Game, GameEntry, Setup
from matchproof.games.seats import entry_at, own_seats
from matchproof.players.player import Player, PlayerState, Question
from matchproof.players.random import RANDOM

SEEDS = (1, 2, 3)
_STEPS = 300
_PROBES = 48


def chance_by_seat(game: GameEntry) -> list[Player]:
    return [Player(RANDOM, entry_at(game, seat)) for seat in range(len(game["seats"]))]


def random_play(game: Game, seed: int, corpus: Sequence[Setup]) -> Iterator[Question | list[float]]:
    """Each question of a match's first steps, then the points."""
    names = deal(seed, corpus, len(game.entry["seats"]))
    setups = [next(setup for setup in corpus if setup["name"] == name) for name in names]
    referee = Referee(game, seed, setups)
    chance = chance_by_seat(game.entry)
    while referee.ending is None and referee.steps < _STEPS:
        questions = {seat: referee.question(seat, PlayerState()) for seat in referee.asked}
        yield from questions.values()
        referee.advance({seat: chance[seat].answer((), one) for seat, one in questions.items()})
    yield list(referee.finish().points)


def probe_questions(game: Game, corpus: list[Setup]) -> list[Question]:
    """A few positions from random play, in the seats that have the entry's own spaces."""
    seats = own_seats(game.entry)
    matches = (
        (one for one in random_play(game, seed, corpus) if getattr(one, "seat", None) in seats)
        for seed in SEEDS
    )
    items = chain.from_iterable(islice(match, 0, None, 7) for match in matches)
    return [item for item in items if isinstance(item, Question)][:_PROBES]


def canary(game: Game, corpus: Sequence[Setup]) -> str:
    """A hash of every observation, mask and result of three matches."""
    matches = [_fingerprints(game, seed, corpus) for seed in SEEDS]
    return hashlib.sha256(b"".join(piece for match in matches for piece in match)).hexdigest()


def require_determinism(game: Game, corpus: Sequence[Setup]) -> None:
    """A match must not depend on what was played before it, or beside it."""
    try:
        alone = [list(_fingerprints(game, seed, corpus)) for seed in SEEDS]
        again = [list(_fingerprints(game, seed, corpus)) for seed in reversed(SEEDS)][::-1]
        together = list(zip_longest(*(_fingerprints(game, seed, corpus) for seed in SEEDS)))
    except InputError:
        raise
    except (Exception, SystemExit) as error:
        raise InputError(
            f"{game.entry['id']} failed in random play: {type(error).__name__}: {error}\n"
            "Mend the game; matchproof.check_game says more."
        ) from error
    if alone != again or together != list(zip_longest(*alone)):
        raise InputError(
            f"{game.entry['id']} is not deterministic: the same seed and actions gave different "
            "matches. Draw all its chance from the seed given to reset, and keep no state in "
            "globals."
        )


def _fingerprints(game: Game, seed: int, corpus: Sequence[Setup]) -> Iterator[bytes]:
    for item in random_play(game, seed, corpus):
        if isinstance(item, Question):
            yield hashlib.sha256(item.observation.tobytes() + item.legal).digest()
        else:
            yield repr(item).encode()

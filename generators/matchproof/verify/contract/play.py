"""Random matches of any game, by the referee, with every position looked over."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from matchproof.engine.canary import chance_by_seat
from matchproof.engine.match import Outcome, Slot
from matchproof.engine.referee import Referee
from matchproof.games.contract import Game, Setup
from matchproof.games.rules_file import RulesBoard, RulesGame
from matchproof.games.seats import action_spaces
from matchproof.games.spaces import Action, action_count
from matchproof.players.player import PlayerState
from matchproof.verify.contract.breach import BreachError, locate
from matchproof.verify.contract.rules import inspect_state
from matchproof.verify.contract.scenes import scene_problem

# Looking a position over costs many steps' time, so later ones are sampled.
_CLOSE_STEPS, _LATER_STRIDE = 100, 25


@dataclass
class Watched:
    """What each seat was shown in a match, and how it ended."""

    slot: Slot
    outcome: Outcome
    questions: list[list[tuple[bytes, bytes]]] = field(default_factory=list)


def watch(game: Game, root: Path, slot: Slot, setups: Sequence[Setup], draw: bool) -> Watched:
    """Raises BreachError at the first thing that is wrong."""
    chance, place = chance_by_seat(game.entry), "in reset"
    questions: list[list[tuple[bytes, bytes]]] = [[] for _ in slot.seats]
    try:
        referee = Referee(game, slot.seed, setups)
        if referee.ending:
            raise BreachError("start", "no seat decides, so the match is over before it begins.")
        while True:
            place, steps = f"at step {referee.steps}", referee.steps
            closely = steps < _CLOSE_STEPS or steps % _LATER_STRIDE == 0 or bool(referee.ending)
            if closely:
                _look_over(game, referee, draw)
            if referee.ending:
                return Watched(slot, referee.finish(), questions)
            answers: dict[int, Action] = {}
            for seat in referee.asked:
                _, row, legal, key, decision, *_ = referee.question(seat, PlayerState())
                if not all(map(math.isfinite, row)):
                    raise BreachError("observation", f"seat {seat} observes NaN or infinity.")
                questions[seat].append((row.tobytes(), legal))
                answers[seat] = chance[seat].act((), legal, key, decision)
                referee.board.name_action(seat, answers[seat])
            referee.advance(answers, [] if closely else None)
    except BreachError as error:
        code, message = error.breach
    except Exception as error:
        code, message = "raises", locate(error, game.entry, root)
    raise BreachError(code, f"On seed {slot.seed}, {place}: {message}")


def _look_over(game: Game, referee: Referee, draw: bool) -> None:
    board, spaces = referee.board, action_spaces(game.entry)
    if isinstance(game, RulesGame) and isinstance(board, RulesBoard):
        inspect_state(game, board)
    for seat in board.deciding() if not referee.ending else ():
        flags, sizes = iter(legal := board.legal(seat)), spaces[seat]["sizes"]
        if legal and not all(any([next(flags) for _ in range(n)]) for n in sizes):  # noqa: C419
            raise BreachError(
                "legal", f"seat {seat} must decide with no legal action. End the match, or pass."
            )
    if draw and (problem := scene_problem(board.scene(), max(map(action_count, spaces)))):
        raise BreachError("scene", f"the scene {problem}")

"""Imagined futures of one position in a one-seat game."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, cast

from matchproof.engine.match import Outcome
from matchproof.engine.play import Engine
from matchproof.engine.referee import Referee
from matchproof.errors import InputError
from matchproof.games.contract import Setup
from matchproof.games.rules_file import RulesBoard, RulesGame
from matchproof.players.player import Player


def restored(game: RulesGame, observation: Sequence[float]) -> RulesBoard:
    state = [game.state_type()] * game.rules.STATE_SIZE
    game.rules.restore(observation, state)
    return RulesBoard(game, state, 0)


async def imagine(
    engine: Engine,
    name: str,
    observation: Sequence[float],
    futures: Sequence[tuple[int, int]],
    horizon: int,
    leaf: Callable[[list[Any]], float] | None,
) -> list[float]:
    """Each future is a first action and a chance; the named player makes the later moves.

    Gives the points that each earns, plus the leaf's value if it lasts `horizon` steps.
    """
    game, player = cast(RulesGame, engine.game), await engine.player(name)
    root = restored(game, observation)
    endings = engine.play_futures(player, root.state, futures, horizon)
    if endings is None:
        endings = [await _refereed(root, game, player, *future, horizon) for future in futures]
    before, earned = root.points()[0], []
    for outcome, state in endings:
        if outcome.ending == "forfeit":
            raise InputError(
                f"{name} failed or moved illegally in an imagined future. "
                f"{outcome.trouble} Mend it, or choose another continuation."
            )
        left = leaf(state) if leaf and outcome.ending == "cap" else 0.0
        earned.append(outcome.points[0] - before + left)
    return earned


@dataclass(frozen=True)
class _Resumed(RulesGame):
    board: Any = None

    def start(self, seed: int, setups: Sequence[Setup]) -> RulesBoard:
        return cast(RulesBoard, self.board)


async def _refereed(
    root: RulesBoard, game: RulesGame, player: Player, first: int, chance: int, horizon: int
) -> tuple[Outcome, list[Any]]:
    board, player_state = RulesBoard(game, list(root.state), chance), player.new_state()
    board.step([first])
    rest = _Resumed({**game.entry, "cap": horizon - 1, "opening": 0}, game.rules, board=board)
    referee = Referee(rest, chance)
    while referee.ending is None:
        question = referee.question(0, player_state)
        (outputs,) = await player.think([question])
        referee.advance({0: player.answer(outputs, question)})
    player.close(player_state)
    return replace(referee.finish(), trouble=player_state.trouble), board.state

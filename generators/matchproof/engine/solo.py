"""Lockstep for one player's matches of a Gymnasium game, with one call to the board a step.

By the referee's own steps, a game as cheap as CartPole gets under half of the time. The referee
still starts and ends each match, and tests hold the outcomes equal to its own.
"""

from collections.abc import Sequence
from typing import cast

from matchproof.engine.referee import FAULTS, Referee, new_question, no_legal_action
from matchproof.engine.running import Organiser, RunningMatch
from matchproof.games.contract import StridingBoard
from matchproof.games.spaces import Action
from matchproof.players.player import PlayerState, Question

_Run = tuple[RunningMatch, Referee, StridingBoard, PlayerState, int, list[Action]]
"""A match, what its questions are made of, and the actions that its referee has yet to hear of."""


async def stride_on(organiser: Organiser, matches: Sequence[RunningMatch]) -> None:
    """Finishes matches that have their answers to one step, and whose referees `can_stride`."""
    runs, player = [*map(_run, matches)], matches[0].players[0]
    actions, first = [match.answers[0] for match in matches], runs[0][1]
    step, cap = first.steps, first.cap
    while True:
        step += 1
        runs, questions = _stride_all(organiser, runs, actions, step, step == cap)
        if not runs:
            return
        actions = player.answer_all(await player.think(questions), questions)


def _run(match: RunningMatch) -> _Run:
    referee = cast(Referee, match.referee)
    return match, referee, cast(StridingBoard, referee.board), match.states[0], referee.keys[0], []


def _stride_all(
    organiser: Organiser, runs: Sequence[_Run], actions: Sequence[Action], step: int, last: bool
) -> tuple[list[_Run], list[Question]]:
    """The matches that go on to `step`, and what each asks there."""
    kept, asked = [], []
    for run, action in zip(runs, actions, strict=True):
        match, referee, board, state, key, taken = run
        organiser.stepping = match.slot, step - 1
        try:
            if last or action in FAULTS:
                referee.catch_up(taken)
                referee.advance({0: action})
            elif sight := board.stride(action):
                row, legal = sight
                if legal and not any(legal):
                    raise no_legal_action(0, step)
                asked.append(new_question((state, row, legal, key, step, board, 0, step)))
                taken.append(action)
                kept.append(run)
                continue
            else:
                referee.catch_up([*taken, action])
            match.finish(referee)
        except (Exception, SystemExit) as error:
            match.fail(error)
        organiser.stepping = None
        match.close()
    organiser.stepping = None
    return kept, asked

"""Plays many matches at once by the referee, with one call to each player per step."""

from collections import defaultdict
from collections.abc import Sequence

from matchproof.engine.match import Outcome, Slot
from matchproof.engine.running import Organiser, RunningMatch
from matchproof.engine.solo import stride_on
from matchproof.games.spaces import Action
from matchproof.players.player import Player, Question

_Asked = dict[Player, tuple[list[Question], list[dict[int, Action]]]]
"""Each player's questions, and beside each the answers of its match."""


async def play_in_lockstep(
    organiser: Organiser, slots: Sequence[Slot], seated: Sequence[Sequence[Player]]
) -> list[Outcome]:
    live = matches = [*map(RunningMatch, slots, seated)]
    try:
        while live:
            for player, (questions, sheets) in _proceed(organiser, live).items():
                actions = player.answer_all(await player.think(questions), questions)
                for question, answers, action in zip(questions, sheets, actions, strict=True):
                    answers[question.seat] = action
            live = [match for match in live if match.outcome is None]
            if all(match.referee and match.referee.can_stride for match in live):
                for player in dict.fromkeys(match.players[0] for match in live):
                    await stride_on(organiser, [one for one in live if player in one.players])
                break
    finally:
        for match in matches:
            match.close()
    return [match.outcome for match in matches if match.outcome]


def _proceed(organiser: Organiser, live: Sequence[RunningMatch]) -> _Asked:
    """Start each match, or play the answers given; then ask the next questions."""
    asked: _Asked = defaultdict(lambda: ([], []))
    for match in live:
        referee, own = match.referee, []
        organiser.stepping = match.slot, referee.steps if referee else 0
        try:
            if referee is None:
                referee = match.referee = organiser.referee(match.slot)
            else:
                referee.advance(match.answers)
            for seat in referee.asked:
                own.append(referee.question(seat, match.states[seat]))
            if referee.ending:
                match.finish(referee)
        except (Exception, SystemExit) as error:
            match.fail(error)
        if match.outcome:
            organiser.stepping = None
            match.close()
            continue
        answers = match.answers = {}
        for question in own:
            questions, sheets = asked[match.players[question.seat]]
            questions.append(question)
            sheets.append(answers)
    organiser.stepping = None
    return asked

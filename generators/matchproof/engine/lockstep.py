"""Plays many matches at once by the referee, with one call to each player per step."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Protocol

from matchproof.engine.match import Outcome, Slot, unplayed
from matchproof.engine.referee import Referee
from matchproof.games.spaces import Action
from matchproof.players.player import Player, Question


class Organiser(Protocol):
    stepping: tuple[Slot, int] | None

    def referee(self, slot: Slot) -> Referee: ...


class _Match:
    def __init__(self, slot: Slot, players: Sequence[Player]) -> None:
        self.slot, self.players = slot, players
        self.states = [player.new_state() for player in players]
        self.referee: Referee | None = None
        self.answers: dict[int, Action] = {}
        self.outcome: Outcome | None = None

    def finish(self, referee: Referee) -> Outcome:
        seated = zip(self.players, self.states, strict=True)
        return replace(
            referee.finish(),
            player_metrics=[player.metrics(state) for player, state in seated],
            trouble=" ".join(state.trouble for state in self.states).strip(),
            seconds=[state.seconds for state in self.states],
        )

    def close(self) -> None:
        states, self.states = self.states, []
        for player, state in zip(self.players, states, strict=False):
            player.close(state)


_Asked = dict[Player, tuple[list[Question], list[dict[int, Action]]]]
"""Each player's questions, and beside each the answers of its match."""


async def play_in_lockstep(
    organiser: Organiser, slots: Sequence[Slot], seated: Sequence[Sequence[Player]]
) -> list[Outcome]:
    live = matches = [*map(_Match, slots, seated)]
    try:
        while live:
            for player, (questions, sheets) in _proceed(organiser, live).items():
                actions = player.answer_all(await player.think(questions), questions)
                for question, answers, action in zip(questions, sheets, actions, strict=True):
                    answers[question.seat] = action
            live = [match for match in live if match.outcome is None]
    finally:
        for match in matches:
            match.close()
    return [match.outcome for match in matches if match.outcome]


def _proceed(organiser: Organiser, live: Sequence[_Match]) -> _Asked:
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
                match.outcome = match.finish(referee)
        except (Exception, SystemExit) as error:
            trouble = f"the game raised {type(error).__name__}: {error}"
            match.outcome = unplayed(match.slot, "failed", trouble)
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

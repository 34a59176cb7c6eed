"""Puts the recorded questions to the players again."""

import secrets
from collections.abc import Iterator, Sequence
from random import Random

from matchproof.engine.referee import Referee
from matchproof.players.player import Player, Question, Seen
from matchproof.verify.play.audit import SeatAudit

_HELD_NUMBERS = 1 << 25


class Reviews:
    """Holds the questions of many matches, so that no batch need take two of one."""

    def __init__(self) -> None:
        self.chance = Random(secrets.randbits(64))
        self._held: dict[Player, list[tuple[SeatAudit, Seen]]] = {}
        self._numbers = 0

    async def add(self, audit: SeatAudit, seen: Seen) -> None:
        if not audit.over:
            self._held.setdefault(audit.player, []).append((audit, seen))
            self._numbers += len(seen.observations) + len(seen.decisions) * audit.player.width
        if self._numbers > _HELD_NUMBERS:
            await self.finish()

    async def finish(self) -> None:
        self._numbers = 0
        while self._held:
            player, held = self._held.popitem()
            stretches = [audit.stretch(seen) for audit, seen in held]
            given = await player.review_all(stretches, self.chance)
            SeatAudit.judge_together([(*own, out) for own, out in zip(held, given, strict=True)])


async def ask_in_lockstep(
    matches: Sequence[tuple[Iterator[Referee], Sequence[SeatAudit]]], chance: Random
) -> None:
    """Each step's questions go to `think`, as in play. A walk that breaks off just ends."""
    live = list(matches)
    while live:
        chance.shuffle(live)
        asked: dict[tuple[Player, int], list[tuple[SeatAudit, Question]]] = {}
        going = []
        for walk, audits in live:
            referee = None if all(audit.over for audit in audits) else next(walk, None)
            if referee is None:
                continue
            going.append((walk, audits))
            for audit in audits:
                if audit.seat in referee.asked and not audit.over:
                    question = referee.question(audit.seat, audit.state)
                    audit.allow_time(question.decision)
                    asked.setdefault((audit.player, audit.seat), []).append((audit, question))
        for (player, _), rows in asked.items():
            thoughts = await player.think([question for _, question in rows])
            for (audit, question), outputs in zip(rows, thoughts, strict=True):
                audit.judge(outputs, question.legal, question.decision)
        live = going

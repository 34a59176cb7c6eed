"""Tries one entry by itself, against random play, and stores nothing.

An entrant does this before handing in. A verifier does it with each entry that a study left out.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from matchproof.engine.match import Slot, deal
from matchproof.engine.workers.hosts import stop_idle_hosts
from matchproof.engine.workers.spec import WorkerSpec
from matchproof.games.contract import Game, Setup
from matchproof.games.seats import like_seats
from matchproof.players.entries import PlayerEntry, player_files
from matchproof.players.random import RANDOM
from matchproof.store.files import canonical_json
from matchproof.store.parsing import parse_json
from matchproof.store.records import Played
from matchproof.studies.named import named_files
from matchproof.studies.planner import StudyPlanner
from matchproof.studies.play import play_shard
from matchproof.studies.submissions import ENTRANT_MOVE_SECONDS, Submission
from matchproof.studies.trials import declared_files


@dataclass(frozen=True)
class EntryTrial:
    root: Path
    settings: Mapping[str, Any]
    """Those of the study's study.toml."""
    game: Game
    setups: list[Setup]
    secret: str

    def planner(self, seat: int) -> StudyPlanner:
        """Checks entries for this seat as the study does."""
        settings = self.settings
        planner = StudyPlanner(self.root, self.game, self.setups, settings.get("mode"))
        planner.move_seconds = settings.get("move_seconds", ENTRANT_MOVE_SECONDS)
        planner.memory_mb = settings.get("memory_mb", planner.memory_mb)
        planner.sources = declared_files(self.root, settings.get("files", ()))
        planner.named, planner.secret = named_files(self.root, settings), self.secret
        return planner.at_seat(seat)

    def enter(self, submission: Submission, seat: int) -> PlayerEntry:
        entry = self.planner(seat).enter_submission(submission)
        return {**entry, "seat": seat} if seat else entry

    def play(self, entry: PlayerEntry, seeds: Sequence[int]) -> list[Played]:
        """Its matches on each seed, from each seat that it fits."""
        game, name = self.game.entry, entry["name"]
        seats = range(len(game["seats"]))
        rivals: list[PlayerEntry] = [
            {**RANDOM, "name": f"{name}/random {seat}", "seat": seat, "secret": self.secret}
            for seat in seats
        ]
        slots = [
            Slot(
                seed,
                tuple(name if seat == own else rivals[seat]["name"] for seat in seats),
                deal(seed, self.setups, len(seats)),
            )
            for seed in seeds
            for own in like_seats(game, entry.get("seat", 0))
        ]
        players = parse_json(canonical_json([entry, *rivals]))
        spec = WorkerSpec(self.root, game, players, self.setups, player_files(entry))
        try:
            return play_shard(spec, slots)
        finally:
            stop_idle_hosts()

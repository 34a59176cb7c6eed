"""Writes the studies of a promotion, and runs them in order."""

import logging
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tomli_w

from matchproof.bounds import MAX_POINTS
from matchproof.engine.workers.executor import Executor
from matchproof.errors import InputError
from matchproof.games.contract import Game
from matchproof.games.seats import is_duel
from matchproof.kinds import find_kind
from matchproof.kinds.arena.ladder import ENOUGH_GAMES
from matchproof.kinds.promotion.design import STAGES
from matchproof.players.entries import PlayerEntry, PlayerSettings
from matchproof.players.kind import kind_of
from matchproof.store.files import path_from_root, write_file
from matchproof.store.formats import SETTINGS
from matchproof.studies.freeze import freeze, open_game
from matchproof.studies.kind import ONE_SEAT_SEEDS
from matchproof.studies.patterns import parse_player
from matchproof.studies.planner import StudyPlanner
from matchproof.studies.runner import run
from matchproof.studies.settings import Seeds
from matchproof.studies.stored import StoredStudy

GATE_SEEDS, PILOT_SEEDS = 100, 2000
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Candidacy:
    """Paths are from the project's root."""

    candidate: str
    incumbent: str
    against: Sequence[str]
    seeds: list[int] | None
    game: Mapping[str, Any]
    """Settings of study.toml: those that all the studies share, then those of single stages."""
    gate: Mapping[str, Any]
    pilot: Mapping[str, Any]
    measure: Mapping[str, Any]
    """Those of both the ladder and the pilot bench."""


def promote(
    root: Path, candidacy: Candidacy, name: str | None, executor: Executor, overwrite: bool
) -> StoredStudy:
    game = open_game(candidacy.game, root)
    one_seat = len(game.entry["seats"]) == 1
    _require_suited(game, candidacy)
    candidate, incumbent, *others = _name_players(root, game, candidacy)
    kind = "solo_promotion" if one_seat else "promotion"
    names = candidate["name"], incumbent["name"]
    name = name or re.sub(r"[^\w-]+", "-", "{}-over-{}".format(*names)).strip("-")[:100]
    if not re.fullmatch(r"\w[\w.-]{0,99}", name):
        raise InputError(f'"{name}" cannot name a folder. Use letters, digits and hyphens.')
    folders = {stage: path_from_root(root, f"evidence/{name}-{stage}") for stage in STAGES[kind]}
    seeds = candidacy.seeds or [*range(1, (ONE_SEAT_SEEDS if one_seat else PILOT_SEEDS) + 1)]
    contest = "{} against {}".format(*names)

    def study(kind: str, title: str, own: Sequence[int], more: Mapping[str, Any]) -> dict[str, Any]:
        return {
            "title": title[:200],
            "kind": kind,
            **candidacy.game,
            "seeds": _written(own),
            **more,
        }

    studies = {
        folders["gate"]: study(
            "gate",
            f"Gate: {names[0]}",
            range(1, GATE_SEEDS + 1),
            {**candidacy.gate, "players": [candidate]},
        ),
    }
    decision: dict[str, Any] = {"candidate": names[0], **folders}
    if one_seat:
        if all(one["player"] != "random" for one in (incumbent, *others)):
            others.append({"player": "random"})
        field = {"players": [incumbent, candidate], "baselines": others}
        studies[folders["solo"]] = study("solo", f"Scores: {contest}", seeds, field)
        decision |= candidacy.pilot
    else:
        pair = {"players": [candidate, incumbent], "incumbent": names[1]}
        if candidacy.measure.get("rank_by") != "wins":
            pair |= candidacy.measure
        studies[folders["ladder"]] = study(
            "ladder",
            f"Ladder: {contest}",
            seeds[: max(ENOUGH_GAMES // 2, len(seeds) // 10)],
            {**pair, "players": [candidate, incumbent, *others]},
        )
        studies[folders["pilot"]] = study(
            "pilot", f"Pilot bench: {contest}", seeds, {**candidacy.pilot, **pair}
        )
    # All bad input is found before anything is written.
    for settings in studies.values():
        freeze(find_kind, settings, root, "The promotion")
    question = "Should {} replace {}?".format(*names)
    studies[f"evidence/{name}"] = study(kind, question, seeds, decision)
    texts = {folder: tomli_w.dumps(settings).encode() for folder, settings in studies.items()}
    for folder, text in texts.items():
        if (
            (file := root / folder / SETTINGS).exists()
            and file.read_bytes() != text
            and not overwrite
        ):
            raise InputError(
                f"{folder} holds another study. Give this promotion its own --name, or replace "
                "that one "
                "with --overwrite."
            )
    for folder, text in texts.items():
        _log.info("Running %s", folder)
        write_file(root / folder / SETTINGS, text)
        stored = run(find_kind, root / folder, executor, overwrite=overwrite)
    return stored


def _require_suited(game: Game, candidacy: Candidacy) -> None:
    name, seats = game.entry["id"], game.entry["seats"]
    if len(seats) > 1:
        if not is_duel(game.entry):
            raise InputError(
                f"promote takes games of one seat or two like seats, and {name} has "
                f"{', '.join(seats)}. Enter both players in a study: `matchproof init` writes one."
            )
        return
    if candidacy.measure.get("rank_by", "points") != "points":
        raise InputError(f"{name} has one seat, so only points count. Leave out --rank-by.")
    for key in sorted(candidacy.pilot.keys() - {"margin"}):
        option = key.replace("_", "-")
        raise InputError(f"{name} has one seat, so there is no pilot bench. Leave out --{option}.")
    margin = candidacy.pilot.get("margin", 1)
    if not (isinstance(margin, int | float) and 1e-6 <= margin <= MAX_POINTS):
        raise InputError(
            f"The margin is {margin}, and must be a number of points from 0.000001 to "
            f"{MAX_POINTS:g}: the loss of mean score to rule out."
        )


def _name_players(root: Path, game: Game, candidacy: Candidacy) -> list[PlayerSettings]:
    """List each player once, under a name of its own: checkpoints are often all called the same."""
    corpus = freeze(
        find_kind, {**candidacy.game, "kind": "gate", "players": ["random"]}, root, "The promotion"
    )["setups"]

    def resolve(request: PlayerSettings) -> list[PlayerEntry]:
        return StudyPlanner(root, game, corpus, candidacy.game.get("mode"), stored=False).enter(
            [request]
        )

    found: list[tuple[PlayerSettings, PlayerEntry]] = []
    for place, text in enumerate([candidacy.candidate, candidacy.incumbent, *candidacy.against]):
        request = parse_player(text)
        paths = [path_from_root(root, one["path"]) for one in resolve(request) if "path" in one]
        if place < 2 and len(paths) > 1:
            raise InputError(f"{text} names {len(paths)} players. Name one.")
        for path in paths or [request["player"]]:
            (entry,) = resolve({**request, "player": path})
            if place < 2 or all(entry != earlier for _, earlier in found):
                found.append(({**request, "player": path, "name": entry["name"]}, entry))
    if kind_of(found[0][1]).by_chance:
        raise InputError(
            "random cannot be a candidate: it is the zero of the scale. Name a policy."
        )
    for place, (request, entry) in enumerate(found):
        if sum(entry["name"] == other["name"] for _, other in found) > 1:
            role = ("candidate", "incumbent")[place] if place < 2 else place - 1
            request["name"] = f"{entry['name']} ({role})"
    return [request for request, _ in found]


def _written(seeds: Sequence[int]) -> Seeds:
    is_range = list(seeds) == list(range(seeds[0], seeds[0] + len(seeds)))
    return f"{seeds[0]}-{seeds[-1]}" if is_range else list(seeds)

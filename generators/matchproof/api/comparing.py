"""A quick comparison: a small study that is played and analysed, but not stored."""

import glob
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from matchproof.engine.workers.executor import Executor
from matchproof.engine.workers.spec import WorkerSpec
from matchproof.errors import InputError
from matchproof.games.contract import GameEntry
from matchproof.games.live import is_live
from matchproof.games.load import is_own
from matchproof.games.seats import is_duel
from matchproof.kinds import find_kind
from matchproof.players.entries import PlayerRequest
from matchproof.stats.sequential import BettingTest
from matchproof.store.action_logs import inflate_logs
from matchproof.store.formats import Protocol, Record
from matchproof.store.manifest import manifest_entry, read_manifest
from matchproof.studies.benches import greedy_self
from matchproof.studies.freeze import freeze, open_game
from matchproof.studies.kind import Kind
from matchproof.studies.patterns import parse_player
from matchproof.studies.results import block_scores, complete_blocks, measure_of
from matchproof.studies.rounds import StudyRun, play_rounds

_FIRST_BATCH = 32


@dataclass(frozen=True)
class Comparison:
    protocol: Protocol
    records: list[Record]
    """Of every seed played, the broken ones included."""
    streams: list[bytes]
    """Each record's compressed action logs."""
    sequential: BettingTest | None = None

    def logs(self, match: int) -> list[bytes]:
        return inflate_logs(self.protocol["game"], self.records[match], self.streams[match])

    def scores(self, player: str, opponent: str | None = None) -> dict[int, float]:
        """By seed, and against that opponent alone if one is named."""
        own = [r for r in complete_blocks(self.records) if opponent in (None, *r["seats"])]
        return block_scores(own, measure_of(self.protocol["design"]))[player]


def plan_comparison(players: Sequence[PlayerRequest], settings: Mapping[str, Any]) -> Protocol:
    """With two seats, the first player meets each of the others, unless they all race."""
    root = Path.cwd()
    settings = {**_as_exported(players, settings["game"]), **settings}
    game = open_game(settings, root, stored=False).entry
    if len(game["seats"]) == 1:
        if settings.get("rank_by") == "wins":
            raise InputError(f"{game['id']} has one seat, so nobody wins. Leave --rank-by out.")
        settings = {key: value for key, value in settings.items() if key != "rank_by"}
    elif not is_duel(game) and "find" not in settings:
        raise InputError(
            f"compare takes games of one seat, or of two that are alike, and {game['id']} has "
            f"{', '.join(game['seats'])}. Run a study of it: `matchproof init` writes one."
        )
    elif len(players) < 2 and "find" not in settings:
        raise InputError(f"{settings['game']} has two seats. Name a second player, such as random.")
    design = lineup(players, game, settings)
    return freeze(find_kind, {**settings, **design}, root, "The comparison", stored=False)


def _as_exported(players: Sequence[PlayerRequest], game: str) -> dict[str, Any]:
    """The wrappers that the first model's manifest says were around this game."""
    patterns = (parse_player(one)["player"] for one in players)
    for file in (Path(path) for one in patterns for path in sorted(glob.glob(one))):  # noqa: PTH207
        listed = manifest_entry(read_manifest(file.parent), file.name)
        if listed and "game_wrappers" in listed[1] and not (is_own(game) or is_live(game)):
            return {"wrappers": listed[1]["game_wrappers"]}
    return {}


def lineup(
    players: Sequence[PlayerRequest], game: GameEntry, settings: Mapping[str, Any]
) -> dict[str, Any]:
    """The kind of study that a comparison is, and its players."""
    if "find" in settings:
        return {"players": list(players)}
    if len(game["seats"]) == 1:
        return {"kind": "solo", "players": list(players)}
    return {"kind": "arena", "players": [players[0]], "baselines": list(players[1:])}


def play_comparison(
    protocol: Protocol, executor: Executor, spec: WorkerSpec, kind: Kind | None = None
) -> Comparison:
    """Plays the rounds of the protocol's own kind, unless another is given."""
    job = StudyRun(kind or find_kind(protocol["kind"]), protocol, spec.root, executor)
    played, _ = play_rounds(job, spec)
    if not complete_blocks(records := [match.record for match in played]):
        raise InputError(
            "No seed was played in full, so there is nothing to compare. Mend what failed."
        )
    return Comparison(protocol, records, [match.stream for match in played])


def play_until_decided(
    protocol: Protocol, executor: Executor, spec: WorkerSpec, edge: float
) -> Comparison:
    """Plays in growing batches, and forgets any seed after the one that decided."""
    if len(protocol["game"]["seats"]) != 2 or len(protocol["players"]) != 2:
        raise InputError(
            "The sequential test takes two players of a game with two seats. Leave it out, or "
            "compare them two at a time."
        )
    test, streams = BettingTest(0.5, 0.5 + edge), list[bytes]()
    seeds, records, used = protocol["seeds"], list[Record](), 0
    while used < len(seeds) and not test.stopped:
        wanted = seeds[used : used + max(_FIRST_BATCH, used // 2)]
        batch = play_comparison({**protocol, "seeds": wanted}, executor, spec)
        records += batch.records
        streams += batch.streams
        scores = batch.scores(protocol["players"][0]["name"])
        for seed in wanted:
            used += 1
            if seed in scores and test.observe(scores[seed]) != "inconclusive":
                break
    counted = set(seeds[:used])
    kept = [at for at, record in enumerate(records) if record["seed"] in counted]
    records, streams = [records[at] for at in kept], [streams[at] for at in kept]
    return Comparison({**protocol, "seeds": seeds[:used]}, records, streams, test)


def greedy_protocol(protocol: Protocol) -> tuple[Protocol, list[str]]:
    """The same matches, with greedy play under the same names; and whom that changes.

    With two seats only the first player changes, so that its opponents stay what they were.
    """
    players = list(protocol["players"])
    subjects = players if len(protocol["game"]["seats"]) == 1 else players[:1]
    changed = [entry["name"] for entry in subjects if greedy_self(entry) != entry]
    if not changed:
        raise InputError(
            f"{players[0]['name']} does not sample from a model, so it has no greedy gap. "
            "Name a sampled model first, or leave the option out."
        )
    for at, entry in enumerate(players):
        if entry["name"] in changed:
            players[at] = {**greedy_self(entry), "name": entry["name"]}
    return {**protocol, "players": players}, changed

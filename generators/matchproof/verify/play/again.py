"""Plays long matches again by compiled code, which is about twice as fast as following their logs
and then asking the players. One that comes out as recorded has been replayed and audited. Any other
is examined in the usual way, so this may be unsure but never lax."""

from collections import Counter
from collections.abc import Mapping, Sequence
from random import Random

from matchproof.engine.match import Outcome
from matchproof.engine.play import Engine
from matchproof.engine.workers.shards import cut_shards
from matchproof.players.kind import cost_of
from matchproof.players.model.review import SEED_ROWS
from matchproof.players.player import Player
from matchproof.store.formats import Record
from matchproof.store.records import make_record, slot_of


async def played_alike(
    engine: Engine, records: Mapping[int, Record], players: Mapping[str, Player], chance: Random
) -> dict[int, tuple[Outcome, list[int]]]:
    """By match: its outcome, and how often each seat was asked."""
    suited = _suited(engine, [*records.values()], players) if engine.compiled else set()
    # A model that had two seats of a match would see them in one batch.
    matches = [
        at for at, one in records.items() if len(suited & {*one["seats"]}) == len(one["seats"])
    ]
    alike = {}
    for shard in cut_shards(engine, [slot_of(records[match]) for match in matches]):
        chance.shuffle(shard)
        own = {matches[at]: records[matches[at]] for at in shard}
        decisions = Counter[str]()
        for record in own.values():
            decisions.update(dict(zip(record["seats"], record["decisions"], strict=True)))
        played = await engine.play_staggered([*map(slot_of, own.values())], decisions, chance)
        if not played or not _mostly_asked([*own.values()], played, decisions, players):
            continue
        for (match, record), (outcome, asked) in zip(own.items(), played, strict=True):
            if _as_recorded(engine, record, outcome):
                alike[match] = outcome, asked
    return alike


def _suited(engine: Engine, records: Sequence[Record], players: Mapping[str, Player]) -> set[str]:
    """Not a model whose twins on one seed must be kept in separate batches, nor a search, which
    would be paid for twice where it differs."""
    rows = Counter[tuple[str, int]]()
    for record in records:
        for name, count in zip(record["seats"], record["decisions"], strict=True):
            rows[name, record["seed"]] += count
    long = {name for (name, _), count in rows.items() if count > SEED_ROWS}
    return {
        name
        for name, player in players.items()
        if player.batchable and (name in long or not player.inexact)
        if not cost_of(player.entry, engine.game.entry).searching
    }


def _mostly_asked(
    records: Sequence[Record],
    played: Sequence[tuple[Outcome, list[int]]],
    decisions: Mapping[str, int],
    players: Mapping[str, Player],
) -> bool:
    """Rows to run alone are drawn at a rate that goes by `decisions`. Those count the referee's own
    moves too, so after a long opening a model would hardly ever be tested."""
    asked = Counter[str]()
    for record, (_, counts) in zip(records, played, strict=True):
        asked.update(dict(zip(record["seats"], counts, strict=True)))
    return all(2 * asked[name] >= decisions[name] for name in decisions if players[name].inexact)


def _as_recorded(engine: Engine, record: Record, outcome: Outcome) -> bool:
    """But for its notes, which are the kind's."""
    made = make_record(engine.game.entry, slot_of(record), outcome)
    return outcome.ending != "forfeit" and {**made, "notes": None} == {**record, "notes": None}

"""An experiment's result. The browser works it out and `verify` checks it, by one function."""

from collections.abc import Sequence

from matchproof.stats.matchup import matchup, repetition
from matchproof.stats.quantiles import Quantiles
from matchproof.stats.solo import compare, summarise
from matchproof.store.experiment import Verdict
from matchproof.store.formats import Protocol, Record
from matchproof.store.records import UNPLAYED
from matchproof.studies.kind import interval


def whole_seeds(records: Sequence[Record]) -> list[Record]:
    broken = {record["seed"] for record in records if record["ending"] in UNPLAYED}
    return [record for record in records if record["seed"] not in broken]


def verdict_of(
    protocol: Protocol, records: Sequence[Record], quantiles: Quantiles
) -> Verdict | None:
    first = protocol["players"][0]["name"]
    blocks: dict[int, list[Record]] = {}
    for record in sorted(whole_seeds(records), key=lambda record: record["seats"][0] != first):
        blocks.setdefault(record["seed"], []).append(record)
    if not blocks:
        return None
    if len(protocol["game"]["seats"]) == 2:
        pairs = [(home["result"], 1 - away["result"]) for home, away in blocks.values()]
        games = (
            [(game["actions"], *game["points"], *game.get("setups", ())) for game in block]
            for block in blocks.values()
        )
        repeats = repetition(games).repeats
        estimate = matchup([sum(pair) / 2 for pair in pairs], quantiles, repeats=repeats).score
        wins, draws, losses = (sum(pair.count(score) for pair in pairs) for score in (1, 0.5, 0))
    else:
        own, *other = zip(*([r["points"][0] for r in b] for b in blocks.values()), strict=True)
        if other:
            found = compare(own, other[0], quantiles)
            estimate, wins, draws, losses = found.difference, found.wins, found.ties, found.losses
        else:
            estimate, wins, draws, losses = summarise(own, quantiles).mean, 0, 0, 0
    return {
        "seeds": len(blocks),
        "estimate": interval(estimate),
        "wins": wins,
        "draws": draws,
        "losses": losses,
    }

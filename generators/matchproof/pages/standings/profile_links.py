"""The matches behind each view in a player's profile."""

import math
from statistics import fmean

from matchproof.pages import links
from matchproof.pages.standings.matchup_view import Ranked
from matchproof.studies.results import seat_results

_MOST_NAMED = 30


def profile_links(study: Ranked, name: str) -> dict[str, str]:
    """By the keys of a profile."""
    by_opponent: dict[str, list[float]] = {}
    by_seat: dict[int, dict[str, list[float]]] = {}
    by_seed: dict[int, dict[str, list[float]]] = {}
    for record in (study.records[line] for line in study.lines[name]):
        seat = record["seats"].index(name)
        own = by_opponent, by_seat.setdefault(seat, {}), by_seed.setdefault(record["seed"], {})
        for results in own:
            results.setdefault(record["seats"][1 - seat], []).append(seat_results(record)[seat])

    def worst(parts: dict[int, dict[str, list[float]]]) -> int | None:
        return min(parts, key=lambda key: fmean(map(fmean, parts[key].values())), default=None)

    others = [row["name"] for row in study.analysis["ranking"] if row["name"] != name]
    top = others[: math.ceil(len(others) / 4)]
    hardest = min(by_opponent, key=lambda other: fmean(by_opponent[other]), default=None)
    named = len(top) <= _MOST_NAMED and "rank_by" not in study.analysis
    return {
        "against_ranked": links.matches(name, field="ranked"),
        "against_baselines": links.matches(name, field="baselines"),
        "against_top_quarter": links.matches(name, "\n".join(top))
        if named
        else links.matches(name, field="ranked", note="statistic"),
        "worst_opponent": links.matches(name, hardest),
        "weaker_side": links.matches(name, seat=worst(by_seat)),
        "worst_block": links.matches(name, seed=worst(by_seed)),
    }

"""A match of two players, in the figures that engine testers quote."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import cast

from matchproof.pages.markup import counted
from matchproof.pages.table_view import bounds
from matchproof.stats.interval import Interval
from matchproof.store.formats import Summary
from matchproof.studies.matchups import Matchup, facing, taken_from
from matchproof.studies.standings import Standings


def _elo(value: float) -> str:
    return f"{value:+z,.1f}".replace("-", "−")


@dataclass(frozen=True)
class Duel:
    """From the side of the matchup's first player."""

    matchup: Matchup
    elo: Interval
    forfeits: Mapping[str, int]

    @property
    def is_sweep(self) -> bool:
        """One player won every game, which no finite Elo predicts."""
        return not self.matchup["draws"] and not (self.matchup["wins"] and self.matchup["losses"])

    @property
    def elo_figure(self) -> str:
        return "unbounded" if self.is_sweep else _elo(self.elo["value"])

    @property
    def elo_spread(self) -> str:
        low, high = self.elo["low"], self.elo["high"]
        words = bounds(low, high, _elo)
        return words if low is None or high is None else f"95% interval {words}"

    @property
    def unpaired(self) -> int:
        one = self.matchup
        return one["wins"] + one["draws"] + one["losses"] - 2 * sum(one["pentanomial"] or [])

    @property
    def pair_counts(self) -> str:
        return ", ".join(map(str, self.matchup["pentanomial"] or []))

    @property
    def forfeit_counts(self) -> str:
        own = (f"{count:,} by {name}" for name, count in self.forfeits.items() if count)
        return ", ".join(own) or "none"

    def in_words(self) -> str:
        said = [f"Elo {self.elo_figure} ({self.elo_spread})."]
        if self.pair_counts:
            said.append(f"Pairs that scored 0, ¼, ½, ¾ and 1: {self.pair_counts}.")
            if self.unpaired > 0:
                said.append(f"The score also counts {counted(self.unpaired, 'unpaired game')}.")
        return " ".join([*said, f"Forfeits: {self.forfeit_counts}."])


def duel_of(analysis: Standings) -> Duel | None:
    """From the leader's side. None unless there are just two players, ranked by wins."""
    if len(analysis["matchups"]) != 1 or "rank_by" in analysis or analysis["ranking"][2:]:
        return None
    matchup = facing(analysis["matchups"][0], analysis["ranking"][0]["name"])
    ladder = analysis["ladders"][0]
    (rating,) = (one for one in ladder["ratings"] if one["name"] != ladder["anchor"])
    elo = rating["elo"] if rating["name"] == matchup["first"] else taken_from(0, rating["elo"])
    forfeits = {row["name"]: row["forfeits"] for row in analysis["ranking"]}
    # A baseline has no standing, so its forfeits are those that are left.
    forfeited = cast(Summary, analysis)["endings"].get("forfeit", 0)
    forfeits.setdefault(matchup["second"], forfeited - sum(forfeits.values()))
    return Duel(matchup, elo, forfeits)

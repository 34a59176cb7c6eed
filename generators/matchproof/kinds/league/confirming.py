"""A league's pick beside its rivals, on seeds that did not choose it."""

from collections.abc import Sequence

import numpy as np

from matchproof.errors import InputError, suggest
from matchproof.kinds.league.analysis import Versus
from matchproof.kinds.league.design import LeagueProtocol
from matchproof.kinds.league.schedule import Fixtures, Meeting
from matchproof.kinds.league.scoring import LeagueTable, side_results
from matchproof.stats.estimate import Floats
from matchproof.stats.quantiles import Quantiles
from matchproof.stats.race import RaceField
from matchproof.store.formats import Record
from matchproof.studies.kind import require_slots
from matchproof.studies.racing import Steward, plan_terms, race_seeds
from matchproof.studies.settings import Seeds

_SEEDS = 200
_LOWEST_SEED, _SEED_SPAN = 10**6, 10**9


def unused_seeds(protocol: LeagueProtocol, digest: str, count: int = _SEEDS) -> range:
    """Seeds that the league has not played. They follow from its protocol's hash, so each state of
    a league has its own."""
    first = _LOWEST_SEED + int(digest, 16) % _SEED_SPAN
    for seed in sorted(protocol["seeds"]):
        if first <= seed < first + count:
            first = seed + 1
    return range(first, first + count)


def _narrowed(league: LeagueProtocol, names: Sequence[str], seeds: list[int]) -> LeagueProtocol:
    """The league with only these checkpoints, on these seeds."""
    entries = {entry["name"]: entry for entry in Fixtures(league).checkpoints}
    for name in names:
        if name not in entries:
            raise InputError(f'The league has no checkpoint "{name}". {suggest(name, entries)}')
    if len({*names}) < max(2, len(names)):
        raise InputError("It takes two or more different checkpoints. Name them, the pick first.")
    if used := {*seeds} & {*league["seeds"]}:
        raise InputError(
            f"The league chose its pick on the seed {min(used)}, so that cannot confirm it. "
            "Leave out --seeds."
        )
    players = [*league["players"][: -len(entries)], *(entries[name] for name in names)]
    design = league["design"].copy()
    if "anchor" in design:
        design["anchor"] = names[0]
    return {**league, "players": players, "seeds": seeds, "design": design, "declared": {}}


class LeagueTrack:
    """Checkpoints race in the league's own seating: against the baselines, and against each other
    where the league has them meet."""

    def __init__(self, protocol: LeagueProtocol) -> None:
        self.protocol, self._fixtures = protocol, (fixtures := Fixtures(protocol))
        # A race numbers its baselines last, and a league first.
        self._numbers = [*range(fixtures.first, len(fixtures.names)), *range(fixtures.first)]
        self.names: Sequence[str] = [fixtures.names[at] for at in self._numbers]
        self.by_wins = protocol["design"]["rank_by"] == "wins"
        ranked, lineups = len(fixtures.checkpoints), len(fixtures.lineups)
        self.field = RaceField(ranked, fixtures.first, fixtures.rivals, fixtures.alone, lineups)

    def seated(self, player: int, opponent: int) -> Sequence[tuple[str, ...]]:
        return self._fixtures.seated(Meeting(self._numbers[player], self._numbers[opponent]))

    def results(self, records: Sequence[Record]) -> Floats:
        lines = np.arange(len(records)).reshape(1, -1, self.field.lineups)
        return np.asarray(side_results(self._fixtures, self.by_wins, records, lines)[0].mean(1))


def league_race(
    league: LeagueProtocol,
    digest: str,
    names: Sequence[str],
    seeds: Seeds | None,
    find: int,
    within: float | None = None,
    budget: int | None = None,
) -> Steward:
    """A race of these checkpoints, on seeds that the league has not used."""
    terms, needed = plan_terms(
        LeagueTrack(_narrowed(league, names, [])).field, find, within, budget
    )
    chosen = race_seeds(seeds, unused_seeds(league, digest, needed))
    return Steward(LeagueTrack(_narrowed(league, names, chosen)), terms)


class Confirmation:
    """The first checkpoint that is named is the pick. It is compared with the others."""

    def __init__(self, league: LeagueProtocol, names: Sequence[str], seeds: list[int]) -> None:
        self.protocol = _narrowed(league, names, seeds)
        self._fixtures = fixtures = Fixtures(self.protocol)
        self._others = [*range(fixtures.first + 1, len(fixtures.names))]
        self._meetings = [one for one in fixtures.meetings() if one.player >= fixtures.first]
        if fixtures.rivals:
            self._meetings = [Meeting(fixtures.first, other) for other in self._others]
        require_slots(len(self._meetings) * len(fixtures.lineups) * len(seeds))
        self.slots = fixtures.slots(self._meetings)

    def results(self, records: Sequence[Record], quantiles: Quantiles) -> list[Versus]:
        """The pick's result against each rival, measured as a checkpoint's `earlier` is."""
        table, others = LeagueTable(self.protocol, records, self._meetings), self._others
        if self._fixtures.rivals:
            found = table.head_to_head(range(len(others)))
        else:
            found = table.differences([self._fixtures.first] * len(others), others)
        scores = zip(others, found.intervals(quantiles), strict=True)
        return [{"name": self._fixtures.names[other], "score": score} for other, score in scores]

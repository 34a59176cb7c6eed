"""A race as matches: the slots of each round, and how its records lead to the next.

`stats.race` decides on arrays. This seats its meetings on seeds, for a study, for `compare --find`
and for a league's confirmation. The last round scores the picks on seeds that did not choose them.
"""

import logging
import math
import typing
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Annotated, Literal, NamedTuple, NotRequired, TypedDict

import numpy as np

from matchproof.bounds import MAX_PLAYERS, MAX_POINTS, MAX_SLOTS, Fits
from matchproof.engine.match import Slot, deal
from matchproof.errors import InputError
from matchproof.stats.estimate import Flags, Floats
from matchproof.stats.race import FEWEST_SWEEPS, Meetings, Race, RaceField, RaceGoal
from matchproof.store.formats import Protocol, Record
from matchproof.studies.kind import DEFAULT_SEEDS, ONE_SEAT_SEEDS
from matchproof.studies.results import game_of
from matchproof.studies.settings import Seeds, is_seed_count, parse_seeds

_log = logging.getLogger(__name__)
Find = Annotated[int, Fits(minimum=1, maximum=MAX_PLAYERS)]
Margin = Annotated[float, Fits(exclusiveMinimum=0, maximum=MAX_POINTS)]
Budget = Annotated[int, Fits(minimum=1, maximum=MAX_SLOTS)]
RaceEnding = Literal["settled", "budget", "seeds", "paused"]

_MATCHES_A_PLAYER, _GAMES_A_PLAYER, _MOST_MATCHES = 10_000, 1_000, 500_000
# A protocol lists every seed that its race could reach. This many settle a tie to the usual margin.
_MOST_SEEDS = 30_000
_FINAL_SHARE, _FEWEST_FINAL_SEEDS = 5, 2


class RaceTerms(TypedDict):
    find: Find
    """How many of the best players to find."""
    within: NotRequired[Margin]
    """The lead that is too small to matter."""
    budget: Budget
    """The most matches to play, those on fresh seeds included."""


class Track(typing.Protocol):
    """Who races, and how a meeting of two of them is seated and scored."""

    protocol: Protocol
    field: RaceField
    names: Sequence[str]
    """In the field's order."""
    by_wins: bool

    def seated(self, player: int, opponent: int) -> Sequence[tuple[str, ...]]:
        """Who takes each seat, in each match of their meeting."""

    def results(self, records: Sequence[Record]) -> Floats:
        """From the matches of whole meetings, each meeting's result for its player, and then for
        its opponent if it has one."""


def plan_terms(
    field: RaceField, find: int, within: float | None, budget: int | None
) -> tuple[RaceTerms, int]:
    """The terms with their defaults, and how many seeds the race could need."""
    each = _GAMES_A_PLAYER if field.alone else _MATCHES_A_PLAYER
    usual = min(each * field.ranked, _MOST_MATCHES)
    terms = _with_whole_numbers({"find": find, "budget": usual if budget is None else budget})
    find = terms["find"]
    if within is not None:
        terms["within"] = within
    _require_raceable(field, terms)
    sweeps = terms["budget"] // field.matches(find + 1)
    seeds = sweeps * field.seeds + final_seeds(field, find, terms["budget"])
    return terms, min(seeds, MAX_SLOTS if budget else _MOST_SEEDS)


def _with_whole_numbers(terms: RaceTerms) -> RaceTerms:
    """A schema takes 1e4 for an integer, and Python reads it as a float."""
    return {**terms, "find": int(terms["find"]), "budget": int(terms["budget"])}


def race_seeds(asked: Seeds | None, usual: Sequence[int]) -> list[int]:
    """The seeds that a race may use: those that were named, or else the usual ones."""
    if asked is None:
        return [*usual]
    if not is_seed_count(asked):
        return parse_seeds(asked)
    _log.info(
        "A race takes as many seeds as it needs, so a count of seeds has no effect. Limit it with "
        'a budget, or name the seeds that it may use, such as "101-5000".'
    )
    return [*usual]


def final_seeds(field: RaceField, find: int, budget: int) -> int:
    """How many fresh seeds score the picks: an ordinary study's, if the budget allows."""
    usual = max(DEFAULT_SEEDS, math.ceil(ONE_SEAT_SEEDS / field.opponents))
    return max(_FEWEST_FINAL_SEEDS, min(usual, budget // _FINAL_SHARE // field.matches(find)))


def _require_raceable(field: RaceField, terms: RaceTerms) -> None:
    find, budget = terms["find"], terms["budget"]
    if field.ranked < 2:
        raise InputError("A race needs two players or more, besides any baselines. Add one.")
    if not 0 < find < field.ranked:
        raise InputError(
            f"A race of {field.ranked:,} players cannot find the best {find:,}: at least one must "
            f"stay, and one must leave. Set find between 1 and {field.ranked - 1:,}."
        )
    if not field.opponents:
        raise InputError("With opponents = 0, the players meet only baselines. Name a baseline.")
    if not 0 < terms.get("within", 1) <= MAX_POINTS:
        raise InputError("A race can never settle a tie without a margin. Set within above 0.")
    first = FEWEST_SWEEPS * field.matches(int(field.starters.sum()))
    if not first + final_seeds(field, find, budget) * field.matches(find) <= budget <= MAX_SLOTS:
        least = max(first * _FINAL_SHARE // (_FINAL_SHARE - 1), first + 2 * field.matches(find))
        raise InputError(
            f"A budget of {budget:,} matches does not suit a race of {field.ranked:,} players, "
            f"whose first round alone takes {first:,} or more. Set budget between {least:,} and "
            f"{MAX_SLOTS:,}, or enter fewer players."
        )


class Leg(NamedTuple):
    """One round of a race, as it was played."""

    sweeps: int
    contenders: Flags
    staying: Flags
    lines: range
    """Of the records."""


@dataclass(frozen=True)
class RaceCourse:
    """The way that a race went, as far as its records go."""

    legs: Sequence[Leg]
    picks: Sequence[int]
    """The leaders after the last of those rounds."""
    within: float
    ending: RaceEnding
    """`paused` while a round, or the round on fresh seeds, is still to be played."""
    coming: Sequence[Slot]
    """The next round."""

    @property
    def matches(self) -> int:
        """How many there were before the round on fresh seeds."""
        return self.legs[-1].lines.stop if self.legs else 0


class Steward:
    """Runs a race on a track: it derives each round from the records before it."""

    def __init__(self, track: Track, terms: RaceTerms) -> None:
        terms = _with_whole_numbers(terms)
        self.track, self.terms, field = track, terms, track.field
        _require_raceable(field, terms)
        if track.by_wins and terms.get("within", 0) >= 0.5:
            raise InputError(
                f"within = {terms['within']:g} is no margin between shares of wins. Give a share "
                "below 0.5, such as 0.02 for two percentage points."
            )
        self._seeds = track.protocol["seeds"]
        self._final = final_seeds(field, terms["find"], terms["budget"])

    def start(self, within: float | None = None) -> Race:
        """The race before its first round. `within` replaces the margin of its terms."""
        field, terms = self.track.field, self.terms
        if len(self._seeds) < (fewest := FEWEST_SWEEPS * field.seeds + self._final):
            raise InputError(
                f"This race needs at least {fewest:,} seeds, and often thousands, but has "
                f"{len(self._seeds):,}. Name a longer range, or leave seeds out."
            )
        matches = terms["budget"] - self._final * field.matches(terms["find"])
        sweeps = (len(self._seeds) - self._final) // field.seeds
        margin = within or terms.get("within")
        return Race(field, RaceGoal(terms["find"], margin, matches, sweeps, self.track.by_wins))

    def follow(self, records: Sequence[Record]) -> RaceCourse:
        """Take each whole round of these records in turn. An unfinished one is ignored."""
        race, legs, field = self.start(), list[Leg](), self.track.field

        def so_far(ending: RaceEnding, coming: Sequence[Slot] = ()) -> RaceCourse:
            return RaceCourse(legs, race.leaders, race.within, ending, coming)

        while sweeps := race.next_sweeps():
            contenders, start = race.contenders, race.matches
            lines = range(start, start + sweeps * field.matches(int(contenders.sum())))
            if len(records) < lines.stop:
                return so_far("paused", self._round(race, sweeps))
            played = records[lines.start : lines.stop]
            if not legs:
                _require_variety(played, sweeps, field.lineups)
            race.observe(self.results(played, sweeps))
            legs.append(Leg(sweeps, contenders, race.contenders, lines))
        unused = self._seeds[race.sweeps * field.seeds :]
        final = self.final_round(race.leaders, unused[: self._final])
        if len(records) < race.matches + len(final):
            return so_far("paused", final)
        return so_far(
            "settled" if race.settled else "seeds" if race.affordable_sweeps else "budget"
        )

    def results(self, records: Sequence[Record], sweeps: int) -> Floats:
        """A round's results, by sweep, then by meeting, then for its player and its opponent."""
        results = self.track.results(records)
        return results.reshape(-1, sweeps, results.shape[1]).swapaxes(0, 1)

    def final_round(self, picks: Sequence[int], seeds: Sequence[int]) -> list[Slot]:
        """As in an ordinary study, each pick meets every opponent on each of these seeds."""
        met = self._meetings_of(picks)
        return self._slots(met, [seeds] * len(met.player))

    def final_scores(self, picks: Sequence[int], records: Sequence[Record]) -> dict[str, Floats]:
        """Each pick's score on each seed of a final round."""
        met, field = self._meetings_of(picks), self.track.field
        results = self.results(records, len(records) // field.matches(len(picks)))
        return {
            self.track.names[pick]: np.hstack(
                [results[:, met.player == pick, 0], results[:, met.opponent == pick, -1]]
            ).mean(axis=1)
            for pick in picks
        }

    def _meetings_of(self, players: Sequence[int]) -> Meetings:
        return self.track.field.meetings(np.isin(np.arange(self.track.field.size), players))

    def _round(self, race: Race, sweeps: int) -> list[Slot]:
        met, stride = race.field.meetings(race.contenders), race.field.seeds
        seeds = self._seeds[race.sweeps * stride : (race.sweeps + sweeps) * stride]
        return self._slots(met, [seeds[place::stride] for place in met.place.tolist()])

    def _slots(self, met: Meetings, seeds: Sequence[Sequence[int]]) -> list[Slot]:
        """By meeting, then by that meeting's seeds, then by lineup."""
        protocol = self.track.protocol
        seats = len(protocol["game"]["seats"])
        dealt = {seed: deal(seed, protocol["setups"], seats) for seed in {*chain(*seeds)}}
        meetings = map(self.track.seated, met.player.tolist(), met.opponent.tolist())
        return [
            Slot(seed, seated, dealt[seed])
            for lineups, own in zip(meetings, seeds, strict=True)
            for seed in own
            for seated in lineups
        ]


def _require_variety(records: Sequence[Record], sweeps: int, lineups: int) -> None:
    """Refuse to go on from a round in which every meeting gave the same games on all its seeds."""
    each = sweeps * lineups
    firsts = (records[at - at % each + at % lineups] for at in range(len(records)))
    if all(game_of(one) == game_of(first) for one, first in zip(records, firsts, strict=True)):
        raise InputError(
            "These players repeat the same games on every seed, so more rounds would add nothing "
            'and they cannot be raced. Vary the games with an opening, or with mode = "sampled".'
        )


def progress_in_words(steward: Steward, course: RaceCourse) -> str:
    """Where a race stands, for whoever is waiting for it."""
    track, legs = steward.track, course.legs
    picks = ", ".join(track.names[pick] for pick in course.picks)
    still_in = int(legs[-1].staying[: track.field.ranked].sum())
    return (
        f"Round {len(legs):,}: {still_in:,} of {track.field.ranked:,} players still in, led by "
        f"{picks}. {course.matches:,} of at most {steward.terms['budget']:,} matches played."
    )

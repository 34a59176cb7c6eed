"""An analysis's verdicts in words, so that a verifier can tell whether its own results agree."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from matchproof.stats.elo import Rating
from matchproof.stats.interval import Interval, above, below
from matchproof.stats.ranking import Place
from matchproof.store.formats import Protocol
from matchproof.studies.copies import Copies
from matchproof.studies.matchups import Matchup, lead_of, matchup_measures
from matchproof.studies.methods import Methods
from matchproof.studies.results import measure_of, other_measure
from matchproof.studies.standings import Standings, usable

ENOUGH_SEEDS = 30
TOO_FEW_SEEDS = (
    f"With one seat, fewer than {ENOUGH_SEEDS} seeds are too few to show a clear lead: they can "
    "easily miss a rare collapse or jackpot, and the intervals are then too narrow."
)


class Lead(NamedTuple):
    """One thing measured against another, such as a player's score against one opponent."""

    first: str
    second: str
    estimate: Interval
    even: float = 0.0
    """The estimate at which the two are level."""
    where: str = ""
    """Words such as "by wins", where the same two are compared in several ways."""


def too_few_seeds(protocol: Protocol, blocks: int) -> bool:
    """Whether this is a study of a one-seat game whose intervals cannot be trusted with a lead."""
    return len(protocol["game"]["seats"]) == 1 and blocks < ENOUGH_SEEDS


def withholds_leads(protocol: Protocol, blocks: int) -> bool:
    """Whether the study claims no clear lead, for want of seeds.

    Evidence in an earlier format keeps its claims under any analysis, and is only noted.
    """
    is_new = protocol["analysis_version"] > 2 and protocol["format"] > 2
    return is_new and too_few_seeds(protocol, blocks)


def ahead(first: str, second: str, estimate: Interval, even: float = 0.0) -> Iterator[str]:
    if above(estimate, even):
        yield f"{first} is ahead of {second}"
    if below(estimate, even):
        yield f"{second} is ahead of {first}"


def ranks(places: Sequence[Place]) -> Iterator[str]:
    """A narrower range of ranks makes every claim that a wider one does."""
    for place in places:
        for count in range(place["worst_rank"], len(places)):
            yield f"{place['name']} is among the best {count}"
        for count in range(1, place["best_rank"]):
            yield f"{place['name']} is not among the best {count}"


def second_ranks(where: str, places: Sequence[Place]) -> Iterator[str]:
    """The claims of a ranking that pages show beside the main one."""
    return (f"{where}, {claim}" for claim in ranks(places))


def disagreements(pairs: Iterable[Sequence[str]]) -> Iterator[str]:
    return (f"wins and points disagree about {first} and {second}" for first, second in pairs)


def method_claims(analysis: Methods) -> Iterator[str]:
    for gap in analysis["method_gaps"]:
        yield from ahead(f"the method {gap['first']}", gap["second"], gap["difference"])


def rating_measures(ratings: Iterable[Rating], anchor: str) -> dict[str, Interval]:
    """The Elo ratings that a verifier compares with its own.

    A rating that the prior sets has a single bound, and so no spread. It is left out.
    """
    return {
        f"the Elo of {one['name']} above {anchor}": one["elo"]
        for one in ratings
        if None not in one["elo"].values() and one["elo"]["low"] != one["elo"]["high"]
    }


def standings_measures(analysis: Standings) -> dict[str, Interval]:
    scores = {f"the score of {row['name']}": row["score"] for row in analysis["ranking"]}
    for ladder in analysis["ladders"][:1]:
        scores |= rating_measures(ladder["ratings"], ladder["anchor"])
    other = other_measure(measure_of(analysis))
    for row in analysis.get("other_ranking", ()):
        scores[f"the score of {row['name']} by {other}"] = row["score"]
    return scores | matchup_measures(analysis["matchups"])


def standings_claims(analysis: Standings) -> Iterator[str]:
    shown = usable(analysis)
    yield from ranks(shown["ranking"])
    for one in shown["matchups"]:
        yield from ahead(one["first"], one["second"], *lead_of(one))
    yield from disagreements(shown.get("disagreements", ()))
    yield from method_claims(shown)
    yield from second_ranks("by the other measure", shown.get("other_ranking", ()))
    for opinion in shown["without"]:
        yield from second_ranks(f"without {opinion['method']}", opinion["ranking"])
    yield from copies_claims(shown.get("copies"))


def copies_claims(copies: Copies | None) -> Iterator[str]:
    if copies:
        yield from (f"{' and '.join(group)} are copies" for group in copies["groups"])
        yield from second_ranks("with copies counted once", copies["ranking"])


def matchup_leads(_protocol: Protocol, analysis: Any) -> Iterator[Lead]:
    """Each matchup's leads, for any analysis that has `matchups`."""
    matchups: Sequence[Matchup] = analysis["matchups"]
    for one in matchups:
        yield Lead(one["first"], one["second"], *lead_of(one))
        if "points" in one:
            yield Lead(one["first"], one["second"], one["score"], 0.5, "by wins")

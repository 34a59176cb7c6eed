"""An analysis's verdicts in words, so that a verifier can tell whether its own results agree."""

from collections.abc import Iterable, Iterator, Sequence

from matchproof.stats.elo import Rating
from matchproof.stats.interval import Interval, above, below
from matchproof.stats.ranking import Place
from matchproof.studies.methods import Methods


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


def disagreements(pairs: Iterable[Sequence[str]]) -> Iterator[str]:
    return (f"wins and points disagree about {first} and {second}" for first, second in pairs)


def method_claims(analysis: Methods) -> Iterator[str]:
    for gap in analysis["method_gaps"]:
        yield from ahead(f"the method {gap['first']}", gap["second"], gap["difference"])


def rating_measures(ratings: Iterable[Rating], anchor: str) -> dict[str, Interval]:
    """One that the prior sets has a single bound, and so no spread to weigh it by."""
    return {
        f"the Elo of {one['name']} above {anchor}": one["elo"]
        for one in ratings
        if None not in one["elo"].values() and one["elo"]["low"] != one["elo"]["high"]
    }

"""What to say of players that are copies of each other, and of first place without them."""

from collections.abc import Sequence

from matchproof.stats.interval import NOISE
from matchproof.stats.ranking import Place
from matchproof.studies.copies import Copies

_MOST_NAMED = 8


def _named(names: Sequence[str]) -> str:
    if names[_MOST_NAMED:]:
        names = [*names[: _MOST_NAMED - 1], f"{len(names) - _MOST_NAMED + 1:,} more"]
    return f"{', '.join(names[:-1])} and {names[-1]}" if names[1:] else names[0]


def _kept_name(copies: Copies, name: str) -> str:
    """The name under which a player is ranked when its group counts once."""
    group = next((group for group in copies["groups"] if name in group), [name])
    return next((place["name"] for place in copies["ranking"] if place["name"] in group), name)


def first_place_falls(copies: Copies | None, ranking: Sequence[Place]) -> bool:
    """Whether counting each group once gives another leader, or blurs a lead that was clear."""
    if not copies or not copies["ranking"][1:]:
        return False
    once = {place["name"]: place for place in copies["ranking"]}
    leader = once.get(_kept_name(copies, ranking[0]["name"]))
    if not leader or leader["score"]["value"] < copies["ranking"][0]["score"]["value"] - NOISE:
        return True
    before = {_kept_name(copies, place["name"]) for place in ranking if place["best_rank"] == 1}
    return len(before) == 1 and sum(place["best_rank"] == 1 for place in once.values()) > 1


def copies_in_words(copies: Copies, ranking: Sequence[Place]) -> str:
    """Say which players are copies. `ranking` is the study's own, with every copy in it."""
    groups = copies["groups"]
    # Students whose agents merely fail alike must not be said to have copied.
    said = [
        f"{_named(group)} play alike, so they count as copies." for group in groups[:_MOST_NAMED]
    ]
    if groups[_MOST_NAMED:]:
        said.append(f"There are {len(groups):,} such groups in all.")
    if not copies["ranking"][1:]:
        return " ".join([*said, "With each group counted once, there is no ranking to compare."])
    firsts = [place["name"] for place in copies["ranking"] if place["best_rank"] == 1]
    if first_place_falls(copies, ranking):
        then = "could then each be first" if firsts[1:] else "is then clearly first"
        said.append(f"First place does not survive counting them once: {_named(firsts)} {then}.")
    else:
        how = "still leads, though not clearly" if firsts[1:] else "is then clearly first"
        leader = _kept_name(copies, ranking[0]["name"])
        said.append(f"First place survives counting them once: {leader} {how}.")
    return " ".join(said)

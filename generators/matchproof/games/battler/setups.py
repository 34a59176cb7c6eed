"""The battler's teams, drawn from one seed and tagged by what each is built around."""

from collections.abc import Callable
from functools import cache
from itertools import count

from matchproof.games.battler import rules
from matchproof.games.battler.rules import HEAVY, STEADY, SWIFT
from matchproof.games.contract import Setup
from matchproof.games.draws import draw

TEAMS = 599
ARCHETYPES = ("sun", "rain", "reversal", "tailwind", "none")

_SEED = 1
_ANY_BUILD = (SWIFT, STEADY, HEAVY)
_BUILDS = {"reversal": (HEAVY, HEAVY, HEAVY, STEADY), "tailwind": (STEADY, STEADY, STEADY, SWIFT)}
_WEATHER_TYPE = {"sun": rules.EMBER, "rain": rules.BRINE}


@cache
def corpus() -> tuple[Setup, ...]:
    return tuple(_team(number) for number in range(TEAMS))


def weight(team: Setup) -> float:
    """A team's total health. The heavier it is, the more it has to gain from reversal."""
    values = team["values"]
    builds, levels = values[rules.BUILD :: rules.DEALT], values[rules.LEVEL :: rules.DEALT]
    return sum(
        rules.BUILDS[build][0] * level // 100 for build, level in zip(builds, levels, strict=True)
    )


def _team(number: int) -> Setup:
    archetype, draws = ARCHETYPES[number % len(ARCHETYPES)], count()

    def below(limit: int) -> int:
        return int(limit * draw(_SEED, number, next(draws)))

    level = 92 + below(13)
    values = [
        value for slot in range(rules.TEAM) for value in _member(archetype, slot, level, below)
    ]
    name = f"{archetype.replace('none', 'plain')}-{number // len(ARCHETYPES) + 1:03}"
    return {"name": name, "tags": [archetype], "values": values}


def _member(archetype: str, slot: int, level: int, below: Callable[[int], int]) -> list[int]:
    types = len(rules.TYPES)
    kind = below(types)
    cover = (kind + 1 + below(types - 1)) % types
    favoured = _WEATHER_TYPE.get(archetype)
    if favoured is not None and favoured not in (kind, cover):
        kind, cover = (favoured, cover) if below(3) else (kind, favoured)
    builds = _BUILDS.get(archetype, _ANY_BUILD)
    sets_up = archetype != "none" and (slot == 0 or below(3) == 0)
    move = rules.SUPPORTS.index(archetype) if sets_up else rules.MEND
    return [kind, builds[below(len(builds))], cover, move, level + below(5)]

"""Scripted players for the battler."""

from collections.abc import Sequence

from matchproof.games.battler import rules
from matchproof.games.scripts import Script


def _duel(place: int) -> int:
    """Where the observation sets one's own creature at this place against the foe on the field."""
    return rules.SEES_DUELS + place * rules.TEAM * rules.DUEL_SEEN


def _edge(observation: Sequence[float], place: int) -> float:
    at = _duel(place)
    dealt = max(observation[at + rules.SEES_MAIN], observation[at + rules.SEES_COVER])
    return float(dealt) - float(observation[at + rules.SEES_THREAT])


def _gains_from_speed_trick(observation: Sequence[float]) -> bool:
    """Whether it acts second in most of the duels that are still to come."""
    ahead = 0.0
    for duel in range(rules.TEAM * rules.TEAM):
        ahead += float(observation[rules.SEES_DUELS + duel * rules.DUEL_SEEN + rules.SEES_FASTER])
    return ahead < 0


def brawler(
    observation: Sequence[float], legal: Sequence[int], luck: float, memory: list[float]
) -> int:
    if not legal[rules.MAIN]:
        if legal[rules.SWITCH_NEXT] and legal[rules.SWITCH_LAST]:
            better = _edge(observation, 1) >= _edge(observation, 2)
            return rules.SWITCH_NEXT if better else rules.SWITCH_LAST
        return rules.SWITCH_NEXT if legal[rules.SWITCH_NEXT] else rules.SWITCH_LAST
    at = _duel(0)
    covers = observation[at + rules.SEES_COVER] > observation[at + rules.SEES_MAIN]
    attack = rules.COVER if covers else rules.MAIN
    return attack + rules.SURGE_MAIN if legal[rules.SURGE_MAIN] else attack


def planner(
    observation: Sequence[float], legal: Sequence[int], luck: float, memory: list[float]
) -> int:
    foe_bench = rules.SEES_CREATURES + (rules.TEAM + 1) * rules.CREATURE_SEEN
    long_way_to_go = observation[foe_bench] + observation[foe_bench + rules.CREATURE_SEEN] > 0
    if observation[rules.SEES_KEY_MOVE] and long_way_to_go:
        moves = rules.SEES_CREATURES + rules.SEES_MOVE
        sets_weather = observation[moves + rules.SUN] + observation[moves + rules.RAIN] > 0
        if sets_weather or _gains_from_speed_trick(observation):
            return rules.SUPPORT
    return brawler(observation, legal, luck, memory)


PLAYERS = (
    Script("brawler", "Surges at once and always takes its hardest attack.", brawler),
    Script("planner", "Sets weather, or a speed trick when slower; else a brawler.", planner),
)

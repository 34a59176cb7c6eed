"""What any battler policy must do before it may ship.

Recorded gates are checked against this file, so a change to it needs a new version of the game.
"""

from matchproof.games.battler import rules
from matchproof.games.battler.setups import weight
from matchproof.games.checks import CheckedMatch, Decision, check


# Not always: against a team that is slower still, reversal helps the other side.
@check("sets reversal on a reversal team", tag="reversal", at_least=0.6, lean=weight)
def sets_reversal(match: CheckedMatch) -> bool:
    return match.metrics["reversals set"] > 0


# Not always: an easy win can be over before the surge that was saved is needed.
@check("uses the power-up", at_least=0.75)
def uses_power_up(match: CheckedMatch) -> bool:
    return match.metrics["power-up rate"] > 0


# Greedy, because a sampled policy gives every legal action some chance.
@check("never attacks into an immunity", each="decision", greedy=True)
def avoids_immunity(decision: Decision) -> bool | None:
    """Only against a foe's last creature: before that, the attack may be aimed at a switch."""
    seen = decision.observation
    bench = rules.SEES_CREATURES + (rules.TEAM + 1) * rules.CREATURE_SEEN
    can_switch = seen[bench] or seen[bench + rules.CREATURE_SEEN]
    immune = seen[rules.SEES_IMMUNE : rules.SEES_IMMUNE + 2]
    if can_switch or not any(immune) or not decision.legal[rules.MAIN]:
        return None
    assert isinstance(decision.action, int)
    return decision.action >= rules.SUPPORT or not immune[decision.action % 2]

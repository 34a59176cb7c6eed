"""The time limits that are part of well-known games' rules.

A protocol gives its cap, and not who set it. Pages follow from the evidence alone, so they cannot
ask Gymnasium. A registered limit never changes without a new version in the game's id.
"""

from matchproof.games.atari import atari_game

_ROBOTS = (
    *("Ant", "HalfCheetah", "Hopper", "Humanoid", "HumanoidStandup"),
    *("InvertedDoublePendulum", "InvertedPendulum", "Swimmer", "Walker2d"),
)
LIMITS = {
    **dict.fromkeys(("Reacher-v4", "Reacher-v5"), 50),
    **dict.fromkeys(("FrozenLake-v1", "Pusher-v4", "Pusher-v5"), 100),
    **dict.fromkeys(("CartPole-v0", "FrozenLake8x8-v1", "MountainCar-v0"), 200),
    **dict.fromkeys(("Pendulum-v1", "Taxi-v4"), 200),
    **dict.fromkeys(("Acrobot-v1", "CartPole-v1"), 500),
    "MountainCarContinuous-v0": 999,
    **dict.fromkeys(("CarRacing-v3", "LunarLander-v3", "LunarLanderContinuous-v3"), 1000),
    **{f"{robot}-v{version}": 1000 for robot in _ROBOTS for version in (4, 5)},
    "BipedalWalker-v3": 1600,
    "BipedalWalkerHardcore-v3": 2000,
}
_ATARI_FRAMES = 108_000


def is_own_limit(title: str, cap: int) -> bool:
    """Whether the game of this title is known to stop at this cap by its own rules."""
    if atari_game(title):
        return cap == _ATARI_FRAMES // (4 if title.startswith("ALE/") else 1)
    return LIMITS.get(title) == cap

"""A reader's push of a robot in live play."""

from matchproof.browser.visit import Visit
from matchproof.games.adapters.physics import Push


async def push(visit: Visit, key: int, body: int, force: list[float], step: int) -> Push:
    """Push after `step` steps, or next if they have been played."""
    planned: Push = visit.live[key].referee.board.push(body, force, step)
    return planned

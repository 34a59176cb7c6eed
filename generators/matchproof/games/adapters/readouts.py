"""A position from its observation and last actions, for games that cannot draw themselves."""

from typing import TYPE_CHECKING

from matchproof.games.adapters.drivers import Driver
from matchproof.games.scene import Scene, readout
from matchproof.games.spaces import observation_size

if TYPE_CHECKING:
    from matchproof.games.adapters.board import AdaptedBoard

_MOST_NUMBERS = 64


def read_out(board: "AdaptedBoard", driver: Driver) -> Scene:
    game = board.game
    parts, names = game.entry["observation"], game.entry["seats"]
    lines = [f"Step {len(board.history)}"]
    row = game.observations.flatten(driver.observation(0))
    for at, part in enumerate(parts):
        values = row[observation_size(parts[:at]) : observation_size(parts[: at + 1])]
        shown = " ".join(f"{value:.3g}" for value in values[:_MOST_NUMBERS])
        lines.append(f"{part['key'] or 'observation'}: {shown}")
    for seat, action in enumerate(board.history[-1] if board.history else ()):
        if action != -1:
            lines.append(f"{names[seat]} played {board.name_action(seat, action)}")
    return readout(lines)

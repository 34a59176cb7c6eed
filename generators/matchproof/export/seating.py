"""Which seats a model is exported for."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from matchproof.errors import InputError
from matchproof.games.contract import GameEntry
from matchproof.games.seats import find_seats, like_seats


class Seating(NamedTuple):
    seats: list[int]
    players: object
    """What the study lists for them, as it is written."""
    name: str = ""
    """For a folder of their own."""


def choose_seats(game: GameEntry, settings: Mapping[str, Any], wanted: str | None) -> Seating:
    """`wanted` is a side of the study, or a seat, or a pattern of seats."""
    sides = _sides(game, settings.get("sides"))
    if wanted is None:
        if "spaces" in game:
            raise InputError(
                f"The seats of {game['id']} differ, so say which the models play with --seat: "
                f"{', '.join(dict.fromkeys([*sides, *game['seats']]))}."
            )
        return Seating([*range(len(game["seats"]))], settings.get("players"))
    seats = sides[wanted].seats if wanted in sides else find_seats(game, wanted, "--seat")
    if odd := sorted({*seats} - {*like_seats(game, seats[0])}):
        raise InputError(
            f'--seat "{wanted}" covers {game["seats"][seats[0]]} and {game["seats"][odd[0]]}, '
            "which see or act differently. Export for one of them at a time."
        )
    for side in sides.values():
        if {*seats} <= {*side.seats} <= {*like_seats(game, seats[0])}:
            return side._replace(seats=seats)
    return Seating(seats, None, wanted.strip("*?_- "))


def _sides(game: GameEntry, written: object) -> dict[str, Seating]:
    """Running the study says what is wrong with any that cannot be read."""
    sides: dict[str, Seating] = {}
    for name, side in written.items() if isinstance(written, dict) else ():
        if isinstance(side, dict) and isinstance(patterns := side.get("seats"), list) and patterns:
            found = (find_seats(game, str(one), f"The side {name}") for one in patterns)
            sides[name] = Seating(sorted(set().union(*found)), side.get("players"), name)
    return sides

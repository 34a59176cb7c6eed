"""The design: which seats make a side, and who may fill it."""

import math
from collections.abc import Mapping, Sequence
from typing import Annotated, NotRequired, TypedDict

from matchproof.bounds import MAX_PLAYERS, PER_SEAT, Fits, Name, Seat
from matchproof.errors import InputError
from matchproof.games.contract import GameEntry
from matchproof.games.seats import find_seats, spaces_of
from matchproof.kinds.seating.entrants import Entrant, EntrantRequest, SideEntrance
from matchproof.players.entries import PlayerRequest
from matchproof.store.formats import ProtocolOf
from matchproof.studies.kind import Planner
from matchproof.studies.results import RankBy
from matchproof.studies.settings import Settings

Rounds = Annotated[int, Fits(minimum=1, maximum=MAX_PLAYERS)]
_MOST_TABLES_EACH = 20
_DRAWN_TABLES_EACH = 8


class SideSettings(TypedDict):
    seats: Annotated[list[str], Fits(minItems=1)]
    """Names, or patterns such as adversary_*."""
    players: list[EntrantRequest]


class SidesSettings(Settings):
    sides: dict[str, SideSettings]
    rank_by: NotRequired[RankBy]


class PartnersSettings(Settings):
    players: list[EntrantRequest]


class TablesSettings(Settings):
    players: list[PlayerRequest]
    rank_by: NotRequired[RankBy]
    """Wins are the share of rivals finished ahead of."""
    tables: NotRequired[Rounds]
    """At least how many tables each player sits at on each seed. They are then drawn."""


class Side(TypedDict):
    name: Name
    seats: Annotated[list[Seat], PER_SEAT]
    entrants: Annotated[list[Entrant], Fits(minItems=1, maxItems=MAX_PLAYERS)]


class SeatingDesign(TypedDict):
    sides: Annotated[list[Side], PER_SEAT]
    """Those with the same entrants share a ranking. Partners and tables have one, of all seats."""
    rank_by: RankBy
    rounds: NotRequired[Rounds]
    """Where tables are drawn: how many times on each seed the field is shuffled and seated."""
    compared: NotRequired[Annotated[list[Name], Fits(minItems=2, maxItems=2)]]
    """In an experiment: two entrants of one side, each by the player in its first seat."""


SeatingProtocol = ProtocolOf[SeatingDesign]


def plan_sides(settings: SidesSettings, planner: Planner) -> SeatingDesign:
    game, given = planner.game.entry, settings["sides"]
    seats = _seats_by_side(game, given)

    def likeness(name: str) -> object:
        return given[name]["players"], [spaces_of(game, seat) for seat in seats[name]]

    entrants: dict[str, list[Entrant]] = {}
    for name in seats:
        if name not in entrants:
            alike = [other for other in seats if likeness(other) == likeness(name)]
            mark = "" if len(alike) == len(seats) else ", ".join(alike)
            entrance = SideEntrance(planner, seats[name], f"The side {name}", mark)
            entrants |= dict.fromkeys(alike, entrance.enter(given[name]["players"]))
    return {
        "sides": [{"name": n, "seats": seats[n], "entrants": entrants[n]} for n in seats],
        "rank_by": settings.get("rank_by", "points"),
    }


def _seats_by_side(game: GameEntry, given: Mapping[str, SideSettings]) -> dict[str, list[int]]:
    owners: dict[int, str] = {}
    for name, side in given.items():
        for pattern in side["seats"]:
            for seat in find_seats(game, pattern, f"The side {name}"):
                if owners.setdefault(seat, name) != name:
                    raise InputError(
                        f"The seat {game['seats'][seat]} belongs to two sides, {owners[seat]} and "
                        f"{name}. Take it out of one."
                    )
    if loose := [name for seat, name in enumerate(game["seats"]) if seat not in owners]:
        verb = "belong" if loose[1:] else "belongs"
        raise InputError(
            f"In {game['id']}, {', '.join(loose)} {verb} to no side. Every seat needs one: add "
            "it to a side's seats, or give it a side of its own."
        )
    if len(given) < 2:
        raise InputError(
            "One side has every seat, so it meets nobody. Split it, or list its players with "
            'kind = "partners" or kind = "tables".'
        )
    return {name: sorted(seat for seat in owners if owners[seat] == name) for name in given}


def plan_partners(settings: PartnersSettings, planner: Planner) -> SeatingDesign:
    return {"sides": [_everyone(settings["players"], planner)], "rank_by": "points"}


def plan_tables(settings: TablesSettings, planner: Planner) -> SeatingDesign:
    side = _everyone([*settings["players"]], planner)
    design: SeatingDesign = {"sides": [side], "rank_by": settings.get("rank_by", "points")}
    field, seats = len(side["entrants"]), len(side["seats"])
    each = math.comb(field - 1, seats - 1)
    if not 0 < each <= settings.get("tables", _MOST_TABLES_EACH):
        in_a_round = min(field, seats) // math.gcd(field, seats)
        design["rounds"] = math.ceil(settings.get("tables", _DRAWN_TABLES_EACH) / in_a_round)
    return design


def _everyone(requests: list[EntrantRequest], planner: Planner) -> Side:
    seats = [*range(len(planner.game.entry["seats"]))]
    entrants = SideEntrance(planner, seats, "players", "").enter(requests)
    if len(entrants) < 2:
        raise InputError("players names one player, and the study needs two. Add one, or random.")
    return {"name": "players", "seats": seats, "entrants": entrants}


def contenders(protocol: SeatingProtocol) -> list[str]:
    design = protocol["design"]
    entrants = (one["players"][0] for side in design["sides"] for one in side["entrants"])
    return list(design.get("compared", entrants))


def narrow(protocol: SeatingProtocol, names: Sequence[str]) -> SeatingProtocol:
    """The other sides keep all their entrants, so that the two meet the field that they met."""
    sides: list[Side] = []
    for side in protocol["design"]["sides"]:
        chosen = [one for one in side["entrants"] if one["players"][0] in names]
        if len(chosen) == 1:
            raise InputError("Scores of different sides cannot be compared. Pick two of one side.")
        sides.append({**side, "entrants": chosen or side["entrants"]})
    design: SeatingDesign = {**protocol["design"], "sides": sides, "compared": [*names]}
    if protocol["kind"] == "tables":
        design["rounds"] = 1
    seated = {name for side in sides for one in side["entrants"] for name in one["players"]}
    players = [entry for entry in protocol["players"] if entry["name"] in seated]
    return {**protocol, "design": design, "players": players}

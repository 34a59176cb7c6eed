"""From what a side lists to its entrants, each with a player for every seat."""

import logging
from collections import Counter
from collections.abc import Sequence
from typing import Annotated, TypeAlias, TypedDict

from matchproof.bounds import PER_SEAT, Name
from matchproof.errors import InputError
from matchproof.games.seats import find_seats, like_seats
from matchproof.players.entries import PlayerEntry, PlayerRequest
from matchproof.studies.kind import Planner

_log = logging.getLogger(__name__)


class Crew(TypedDict):
    """An entrant with a model of its own for each seat."""

    name: Name
    seats: dict[str, PlayerRequest]
    """By the name of a seat, or a pattern."""


EntrantRequest: TypeAlias = PlayerRequest | Crew


class Entrant(TypedDict):
    name: Name
    players: Annotated[list[Name], PER_SEAT]
    """For each seat of its side."""


class SideEntrance:
    """A player is bound to one side's spaces, so its name in the protocol carries any `mark`."""

    def __init__(self, planner: Planner, seats: Sequence[int], label: str, mark: str) -> None:
        self._planner, self._seats, self._label, self._mark = planner, seats, label, mark
        self._game = planner.game.entry

    def enter(self, requests: Sequence[EntrantRequest]) -> list[Entrant]:
        entrants: list[Entrant] = []
        for request in requests:
            if isinstance(request, dict) and "seats" in request:
                entrants.append(self._crew(request))  # type: ignore[arg-type]
            else:
                entrants += self._copies(request)
        if not entrants:
            raise InputError(f"{self._label} names no player. Add one, such as random.")
        name, count = Counter(one["name"] for one in entrants).most_common(1)[0]
        if count > 1:
            raise InputError(f'{self._label} has two entrants called "{name}". Rename one.')
        return entrants

    def _copies(self, request: PlayerRequest) -> list[Entrant]:
        """An entrant for each player that the request names, in which it fills every seat."""
        by_seat = self._fill(self._seats, request)
        several = len({id(entries) for entries in by_seat.values()}) > 1
        entrants: list[Entrant] = []
        # An entry that one of the seats left out takes none.
        fitting = set.intersection(*({one["name"] for one in own} for own in by_seat.values()))
        kept = ([one for one in own if one["name"] in fitting] for own in by_seat.values())
        for entries in zip(*kept, strict=True):
            name = entries[0]["name"]
            players = self._admit(name, dict(zip(by_seat, entries, strict=True)), several)
            entrants.append({"name": name, "players": players})
        return entrants

    def _crew(self, crew: Crew) -> Entrant:
        label, names = f'The entrant "{crew["name"]}"', self._game["seats"]
        chosen: dict[int, PlayerEntry] = {}
        for pattern, request in crew["seats"].items():
            seats = find_seats(self._game, pattern, label)
            for seat in seats:
                if seat in chosen or seat not in self._seats:
                    fault = "twice" if seat in chosen else "though that is no seat of its side"
                    raise InputError(f"{label} fills {names[seat]} {fault}. Correct its seats.")
            for seat, entries in self._fill(seats, request).items():
                if entries[1:]:
                    raise InputError(
                        f"{label} has {len(entries)} players for {names[seat]}. Name one."
                    )
                if entries:
                    chosen[seat] = entries[0]
        if empty := [names[seat] for seat in self._seats if seat not in chosen]:
            raise InputError(f"{label} has no player for {', '.join(empty)}. Add one.")
        return {"name": crew["name"], "players": self._admit(crew["name"], chosen, True)}

    def _fill(self, seats: Sequence[int], request: PlayerRequest) -> dict[int, list[PlayerEntry]]:
        """Like seats get the same list."""
        found: dict[int, list[PlayerEntry]] = {}
        for seat in seats:
            if seat not in found:
                alike = [one for one in like_seats(self._game, seat) if one in seats]
                found |= dict.fromkeys(alike, self._look_over(alike, request))
        return found

    def _look_over(self, seats: Sequence[int], request: PlayerRequest) -> list[PlayerEntry]:
        names = [self._game["seats"][seat] for seat in seats]
        try:
            entries = self._planner.at_seat(seats[0]).enter([request])
        except InputError as error:
            if len(seats) == len(self._game["seats"]):
                raise
            raise InputError(f"{self._label}, in the seat {names[0]}: {error}") from None
        for entry in entries:
            meant = entry["model"].get("seats", names) if "model" in entry else names
            if not {*meant} & {*names}:
                _log.warning(f"{entry['path']} was exported for {meant[0]}, but plays {names[0]}.")
        return entries

    def _admit(self, name: str, chosen: dict[int, PlayerEntry], by_seat: bool) -> list[str]:
        names: dict[int, str] = {}
        for seat in self._seats:
            if id(entry := chosen[seat]) not in names:
                mark = self._game["seats"][seat] if by_seat else self._mark
                own: PlayerEntry = {**entry, "name": f"{name} ({mark})" if mark else name}
                if first := like_seats(self._game, seat)[0]:
                    own["seat"] = first
                names[id(entry)] = self._planner.admit(own)["name"]
        return [names[id(chosen[seat])] for seat in self._seats]

"""Keeps what entrants' errors said, so that each can read on its page why it forfeited."""

import contextlib
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from matchproof.errors import InputError
from matchproof.store.files import read_json
from matchproof.store.formats import RUN, ForfeitMessage, Protocol, Run
from matchproof.store.records import Played
from matchproof.studies.identity import new_names
from matchproof.studies.refusals import public_message
from matchproof.studies.stored import StoredStudy

_MOST_EACH = 20


def forfeit_messages(
    root: Path, protocol: Protocol, played: Iterable[Played], earlier: StoredStudy | None
) -> list[ForfeitMessage]:
    """Each entrant's different messages. A match that was kept from `earlier` has lost its own, so
    the earlier messages stay for every entrant that has not changed."""
    found: dict[tuple[str, str], ForfeitMessage] = {}
    counts = Counter[str]()
    for one in (*_of_matches(root, protocol, played), *_kept(protocol, earlier)):
        key = one["player"], one["message"]
        if key not in found and counts[one["player"]] < _MOST_EACH:
            found[key] = one
            counts[one["player"]] += 1
    return [*found.values()]


def _of_matches(
    root: Path, protocol: Protocol, played: Iterable[Played]
) -> Iterator[ForfeitMessage]:
    entrants = {entry["name"] for entry in protocol["players"] if "entrant" in entry}
    for record, _, trouble, _ in played if entrants else ():
        faults = [*zip(record["seats"], record.get("forfeits", ()), strict=False)]
        (name, fault), *others = [pair for pair in faults if pair[1]] or [("", None)]
        # Where two players fail at once, the words are those of both.
        if trouble and fault and name in entrants and not others:
            yield {
                "player": name,
                "fault": fault,
                "message": public_message(root, trouble),
                "seed": record["seed"],
                "seats": record["seats"],
            }


def _kept(protocol: Protocol, earlier: StoredStudy | None) -> Iterator[ForfeitMessage]:
    with contextlib.suppress(InputError):
        if earlier:
            names = new_names(earlier.protocol["players"], protocol["players"])
            run: Run = read_json(earlier.folder / RUN, "run")
            for one in run.get("errors", ()):
                if one["player"] in names:
                    yield {**one, "player": names[one["player"]]}

"""The rule by which ten matches are chosen to be kept as positions."""

from collections.abc import Sequence
from typing import Any

from matchproof.store.formats import Catalog, Protocol, Record
from matchproof.store.records import UNPLAYED
from matchproof.studies.kind import Kind

SIZE = 10


def thin(available: int, wanted: int) -> list[int]:
    """Evenly spaced, or all where there are too few."""
    count = min(available, wanted)
    return [(2 * at + 1) * available // (2 * count) for at in range(count)]


def choose_catalog(
    kind: Kind, protocol: Protocol, analysis: Any, records: Sequence[Record]
) -> Catalog:
    """The kind's own picks, the longest and shortest matches, then even steps through the rest."""
    played = [at for at, record in enumerate(records) if record["ending"] not in UNPLAYED]
    reasons = dict(kind.featured(protocol, analysis, records))
    reasons = dict(list(reasons.items())[: SIZE - 2])
    reasons.setdefault(max(played, key=lambda at: records[at]["steps"]), "The longest match")
    reasons.setdefault(min(played, key=lambda at: records[at]["steps"]), "The shortest match")
    rest = [at for at in played if at not in reasons]
    for at in thin(len(rest), SIZE - len(reasons)):
        reasons[rest[at]] = "From even steps of the schedule"
    return {
        "protocol": analysis["protocol"],
        "matches": [
            {"match": at, "reason": reason, "trace": f"traces/{at}.json", "record": records[at]}
            for at, reason in reasons.items()
        ],
    }

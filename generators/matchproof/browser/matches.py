"""Whole matches in lockstep: an experiment's, and replays of recorded ones."""

import base64

from matchproof.browser.visit import Visit
from matchproof.engine.following import ReplayError
from matchproof.engine.match import Slot
from matchproof.engine.trace import Positions, positions
from matchproof.errors import InputError
from matchproof.store.action_logs import inflate_logs, split_streams
from matchproof.store.formats import Record
from matchproof.store.parsing import FormatError
from matchproof.store.records import make_played, slot_of


async def play(visit: Visit, wanted: list[tuple[int, list[str], list[str]]]) -> list[object]:
    """Each match is its seed, seats and setups. A model is called once a step for them all."""
    slots = [Slot(seed, tuple(seats), tuple(setups)) for seed, seats, setups in wanted]
    played: list[object] = []
    for slot, outcome in zip(slots, await visit.engine(visit.protocol).play(slots), strict=True):
        record, stream, trouble, _ = make_played(visit.protocol["game"], slot, outcome)
        log = base64.b64encode(stream).decode()
        played.append({"record": record, "log": log, "trouble": trouble})
    return played


async def replay(visit: Visit, record: Record, log: str) -> Positions:
    """`log` is the match's zlib stream, in base64."""
    return _positions(visit, record, base64.b64decode(log))


async def replay_from_file(
    visit: Visit, record: Record, file: str, count: int, place: int
) -> Positions:
    """`file` is one of actions/*.bin, in base64, and holds `count` logs."""
    try:
        stream = split_streams(base64.b64decode(file), count)[place]
    except FormatError as error:
        raise InputError(f"The file of actions {error}.") from None
    return _positions(visit, record, stream)


def _positions(visit: Visit, record: Record, stream: bytes) -> Positions:
    engine, slot = visit.engine(visit.protocol), slot_of(record)
    try:
        logs = inflate_logs(visit.protocol["game"], record, stream)
        *_, referee = engine.walk(slot, logs)
    except FormatError as error:
        raise InputError(f"The file of actions {error}.") from None
    except ReplayError as error:
        raise InputError(f"This match does not replay here: {error}.") from None
    if (points := list(referee.finish().points)) != record["points"]:
        raise InputError(
            f"This match's actions give the points {points} here, not {record['points']}."
        )
    return positions(engine, slot, logs, record["steps"])

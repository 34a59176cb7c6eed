"""What an experiment found, beside what the study found."""

from matchproof.browser.quantiles import site_quantiles
from matchproof.browser.visit import Visit
from matchproof.engine.canary import canary
from matchproof.engine.match import Ending, unplayed
from matchproof.kinds import find_kind
from matchproof.store.formats import Protocol, Record
from matchproof.store.records import make_record, slot_of
from matchproof.verify.verdict import verdict_of


async def judge(
    visit: Visit,
    protocol: Protocol,
    played: list[Record | None],
    endings: list[Ending],
    recorded: list[Record],
) -> dict[str, object]:
    """`endings` says what became of each slot that has no record.

    `recorded` are the study's matches among the same players. They give the official verdict only
    if they are what this experiment would have played on the study's seeds.
    """
    quantiles, schedule = await site_quantiles(), find_kind(protocol["kind"]).schedule
    records = [
        record or make_record(protocol["game"], slot, unplayed(slot, ending))
        for slot, record, ending in zip(schedule(protocol), played, endings, strict=True)
    ]
    official: Protocol = {**protocol, "seeds": visit.protocol["seeds"]}
    comparable = sorted(schedule(official)) == sorted(map(slot_of, recorded))
    return {
        "records": records,
        "yours": verdict_of(protocol, records, quantiles),
        "official": verdict_of(official, recorded, quantiles) if comparable else None,
        "same": canary(visit.game, protocol["setups"]) == protocol.get("canary"),
    }

"""What an experiment found, beside what the study found."""

from matchproof.browser.quantiles import site_quantiles
from matchproof.browser.visit import Visit
from matchproof.store.experiment import Verdict
from matchproof.store.formats import Protocol, Record
from matchproof.store.records import slot_of
from matchproof.studies.kind import load_kind
from matchproof.verify.verdict import verdict_of


async def judge(
    visit: Visit, protocol: Protocol, records: list[Record], recorded: list[Record]
) -> dict[str, Verdict | None]:
    """`recorded` are the study's matches among the same players. They give the official verdict
    only if they are what this experiment would have played on the study's seeds."""
    quantiles = await site_quantiles()
    official: Protocol = {**protocol, "seeds": visit.protocol["seeds"]}
    slots = load_kind(protocol["kind"]).schedule(official)
    comparable = sorted(slots) == sorted(map(slot_of, recorded))
    return {
        "yours": verdict_of(protocol, records, quantiles),
        "official": verdict_of(official, recorded, quantiles) if comparable else None,
    }

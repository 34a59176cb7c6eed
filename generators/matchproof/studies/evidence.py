"""The files that follow from a protocol and its played matches."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from matchproof.engine.play import Engine
from matchproof.engine.trace import positions
from matchproof.errors import InputError
from matchproof.stats.native import NativeQuantiles
from matchproof.store.action_logs import inflate_logs, join_streams, log_file
from matchproof.store.files import canonical_json
from matchproof.store.formats import ANALYSIS, CATALOG, MATCHES, Protocol, Record, Thinking, Trace
from matchproof.store.parsing import dump_json
from matchproof.store.records import UNPLAYED, Played, slot_of, total_thinking
from matchproof.store.sums import sha256
from matchproof.studies.catalog import choose_catalog
from matchproof.studies.kind import Kind, analyse_study
from matchproof.studies.results import (
    whole_blocks,
)


@dataclass(frozen=True)
class StudyFiles:
    analysis: dict[str, Any]
    files: dict[str, bytes]
    """By path from the study's folder: all but study.toml, the protocol and the unhashed ones."""
    thinking: dict[str, Thinking] = field(default_factory=dict)


def match_evidence(
    kind: Kind, protocol: Protocol, engine: Engine, played: Sequence[Played]
) -> StudyFiles:
    records = [annotated(kind, protocol, engine, match) for match in played]
    if not whole_blocks(records):
        raise InputError(
            "No seed was played in full, so there is nothing to analyse. Mend what failed, and "
            "run the study again."
        )
    digest = sha256(canonical_json(protocol))
    analysis = analyse_study(kind, protocol, digest, records, NativeQuantiles())
    catalog = choose_catalog(kind, protocol, analysis, records)
    files = {
        MATCHES: b"".join(map(dump_json, records)),
        ANALYSIS: dump_json(analysis),
        CATALOG: dump_json(catalog),
        **dict(_log_files(protocol, played)),
    }
    for entry in catalog["matches"]:
        record, stream = entry["record"], played[entry["match"]].stream
        logs = inflate_logs(protocol["game"], record, stream)
        shown = positions(engine, slot_of(record), logs, record["steps"])
        trace: Trace = {"protocol": digest, "match": entry["match"], "record": record, **shown}
        files[entry["trace"]] = dump_json(trace)
    return StudyFiles(analysis, files, total_thinking(played))


def annotated(kind: Kind, protocol: Protocol, engine: Engine, match: Played) -> Record:
    """The record as the study's format has it, with any notes that its kind takes."""
    annotate, record = kind.annotate, match.record.copy()
    if protocol["format"] < 2:
        record.pop("truncated", None)
        record.pop("marks", None)
    if annotate is None or record["ending"] in UNPLAYED:
        return record
    logs = inflate_logs(protocol["game"], record, match.stream)
    return {**record, "notes": dict(annotate(protocol, engine, slot_of(record), logs))}


def _log_files(protocol: Protocol, played: Sequence[Played]) -> Iterator[tuple[str, bytes]]:
    size = protocol["logs_per_file"]
    for first in range(0, len(played), size):
        streams = [match.stream for match in played[first : first + size]]
        yield log_file(protocol, first), join_streams(streams)

"""The files that follow from a protocol and its played matches."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import groupby
from typing import Any

from matchproof.engine.play import Engine
from matchproof.engine.trace import traced
from matchproof.errors import InputError
from matchproof.games.contract import GameEntry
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
    complete_blocks,
)


@dataclass(frozen=True)
class StudyFiles:
    analysis: dict[str, Any]
    files: dict[str, bytes]
    """By path from the study's folder: all but study.toml, the protocol and the unhashed ones."""
    thinking: dict[str, Thinking] = field(default_factory=dict)
    forfeited: Sequence[Played] = ()


def match_evidence(
    kind: Kind, protocol: Protocol, engine: Engine, played: Sequence[Played]
) -> StudyFiles:
    records = annotated_records(kind, protocol, engine, played)
    if not complete_blocks(records):
        raise InputError(
            "No seed was played in full, so there is nothing to analyse. Mend what failed, and "
            "run the study again."
        )
    digest = sha256(canonical_json(protocol))
    derived = derived_files(
        kind, protocol, digest, engine, records, lambda at: Played(records[at], played[at].stream)
    )
    files = {MATCHES: b"".join(map(dump_json, records)), **derived.files}
    files |= dict(log_files(protocol, played))
    forfeited = [match for match in played if "forfeits" in match.record]
    return StudyFiles(derived.analysis, files, total_thinking(played), forfeited)


def derived_files(
    kind: Kind,
    protocol: Protocol,
    digest: str,
    engine: Engine,
    records: Sequence[Record],
    match_at: Callable[[int], Played],
    known_trace: Callable[[str], bytes | None] = lambda _: None,
) -> StudyFiles:
    """The analysis, the catalog and its traces. `records` need hold only what is analysed, and
    `known_trace` gives any trace that is known already, by its file's name."""
    analysis = analyse_study(kind, protocol, digest, records, NativeQuantiles())
    catalog, traces = choose_catalog(kind, protocol, analysis, records), {}
    undrawn: dict[str, tuple[int, Played]] = {}
    for entry in catalog["matches"]:
        match = match_at(entry["match"])
        entry["record"] = match.record
        if known := known_trace(entry["trace"]):
            traces[entry["trace"]] = known
        else:
            undrawn[entry["trace"]] = entry["match"], match
    drawn = engine.each(partial(_trace, protocol["game"], digest), [*undrawn.values()])
    traces.update(zip(undrawn, drawn, strict=True))
    return StudyFiles(
        analysis, {ANALYSIS: dump_json(analysis), CATALOG: dump_json(catalog), **traces}
    )


def _trace(game: GameEntry, digest: str, engine: Engine, numbered: tuple[int, Played]) -> bytes:
    line, (record, stream, *_) = numbered
    shown = traced(engine, slot_of(record), inflate_logs(game, record, stream), record["steps"])
    trace: Trace = {"protocol": digest, "match": line, "record": record, **shown}
    return dump_json(trace)


def annotated_records(
    kind: Kind, protocol: Protocol, engine: Engine, played: Sequence[Played]
) -> list[Record]:
    annotate = partial(annotated, kind, protocol)
    return engine.each(annotate, played) if kind.notes else [annotate(engine, m) for m in played]


def annotated(kind: Kind, protocol: Protocol, engine: Engine, match: Played) -> Record:
    """The record, with any notes that its kind takes."""
    record = match.record.copy()
    if kind.notes is None or record["ending"] in UNPLAYED:
        return record
    logs = inflate_logs(protocol["game"], record, match.stream)
    return {**record, "notes": dict(kind.notes.annotate(protocol, engine, slot_of(record), logs))}


def log_files(
    protocol: Protocol, played: Sequence[Played], first: int = 0
) -> Iterator[tuple[str, bytes]]:
    """What each file gets of these matches, which begin at this line of the records."""
    for name, own in groupby(enumerate(played, first), lambda one: log_file(protocol, one[0])):
        yield name, join_streams([match.stream for _, match in own])

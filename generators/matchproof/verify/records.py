"""Depth `records`, second half: the records fill the schedule, and everything follows from them."""

import io
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from sys import intern
from typing import Any

from matchproof.bounds import MAX_SEED, MAX_SLOTS
from matchproof.engine.match import Slot
from matchproof.errors import InputError
from matchproof.games.seats import like_seats
from matchproof.progress import progress
from matchproof.store.action_logs import inflate_logs, log_file, split_streams
from matchproof.store.formats import (
    ANALYSIS,
    CATALOG,
    MATCHES,
    PROTOCOL,
    SETTINGS,
    Protocol,
    Record,
    Trace,
)
from matchproof.store.parsing import FormatError
from matchproof.store.records import UNPLAYED, describe, result_of, slot_of
from matchproof.store.versions import run_versions
from matchproof.studies.catalog import choose_catalog
from matchproof.studies.claims import TOO_FEW_SEEDS, too_few_seeds
from matchproof.studies.kind import Kind, analyse_study, derive_schedule
from matchproof.verify.comparison import compare_analyses, conclusions
from matchproof.verify.findings import INCOMPLETE, Stop
from matchproof.verify.integrity import Evidence, refusal
from matchproof.verify.verification import Verification

_FIRST_SEED = re.compile(rb'\{"seed":(0|[1-9]\d{0,9}),')
_FORMS_KEPT = 2**16
# What a schedule or an analysis raises when a stranger's design does not fit the protocol.
_NONSENSE = (InputError, LookupError, ValueError, ArithmeticError)


@dataclass(frozen=True)
class Matches:
    kind: Kind
    protocol: Protocol
    records: list[Record]
    streams: list[bytes]
    analysis: Any
    traces: dict[int, Trace]
    mujoco: object = None
    """The release that is said to have played them. No hash or check vouches for it."""


async def check_records(
    verification: Verification,
    evidence: Evidence,
    protocol: Protocol,
    files: Sequence[str] = (),
    figures: Mapping[str, Any] | None = None,
) -> Matches:
    """Check that the records fill the schedule, and that the analysis follows from them.

    `files` are any further files of this kind of study, and `figures` what they add to the
    analysis.
    """
    report, path = verification.report, evidence.path(MATCHES)
    kind = verification.host.find_kind(protocol["kind"])
    records = await read_records(evidence)
    slots = scheduled(kind, protocol, evidence.path(PROTOCOL), records)
    report.matches = len(records)
    check_schedule(records, slots, path)
    for line, record in enumerate(records, 1):
        if problem := impossibility(protocol, record):
            raise Stop("records.outcome", path, f"Line {line} of {path} is impossible: {problem}.")
    if unplayed := sum(record["ending"] in UNPLAYED for record in records):
        report.add(
            INCOMPLETE, path, f"{unplayed:,} of {len(records):,} matches failed or are unrun."
        )
    streams = await _read_streams(evidence, protocol, records)
    analysis = await check_analysis(verification, evidence, protocol, records, figures)
    catalog = choose_catalog(kind, protocol, analysis, records)
    if difference := first_difference(await evidence.json(CATALOG, "catalog"), catalog):
        message = f"The catalog is not the one that its rule chooses: {difference}."
        raise Stop("records.catalog", evidence.path(CATALOG), message)
    traces: dict[int, Trace] = {}
    for entry in catalog["matches"]:
        trace = traces[entry["match"]] = await evidence.json(entry["trace"], "trace")
        bound = (trace["protocol"], trace["match"], trace["record"], trace["steps"])
        if bound != (evidence.digest, entry["match"], entry["record"], entry["record"]["steps"]):
            file = evidence.path(entry["trace"])
            report.add("records.trace", file, f"{file} is the trace of another match.")
    logs = {log_file(protocol, match) for match in range(len(records))}
    traced = [entry["trace"] for entry in catalog["matches"]]
    evidence.require_only([SETTINGS, PROTOCOL, MATCHES, ANALYSIS, CATALOG, *logs, *traced, *files])
    versions = await run_versions(verification.host.source, evidence.folder)
    return Matches(kind, protocol, records, streams, analysis, traces, versions.get("mujoco"))


def scheduled(
    kind: Kind, protocol: Protocol, path: str, records: Sequence[Record] = ()
) -> list[Slot]:
    """Derives each round again, from the protocol and the records before it."""
    try:
        slots = derive_schedule(kind, protocol, records)
    except _NONSENSE as error:
        raise Stop("protocol.invalid", path, f"{path} cannot be followed: {error}") from None
    seated = {name for slot in slots for name in slot.seats}
    if seated - {entry["name"] for entry in protocol["players"]} or len(set(slots)) < len(slots):
        raise Stop("protocol.invalid", path, f"{path} schedules a stranger, or a match twice.")
    # A kind with checks of its own has other parts for players to take.
    if not kind.own_evidence and len(seated) < len(protocol["players"]):
        raise Stop("protocol.invalid", path, f"{path} names a player that it never schedules.")
    game = protocol["game"]
    alike = [like_seats(game, seat) for seat in range(len(game["seats"]))]
    bound = {entry["name"]: entry.get("seat", 0) for entry in protocol["players"]}
    for lineup in {slot.seats for slot in slots}:
        if len(lineup) != len(alike) or any(
            bound[name] not in seats for name, seats in zip(lineup, alike, strict=True)
        ):
            raise Stop("protocol.invalid", path, f"{path} gives a player a seat of other spaces.")
    return slots


async def read_records(evidence: Evidence) -> list[Record]:
    records, _ = await read_records_and_forms(evidence)
    return records


async def read_records_and_forms(evidence: Evidence) -> tuple[list[Record], dict[int, Record]]:
    """The forms are some of the records, by line. Every other differs from an earlier form only in
    its seed, as most lines of a large import do."""
    data, path = await evidence.read(MATCHES), evidence.path(MATCHES)
    if data.count(b"\n") > MAX_SLOTS:
        raise Stop("file.limit", path, f"{path} is over the limit of {MAX_SLOTS:,} matches.")
    records: list[Record] = []
    forms: dict[int, Record] = {}
    known: dict[bytes, Record] = {}
    for at, line in enumerate(io.BytesIO(data or b"\n"), 1):
        start = _FIRST_SEED.match(line)
        rest = line[start.end() :] if start else b""
        if start and (form := known.get(rest)) and (seed := int(start[1])) <= MAX_SEED:
            record = form.copy()
            record["seed"] = seed
        else:
            parsed = evidence.parse(MATCHES, line.removesuffix(b"\n"), "record", f" line {at}")
            record = forms[at] = _interned(parsed)
            if start and len(known) < _FORMS_KEPT:
                known[rest] = record
        records.append(record)
    return records, forms


def _interned(record: Any) -> Any:
    """The record with its strings interned, so that a pass over many stays in the processor's
    cache."""
    words = {"seats": [*map(intern, record["seats"])], "ending": intern(record["ending"])}
    return {intern(key): value for key, value in (record | words).items()}


def check_schedule(records: Sequence[Record], slots: Sequence[Slot], path: str) -> None:
    for line, (record, slot) in enumerate(zip(records, slots, strict=False), 1):
        if slot_of(record) != slot:
            found = f"Line {line} of {path} has {describe(slot_of(record))}"
            raise Stop("records.schedule", path, f"{found}, where {describe(slot)} is scheduled.")
    if len(records) != len(slots):
        message = f"{path} has {len(records):,} matches, and the schedule has {len(slots):,}."
        raise Stop("records.schedule", path, message)


def impossibility(protocol: Protocol, record: Record) -> str | None:
    seats, steps, cap = len(record["seats"]), record["steps"], protocol["game"]["cap"]
    forfeits = record.get("forfeits", [None] * seats)
    per_seat = ("points", "decisions", "forfeits", "metrics", "player_metrics")
    if any(len(value) != seats for key, value in record.items() if key in per_seat):  # type: ignore[arg-type]
        return "it does not have one value per seat"
    if not max(record["decisions"]) <= steps <= min(cap, sum(record["decisions"])):
        return "its steps do not fit its decisions, or pass the cap"
    if record["ending"] in UNPLAYED:
        return "an unplayed match has no result" if "result" in record else None
    if record["ending"] == "cap" and steps != cap:
        return "it ends by the cap, before the cap"
    if (record["ending"] == "forfeit") != any(forfeits) or (any(forfeits) and seats == 1):
        return "its ending and its forfeits disagree"
    for name, fault in zip(record["seats"], forfeits, strict=True):
        if fault in ("exit", "crash", "time"):
            entry = next(entry for entry in protocol["players"] if entry["name"] == name)
            if "code" not in entry or (fault == "time" and "move_seconds" not in entry["code"]):
                return f'{name} cannot forfeit by "{fault}" under this protocol'
    if record.get("result") != (result_of(record["points"], forfeits) if seats == 2 else None):
        return "its result does not follow from its points"
    return None


async def check_analysis(
    verification: Verification,
    evidence: Evidence,
    protocol: Protocol,
    records: Sequence[Record],
    figures: Mapping[str, Any] | None = None,
) -> Any:
    """Returns the analysis that the records give."""
    published = await evidence.json(ANALYSIS, f"{protocol['kind']}.analysis")
    path = evidence.path(ANALYSIS)
    kind = verification.host.find_kind(protocol["kind"])
    try:
        analysis = analyse_study(
            kind, protocol, evidence.digest, records, verification.host.quantiles
        )
    except _NONSENSE as error:
        raise Stop("records.analysis", path, f"The records cannot be analysed: {error}") from None
    analysis |= figures or {}
    if difference := first_difference(published, analysis):
        raise Stop(
            "records.analysis", path, f"{path} does not follow from the records: {difference}."
        )
    if too_few_seeds(protocol, analysis["blocks"]) and conclusions(kind, protocol, analysis):
        verification.report.note(TOO_FEW_SEEDS)
    if protocol["analysis_version"] != kind.analysis.versions[-1]:
        current: Protocol = {**protocol, "analysis_version": kind.analysis.versions[-1]}
        todays = analyse_study(kind, current, evidence.digest, records, verification.host.quantiles)
        compare_analyses(verification.report, kind, protocol, analysis, todays)
    return analysis


def first_difference(
    published: Any, expected: Any, place: str = "", tolerance: float = 1e-9
) -> str | None:
    """Where two JSON values first differ, in words. Numbers within `tolerance` are equal."""
    if published == expected:
        return None
    where = place.lstrip(".")
    if isinstance(published, dict) and isinstance(expected, dict):
        if unmatched := sorted(published.keys() ^ expected.keys()):
            return f"{place}.{unmatched[0]} is on one side only".lstrip(".")
        parts = [(published[key], expected[key], f"{place}.{key}") for key in expected]
    elif isinstance(published, list) and isinstance(expected, list):
        if len(published) != len(expected):
            return f"{where} has {len(published)} entries, but should have {len(expected)}"
        parts = [
            (published[at], value, f"{place}[{_label(at, value)}]")
            for at, value in enumerate(expected)
        ]
    else:
        numbers = isinstance(published, int | float) and isinstance(expected, int | float)
        if numbers and math.isclose(published, expected, rel_tol=tolerance, abs_tol=tolerance):
            return None
        return f"{where} is given as {published!r:.80}, but should be {expected!r:.80}"
    return next(filter(None, (first_difference(*part, tolerance) for part in parts)), None)


def _label(at: int, entry: Any) -> str:
    return repr(entry.get("name", at) if isinstance(entry, dict) else at)


async def _read_streams(
    evidence: Evidence, protocol: Protocol, records: Sequence[Record]
) -> list[bytes]:
    streams: list[bytes] = []
    for first in range(0, len(records), protocol["logs_per_file"]):
        name, own = log_file(protocol, first), records[first : first + protocol["logs_per_file"]]
        try:
            streams += split_streams(await evidence.read(name), len(own))
            for record, stream in zip(own, streams[first:], strict=True):
                inflate_logs(protocol["game"], record, stream)
        except FormatError as error:
            raise refusal(error, evidence.path(name), "records.actions") from None
        progress("Checking records", len(streams), len(records))
    return streams

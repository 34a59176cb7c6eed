"""Audits an experiment that a visitor exported from a site."""

import base64
import binascii
import tempfile
from collections.abc import Sequence
from pathlib import Path

from matchproof.engine.play import complete
from matchproof.engine.workers.executor import Executor
from matchproof.errors import InputError
from matchproof.players.entries import only
from matchproof.store.action_logs import inflate_logs
from matchproof.store.experiment import Experiment
from matchproof.store.files import canonical_json, read_file, write_file
from matchproof.store.formats import FORMAT, Protocol, Record, outside_files
from matchproof.store.parsing import MAX_FILE_BYTES, MAX_JSON_BYTES, FormatError, parse_json
from matchproof.store.records import UNPLAYED
from matchproof.store.sources import FolderSource
from matchproof.store.sums import is_safe_path, sha256
from matchproof.studies.claims import Lead
from matchproof.studies.kind import FindKind, Kind, analyse_study
from matchproof.studies.results import broken_seeds, complete_blocks
from matchproof.verify.comparison import compare_leads, compare_older_leads
from matchproof.verify.findings import INCOMPLETE, Report, Stop
from matchproof.verify.integrity import refusal
from matchproof.verify.native import NativeHost
from matchproof.verify.play.replay import check_play
from matchproof.verify.protocol import check_protocol
from matchproof.verify.records import Matches, scheduled
from matchproof.verify.verdict import check_stated_result, contenders, leads_in, verdict_of
from matchproof.verify.verification import Scope, Verification

_PLAYS_WITH = ("mode", "temperature", "epsilon", "commit", "script", "parameters", "preprocessing")


def check_experiment(
    find_kind: FindKind, file: Path, root: Path, executor: Executor, scope: Scope
) -> Report:
    """Files too large to travel in the experiment are looked for under `root`."""
    data = read_file(file, MAX_JSON_BYTES)
    with tempfile.TemporaryDirectory() as folder:
        verification = Verification(
            NativeHost(find_kind, Path(folder), executor), scope, Report(study=file.name)
        )
        try:
            complete(_check(verification, data, FolderSource(root), Path(folder)))
        except Stop as stop:
            verification.report.add(*stop.finding)
    return verification.report


async def _check(
    verification: Verification, data: bytes, project: FolderSource, folder: Path
) -> None:
    report, name = verification.report, verification.report.study
    experiment = _parse(verification, data)
    protocol, records = experiment["protocol"], experiment["matches"]
    digest = report.protocol = sha256(canonical_json(protocol))
    await _lay_out_files(experiment, name, project, folder)
    if not verification.passed("bytes"):
        return
    streams = _check_records(verification, experiment)
    kind = verification.host.find_kind(protocol["kind"])
    _name_what_was_tested(report, kind, experiment)
    counted = complete_blocks(records)
    report.matches = len(counted)
    if counted and verification.passed("records"):
        analysis = analyse_study(kind, protocol, digest, records, verification.host.quantiles)
        kept = [
            stream for record, stream in zip(records, streams, strict=True) if record in counted
        ]
        matches = Matches(kind, protocol, counted, kept, analysis, {}, experiment.get("mujoco"))
        await check_play(verification, matches, name)
    if not report.findings:
        _compare_result(verification, experiment)
    _account_for_unplayed(report, records)


def _compare_result(verification: Verification, experiment: Experiment) -> None:
    """Hold the stated result to today's analysis, and to the verifier's own matches."""
    report, protocol = verification.report, experiment["protocol"]
    kind = verification.host.find_kind(protocol["kind"])

    def leads(protocol: Protocol, records: Sequence[Record]) -> list[Lead]:
        verdict = verdict_of(kind, protocol, records, verification.host.quantiles)
        return leads_in(kind, protocol, verdict)

    stated = leads_in(kind, protocol, experiment["verdict"])
    current: Protocol = {**protocol, "analysis_version": kind.analysis.versions[-1]}
    compare_older_leads(report, protocol, stated, leads(current, experiment["matches"]))
    if report.own_records:
        compare_leads(report, stated, leads(protocol, report.own_records))


def _account_for_unplayed(report: Report, records: Sequence[Record]) -> None:
    """Cancelling is a visitor's right, and leaves matches unrun. A failure is a fault."""
    name, seeds = report.study, len({record["seed"] for record in records})
    finished = seeds - len(broken_seeds(records))
    if failed := sum(record["ending"] == "failed" for record in records):
        report.add(INCOMPLETE, name, f"{failed} of {len(records)} matches failed.")
    elif not finished:
        report.add(INCOMPLETE, name, "No seed was finished, so there is no result. Run it again.")
    elif finished < seeds:
        report.note(
            f"It was stopped early. Its result and this check cover the {finished} of its {seeds} "
            "seeds that were finished. If when it stopped depended on how play went, the result "
            "is biased: re-run the file on the study's page to play them all."
        )


def _parse(verification: Verification, data: bytes) -> Experiment:
    name = verification.report.study
    try:
        experiment: Experiment = parse_json(data.removeprefix(b"\xef\xbb\xbf"))
    except FormatError as error:
        raise refusal(error, name, "records.syntax") from None
    version = experiment.get("format") if isinstance(experiment, dict) else None
    if isinstance(version, int) and version > FORMAT:
        raise InputError(f"{name} is in format {version}, newer than {FORMAT}: upgrade matchproof.")
    if problem := verification.host.schema_problem("experiment", experiment):
        raise Stop("records.schema", name, f"{name} {problem}")
    return experiment


async def _lay_out_files(
    experiment: Experiment, name: str, project: FolderSource, folder: Path
) -> None:
    for path, expected in outside_files(experiment["protocol"]).items():
        if not is_safe_path(path):
            raise Stop("file.path", name, f"{name} names {path[:200]!r}, outside the project.")
        try:
            packed = experiment["files"].get(path)
            data = _decode(packed) if packed else await project.read(path, MAX_FILE_BYTES)
        except FormatError as error:
            raise refusal(error, path, "bytes.changed") from None
        if data is None:
            way_out = "Download it from the study's site to that path, from this folder."
            raise Stop("bytes.missing", path, f"{path} is not inside {name}. {way_out}")
        if sha256(data) != expected:
            raise Stop("bytes.changed", path, f"{path} is not the file that {name} names.")
        try:
            write_file(folder / path, data)
        except OSError:
            raise Stop("file.path", name, f"{name} names {path[:200]!r}, no file's path.") from None


def _check_records(verification: Verification, experiment: Experiment) -> list[bytes]:
    name, protocol, host = verification.report.study, experiment["protocol"], verification.host
    check_protocol(host, protocol, name)
    kind, records = host.find_kind(protocol["kind"]), experiment["matches"]
    slots = scheduled(kind, protocol, name)
    players = len(contenders(kind, protocol))
    shaped = kind.name in ("arena", "solo") and len(slots) == players * len(protocol["seeds"])
    shaped |= kind.contest is not None and kind.contest.key in protocol["design"]
    if protocol["origin"] != "experiment" or not shaped or players > 2:
        raise Stop("protocol.invalid", name, f"{name} is not an experiment on one matchup.")
    check_stated_result(kind, experiment, name, host.quantiles)
    if len(experiment["logs"]) != len(records):
        raise Stop("records.actions", name, f"{name} does not hold one log for each match.")
    streams: list[bytes] = []
    for record, log in zip(records, experiment["logs"], strict=True):
        try:
            streams.append(_decode(log))
            if record["ending"] not in UNPLAYED:
                inflate_logs(protocol["game"], record, streams[-1])
        except FormatError as error:
            raise refusal(error, name, "records.actions") from None
    return streams


def _name_what_was_tested(report: Report, kind: Kind, experiment: Experiment) -> None:
    """Note the study and models that the experiment says it tests.

    Nothing here ties it to that study, so the reader is given the hashes to compare.
    """
    protocol = experiment["protocol"]
    models = [f"{e['name']} ({e['model']['sha256']})" for e in protocol["players"] if "model" in e]
    studies = [f"{folder} ({digest})" for folder, digest in protocol.get("uses", {}).items()]
    report.note(
        f"This is a visitor's experiment, which counts toward no ranking. It says that it tests "
        f"{', '.join(studies) or 'no study'}."
    )
    if models:
        report.note(f"Compare its models with that study's: {', '.join(models)}.")
    for entry in protocol["players"]:
        terms = (f"{key} {value!s:.200}" for key, value in only(entry, _PLAYS_WITH).items())
        report.note(f"{entry['name']} played with: {', '.join(terms)}.")
    if result := experiment["verdict"]:
        # With teams or sides, the two that are compared meet a field of other players.
        is_duel = len(protocol["game"]["seats"]) == 2 and not kind.contest
        cast = (" against " if is_duel else " compared with ").join(contenders(kind, protocol))
        report.note(
            f"Its result for {cast} is {result['estimate']['value']:.4g}, on "
            f"{result['seeds']} seeds that whoever ran it could have picked."
        )


def _decode(text: str) -> bytes:
    try:
        return base64.b64decode(text)
    except binascii.Error:
        raise FormatError("holds damaged base64") from None

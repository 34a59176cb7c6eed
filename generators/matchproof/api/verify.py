"""`matchproof verify`: checks a study, a site or an experiment against its evidence."""

import math
import re
import secrets
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from matchproof.api.result import Result
from matchproof.api.targets import Target, is_experiment, open_target
from matchproof.engine.play import complete
from matchproof.engine.workers.executor import Executor
from matchproof.engine.workers.opening import open_executor
from matchproof.errors import InputError, suggest
from matchproof.kinds import find_kind
from matchproof.pages.markup import counted
from matchproof.pages.tables import Table, as_json
from matchproof.publish.checking.site import check_site, uncompared
from matchproof.publish.reports import headline_of, stated_result
from matchproof.publish.verdicts import PAGES, verdict_tables
from matchproof.stats.quantiles import RecordedQuantiles
from matchproof.store.files import project_root
from matchproof.store.formats import (
    SIGNATURE,
    SUMS,
    outside_files,
    played_elsewhere,
    private_players,
)
from matchproof.store.signature import parse_signature
from matchproof.store.signing import is_signed_by, read_signers
from matchproof.store.sources import FolderSource
from matchproof.studies.history import players_at
from matchproof.studies.reuse import changed_files
from matchproof.studies.stored import StoredStudy
from matchproof.studies.submissions import warn_of_unplayed
from matchproof.verify.check import check_study
from matchproof.verify.experiment import check_experiment
from matchproof.verify.findings import DEPTHS, INCOMPLETE, TOTALS, Depth, Report, overall
from matchproof.verify.fresh import Retrial, retry
from matchproof.verify.native import NativeHost
from matchproof.verify.verification import Scope, runs_authors_code

_LEFT_OPEN = 3
_NO_SCORES = "has no scores that fresh seeds could test."


def verify_study(
    target: str | Path,
    *,
    depth: Depth | None = None,
    fresh: int | None = None,
    signer: str | Path | None = None,
    expect: str | None = None,
    trust_game_code: bool = False,
    sample: int | None = None,
    sample_seed: int | None = None,
    allow_chance: bool = False,
    workers: int | None = None,
    cluster: str | None = None,
) -> Result:
    """Check that published results are real, down to every recorded decision.

    Args:
        target: A study, a project, a built site (a folder or a URL), a study's archive, or an
            experiment that was exported from a site.
        depth: Stop at "bytes", "records", "replay" or "full", and fail unless that is reached. The
            default is to go as deep as the evidence allows.
        fresh: Also play this many seeds of your own, and compare the results.
        signer: A file of public keys, one of which must have signed.
        expect: The hash that the study must have: 12 digits or more.
        trust_game_code: Run Python that the study names. It runs with your rights.
        sample: Replay and audit only this many matches, drawn at random.
        sample_seed: Draw the same sample, or the same fresh seeds, as an earlier check did.
        allow_chance: Also accept a check in which the verifier sampled slow players' matches, or in
            which differences between machines turned a close conclusion.
        workers: How many processes to use. The default is one for each core.
        cluster: The address of a Dask scheduler that does the work.

    Returns:
        A result with the `verdict` and any `findings`. It is true only if all that you asked for
            was checked, and holds.

    Raises:
        InputError: The target cannot be read or holds no study. Evidence that is wrong raises
            nothing: it gives a false result.

    Example:
        ```python
        result = matchproof.verify_study("evidence/main")
        assert result["verdict"] == "verified", result["findings"]
        ```
    """
    if depth not in (None, *DEPTHS):
        raise InputError(f'There is no depth "{depth}". {suggest(str(depth), DEPTHS)}')
    if (fresh is not None and not 2 <= fresh <= 100_000) or (sample is not None and sample < 1):
        raise InputError("--fresh takes 2 to 100,000 seeds, and --sample one match or more.")
    if fresh and depth == "bytes":
        raise InputError("--fresh needs records that verify. Leave out --depth bytes.")
    seed = secrets.randbelow(2**32) if sample_seed is None else sample_seed
    scope = Scope(depth, trust_game_code, sample, seed)
    if sample:
        scope = replace(scope, slow_seconds=math.inf)
    wanted, signers = _read_hash(expect), read_signers(Path(signer)) if signer else None
    retrials: dict[str, Retrial] = {}
    stated: dict[str, Table] = {}
    with open_executor(workers, cluster, limited=True) as executor:
        if is_experiment(target):
            if fresh or signers:
                raise InputError(
                    "An experiment has no signature or ranking. Leave out that option."
                )
            reports = [
                check_experiment(find_kind, Path(target), project_root(Path()), executor, scope)
            ]
        else:
            with open_target(target) as found:
                reports, retrials, stated = _check(found, executor, scope, signers, fresh)
                if wanted and _once_had_hash(found, reports, wanted):
                    wanted = None
    if wanted:
        _check_expected(reports, wanted)
    for report in reports if allow_chance else ():
        report.allow_chance()
    data = _summary(reports, retrials, stated)
    failure = 1 if data["verdict"] == "failed" else _LEFT_OPEN
    return Result(data, verdict_tables(reports, retrials, stated), data["ok"], failure)


def _check(
    target: Target, executor: Executor, scope: Scope, signers: str | None, fresh: int | None
) -> tuple[list[Report], dict[str, Retrial], dict[str, Table]]:
    host = NativeHost(find_kind, target.root, executor, target.source)
    host.quantiles = quantiles = RecordedQuantiles(host.quantiles)
    reports = [complete(check_study(host, study, scope)) for study in target.studies]
    pages: list[Report] = []
    if target.shown and scope.wants("records"):
        # The home page speaks of every study, so all of them must stand before pages are compared.
        rest = (study for study in target.shown if study not in target.studies)
        others = [complete(check_study(host, study, Scope("records"))) for study in rest]
        pages = [report for report in others if not _has_sound_records(report)]
        if all(map(_has_sound_records, reports)) and not pages:
            pages = [replace(complete(check_site(target.source, quantiles.table)), study=PAGES)]
    if target.shown and not any(report.study == PAGES for report in pages):
        pages.append(replace(uncompared(), study=PAGES))
    if isinstance(target.source, FolderSource) and not target.shown:
        for report in filter(_has_sound_records, reports):
            warn_of_unplayed(StoredStudy(target.root / report.study))
    sound = filter(_has_sound_records, reports)
    stated = {report.study: stated_result(target.root, report.study) for report in sound}
    for report in reports:
        if report.differing and report.own_analysis:
            report.own_headline = headline_of(
                target.root, report.study, report.own_analysis, report.own_records
            )
    retrials: dict[str, Retrial] = {}
    for report in reports:
        if signers:
            _check_signer(target, report, signers)
        if fresh and not report.findings and (retrial := _retry(host, report, scope, fresh)):
            retrials[report.study] = retrial
    if fresh and not retrials and not any(report.findings for report in reports):
        raise InputError(f"{reports[0].study} {_NO_SCORES} Leave out --fresh.")
    return reports + pages, retrials, stated


def _has_sound_records(report: Report) -> bool:
    return report.depth_reached not in (None, "bytes") or {*report.counts} == {INCOMPLETE}


def _read_hash(text: str | None) -> str | None:
    if text is None:
        return None
    digits = re.sub(r"^sha256:|[\s….]", "", text.strip().lower())
    if not re.fullmatch("[0-9a-f]{12,64}", digits):
        raise InputError(f'"{text}" is not a hash. Give 12 to 64 of its hexadecimal digits.')
    return digits


def _once_had_hash(target: Target, reports: Sequence[Report], wanted: str) -> bool:
    if any(_has_hash(report, wanted) for report in reports):
        return False
    for report in reports:
        if report.study != PAGES and _has_sound_records(report):
            study = StoredStudy(target.root / report.study)
            if (then := players_at(find_kind, study, wanted)) is not None:
                if more := len(study.protocol["players"]) - then:
                    report.note(
                        "It grew from the state with the expected hash. It holds all of "
                        f"that, and {counted(more, 'more player')}."
                    )
                else:
                    report.note(
                        "It had the expected hash before it was brought up to date. It is the "
                        "same study, and its analysis may be a later one."
                    )
                return True
    return False


def _has_hash(report: Report, wanted: str) -> bool:
    return any(name and name.startswith(wanted) for name in (report.protocol, report.sums))


def _check_expected(reports: Sequence[Report], wanted: str) -> None:
    """Add a finding unless one of the studies has the hash that --expect gave."""
    for report in reports:
        if _has_hash(report, wanted):
            report.note("It has the expected hash.")
            return
    for report in (report for report in reports if report.study != PAGES):
        message = f"Its protocol's hash is {report.protocol}, not the expected {wanted}."
        report.add("bytes.expect", report.study, message)
        report.depth_reached = None


def _check_signer(target: Target, report: Report, signers: str) -> None:
    folder, path = target.root / report.study, f"{report.study}/{SIGNATURE}"
    if report.signed_by is None:
        problem = ("signature.missing", f"{report.study} has no valid signature.")
    elif is_signed_by(
        parse_signature((folder / SIGNATURE).read_bytes()), (folder / SUMS).read_bytes(), signers
    ):
        return report.note("The key that signed it is one of those that you gave.")
    else:
        problem = (
            "signature.stranger",
            f"It is signed by {report.signed_by}, no key of those given.",
        )
    report.depth_reached = None
    return report.add(problem[0], path, problem[1])


def _retry(host: NativeHost, report: Report, scope: Scope, count: int) -> Retrial | None:
    stored = StoredStudy(host.root / report.study)
    protocol = stored.protocol
    if private_players(protocol) and changed_files(host.root, outside_files(protocol)):
        raise InputError(
            f"{report.study} keeps its entrants' files private, so they cannot play here. Leave "
            "out --fresh."
        )
    own_code = runs_authors_code(protocol)
    if own_code and not scope.trust_code and not played_elsewhere(protocol):
        raise InputError(
            f"--fresh would run code that {report.study} names. Add --trust-game-code."
        )
    retrial = retry(
        find_kind(protocol["kind"]), stored, host.root, host.executor, count, scope.sample_seed or 0
    )
    if retrial is None:
        report.note(f"{report.study} {_NO_SCORES}")
        return None
    for gap in retrial.broken:
        message = (
            f"{gap.what} is {gap.published:.4g} as published, but {gap.fresh:.4g} on fresh seeds"
        )
        report.add("fresh.differs", report.study, f"{message} (p = {gap.p_value:.2g}).")
    return retrial


def _summary(
    reports: Sequence[Report], retrials: dict[str, Retrial], stated: dict[str, Table]
) -> dict[str, Any]:
    studies = [report.to_json() for report in reports]
    for study, report in zip(studies, reports, strict=True):
        study["notes"] = [*(item.words for item in report.open), *report.notes]
        if table := stated.get(study["study"]):
            study["stated"] = as_json(table)
        if retrial := retrials.get(study["study"]):
            study["fresh"] = {"holds": not retrial.broken, **asdict(retrial)}
    if len(studies) == 1:
        return studies[0]
    depths = [None, *DEPTHS]
    return {
        "ok": all(report.ok for report in reports),
        "verdict": overall(reports),
        "depth_reached": min(
            (report.depth_reached for report in reports if report.study != PAGES), key=depths.index
        ),
        **{key: sum(study[key] for study in studies) for key in TOTALS},
        **{key: [row for study in studies for row in study[key]] for key in ("findings", "open")},
        "studies": studies,
    }

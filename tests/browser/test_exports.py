"""The native audit of an exported experiment, and the check of a site's runtime."""

import base64
import copy
import hashlib
import io
import json
import shutil
import zipfile

import pytest

from matchproof.engine.match import unplayed
from matchproof.engine.play import complete
from matchproof.engine.workers.pool import Pool
from matchproof.kinds import find_kind
from matchproof.pages.study import read_study
from matchproof.publish.checking.runtime import runtime_problems
from matchproof.publish.runtime import QUANTILES, secure_page
from matchproof.store.formats import outside_files
from matchproof.store.records import make_record, slot_of
from matchproof.store.sources import FolderSource
from matchproof.studies.stored import StoredStudy
from matchproof.verify.experiment import check_experiment
from matchproof.verify.verification import Scope
from tests.support.projects import Project

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def honest(tmp_path_factory):
    """A study of two players is an experiment in all but name, and has its own analysis."""
    project = Project(tmp_path_factory.mktemp("pair"))
    project.configure(players=["models/a.onnx", "models/b.onnx"]).run()
    study = StoredStudy(project.study)
    (matchup,) = study.analysis["matchups"]
    tally = {key: matchup[key] for key in ("wins", "draws", "losses")}
    files = {path: (project.root / path).read_bytes() for path in outside_files(study.protocol)}
    return project, {
        "format": study.protocol["format"],
        "protocol": {**study.protocol, "origin": "experiment"},
        "matches": study.records,
        "logs": [base64.b64encode(played.stream).decode() for played in study.played()],
        "verdict": {"seeds": 3, "estimate": matchup["score"], **tally},
        "files": {path: base64.b64encode(data).decode() for path, data in files.items()},
    }


def codes(experiment, folder, root=None):
    (file := folder / "experiment.json").write_text(json.dumps(experiment))
    report = check_experiment(find_kind, file, root or folder, Pool(1), Scope())
    assert report.findings or report.depth_reached == "full"
    return set(report.counts)


def swap_models(experiment):
    first, second = experiment["protocol"]["players"]
    for key in ("path", "model"):
        first[key], second[key] = second[key], first[key]


def escape(experiment):
    experiment["protocol"]["players"][0]["path"] = "../a.onnx"


@pytest.mark.parametrize(
    ("alter", "expected"),
    [
        (lambda file: None, set()),
        (lambda file: file["verdict"]["estimate"].update(value=0.99), {"records.analysis"}),
        (lambda file: file["matches"].pop(), {"records.schedule"}),
        (lambda file: file["protocol"]["seeds"].reverse(), {"records.schedule"}),
        (lambda file: file["logs"].reverse(), {"records.actions"}),
        (lambda file: file["logs"].pop(), {"records.actions"}),
        (lambda file: file["matches"][0].update(points=[9, 9], result=1), {"records.outcome"}),
        (lambda file: file["protocol"].update(origin="run"), {"protocol.invalid"}),
        (lambda file: file["files"].update({"models/a.onnx": "AAAA"}), {"bytes.changed"}),
        (lambda file: file["files"].update({"models/a.onnx": "A"}), {"bytes.changed"}),
        (lambda file: file["files"].clear(), {"bytes.missing"}),
        (lambda file: file.pop("logs"), {"records.schema"}),
        (swap_models, {"audit.action"}),
        (escape, {"file.path"}),
    ],
)
def test_an_altered_experiment_gets_its_finding(honest, tmp_path, alter, expected):
    experiment = copy.deepcopy(honest[1])
    alter(experiment)
    assert codes(experiment, tmp_path) == expected


def stopped(honest, folder, ending, places):
    """The result of a stopped run is that of a study of the seeds that it finished."""
    experiment = copy.deepcopy(honest[1])
    for at in places:
        slot = slot_of(experiment["matches"][at])
        record = make_record(experiment["protocol"]["game"], slot, unplayed(slot, ending))
        experiment["matches"][at], experiment["logs"][at] = record, ""
    shorter = Project(folder / "two").configure(players=["models/a.onnx", "models/b.onnx"], seeds=2)
    (met,) = shorter.run().json("analysis.json")["matchups"]
    tally = {key: met[key] for key in ("wins", "draws", "losses")}
    return {**experiment, "verdict": {"seeds": 2, "estimate": met["score"], **tally}}


def test_a_cancelled_run_verifies_for_its_whole_seeds(honest, tmp_path):
    experiment = stopped(honest, tmp_path, "unrun", [5])
    (file := tmp_path / "cancelled.json").write_text(json.dumps(experiment))
    report = check_experiment(find_kind, file, tmp_path, Pool(1), Scope())
    assert (report.verdict, report.depth_reached, report.audited) == ("verified", "full", 4)
    assert any("the 2 of its 3 seeds" in note for note in report.notes)
    assert codes({**experiment, "verdict": honest[1]["verdict"]}, tmp_path) == {"records.analysis"}
    swap_models(experiment)
    assert codes(experiment, tmp_path) == {"audit.action"}


def test_a_failed_match_or_no_whole_seed_is_incomplete(honest, tmp_path):
    assert codes(stopped(honest, tmp_path, "failed", [5]), tmp_path) == {"records.incomplete"}
    nothing = {**stopped(honest, tmp_path, "unrun", [1, 3, 5]), "verdict": None}
    assert codes(nothing, tmp_path) == {"records.incomplete"}


def test_models_that_did_not_travel_are_found_in_the_project(honest, tmp_path):
    project, experiment = honest
    assert codes({**experiment, "files": {}}, tmp_path, project.root) == set()


def test_a_changed_script_quantile_or_provision_is_named(small, tmp_path):
    site = shutil.copytree(small.folder, tmp_path / "site")
    table = json.loads((site / QUANTILES).read_bytes())
    studies = [complete(read_study(FolderSource(site), "main"))]

    def faulty():
        found = complete(runtime_problems(FolderSource(site), studies, False, table))
        return {path for path, _ in found}

    assert faulty() == set()
    provision = site / "matchproof/evidence/main.json"
    honest = provision.read_text()
    catalog = hashlib.sha256((site / "evidence/main/catalog.json").read_bytes()).hexdigest()
    provision.write_text(honest.replace(catalog, "0" * 64))
    assert faulty() == {"matchproof/evidence/main.json"}
    provision.write_text(honest.replace('"archives":{', '"archives":{"x.zip":"",'))
    (site / QUANTILES).write_text(json.dumps({key: value / 2 for key, value in table.items()}))
    for path in ("matchproof/app.js", "matchproof/python.zip"):
        (site / path).write_bytes(b"changed")
    own = {"matchproof/app.js", "matchproof/python.zip", "matchproof/evidence/main.json"}
    assert faulty() == {QUANTILES, *own}


def repacked(archive, method=zipfile.ZIP_DEFLATED):
    packed = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(archive)) as old, zipfile.ZipFile(packed, "w") as new:
        for name in old.namelist():
            new.writestr(zipfile.ZipInfo(name), old.read(name), method, compresslevel=1)
    return packed.getvalue()


@pytest.mark.parametrize(
    ("file", "change", "passes"),
    [
        ("python.zip", repacked, True),
        ("python.zip", lambda archive: repacked(archive, zipfile.ZIP_STORED), False),
        ("python.zip", lambda archive: bytes(64) + archive, False),
        # A snapshot remembers where in this archive each module lies.
        ("runtime/python_stdlib.zip", repacked, False),
        ("evidence/main.json", lambda text: text.replace(b'"numpy":false', b'"numpy":true'), False),
    ],
)
def test_a_site_may_differ_only_where_a_browser_reads_the_same(
    small, tmp_path, file, change, passes
):
    site, path = shutil.copytree(small.folder, tmp_path / "site"), f"matchproof/{file}"
    (site / path).write_bytes(change((site / path).read_bytes()))
    studies = [complete(read_study(FolderSource(site), "main"))]
    table = json.loads((site / QUANTILES).read_bytes())
    found = complete(runtime_problems(FolderSource(site), studies, False, table))
    assert [path for path, _ in found] == ([] if passes else [path])


def test_the_policy_allows_an_inline_script_by_its_hash():
    """The digest is from `openssl dgst -sha256 -binary | base64`."""
    page = secure_page("<html><head></head><script>alert('Hello, world.');</script></html>")
    assert "'sha256-qznLcsROx4GACP2dm0UCKCzCG+HiZ1guq6ZZDob/Tng='" in page
    assert "script-src 'self' 'wasm-unsafe-eval' 'sha256" in page
    assert secure_page(page) == page

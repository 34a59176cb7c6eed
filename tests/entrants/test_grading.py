"""What a teacher and a student get: pages, one CSV, final standings, and private entries."""

import csv
import io
import json
import shutil

import pytest

from matchproof.studies import runner
from tests.entrants.support import FIRST, LAST, RAISES, UNPARSED, a_class, field, model, run, verify
from tests.support.projects import Project, command

pytestmark = pytest.mark.slow
ENTRIES = {
    "Zoë/agent.py": FIRST,
    "=1+1/model.onnx": model(1),
    "007/agent.py": RAISES,
    "late/agent.py": UNPARSED,
}


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    project = a_class(Project(tmp_path_factory.mktemp("class")), ENTRIES)
    assert run(project).status == 0
    return project


@pytest.fixture
def graded(played, tmp_path, monkeypatch):
    shutil.copytree(played.root, tmp_path / "class")
    monkeypatch.chdir(tmp_path / "class")
    return Project(tmp_path / "class")


def grades(project):
    out = project.root / "grades.csv"
    ended = command("report", project.study, "--table", "grades", "--out", out, "--overwrite")
    assert ended.status == 0, ended.err
    assert out.read_bytes().isascii() or out.read_bytes().startswith(b"\xef\xbb\xbfEntrant,")
    return {row["Entrant"]: row for row in csv.DictReader(io.StringIO(out.read_text("utf-8-sig")))}


def test_the_csv_has_every_entrant_with_the_figures_of_its_matches(graded):
    rows = grades(graded)
    assert [*rows] == ["007", "'=1+1", "late", "Zoë"]
    own = [(one, one["seats"].index("Zoë")) for one in graded.records() if "Zoë" in one["seats"]]
    results = [abs(seat - record["result"]) for record, seat in own]
    assert float(rows["Zoë"]["Score"]) == pytest.approx(sum(results) / 12)
    assert (rows["Zoë"]["Wins"], rows["Zoë"]["Matches"]) == (str(results.count(1)), "12")
    assert rows["Zoë"]["Best rank"].isdecimal()
    assert rows["007"]["File"] == "students/007/agent.py"
    assert int(rows["007"]["Forfeits"]) == sum("forfeits" in one for one in graded.records()) > 0
    assert "IndexError" in rows["007"]["Problem"]
    assert "(students/007/agent.py, line 6)" in rows["007"]["Problem"]
    assert (rows["late"]["Status"], rows["late"]["Score"]) == ("left out", "")
    assert "provisional" in rows["late"]["Caveat"]


def test_an_error_outlasts_an_extension_and_goes_with_its_code(graded):
    shutil.rmtree(graded.root / "students/Zoë")
    assert run(graded, "--extend").status == 0
    assert "IndexError" in grades(graded)["007"]["Problem"]
    assert run(graded.add("students/007/agent.py", LAST), "--extend").status == 0
    assert "errors" not in graded.json("run.json")


def test_closing_draws_all_anew_and_then_takes_no_entry(graded):
    before = graded.json("protocol.json")
    ended = command("close", graded.add("students/late/agent.py", LAST).study, "--workers", 1)
    assert ended.status == 0
    assert "provisional" not in ended.out
    after = graded.json("protocol.json")
    assert after["closed"]
    assert "late" in field(graded)
    assert not {*before["seeds"]} & {*after["seeds"]}
    assert before["players"][0]["secret"] != after["players"][0]["secret"]
    final = graded.evidence()
    assert "--overwrite" in command("close", graded.study).err
    refused = run(graded.add("students/later/model.onnx", model(3)), "--extend")
    assert (refused.status, graded.evidence()) == (2, final)
    assert "is closed, and these are new or have changed since: later" in refused.err


def test_standings_that_took_an_entry_after_the_draw_cannot_be_called_final(graded, monkeypatch):
    honest = runner.freeze
    monkeypatch.setattr(runner, "freeze", lambda *a, **k: honest(*a, **k) | {"closed": True})
    assert run(graded.add("students/friend/model.onnx", model(3)), "--extend").status == 0
    (finding,) = verify(graded.study).json["findings"]
    assert "called closed" in finding["message"]


def test_listed_seeds_cannot_be_closed(project):
    ended = command("close", a_class(project, {"a/agent.py": FIRST}, seeds=[4, 5]).study)
    assert (ended.status, "lists its seeds" in ended.err) == (2, True)


def test_private_entries_stay_off_the_site_which_says_so(graded):
    records = graded.records()
    assert run(a_class(graded, {}, private_entries=True), "--extend").status == 0
    assert graded.records() == records
    assert verify(".", "--trust-game-code").json["verdict"] == "verified", "its author can audit it"
    assert command("build", "--out", "public").status == 0
    site = graded.root / "public"
    assert not (site / "students").exists()
    assert not (site / "matchproof/packages").exists() or not any(
        b"students/" in path.read_bytes() for path in (site / "matchproof/packages").iterdir()
    )
    assert "students/" not in json.dumps(
        [*json.loads((site / "studies/main/files.json").read_text())]
    )
    for page in ("", "studies/main/", "studies/main/embed/", "studies/main/players/007/"):
        text = (site / page / "index.html").read_text()
        assert "cannot be audited" in text, page
        assert 'students/007/agent.py"' not in text
    ended = verify(site, "--trust-game-code")
    assert (ended.status, ended.json["verdict"]) == (0, "consistent")
    assert len(ended.json["open"]) == len(ENTRIES)
    assert verify(site, "--trust-game-code", "--depth", "full").status == 1
    assert "private" in verify(site, "--trust-game-code", "--fresh", 2).err

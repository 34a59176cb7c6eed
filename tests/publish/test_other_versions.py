"""Sites that this version did not build. pages.tar.xz holds those that 0.1.0 wrote."""

import json
import re
import shutil
import tarfile
from pathlib import Path

import pytest

from matchproof import __version__
from matchproof.engine.play import complete
from matchproof.pages.study import read_study
from matchproof.publish.checking import site as checking
from matchproof.publish.checking.numbers import StoredNumbers
from matchproof.store.sources import FolderSource
from tests.support.projects import command

pytestmark = pytest.mark.slow
RELEASED = Path(__file__).parents[1] / "verify/released/format-1"


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    folder = shutil.copytree(RELEASED, tmp_path_factory.mktemp("released") / "site")
    with tarfile.open(folder / "pages.tar.xz") as pages:
        pages.extractall(folder, filter="data")
    return folder


def edit(file, pattern, replacement):
    text, made = re.subn(pattern, replacement, file.read_text(encoding="utf-8"), count=1)
    assert made
    file.write_text(text, encoding="utf-8")


def pages_row(printed):
    return re.search(r"^the site's pages +(yes|NO|not checked)", printed, re.MULTILINE)[1]


def test_a_site_of_the_first_release_is_not_called_forged_nor_its_pages_checked(released):
    found = command("verify", released, "--depth", "records")
    assert (found.status, pages_row(found.out)) == (0, "not checked")
    assert "matchproof 0.1.0 built it" in found.out


def test_an_older_site_is_not_held_to_what_todays_pages_say(released, monkeypatch):
    todays = checking.site_files
    monkeypatch.setattr(checking, "site_files", lambda *of: ((at, "") for at, _ in todays(*of)))
    assert complete(checking.check_site(FolderSource(released), {})).findings == []


def test_an_edited_number_on_an_older_site_fails(released, tmp_path):
    folder = shutil.copytree(released, tmp_path / "site")
    edits = {
        "studies/ring/index.html": (r">79\.2%<", ">89.2%<"),
        "studies/ring/embed/index.html": (r"50\.8% to", "70.8% to"),
        "studies/ring/downloads/ranking.csv": (r",19,", ",1900,"),
        "studies/ring/downloads/ranking.tex": (r"79\.2", "89.2"),
        "studies/ring/downloads/ranking.svg": (r"79\.2", "89.2"),
        "studies/ring/players/t0/index.html": (r"<b>79\.2", "<b>89.2"),
        "studies/solo/index.html": (r"<b>\d+</b> <span>recorded", "<b>9,000</b> <span>recorded"),
    }
    for path, change in edits.items():
        edit(folder / path, *change)
    found = command("verify", folder, "--depth", "records", "--format", "json")
    assert (found.status, found.json["verdict"]) == (1, "failed")
    assert {(one["code"], one["file"]) for one in found.json["findings"]} == {
        ("site.content", path) for path in edits
    }


@pytest.mark.parametrize("name", ["arena", "turns", "ring", "imported", "teams", "smoke", "solo"])
def test_an_edit_to_any_estimate_or_bound_of_a_headline_table_is_found(released, name):
    stored = StoredNumbers([complete(read_study(FolderSource(released), name))])
    page = (released / "studies" / name / "embed/index.html").read_text(encoding="utf-8")
    cells = re.finditer(r"(\d)[\d.,%]*</a> <small>.?(\d)\S* to .?(\d)", page)
    places = [cell.start(group) for cell in cells for group in (1, 2, 3)]
    assert places
    for at in places:
        edited = f"{page[:at]}{(int(page[at]) + 3) % 10}{page[at + 1 :]}"
        assert stored.unsupported("index.html", edited)


@pytest.mark.parametrize(
    ("version", "depth"), [(f"{__version__} ", "full"), ("0.1.0\nVerified", "records")]
)
def test_a_false_version_leaves_the_pages_unchecked_beside_the_true_headline(
    site, tmp_path, version, depth
):
    folder = site.copy(tmp_path / "site").folder
    outline = json.loads((folder / "matchproof/site.json").read_bytes())
    (folder / "matchproof/site.json").write_text(json.dumps(outline | {"version": version}))
    true = site.page().find(".//h1").text
    edit(
        folder / "index.html", "<h1>.*</h1>", "<h1>It is the other way round.</h1><script></script>"
    )
    found = command("verify", folder, "--workers", 1, "--depth", depth)
    assert (found.status, pages_row(found.out)) == (0, "not checked")
    assert found.out.startswith("Partly checked")
    assert "Verified" not in found.out
    assert f"evidence/main states: {true}" in found.out


def test_pages_are_not_checked_at_the_depth_of_bytes(site):
    assert pages_row(command("verify", site.folder, "--depth", "bytes").out) == "not checked"
    assert pages_row(command("verify", site.folder, "--depth", "records").out) == "yes"


def test_verify_prints_the_headline_and_top_ranks_that_the_page_should_show(site):
    found = command("verify", site.project.study, "--depth", "records", "--format", "json")
    stated = found.json["stated"]
    assert stated["title"] == site.page().find(".//h1").text
    assert [row[:2] for row in stated["rows"]] == [r[:2] for r in site.table("", "ranking")[1:6]]

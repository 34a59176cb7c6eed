"""`verify` pointed at a built site, on disk and over HTTP."""

import re
import shutil
import socket
from contextlib import closing

import pytest

import matchproof
from matchproof.store import downloading
from tests.browser.server import Site
from tests.support.projects import Project, command
from tests.support.showcase import whole_showcase

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("project")).configure(cap=100).run()
    matchproof.build_site(project.root, out=project.root / "out")
    return project.root / "out"


@pytest.fixture
def site(built):
    with closing(Site(built)) as served:
        yield served


def codes(target, **options):
    found = matchproof.verify_study(target, **{"depth": "records", **options})
    return {finding["code"] for finding in found["findings"]}


def with_one_number_edited(page):
    edited, count = re.subn(
        rb">(\d)(\d\.\d%)<", lambda found: b">%d%s<" % (int(found[1]) ^ 1, found[2]), page, count=1
    )
    assert count == 1
    return edited


@pytest.mark.exhaustive
def test_the_showcase_verifies_under_a_sub_path(tmp_path_factory):
    with closing(Site(whole_showcase(tmp_path_factory.getbasetemp()).folder)) as site:
        found = matchproof.verify_study(site.url, depth="records")
    assert (found["findings"], found["matches"] > 4860) == ([], True)


def test_a_site_is_audited_in_full_from_its_address_alone(site):
    found = command("verify", site.url, "--format", "json")
    assert (found.status, found.json["depth_reached"], found.json["audited"]) == (0, "full", 18)
    assert site.strays == []


@pytest.mark.parametrize("page", ["", "index.html", "studies/main/?sort=1#top", "evidence/main"])
def test_any_address_within_a_site_leads_to_its_pages(site, page):
    site.overrides["index.html"] = with_one_number_edited(site.answer("index.html"))
    assert codes(site.url + page) == {"site.content"}


def test_a_built_folder_is_checked_as_a_site(built, tmp_path):
    folder = shutil.copytree(built, tmp_path / "site")
    assert codes(folder) == set()
    with (folder / "matchproof/app.js").open("a") as script:
        script.write(";0")
    assert codes(folder) == {"site.code"}


def test_a_file_answered_with_a_page_is_reported_as_missing(site):
    site.careless, site.overrides["models/a.onnx"] = True, None
    assert codes(site.url) == {"bytes.missing"}


def test_an_oversized_download_is_refused(site):
    site.overrides["evidence/main/analysis.json"] = bytes(2**25 + 1)
    assert codes(site.url) == {"file.limit"}


def test_a_silent_host_and_a_wrong_address_are_errors(site, monkeypatch):
    wrong = command("verify", f"{site.url}studies/other/")
    assert (wrong.status, "Check the address" in wrong.err) == (2, True)
    monkeypatch.setattr(downloading, "SILENT_SECONDS", 0.2)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        refused = command("verify", f"http://127.0.0.1:{silent.getsockname()[1]}/")
    assert (refused.status, "timed out" in refused.err) == (2, True)

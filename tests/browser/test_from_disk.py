"""A bundle, unzipped and opened from the disk."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.parse import unquote, urljoin, urlsplit

import pytest

from matchproof.api.build import build_site


@pytest.fixture(scope="module")
def opened(small, tmp_path_factory):
    folder = tmp_path_factory.mktemp("bundle")
    assert build_site(small.project.root, bundle=folder / "paper.zip", anonymous=True)
    shutil.unpack_archive(folder / "paper.zip", folder / "a paper #1")
    return folder / "a paper #1"


@pytest.mark.slow
def test_every_link_leads_to_a_file(opened):
    for page in opened.rglob("*.html"):
        for link in re.findall(r'<a\b[^>]* href="([^"]*)"', page.read_text(encoding="utf-8")):
            target = urlsplit(urljoin(page.as_uri(), link))
            if target.scheme == "file":
                assert Path(unquote(target.path)).is_file(), (page, link)


def test_replays_lists_and_links_work_from_the_disk(page, opened):
    page.open((opened / "index.html").as_uri())
    page.find(".court svg")
    page.click("nav.tabs a[href*='matches/']")
    page.set("select[name=player]", "a")
    page.wait_text("figcaption", "a won")
    page.click("a.onward")
    page.wait(lambda: "watch/index.html?match=" in page.run("return location.href"))
    page.open((opened / "studies/main/matchups/index.html").as_uri())
    page.click("matchproof-heat-map td a")
    page.wait_text("h2", "Seed by seed")


@pytest.mark.exhaustive
def test_what_needs_a_server_says_how_to_start_one_and_then_works(chromium, opened):
    chromium.open(f"{opened.as_uri()}/studies/main/watch/index.html?live=1&a=a&b=b")
    chromium.wait_text(".notice.off", "python start.py")
    verify = "studies/main/verify/index.html"
    chromium.open(f"{opened.as_uri()}/{verify}")
    chromium.click(".check")
    chromium.wait_text(".stopped", "python start.py")
    # With no installed packages, and a command that does nothing as its browser.
    start = [sys.executable, "-I", "-S", opened / "start.py"]
    quiet = os.environ | {"BROWSER": "true"}
    with subprocess.Popen(start, stdout=subprocess.PIPE, text=True, env=quiet) as server:
        try:
            chromium.open(server.stdout.readline().split()[1] + verify)
            chromium.click(".check")
            chromium.wait_text(".summary", "40 were replayed and 40 audited")
        finally:
            server.terminate()

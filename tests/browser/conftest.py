"""`page` runs a test in each browser of MATCHPROOF_BROWSERS; `chromium` and `webkit` in one."""

import os
from contextlib import ExitStack
from pathlib import Path

import pytest

from tests.browser.harness import PROGRAMS, missing_programs, open_browser
from tests.browser.server import Site
from tests.browser.sites import build, small_study
from tests.support.projects import REPOSITORY

WANTED = os.environ.get("MATCHPROOF_BROWSERS", ",".join(PROGRAMS)).split(",")
# WebKitGTK crashes in about one audit in a hundred. No other failure or browser gets a second try.
AGAIN_AFTER_A_CRASH = pytest.mark.flaky(
    reruns=1,
    only_rerun=[
        "because of page crash",
        # The driver's words if the page dies while a script runs.
        "Could not parse script result",
        "Python crashed in this browser",
    ],
)


def pytest_collection_modifyitems(items):
    for item in items:
        if Path(__file__).parent in item.path.parents and "browsers" in item.fixturenames:
            item.add_marker(pytest.mark.browser)
            item.add_marker(pytest.mark.slow)
            given = item.callspec.params if hasattr(item, "callspec") else {}
            if "webkit" in item.fixturenames or given.get("browser_name") == "webkit":
                item.add_marker(AGAIN_AFTER_A_CRASH)


@pytest.fixture(scope="session")
def browsers():
    """Gives a browser by name, and keeps only the latest open."""
    opened = {}

    def get(name):
        if name not in WANTED:
            pytest.skip("left out by MATCHPROOF_BROWSERS")
        if missing := missing_programs(name):
            message = f"BROWSER TESTS DID NOT RUN: {', '.join(missing)} not on PATH"
            (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(message)
        if name not in opened or opened[name].crashed():
            stack.close()
            opened.clear()
            opened[name] = stack.enter_context(open_browser(name))
            # WebKit never admits to fewer than four cores, and four Workers starve on a busy two.
            opened[name].cores = 2
        return opened[name]

    with ExitStack() as stack:
        yield get


@pytest.fixture(
    scope="session",
    params=[
        name if name == "chromium" else pytest.param(name, marks=pytest.mark.extended)
        for name in WANTED
    ],
)
def browser_name(request):
    return request.param


def _fresh(page):
    yield page
    if page.crashed():
        return
    page.open("about:blank")
    if page.name == "chromium":
        page.prefer()
        page.resize(1280)


@pytest.fixture
def page(browsers, browser_name):
    yield from _fresh(browsers(browser_name))


@pytest.fixture
def chromium(browsers):
    yield from _fresh(browsers("chromium"))


@pytest.fixture
def webkit(browsers):
    yield from _fresh(browsers("webkit"))


@pytest.fixture(scope="session")
def showcase(tmp_path_factory):
    """The built site of the committed volleyball study."""
    return build(REPOSITORY, tmp_path_factory.mktemp("showcase"), ["evidence/volleyball"])


@pytest.fixture(scope="session")
def small(tmp_path_factory):
    return small_study(tmp_path_factory.mktemp("small"))


@pytest.fixture
def serve():
    """Serves a folder under a sub-path. Nothing may be asked for outside it."""
    sites = []

    def start(folder, **options):
        sites.append(Site(Path(folder), **options))
        return sites[-1]

    yield start
    for site in sites:
        site.close()
    assert not [stray for site in sites for stray in site.strays]

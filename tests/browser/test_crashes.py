"""When the checker itself fails, the Verify page gives no verdict and blames nobody."""

import hashlib
import io
import json
import zipfile

import pytest

from tests.browser.sites import watch_workers
from tests.browser.test_live import WATCH, seated
from tests.browser.test_verify import VERIFY, depths, finish

PYTHON, PROVISION = "matchproof/python.zip", "matchproof/evidence/main.json"
BREAK = "\ndef broken(*_, **__):\n    raise {error}('a fault of the checker')\n{name} = broken\n"
ABORT = "\nimport os\nrequire_finite = lambda *_, **__: os.abort()\n"
ABORT_ON_SEED = """
import os
def prepare(visit, key, seed, *rest, prepare=prepare):
    return os.abort() if seed == 13 else prepare(visit, key, seed, *rest)
"""
CRASHED = "Python crashed in this browser. Try again, or use another browser."
# A file of the checker, what is replaced in it, and what that raises.
FAULTS = {
    "analysis": ("stats/tally.py", "sums", "ValueError"),
    "schedule": ("kinds/arena/design.py", "schedule", "KeyError"),
    "canary": ("engine/canary.py", "canary", "OverflowError"),
    "replay": ("engine/loop.py", "require_finite", "TypeError"),
}
# Of a Worker's modules, only the models' runtime is compiled from this many bytes.
NO_ROOM_FOR_THE_RUNTIME = b"""{
  const { instantiate } = WebAssembly;
  WebAssembly.instantiate = (code, imports) =>
    code.byteLength > 1e7 ? Promise.reject(new Error("out of memory")) : instantiate(code, imports);
}"""


def assert_no_verdict(page):
    assert finish(page, ".check").startswith(
        "The check did not finish, so it shows nothing for or against this study."
    )
    assert not page.all(".outcome, .findings")
    assert depths(page) == ["waiting"] * 4


def add_to_python(site, file, code):
    packed, genuine = io.BytesIO(), zipfile.ZipFile(site.folder / PYTHON)
    with genuine, zipfile.ZipFile(packed, "w") as archive:
        members = {member: genuine.read(member) for member in genuine.namelist()}
        members[f"matchproof/{file}"] += code.encode()
        for member, data in members.items():
            archive.writestr(member, data)
    provision = json.loads((site.folder / PROVISION).read_bytes())
    provision["archives"][PYTHON] = hashlib.sha256(packed.getvalue()).hexdigest()
    site.overrides |= {PYTHON: packed.getvalue(), PROVISION: json.dumps(provision).encode()}


@pytest.mark.parametrize("fault", FAULTS)
def test_an_exception_in_the_checker_is_no_finding(chromium, serve, small, fault):
    file, name, error = FAULTS[fault]
    site = serve(small.folder)
    add_to_python(site, file, BREAK.format(name=name, error=error))
    chromium.open(site.url + VERIFY)
    assert_no_verdict(chromium)
    assert f"{error}: " in chromium.text(".stopped")


def test_a_crash_of_python_is_no_finding(chromium, serve, small):
    site = serve(small.folder)
    add_to_python(site, "engine/loop.py", ABORT)
    chromium.open(site.url + VERIFY)
    assert_no_verdict(chromium)
    assert chromium.text(".stopped").endswith(CRASHED)


def test_a_live_match_after_a_crash_gets_a_new_python(chromium, serve, small):
    page, site = chromium, serve(small.folder)
    add_to_python(site, "browser/live.py", ABORT_ON_SEED)
    page.open(f"{site.url}{WATCH}?a=chaser&b=chaser")
    workers = watch_workers(page)
    page.set("input[name=seed]", 13)
    page.click(".start")
    assert page.wait_text("[role=alert]", "could not start").endswith(CRASHED)
    assert workers()[1] == 0
    page.set("input[name=seed]", 14)
    page.click(".start")
    seated(page, "chaser", "chaser")


def test_a_runtime_that_does_not_arrive_is_no_fault_of_the_models(chromium, serve, small):
    site = serve(small.folder)
    site.overrides["matchproof/runtime/ort.bin"] = None
    chromium.open(site.url + VERIFY)
    assert_no_verdict(chromium)
    assert "ort.bin" in chromium.text(".stopped")


def test_a_runtime_that_cannot_start_is_no_fault_of_the_models(chromium, serve, small):
    site, script = serve(small.folder), "matchproof/runtime/ort.js"
    site.overrides[script] = NO_ROOM_FOR_THE_RUNTIME + (small.folder / script).read_bytes()
    chromium.open(site.url + VERIFY)
    assert_no_verdict(chromium)
    assert "The models' runtime could not start" in chromium.text(".stopped")
    chromium.open(f"{site.url}{WATCH}?a=a&b=b")
    chromium.click(".start")
    assert "runtime could not start" in chromium.wait_text("[role=alert]", "a against b")

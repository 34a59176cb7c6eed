"""No page waits for ever on a Worker that sleeps, has died or has failed."""

import pytest

from tests.browser.test_crashes import assert_no_verdict
from tests.browser.test_live import WATCH, seated
from tests.browser.test_verify import VERIFY

ORT, MODELS = "matchproof/runtime/ort.js", "matchproof/inference.worker.js"
# WebKitGTK 2.50 misses the end of about one in 4,000 of these. They are not for Firefox, which
# runs out of memory at about 16,000 unless it happens to collect them.
COMPILE_OFTEN = b"""
for (let turn = 0; turn < 30000; turn++)
  await WebAssembly.instantiate(new Uint8Array([0, 97, 115, 109, 1, 0, 0, 0]));
"""
ON_CUE = """;new BroadcastChannel("cue").onmessage = () => {{ {} }};"""
# `hurry(n)` lets n seconds pass at once for whatever the page repeats. `heard` counts replies.
HURRY = """
const [repeated, start, stop] = [new Map(), setInterval, clearInterval];
window.setInterval = (act, every) => {
  const id = start(act, every);
  repeated.set(id, [act, every]);
  return id;
};
window.clearInterval = (id) => { repeated.delete(id); stop(id); };
window.hurry = (seconds) => {
  for (const [act, every] of [...repeated.values()])
    for (let passed = every; passed <= 1000 * seconds; passed += every) act();
};
window.keepHurrying = () => start(() => hurry(100), 500);
window.heard = 0;
window.Worker = class extends Worker {
  constructor(...given) { super(...given); this.onmessage = () => heard++; }
};
"""


@pytest.mark.extended
def test_a_worker_that_misses_the_end_of_a_compilation_is_woken(webkit, serve, small):
    page, site = webkit, serve(small.folder)
    site.overrides[ORT] = COMPILE_OFTEN + (small.folder / ORT).read_bytes()
    page.open(f"{site.url}{WATCH}?a=a&b=b")
    page.click(".start")
    seated(page, "a", "b")


def test_a_check_whose_worker_dies_without_a_word_ends(chromium, serve, small):
    site = serve(small.folder)
    site.overrides["matchproof/python.worker.js"] = b"close()"
    chromium.open(site.url + VERIFY)
    chromium.run(f"{HURRY} keepHurrying()")
    assert_no_verdict(chromium)
    assert "no sign of life for 10 minutes" in chromium.text(".stopped")


@pytest.mark.parametrize(
    ("fault", "words"), [("throw new Error()", "or failed"), ("close()", "no sign of life")]
)
def test_a_live_match_stops_only_once_its_models_are_lost(chromium, serve, small, fault, words):
    page, site = chromium, serve(small.folder)
    site.overrides[MODELS] = (small.folder / MODELS).read_bytes() + ON_CUE.format(fault).encode()
    page.open(f"{site.url}{WATCH}?a=a&b=b")
    page.run(HURRY)
    page.set("select[name=seat0]", "\tperson")
    page.click(".start")
    seated(page, "You", "b")
    for _ in range(3):
        page.run("heard = 0; hurry(400)")
        page.wait(lambda: page.run("return heard") >= 800, "both Workers' answers")
    assert not any(page.texts("[role=alert]"))
    page.run("new BroadcastChannel('cue').postMessage(null); keepHurrying()")
    assert words in page.wait_text("[role=alert]", "The match stopped.")

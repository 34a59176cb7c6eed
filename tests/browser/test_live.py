import re

import numpy as np
from onnx import helper
from selenium.webdriver import ActionChains, Keys

from tests.browser.harness import insecure
from tests.browser.sites import watch_workers
from tests.support.networks import graph_bytes, random_model

WATCH = "studies/main/watch/"


def step(page):
    return page.run("return Number(arguments[0].dataset.step)", page.find(".arena"))


def advances(page, steps=5):
    start = step(page)
    page.wait(lambda: step(page) >= start + steps, "the match going on")


def seated(page, *names):
    page.wait(lambda: page.all(".arena") and page.texts(".who b") == [*names], f"{names} playing")


def slow_model():
    """Takes many steps of the clock over each decision."""
    nodes = [
        helper.make_node("MatMul", ["x", "sum"], ["total"]),
        helper.make_node("Expand", ["total", "side"], ["square"]),
        helper.make_node("MatMul", ["square", "square"], ["product"]),
        helper.make_node("ReduceMean", ["product"], ["mean"]),
        helper.make_node("Add", ["mean", "bias"], ["logits"]),
    ]
    constants = {
        "sum": np.full((12, 1), 1e-3, np.float32),
        "side": np.int64([1400, 1400]),
        "bias": np.float32([[-3, 2, -3]]),
    }
    return graph_bytes(nodes, {"x": [1, 12]}, {"logits": [1, 3]}, constants)


def test_one_click_on_the_home_page_plays_live_and_a_point_is_scored(chromium, serve, showcase):
    page = chromium
    page.open(serve(showcase).url)
    page.find(".court")
    recorded = page.texts(".who b")
    page.click(".start")
    seated(page, *recorded)
    page.set("select[name=seat0]", "ppo-league-2")
    page.set("select[name=seat1]", "idle")
    seated(page, "ppo-league-2", "idle")
    page.wait(lambda: page.texts(".points") != ["0", "0"], "a point")
    assert re.fullmatch(r"forward \d+% ?backward \d+% ?jump \d+%", page.text(".odds.seat0 ul"))


def test_only_the_latest_pair_that_loads_replaces_the_match(chromium, serve, small):
    """On plain HTTP, from a host that knows no content types."""
    site = serve(small.folder, careless=True)
    chromium.open(f"{insecure(chromium, site)}{WATCH}?a=a&b=chaser&seed=2")
    assert chromium.run("return [isSecureContext, crypto.subtle === undefined]") == [False, True]
    workers = watch_workers(chromium)
    chromium.click(".start")
    seated(chromium, "a", "chaser")

    slow = site.hold("models/b.onnx")
    chromium.set("select[name=seat1]", "b")
    chromium.wait(lambda: "models/b.onnx" in site.requests, "the slow request")
    assert chromium.texts(".who b") == ["a", "chaser"]
    chromium.set("select[name=seat1]", "memory")
    seated(chromium, "a", "memory")
    slow.set()
    advances(chromium, 20)
    assert chromium.texts(".who b") == ["a", "memory"]
    assert "b=memory" in chromium.driver.current_url

    chromium.click("[aria-label=Pause]")
    changed = (small.folder / "models/c.onnx").read_bytes()[:-1] + b"\1"
    for answer, why in ((changed, "fails its hash check"), (None, "is missing")):
        site.overrides["models/c.onnx"] = answer
        chromium.set("select[name=seat0]", "c")
        chromium.wait_text("[role=alert]", f"models/c.onnx {why}")
    chromium.click("[aria-label=Resume]")
    advances(chromium)
    assert chromium.texts(".who b") == ["a", "memory"]
    assert workers()[1] == 2


def test_a_visitor_plays_and_brings_a_model_that_stays_on_their_machine(page, serve, small):
    site, elsewhere = serve(small.folder), serve(small.folder)
    page.open(f"{site.url}{WATCH}?a=a&b=b")
    page.run("window.refused = []; onsecuritypolicyviolation = (e) => refused.push(e.blockedURI)")
    page.set("select[name=seat0]", "\tperson")
    page.click(".start")
    seated(page, "You", "b")

    def place():
        outline = page.run("return arguments[0].getAttribute('d')", page.find(".scene path"))
        return float(outline[1:].split()[0])

    start = place()
    assert step(page) == 0
    ActionChains(page.driver).key_down(Keys.LEFT).perform()
    page.wait(lambda: place() < start - 3, "a move to the left")
    ActionChains(page.driver).key_up(Keys.LEFT).perform()
    touch = "arguments[0].dispatchEvent(new PointerEvent('pointerdown'))"
    page.run(touch, page.find("[data-button='0']"))
    page.wait(lambda: place() > start, "a move to the right")
    assert page.violations() == []

    asked = len(site.requests)
    page.give_file(".court", "narrow.onnx", random_model(1, inputs=8))
    page.wait_text("[role=alert]", "narrow.onnx takes 8 inputs, but volleyball observes 12")
    page.give_file(".court", "notes.onnx", b"not a model")
    page.wait_text("[role=alert]", "notes.onnx is not a self-contained ONNX model")
    page.give_file("input[type=file]", "mine.onnx", random_model(9, last="Sigmoid"))
    page.wait_text(".question", "mine.onnx does not say what its numbers mean")
    assert page.texts(".who b") == ["You", "b"]
    page.click("[data-output=probabilities]")
    seated(page, "mine.onnx", "b")
    page.wait_text(".arena", "mine.onnx is read as probabilities")
    page.give_file(".court", "scores.onnx", random_model(9, output="out"))
    page.wait_text(".question", "scores.onnx")
    assert [one.get_attribute("data-output") for one in page.all(".question button")] == [
        "logits",
        "q_values",
    ]
    page.give_file(".court", "dqn.onnx", random_model(9, output="qValues"))
    page.wait_text(".arena", "dqn.onnx is read as q_values")

    page.give_file(".court", "slow.onnx", slow_model())
    seated(page, "slow.onnx", "b")
    advances(page, 45)
    late = int(re.search(r"\d+", page.text(".odds.seat0 .late"))[0])
    assert late > 20
    assert place() < start - 3, "its one action, backward, is used again while it thinks"
    assert all(path.startswith(("matchproof/", "models/b")) for path in site.requests[asked:])

    assert page.run("return refused") == []
    leak = "return fetch(arguments[0]).then(() => 'sent', () => 'refused')"
    assert (page.run(leak, elsewhere.url), elsewhere.requests) == ("refused", [])


def test_a_match_embeds_in_a_page_of_another_origin(chromium, serve, small, tmp_path):
    site = serve(small.folder)
    (tmp_path / "index.html").write_text(
        f'<!doctype html><script type="module" src="{site.url}matchproof/app.js"></script>'
        '<matchproof-match study="evidence/main" a="broken" b="a" seed="1"></matchproof-match>'
    )
    chromium.open(serve(tmp_path).url)
    chromium.click(".start")
    assert small.record(1, "broken", "a")["ending"] == "forfeit"
    chromium.wait_text(".arena .words", "a won by forfeit")


def test_a_runtime_that_cannot_start_says_so_and_can_be_tried_again(chromium, serve, small):
    site = serve(small.folder, careless=True)
    site.overrides["matchproof/runtime/pyodide.asm.wasm"] = None
    chromium.open(f"{site.url}{WATCH}?a=chaser&b=chaser")
    chromium.click(".start")
    chromium.wait_text("[role=alert]", "Python could not start")
    assert chromium.all("mp-replay")
    site.overrides.clear()
    chromium.click(".start")
    seated(chromium, "chaser", "chaser")

"""After a fault, the page says what happened in its own words, and can be used again."""

import pytest

from tests.browser.test_experiments import EXPERIMENT, export
from tests.browser.test_live import WATCH, seated


def value(page, name):
    return page.find(f"[name={name}]").get_property("value")


@pytest.mark.exhaustive
def test_a_refused_model_leaves_its_seat_and_a_mended_file_is_fetched_again(chromium, serve, small):
    page, site = chromium, serve(small.folder, cached=True)
    page.open(f"{site.url}{WATCH}?a=a&b=b")
    page.give_file(".court", "notes.onnx", b"not a model")
    assert "protobuf" not in page.wait_text("[role=alert]", "notes.onnx is not").lower()
    assert value(page, "seat0") == "a"
    page.click(".start")
    seated(page, "a", "b")

    site.overrides["models/c.onnx"] = b"damaged"
    page.set("select[name=seat1]", "c")
    page.wait_text("[role=alert]", "models/c.onnx fails its hash check")
    assert value(page, "seat1") == "b"
    site.overrides.clear()
    page.set("select[name=seat1]", "c")
    seated(page, "a", "c")


def test_a_view_that_failed_can_be_tried_again(chromium, serve, small):
    page = chromium
    site = serve(small.folder, cached=True)
    site.overrides["evidence/main/protocol.json"] = b"damaged"
    page.open(site.url + WATCH)
    page.find(".failure")
    site.overrides.clear()
    page.click(".retry")
    page.find(".court")


def test_an_address_that_makes_no_sense_shows_nothing_in_its_place(chromium, serve, small):
    page = chromium
    page.open(f"{serve(small.folder).url}{WATCH}?match=abc&live=1&you=a&b=nobody")
    page.wait_text(".notice", "This study has no match “abc”.")
    assert "“nobody”, which is no player" in page.text(".ignored")
    assert not page.all(".court")
    page.set("select[name=match]", small.project.json("catalog.json")["matches"][0]["match"])
    page.find(".court")


@pytest.mark.exhaustive
def test_the_experiments_form_outlives_going_offline_and_says_what_is_played(
    chromium, serve, small
):
    page, site = chromium, serve(small.folder)
    page.open(f"{site.url}{EXPERIMENT}?a=chaser&b=c&seeds=official&count=100")
    assert "has only 3 seeds" in page.text(".notes")
    assert value(page, "count") == "3"
    page.set("input[name=count]", 1)
    site.offline = True
    page.click(".run")
    said = page.wait_text("form [role=alert]", "Check your connection")
    assert "Error" not in said
    site.offline = False
    page.click(".run")
    page.wait_text(".tally", "Finished: 2 done")
    data = export(page)

    for name, other in {"a": "a", "b": "b", "seeds": "fresh", "count": 7}.items():
        page.set(f"[name={name}]", other)
    page.give_file("input[type=file]", "cut.json", data[:99])
    page.wait_text("form [role=alert]", "cut.json is not valid JSON: it is cut short")
    page.give_file("input[type=file]", "mine.json", data)
    page.wait_text(".tally", "2 of 2 are the same as in the file")
    assert [value(page, name) for name in ("a", "b", "count")] == ["chaser", "c", "1"]
    assert page.text("[name=seeds] option:checked") == "Those of mine.json"

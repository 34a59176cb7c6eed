import html
import json
import re
from pathlib import Path

import pytest

from matchproof import build_site, promote_candidate
from tests.kinds.benches.support import NEW, REPOSITORY, run

pytestmark = pytest.mark.slow


def words(study):
    page = Path("out/studies", study, "index.html").read_text()
    return html.unescape(re.sub(r"<[^>]+>", "", page))


def test_a_promotion_page_walks_through_a_rejection_and_keeps_names_as_text():
    name = "<i>b</i>"
    result = promote_candidate(
        f"brawler:name={name}", incumbent="planner", game="battler", seeds=30, name="p", workers=1
    )
    build_site(out="out")
    text, gap = words("p"), result["gap"]
    assert f"Reject: {name} should not replace planner" in text
    assert re.findall(r"([1-4])\. (?:Does|Is|Read) ", text) == ["1", "2", "3", "4"]
    for page in (text, words("p-pilot")):
        assert f"standard error of {100 * gap['error']:.2f} points" in page
        assert f"{100 * gap['unpaired_error']:.2f} unpaired" in page
    assert "held in 0 of 100 matches" in words("p-gate")
    assert "too few" in words("p-ladder")


def test_every_bench_has_a_page_even_with_a_single_seed():
    two = ["planner", "brawler"]
    studies = {
        "smoke": ({"players": two}, "ranks nothing"),
        "ladder": ({"players": ["planner"]}, "is rated highest"),
        "pilot": ({"players": [NEW, *two], "greedy_gap": True}, "The greedy gap"),
        "team": ({"players": two[:1], "teams": ["sun-001", "rain-001"]}, "be first"),
        "archetype": ({"players": two[:1]}, "only a second policy"),
        "gate": ({"players": two}, "lets through"),
    }
    for kind, (settings, _) in studies.items():
        run(kind, kind=kind, seeds=1, **settings)
    build_site(out="out")
    for kind, (_, phrase) in studies.items():
        assert phrase in words(kind)


def test_the_showcases_pilot_bench_has_a_standard_error_of_a_point_or_less():
    gap = json.loads((REPOSITORY / "evidence/battler-promotion/analysis.json").read_text())["gap"]
    assert gap["error"] <= 0.01 < gap["unpaired_error"]

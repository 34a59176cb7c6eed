"""Numbers look like the links that they are, and read the same wherever they stand."""

import csv
import re
from xml.etree import ElementTree

import pytest

from tests.browser.test_links import gives
from tests.kinds.league.support import bidder, bids
from tests.support.projects import Project
from tests.support.showcase import bring
from tests.support.sites import add_study, build
from tests.support.suites import score_table

SCORES = {"p": [[0.1234], [0.3], [0.2]], "q": [[0.4], [0.7], [0.5111]]}


@pytest.fixture(scope="module")
def numbers(tmp_path_factory):
    """A gauntlet on the home page, a league that ranks by points, and a suite of one task."""
    project = bids(Project(tmp_path_factory.mktemp("numbers") / "project"), 2)
    players = [{"player": "random", "name": f"joué-{at}"} for at in range(24)]
    game = {"game": "bids.py", "seeds": 2, "baselines": ["random"]}
    add_study(project, "main", players=players, opponents=0, **game)
    for number in (2, 5, 9):
        project.add(f"league/net-{number}.onnx", bidder(number))
    add_study(project, "league", kind="league", players=["league/*.onnx"], rank_by="points", **game)
    with pytest.MonkeyPatch.context() as patch:
        bring(project, "suite", score_table(SCORES, ["Bids"]), patch, scale="normalised")
    return build(project)


def test_a_gauntlets_heat_map_is_its_one_column(chromium, serve, numbers):
    page = chromium
    page.resize(360)
    page.open(f"{serve(numbers.folder).url}studies/main/matchups/")
    assert page.texts(".grid thead th") == ["random"]
    cells = page.all(".grid tbody td")
    assert len(cells) == len(page.all(".grid td a")) == 24
    assert cells[0].rect["x"] + cells[0].rect["width"] <= 360


def test_a_number_that_is_a_link_is_underlined(chromium, serve, numbers):
    chromium.open(serve(numbers.folder).url + "studies/main/")
    for selector in ("td.number a", ".figures a b"):
        assert chromium.find(selector).value_of_css_property("text-decoration-line") == "underline"


def test_a_leagues_gain_is_the_difference_in_its_list(chromium, serve, numbers):
    """Each bid has the same luck added, so 9 gains exactly 4 on 5."""
    chromium.open(serve(numbers.folder).url + "studies/league/")
    assert gives(chromium.text("#figure-stretches td.number a"), "4")
    chromium.click("#figure-stretches td.number a")
    chromium.wait_text(".totals", "and 4 in mean points")
    assert not chromium.all(".caveat")


def test_a_charts_file_has_every_column_of_its_table(chromium, serve, numbers):
    chromium.open(serve(numbers.folder).url + "studies/league/")
    for key, column in (("stretches", "Verdict"), ("checkpoints", "Points against random")):
        chart = ElementTree.parse(numbers.folder / f"studies/league/downloads/{key}.svg")
        headings = chromium.texts(f"#figure-{key} thead th")
        assert column in headings
        assert {*headings} <= {one.text for one in chart.iter()}


def test_a_suites_score_has_the_same_digits_in_every_table(chromium, serve, numbers):
    """With one task, the mean of p's runs is its result on that task and its overall mean."""
    chromium.open(serve(numbers.folder).url + "studies/suite/")
    shown = chromium.texts("td[data-order^='0.2078']")
    assert len(shown) > 1
    assert {text.split()[0] for text in shown} == {"0.208"}


def test_a_csv_file_tells_excel_its_encoding(numbers):
    data = (numbers.folder / "studies/main/downloads/ranking.csv").read_bytes()
    assert data.startswith(b"\xef\xbb\xbf")
    assert "joué-0" in {row["Player"] for row in csv.DictReader(data[3:].decode().splitlines())}


@pytest.mark.parametrize(
    ("baselines", "against", "gaps"),
    [
        ([], "c", {"b": "−4", "a": "−7"}),
        (["low.onnx"], "low", {"c": "+8", "b": "+4", "a": "+1"}),
    ],
)
def test_one_seat_gaps_are_from_the_baseline_or_else_the_leader(
    chromium, serve, project, baselines, against, gaps
):
    """Each model scores its own number, with the same luck added."""
    bids(project, 1)
    for name, number in {"own/a": 2, "own/b": 5, "own/c": 9, "low": 1}.items():
        project.add(f"{name}.onnx", bidder(number))
    add_study(project, "main", game="bids.py", seeds=3, players=["own/*.onnx"], baselines=baselines)
    chromium.open(serve(build(project).folder).url + "studies/main/")
    assert f"Each player minus {against}" in chromium.text("#figure-gaps figcaption")
    shown = (chromium.texts(f"#figure-gaps tbody {cell}") for cell in ("th", ".plot + td a"))
    assert [*zip(*shown, strict=True)] == [*gaps.items()]


def test_moves_that_nobody_decided_are_not_called_decisions(chromium, serve, project):
    """`verify` counts only decisions, so a page that counts more says what the rest are."""
    game = {"game": "battler", "seeds": 2}
    add_study(project, "main", players=["random", "brawler"], **game)
    forced = {"player": "random", "name": "forced", "commit": True}
    add_study(project, "forced", players=["random", forced], **game)
    url = serve(build(project).folder).url
    chromium.open(f"{url}studies/main/")
    counted = chromium.wait_text(".figures li", "recorded decisions")
    assert int(re.sub(r"\D", "", counted)) == project.check().decisions
    chromium.open(f"{url}studies/forced/")
    chromium.wait_text(".figures li", "moves, with the forced key moves")

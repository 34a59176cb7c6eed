import csv
import json
import shutil
from pathlib import Path

import pytest

from matchproof import build_site, run_study
from matchproof.publish.starter.scaffold import write_site_sources
from tests.browser.test_sharing import copy_link

SETTINGS = {
    "panel": 'seeds = 2\norigin = "random"\npositions = 6\nfutures = 4\nhorizon = 3',
    "trial": 'panel = "evidence/panel"\nrankers = ["rankers.py:wise", "rankers.py:foolish"]',
}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    root = tmp_path_factory.mktemp("panel")
    for name in ("dial.py", "rankers.py"):
        shutil.copy(Path(__file__).parents[1] / "kinds/panel" / name, root)
    for name, settings in SETTINGS.items():
        (root / "evidence" / name).mkdir(parents=True)
        text = f'kind = "panel"\ngame = "dial.py"\n{settings}'
        (root / "evidence" / name / "study.toml").write_text(text)
        run_study(root / "evidence" / name, workers=1)
    write_site_sources(root, "Dial")
    build_site(project=root, out=root / "out")
    return root


def test_labels_and_rankers_show_only_after_a_pick(chromium, serve, project):
    position = json.loads((project / "evidence/panel/positions.jsonl").read_text().splitlines()[2])
    pays = {a: (position["observation"][0] + a) % 3 for a in range(3) if position["labels"][a]}
    best, worst = max(pays, key=pays.get), min(pays, key=pays.get)
    chromium.open(serve(project / "out").url + "studies/trial/positions/?position=3")
    chromium.wait_text(".origin", "Move 11 of the game on seed 1")
    assert set(chromium.texts("td.label")) == {"?"}

    chromium.click(f'[data-pick="{worst}"]')
    chromium.wait_text("[role=status]", f"is {10 * (pays[best] - pays[worst])} behind")
    labels = [label for label in position["labels"] if label is not None]
    assert [*map(float, chromium.texts("td.label"))] == pytest.approx(labels)
    played = chromium.texts("td.players")
    assert "wise" in played[best] and played[worst].startswith("you, foolish")
    assert chromium.violations() == []


def test_an_overview_loads_its_positions_only_once_they_are_in_view(chromium, serve, project):
    site = serve(project / "out")
    chromium.open(site.url + "studies/trial/")
    chromium.find(".waiting")
    chromium.wait(lambda: "evidence/trial/protocol.json" in site.requests, "the study")
    assert chromium.violations() == []
    assert not [path for path in site.requests if path.endswith(".jsonl")]
    chromium.run("arguments[0].scrollIntoView()", chromium.find("matchproof-positions"))
    chromium.find("[data-pick]")


def test_changed_labels_are_not_shown(chromium, serve, project, tmp_path):
    site = shutil.copytree(project / "out", tmp_path / "site")
    with (site / "evidence/panel/positions.jsonl").open("a") as file:
        file.write("\n")
    chromium.open(serve(site).url + "studies/trial/positions/")
    chromium.wait_text("[role=alert]", "fails its hash check")


def test_a_rankers_mistakes_come_costliest_first(chromium, serve, project):
    positions, rankings = (
        [json.loads(line) for line in (project / "evidence" / file).read_text().splitlines()]
        for file in ("panel/positions.jsonl", "trial/rankings.jsonl")
    )
    costs = [
        max(one for one in position["labels"] if one is not None)
        - position["labels"][ranked["foolish"]["played"]]
        for position, ranked in zip(positions, rankings, strict=True)
    ]
    costs = sorted((cost for cost in costs if cost > 1e-6), reverse=True)
    chromium.open(serve(project / "out").url + "studies/trial/positions/")
    chromium.set("[name=mistakes]", "foolish")
    for place, cost in enumerate(costs, 1):
        said = chromium.wait_text("[role=status]", f"Mistake {place} of {len(costs)}")
        assert f"is {cost:.0f} behind" in said
        chromium.click('[aria-label="Next position"]')
    chromium.open(chromium.driver.current_url)
    chromium.wait_text("[role=status]", "Mistake 1 of")
    assert "?" not in chromium.texts("td.label")
    chromium.set("[name=mistakes]", "wise")
    chromium.wait_text("[role=status]", "best label in every position")


def test_a_link_from_the_overview_has_the_position(chromium, serve, project):
    chromium.open(serve(project / "out").url + "studies/trial/")
    chromium.run("arguments[0].scrollIntoView()", chromium.find("matchproof-positions"))
    chromium.set("input[name=position]", 3)
    chromium.wait_text(".origin", "Move 11 of the game on seed 1")
    chromium.open(copy_link(chromium))
    chromium.wait_text(".origin", "Move 11 of the game on seed 1")


def test_a_ranker_that_played_no_match_leads_to_its_mistakes(chromium, serve, project):
    chromium.open(serve(project / "out").url + "studies/trial/players/foolish/")
    assert "Its matches" not in chromium.text("main")
    chromium.click("a[href*=mistakes]")
    chromium.wait_text("[role=status]", "Mistake 1 of")


def test_a_share_of_nothing_is_no_number(chromium, serve, tmp_path):
    """Where every action pays the same, no pair has an order and no override can gain."""
    source = Path(__file__).parents[1] / "kinds/panel"
    shutil.copy(source / "rankers.py", tmp_path)
    rules = (source / "dial.py").read_text()
    (tmp_path / "dial.py").write_text(rules.replace("(state[DIAL] + actions[0])", "state[DIAL]"))
    for name, settings in SETTINGS.items():
        (tmp_path / "evidence" / name).mkdir(parents=True)
        text = f'kind = "panel"\ngame = "dial.py"\n{settings}\ntied_labels = "drop"'
        (tmp_path / "evidence" / name / "study.toml").write_text(text)
        run_study(tmp_path / "evidence" / name, workers=1)
    site = Path(build_site(project=tmp_path)["out"])
    chromium.open(serve(site).url + "studies/trial/")
    assert {*column(chromium, "rankers", "Top-1").values()} == {"100.0%"}
    for figure, heading in (("rankers", "Recall"), ("rankers", "Pairwise"), ("folds", "Pairwise")):
        assert heading not in chromium.texts(f"#figure-{figure} thead th")
        (file,) = site.glob(f"studies/trial/**/{figure}.csv")
        rows = csv.DictReader(file.read_text(encoding="utf-8-sig").splitlines())
        assert {row[heading] for row in rows} == {""}


def test_precision_is_a_dash_only_for_a_ranker_that_never_overrides(chromium, serve, project):
    chromium.open(serve(project / "out").url + "studies/trial/")
    overrides, precision, recall = (
        column(chromium, "rankers", heading) for heading in ("Overrides", "Precision", "Recall")
    )
    (usual,) = (name for name, count in overrides.items() if count == "0")
    assert (precision[usual], precision["foolish"]) == ("–", "0.0%")
    assert (recall[usual], recall["wise"]) == ("0.0%", "100.0%")


def column(page, figure, heading):
    """A column of a table, by the name of each row."""
    at = page.texts(f"#figure-{figure} thead th").index(heading) + 1
    rows = f"#figure-{figure} tbody tr"
    names, cells = (page.texts(f"{rows} > :nth-child({place})") for place in (1, at))
    return dict(zip(names, cells, strict=True))

"""Pages claim no more than their study supports."""

import csv
import shlex
import shutil
from contextlib import closing
from pathlib import Path

import pytest

from matchproof.api.build import build_site
from tests.browser.server import Site
from tests.support.projects import Project, command
from tests.support.sites import add_study, build, words
from tests.verify.forger import Forger

pytestmark = pytest.mark.slow
RELEASED = Path(__file__).parents[1] / "verify/released/format-1"
# Each step ends the game one time in five, and its own limit is three steps.
GAME = """
import gymnasium


class Walk(gymnasium.Env):
    observation_space = gymnasium.spaces.Discrete(4)
    action_space = gymnasium.spaces.Discrete(2)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.steps = 0
        return 0, {}

    def step(self, action):
        self.steps += 1
        fell = self.steps < 3 and self.np_random.random() < 0.2
        return self.steps, float(action), bool(fell), self.steps == 3, {}


def make():
    return Walk()
"""
PICKED = {"gate": [3, 9], "ladder": [7, 20, 21], "pilot": [5, 11, 17, 23, 40]}


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("mixed")).add("walk.py", GAME)
    for name in ("ring", "imported"):
        shutil.copytree(RELEASED / "evidence" / name, project.root / "evidence" / name)
    add_study(
        project, "main", kind="solo", game="walk.py:make", cap=50, seeds=20, players=["random"]
    )
    players = ["tactician", "centre:epsilon=0.5,name=centre"]
    for stage, seeds in PICKED.items():
        own = {"players": players, "incumbent": "centre"}
        own = {"players": players[:1]} if stage == "gate" else own
        add_study(project, stage, kind=stage, game="connect_four", seeds=seeds, **own)
    stages = {stage: f"evidence/{stage}" for stage in PICKED}
    promotion = {"kind": "promotion", "game": "connect_four", "candidate": "tactician"}
    add_study(project, "promotion", seeds=2000, **promotion, **stages)
    return build(project)


def facts(site, path):
    rows = site.page(path).findall(".//dl[@class='facts']/div")
    return {words(row[0]): [words(cell) for cell in row[1:]] for row in rows}


def test_stored_players_who_met_different_opponents_get_elo_and_no_ranks(mixed):
    assert "cannot rank all 6 players: 6 of 15 pairings met" in mixed.text("studies/ring")
    head, *rows = mixed.table("studies/ring", "ranking")
    elo = [row[0] for row in mixed.table("studies/ring/second-opinions", "elo")[1:]]
    assert (head, [row[0] for row in rows]) == (["Player", "Elo"], elo)
    for page in (mixed.folder / "studies/ring").rglob("index.html"):
        text = mixed.text(page.parent).lower()
        claims = ("rank, of", "rank range", "upset", "lead in the ranking", "differ clearly")
        assert not [claim for claim in claims if claim in text], page
    printed = command("report", mixed.project.root / "evidence/ring", "--table", "all").out
    assert ("Rank" in printed, "so there are no ranks" in printed) == (False, True)


def test_players_who_all_met_the_same_baselines_keep_their_ranks(project):
    project.configure(opponents=0, baselines=["random"], cap=20).run()
    assert "Rank ranges hold" in command("report", project.study).out


def test_a_promotion_shows_the_seeds_and_cautions_of_its_stages(mixed):
    found = facts(mixed, "studies/promotion/method")
    assert {label: value for label, value in found.items() if label.startswith("Seeds")} == {
        "Seeds of the gate": ["3 and 9", "checked"],
        "Seeds of the ladder": ["7 and 20 to 21", "checked"],
        "Seeds of the pilot": ["5, 11, 17, 23 and 40", "checked"],
    }
    notices = mixed.page("studies/promotion").findall(".//p[@class='notice warning']")
    (picked,) = (one for one in notices if words(one).startswith("Pilot stage. The author chose"))
    assert picked.find("a").get("href") == "../../studies/pilot/verify/"
    assert "centre plays with a random action 50% of the time" in mixed.text("studies/promotion")
    assert "to 2000" not in mixed.text("studies/promotion/method")


def test_matches_that_the_game_truncated_are_counted(mixed):
    full_length = sum(record["steps"] == 3 for record in mixed.project.records())
    assert 0 < full_length < 20
    assert f"Truncated matches. In {full_length} of 20 matches" in mixed.text("studies/main")
    assert "Truncated" not in mixed.text("studies/ring")


def test_no_page_shows_a_models_size_that_is_not_its_files(project):
    forger = Forger(project.configure(cap=20).run())
    size = (project.root / "models/a.onnx").stat().st_size
    shown = facts(build(project), "studies/main/players/a")["File"]
    assert shown == [f"models/a.onnx, {size / 1000:.1f} kB", "checked"]
    forger.player("a")["model"]["bytes"] = 7
    forger.write(careful=True)
    assert not build_site(project.root).ok


def test_every_embed_and_download_of_an_import_says_that_it_is_unaudited(mixed):
    assert "Imported and unaudited" in mixed.text("studies/imported/embed")
    files = list((mixed.folder / "studies/imported/downloads").iterdir())
    assert {file.suffix for file in files} == {".csv", ".tex", ".svg"}
    for file in files:
        text = file.read_text(encoding="utf-8")
        assert "unaudited" in text, file
        if file.suffix == ".csv":
            assert all("unaudited" in row["Caveat"] for row in csv.DictReader(text.splitlines()))
    assert "unaudited" not in (mixed.folder / "studies/ring/downloads/ranking.csv").read_text()


def test_how_it_works_speaks_of_actions_only_where_there_are_some(mixed, site, tmp_path):
    alone = build(mixed.project, out=tmp_path / "out", studies=["imported"])
    for built, said in ((alone, (True, False)), (mixed, (True, True)), (site, (False, True))):
        text = built.text("how-it-works")
        assert ("unaudited" in text, "every action is kept" in text) == said


def offered(site, name):
    blocks = site.page(f"studies/{name}/verify").iter("pre")
    lines = [line for block in blocks for line in "".join(block.itertext()).splitlines()]
    return [line.removeprefix("matchproof ") for line in lines if line.startswith("matchproof")]


@pytest.mark.parametrize(("name", "forms"), [("main", 3), ("gate", 2)])
@pytest.mark.exhaustive
def test_every_command_on_the_verify_page_audits_its_study(mixed, monkeypatch, name, forms):
    monkeypatch.chdir(mixed.project.root)
    lines = offered(mixed, name)
    assert [("--trust-game-code" in line) for line in lines] == [name == "main"] * forms
    with closing(Site(mixed.folder)) as served:
        for line in lines:
            typed = shlex.split(line.replace("https://THIS-SITE/", served.url))
            found = command(*typed, "--workers", 1, "--format", "json")
            assert (found.status, found.json["verdict"]) == (0, "verified"), line
            assert found.json["audited"] == found.json["matches"] > 0

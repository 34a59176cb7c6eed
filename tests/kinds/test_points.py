"""Two seats, ranked by points. In the pot game, small wins 75% of hands and −1.25 chips a hand."""

import pytest

import matchproof
from matchproof.games.draws import draw
from tests.support.projects import REPOSITORY, Project, command

PLAYERS = """
def small(observation, legal): return 0
def large(observation, legal): return 1
def quits(observation, legal): return 7
"""
SEEDS = 300
SMALL, LARGE = "bets.py:small", "bets.py:large"
TRUTH = sum(1 if draw(seed, 0, 0) < 0.75 else -8 for seed in range(1, SEEDS + 1)) / SEEDS


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rules = (REPOSITORY / "tests/support/pot_rules.py").read_text()
    return Project(tmp_path).add("pot.py", rules).add("bets.py", PLAYERS)


def analysed(project, **settings):
    usual = {"game": "pot.py", "cap": None, "seeds": SEEDS, "players": [SMALL, LARGE]}
    return project.configure(**usual | settings).run(overwrite=True).json("analysis.json")


@pytest.mark.slow
def test_the_measure_sets_the_order_and_the_page_says_that_the_other_disagrees(project):
    by_wins = analysed(project)
    assert [row["name"] for row in by_wins["ranking"]] == ["small", "large"]
    assert by_wins["disagreements"] == [["small", "large"]]
    by_points = analysed(project, rank_by="points")
    best, worst = by_points["ranking"]
    assert (best["name"], best["worst_rank"]) == ("large", 1)
    assert worst["score"]["value"] == pytest.approx(TRUTH)
    assert worst["score"]["low"] < -1.25 < worst["score"]["high"]
    assert by_points["matchups"][0]["points"]["margin"]["value"] == pytest.approx(2 * TRUTH)
    assert command("build").status == 0
    page = (project.root / "build/site/studies/main/index.html").read_text()
    assert "large is clearly ahead of small by points, and clearly behind it by wins" in page
    assert command("verify", "build/site", "--trust-game-code", "--workers", 1).status == 0


@pytest.mark.slow
def test_a_forfeit_takes_the_fewest_points_seen(project):
    analysis = analysed(
        project, rank_by="points", seeds=20, players=[SMALL, LARGE, "bets.py:quits"]
    )
    last = analysis["ranking"][-1]
    assert (last["name"], last["score"]["value"]) == ("quits", -8)


@pytest.mark.slow
def test_compare_counts_points_when_asked_and_warns_when_not(project):
    options = {"game": "pot.py", "seeds": SEEDS, "workers": 1}
    assert matchproof.compare_players(SMALL, LARGE, **options)["disagreements"] == [
        ["small", "large"]
    ]
    result = matchproof.compare_players(SMALL, LARGE, rank_by="points", **options)
    assert result["score"] == pytest.approx(TRUTH)
    assert result["disagreements"] == [["large", "small"]]


@pytest.mark.exhaustive
def test_promotion_by_points_takes_the_player_that_wins_fewer_hands(project):
    words = ["promote", LARGE, "--incumbent", SMALL, "--game", "pot.py", "--seeds", SEEDS]
    words += ["--workers", 1, "--format", "json"]
    assert command(*words, "--name", "wins").json["verdict"] == "reject"
    assert "No margin suits" in command(*words, "--rank-by", "points").err
    decision = command(*words, "--rank-by", "points", "--margin", 0.1).json
    assert decision["verdict"] == "promote"
    assert decision["gap"]["difference"]["value"] == pytest.approx(-TRUTH)
    assert command("build").status == 0


def test_what_points_cannot_support_is_refused(project):
    done = command(
        "compare",
        "random",
        "centre",
        "--game",
        "connect_four",
        "--rank-by",
        "points",
        "--sequential",
    )
    assert done.status == 2
    assert "known bounds" in done.err
    project.configure(rank_by="points", opponents=2, players=["models/*.onnx", "random"])
    assert "different opponents" in command("run", project.study).err

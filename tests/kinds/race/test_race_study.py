"""A race as a study: what it finds, what it refuses, and its pages."""

import json
import logging
from statistics import fmean

import pytest

import matchproof
from matchproof.errors import InputError
from matchproof.publish.card import card_tables
from matchproof.publish.reports import stored_study
from matchproof.store.records import slot_of
from matchproof.studies import play
from matchproof.studies.stored import StoredStudy
from tests.kinds.league.support import bidder, bids
from tests.kinds.league.support import configure as configure_league
from tests.kinds.race.support import PLAYERS, configure, plain_score
from tests.support.networks import random_model
from tests.support.projects import Project, command
from tests.support.sites import build

AWKWARD_NAMES = ["<b>", "{budget}", "c & d"]


def test_the_best_is_found_and_scored_again_on_fresh_seeds(project, caplog):
    configure(project, kind="arena", seeds=10, baselines=["random:name=idle"])
    with caplog.at_level(logging.INFO):
        ran = matchproof.run_study(project.study, workers=1)
    assert (ran["found"], ran["settled"]) == (["tactician"], True)
    assert "count of seeds has no effect" in caplog.text
    assert "Round 1: " in caplog.text
    records, ends = project.records(), [one["matches"] for one in ran["rounds"]]
    for racer in ran["racers"]:
        own = records[: ends[racer["rounds"] - 1]]
        assert racer["score"]["value"] == pytest.approx(plain_score(own, racer["name"]))
    raced, final = records[: ends[-1]], records[ends[-1] :]
    assert {one["seed"] for one in raced}.isdisjoint(one["seed"] for one in final)
    assert ran["fresh"][0]["score"]["value"] == pytest.approx(plain_score(final, "tactician"))
    # Each sweep has tactician meet centre twice, and a round robin's has ten pairings.
    sweeps = sum({*one["seats"]} == {"tactician", "centre"} for one in raced) // 2
    assert len(raced) < ran["round_robin"] == 20 * sweeps
    assert ran["order"][-1] == "random"
    stored = stored_study(StoredStudy(project.study))
    quoted = [card_tables(stored, name)[0].title for name in ("tactician", "centre")]
    assert quoted == ["On fresh seeds", "Scores in the race"]
    assert project.check().verdict == "verified"


def test_the_top_two_are_found_against_baselines_alone(project):
    baselines = ["tactician:epsilon=0.5,name=sparring"]
    configure(project, find=2, opponents=0, baselines=baselines, rank_by="points", within=0.2).run()
    found = project.json("analysis.json")
    assert (found["found"], found["settled"]) == (["tactician", "clumsy"], True)
    assert all("sparring" in one["seats"] for one in project.records())
    assert project.check().verdict == "verified"


def test_one_seat_races_on_points_with_a_margin_from_its_first_round(project):
    bids(project, 1).add("high.onnx", bidder(9)).add("low.onnx", bidder(8))
    players = {"players": ["low.onnx", "high.onnx"], "baselines": ["random"]}
    configure(project, game="bids.py", kind="solo", **players).run()
    found, records = project.json("analysis.json"), project.records()
    assert (found["found"], found["settled"]) == (["high"], True)
    first = [one["points"][0] for one in records[:90]]
    assert found["within"] == pytest.approx(0.02 * (max(first) - min(first)), rel=0.05)
    assert found["fresh"][0]["score"]["value"] == pytest.approx(
        fmean(one["points"][0] for one in records[-100:])
    )
    assert [one["outcome"] for one in found["racers"]] == ["found", "out", "baseline"]
    assert project.check(trust_code=True).verdict == "verified"


@pytest.mark.parametrize(
    ("limit", "ending"), [({"budget": 1e2, "find": 1.0}, "budget"), ({"seeds": "101-160"}, "seeds")]
)
def test_a_tie_is_not_settled_when_its_budget_or_seeds_run_out(project, limit, ending):
    twins = [f"random:name={name}" for name in "abc"]
    ended = command("run", configure(project, players=twins, **limit).study, "--format", "json")
    assert (ended.status, ended.json["settled"], ended.json["ending"]) == (0, False, ending)
    assert len(project.records()) <= limit.get("budget", 300)
    assert {one["seed"] for one in project.records()} <= {*project.json("protocol.json")["seeds"]}
    assert project.check().verdict == "verified"


def test_entrants_race_on_seeds_that_they_cannot_guess(project):
    project.add("first.py", "def act(observation, legal, luck):\n    return legal.index(True)\n")
    entrant = {"player": "first.py:act", "entrant": True, "confined": False}
    found = (
        configure(project, players=["tactician", entrant], budget=400).run().json("analysis.json")
    )
    assert (found["found"], found["settled"]) == (["tactician"], True)
    assert min(one["seed"] for one in project.records()) > 1000


def test_a_larger_budget_goes_on_from_the_rounds_that_were_played(project):
    short = configure(project, budget=160).run().json("analysis.json")
    before = project.records()[: short["rounds"][0]["matches"]]
    longer = configure(project, budget=5000).run(extend=True).json("analysis.json")
    assert (short["settled"], longer["settled"]) == (False, True)
    assert project.records()[: len(before)] == before
    assert project.check().verdict == "verified"


def test_a_stopped_race_resumes_and_gives_the_same_bytes(project, tmp_path, monkeypatch):
    whole = configure(Project(tmp_path / "whole")).run()
    first, asked, play_shard = whole.json("analysis.json")["rounds"][0], [], play.play_shard

    def first_round_only(spec, slots, *rest):
        if len(asked) == first["matches"]:
            asked.append("stopped")
            raise KeyboardInterrupt
        asked.extend(slots)
        return play_shard(spec, slots, *rest)

    monkeypatch.setattr(play, "play_shard", first_round_only)
    with pytest.raises(KeyboardInterrupt):
        configure(project).run()
    paused = matchproof.run_study(project.study, partial=True)
    assert (paused.ok, paused["settled"], paused["fresh"]) == (False, False, [])
    assert {*project.check().counts} == {"records.incomplete"}
    assert project.run().evidence() == whole.evidence()
    asked.remove("stopped")
    assert sorted(asked) == sorted(map(slot_of, whole.records()))


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        ({"find": 4}, "Set find between 1 and 3"),
        ({"find": 0}, "Set find between 1 and 3"),
        ({"players": ["centre"], "baselines": ["random"]}, "two players or more"),
        ({"within": 0}, "Set within above 0"),
        ({"within": 2}, "such as 0.02"),
        ({"budget": 20}, "Set budget between 36 and"),
        ({"seeds": "1-9"}, "needs at least 40 seeds"),
        ({"opponents": 2}, "against the same opponents"),
        ({"opponents": 0}, "Name a baseline"),
        ({"find": None, "within": 0.1}, "find"),
        ({"find": None, "Find": 1}, 'Did you mean "find"'),
        ({"kind": "league"}, "compare --league"),
        ({"kind": "ladder"}, 'not the kind "ladder"'),
        ({"game": "orchard", "players": ["direct", "random"]}, "one seat, or of two like seats"),
        ({"game": "drop7", "rank_by": "wins"}, "Remove rank_by"),
    ],
)
def test_what_cannot_be_raced_is_refused_before_play(project, monkeypatch, settings, reason):
    monkeypatch.setattr(play, "play_shard", None)
    with pytest.raises(InputError, match=reason):
        configure(project, **settings).run()
    assert not (project.root / "evidence/ledger.jsonl").exists()


def test_players_that_repeat_one_game_are_not_raced_on(project):
    for seed in (1, 2):
        project.add(f"nets/{seed}.onnx", random_model(seed, 84, 7))
    greedy = {"players": ["nets/*.onnx"], "mode": "greedy", "budget": 300}
    with pytest.raises(InputError, match=r"repeat the same games.*opening"):
        configure(project, **greedy, opening=0).run()
    assert configure(project, **greedy, opening=4).run().json("analysis.json")["fresh"]


def test_a_race_is_no_task_of_a_suite(project):
    configure(project, budget=200).run()
    project.add("evidence/all/study.toml", 'kind = "suite"\ntasks = ["evidence/main"]')
    with pytest.raises(InputError, match="measures only its leaders"):
        Project(project.root, "all").run()


def test_compare_finds_what_a_study_does_and_stores_nothing(project, tmp_path, monkeypatch):
    stored = configure(project, find=2, within=0.05).run().json("analysis.json")
    (empty := tmp_path / "empty").mkdir()
    monkeypatch.chdir(empty)
    asked = ["compare", *PLAYERS, "--game", "connect_four", "--workers", 1]
    found = command(*asked, "--find", 2, "--within", 0.05, "--format", "json").json
    assert found == {key: stored[key] for key in found}
    assert (found["found"], found["settled"]) == (["tactician", "clumsy"], True)
    assert not [*empty.iterdir()]
    assert "Add --find 1" in command(*asked, "--budget", 99).err
    assert "its own rule for stopping" in command(*asked, "--find", 1, "--sequential").err


def test_a_comparisons_race_names_the_better_and_can_be_saved(project, monkeypatch):
    monkeypatch.chdir(project.root)
    raced = matchproof.compare_players(
        "random", "tactician", game="connect_four", find=1, workers=1
    )
    assert (raced.better, raced.seeds) == ("tactician", [*range(1, 131)])
    assert raced.save(project.study, workers=1)["fresh"] == raced["fresh"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("seats", "settings"),
    [(1, {}), (2, {}), (3, {"seats": ["a"], "rank_by": "points"})],
)
def test_a_league_races_its_checkpoints_on_seeds_that_it_has_not_used(project, seats, settings):
    for name, bid in {"low": 2, "best": 9, "close": 8}.items():
        project.add(f"league/{name}.onnx", bidder(bid))
    configure_league(bids(project, seats), game="bids.py", cap=None, **settings).run()
    before = project.evidence()
    raced = matchproof.compare_players(
        "low", "close", "best", league=project.study, find=1, workers=1
    )
    assert (raced["order"], raced["settled"]) == (["best", "close", "low"], True)
    assert {*raced.seeds}.isdisjoint(project.json("protocol.json")["seeds"])
    if seats != 2:
        # It bids 9, and has up to half a point of luck.
        assert raced["fresh"][0]["score"]["value"] == pytest.approx(9.25, abs=0.05)
    assert matchproof.compare_players(league=project.study, workers=1)["found"] == ["best"]
    assert project.evidence() == before


@pytest.mark.slow
def test_a_race_that_is_not_settled_says_so_on_its_page(project):
    configure(project, players=[f"random:name={name}" for name in AWKWARD_NAMES], find=2, budget=90)
    text = build(project.run()).text("studies/main")
    assert "lead, but the race is not settled: 3 of 3 players are still in." in text
    assert "Its budget of 90 matches ran out." in text
    assert "is the best" not in text


@pytest.mark.slow
def test_the_page_quotes_the_fresh_score_and_every_score_leads_to_its_matches(project):
    site, found = build(configure(project).run()), project.json("analysis.json")
    text, records = site.text("studies/main"), project.records()
    assert "tactician is the best of 4 players, to within 2 percentage points." in text
    assert "no other player is ahead of tactician by 2 percentage points or more." in text
    assert f"tactician scores {found['fresh'][0]['score']['value']:.1%}" in text
    assert f"would have needed {found['round_robin']:,}" in text
    _, *rows = site.table("studies/main", "race")
    assert [row[:2] for row in rows] == [["tactician", "best"]] + [
        [name, "out"] for name in found["order"][1:]
    ]
    groups = dict(json.loads((site.folder / "studies/main/matches/groups.json").read_bytes()))
    scores = {f"{one['name']} in the race": one["score"] for one in found["racers"]}
    scores["tactician on fresh seeds"] = found["fresh"][0]["score"]
    for group, score in scores.items():
        listed = fmean(abs(seat - records[line]["result"]) for line, seat, *_ in groups[group])
        assert listed == pytest.approx(score["value"])

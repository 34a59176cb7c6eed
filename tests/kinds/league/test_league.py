import shlex
from collections import defaultdict

import choix
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import matchproof
from matchproof import InputError
from matchproof.kinds.league.schedule import Fixtures, schedule
from tests.kinds.league.support import ZERO_SUM, add_nets, bidder, bids, checkpoints, configure
from tests.stats.leagues import protocol_of
from tests.support.projects import REPOSITORY, command
from tests.support.sites import build, words


def opponents(protocol):
    fixtures, met = Fixtures(protocol), defaultdict(list)
    for player, opponent in fixtures.meetings():
        met[player].append(opponent)
    return met


def test_a_checkpoint_meets_the_baseline_and_those_1_2_4_and_8_before_it():
    met = opponents(protocol_of(100, 2))
    assert (met[1], met[2], met[10]) == ([0], [0, 1], [0, 9, 8, 6, 2])
    assert sum(map(len, met.values())) == 100 + sum(100 - 2**power for power in range(7))


def test_runs_that_take_turns_meet_their_own_ancestors_and_each_others_nearest():
    protocol = protocol_of(9, 2)
    for at, entry in enumerate(protocol["players"][1:]):
        entry |= {"run": "abc"[at % 3], "step": at // 3}
    assert opponents(protocol)[9] == [0, 6, 3, 8, 7]


@given(st.lists(st.tuples(st.sampled_from("abcde"), st.integers(0, 9)), min_size=2, max_size=14))
def test_an_arrival_changes_no_earlier_match_and_repeats_none(arrivals):
    protocol = protocol_of(len(arrivals), 2) | {"seeds": [1]}
    for entry, (run, step) in zip(protocol["players"][1:], arrivals, strict=True):
        entry |= {"run": run, "step": step}
    before, after = schedule(protocol | {"players": protocol["players"][:-1]}), schedule(protocol)
    assert after[: len(before)] == before
    assert len({*after}) == len(after) > len(before)


def test_elo_and_scores_are_those_of_a_plain_count(project):
    configure(add_nets(project, range(6)), seeds=6, cap=400).run()
    names, won = ["random", *checkpoints(project)], np.zeros((7, 7))
    for record in project.records():
        left, right = map(names.index, record["seats"])
        won[left, right] += record["result"]
        won[right, left] += 1 - record["result"]
    strengths = choix.ilsr_pairwise_dense(won + (won + won.T > 0) / 14, max_iter=9999, tol=1e-12)
    for at, row in enumerate(project.json("analysis.json")["checkpoints"], 1):
        elo = (strengths[at] - strengths[0]) * 400 / np.log(10)
        assert row["strength"]["value"] == pytest.approx(elo, abs=1e-4)
        for other in (*row["baselines"], *row["earlier"]):
            assert other["score"]["value"] == pytest.approx(
                won[at, names.index(other["name"])] / 12
            )


BIDDERS = (1, 3, 5, 8, 2, 9, 9, 9)


def bidding(project, **settings):
    """The fifth checkpoint forgets, and the last three are alike."""
    players = []
    for at, number in enumerate(BIDDERS, 1):
        project.add(f"league/n{at}.onnx", bidder(number))
        players.append({"player": f"league/n{at}.onnx", "step": 100 * at})
    return configure(project, game="bids.py", cap=None, seeds=30, players=players, **settings).run()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("seats", "points", "settings", "matches", "versus"),
    [
        pytest.param(1, "state[seat]", {}, 9, -6, marks=pytest.mark.exhaustive),
        pytest.param(2, ZERO_SUM, {"rank_by": "points"}, 2 * 25, -6, marks=pytest.mark.exhaustive),
        (3, ZERO_SUM, {}, 6 * 25, 0),
        pytest.param(4, ZERO_SUM, {"seats": ["a", "c"]}, 2 * 25, 0, marks=pytest.mark.exhaustive),
        pytest.param(3, "state[0] + state[1] + state[2]", {}, 9, -18, marks=pytest.mark.exhaustive),
        pytest.param(3, "state[seat]", {"seats": ["b"]}, 8, -6, marks=pytest.mark.exhaustive),
    ],
    ids=["solo", "points", "free-for-all", "teams", "partners", "one side"],
)
def test_every_seating_finds_the_checkpoint_that_forgot(
    project, monkeypatch, seats, points, settings, matches, versus
):
    bidding(bids(project, seats, points), **settings)
    analysis = project.json("analysis.json")
    rows = {row["name"]: row for row in analysis["checkpoints"]}
    assert analysis["matches"] == 30 * matches
    assert {name: row["loses_to"] for name, row in rows.items() if row["loses_to"]} == {
        "n5": ["n4", "n3"]
    }
    assert rows["n5"]["earlier"][0]["score"]["value"] == pytest.approx(versus)
    assert not any(rows[name]["could_be_best"] for name in ("n1", "n2", "n3", "n5"))
    assert all(rows[name]["could_be_best"] for name in ("n6", "n7", "n8"))
    assert project.check(trust_code=True).verdict == "verified"

    site = build(project)
    assert "no clear gain since step 600" in site.text()
    assert [row[:2] for row in site.table("studies/main", "regressions")[1:]] == [
        ["n5", "n4"],
        ["n5", "n3"],
    ]
    shown = (words(one) for one in site.page("studies/main").iter("pre"))
    monkeypatch.chdir(project.root)
    arguments = shlex.split(next(one for one in shown if one.startswith("matchproof compare")))
    confirmed = command(*arguments[1:], "--budget", 400, "--workers", 1, "--format", "json").json
    assert {*confirmed["order"]} >= {"n6", "n7", "n8"} >= {*confirmed["found"]}
    beaten = matchproof.compare_players("n5", "n4", league=project.study, seeds=4, workers=1)
    assert beaten["rivals"][0]["score"]["value"] == pytest.approx(versus)


@pytest.mark.exhaustive
def test_baselines_fill_seats_that_differ(project):
    project.add("unlike.py", (REPOSITORY / "tests/support/unlike_rules.py").read_bytes())
    players = ["random", {"player": "random", "name": "twin"}]
    settings = {"game": "unlike.py", "cap": None, "baselines": [players[1]], "players": players[:1]}
    with pytest.raises(InputError, match="Say which the checkpoints take"):
        configure(project, **settings).run()
    configure(project, **settings, seats=["pad"]).run()
    assert project.records()[0]["seats"] == ["twin (wide)", "random", "twin (guest)"]
    assert project.check(trust_code=True).verdict == "verified"
    assert "random is the only checkpoint so far" in build(project).text()


def test_scripts_and_searches_are_checkpoints_too(project):
    players = ["centre", "mcts:simulations=5"]
    configure(project, game="connect_four", cap=None, players=players).run()
    configure(project, game="connect_four", cap=None, players=[*players, "tactician"]).run()
    assert checkpoints(project)[-1] == "tactician"
    assert project.check().verdict == "verified"


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"baselines": []}, "would meet nobody"),
        ({"anchor": "randm"}, 'Did you mean "random"'),
        ({"seats": ["middle"]}, "matches no seat"),
        ({"seats": ["*"], "rank_by": "wins"}, "nobody wins"),
        ({"rank_by": "points", "anchor": "random"}, "no Elo"),
        ({"players": []}, "needs a checkpoint"),
    ],
)
def test_bad_settings_are_named(project, settings, message):
    with pytest.raises(InputError, match=message):
        configure(add_nets(project, [0]), **settings).run()


def test_a_pick_is_not_confirmed_on_the_seeds_that_chose_it(project):
    configure(add_nets(project, range(2))).run()
    for names, options, message in (
        (["net-0", "net-1"], {"seeds": "3-9"}, "seed 3"),
        (["net-0", "net-7"], {}, "no checkpoint"),
        (["net-0", "net-0"], {}, "different"),
        (["net-0", "net-1"], {"cap": 5}, "only --seeds"),
    ):
        with pytest.raises(InputError, match=message):
            matchproof.compare_players(*names, league=project.study, **options)

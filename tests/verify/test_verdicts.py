"""No tolerance changes what the reader is told, and exit 0 means that the check was made."""

import re
import shlex

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from matchproof.publish.starter.hosting import workflow_text
from matchproof.verify.comparison import changed_orders
from tests.support.networks import mlp
from tests.support.projects import command
from tests.verify import drifting, physics
from tests.verify.forger import Forger
from tests.verify.test_trust import pass_off_as_drift

slow = pytest.mark.slow
NOISE = np.tile([-10.0, 10.0], 20)
(WORKFLOW,) = re.findall(r"run: matchproof verify \. (.*)", workflow_text(None))


def settle(published, own, cause):
    """Further seeds repeat the verifier's own scores."""

    def play(slots):
        return [drifting.score_at(own, slot._replace(seed=slot.seed % len(own))) for slot in slots]

    return drifting.settle(published, play, cause)


def two_players(lead):
    """On 40 seeds, whose paired differences have a standard error of 3.2."""
    return np.column_stack([100 + lead + NOISE, 100 - NOISE])


@settings(max_examples=40)
@given(st.integers(0, 999), st.integers(2, 4), st.floats(-8, 8))
def test_near_ties_pass_only_if_they_leave_the_order_as_it_is(seed, players, shift):
    own = np.random.default_rng(seed).integers(95, 105, (30, players)).astype(float)
    published = own.copy()
    published[:3, 0] += round(shift)
    report = settle(published, own, "tie")
    orders = [np.sign(np.subtract.outer(one.sum(0), one.sum(0))) for one in (published, own)]
    assert report.verdict != "verified"
    if (orders[0] != orders[1]).any():
        report.allow_chance()
        assert not report.ok


@pytest.mark.parametrize(("own", "here"), [(-0.1, "below"), (0, "level with")])
def test_a_change_of_order_is_open_after_near_ties_and_stated_after_drift(own, here):
    change = f"p0 is {here} p1 here, and above it as published"
    tied, drifted = (settle(two_players(0.1), two_players(own), one) for one in ("tie", "drift"))
    assert (tied.verdict, tied.ok, change in tied.open[0].what) == ("partial", False, True)
    assert (drifted.verdict, change in drifted.notes[0]) == ("reproduced", True)


@pytest.mark.parametrize("cause", ["tie", "drift"])
@pytest.mark.parametrize("whose", ["published", "verifier's own"])
def test_a_lead_is_neither_invented_nor_hidden(cause, whose):
    leads = np.arange(5, 10, 0.1)
    clear = [settle(two_players(1), two_players(lead), "drift").own_analysis for lead in leads]
    least = next(at for at, one in enumerate(clear) if [*drifting.SOLO.analysis.claims(one)])
    tables = [two_players(leads[least]), two_players(leads[least - 1])]
    report = settle(*(tables if whose == "published" else tables[::-1]), cause)
    assert (report.verdict, report.ok) == ("partial", False)
    assert report.open[0].what == f"Only the {whose} results show that p0 is ahead of p1."
    report.allow_chance()
    assert (report.verdict, report.ok) == ("partial", cause == "drift")


def test_an_order_is_found_in_any_list_of_named_estimates():
    def analysis(*elos):
        rows = [
            {"name": name, "elo": {"value": elo, "low": None, "high": None}}
            for name, elo in zip("abc", elos, strict=True)
        ]
        return {"sides": [{"ratings": sorted(rows, key=lambda row: row["elo"]["value"])}]}

    assert not [*changed_orders(analysis(3, 2, 1), analysis(30, 2, -1))]
    (change,) = changed_orders(analysis(3, 2, 1), analysis(3, 1, 2))
    assert change.startswith("by the Elo on side 1, b is below c here")


@slow
def test_the_verifiers_own_results_are_printed_before_the_published_ones(project):
    project.add("nets/flat.onnx", mlp([(np.zeros((84, 7)), np.ones(7))]))
    players = ["nets/flat.onnx:mode=greedy", "tactician"]
    forger = Forger(project.configure(game="connect_four", cap=None, players=players).run())
    seat = forger.records[0]["seats"].index("flat")
    forger.meddle(0, lambda step, at, action, legal: 6 if at == seat and legal[6] else action)
    forger.write(careful=True)
    found = command("verify", project.study, "--workers", 1)
    assert (found.status, found.out.split(":")[0]) == (0, "Reproduced")
    assert 0 < found.out.index("played here: ") < found.out.index(" states: ")
    assert re.search(r"Estimate +Partly played here +Published", found.out)


@slow
def test_invented_points_on_a_standard_game_fail_with_no_flag(tmp_path):
    project = physics.study(tmp_path, "CartPole-v1", {}, players=["random"], seeds=2)
    assert project.check().verdict == "verified"
    forger = Forger(project)
    pass_off_as_drift(forger.records[0], points=[5000])
    forger.write(careful=True)
    assert project.check().verdict == "failed"


@slow
@pytest.mark.parametrize(
    ("options", "status"),
    [("", 3), (WORKFLOW, 3), ("--sample 1", 3), ("--depth records", 0), ("--depth replay", 1)],
)
def test_a_game_whose_package_is_missing_passes_only_where_no_replay_was_asked_for(
    options, status, tmp_path
):
    project = physics.study(tmp_path, "CartPole-v1", {}, players=["random"], seeds=2)
    forger = Forger(project)
    forger.protocol["game"]["id"] = "gymnasium:no_such_package:CartPole-v1"
    forger.write(careful=True)
    found = command("verify", project.study, "--format", "json", *shlex.split(options))
    assert (found.status, found.json["ok"]) == (status, status == 0)


@slow
def test_only_the_readers_own_sample_exits_zero(project, monkeypatch):
    monkeypatch.setattr("matchproof.verify.play.jobs._SLOW_SEAT_SECONDS", 0)
    players = ["mcts:simulations=10", "random"]
    project.configure(game="connect_four", cap=None, seeds=2, players=players).run()
    drawn = project.check(slow_seconds=0)
    assert (drawn.verdict, drawn.ok) == ("partial", False)
    drawn.allow_chance()
    assert (drawn.verdict, drawn.ok) == ("partial", True)
    asked = command("verify", project.study, "--sample", 1, "--workers", 1)
    assert (asked.status, asked.out.split(":")[0]) == (0, "Partly checked")


def test_imported_results_are_consistent_and_never_fully_verified(project, monkeypatch):
    project.add("m.csv", "player_a,player_b,result\na,b,1\nb,a,0\n")
    monkeypatch.chdir(project.root)
    assert command("import", "m.csv", "--name", "main").status == 0
    found = command("verify", project.study)
    first = found.out.splitlines()[0]
    assert (found.status, first.startswith("Consistent"), "imported" in first) == (0, True, True)
    assert command("verify", project.study, "--depth", "full").status == 1


@slow
def test_a_player_that_cannot_be_repeated_is_named_and_its_rival_still_audited(project):
    project.add("first.py", "def play(observation, legal, draw):\n    return legal.index(1)\n")
    project.configure(game="connect_four", cap=None, players=["first.py:play", "tactician"]).run()
    forger = Forger(project)
    forger.player("play")["code"]["trial"] = "varies"
    forger.write(careful=True)
    found = command("verify", project.study, "--workers", 1)
    assert found.status == 0
    assert re.match("Consistent.* decisions of play were not audited", found.out)
    assert project.check(depth="full", trust_code=True).verdict == "failed"
    for match in range(len(forger.records)):
        forger.stand_in(match, "tactician", {"kind": "random", "mode": "sample"})
    forger.write(careful=True)
    assert project.check().verdict == "failed"


@slow
def test_a_lead_that_only_an_older_analysis_shows_is_named(project):
    """Version 1 took too many degrees of freedom for a gap between methods."""
    players = [
        f"tactician:name={method}{run},method={method},run={run},epsilon={noise + 0.12 * run:.2f}"
        for method, noise in (("ours", 0), ("theirs", 0.35))
        for run in range(3)
    ]
    project.configure(game="connect_four", cap=None, seeds=10, players=players).run()
    assert project.json("analysis.json")["method_gaps"][0]["difference"]["low"] < 0
    forger = Forger(project)
    forger.protocol["analysis_version"] = 1
    forger.write(careful=True)
    assert project.json("analysis.json")["method_gaps"][0]["difference"]["low"] > 0
    found = command("verify", project.study, "--depth", "records", "--allow-chance")
    assert (found.status, "not show that the method ours is ahead" in found.out) == (3, True)

"""Near ties cannot turn what pages show beside the main ranking, nor an experiment's result."""

import base64
import json
from dataclasses import replace

import numpy as np
import pytest

import matchproof
from matchproof.engine.referee import FAULTS
from matchproof.kinds import find_kind
from matchproof.publish.verdicts import verdict_tables
from matchproof.store.action_logs import compress_logs
from matchproof.store.formats import ANALYSIS, PROTOCOL
from matchproof.verify.comparison import changed_orders, compare_results
from matchproof.verify.findings import Beside, Report
from matchproof.verify.verdict import verdict_of
from tests.support.networks import mlp
from tests.verify import drifting, physics
from tests.verify.forger import QUANTILES, Forger

slow = pytest.mark.slow
(LATE,) = (answer for answer, fault in FAULTS.items() if fault == "time")


def estimate(value, reach=1.0):
    return {"value": value, "low": value - reach, "high": value + reach}


@pytest.mark.parametrize("kind", ["arena", "ladder"])
@pytest.mark.parametrize(("own", "words"), [(0.45, "a is below b here"), (0.7, "a is ahead of b")])
def test_a_head_to_head_result_is_neither_reversed_nor_hidden(kind, own, words):
    def analysis(score):
        matchups = [{"first": "a", "second": "b", "score": estimate(score, 0.1)}]
        return {"matchups": matchups, "rungs": []}

    report, real = Report(), find_kind(kind)
    bare = replace(real, analysis=replace(real.analysis, claims=lambda _: ()))
    compare_results(report, bare, {}, analysis(0.55), analysis(own))
    assert (report.ok, words in report.open[0].what) == (False, True)


@slow
def test_a_checkpoints_loss_to_an_earlier_one_is_not_turned(project):
    players = ["centre", "tactician"]
    project.configure(kind="league", game="connect_four", cap=None, players=players).run()
    protocol, (published, own) = project.json(PROTOCOL), [project.json(ANALYSIS) for _ in "12"]
    for analysis, score in ((published, 0.55), (own, 0.45)):
        analysis["checkpoints"][1]["earlier"][0]["score"] = estimate(score)
    report = Report()
    compare_results(report, find_kind("league"), protocol, published, own)
    assert (report.ok, "tactician is below centre here" in report.open[0].what) == (False, True)


def test_two_policies_on_the_archetype_bench_keep_their_order():
    def analysis(gap):
        gaps = {"overall": estimate(gap), "differences": [], "blind_spots": []}
        rows = [{"name": name, "scores": []} for name in "ab"]
        return {"columns": [], "rows": rows, "comparison": gaps}

    report = Report()
    compare_results(report, find_kind("archetype"), {}, analysis(0.01), analysis(-0.01))
    assert (report.ok, "a is below b here, and above it" in report.open[0].what) == (False, True)


@pytest.mark.parametrize(
    "row",
    [
        lambda name, value: {"name": name, "tasks": [None, {"score": estimate(value)}]},
        lambda name, value: {"name": name, "baselines": [{"name": "c", "score": estimate(value)}]},
        lambda name, value: {"row": name, "column": "c", "score": estimate(value)},
        lambda name, value: {"name": name, "median": value},
    ],
)
def test_an_order_is_found_on_one_task_against_one_rival_and_by_the_median(row):
    published, own = ({"rows": [row("a", 0), row("b", value)]} for value in (-1, 1))
    (change,) = changed_orders(published, own)
    assert change.endswith("a is below b here, and above it as published")
    assert not [*changed_orders(published, published)]


@pytest.mark.parametrize(
    ("row", "words"),
    [
        (lambda one: {"profile": [estimate(0), one]}, "the share of runs that score above 0.25"),
        (lambda one: {"tasks": [None, {"score": one}]}, "the score of each method on Ant"),
        (lambda one: {"optimality_gap": one}, "the optimality gap of each method"),
        (
            lambda one: {"curve": [{"step": 5000, "iqm": one}]},
            "the interquartile mean of each method at step 5,000",
        ),
        (
            lambda one: {"baselines": [{"name": "elo", "score": one}]},
            "the score of each method against elo",
        ),
    ],
)
def test_a_change_of_order_names_its_measure_in_words(row, words):
    def analysis(value):
        methods = [{"name": "a", **row(estimate(0))}, {"name": "b", **row(estimate(value))}]
        tasks = [{"name": "Hopper"}, {"name": "Ant"}]
        return {"methods": methods, "tasks": tasks, "thresholds": [0, 0.25]}

    (change,) = changed_orders(analysis(-1), analysis(1))
    assert change == f"by {words}, a is below b here, and above it as published"


@pytest.mark.parametrize(
    ("played", "label", "words"),
    [(40, "Partly played here", "The other 80 keep their"), (120, "Played here", "Every match")],
)
def test_the_verifiers_column_says_how_much_of_it_is_its_own(played, label, words):
    report = Report("ant", matches=120, doubted=played, differing=35, own=[Beside("mean", 1, 2)])
    table = verdict_tables([report], {}, {})[1]
    assert (table.title, table.columns[1].heading) == (f"ant, {label.lower()}", label)
    assert words in table.notes[0]


@pytest.mark.parametrize(("sums", "heading"), [("ab" * 32, "Published"), (None, "In the file")])
def test_the_figures_of_a_visitors_experiment_are_not_called_published(sums, heading):
    report = Report("ant", sums=sums, matches=2, doubted=2, differing=1, own=[Beside("mean", 1, 2)])
    assert verdict_tables([report], {}, {})[1].columns[2].heading == heading


def test_after_drift_each_change_of_order_is_stated():
    noise = np.tile([[-10.0, 10, -10, 10], [10, -10, 10, -10]], (20, 1))
    published, own = (noise + means for means in ([0.4, 0.3, 0.2, 0.1], [0.3, 0.4, 0.1, 0.2]))
    report = drifting.settle(published, lambda at: [drifting.score_at(own, s) for s in at], "drift")
    assert report.verdict == "reproduced"
    for change in ("p0 is below p1 here", "p2 is below p3 here"):
        assert any(change in note for note in report.notes)


def test_an_estimate_that_differs_is_printed_however_many_do_not():
    own = [*(Beside(f"same {at}", 1, 1) for at in range(50)), Beside("moved", 1, 2)]
    assert verdict_tables([Report(own=own)], {}, {})[1].rows[0] == ("moved", 2, 1)


@slow
def test_a_forfeit_that_changes_no_score_is_stated(project):
    agent = "import time\ndef play(observation, legal, draw):\n"
    project.add("slow.py", f"{agent}    time.sleep(0.11)\n    return legal.index(1)\n")
    players = ["slow.py:play", "tactician"]
    project.configure(game="connect_four", cap=None, seeds=1, move_seconds=1, players=players)
    forger = Forger(project.run())
    match = forger.first(lambda record: record["seats"][0] == "play" and record["result"] == 0)
    forger.meddle(match, lambda step, seat, action, legal: LATE if step == 2 else action)
    forger.write(careful=True)
    notes = project.check(trust_code=True).notes
    assert "play forfeits 0 of its matches here, and 1 as published." in notes


@slow
def test_the_sign_of_a_zero_does_not_make_another_game_unnoticed(tmp_path):
    """Games with other logs count as distinct, though 0.0 == -0.0."""
    still = {"still": mlp([(np.zeros((3, 1)), np.zeros(1))])}
    project = physics.study(tmp_path, "Pendulum-v1", still, cap=2, seeds=2)
    assert project.check().doubted == 0
    forger = Forger(project)
    forger.set_logs(0, [np.float32([-0.0, 0.0]).tobytes()])
    forger.records[0]["decisions"] = [2]
    forger.write(careful=True)
    assert project.check().doubted == 1


def verify_as_experiment(forger, **changes):
    protocol = {**forger.protocol, "origin": "experiment", **changes}
    verdict = verdict_of(find_kind(protocol["kind"]), protocol, forger.records, QUANTILES)
    experiment = {
        "format": protocol["format"],
        "protocol": protocol,
        "matches": forger.records,
        "logs": [base64.b64encode(compress_logs(logs)).decode() for logs in forger.logs],
        "verdict": verdict,
        "files": {},
    }
    forger.project.add("experiment.json", json.dumps(experiment))
    found = matchproof.verify_study(forger.project.root / "experiment.json", workers=1)
    return verdict["estimate"], found


@slow
def test_an_experiment_cannot_name_an_analysis_with_narrower_intervals(project):
    forger = Forger(
        project.configure(game="drop7", cap=15, seeds=10, players=["d1", "random"]).run()
    )
    gap, found = verify_as_experiment(forger)
    assert (gap["low"] < 0, found.data["verdict"]) == (True, "verified")
    gap, found = verify_as_experiment(forger, analysis_version=1)
    assert (gap["low"] > 0, found.data["verdict"]) == (True, "partial")

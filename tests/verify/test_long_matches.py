"""In long matches a model's twins share batches, and only a few of its rows are run alone."""

from collections import Counter
from random import Random

import numpy as np
import onnx
import pytest
from onnx import helper, numpy_helper

from matchproof.engine.play import complete
from matchproof.players.model.runtime import NativeNetwork
from matchproof.studies.freeze import worker_spec
from matchproof.verify.play.audit_batch import PROBES, Replay, audit_batch
from tests.support.projects import REPOSITORY, Project
from tests.verify.forger import Forger

pytestmark = pytest.mark.slow
RALLYING = sorted(REPOSITORY.glob("models/volleyball/[eg][ve]*.onnx"))[-2:]


@pytest.fixture
def forger(tmp_path):
    project = Project(tmp_path)
    for name, source in zip("ab", RALLYING, strict=True):
        project.add(f"nets/{name}.onnx", source.read_bytes())
    return Forger(project.configure(players=["nets/*.onnx"], seeds=3, cap=1500, opening=5).run())


@pytest.fixture(params=["held", "step by step"])
def either_way(request, monkeypatch):
    """Players with many rows are asked in every step. Others' rows are held and asked for later."""
    rows = 1000 if request.param == "held" else 1
    monkeypatch.setattr("matchproof.verify.play.audit_batch._MANY_ROWS", rows)


def batch_sizes(forger, monkeypatch):
    """How often the models are given a batch of each size in an audit, and how it ends."""
    engine, sizes, run_each = (
        worker_spec(forger.protocol, forger.project.root).engine,
        Counter(),
        NativeNetwork.run_each,
    )
    monkeypatch.setattr(
        NativeNetwork, "run_each", lambda *given: sizes.update(given[2]) or run_each(*given)
    )
    replays = [
        Replay(
            record,
            logs,
            {at: complete(engine.player(name)) for at, name in enumerate(record["seats"])},
        )
        for record, logs in zip(forger.records, forger.logs, strict=True)
    ]
    complete(audit_batch(engine, replays, Random(1)))
    return sizes, [audit for replay in replays for audit in replay.audits]


def test_honest_matches_are_verified_with_the_decisions_that_were_asked(forger):
    report = forger.project.check()
    assert (report.verdict, report.audited) == ("verified", 6)
    assert report.decisions == sum(2 * (record["steps"] - 5) for record in forger.records)


def test_one_changed_action_is_found(forger):
    forger.meddle(2, lambda step, seat, action, _: action ^ 4 * ((step, seat) == (700, 1)))
    forger.write(careful=True)
    assert set(forger.project.check().counts) == {"audit.action"}


@pytest.mark.usefixtures("either_way")
def test_a_changed_action_is_laid_to_its_own_seat_and_all_others_are_counted(forger, monkeypatch):
    _, audits = batch_sizes(forger, monkeypatch)
    asked = sum(2 * (record["steps"] - 5) for record in forger.records)
    assert sum(audit.decisions for audit in audits) == asked
    forger.meddle(2, lambda step, seat, action, _: action ^ 4 * ((step, seat) == (700, 1)))
    _, audits = batch_sizes(forger, monkeypatch)
    (refuted,) = [audit for audit in audits if audit.problem]
    assert (refuted.seat, refuted.player.entry["name"]) == (1, forger.records[2]["seats"][1])


@pytest.mark.usefixtures("either_way")
@pytest.mark.parametrize("nudge", [0, 0.5])
def test_a_model_that_answers_otherwise_alone_is_held_to_what_it_does_alone(
    nudge, forger, monkeypatch
):
    """In a batch it is the model that played."""
    model = onnx.load(RALLYING[0])
    graph, (last,) = model.graph, model.graph.node[-1].output
    graph.node[-1].output[0] = "true"
    graph.node.extend(
        [
            helper.make_node("Size", ["true"], ["size"]),
            helper.make_node("Greater", ["size", "one_row"], ["crowded"]),
            helper.make_node("Add", ["true", "nudge"], ["nudged"]),
            helper.make_node("Where", ["crowded", "true", "nudged"], [last]),
        ]
    )
    for name, value in (("one_row", np.array(3)), ("nudge", np.float32(nudge))):
        graph.initializer.append(numpy_helper.from_array(value, name))
    forger.replace_model("a", model.SerializeToString())
    _, audits = batch_sizes(forger, monkeypatch)
    refuted = [audit.player.entry["name"] for audit in audits if audit.problem]
    assert refuted == (["a"] * 6 if nudge else [])


def test_the_referees_own_moves_do_not_thin_out_the_rows_that_run_alone(forger, monkeypatch):
    forger.protocol["game"] |= {"opening": 150, "cap": 250}
    forger.play_again()
    sizes, audits = batch_sizes(forger, monkeypatch)
    assert sum(audit.decisions for audit in audits) > 4 * PROBES
    probes = sum(size * count for size, count in sizes.items()) - sum(a.decisions for a in audits)
    assert probes > 2 * 0.8 * PROBES

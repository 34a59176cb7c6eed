"""Long matches are audited by playing them again, which must pass nothing false."""

from random import Random

import numpy as np
import onnx
import pytest
from onnx import helper, numpy_helper

from matchproof.engine.play import complete
from matchproof.studies.freeze import worker_spec
from matchproof.verify.play.again import played_alike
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


def confirmed(forger, engine=None):
    engine = engine or forger.engine
    players = {name: complete(engine.player(name)) for name in "ab"}
    return complete(played_alike(engine, dict(enumerate(forger.records)), players, Random(1)))


def test_honest_matches_are_confirmed_with_the_decisions_that_were_asked(forger):
    asked = {match: counts for match, (_, counts) in confirmed(forger).items()}
    assert asked == {at: [one["steps"] - 5] * 2 for at, one in enumerate(forger.records)}
    report = forger.project.check()
    assert (report.verdict, report.audited) == ("verified", 6)
    assert report.decisions == sum(map(sum, asked.values()))


def test_one_changed_action_is_left_to_the_usual_audit(forger):
    forger.meddle(2, lambda step, seat, action, _: action ^ 4 * ((step, seat) == (700, 1)))
    forger.write(careful=True)
    assert confirmed(forger).keys() == {0, 1, 3, 4, 5}
    assert set(forger.project.check().counts) == {"audit.action"}


@pytest.mark.parametrize("key", ["points", "decisions"])
def test_true_actions_vouch_for_nothing_else_in_a_record(key, forger):
    first, second = forger.records[4][key]
    forger.records[4][key] = [first + 1, second - 1]
    assert confirmed(forger).keys() == {0, 1, 2, 3, 5}


@pytest.mark.parametrize(("nudge", "count"), [(0, 6), (0.01, 0)])
def test_a_model_that_answers_otherwise_alone_is_not_confirmed(nudge, count, forger):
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
    engine = worker_spec(forger.protocol, forger.project.root).engine
    assert len(confirmed(forger, engine)) == count


def test_the_referees_own_moves_do_not_thin_out_the_rows_that_run_alone(forger):
    forger.protocol["game"]["opening"] = 1000
    forger.protocol["game"]["cap"] = 1100
    forger.play_again()
    engine = worker_spec(forger.protocol, forger.project.root).engine
    assert not confirmed(forger, engine)

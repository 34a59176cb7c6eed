import numpy as np
import onnxruntime
import pytest

from showcase.volleyball.kernels import NARROW, WIDE
from showcase.volleyball.network import Network
from showcase.volleyball.replies import MODELS, TOP, weights_of
from tests.support.projects import REPOSITORY, Project


@pytest.mark.parametrize(("name", "width"), [("ppo-league-2", WIDE), ("evolution-3", NARROW)])
def test_the_trainer_meets_the_very_model_that_was_published(name, width):
    file, network = REPOSITORY / MODELS / f"{name}.onnx", Network(width)
    network.weights[:] = weights_of(file)
    seen = np.random.default_rng(0).normal(size=(20, 12)).astype(np.float32)
    (logits,) = onnxruntime.InferenceSession(file).run(None, {"observation": seen})
    assert network.forward(seen)[-1] == pytest.approx(logits, abs=1e-4)


def test_the_replies_are_to_the_arenas_top_three():
    ranking = Project(REPOSITORY, "volleyball").json("analysis.json")["ranking"]
    assert [*TOP] == [row["name"] for row in ranking[:3]]

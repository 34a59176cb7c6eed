"""Checkpoints as Stable-Baselines3 1.x wrote them, made from today's."""

import sys
import types

import pytest

from matchproof.errors import InputError
from tests.export import envs
from tests.export.support import export_one, greedy_returns
from tests.export.training import MARKS, SEEDS, contrib, library_returns, sb3, train

pytestmark = MARKS
saving = pytest.importorskip("stable_baselines3.common.save_util")


def rewrite(change):
    data, weights, variables = saving.load_from_zip_file("agent.zip", device="cpu")
    change(data, weights)
    saving.save_to_zip_file("agent.zip", data, weights, variables)


def test_gyms_spaces_and_shared_layers_load_without_gym(monkeypatch):
    gym = pytest.importorskip("gym")
    agent = train(sb3.A2C, envs.lopsided(), layers={"net_arch": {"pi": [7, 5], "vf": [7]}})

    def age(data, weights):
        for key in ("observation_space", "action_space"):
            data[key] = gym.spaces.Box(data[key].low, data[key].high, seed=1)
        data["policy_kwargs"] |= {"net_arch": [7, {"pi": [5]}], "sde_net_arch": None}
        weights["policy"] = {
            key.replace("policy_net.0", "shared_net.0").replace("_net.2", "_net.0"): tensor
            for key, tensor in weights["policy"].items()
            if "mlp_extractor.value_net" not in key
        }

    rewrite(age)
    for name in [name for name in sys.modules if name.partition(".")[0] in ("gym", "shimmy")]:
        monkeypatch.setitem(sys.modules, name, None)
    model = export_one("agent.zip", game="envs.py:lopsided")
    found = greedy_returns(model, "envs.py:lopsided", SEEDS)
    assert found == pytest.approx(library_returns(agent), rel=1e-4)


def test_the_bare_layer_of_an_old_linear_ars_policy_loads():
    agent = contrib.ARS("LinearPolicy", envs.vector(), seed=0, zero_policy=False)
    agent.save("agent.zip")
    layer = agent.policy.action_net[0].weight.detach()
    rewrite(lambda _, weights: weights.update(policy={"action_net.weight": layer}))
    model = export_one("agent.zip", game="envs.py:vector")
    assert greedy_returns(model, "envs.py:vector", SEEDS) == library_returns(agent)


def test_only_a_module_that_play_needs_is_asked_for(monkeypatch):
    script = types.ModuleType("my_training")
    exec("import torch\nclass Soft(torch.nn.Tanh): pass\ndef rate(left): return 0.01", vars(script))
    with monkeypatch.context() as patch:
        patch.setitem(sys.modules, "my_training", script)
        train(sb3.A2C, envs.vector(), steps=0, learning_rate=script.rate).save("schedule.zip")
        train(sb3.A2C, envs.vector(), steps=0, layers={"activation_fn": script.Soft})
    assert export_one("schedule.zip", game="envs.py:vector").status == "written"
    with pytest.raises(InputError, match=r"saved with the module my_training.*PYTHONPATH"):
        export_one("agent.zip", game="envs.py:vector")


def test_a_missing_weight_is_never_left_at_its_random_start():
    train(sb3.A2C, envs.vector(), steps=0)
    rewrite(lambda _, weights: weights["policy"].pop("action_net.bias"))
    with pytest.raises(InputError, match=r"matchproof cannot rebuild .* action_net\.bias"):
        export_one("agent.zip", game="envs.py:vector")

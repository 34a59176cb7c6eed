import re
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from matchproof.errors import InputError
from tests.export import envs
from tests.export.support import assert_web_agrees, entry_of, export_one, infer, values_of

torch = pytest.importorskip("torch")
pytestmark = pytest.mark.slow
MANUAL = Path(__file__).parents[2] / "site/docs/manual/guides/export.md"

# The shape of CleanRL's agents: built from `envs`, and with no forward.
AGENT = """
import numpy as np, torch
from torch import nn

class Agent(nn.Module):
    def __init__(self, envs):
        super().__init__()
        seen, space = int(np.prod(envs.single_observation_space.shape)), envs.single_action_space
        def net(outputs):
            return nn.Sequential(nn.Linear(seen, 8), nn.Tanh(), nn.Linear(8, outputs))
        self.critic = net(1)
        if space.shape:
            self.actor_mean = net(space.shape[0])
            self.actor_logstd = nn.Parameter(torch.full((1, space.shape[0]), -0.5))
        else:
            self.actor = net(space.n)
"""


@pytest.fixture
def cleanrl():
    """Saves an agent for a game of envs.py, beside the manual's recipe."""
    recipe = re.search(r'title="load_agent.py"\n(.*?)```', MANUAL.read_text(), re.DOTALL)[1]
    Path("load_agent.py").write_text(recipe)
    Path("ppo.py").write_text(AGENT)

    def save(game):
        env, script = getattr(envs, game)(), {}
        exec(AGENT, script)
        agent = script["Agent"](
            SimpleNamespace(
                single_observation_space=env.observation_space, single_action_space=env.action_space
            )
        )
        torch.save(agent.state_dict(), "run.cleanrl_model")
        return agent.requires_grad_(False)

    return save


def module(body, init="pass"):
    Path("net.py").write_text(f"""
import torch
class Net(torch.nn.Module):
    def __init__(self):
        super().__init__()
        torch.manual_seed(0)
        self.layer = torch.nn.Linear(12, 3)
        {init}
    def forward(self, seen, memory=None):
        {body}
def load(path, observation_space, action_space):
    return Net()
""")
    return "net.py:load"


def test_the_manuals_recipe_exports_a_discrete_cleanrl_agent(cleanrl):
    agent, rows = cleanrl("vector"), torch.rand(5, 3)
    sources = "load_agent.py:load", "run.cleanrl_model"
    with pytest.raises(InputError, match=r"--output.*q_values.*logits"):
        export_one(*sources, game="envs.py:vector")
    model = export_one(*sources, game="envs.py:vector", output="logits")
    assert infer(model.path, observation=rows) == pytest.approx(agent.actor(rows).numpy(), abs=1e-6)


def test_the_manuals_recipe_exports_a_continuous_cleanrl_agent(cleanrl):
    agent, rows = cleanrl("lopsided"), torch.rand(5, 3)
    sources = "load_agent.py:load", "run.cleanrl_model"
    with pytest.raises(InputError, match="--output gaussian"):
        export_one(*sources, game="envs.py:lopsided")
    model = export_one(*sources, game="envs.py:lopsided", output="gaussian")
    wanted = np.hstack([agent.actor_mean(rows), np.full((5, 2), -0.5)])
    assert infer(model.path, observation=rows) == pytest.approx(wanted, abs=1e-6)


def test_an_agent_without_a_forward_is_told_what_to_return(cleanrl):
    cleanrl("vector")
    recipe = Path("load_agent.py")
    recipe.write_text(recipe.read_text().replace("else agent.actor", "else agent"))
    with pytest.raises(InputError, match=r"that is agent\.actor"):
        export_one("load_agent.py:load", "run.cleanrl_model", game="envs.py:vector")


def test_bare_weights_need_the_users_class():
    torch.save(torch.nn.Linear(12, 3).state_dict(), "weights.pt")
    with pytest.raises(InputError, match=r"matchproof export FILE\.py:load weights\.pt"):
        export_one("weights.pt")


def test_the_same_weights_give_the_same_bytes_wherever_their_code_lies(project):
    first = export_one(module("return self.layer(seen)"), output="logits")
    Path("elsewhere").mkdir()
    Path("elsewhere/other.py").write_text("\n\n" + Path("net.py").read_text())
    assert export_one("elsewhere/other.py:load", output="logits").sha256 == first.sha256
    data = Path(first.path).read_bytes()
    assert not any(place.encode() in data for place in (str(project), sys.prefix, "net.py"))


@pytest.mark.parametrize("heads", ["logits, value", "{'v': value[:, None], 'pi': logits}"])
def test_a_value_head_is_kept(heads):
    body = f"logits, value = self.layer(seen), seen.sum(1).tanh(); return {heads}"
    model, rows = export_one(module(body)), np.linspace(-1, 1, 60, dtype="f").reshape(5, 12) / 9
    assert values_of(model, rows) == pytest.approx(np.tanh(rows.sum(axis=1)), abs=1e-6)


def test_a_recurrent_module_has_an_explicit_memory():
    body = "memory = self.cell(seen, memory); return self.layer(memory), memory"
    model = export_one(
        module(body, "self.memory_size, self.cell = 12, torch.nn.GRUCell(12, 12)"), output="logits"
    )
    assert [tensor["source"] for tensor in entry_of(model)["inputs"]] == ["observation", "memory"]
    assert entry_of(model)["batched"]
    assert_web_agrees((model.path, entry_of(model)))


@pytest.mark.parametrize(
    ("body", "init", "message"),
    [
        (
            "self.mean += 0.1 * (1 - self.mean); return self.layer(seen - self.mean)",
            "self.register_buffer('mean', torch.zeros(12))",
            "a normaliser that keeps updating",
        ),
        ("self.calls += 1; return self.layer(seen) + self.calls", "self.calls = 0", "differently"),
        ("return self.layer(seen) + torch.randn_like(seen[:, :3])", "pass", "differently"),
        ("return self.layer(seen - seen.mean(0) + 3)", "pass", "differs from it by"),
        ("return self.layer(seen) + seen[:, :3].abs() * torch.randn(3)", "pass", "random numbers"),
        ("return self.layer(seen if seen.sum() > 0 else -seen)", "pass", "torch cannot export"),
        ("return self.layer(seen), seen", "pass", "returns a tuple"),
    ],
    ids=[
        "updating",
        "hidden state",
        "sampling",
        "batch statistics",
        "rare sampling",
        "branch",
        "tuple",
    ],
)
def test_a_module_that_would_be_another_player_is_refused(body, init, message):
    with pytest.raises(InputError, match=message):
        export_one(module(body, init), output="logits")
    assert not Path("models").exists()

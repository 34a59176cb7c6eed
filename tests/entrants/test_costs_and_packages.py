"""An entry is not blamed for what the machine lacks, nor the class for what an entry costs."""

import numpy as np
import pytest
from onnx import helper

from tests.entrants.support import FIRST, a_class, field, model, reasons, run, verify
from tests.support.networks import graph_bytes, random_model
from tests.support.projects import command

pytestmark = pytest.mark.slow
INSIDE = FIRST.replace("        return", "        import rare_package\n        return")


def costly_model(side, products):
    """A small file that multiplies squares of this side, which depend on the observation."""
    nodes = [
        helper.make_node("ReduceMax", ["x"], ["top"], keepdims=0),
        helper.make_node("Expand", ["top", "shape"], ["s0"]),
        *(helper.make_node("MatMul", [f"s{n}", "s0"], [f"s{n + 1}"]) for n in range(products)),
        helper.make_node("ReduceMin", [f"s{products}"], ["least"], keepdims=0),
        helper.make_node("Sign", ["least"], ["sign"]),
        helper.make_node("MatMul", ["x", "m"], ["start"]),
        helper.make_node("Add", ["start", "sign"], ["logits"]),
    ]
    constants = {"m": np.ones((27, 9), np.float32), "shape": np.array([side, side])}
    return graph_bytes(nodes, {"x": ["batch", 27]}, {"logits": ["batch", 9]}, constants)


def test_a_huge_or_slow_model_costs_only_itself(project):
    entries = {
        "ann/model.onnx": model(1),
        "huge/model.onnx": costly_model(20_000, 0),
        "slow/model.onnx": costly_model(2_000, 5_000),
    }
    ended = run(a_class(project, entries, move_seconds=0.1, memory_mb=500))
    assert ended.status == 0, ended.err
    assert field(project) == ["ann", "random"]
    assert "needs over 500 MB of memory for one decision" in reasons(project)["huge"]
    assert "takes over 0.1 s for one decision" in reasons(project)["slow"]
    checked = verify(project.study).json
    assert (checked["verdict"], checked["notes"]) == ("verified", [])


def test_a_package_that_the_reader_lacks_leaves_the_verdict_partial(project, tmp_path, monkeypatch):
    packages = tmp_path / "elsewhere/site-packages"
    packages.mkdir(parents=True)
    (packages / "rare_package.py").touch()
    monkeypatch.syspath_prepend(packages)
    entries = {"top/agent.py": f"import rare_package\n{FIRST}", "inside/agent.py": INSIDE}
    assert run(a_class(project, entries, seeds=1)).status == 0
    assert field(project) == ["inside", "top", "random"]
    (packages / "rare_package.py").unlink()

    ended = verify(project.study, "--trust-game-code", "--allow-chance")
    assert (ended.status, ended.json["verdict"]) == (3, "partial"), ended.json["findings"]
    why = "It imports rare_package, which is not installed here."
    assert [one["why"] for one in ended.json["open"]] == [why, why]
    assert (ended.json["replayed"], ended.json["audited"]) == (6, 0)
    assert verify(project.study, "--trust-game-code", "--depth", "full").status == 1


def test_the_first_decision_does_not_pay_for_importing_numpy(project):
    checks = "import sys\n" + FIRST + "    def __init__(self):\n        sys.modules['numpy']\n"
    entries = {"ann/agent.py": checks, "bo/agent.py": f"import rare_package\n{FIRST}"}
    ended = run(a_class(project, entries, seeds=1))
    assert "forfeited" not in ended.err
    assert reasons(project)["bo"].endswith(
        "(line 1). It is confined, so it can import only its own files and installed packages."
    )


def test_build_does_not_warn_of_each_entry_that_is_kept_private(project, monkeypatch):
    monkeypatch.chdir(project.root)
    entries = {"ann/model.onnx": random_model(1, inputs=84, outputs=7)}
    assert run(a_class(project, entries, game="connect_four", private_entries=True)).status == 0
    built = command("build")
    assert built.status == 0
    assert "Live play is off" not in built.err

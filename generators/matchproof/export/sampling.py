"""Takes the draws out of a graph whose only action is a sampled one."""

import onnx
from onnx import TensorProto, helper

from matchproof.players.model.conventions import SAMPLED_CONTINUOUS, SAMPLED_DISCRETE
from matchproof.players.model.graph import random_nodes, upstream
from matchproof.players.model.wiring import RELABELLING, Links


def expose_distribution(model: onnx.ModelProto, wanted: str | None) -> None:
    """Changes the outputs of ML-Agents that are to be played and that draw: a choice becomes the
    logits that it is drawn from, and a Gaussian its mean."""
    outputs = {tensor.name: tensor for tensor in model.graph.output}
    if "version_number" not in outputs:
        return
    for name in (SAMPLED_CONTINUOUS, SAMPLED_DISCRETE, "action"):
        has_twin = f"deterministic_{name}" in outputs
        if name not in outputs or (wanted != name and (wanted or has_twin)):
            continue
        draws = list(random_nodes(model, upstream(model.graph, [name])[0]))
        if draws and all(node.op_type == "RandomNormalLike" for node in draws):
            for node in draws:
                node.CopyFrom(helper.make_node("Sub", [node.input[0]] * 2, list(node.output)))
        elif logits := _branch_logits(model.graph, name):
            _replace_output(model.graph, outputs[name], logits)


def _branch_logits(graph: onnx.GraphProto, name: str) -> list[str]:
    """What each branch's choice is drawn from, if the output is nothing but such choices."""
    links = Links(graph)

    def drawn_from(tensor: str) -> list[str]:
        node = links.makers.get(links.origin(tensor, RELABELLING))
        if node and node.op_type == "Concat":
            return [logits for part in node.input for logits in drawn_from(part)]
        return [node.input[0] if node and node.op_type == "Multinomial" else ""]

    found = drawn_from(name)
    return found if all(found) else []


def _replace_output(graph: onnx.GraphProto, output: onnx.ValueInfoProto, logits: list[str]) -> None:
    name = output.name
    for node in graph.node:
        for names in (node.input, node.output):
            names[:] = [f"{name}.drawn" if one == name else one for one in names]
    graph.node.append(helper.make_node("Concat", logits, [name], axis=1))
    output.CopyFrom(helper.make_tensor_value_info(name, TensorProto.FLOAT, ["batch", None]))

"""A policy-and-value network of two ReLU layers, and its ONNX graph."""

import numpy as np
import onnx
from onnx import helper, numpy_helper

from matchproof.games.connect_four.rules import COLUMNS, OBSERVATION_SIZE
from showcase.volleyball.network import Floats, Network

WIDTH = 128


class PolicyAndValue(Network):
    """Its last layer has a logit for each column, then the value before tanh."""

    def __init__(self) -> None:
        super().__init__(WIDTH, COLUMNS + 1, OBSERVATION_SIZE)

    def activate(self, signal: Floats) -> Floats:
        return np.maximum(signal, 0, out=signal)

    def steepness(self, activated: Floats) -> Floats:
        return np.sign(activated)

    def judge(self, seen: Floats, _masks: Floats) -> tuple[Floats, Floats]:
        outputs = self.forward(seen)[-1]
        return outputs[:, :COLUMNS], np.tanh(outputs[:, COLUMNS])

    def graph(self) -> onnx.ModelProto:
        first, second, (matrix, bias) = self.layers
        layers = (
            ("observation", first, "Relu", "first"),
            ("first", second, "Relu", "second"),
            ("second", (matrix[:COLUMNS], bias[:COLUMNS]), "Identity", "logits"),
            ("second", (matrix[COLUMNS:], bias[COLUMNS:]), "Tanh", "value"),
        )
        nodes: list[onnx.NodeProto] = []
        weights: list[onnx.TensorProto] = []
        for source, arrays, activation, name in layers:
            names = [f"{name}.weight", f"{name}.bias"]
            weights += map(numpy_helper.from_array, arrays, names)
            nodes.append(helper.make_node("Gemm", [source, *names], [f"{name}.sum"], transB=1))
            nodes.append(helper.make_node(activation, [f"{name}.sum"], [name]))
        seen, *given = (
            helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, ["batch", size])
            for name, size in (("observation", OBSERVATION_SIZE), ("logits", COLUMNS), ("value", 1))
        )
        graph = helper.make_graph(nodes, "connect four", [seen], given, weights)
        return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)

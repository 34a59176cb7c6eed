"""A table from observations to actions, as an ONNX model."""

from collections.abc import Mapping

import numpy as np
import onnx
from onnx import helper, numpy_helper

from matchproof.export.source import IR_VERSION, OPSET, Conversion, Feeds, Request


def convert_table(
    moves: Mapping[tuple[float, ...], int], source: str, request: Request
) -> Conversion:
    """The model looks up the nearest observation in the table, and values its action at 1.

    Its outputs are Q-values, so on an observation that the table lacks it still moves legally.
    """
    ((name, part),) = request.inputs.items()
    keys = np.array([*moves], np.float32)
    values = np.eye(request.actions["sizes"][0], dtype=np.float32)[[*moves.values()]]
    # The key that is nearest to x has the greatest x·key − |key|²/2.
    constants = {"keys": keys.T, "offsets": -np.square(keys).sum(axis=1) / 2, "values": values}
    nodes = [
        helper.make_node("Flatten", [name], ["row"]),
        helper.make_node("Gemm", ["row", "keys", "offsets"], ["nearness"]),
        helper.make_node("ArgMax", ["nearness"], ["nearest"], axis=1, keepdims=0),
        helper.make_node("Gather", ["values", "nearest"], ["q_values"]),
    ]
    inputs, outputs = (
        [helper.make_tensor_value_info(label, onnx.TensorProto.FLOAT, ["batch", *shape])]
        for label, shape in ((name, part["shape"]), ("q_values", values.shape[1:]))
    )
    tensors = [numpy_helper.from_array(array, label) for label, array in constants.items()]
    model = helper.make_model(
        helper.make_graph(nodes, "table", inputs, outputs, tensors),
        ir_version=IR_VERSION,
        opset_imports=[helper.make_opsetid("", OPSET)],
    )

    def reference(feeds: Feeds) -> np.ndarray:
        rows = feeds[name].reshape(len(feeds[name]), -1)
        return np.asarray(values[(rows @ keys.T + constants["offsets"]).argmax(axis=1)])

    return Conversion(model, source, reference, request.steps, "q_values")

"""Reads an ONNX file's graph, and refuses what would make it more than self-contained data."""

import importlib.util
import sys
from collections.abc import Iterator
from importlib import metadata
from typing import TYPE_CHECKING, Any

from google.protobuf.message import DecodeError, Message

from matchproof.errors import InputError

if TYPE_CHECKING:
    import onnx
elif not (onnx := sys.modules.get("onnx.onnx_ml_pb2")):
    # Importing onnx takes most of a second, in every worker. Only its message types are needed.
    _file = metadata.distribution("onnx").locate_file("onnx/onnx_ml_pb2.py")
    _spec = importlib.util.spec_from_file_location("onnx.onnx_ml_pb2", _file)
    onnx = sys.modules[_spec.name] = importlib.util.module_from_spec(_spec)
    _spec.loader.exec_module(onnx)

MAX_MODEL_BYTES = 256 * 2**20
_STANDARD_DOMAINS = ("", "ai.onnx", "ai.onnx.ml")
_RANDOM_OPERATORS = ("Multinomial", "Bernoulli", "Random")


def read_graph(label: str, data: bytes) -> onnx.ModelProto:
    if len(data) > MAX_MODEL_BYTES:
        raise InputError(f"{label} is over the limit of {MAX_MODEL_BYTES >> 20} MB for a model.")
    if data.startswith(b"version https://git-lfs"):
        raise InputError(f"{label} is a Git LFS pointer, not the model. Run `git lfs pull`.")
    try:
        model = onnx.ModelProto.FromString(data)
    except DecodeError:
        model = onnx.ModelProto()
    if not model.graph.output:
        raise InputError(
            f"{label} is not an ONNX model, or is cut short. Copy it again, or make it from its "
            "checkpoint with `matchproof export`."
        )
    local = {(function.domain, function.name) for function in model.functions}
    for part in graph_parts(model):
        if isinstance(part, onnx.TensorProto) and part.data_location == onnx.TensorProto.EXTERNAL:
            raise InputError(
                f"{label} keeps its weights in another file, which its hash would miss. "
                "Make one file of it with `matchproof export`."
            )
        if isinstance(part, onnx.NodeProto) and (part.domain, part.op_type) not in local:
            _check_node(label, part)
    return model


def _check_node(label: str, node: onnx.NodeProto) -> None:
    named = f'{node.op_type} node "{node.name}"' if node.name else f"{node.op_type} node"
    if node.domain not in _STANDARD_DOMAINS:
        raise InputError(
            f"{label} has a {named} from the custom domain {node.domain}. "
            "Export it with standard operators only."
        )
    if node.op_type.startswith(_RANDOM_OPERATORS):
        raise InputError(
            f"{label} draws its own random numbers in a {named}, so its play cannot be repeated. "
            "Export the logits, or the mean and log standard deviation: the referee samples."
        )


def graph_parts(message: Any) -> Iterator[Message]:
    """Every message inside this one, so that no subgraph or function hides a tensor."""
    yield message
    if not isinstance(message, onnx.TensorProto | onnx.ValueInfoProto):
        for field, value in message.ListFields():
            if field.message_type:
                for inner in [value] if isinstance(value, Message) else value:
                    yield from graph_parts(inner)

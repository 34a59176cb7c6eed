"""A model that is ONNX already, gathered into one file."""

from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx.external_data_helper import load_external_data_for_model

from matchproof.errors import InputError
from matchproof.export.portable import make_portable
from matchproof.export.source import Conversion, Feeds, Request, first_line
from matchproof.players.model.binding import bind, memory_size, tensor_size
from matchproof.players.model.graph import read_graph
from matchproof.players.model.runtime import NativeNetwork, measured_signature, open_session


def convert_onnx(request: Request) -> Conversion:
    data = _gather(request)
    model = read_graph(request.label, data)
    try:
        session = open_session(request.label, data)
    except InputError:
        # onnx writes versions that no runtime loads yet, unless it is told otherwise.
        data = make_portable(request.label, model).SerializeToString()
        session = open_session(request.label, data)
    binding, _ = bind(
        request.label,
        *measured_signature(session),
        request.game,
        request.steps,
        request.output,
        request.output_name,
    )
    network = NativeNetwork(session, binding)
    fed = [tensor for tensor in binding["inputs"] if tensor["source"] != "memory"]
    width = max(tensor["offset"] + tensor_size(tensor) for tensor in fed)

    def reference(feeds: Feeds) -> NDArray[Any]:
        rows = np.zeros((len(feeds[fed[0]["name"]]), width), np.float32)
        for tensor in fed:
            place = slice(tensor["offset"], tensor["offset"] + tensor_size(tensor))
            rows[:, place] = feeds[tensor["name"]].reshape(len(rows), -1)
        memory, outputs = np.zeros((1, memory_size(binding)), np.float32), []
        for row in rows:
            given, memory = network.infer(row[None], memory)
            outputs.append(given)
        return np.concatenate(outputs)

    return Conversion(model, "ONNX", reference, request.steps, request.output)


def _gather(request: Request) -> bytes:
    data = request.checkpoint.read_bytes()
    try:
        model = onnx.load_model_from_string(data)
    except Exception:
        # Opening it will say what is wrong.
        return data
    try:
        load_external_data_for_model(model, str(request.checkpoint.parent))
    except Exception as error:
        raise InputError(
            f"{request.label} keeps its weights in another file, which cannot be read: "
            f"{first_line(error)}\nPut that file beside the model."
        ) from None
    return bytes(model.SerializeToString())

"""What onnxruntime-web, as sites ship it, cannot run although the native runtime can."""

import logging
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from matchproof.players.model.graph import parse_graph

if TYPE_CHECKING:
    import onnx

_log = logging.getLogger(__name__)
NEWEST_WEB_IR_VERSION = 13
# Up to this opset, the shipped onnxruntime-web loaded every one of onnx's operator test cases that
# the native runtime did, but for the types of inputs and outputs.
NEWEST_WEB_OPSET = 24
_WEB_TYPES = (
    *("FLOAT", "DOUBLE", "FLOAT16", "BOOL"),
    *(f"{sign}INT{bits}" for sign in ("", "U") for bits in (8, 16, 32, 64)),
)


def opset_of(model: "onnx.ModelProto") -> int:
    return max((o.version for o in model.opset_import if o.domain in ("", "ai.onnx")), default=0)


def foreign_tensor(model: "onnx.ModelProto") -> str | None:
    """An input or output of a type that a browser cannot exchange with the model."""
    import onnx

    types = {getattr(onnx.TensorProto, name) for name in _WEB_TYPES}
    weights = {tensor.name for tensor in model.graph.initializer}
    ends = (one for one in (*model.graph.input, *model.graph.output) if one.name not in weights)
    return next((one.name for one in ends if one.type.tensor_type.elem_type not in types), None)


def warn_of_web_limits(root: Path, paths: Iterable[str]) -> None:
    """For each model among these files of a project."""
    for path in sorted(paths):
        if path.lower().endswith(".onnx") and (
            warning := web_warning(path, (root / path).read_bytes())
        ):
            _log.warning(warning)


def web_warning(label: str, data: bytes) -> str | None:
    model = parse_graph(label, data)
    if (opset := opset_of(model)) > NEWEST_WEB_OPSET:
        cause = f"uses opset {opset}, and their runtime is complete only up to {NEWEST_WEB_OPSET}"
    elif model.ir_version > NEWEST_WEB_IR_VERSION:
        cause = (
            f"has IR version {model.ir_version}, and their runtime loads only up to "
            f"{NEWEST_WEB_IR_VERSION}"
        )
    elif name := foreign_tensor(model):
        cause = f"passes {name} in a type such as bfloat16 or a sequence"
    else:
        return None
    return (
        f"Readers may be unable to play or audit {label} in a browser: it {cause}. "
        "Pass it through `matchproof export`, and run the study with that file."
    )

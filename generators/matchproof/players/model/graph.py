"""Reads an ONNX file's graph, and refuses what would make it more than self-contained data."""

from collections.abc import Callable, Collection, Iterable, Iterator
from typing import TYPE_CHECKING, Any

from google.protobuf.message import DecodeError, Message

from matchproof.errors import InputError
from matchproof.players.entries import Binding

if TYPE_CHECKING:
    import onnx

MAX_MODEL_BYTES = 256 * 2**20
_STANDARD_DOMAINS = ("", "ai.onnx", "ai.onnx.ml")
_RANDOM_OPERATORS = ("Multinomial", "Bernoulli", "Random")


def parse_graph(label: str, data: bytes) -> "onnx.ModelProto":
    # Importing onnx takes half a second, which only those who play models should pay.
    import onnx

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
    return model


def read_graph(label: str, data: bytes) -> "onnx.ModelProto":
    """A graph that is safe to open. Whether it plays repeatably is for `playable` to say."""
    model = parse_graph(label, data)
    local = {(function.domain, function.name) for function in model.functions}
    for tensor in _parts_of_type(model, "TensorProto"):
        if tensor.data_location == tensor.EXTERNAL:
            raise InputError(
                f"{label} keeps its weights in another file, which its hash would miss. "
                "Make one file of it with `matchproof export`."
            )
    for node in _parts_of_type(model, "NodeProto"):
        if node.domain not in _STANDARD_DOMAINS and (node.domain, node.op_type) not in local:
            raise InputError(
                f"{label} has a {_named(node)} from the custom domain {node.domain}. "
                "Export it with standard operators only."
            )
    return model


def playable(label: str, data: bytes, binding: Binding) -> bytes:
    """What to open in order to play: the file, less any branch that draws random numbers."""
    model = read_graph(label, data)
    if not any(_draws(model, node) for node in _parts_of_type(model, "NodeProto")):
        return data
    prune(model, [tensor["name"] for tensor in binding["outputs"]])
    require_no_draws(label, model, model.graph.node)
    return bytes(model.SerializeToString())


def require_no_draws(
    label: str, model: "onnx.ModelProto", nodes: Iterable["onnx.NodeProto"]
) -> None:
    for node in random_nodes(model, nodes):
        raise InputError(
            f"{label} draws its own random numbers in a {_named(node)}, so its play cannot be "
            "repeated. Export the logits, or the mean and log standard deviation: the referee "
            "samples. For a file from ML-Agents, `matchproof export` does that."
        )


def random_nodes(
    model: "onnx.ModelProto", nodes: Iterable["onnx.NodeProto"]
) -> Iterator["onnx.NodeProto"]:
    """Among these nodes, their subgraphs and the functions that they call."""
    waiting, uncalled = list(nodes), list(model.functions)
    while waiting:
        for node in _parts_of_type(waiting.pop(), "NodeProto"):
            if _draws(model, node):
                yield node
            waiting += [inner for one in uncalled if one.name == node.op_type for inner in one.node]
            uncalled = [one for one in uncalled if one.name != node.op_type]


def upstream(
    graph: "onnx.GraphProto", outputs: Iterable[str]
) -> tuple[list["onnx.NodeProto"], set[str]]:
    """The nodes that these outputs need, in the graph's order, and every name that they need."""
    makers = {name: at for at, node in enumerate(graph.node) for name in node.output if name}
    waiting, names, needed = list(outputs), set[str](), set[int]()
    while waiting:
        names.add(name := waiting.pop())
        if name in makers and makers[name] not in needed:
            needed.add(makers[name])
            # A subgraph may use any name of the graph around it.
            node = graph.node[makers[name]]
            waiting += [read for one in _parts_of_type(node, "NodeProto") for read in one.input]
            waiting += [o.name for one in _parts_of_type(node, "GraphProto") for o in one.output]
    return [graph.node[at] for at in sorted(needed)], names


def prune(model: "onnx.ModelProto", outputs: Collection[str], spare: Collection[str] = ()) -> None:
    """Removes all that these outputs do not need, but of the inputs only those that are `spare`."""
    graph = model.graph
    _, names = upstream(graph, outputs)
    names.discard("")
    weights = {tensor.name for tensor in graph.initializer}
    names |= {tensor.name for tensor in graph.input} - weights - set(spare)
    _keep(graph.node, lambda node: not names.isdisjoint(node.output))
    _keep(graph.output, lambda tensor: tensor.name in outputs)
    for tensors in (graph.input, graph.initializer, graph.value_info):
        _keep(tensors, lambda tensor: tensor.name in names)


def graph_parts(message: Any) -> Iterator[Message]:
    """Every message inside this one, so that no subgraph or function hides a tensor."""
    yield message
    if message.DESCRIPTOR.name not in ("TensorProto", "ValueInfoProto"):
        for field, value in message.ListFields():
            if field.message_type:
                for inner in [value] if isinstance(value, Message) else value:
                    yield from graph_parts(inner)


def _parts_of_type(message: Any, name: str) -> Iterator[Any]:
    return (part for part in graph_parts(message) if name == part.DESCRIPTOR.name)


def _keep(items: Any, wanted: Callable[[Any], bool]) -> None:
    for at in reversed(range(len(items))):
        if not wanted(items[at]):
            del items[at]


def _draws(model: "onnx.ModelProto", node: "onnx.NodeProto") -> bool:
    """A seeded generator also counts the calls, by which a graph could read off a stored match."""
    if node.op_type == "Dropout" and any(node.input[2:]):
        return not _is_false(model, node.input[2])
    return node.domain in _STANDARD_DOMAINS and node.op_type.startswith(_RANDOM_OPERATORS)


def _is_false(model: "onnx.ModelProto", name: str) -> bool:
    """Whether this name is a constant false in every scope."""
    values = [one for one in _parts_of_type(model, "TensorProto") if one.name == name]
    inner = [one for one in _parts_of_type(model, "GraphProto") if one is not model.graph]
    given = [*(one.name for graph in inner for one in graph.input)]
    given += [one for function in model.functions for one in function.input]
    for node in _parts_of_type(model, "NodeProto"):
        if name in node.output:
            if node.op_type != "Constant" or not all(one.HasField("t") for one in node.attribute):
                return False
            values += [one.t for one in node.attribute]
    set_bits = any(any(one.raw_data) or any(one.int32_data) for one in values)
    return bool(values) and name not in given and not set_bits


def _named(node: "onnx.NodeProto") -> str:
    return f'{node.op_type} node "{node.name}"' if node.name else f"{node.op_type} node"

"""Small likenesses of the graphs that trainers write."""

import numpy as np
from onnx import helper, numpy_helper


def weights(*shape):
    return np.random.default_rng(shape).normal(size=shape).astype(np.float32)


def model_of(nodes, inputs, outputs, opset=13, **constants):
    """A node is its operator, inputs, outputs and any attributes. A tensor is its shape, with None
    for the batch, or a pair of its type and shape."""

    def described(name, form):
        kind, shape = form if isinstance(form, tuple) else (1, form)
        return helper.make_tensor_value_info(name, kind, [size or "batch" for size in shape])

    graph = helper.make_graph(
        [helper.make_node(op, a.split(), b.split(), **dict(*more)) for op, a, b, *more in nodes],
        "main",
        *([described(*one) for one in side.items()] for side in (inputs, outputs)),
        [numpy_helper.from_array(np.asarray(value), name) for name, value in constants.items()],
    )
    versions = [helper.make_opsetid("", opset)]
    return helper.make_model(graph, opset_imports=versions, ir_version=8).SerializeToString()


def ml_agents(deterministic):
    """Two observations of one size, a memory, a mask, and branches of 3 and 2 choices."""
    nodes = [
        ("Concat", "obs_0 obs_1", "seen", {"axis": 1}),
        ("MatMul", "seen w", "new"),
        ("Flatten", "recurrent_in", "old"),
        ("Add", "new old", "sum"),
        ("Tanh", "sum", "hidden"),
        ("Reshape", "hidden deep", "recurrent_out"),
        ("Log", "action_masks", "penalty"),
        ("Max", "penalty floor", "bounded"),
        ("Add", "hidden bounded", "logits"),
        ("Split", "logits sizes", "first second", {"axis": 1}),
    ]
    outputs = {"version_number": [1], "memory_size": [1], "recurrent_out": [None, 1, 5]}
    choosers = {"discrete_actions": ("Multinomial", {"dtype": 7})}
    if deterministic:
        choosers["deterministic_discrete_actions"] = ("ArgMax", {"axis": 1})
    for name, (op, attributes) in choosers.items():
        nodes += [(op, branch, op + branch, attributes) for branch in ("first", "second")]
        nodes.append(("Concat", f"{op}first {op}second", name, {"axis": 1}))
        outputs[name] = (7, [None, 2])
    return model_of(
        nodes,
        {
            "obs_0": [None, 4],
            "obs_1": [None, 4],
            "action_masks": [None, 5],
            "recurrent_in": [None, 1, 5],
        },
        outputs | {"discrete_action_output_shape": [1, 2]},
        w=weights(8, 5),
        deep=[-1, 1, 5],
        sizes=[3, 2],
        floor=np.float32(-1e8),
        version_number=np.float32([3]),
        memory_size=np.float32([5]),
        discrete_action_output_shape=np.float32([[3, 2]]),
    )


def flattening(shape, name="policy"):
    nodes = [("Flatten", "x", "flat"), ("MatMul", "flat w", name)]
    return model_of(nodes, {"x": [None, *shape]}, {name: [None, 3]}, w=weights(40, 3))

"""Search players, opened as a study opens them."""

from dataclasses import replace

import numpy as np
from onnx import helper

from matchproof.engine.play import Engine, complete
from matchproof.kinds import find_kind
from matchproof.studies.freeze import freeze, worker_spec
from tests.support.networks import graph_bytes


def weights(seed, inputs=84, actions=7):
    """Whole numbers of 1/64, whose sums are exact in any order and at any precision."""
    rng = np.random.default_rng(seed)
    return rng.integers(-32, 33, (inputs, actions)) / 64, rng.integers(-6, 7, (inputs, 1)) / 64


def valued_model(policy, value, last="Identity"):
    nodes = [
        helper.make_node("MatMul", ["x", "p"], ["z"]),
        helper.make_node(last, ["z"], ["policy"]),
        helper.make_node("MatMul", ["x", "v"], ["value"]),
    ]
    outputs = {"policy": ["batch", policy.shape[1]], "value": ["batch", 1]}
    constants = {"p": np.float32(policy), "v": np.float32(value)}
    return graph_bytes(nodes, {"x": ["batch", len(policy)]}, outputs, constants)


def open_engine(root, players, game="connect_four", compiled=True, **settings):
    protocol = freeze(find_kind, {"game": game, "players": players, **settings}, root, "test")
    engine = worker_spec(protocol, root).engine
    if compiled:
        return engine
    plain = replace(engine.resources, compile=None)
    return Engine(engine.game, protocol["players"], protocol["setups"], plain)


def open_player(root, player, **options):
    engine = open_engine(root, [player, "random"], **options)
    return engine.game, complete(engine.player(next(iter(engine.entries))))


def board_after(game, moves, seed=0):
    board = game.start(seed, ())
    for move in moves:
        board.step([move] * len(game.entry["seats"]))
    return board

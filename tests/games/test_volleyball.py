import json
import math
import random

import numpy as np
import pytest

from matchproof.games.builtin import load_builtin
from matchproof.games.volleyball import players, rules
from tests.support.networks import mlp
from tests.support.projects import REPOSITORY, command

ZOO = REPOSITORY.parent / "shared" / "slime-zoo"


def bodies(game):
    parts = (game.agent_left, game.agent_right, game.ball)
    return [value for body in parts for value in (body.x, body.y, body.vx, body.vy)]


def place_as(game, state):
    """Rallies are chaotic, so a last-bit difference would grow unless each step starts level."""
    for at, body in enumerate((game.agent_left, game.agent_right, game.ball)):
        body.x, body.y, body.vx, body.vy = state[4 * at : 4 * at + 4]


def serve_as(game, state):
    game.ball.vx, game.ball.vy = state[rules.BALL + 2 : rules.BALL + 4]


@pytest.mark.slow
def test_every_step_equals_slimevolleygym():
    from slimevolleygym.slimevolley import Game

    steps = scored = 0
    for seed in range(24):
        chance = random.Random(seed)
        board, oracle = load_builtin("volleyball").start(seed, []), Game()
        while board.deciding() and steps < 2500 * (seed + 1):
            # Mostly real play, so that rallies reach the net, the walls and the speed cap.
            actions = [
                chance.randrange(8)
                if chance.random() < 0.15
                else players.predictor(board.observe(seat), b"", 0.5, [])
                for seat in range(2)
            ]
            for agent, action in zip((oracle.agent_left, oracle.agent_right), actions, strict=True):
                agent.setAction([action >> button & 1 for button in range(3)])
            place_as(oracle, board.state)
            board.step(actions)
            if oracle.step():
                scored += 1
                serve_as(oracle, board.state)
            else:
                for seat, agent in enumerate((oracle.agent_left, oracle.agent_right)):
                    assert np.abs(board.observe(seat) - agent.getObservation()).max() < 1e-13
            assert np.abs(np.subtract(board.state[:12], bodies(oracle))).max() < 1e-13
            assert board.points() == [5 - oracle.agent_right.life, 5 - oracle.agent_left.life]
            steps += 1
    assert steps > 20_000
    assert scored > 50


def test_both_seatings_get_the_same_serves_however_the_points_fall():
    def serves(actions):
        board, seen = load_builtin("volleyball").start(7, []), {}
        while board.deciding():
            seen.setdefault(sum(board.points()), board.state[rules.BALL + 2 : rules.BALL + 4])
            board.step(actions)
        return [seen[number] for number in range(5)]

    assert serves([0, 0]) == serves([5, 2])


def zoo_model(name, width):
    flat, layers = np.array(json.loads((ZOO / f"{name}.json").read_text())[0]), []
    for inputs, outputs in ((12, width), (width, width), (width, 3)):
        weights, bias, flat = np.split(flat, [inputs * outputs, (inputs + 1) * outputs])
        layers.append((weights.reshape(inputs, outputs), bias))
    return mlp(layers, last="Tanh")


@pytest.mark.slow
@pytest.mark.skipif(not ZOO.is_dir(), reason="David Ha's two policies are not beside the checkout")
def test_the_published_margin_of_ga_over_cma_es_is_reproduced(tmp_path):
    for name, width in (("ga", 10), ("cma", 20)):
        (tmp_path / f"{name}.onnx").write_bytes(zoo_model(name, width))
    found = command(
        *("compare", tmp_path / "ga.onnx", tmp_path / "cma.onnx", "--game", "volleyball"),
        *("--mode", "greedy", "--seeds", 500, "--format", "json"),
    ).json
    # slimevolleygym's README: 0.301, with a standard deviation of 0.618, over 1,000 games.
    error_of_difference = 0.618 * math.sqrt(2 / 1000)
    assert found["pairs"] == 500
    assert abs(found["mean_margin"] - 0.301) < 3 * error_of_difference

"""Both searches against a second implementation, and against each other."""

import random
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from matchproof.engine.match import Slot
from matchproof.engine.play import complete
from matchproof.players.search.forest import ignores_chance
from matchproof.players.search.task import Root, dirichlet
from tests.players.search import plain
from tests.players.search.support import (
    board_after,
    open_engine,
    open_player,
    valued_model,
    weights,
)

PETTINGZOO = {"game": "pettingzoo:pettingzoo.classic.connect_four_v3", "perfect_information": True}
WAYS = pytest.mark.parametrize(
    ("way", "simulations", "lengths"),
    [
        pytest.param({}, 150, range(0, 36, 4), id="compiled", marks=pytest.mark.slow),
        pytest.param({"compiled": False}, 60, (0, 9, 22, 35), id="plain"),
        pytest.param({"compiled": False, "cap": 12}, 60, (9,), id="capped"),
        pytest.param(PETTINGZOO, 30, (5, 26), id="outside"),
    ],
)


def position(length):
    chance, moves = random.Random(length), ()
    while len(moves) < length:
        longer = (*moves, chance.choice(plain.open_columns(moves)))
        moves = longer if plain.ending(longer) is None else moves[:-2]
    return moves


def search(game, player, positions):
    cap = game.entry["cap"]
    roots = [Root(board_after(game, one), len(one), cap - len(one)) for one in positions]
    return [list(found.visits) for found in complete(player.search(roots))]


@WAYS
def test_uct_visits_as_a_second_implementation_does(tmp_path, way, simulations, lengths):
    game, player = open_player(tmp_path, f"mcts:simulations={simulations},uct_c=1.4", **way)
    positions, cap = [*map(position, lengths)], way.get("cap", 42)
    expected = [plain.uct_visits(one, len(one), simulations, 1.4, cap) for one in positions]
    assert search(game, player, positions) == expected


@WAYS
def test_puct_visits_as_a_second_implementation_does(project, way, simulations, lengths):
    policy, value = weights(1)
    project.add("net.onnx", valued_model(policy, value))
    game, player = open_player(project.root, f"net.onnx:simulations={simulations}", **way)

    def network(seen):
        return seen @ policy, np.clip(seen @ value, -1, 1).item()

    positions, cap = [*map(position, lengths)], way.get("cap", 42)
    expected = [plain.puct_visits(one, network, simulations, 1.25, cap) for one in positions]
    assert search(game, player, positions) == expected


def test_probabilities_guide_as_their_logits_do(project):
    project.add("a.onnx", valued_model(*weights(2))).add(
        "b.onnx", valued_model(*weights(2), last="Softmax")
    )
    first, second = (
        search(*open_player(project.root, text, compiled=False), [position(7), position(20)])
        for text in ("a.onnx:simulations=40", "b.onnx:simulations=40,output=probabilities")
    )
    assert first == second


def test_a_value_for_a_fixed_seat_is_turned_round_for_the_other(project):
    policy, value = weights(3)
    project.add("net.onnx", valued_model(policy, value))
    opened = open_player(project.root, "net.onnx:simulations=50,value_seat=0", compiled=False)

    def network(seen):
        return seen @ policy, np.clip(seen @ value, -1, 1).item() * (-1) ** sum(seen)

    assert search(*opened, [position(6)]) == [plain.puct_visits(position(6), network, 50, 1.25)]


@pytest.mark.slow
@pytest.mark.parametrize(("game", "shape"), [("connect_four", (84, 7)), ("coins.py", (2, 2))])
def test_compiled_searches_play_the_same_matches_as_plain_ones(project, game, shape):
    project.add("coins.py", Path(__file__).with_name("coins.py").read_bytes())
    project.add("net.onnx", valued_model(*weights(4, *shape)))
    players = ["mcts:simulations=20,sampled_moves=6", "net.onnx:simulations=25,noise=0.25"]
    engines = [open_engine(project.root, players, game, compiled) for compiled in (True, False)]
    names, seats = [*engines[0].entries], len(engines[0].game.entry["seats"])
    slots = [Slot(seed, tuple(names[:: (-1) ** seed][:seats])) for seed in range(6)]
    fast, slow = ([(one.ending, one.logs) for one in complete(e.play(slots))] for e in engines)
    assert fast == slow
    assert {ending for ending, _ in fast} == {"rules"}


@pytest.mark.parametrize("alpha", [0.03, 0.3, 2.0])
def test_noise_follows_the_dirichlet_distribution(alpha):
    firsts = [dirichlet(key, alpha, 7)[0] for key in range(1500)]
    assert stats.kstest(firsts, stats.beta(alpha, 6 * alpha).cdf).pvalue > 0.001


def test_only_rules_that_never_name_their_chance_are_taken_to_have_none():
    def unused(state, actions, chance):
        state[0] = actions[0]

    def passed_on(state, actions, seed):
        state[0] = max(state, seed)

    def enclosed(state, actions, chance):
        state[0] = (lambda: chance)()

    def wrapped(*given):
        unused(*given)

    steps = unused, passed_on, enclosed, wrapped
    assert [*map(ignores_chance, steps)] == [True, False, False, False]

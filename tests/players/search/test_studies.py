"""Search players as users name, run and verify them."""

from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx import helper, numpy_helper

from matchproof.engine.match import Slot
from matchproof.engine.play import complete
from matchproof.errors import InputError
from matchproof.pages.cautions import handicaps
from matchproof.players.search.task import Root
from tests.players.search.support import (
    board_after,
    open_engine,
    open_player,
    valued_model,
    weights,
)
from tests.support.networks import random_model
from tests.support.projects import command
from tests.verify.forger import Forger


@pytest.fixture
def nets(project):
    project.add("net.onnx", valued_model(*weights(1)))
    return project.add("bare.onnx", random_model(1, 84, 7))


def test_each_budget_is_a_player_whose_settings_the_protocol_states(nets):
    players = ["net.onnx", "net.onnx:simulations=100", "MCTS", "net.onnx:noise=0.25,temperature=1"]
    entries = open_engine(nets.root, players).entries
    assert {name: (one["mode"], one.get("parameters")) for name, one in entries.items()} == {
        "net": ("sampled", None),
        "net@100": ("greedy", {"simulations": 100, "c_puct": 1.25}),
        "mcts@1000": ("greedy", {"simulations": 1000, "uct_c": 2}),
        "net@800": ("sampled", {"simulations": 800, "c_puct": 1.25, "noise": 0.25, "alpha": 0.3}),
    }


@pytest.mark.parametrize(
    ("player", "message"),
    [
        ("mcts:simulations=0", "a whole number from 1 to 100,000"),
        ("mcts:simulations=2.5", "a whole number"),
        ("mcts:seconds=1", 'no option "seconds"'),
        ("net.onnx:sims=50", "simulations"),
        ("net.onnx:simulations=5,alpha=1", "Add noise"),
        ("net.onnx:simulations=5,mode=greedy,sampled_moves=4", "plays greedily"),
        ("net.onnx:simulations=5,output=q_values", "needs a policy"),
        ("bare.onnx:simulations=5", "no output that is plainly its value"),
    ],
)
def test_a_search_that_is_asked_for_wrongly_is_refused(nets, player, message):
    with pytest.raises(InputError, match=message):
        open_engine(nets.root, [player, "random"])


@pytest.mark.parametrize("compiled", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_a_network_that_breaks_in_one_search_spoils_no_other(project, compiled):
    policy, value = weights(1)
    # The value overflows where the seat to move has both of the bottom corners.
    value[[70, 82]] = 3e38
    project.add("net.onnx", valued_model(policy, value))
    game, player = open_player(project.root, "net.onnx:simulations=3", compiled=compiled)
    roots = [Root(board_after(game, moves), 0, 30) for moves in ((0, 1, 6, 1), (0, 6, 3, 3))]
    broken, whole = complete(player.search(roots))
    assert str(broken) == "the network gave NaN or infinity"
    assert sum(whole.visits) == 3


@pytest.mark.slow
def test_a_study_of_searches_repeats_on_any_workers_and_is_audited(nets):
    players = ["net.onnx:simulations=20,noise=0.25", "mcts:simulations=200", "random"]
    nets.configure(game="connect_four", cap=None, players=players, seeds=5).run()
    alone, report = nets.evidence(), nets.check()
    assert (report.ok, report.depth_reached, report.audited) == (True, "full", 30)
    assert nets.run(workers=2, overwrite=True).evidence() == alone


@pytest.mark.slow
def test_an_outside_game_is_searched_once_its_study_declares_perfect_information(project):
    game, players = "pettingzoo:pettingzoo.classic.tictactoe_v3", ["mcts:simulations=40", "random"]
    project.configure(game=game, cap=None, players=players, seeds=4, perfect_information=True).run()
    margins = [
        np.subtract(*one["points"]) * (-1) ** one["seats"].index("mcts@40")
        for one in project.records()
    ]
    assert np.sign(margins).sum() >= 5
    report = project.check(trust_code=True)
    assert (report.ok, report.depth_reached) == (True, "full")


@pytest.mark.slow
@pytest.mark.parametrize(("name", "kind"), [("net@10", "net.onnx"), ("mcts@10", "mcts")])
def test_matches_that_a_deeper_search_played_fail_the_audit(nets, name, kind):
    players = [f"{kind}:simulations=10", "tactician"]
    forger = Forger(nets.configure(game="connect_four", cap=None, players=players, seeds=6).run())
    forger.play_as_if(name, parameters=forger.player(name)["parameters"] | {"simulations": 200})
    forger.write(careful=True)
    report = nets.check()
    assert (report.depth_reached, [*report.counts]) == ("replay", ["audit.action"])


@pytest.mark.slow
def test_one_search_that_differs_is_played_again_and_fails_nothing(nets):
    players = ["net.onnx:simulations=10", "tactician"]
    forger = Forger(nets.configure(game="connect_four", cap=None, players=players, seeds=6).run())
    match = forger.first(lambda record: record["seats"][0] == "net@10")
    forger.meddle(match, lambda step, _, action, __: (action + (step == 2)) % 7)
    forger.write(careful=True)
    report = nets.check()
    assert (report.ok, report.tolerated, report.doubted) == (True, 1, 1)


@pytest.mark.slow
def test_rules_that_a_search_cannot_compile_are_refused_by_their_line(project):
    rules = Path(__file__).with_name("coins.py").read_text()
    project.add("odd.py", rules.replace("1.0 * state[RIGHT]", "float(eval('state[1]'))"))
    engine = open_engine(project.root, ["mcts:name=m"], "odd.py")
    with pytest.raises(InputError, match=r"Numba cannot compile odd\.py \(odd\.py, line \d+\)"):
        complete(engine.play([Slot(0, ("m",))]))


@pytest.mark.slow
def test_compare_takes_the_declaration_as_a_flag(project, monkeypatch):
    monkeypatch.chdir(project.root)
    game = "pettingzoo:pettingzoo.classic.tictactoe_v3"
    words = "compare", "mcts:simulations=3", "random", "--game", game, "--seeds", 2, "--workers", 1
    assert "--perfect-information" in command(*words).err
    assert "mcts@3" in command(*words, "--perfect-information").out


@pytest.mark.exhaustive
def test_rules_that_make_a_list_of_their_own_are_searched_too(project):
    rules = Path(__file__).with_name("coins.py").read_text()
    project.add("listing.py", rules.replace("1.0 * state[RIGHT]", "1.0 * sum([state[RIGHT], 0])"))
    fast, slow = (
        complete(engine.play([Slot(0, ("m",))]))[0].logs
        for compiled in (True, False)
        for engine in [
            open_engine(project.root, ["mcts:simulations=9,name=m"], "listing.py", compiled)
        ]
    )
    assert fast == slow


@pytest.mark.slow
def test_a_name_cannot_overstate_a_budget(nets):
    with pytest.raises(InputError, match="Correct the number after the @"):
        open_engine(nets.root, ["mcts:simulations=2,name=mcts@200", "random"])
    nets.configure(game="connect_four", seeds=1, players=["mcts:simulations=20", "random"])
    forger = Forger(nets.run())
    forger.player("mcts@20")["parameters"]["simulations"] = 2
    forger.play_again()
    forger.write(careful=True)
    assert {*nets.check().counts} == {"protocol.invalid"}
    assert handicaps(forger.player("mcts@20")) == ["2 simulations a move"]


@pytest.mark.slow
def test_a_searching_network_cannot_lean_on_its_batch(nets):
    """It decides once in a match, which is within what rounding may change."""
    players = ["random", "net.onnx:simulations=1"]
    forger = Forger(
        nets.configure(game="connect_four", cap=4, opening=2, seeds=4, players=players).run()
    )
    model = onnx.load(nets.root / "net.onnx")
    model.graph.node[1].output[0] = "true"
    model.graph.node.extend(
        [
            helper.make_node("Size", ["true"], ["size"]),
            helper.make_node("Greater", ["size", "one_row"], ["crowded"]),
            helper.make_node("Neg", ["true"], ["reversed"]),
            helper.make_node("Where", ["crowded", "reversed", "true"], ["policy"]),
        ]
    )
    model.graph.initializer.append(numpy_helper.from_array(np.array(7), "one_row"))
    forger.replace_model("net@1", model.SerializeToString())
    forger.play_again()
    forger.write(careful=True)
    assert {*nets.check().counts} == {"audit.action"}

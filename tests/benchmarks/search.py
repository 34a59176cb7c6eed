"""Search on connect four and one core, beside OpenSpiel's: `python -m tests.benchmarks.search`."""

import resource
import tempfile
from pathlib import Path

import numpy as np
import onnx
from open_spiel.python.algorithms import mcts

from matchproof.engine.match import Slot
from matchproof.engine.play import complete
from matchproof.players.model.runtime import open_session
from tests.benchmarks.measuring import cpu_seconds, rates_in_turn, row, use_one_core
from tests.players.search.spiel import GAME, cpp_bot, score_against, textbook_bot
from tests.players.search.support import open_engine
from tests.support.projects import REPOSITORY

NET = REPOSITORY / "models/connect_four/net.onnx"


def our_matches(player, simulations, matches, root=REPOSITORY, **settings):
    """Whole matches through the referee, as a study plays them. The work gives its simulations."""
    players = [f"{player}:simulations={simulations},name=it", "random"]
    engine = open_engine(root, players, opening=2, **settings)
    complete(engine.play([Slot(0, ("it", "random"))]))
    slots = [Slot(seed, ("it", "it")) for seed in range(matches)]
    return lambda: simulations * sum(one.steps - 2 for one in complete(engine.play(slots)))


def their_matches(bot, simulations, matches):
    def work():
        chance, moves = np.random.default_rng(0), 0
        for _ in range(matches):
            state = GAME.new_initial_state()
            for action in chance.integers(7, size=2):
                state.apply_action(action)
            while not state.is_terminal():
                state.apply_action(bot.step(state))
                moves += 1
        return simulations * moves

    return work


def python_puct_bot(model, simulations):
    """Within a move it judges each position once, though it asks twice."""
    session = open_session(model.name, model.read_bytes())

    class Network(mcts.Evaluator):
        def __init__(self):
            self.known = {}

        def outputs(self, state):
            if (key := state.history_str()) not in self.known:
                seat = state.current_player()
                planes = np.float32(state.observation_tensor(0)).reshape(3, 6, 7)
                seen = planes[[seat, 1 - seat], ::-1].transpose(1, 2, 0).reshape(1, 84)
                self.known[key] = session.run(["logits", "value"], {"observation": seen})
            return self.known[key]

        def evaluate(self, state):
            value = self.outputs(state)[1].item() * (-1) ** state.current_player()
            return np.array([value, -value])

        def prior(self, state):
            legal = state.legal_actions()
            odds = np.exp(self.outputs(state)[0][0, legal])
            return list(zip(legal, (odds / odds.sum()).tolist(), strict=True))

        def forget(self):
            self.known.clear()

    class Bot(mcts.MCTSBot):
        def step(self, state):
            self.evaluator.forget()
            return super().step(state)

    chance, puct = np.random.RandomState(0), mcts.SearchNode.puct_value
    return Bot(GAME, 1.25, simulations, Network(), False, chance, puct)


def half_as_wide(path):
    """The showcase's network without half of its units, so it plays worse."""
    model = onnx.load(NET)
    for tensor in model.graph.initializer:
        array = onnx.numpy_helper.to_array(tensor)
        kept = tuple(slice(64 if size == 128 else None) for size in array.shape)
        tensor.CopyFrom(onnx.numpy_helper.from_array(array[kept].copy(), tensor.name))
    onnx.save(model, path)
    return path


def alone(model):
    session = open_session(model.name, model.read_bytes())
    rows = {"observation": np.float32(np.random.default_rng(0).random((256, 84)) < 0.2)}
    return rates_in_turn(lambda: 256 * len([session.run(None, rows) for _ in range(1000)]))[0]


def compare(work, ours, theirs, least):
    fast, slow = rates_in_turn(ours, theirs)
    detail = f"{fast:,.0f} against {slow:,.0f} simulations a second"
    row(work, fast / slow, "×", least=least, detail=detail)


def main():
    use_one_core()
    ours, theirs = our_matches("mcts", 1000, 40), their_matches(cpp_bot(1000), 1000, 5)
    compare("mcts at 1,000, beside OpenSpiel's C++ MCTSBot", ours, theirs, 5)
    with tempfile.TemporaryDirectory() as scratch:
        half = half_as_wide(Path(scratch, "half.onnx"))
        for model in (NET, half):
            row(f"onnxruntime alone on {model.name}, million rows a second", alone(model) / 1e6, "")
        for name, model, simulations in (
            ("the showcase's network", NET, 100),
            ("the showcase's network", NET, 800),
            ("half its width", half, 100),
            ("half its width", half, 800),
        ):
            ours = our_matches(model.name, simulations, max(64, 25600 // simulations), model.parent)
            bot = python_puct_bot(model, simulations)
            theirs = their_matches(bot, simulations, max(1, 400 // simulations))
            compare(f"PUCT at {simulations}, {name}, beside OpenSpiel's", ours, theirs, 50)
    row("Peak memory", resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024, "MB", most=1000)
    outside = {"game": "pettingzoo:pettingzoo.classic.connect_four_v3", "perfect_information": True}
    seconds, count = cpu_seconds(our_matches("mcts", 30, 1, **outside))
    row("mcts on PettingZoo's connect four, simulations a second", count / seconds, "")
    for name, bot in (
        ("the paper's rule", textbook_bot(100)),
        ("its solver", cpp_bot(100, solve=True)),
        ("neither", cpp_bot(100)),
    ):
        score, error = score_against(bot, 100, 1000)
        detail = f"± {196 * error:.1f}, over 1,000 matches"
        row(f"Score against MCTSBot with {name}, both at 100", 100 * score, "%", detail=detail)


if __name__ == "__main__":
    main()

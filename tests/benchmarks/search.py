"""Search on connect four and one core, beside OpenSpiel's: `python -m tests.benchmarks.search`."""

import resource

import numpy as np
from open_spiel.python.algorithms import mcts

from matchproof.engine.match import Slot
from matchproof.engine.play import complete
from matchproof.players.model.runtime import open_session
from tests.benchmarks.measuring import cpu_seconds, row, use_one_core
from tests.players.search.spiel import GAME, cpp_bot, score_against, textbook_bot
from tests.players.search.support import open_engine
from tests.support.projects import REPOSITORY

NET = "models/connect_four/net.onnx"


def our_matches(player, simulations, matches, **settings):
    """Whole matches through the referee, as a study plays them. The work gives its simulations."""
    players = [f"{player}:simulations={simulations},name=it", "random"]
    engine = open_engine(REPOSITORY, players, opening=2, **settings)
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


def python_puct_bot(simulations):
    """Within a move it judges each position once, though it asks twice."""
    session = open_session(NET, (REPOSITORY / NET).read_bytes())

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


def compare(work, ours, theirs, least):
    rates = [
        [count / seconds for seconds, count in map(cpu_seconds, (ours, theirs))] for _ in range(3)
    ]
    fast, slow = np.median(rates, axis=0)
    detail = f"{fast:,.0f} against {slow:,.0f} simulations a second"
    row(work, fast / slow, "×", least=least, detail=detail)


def main():
    use_one_core()
    ours, theirs = our_matches("mcts", 1000, 40), their_matches(cpp_bot(1000), 1000, 5)
    compare("mcts at 1,000, beside OpenSpiel's C++ MCTSBot", ours, theirs, 5)
    for simulations, matches in ((100, 256), (800, 64)):
        ours = our_matches(NET, simulations, matches)
        theirs = their_matches(
            python_puct_bot(simulations), simulations, max(1, 400 // simulations)
        )
        compare(f"PUCT at {simulations}, beside OpenSpiel's Python search", ours, theirs, 50)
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

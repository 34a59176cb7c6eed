"""A search sees no more than its seat may."""

from pathlib import Path

import pytest

from matchproof.engine.match import Slot
from matchproof.engine.play import complete
from matchproof.errors import InputError
from matchproof.games.rules_file import RulesBoard
from tests.players.search.support import open_engine

HERE = Path(__file__).parent


def share_called_right(game, compiled=False, matches=20):
    engine = open_engine(HERE, ["mcts:simulations=6,name=m"], game, compiled, cap=10)
    outcomes = complete(engine.play([Slot(seed, ("m",)) for seed in range(matches)]))
    assert {outcome.steps for outcome in outcomes} == {10}
    return sum(outcome.points[0] for outcome in outcomes) / (10 * matches)


@pytest.mark.parametrize(
    "game",
    ["coins.py", *(f"envs.py:{name}" for name in ("Coins", "Standard", "Legacy", "Reshuffled"))],
)
def test_a_search_cannot_profit_from_the_real_futures_chance(game):
    """Of 200 tosses, three standard errors are 0.106."""
    assert share_called_right(game) == pytest.approx(0.5, abs=0.106)


@pytest.mark.slow
def test_nor_can_a_compiled_search():
    assert share_called_right("coins.py", True, 1000) == pytest.approx(0.5, abs=0.015)


def test_it_would_profit_if_copies_kept_the_real_chance(monkeypatch):
    copy = RulesBoard.copy
    monkeypatch.setattr(RulesBoard, "copy", lambda board, _: copy(board, board._chance))
    monkeypatch.setattr("matchproof.players.search.require_fair_copies", lambda *_: None)
    assert share_called_right("coins.py") > 0.65


@pytest.mark.parametrize(
    ("game", "declared", "reason"),
    [
        ("pettingzoo:pettingzoo.classic.tictactoe_v3", False, "add perfect_information = true"),
        ("drop7", False, "does not declare perfect information"),
        ("battler", False, "its seats move at once"),
        ("volleyball", True, "not a single choice"),
        ("envs.py:Hidden", True, "it says that it hides information"),
        ("envs.py:Deck", True, "such as a hand or a shuffled deck"),
        ("envs.py:Closure", True, "globals or closures|does not repeat"),
        ("envs.py:Locked", True, "copying a match raised TypeError"),
    ],
)
def test_a_game_that_cannot_be_searched_fairly_is_refused_with_the_reason(game, declared, reason):
    with pytest.raises(InputError, match=f"mcts cannot search .*({reason})"):
        open_engine(HERE, ["mcts", "random"], game, perfect_information=declared)


def test_rules_that_draw_their_chance_in_advance_are_refused(project):
    rules = (HERE / "coins.py").read_text()
    rules = rules.replace("state[SECRET] = 0", "state[SECRET] = int(1024 * draw(chance, 0, 0))")
    rules = rules.replace("int(2 * draw(chance, 0, state[TOSSES]))", "state[2] >> state[0] & 1")
    with pytest.raises(InputError, match="chance that the seat to move cannot see"):
        open_engine(project.add("ahead.py", rules).root, ["mcts"], "ahead.py")

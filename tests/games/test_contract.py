"""The one contract that every built-in game and every adapter keeps."""

from pathlib import Path

import pytest

from matchproof.api.check_game import check_game
from matchproof.games.builtin import builtin_names

ENVS = Path(__file__).parent / "adapters" / "envs.py"
OUTSIDE = {
    "gymnasium:CartPole-v1": {},
    "gymnasium:Pendulum-v1": {},
    "gymnasium:Taxi-v4": {},
    "gymnasium:Blackjack-v1": {},
    "pettingzoo:pettingzoo.classic.connect_four_v3": {},
    "pettingzoo:pettingzoo.classic.rps_v2": {},
    "pettingzoo:pettingzoo.classic.rps_v2:env": {"arguments": {"num_actions": 5}},
    "pettingzoo:classic/tictactoe_v3": {},
    "envs.py:Drawn": {"setups": [{"name": "late", "tags": [], "options": {"start": 2}}]},
    "envs.py:Duel": {"arguments": {"shaped": True}, "outcome": "info:goals"},
}


@pytest.mark.slow
@pytest.mark.parametrize("name", builtin_names())
def test_a_built_in_game_keeps_the_contract_plain_and_compiled(name):
    result = check_game(name, matches=6)
    assert result["findings"] == []
    assert result["compiled"]


@pytest.mark.parametrize("name", OUTSIDE)
def test_an_adapted_game_keeps_the_contract(name, monkeypatch):
    monkeypatch.chdir(ENVS.parent)
    result = check_game(name, matches=3, **OUTSIDE[name])
    assert result["findings"] == []
    assert result["matches"] == 3

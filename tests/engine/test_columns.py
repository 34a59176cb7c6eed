"""Observing a whole match at once is an optimisation, held equal to observing step by step."""

import math
from array import array
from dataclasses import replace
from random import Random
from types import ModuleType

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from matchproof.browser.columns import ColumnEngine, observe_all
from matchproof.engine.following import ReplayError
from matchproof.engine.match import Slot
from matchproof.engine.play import Engine
from matchproof.engine.referee import Referee
from matchproof.games.builtin import load_builtin

VOLLEYBALL = load_builtin("volleyball")


def observing(expression, **hooks):
    """Volleyball, but that it observes one expression of two numbers."""
    rules = ModuleType("rules")
    vars(rules).update(vars(VOLLEYBALL.rules), math=math, np=np, **hooks)
    exec(f"def observe(state, seat, out):\n a, b = state[:2]\n out[0] = {expression}", vars(rules))
    return replace(VOLLEYBALL, rules=rules)


def engine(sort, game, commit=False):
    return sort(game, [{"name": "anyone", "commit": commit}], [], None)


def followed(engine, logs, seed=5):
    try:
        *seen, outcome = engine.follow(Slot(seed, ("anyone",) * 2), logs, watch=True)
    except ReplayError as error:
        return str(error)
    return [(s.seat, bytes(s.observations), bytes(s.legal), [*s.decisions]) for s in seen], outcome


def limited(game, cap, opening=0):
    return replace(game, entry={**game.entry, "cap": cap, "opening": opening})


@pytest.mark.parametrize(("cap", "ending"), [(200, "cap"), (3000, "rules")])
def test_a_whole_match_is_observed_to_the_bit_without_the_referee(cap, ending, monkeypatch):
    game, chance = limited(VOLLEYBALL, cap), Random(cap)
    referee = Referee(game, 5)
    while not referee.ending:
        referee.advance({seat: chance.randrange(8) for seat in referee.asked})
    logs = referee.finish().logs
    expected = followed(engine(Engine, game), logs)
    assert expected[1].ending == ending
    longer = [log + b"\0" for log in logs]
    assert "go on after" in followed(engine(ColumnEngine, game), longer)
    monkeypatch.setattr(Engine, "follow", None)
    assert followed(engine(ColumnEngine, game), logs) == expected


@settings(max_examples=300)
@given(
    logs=st.tuples(*[st.lists(st.integers(0, 8), min_size=2, max_size=4).map(bytes)] * 2),
    opening=st.sampled_from([0, 0, 0, 1]),
    commit=st.sampled_from([False, False, False, True]),
)
def test_any_logs_get_the_referees_answer(logs, opening, commit):
    game = limited(observing("a", key_move=lambda state, seat: 2), 3, opening)
    quick, plain = (engine(sort, game, commit) for sort in (ColumnEngine, Engine))
    assert followed(quick, logs) == followed(plain, logs)


def test_rules_with_a_mask_are_left_to_the_referee():
    assert not engine(ColumnEngine, observing("a", legal=lambda *_: True)).by_columns


@given(st.lists(st.tuples(st.floats(-1e300, 1e300), st.floats(1e-300, 1e300)), min_size=1))
def test_arithmetic_is_pythons(pairs):
    game = observing("(3 - a) / b - 2 / b * -a + (seat + a * 0.1) * (b + 1) / 7")
    expected = []
    for pair in pairs:
        game.rules.observe(pair, 1, out := [0.0])
        expected += array("f", out)
    np.testing.assert_array_equal(observe_all(game, np.array(pairs), 1)[:, 0], expected)


def test_dividing_by_zero_raises_as_it_does_step_by_step():
    with pytest.raises(ZeroDivisionError):
        observe_all(observing("a / b"), np.array([[1.0, 2.0], [1.0, 0.0]]), 0)


@pytest.mark.parametrize(
    "expression",
    [
        "1 if a else 0",
        "a == b",
        "a != 0",
        "(a > 0) + (b > 0)",
        "max(a, b)",
        "a in (0, 1)",
        "state[int(a) % 2]",
        "math.sqrt(b)",
        "np.sign(a)",
        "a // 2",
        "a ** 2",
        "state.__setitem__(14, 0.0) or a",
    ],
)
def test_rules_that_do_more_are_observed_step_by_step(expression):
    assert not engine(ColumnEngine, observing(expression)).by_columns
